#include "tree/array.h"

#include <algorithm>

#include "base/key.h"
#include "chunks/open_chunk.h"
#include "codec/registry.h"
#include "metadata/v2.h"
#include "tree/metadata_watch.h"

namespace zarr::core {

Array::Array(std::shared_ptr<Hierarchy> hierarchy, std::string path, Follow follow, Advice advice)
    : Node(std::move(hierarchy), std::move(path), NodeKind::array, follow, advice) {
  built_ = build(record());
}

Array::Array(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeRecord given, Follow follow,
             bool is_variable)
    : Node(std::move(hierarchy), std::move(path), std::move(given), follow), is_variable_(is_variable) {
  built_ = build(record());
}

std::shared_ptr<const Array::Built> Array::build(std::shared_ptr<const NodeRecord> record) {
  return store().with_error_context(join_key(path(), record->metadata_file_name()), [&] {
    ArrayMetadata metadata = parse_array(record->document, record->attributes);
    if (metadata.format != record->format)
      throw Error(Kind::corrupt, "zarr_format is ", metadata.format, ", but this document belongs to format ",
                  record->format);
    if (holds_netcdf_chars(metadata)) metadata = as_netcdf_chars(std::move(metadata));
    if (is_variable_)
      metadata = as_netcdf_variable(std::move(metadata), record->document, record->attributes);
    const Layout layout(std::move(metadata), hierarchy().settings().max_chunk_bytes);
    return reshaped(layout, record, layout.metadata.shape, assumed(), watch_for(record));
  });
}

std::shared_ptr<ArrayWatch> Array::watch_for(std::shared_ptr<const NodeRecord> record) const {
  if (follows() == Follow::only_its_own) return nullptr;
  return watch_metadata(hierarchy(), path(), std::move(record),
                        is_variable_ ? Decoding::by_attributes : Decoding::none);
}

std::shared_ptr<const Array::Built> Array::reshaped(const Layout& like,
                                                    std::shared_ptr<const NodeRecord> record,
                                                    Shape stored_shape, std::optional<Assumed> assumed,
                                                    std::shared_ptr<ArrayWatch> watch) {
  Shape shape = stored_shape;
  if (assumed && assumed->axis < shape.size()) shape[assumed->axis] = assumed->length;
  return std::shared_ptr<const Built>(new Built{std::move(record), assumed, std::move(stored_shape),
                                                Layout(like, std::move(shape)), std::move(watch)});
}

// In netCDF's plain Zarr mode the metadata does not name its writer, so only a chunk's size can tell.
bool Array::holds_netcdf_chars(const ArrayMetadata& metadata) {
  if (!may_be_netcdf_chars(metadata)) return false;
  try {
    const auto layout =
        std::make_shared<const Layout>(as_netcdf_chars(metadata), hierarchy().settings().max_chunk_bytes);
    const Shape first(metadata.rank());
    Team alone(1);
    ChunkIO& io = hierarchy().chunks();
    return io.with_chunk({&io, path(), layout, metadata.keys}, first, alone, [&](OpenChunk& chunk) {
      chunk.read({first, layout->grid.chunk_shape(first)}, [](Bytes) {});
    });
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;
    return false;
  }
}

std::shared_ptr<const Array::Built> Array::current() {
  auto latest = record();
  std::unique_lock lock(mutex_);
  auto built = built_;
  if (built->assumed != assumed_)
    built_ = built = reshaped(built->layout, built->record, built->stored_shape, assumed_, built->watch);
  lock.unlock();
  if (built->record != latest) {
    const auto before = std::exchange(built, build(std::move(latest)));
    // The caller's buffers were sized for the old type.
    if (built->layout.metadata.type != before->layout.metadata.type) {
      store().fail(Kind::not_found, path(), "the array was replaced by one of the type ",
                   built->layout.metadata.type.name(), "; open or refresh it again");
    }
    lock.lock();
    built_ = built;
  }
  return built;
}

std::shared_ptr<const Layout> Array::layout() {
  const auto built = current();
  return {built, &built->layout};
}

Shape Array::stored_shape() {
  const auto built = current();
  Shape shape = built->stored_shape;
  const std::lock_guard lock(mutex_);
  if (noted_.record == built->record) shape[noted_.axis] = noted_.length;
  return shape;
}

Json Array::document() {
  const auto latest = record();
  Json document = latest->document;
  const std::lock_guard lock(mutex_);
  if (noted_.record != latest) return document;
  Json::List shape = loose_lengths(document.at("shape"));
  shape.at(noted_.axis) = noted_.length;
  document.set("shape", std::move(shape));
  return document;
}

std::optional<size_t> Array::growing_axis() {
  const auto taken = assumed();
  return taken ? std::optional(taken->axis) : std::nullopt;
}

ArraySnapshot Array::snapshot() {
  const auto built = current();
  const bool grows = built->assumed && built->assumed->axis < built->layout.metadata.rank();
  std::unique_lock lock(mutex_);
  OpenSteps open = grows ? open_ : OpenSteps();
  // A forked child is a worker.
  if (opened_in_ != fork_generation()) open = {open.first, true, false, open.claim};
  lock.unlock();
  return {.io = &hierarchy().chunks(),
          .path = path(),
          .layout = {built, &built->layout},
          .key_style = key_style(built->layout),
          .growing_axis = grows ? std::optional(built->assumed->axis) : std::nullopt,
          .open = std::move(open),
          .watch = built->watch,
          .known_since = built->at};
}

ArraySnapshot Array::snapshot_for_reading() {
  hierarchy().chunks().wait_for_commits();
  return snapshot();
}

void Array::note_reshaped(Json document) {
  if (follows() == Follow::all) return;
  Shape shape = parse_field(document, "shape", parse_shape);
  const auto [before, after] = replace_document(std::move(document));
  auto watch = watch_for(after);
  const std::lock_guard lock(mutex_);
  if (built_->record == before && built_->stored_shape.size() == shape.size())
    built_ = reshaped(built_->layout, after, std::move(shape), assumed_, std::move(watch));
}

void Array::note_length(size_t axis, int64_t length) {
  if (follows() == Follow::all) return;
  auto latest = record();
  const std::lock_guard lock(mutex_);
  noted_ = {std::move(latest), axis, length};
}

void Array::assume(std::optional<Assumed> assumed, OpenSteps open) {
  const std::lock_guard lock(mutex_);
  assumed_ = assumed;
  opened_in_ = fork_generation();
  std::swap(open_, open);  // Giving up a claim must not happen under the lock.
}

std::optional<Array::Assumed> Array::assumed() {
  const std::lock_guard lock(mutex_);
  return assumed_;
}

void Array::refresh() {
  reload();
  rebuild();
}

void Array::adopt(NodeRecord given) {
  replace_record(std::move(given));
  rebuild();
}

void Array::rebuild() {
  const auto built = build(record());
  hierarchy().chunks().refresh(path());
  found_separator_ = 0;
  const std::lock_guard lock(mutex_);
  built_ = built;
}

KeyStyle Array::key_style(const Layout& layout) {
  KeyStyle style = layout.metadata.keys;
  if (style.declared) return style;
  const auto has_first = [&](char separator) {
    return store().contains(
        join_key(path(), print_chunk_key(Shape(layout.metadata.rank()), {false, separator})));
  };
  if (found_separator_ == 0) found_separator_ = has_first('.') ? '.' : has_first('/') ? '/' : '\0';
  if (found_separator_ == 0 && store().traits().can_list) {
    for (const Entry& entry : store().list(path())) {
      if (!entry.is_folder && parse_chunk_key(entry.name, layout.metadata.rank())) found_separator_ = '.';
      if (entry.is_folder && parse_number<int64_t>(entry.name) && found_separator_ == 0)
        found_separator_ = '/';
    }
  }
  if (found_separator_ != 0) style.separator = found_separator_;
  return style;
}

NodeRecord array_record(Json document, Json attributes) {
  const int format = parse_array(document, attributes).format;
  if (format == 3) attributes = document.get("attributes");
  if (attributes.is_null()) attributes = Json::Object();
  in_context("attributes", [&] { attributes.object(); });
  return {NodeKind::array, format, std::move(document), std::move(attributes)};
}

std::vector<std::shared_ptr<Array>> open_arrays(const std::shared_ptr<Hierarchy>& hierarchy,
                                                std::span<const std::string> paths) {
  std::vector<std::shared_ptr<Array>> arrays(paths.size());
  const auto open = [&](size_t i) {
    try {
      arrays[i] = std::make_shared<Array>(hierarchy, paths[i], Follow::all, Advice::spare);
    } catch (const Error& error) {
      if (error.kind() != Kind::wrong_kind) throw;
    }
  };
  hierarchy->consolidated().for_reading();  // or each thread would fetch it
  // Opening may decode a chunk, and a custom codec may be bound to the caller's thread.
  hierarchy->for_each_node(paths.size(), open, !has_custom_codecs());
  return arrays;
}

}  // namespace zarr::core
