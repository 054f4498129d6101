#include "netcdf/writer.h"

#include "netcdf/mapping/from_zarr.h"

namespace zarr::core::netcdf {

VariableWriter::VariableWriter(std::shared_ptr<const Layout> layout, const OpenFile& file,
                               const Header& header, const Variable& variable, VariableId id,
                               std::string place)
    : layout_(std::move(layout)),
      type_(variable.type),
      file_(file),
      id_(id),
      is_unlimited_(std::any_of(variable.dimensions.begin(), variable.dimensions.end(),
                                [&](size_t dimension) { return header.dimensions[dimension].unlimited; })),
      name_(variable.name()),
      place_(std::move(place)),
      spare_fill_(variable) {
  const ArrayMetadata& array = layout_->metadata;
  if (type_.code == Type::fixed_bytes) type_ = array.type;
  required_ = {Shape(array.rank()), layout_->grid.counts(array.shape)};
  if (has_same_fill(variable, array) && size_of_shape(required_.count) > 0) {
    // An unlimited dimension is only as long as what is written along it, so then the last chunk is needed.
    if (!is_unlimited_) return;
    for (size_t axis = 0; axis < array.rank(); ++axis)
      required_.start[axis] = std::exchange(required_.count[axis], 1) - 1;
  }
  written_.resize(element_count(required_.count));
}

size_t VariableWriter::chunk_bytes() const {
  const Shape first(layout_->metadata.rank());
  return byte_count(layout_->grid.chunk_shape(first), type_.is_variable() ? 1 : type_.size);
}

bool VariableWriter::put(std::string_view key, Pieces stored) {
  auto index = parse_chunk_key(key, layout_->metadata.rank());
  if (!index) return false;
  layout_->check_index(*index);
  const Buffer joined = stored.size() == 1 ? Buffer() : join_pieces(stored);
  MemorySource source(stored.size() == 1 ? stored[0] : joined.span());
  write_chunk(*index, &source);

  const Waiting waiting;
  const auto lock = lock_library();
  for (size_t axis = 0; axis < index->size(); ++axis) (*index)[axis] -= required_.start[axis];
  if (!written_.empty() && std::all_of(index->begin(), index->end(), [](int64_t i) { return i >= 0; }))
    written_[flatten_index(*index, required_.count)] = true;
  return true;
}

// The last goes first, so that an unlimited dimension grows only once.
void VariableWriter::write_missing(FunctionRef<void()> after_each) {
  for (int64_t i = std::ssize(written_); i-- > 0;) {
    if (written_[i]) continue;
    write_chunk(moved_by(unflatten_index(i, required_.count), required_.start), nullptr);
    written_[i] = true;
    after_each();
  }
}

void VariableWriter::finish(const Notify& notify) {
  deflated_.reset();
  const std::string note = in_context(place_, [&] {
    const auto lock = lock_library();
    return spare_fill_.declare(id_);
  });
  if (!note.empty()) notify(concat(place_, ": ", note));
}

void VariableWriter::write_chunk(const Shape& index, Source* stored) {
  const ArrayMetadata& array = layout_->metadata;
  const Shape shape = layout_->grid.chunk_shape(index);
  const Box box{layout_->grid.chunk_start(index), layout_->grid.chunk_extent(index, array.shape)};
  const auto decode = [&](Destination& destination) {
    const auto bound = destination.bind(array.type, Query::box(Shape(index.size()), box.count), {shape, {}});
    if (stored == nullptr) return fill_selection(layout_->fill.bytes(), bound.selection, bound.memory);
    Team alone(1);
    layout_->chain().read(*stored, shape, bound.selection, bound.memory, {alone, SIZE_MAX});
  };
  if (type_.is_variable()) {
    StringDestination destination;
    decode(destination);
    const Waiting waiting;
    return write_strings(box, destination.strings());
  }

  const Buffer elements(byte_count(box.count, type_.size));
  BufferDestination destination(type_.code, elements.span());
  decode(destination);
  in_context(place_, [&] { scale_times(elements.span(), time_factor(array.type)); });
  write_elements(box, elements.span());
}

void VariableWriter::write_elements(const Box& box, Bytes elements) {
  const DeflatedChunks* chunks = nullptr;
  {
    const Waiting waiting;
    const auto lock = lock_library();
    spare_fill_.note_written(elements);
    chunks = deflated_chunks();
    if (chunks == nullptr || !chunks->coding().is_one_chunk(box)) return write_values(box, elements.data());
  }
  Output stored;
  chunks->coding().deflate(elements, box.count, stored);
  const Waiting waiting;
  write_or_throw([&] { return chunks->write(box.start, stored.finish()); });
}

// Needs the lock.
const DeflatedChunks* VariableWriter::deflated_chunks() {
  if (deflated_) return deflated_->get();
  const auto open = [&] { return DeflatedChunks::open(file_, id_.group, id_.variable, type_.size); };
  auto chunks = open();
  if (chunks && is_unlimited_) {
    // A stored chunk must lie within its variable, and libnetcdf must know of the length. So it gets the last
    // element, which the last chunk will replace.
    Box last{layout_->metadata.shape, Shape(layout_->metadata.rank(), 1)};
    for (int64_t& position : last.start) --position;
    write_values(last, chunks->coding().fill.data());
    chunks = open();
  }
  return deflated_.emplace(std::move(chunks)).get();
}

void VariableWriter::write_strings(const Box& box, const Strings& strings) const {
  if (strings.data.find('\0') != std::string::npos)
    throw Error(Kind::out_of_range, place_, ": a string holds a NUL, which netCDF's cannot");
  const std::vector<std::string> texts = strings.split();
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  write_values(box, pointers.data());
}

void VariableWriter::write_values(const Box& box, const void* values) const {
  // The variable of byte strings has one more axis, for their characters. Others ignore the last count.
  const auto count = as_sizes(box.count, type_.size);
  write_or_throw([&] {
    return NETCDF(nc_put_vara)(id_.group, id_.variable, as_sizes(box.start).data(), count.data(), values);
  });
}

void VariableWriter::write_or_throw(FunctionRef<int()> write) const {
  const auto lock = lock_library();
  errno = 0;
  const int status = write();
  // HDF5 does not pass on the system's reason, such as a full disk.
  require(status == NC_EHDFERR && errno != 0 ? errno : status, "cannot write " + name_);
}

}  // namespace zarr::core::netcdf
