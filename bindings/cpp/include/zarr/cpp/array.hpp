// Arrays: creating, opening, describing, reading, writing and resizing.
#ifndef ZARR_CPP_ARRAY_HPP
#define ZARR_CPP_ARRAY_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "zarr/cpp/attributes.hpp"
#include "zarr/cpp/block.hpp"
#include "zarr/cpp/builder.hpp"
#include "zarr/cpp/chunk.hpp"
#include "zarr/cpp/selection.hpp"
#include "zarr/cpp/store.hpp"

namespace zarr {

// As the length of a chunk or a shard: those along this axis differ.
inline constexpr std::int64_t irregular = ZARR_IRREGULAR;

// Reads and writes take the whole array, a box of `count` elements from `start`, or a Selection. Elements
// are in C order, and numbers are converted. The memory must have the exact size, unless it is strided.
class Array : public detail::Closable<zarr_array, zarr_array_close> {
 public:
  // A field of a struct. A nested one is named "outer.inner".
  struct Field {
    std::string name;
    DType dtype;
    std::size_t offset_bytes;
    std::size_t value_bytes;
    std::size_t count;  // 1 unless the field has a shape
  };

  struct Storage {
    std::int64_t chunks;  // shards, if there are any
    std::int64_t bytes;
  };

  Array() = default;

  static Array open(const Store& store, std::string_view path = "") {
    return adopt(detail::open_node<zarr_array>(zarr_array_open, store, path));
  }

  // Also creates the groups above it.
  static Array create(const Store& store, std::string_view path, const ArrayBuilder& builder) {
    return adopt(detail::open_node<zarr_array>(zarr_array_create, store, path, builder.to_c().get()));
  }

  // From a zarr.json or .zarray document.
  static Array create_json(const Store& store, std::string_view path, std::string_view metadata_json) {
    return adopt(detail::open_node<zarr_array>(zarr_array_create_json, store, path,
                                               detail::terminated(metadata_json).c_str()));
  }

  // An array that is there must have the builder's type and rank. Many processes may do this at once.
  static Array open_or_create(const Store& store, std::string_view path, const ArrayBuilder& builder) {
    return adopt(detail::open_node<zarr_array>(zarr_array_open_or_create, store, path, builder.to_c().get()));
  }

  // Opens an array from another process's metadata_json(), and in format 2 its attributes, without reading
  // the store.
  static Array open_metadata(const Store& store, std::string_view path, std::string_view metadata_json,
                             std::string_view attrs_json = "") {
    const std::string attributes = detail::terminated(attrs_json);
    return adopt(detail::open_node<zarr_array>(zarr_array_open_metadata, store, path,
                                               detail::terminated(metadata_json).c_str(),
                                               attributes.empty() ? nullptr : attributes.c_str()));
  }

  // Takes over a handle from the C API.
  static Array adopt(zarr_array* handle) { return Array(handle); }

  // Into a new vector. T is a bool, a number or a std::string.
  template <class T>
  std::vector<T> read() const {
    return read<T>(Selection());
  }
  template <class T>
  std::vector<T> read(const Indices& start, const Indices& count) const {
    return read<T>(Selection::box(start, count));
  }
  template <class T>
  std::vector<T> read(const Selection& selection) const {
    if constexpr (detail::is_string<T>) {
      std::vector<std::string> out;
      selection.use(rank(), [&](zarr_selection* chosen) {
        out = detail::get_strings(zarr_array_read_strings, c_handle(), chosen);
      });
      return out;
    } else {
      return detail::read_vector<T>(selection.shape_in(shape()),
                                    [&](const Buffer& out) { read_into(selection, out); });
    }
  }

  // Into new memory that is not zeroed first, which is faster for large reads.
  template <class T>
  Block<T> read_block() const {
    return read_block<T>(Selection());
  }
  template <class T>
  Block<T> read_block(const Indices& start, const Indices& count) const {
    return read_block<T>(Selection::box(start, count));
  }
  template <class T>
  Block<T> read_block(const Selection& selection) const {
    Block<T> out(selection.shape_in(shape()));
    read_into(selection, out);
    return out;
  }

