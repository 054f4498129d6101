#include "dataset/ragged.h"

#include <list>

#include "base/first_failure.h"
#include "tree/read.h"
#include "tree/resize.h"
#include "chunks/checked_write.h"

namespace zarr::core {
namespace {

int64_t length_of(Array& array) { return array.layout()->metadata.shape[0]; }

Query stretch(int64_t first, int64_t count) { return {{Range{first, count}}, {}, {}}; }

Bytes bytes_of(ShapeView numbers) {
  return {reinterpret_cast<const Byte*>(numbers.data()), numbers.size_bytes()};
}

int64_t stored_rows(const Json& attributes) {
  const int64_t rows = parse_field(attributes, "length", [](const Json& length) { return length.integer(); });
  if (rows < 0 || rows == INT64_MAX) throw Error(Kind::corrupt, "its length cannot be ", rows);
  return rows;
}

}  // namespace

Ragged::Ragged(std::shared_ptr<Hierarchy> hierarchy, std::string path)
    : group_(std::make_shared<Node>(std::move(hierarchy), std::move(path), NodeKind::group)) {
  this->hierarchy().background().wait();
  load();
}

void Ragged::load() {
  const auto attributes = group_->attributes();
  std::map<std::string, std::shared_ptr<Array>> arrays;
  const auto open = [&](const std::string& name, Type type, int64_t least_length) {
    auto& array = arrays[name];
    if (!array)
      array = std::make_shared<Array>(group_->shared_hierarchy(), join_key(group_->path(), name),
                                      Follow::attributes);
    const auto layout = array->layout();
    const ArrayMetadata& metadata = layout->metadata;
    if (metadata.type.code != type || metadata.rank() != 1 || metadata.shape[0] < least_length)
      group_->store().fail(Kind::corrupt, array->path(), "it is ", metadata.type.name(), ' ', metadata.shape,
                           ", but the form and length need at least ", least_length, ' ',
                           DataType(type).name(), " on one axis");
  };
  group_->with_error_context([&] {
    if (attributes->find("form") == nullptr)
      throw Error(Kind::wrong_kind, R"(this group is no ragged array: it lacks the attribute "form")");
    const int64_t rows = stored_rows(*attributes);
    auto fields = parse_field(*attributes, "form", parse_ragged_form);
    for (const RaggedField& field : fields) {
      open(field.offsets, field.offsets_type, rows + 1);
      open(field.data, field.type, 0);
    }
    rows_ = rows;
    fields_ = std::move(fields);
  });
  arrays_ = std::move(arrays);
  ends_.clear();
}

void Ragged::refresh() {
  const Exclusive lock(mutex_.get());
  if (pending_in_ == fork_generation()) store_rows();
  hierarchy().background().wait();
  hierarchy().cache().forget(group_->path());
  group_->reload();
  load();
}

void Ragged::close() {
  const Exclusive lock(mutex_.get());
  hierarchy().defer(this, {});
  FirstFailure failure;
  if (pending_in_ == fork_generation()) failure.attempt([&] { store_rows(); });
  failure.attempt([&] { hierarchy().flush_chunks(group_->path()); });
  failure.attempt([&] { hierarchy().refresh_consolidated(); });
  failure.rethrow();
}

int64_t Ragged::rows() {
  const Shared lock(mutex_.get());
  return rows_;
}

std::vector<RaggedField> Ragged::fields() {
  const Shared lock(mutex_.get());
  return fields_;
}

const RaggedField& Ragged::find_field(std::string_view name) const {
  std::vector<std::string> names;
  for (const RaggedField& field : fields_) {
    if (field.name == name || (name.empty() && fields_.size() == 1)) return field;
    names.push_back(field.name);
  }
  group_->store().fail(Kind::not_found, group_->path(), "there is no field ", quote(name),
                       suggest(name, names));
}

Type Ragged::type(std::string_view field) {
  const Shared lock(mutex_.get());
  return find_field(field).type;
}

Shape Ragged::read_offsets(const RaggedField& field, int64_t first, int64_t count) {
  if (first < 0 || count < 0 || first > rows_ || count > rows_ - first)
    group_->store().fail(Kind::invalid_argument, group_->path(), count, " rows from row ", first,
                         " are out of the bounds of its ", rows_, " rows");
  Array& array = *arrays_.at(field.offsets);
  Shape offsets(count + 1);
  const Query query = stretch(first, count + 1);
  BufferDestination destination(Type::int64,
                                {reinterpret_cast<Byte*>(offsets.data()), offsets.size() * sizeof(int64_t)});
  read_array(array, &query, destination);
  const int64_t values = length_of(*arrays_.at(field.data));
  for (int64_t i = 0; i <= count; ++i) {
    if (offsets[i] < (i > 0 ? offsets[i - 1] : 0) || offsets[i] > values)
      group_->store().fail(Kind::corrupt, array.path(), "offset ", first + i, " is ", offsets[i],
                           offsets[i] > values
                               ? concat(", past the ", values, " values of ", quote(field.data))
                               : ", so the offsets fall");
  }
  return offsets;
}

Shape Ragged::offsets(std::string_view field, int64_t first, int64_t count) {
  const Shared lock(mutex_.get());
  return read_offsets(find_field(field), first, count);
}

void Ragged::read(std::string_view name, int64_t first, int64_t count, Destination& destination) {
  const Shared lock(mutex_.get());
  const RaggedField& field = find_field(name);
  const Shape offsets = read_offsets(field, first, count);
  const Query query = stretch(offsets[0], offsets.back() - offsets[0]);
  read_array(*arrays_.at(field.data), &query, destination);
}

void Ragged::check_new_rows(ShapeView offsets, std::span<const Values> values) const {
  if (values.size() != fields_.size())
    throw Error(Kind::invalid_argument, values.size(), " buffers were given for ", fields_.size(), " fields");
  if (offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end()))
    throw Error(Kind::invalid_argument, "the offsets must start at 0 and never fall");
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t size = implied_size(values[i].type.value_or(fields_[i].type));
    if (size > 0 && values[i].bytes.size() != checked_multiply<size_t>(offsets.back(), size))
      throw Error(Kind::invalid_argument, "the offsets end at ", offsets.back(),
                  ", but the buffer of the field ", quote(fields_[i].name), " holds ",
                  values[i].bytes.size() / size, " values in its ", values[i].bytes.size(), " bytes");
  }
}

