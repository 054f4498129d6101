// The minimum, maximum and sum of stored numbers, gathered in any order.
#pragma once

#include "cf/number.h"
#include "cf/packing.h"

namespace zarr::core {

class NumberSummary {
 public:
  // Takes each element `times` times. NaN and the missing values of `packing` are only counted, and so are
  // complex numbers.
  void add(Bytes elements, const Packing& packing, long double times = 1);
  void merge(const NumberSummary& other);

  long double count() const { return present_ + missing_; }
  long double missing() const { return missing_; }
  // Empty if there are no numbers.
  const std::optional<std::pair<Number, Number>>& range() const { return range_; }
  long double mean() const;

 private:
  template <class Stored>
  void add_numbers(Bytes elements, const Packing& packing, long double times);
  void add_to_range(const Number& least, const Number& most);
  void add_to_sum(long double term);

  long double present_ = 0;
  long double missing_ = 0;
  std::optional<std::pair<Number, Number>> range_;
  long double sum_ = 0;
  long double lost_ = 0;  // to rounding
};

}  // namespace zarr::core
