#include "cf/number.h"

#include "base/elements/numeric.h"

namespace zarr::core {

Number Number::of_real(double real) {
  const bool is_whole = std::abs(real) <= 0x1p64 && real == std::trunc(real);
  return {real, is_whole ? static_cast<Wide>(real) : 0, is_whole};
}

std::vector<Number> Number::load_all(Type type, Bytes elements) {
  std::vector<Number> numbers;
  visit_number(type, [&](auto zero) {
    numbers.reserve(elements.size() / sizeof zero);
    for (size_t at = 0; at < elements.size(); at += sizeof zero) {
      const auto value = widen(load<decltype(zero)>(&elements[at]));
      if constexpr (std::is_integral_v<decltype(value)>) {
        numbers.push_back(of_whole(value));
      } else {
        numbers.push_back(of_real(value));
      }
    }
  });
  return numbers;
}

Number Number::load_one(Type type, const Byte* element) {
  return visit_number(type, [&](auto zero) {
    const auto value = widen(load<decltype(zero)>(element));
    if constexpr (std::is_integral_v<decltype(value)>) {
      return of_whole(value);
    } else {
      return of_real(value);
    }
  });
}

bool Number::store(Type type, Byte* element) const {
  visit_number(type, [&](auto value) {
    if constexpr (std::is_integral_v<decltype(value)>) {
      value = static_cast<decltype(value)>(whole_);
    } else {
      cast_number(real_, value);
    }
    core::store(element, value);
  });
  return load_one(type, element) == *this;
}

std::string Number::text() const {
  if (is_whole_ && whole_ == static_cast<int64_t>(whole_)) return concat(static_cast<int64_t>(whole_));
  if (is_whole_ && whole_ == static_cast<uint64_t>(whole_)) return concat(static_cast<uint64_t>(whole_));
  return concat(real_);
}

Number Number::distance_to(const Number& other) const {
  if (!is_whole_ || !other.is_whole_) return of_real(std::abs(real_ - other.real_));
  return of_whole(std::max(whole_ - other.whole_, other.whole_ - whole_));
}

}  // namespace zarr::core
