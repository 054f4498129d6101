// A label or a time. A float64 alone would not do: it cannot tell nanoseconds since 1970 apart.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/elements/data_type.h"

namespace zarr::core {

using Wide = __int128_t;

// Rounds down, as calendars need before their epoch.
constexpr Wide floor_divide(Wide value, Wide unit) { return value / unit - (value % unit < 0 ? 1 : 0); }

class Number {
 public:
  static Number of_real(double real);
  static Number of_whole(Wide whole) { return {static_cast<double>(whole), whole, true}; }

  // `type` is an integer, real or time type.
  static std::vector<Number> load_all(Type type, Bytes elements);
  static Number load_one(Type type, const Byte* element);
  // Returns whether the type holds exactly this value.
  bool store(Type type, Byte* element) const;

  double real() const { return real_; }
  bool is_whole() const { return is_whole_; }
  Wide whole() const { return whole_; }
  bool is_nan() const { return real_ != real_; }
  std::string text() const;

  bool operator<(const Number& other) const {
    return is_whole_ && other.is_whole_ ? whole_ < other.whole_ : real_ < other.real_;
  }
  bool operator==(const Number& other) const {
    return is_whole_ && other.is_whole_ ? whole_ == other.whole_ : real_ == other.real_;
  }
  Number distance_to(const Number& other) const;

 private:
  Number(double real, Wide whole, bool is_whole) : whole_(whole), real_(real), is_whole_(is_whole) {}

  Wide whole_;
  double real_;
  bool is_whole_;
};

}  // namespace zarr::core