  // Into the caller's memory, which may be partly written after a failure.
  void read_into(const Buffer& out) const { read_into(Selection(), out); }
  void read_into(const Indices& start, const Indices& count, const Buffer& out) const {
    const auto memory = detail::Access::memory(out);
    if (!is_plain_box(start, count, memory.layout)) return read_into(Selection::box(start, count), out);
    detail::pass_memory(memory, zarr_array_read, c_handle(), detail::rank_of(start.values()),
                        start.values().data(), count.values().data());
  }
  void read_into(const Selection& selection, const Buffer& out) const {
    transfer(zarr_array_read_selection, selection, detail::Access::memory(out));
  }

  // If a value does not fit the array's type, nothing is written.
  void write(const Values& values) { write(Selection(), values); }
  void write(const Indices& start, const Indices& count, const Values& values) {
    const auto memory = detail::Access::memory(values);
    if (detail::Access::is_strings(values) || !is_plain_box(start, count, memory.layout)) {
      return write(Selection::box(start, count), values);
    }
    detail::pass_memory(memory, zarr_array_write, c_handle(), detail::rank_of(start.values()),
                        start.values().data(), count.values().data());
  }
  void write(const Selection& selection, const Values& values) {
    if (!detail::Access::is_strings(values)) {
      return transfer(zarr_array_write_selection, selection, detail::Access::memory(values));
    }
    selection.use(rank(), [&](zarr_selection* chosen) {
      detail::pass_packed(values, zarr_array_write_strings, c_handle(), chosen);
    });
  }

  // Adds `length` positions at the end of `axis`. `values` have the array's lengths along the other axes.
  void append(int axis, Index length, const Values& values) {
    if (detail::Access::is_strings(values)) {
      return detail::pass_packed(values, zarr_array_append_strings, c_handle(), axis, length);
    }
    const auto memory = detail::Access::memory(values);
    if (!memory.layout) return detail::pass_memory(memory, zarr_array_append, c_handle(), axis, length);
    Shape added = shape();
    Selection().range(axis, 0, length).check_rank(added.size());
    added[static_cast<std::size_t>(axis)] = length;
    const std::size_t width = memory_element_bytes(memory.type);
    detail::pass_memory(memory, zarr_array_append_strided, c_handle(), axis, length, detail::rank_of(added),
                        memory.layout->stride_bytes(added, width).data(),
                        detail::to_bytes(memory.layout->offset, width));
  }

  // What is cut off is erased, so growing again shows the fill value.
  void resize(const Indices& lengths) {
    check(zarr_array_resize(c_handle(), detail::rank_of(lengths.values()), lengths.values().data()));
  }

  int rank() const { return detail::get<std::int32_t>(zarr_array_rank, c_handle()); }
  Shape shape() const { return detail::get_shape(rank(), zarr_array_shape, c_handle()); }

  // The number of elements.
  std::size_t size() const { return detail::element_count(shape(), 1); }

  // The shape of the blocks that are coded on their own. A length may be `irregular`.
  Shape chunks() const { return detail::get_shape(rank(), zarr_array_chunks, c_handle()); }

  // The shape of the shards, if there are any. A length may be `irregular`.
  std::optional<Shape> shards() const {
    Shape out = detail::get_shape(rank(), zarr_array_shards, c_handle());
    if (std::all_of(out.begin(), out.end(), [](std::int64_t length) { return length == 0; }))
      return std::nullopt;
    return out;
  }

  DType dtype() const { return static_cast<DType>(detail::get<zarr_dtype>(zarr_array_dtype, c_handle())); }

  // The type in full and the codecs, as ArrayBuilder takes them.
  std::string data_type() const { return detail::get_text(zarr_array_data_type, c_handle()); }
  std::string codec() const { return detail::get_text(zarr_array_codec, c_handle()); }

  // The size in memory of one element and of all; 0 for strings and bytes of any length.
  std::size_t element_bytes() const { return detail::get<std::size_t>(zarr_array_element_bytes, c_handle()); }
  std::int64_t memory_bytes() const { return detail::get<std::int64_t>(zarr_array_memory_bytes, c_handle()); }

