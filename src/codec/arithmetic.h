// What the filters that compute on elements share.
#pragma once

#include "base/elements/numeric.h"
#include "codec/codec.h"

namespace zarr::core {

inline const DataType& require_number(const DataType& type) {
  visit_number(type.code, [](auto) {});
  return type;
}

// The result of one operation in T's own precision, as NumPy computes it.
template <class T>
auto rounded_to(double value) {
  T result{};
  cast_number(value, result);
  return widen(result);
}

// Sets each element of `to` to change(the element of `from`), which takes and gives a built-in type.
template <class T, class Change>
void map_elements(const Byte* from, Byte* to, size_t count, const Change& change) {
  for (size_t i = 0; i < count; ++i) {
    T result{};
    cast_number(change(widen(load<T>(from + i * sizeof(T)))), result);
    store(to + i * sizeof(T), result);
  }
}

// Converts between numeric types, and throws Kind::out_of_range where NumPy would wrap around.
class Cast {
 public:
  Cast(const DataType& from, const DataType& to)
      : bytes_(from.size), converter_(make_numeric_converter(from, to)) {}

  void operator()(const Byte* from, Byte* to, size_t count) const {
    if (converter_) return converter_->convert(from, to, count);
    copy_bytes({from, count * bytes_}, to);
  }

 private:
  size_t bytes_;
  std::unique_ptr<Converter> converter_;
};

}  // namespace zarr::core
