// Declaring datasets: dimensions, coordinates and variables, in any number of nested groups.
#ifndef ZARR_CPP_SCHEMA_HPP
#define ZARR_CPP_SCHEMA_HPP

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "zarr/cpp/attributes.hpp"
#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/memory.hpp"

namespace zarr {

// As the length of a dimension: it starts empty, and each step adds one.
inline constexpr std::int64_t growing = ZARR_GROWING;

// A name may be a path, such as "ocean/salinity". zarr/schema.h has the defaults.
class Schema {
  using Handle = detail::Shared<zarr_schema, zarr_schema_free>;

 public:
  // A view of a declared variable, coordinate or group, for its further settings.
  class Node {
   public:
    // "scale_factor" and "add_offset" pack a variable.
    Attributes attrs() const {
      return detail::attributes([schema = schema_, name = name_] {
        return detail::get<zarr_attrs*>(zarr_schema_attrs, schema.get(), name.c_str());
      });
    }

    // Sets one attribute.
    Node& attr(std::string_view key, const Values& value) {
      attrs().set(key, value);
      return *this;
    }

    // For a group, these two are the defaults of the variables in and below it. Keeping fewer bits of the
    // mantissa makes compression lossy.
    Node& codec(std::string_view chain) {
      return set(zarr_schema_set_codec, detail::terminated(chain).c_str());
    }
    Node& keep_bits(int bits) { return set(zarr_schema_set_keep_bits, bits); }

    // The type by name, such as "datetime64[s]", for a variable that was declared as DType::stored.
    Node& data_type(std::string_view type) {
      return set(zarr_schema_set_data_type, detail::terminated(type).c_str());
    }

    // All numbers, strings, dates or durations of a variable that does not grow, in C order. They are copied.
    Node& values(const Values& all) {
      if (detail::Access::is_strings(all)) {
        detail::pass_strings(all, zarr_schema_set_strings, schema_.get(), name_.c_str());
      } else {
        detail::pass_memory(detail::Access::memory(all).contiguous(), zarr_schema_set_values, schema_.get(),
                            name_.c_str());
      }
      return *this;
    }

    // With their shape, so that transposed values are refused.
    Node& values(const Values& all, const Indices& shape) {
      return values(all).set_shape(zarr_schema_set_values_shape, shape);
    }

    // In place of those of its dimensions; -1 takes a whole fixed axis.
    Node& chunks(const Indices& shape) { return set_shape(zarr_schema_set_chunks, shape); }
    Node& shards(const Indices& shape) { return set_shape(zarr_schema_set_shards, shape); }

    // The stored number that stands for missing data, which reads as NaN.
    template <class T>
    Node& missing_value(T value) {
      return set_number(zarr_schema_set_missing_value, value);
    }

    // What unwritten elements hold.
    template <class T>
    Node& fill_value(T value) {
      return set_number(zarr_schema_set_fill_value, value);
    }

    // For a statistic: a cell is missing if less than this fraction of a period's samples are valid.
    Node& least_valid(double fraction) { return set(zarr_schema_set_least_valid, fraction); }

   private:
    friend class Schema;
    Node(Handle schema, std::string_view name)
        : schema_(std::move(schema)), name_(detail::terminated(name)) {}

    template <class Function, class... Arguments>
    Node& set(Function function, Arguments... arguments) {
      check(function(schema_.get(), name_.c_str(), arguments...));
      return *this;
    }

    template <class Function>
    Node& set_shape(Function function, const Indices& shape) {
      return set(function, detail::rank_of(shape.values()), shape.values().data());
    }

    template <class Function, class T>
    Node& set_number(Function function, T value) {
      static_assert(detail::is_number<T>, "this takes one number");
      return set(function, detail::code(dtype_of<T>), &value);
    }

    Handle schema_;
    std::string name_;
  };

  Schema() : handle_(detail::get<zarr_schema*>(zarr_schema_new)) {}
  Schema(Schema&&) noexcept = default;
  Schema& operator=(Schema&&) noexcept = default;

  // From the JSON that docs/datasets.md describes. More can be declared afterwards.
  static Schema from_json(std::string_view json) {
    return Schema(detail::get<zarr_schema*>(zarr_schema_from_json, detail::terminated(json).c_str()));
  }

  // The same from a local file.
  static Schema from_file(std::string_view path) {
    return Schema(detail::get<zarr_schema*>(zarr_schema_from_file, detail::terminated(path).c_str()));
  }

  // 2, 3, or 0 for that of the groups above, and otherwise 3.
  void set_format(int format) { check(zarr_schema_set_format(c_handle(), format)); }

  // `length` may be zarr::growing. `chunk` is the chunk length along it: -1 for all, or 0 for the default.
  // A `shard` other than 0 packs the chunks of data variables into shards of that length.
  void add_dimension(std::string_view name, Index length, Index chunk = 0, Index shard = 0) {
    Node dimension = node(name).set(zarr_schema_add_dimension, length, chunk);
    if (shard != 0) dimension.set(zarr_schema_set_shard_length, shard);
  }

  Node add_variable(std::string_view name, DType dtype, const std::vector<std::string>& dimensions) {
    return declare(zarr_schema_add_variable, name, dtype, dimensions);
  }

  // One that is named after its only dimension holds that dimension's labels.
  Node add_coordinate(std::string_view name, DType dtype, const std::vector<std::string>& dimensions) {
    return declare(zarr_schema_add_coordinate, name, dtype, dimensions);
  }

  // The float64 coordinate of `dimension`, with units such as "days since 1850-01-01".
  Node add_time(std::string_view dimension, std::string_view units, std::string_view calendar = "standard") {
    return node(dimension).set(zarr_schema_add_time, detail::terminated(units).c_str(),
                               detail::terminated(calendar).c_str());
  }

  // It sees the dimensions of the groups above it.
  Node add_group(std::string_view name) { return node(name).set(zarr_schema_add_group); }

  // What the model samples, without the time. It is not stored, and its settings pass on to its statistics.
  Node add_field(std::string_view name, DType dtype, const std::vector<std::string>& dimensions) {
    return declare(zarr_schema_add_field, name, dtype, dimensions);
  }

  // A group that gets one step for each period, such as "day" or "6 hours".
  Node add_stream(std::string_view name, std::string_view every) {
    return node(name).set(zarr_schema_add_stream, detail::terminated(every).c_str());
  }

  // A variable of a stream, such as "day/tasmax", from a field or another stream's statistic. `method` is
  // "mean", "minimum", "maximum", "sum", "standard_deviation" or "point".
  Node add_statistic(std::string_view name, std::string_view source, std::string_view method) {
    return node(name).set(zarr_schema_add_statistic, detail::terminated(source).c_str(),
                          detail::terminated(method).c_str());
  }

  // What is declared under `name`; "" is the dataset's own group.
  Node node(std::string_view name = "") { return {handle_, name}; }

  // Those of the dataset's own group.
  Attributes attrs() { return node().attrs(); }

  // For calling the C API. This object still owns the handle.
  zarr_schema* c_handle() const { return handle_.get(); }

 private:
  explicit Schema(zarr_schema* handle) : handle_(handle) {}

  template <class Function>
  Node declare(Function function, std::string_view name, DType dtype,
               const std::vector<std::string>& dimensions) {
    return node(name).set(function, detail::code(dtype), detail::rank_of(dimensions),
                          detail::c_texts(dimensions).data());
  }

  Handle handle_;
};

}  // namespace zarr

#endif