  // None unless the elements are structs.
  std::vector<Field> fields() const {
    std::vector<Field> out;
    for (const auto& name : detail::get_names(zarr_array_field_names, c_handle())) {
      Field field{name, DType::stored, 0, 0, 0};
      zarr_dtype type = ZARR_STORED;
      check(zarr_array_field(c_handle(), out.size(), &type, &field.offset_bytes, &field.value_bytes,
                             &field.count));
      field.dtype = static_cast<DType>(type);
      out.push_back(field);
    }
    return out;
  }

  // False if the array records null.
  bool has_fill_value() const {
    return detail::get<std::int32_t>(zarr_array_has_fill_value, c_handle()) != 0;
  }

  // What unwritten elements read as.
  template <class T>
  T fill_value() const {
    if constexpr (detail::is_string<T>) {
      return detail::get_strings(zarr_array_fill_string, c_handle()).at(0);
    } else {
      T out{};
      check(zarr_array_fill_value(c_handle(), detail::code(dtype_of<T>), &out, sizeof out));
      return out;
    }
  }

  // "" for an axis without a name.
  std::vector<std::string> dimension_names() const {
    return detail::get_names(zarr_array_dimension_names, c_handle());
  }

  int format() const { return detail::get<std::int32_t>(zarr_array_format, c_handle()); }
  std::string metadata_json() const { return detail::get_text(zarr_array_metadata_json, c_handle()); }
  Attributes attrs() const { return detail::attributes(shared(), zarr_array_attrs); }

  // A stored chunk, by its index in the grid or by its key in any spelling, such as "1.0" or "c/1/0".
  Chunk chunk(const Indices& index) const {
    Chunk out(shared(), index.values());
    out.box();  // refuses an index outside the grid
    return out;
  }
  Chunk chunk_by_key(std::string_view key) const {
    return {shared(),
            detail::get_shape(rank(), zarr_array_chunk_index, c_handle(), detail::terminated(key).c_str())};
  }

  // The number of chunks along each axis and in all, stored or not.
  Shape grid_shape() const { return detail::get_shape(rank(), zarr_array_grid_shape, c_handle()); }
  std::int64_t chunk_count() const { return detail::get<std::int64_t>(zarr_array_chunk_count, c_handle()); }

  // These three list the store: for the keys of the stored chunks, their size, and the elements in them.
  std::vector<std::string> stored_chunks() const {
    return detail::get_names(zarr_array_stored_chunks, c_handle());
  }
  Storage storage() const {
    Storage out{};
    check(zarr_array_storage(c_handle(), &out.chunks, &out.bytes));
    return out;
  }
  std::int64_t stored_elements() const {
    return detail::get<std::int64_t>(zarr_array_stored_elements, c_handle());
  }

  // Takes `axis` to have `length`, to write into steps that another process will commit.
  // std::nullopt returns to the stored length.
  void assume_length(int axis, std::optional<Index> length) {
    check(zarr_array_assume_length(c_handle(), axis, length.value_or(-1)));
  }

  // Stores what waits in the write buffer or the background, and touches no metadata.
  void flush() { check(zarr_array_flush(c_handle())); }

  // Reads the metadata again and forgets cached chunks, to follow a writer in another process.
  void refresh() { check(zarr_array_refresh(c_handle())); }

 private:
  explicit Array(zarr_array* handle) : Closable(handle) {}

  static bool is_plain_box(const Indices& start, const Indices& count, const detail::Layout* layout) {
    return !layout && start.values().size() == count.values().size();
  }

  std::size_t memory_element_bytes(zarr_dtype type) const {
    const std::size_t width = zarr_dtype_bytes(type);
    return width != 0 ? width : element_bytes();
  }

  template <class Function, class Pointer>
  void transfer(Function function, const Selection& selection, const detail::Memory<Pointer>& memory) const {
    selection.use(rank(), [&](zarr_selection* chosen) {
      if (memory.layout) {
        const std::size_t width = memory_element_bytes(memory.type);
        const Shape strides = memory.layout->stride_bytes(selection.shape_in(shape()), width);
        check(zarr_selection_set_memory_strides(chosen, detail::rank_of(strides), strides.data(),
                                                detail::to_bytes(memory.layout->offset, width)));
      }
      detail::pass_memory(memory, function, c_handle(), chosen);
    });
  }
};

}  // namespace zarr

#endif