void Ragged::assume_lengths(int64_t more_rows, int64_t more_values) {
  for (const RaggedField& field : fields_) {
    arrays_.at(field.offsets)->assume(Array::Assumed{0, checked_add(rows_ + 1, more_rows)});
    arrays_.at(field.data)->assume(Array::Assumed{0, checked_add(ends_.at(field.offsets), more_values)});
  }
}

void Ragged::write_rows(ShapeView offsets, std::span<const Values> values) {
  struct Write {
    Write(Array& array, Query where, const Values& what)
        : query(std::move(where)), input(what.type, what.bytes), checked(unguarded(array), &query, input) {}
    static ArraySnapshot unguarded(Array& array) {
      ArraySnapshot snapshot = array.snapshot();
      snapshot.guard = Guard::if_available;
      return snapshot;
    }
    Query query;
    BufferInput input;
    CheckedWrite checked;
  };
  std::list<Write> writes;
  std::list<Shape> shifted;
  for (size_t i = 0; i < fields_.size(); ++i)
    writes.emplace_back(*arrays_.at(fields_[i].data), stretch(ends_.at(fields_[i].offsets), offsets.back()),
                        values[i]);
  for (const auto& [name, end] : ends_) {
    Shape& ends = shifted.emplace_back(offsets.begin() + 1, offsets.end());
    for (int64_t& offset : ends) offset += end;
    writes.emplace_back(*arrays_.at(name), stretch(rows_ + 1, std::ssize(ends)),
                        Values{Type::int64, bytes_of(ends)});
  }
  for (Write& write : writes) write.checked.run();
}

// Another handle may have appended meanwhile.
void Ragged::take_turn() {
  group_->store().require_writable(group_->path());
  hierarchy().allow_unguarded_metadata();
  hierarchy().background().check();
  const bool kept_turn = hierarchy().keeps_turn(group_->path(), this);
  if (pending_in_ == fork_generation() ||
      (kept_turn && !hierarchy().background().has_finished(queued_store_)))
    return;
  if (!kept_turn) hierarchy().background().wait();
  group_->reload();
  if (!kept_turn || group_->with_error_context([&] { return stored_rows(*group_->attributes()); }) != rows_)
    load();
}

