// Compares the elements of two arrays, of any types.
#pragma once

#include <functional>

#include "cf/packing.h"
#include "inspect/inspection.h"

namespace zarr::core {

// For people: the shortest spelling of a number, or text in quotes.
std::string element_text(const Byte* element, const DataType& type);

// Of a run of elements.
struct RunDifferences {
  int64_t count = 0;
  int64_t tolerated = 0;  // unequal, but not counted
  size_t first = 0;
  std::optional<size_t> largest = {};  // among those that have a distance, unlike NaN and text
  double distance = 0;
};

class ValueComparer {
 public:
  // Packed values are compared unpacked, and any missing value is equal to any other. Null if the types have
  // nothing in common.
  static std::unique_ptr<ValueComparer> make(const Packing& first, const Packing& second,
                                             Tolerance tolerance);
  virtual ~ValueComparer() = default;

  RunDifferences compare(const Byte* first, const Byte* second, size_t count) const;
  // As it is compared. `side` is 0 or 1.
  std::string text(size_t side, const Byte* element) const;

 protected:
  static constexpr size_t batch = 512;

  // NaN for a difference that is no number.
  struct Gap {
    double distance;
    bool counts;
  };
  using NoteGap = FunctionRef<void(size_t, Gap)>;

  ValueComparer(const Packing& first, const Packing& second, Tolerance tolerance);

  // Notes each unequal pair of at most `batch`.
  virtual void compare_batch(const Byte* first, const Byte* second, size_t count, NoteGap note) const = 0;

  Gap gap_of(double distance, double second_size) const;
  bool is_missing(size_t side, const Byte* element) const;

  const std::array<Packing, 2> sides_;
  const bool masks_agree_;  // so equal numbers are missing on both sides or on neither

 private:
  Tolerance tolerance_;
  bool same_bytes_are_equal_;
};

}  // namespace zarr::core
