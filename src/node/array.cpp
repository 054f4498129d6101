#include "node/array.h"

#include <algorithm>

#include "base/key.h"
#include "metadata/v2.h"

namespace zarr::core {

Array::Array(std::shared_ptr<Hierarchy> hierarchy, std::string path)
    : Node(std::move(hierarchy), std::move(path), NodeKind::array) {
  built_ = build(record());
}

std::shared_ptr<const Array::Built> Array::build(std::shared_ptr<const NodeRecord> record) {
  return store().at(join_key(path(), record->document_name()), [&] {
    ArrayMetadata metadata = parse_array(record->document, record->attributes);
    if (metadata.format != record->format)
      throw Error(Kind::corrupt, "zarr_format is ", metadata.format, ", but this document belongs to format ",
                  record->format);
    if (holds_netcdf_chars(metadata)) metadata = as_netcdf_chars(std::move(metadata));
    return std::shared_ptr<const Built>(
        new Built{record, Layout(std::move(metadata), hierarchy().settings().max_chunk_bytes)});
  });
}

// In netCDF's plain Zarr mode the metadata does not name its writer, so only a chunk's size can tell.
bool Array::holds_netcdf_chars(const ArrayMetadata& metadata) {
  if (!may_be_netcdf_chars(metadata)) return false;
  const Shape first(metadata.rank());
  const auto value = store().open(join_key(path(), print_chunk_key(first, metadata.keys)));
  if (!value) return false;
  try {
    const size_t limit = hierarchy().settings().max_chunk_bytes;
    const Layout layout(as_netcdf_chars(metadata), limit);
    const Shape shape = layout.grid.chunk_shape(first);
    const Buffer chars(element_count(shape));
    Team alone(1);
    layout.chain().read(*value, shape, Selection::whole(shape, 1), {chars.data()}, {alone, limit});
    return true;
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;
    return false;
  }
}

std::shared_ptr<const Layout> Array::layout() {
  auto current = record();
  std::unique_lock lock(mutex_);
  auto built = built_;
  lock.unlock();
  if (built->record != current) {
    const auto before = std::exchange(built, build(std::move(current)));
    // The caller's buffers were sized for the old type.
    if (built->layout.metadata.type != before->layout.metadata.type) {
      store().fail(Kind::not_found, path(), "the array was replaced by one of the type ",
                   built->layout.metadata.type.name(), "; open or refresh it again");
    }
    lock.lock();
    built_ = built;
  }
  return {built, &built->layout};
}

void Array::refresh() {
  reload();
  const auto built = build(record());
  hierarchy().cache().forget(path().empty() ? "" : path() + '/');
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

std::string Array::document_key(const Layout& layout) const {
  return join_key(path(), layout.metadata.format == 3 ? v3_document : v2_array_document);
}

void visit_stored_chunks(Array& array, const Layout& layout, bool with_sizes,
                         FunctionRef<void(const Shape&, int64_t)> visit) {
  const KeyStyle style = array.key_style(layout);
  const Shape counts = layout.grid.counts(layout.metadata.shape);
  array.store().walk(array.path(), with_sizes, [&](const std::string& key, int64_t bytes) {
    const std::string_view name = relative_to(key, array.path());
    const auto index = parse_chunk_key(name, counts.size());
    if (index && print_chunk_key(*index, style) == name &&
        std::equal(index->begin(), index->end(), counts.begin(), std::less<>()))
      visit(*index, bytes);
  });
}

}  // namespace zarr::core