// What the arrays hold past the last row harms no reader, and the next append overwrites it.
void Ragged::truncate(int64_t rows) {
  const Exclusive lock(mutex_.get());
  take_turn();
  if (rows < 0 || rows > rows_)
    group_->store().fail(Kind::invalid_argument, group_->path(), "it cannot keep ", rows,
                         " rows, since it has ", rows_);
  if (pending_in_ == fork_generation()) store_rows();
  group_->edit_attributes([&](Json& attributes) { attributes.set("length", rows); });
  rows_ = rows;
  ends_.clear();
  show_stored_rows();
}

// An appender that was killed may have stored more than the consolidated metadata shows.
void Ragged::show_stored_rows() {
  hierarchy().note_change(group_->path());
  for (const auto& entry : arrays_) hierarchy().note_change(entry.second->path());
  hierarchy().refresh_consolidated();
}

void Ragged::append(ShapeView offsets, std::span<const Values> values) {
  const Exclusive lock(mutex_.get());
  take_turn();
  group_->with_error_context([&] { check_new_rows(offsets, values); });
  const int64_t rows = std::ssize(offsets) - 1;
  if (rows == 0) {
    hierarchy().background().wait();
    return show_stored_rows();
  }
  for (const RaggedField& field : fields_) {
    if (!ends_.contains(field.offsets)) ends_[field.offsets] = read_offsets(field, rows_, 0)[0];
  }
  const bool is_buffered = hierarchy().settings().write_buffer_bytes > 0;
  auto before = std::pair(rows_, ends_);
  try {
    group_->with_error_context([&] { assume_lengths(rows, offsets.back()); });
    write_rows(offsets, values);
    rows_ += rows;
    for (auto& end : ends_) end.second += offsets.back();
    if (!is_buffered) return store_rows_or_undo(before.first);
  } catch (...) {
    std::tie(rows_, ends_) = std::move(before);
    assume_lengths(0, 0);
    throw;
  }
  pending_in_ = fork_generation();
  hierarchy().defer(this, [weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self) return;
    const Exclusive held(self->mutex_.get());
    if (self->pending_in_ == fork_generation()) self->store_rows();
  });
}

// Rows that stayed stored after a failure would be doubled by the caller's next try.
void Ragged::store_rows_or_undo(int64_t rows_before) {
  const auto undo = [&] {
    try {
      group_->reload();
      if (stored_rows(*group_->attributes()) == rows_)
        group_->edit_attributes([&](Json& attributes) { attributes.set("length", rows_before); });
      return true;
    } catch (const std::exception&) {
      return false;
    }
  };
  try {
    store_rows();
  } catch (Error& error) {
    if (!undo()) error.append("; the rows may be stored all the same, so refresh before trying again");
    throw;
  } catch (const std::bad_alloc&) {
    undo();
    throw;
  }
}

// Longer arrays harm no reader, so the number of rows comes last.
void Ragged::store_rows() {
  std::vector<std::pair<std::shared_ptr<Array>, ArraySnapshot>> arrays;
  for (const auto& [name, array] : arrays_) arrays.emplace_back(array, array->snapshot());
  const auto store = [group = group_, arrays, rows = rows_] {
    group->hierarchy().flush_chunks(group->path());
    group->store().for_each(arrays.size(), [&](size_t i) {
      const auto& [array, snapshot] = arrays[i];
      store_length(*array, snapshot, 0, snapshot.layout->metadata.shape[0], [](int64_t) {});
      group->hierarchy().note_change(snapshot.path);
    });
    group->edit_attributes([&](Json& attributes) { attributes.set("length", rows); });
    group->hierarchy().refresh_consolidated();
  };
  const bool in_background = hierarchy().has_background() && !pending_in_;
  in_background ? void(queued_store_ = hierarchy().background().submit(
                           0, [&] { return Background::Task{[store](Team*) { store(); }}; }))
                : store();
  pending_in_.reset();
}

}  // namespace zarr::core
