// Ragged arrays: rows of varying length, with one or several fields.
#ifndef ZARR_CPP_RAGGED_HPP
#define ZARR_CPP_RAGGED_HPP

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "zarr/cpp/attributes.hpp"
#include "zarr/cpp/block.hpp"
#include "zarr/cpp/builder.hpp"
#include "zarr/cpp/store.hpp"

namespace zarr {

// How a new ragged array is stored. Zero and "" are the defaults.
struct RaggedSettings {
  std::int64_t chunk = 0;  // in values
  std::int64_t shard = 0;
  std::string codec = {};
  int format = 0;
};

// A `field` is a name, or "" where there is only one.
class Ragged : public detail::Closable<zarr_ragged, zarr_ragged_close> {
 public:
  struct Field {
    std::string name;
    DType dtype;
  };

  // One field of several rows. Row i is the values from offsets[i] up to offsets[i + 1].
  template <class T>
  struct Rows {
    std::vector<std::int64_t> offsets;
    std::vector<T> values;
  };

  Ragged() = default;

  static Ragged open(const Store& store, std::string_view path = "") {
    return adopt(detail::open_node<zarr_ragged>(zarr_ragged_open, store, path));
  }

  // With named fields, as in {{"mass", DType::float64}, {"count", DType::uint32}}.
  static Ragged create(const Store& store, std::string_view path, const std::vector<Field>& declared,
                       const RaggedSettings& settings = {}) {
    std::vector<std::string> names;
    std::vector<zarr_dtype> types;
    for (const auto& field : declared) {
      names.push_back(field.name);
      types.push_back(detail::code(field.dtype));
    }
    const bool is_unnamed = names.size() == 1 && names[0].empty();
    ArrayBuilder like(DType::int64, Shape(settings.chunk != 0 || settings.shard != 0 ? 1 : 0));
    if (settings.chunk != 0) like.chunks({settings.chunk});
    if (settings.shard != 0) like.shards({settings.shard});
    if (!settings.codec.empty()) like.codec(settings.codec);
    return adopt(detail::open_node<zarr_ragged>(zarr_ragged_create, store, path, names.size(),
                                                is_unnamed ? nullptr : detail::c_texts(names).data(),
                                                types.data(), like.format(settings.format).to_c().get()));
  }

  // With one field that has no name.
  static Ragged create(const Store& store, std::string_view path, DType dtype,
                       const RaggedSettings& settings = {}) {
    return create(store, path, std::vector<Field>{{"", dtype}}, settings);
  }

  // Takes over a handle from the C API.
  static Ragged adopt(zarr_ragged* handle) { return Ragged(handle); }

  std::int64_t rows() const { return detail::get<std::int64_t>(zarr_ragged_rows, c_handle()); }

  std::vector<Field> fields() const {
    std::vector<Field> out;
    for (const auto& name : detail::get_names(zarr_ragged_fields, c_handle())) {
      out.push_back(
          {name, static_cast<DType>(detail::get<zarr_dtype>(zarr_ragged_dtype, c_handle(), name.c_str()))});
    }
    return out;
  }

  Attributes attrs() const { return detail::attributes(shared(), zarr_ragged_attrs); }

  // Appends one row, from the values of each field in their order: {masses, counts}, or {values}.
  void append_row(const std::vector<Values>& columns) {
    append_rows({0, columns.empty() ? 0 : detail::Access::count(columns[0])}, columns);
  }

  // Appends rows that lie one after the other in each field, as read() gives them. That is faster for many.
  void append_rows(const Indices& bounds, const std::vector<Values>& columns) {
    const Shape& starts = bounds.values();
    if (starts.empty()) detail::refuse("the offsets must start at 0");
    std::vector<zarr_dtype> types;
    std::vector<const void*> buffers;
    std::vector<std::size_t> bytes;
    for (const auto& column : columns) {
      const auto memory = detail::Access::memory(column).contiguous();
      types.push_back(memory.type);
      buffers.push_back(memory.data);
      bytes.push_back(memory.bytes);
    }
    check(zarr_ragged_append(c_handle(), static_cast<std::int64_t>(starts.size() - 1), starts.data(),
                             columns.size(), types.data(), buffers.data(), bytes.data()));
  }

  // One field of all rows, of `count` rows from `first`, or of one row.
  template <class T>
  Rows<T> read(std::string_view field = "") const {
    return read<T>(field, 0, rows());
  }
  template <class T>
  Rows<T> read(std::string_view field, Index first, Index count) const {
    Rows<T> out{offsets(field, first, count), {}};
    out.values = detail::read_vector<T>(
        {out.offsets.back()}, [&](const Buffer& values) { read_into(field, first, count, values); });
    return out;
  }
  template <class T>
  std::vector<T> read_row(std::string_view field, Index row) const {
    return read<T>(field, row, 1).values;
  }

  // The `count` + 1 offsets of those rows. They start at 0, so the last is the size that read_into() needs.
  std::vector<std::int64_t> offsets(std::string_view field, Index first, Index count) const {
    if (count < 0 || count > rows()) {
      detail::refuse("cannot read " + std::to_string(count) + " of " + std::to_string(rows()) + " rows");
    }
    std::vector<std::int64_t> out(static_cast<std::size_t>(count) + 1);
    check(zarr_ragged_offsets(c_handle(), detail::terminated(field).c_str(), first, count, out.data()));
    return out;
  }

  void read_into(std::string_view field, Index first, Index count, const Buffer& out) const {
    detail::pass_memory(detail::Access::memory(out).contiguous(), zarr_ragged_read, c_handle(),
                        detail::terminated(field).c_str(), first, count);
  }

  // Keeps the first `count` rows, to go on from an earlier restart.
  void truncate(Index count) { check(zarr_ragged_truncate(c_handle(), count)); }

  // Reads the metadata again, to follow a writer.
  void refresh() { check(zarr_ragged_refresh(c_handle())); }

 private:
  explicit Ragged(zarr_ragged* handle) : Closable(handle) {}
};

}  // namespace zarr

#endif
