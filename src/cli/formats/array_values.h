// A slice of an array, read in bounded memory.
#pragma once

#include "cli/formats/values.h"
#include "cli/slice.h"

namespace zarrctl {

class ArrayValues final : public Values {
 public:
  // `array` must outlive this. With a `progress` label, streaming shows a bar.
  ArrayValues(zarr_array* array, const std::vector<Range>& ranges, const char* progress = nullptr);

  void stream(const std::function<void(const Slab&)>& visit) const override;
  Slab pick(const std::vector<Shape>& positions) const override;

 private:
  int64_t first_limit() const;
  Shape next_extent(const Shape& position, int64_t limit) const;
  int64_t aligned_count(size_t axis, int64_t position, int64_t count) const;
  Range chunk_around(size_t axis, int64_t index) const;
  void read(const zarr_selection* selection, int64_t count, Slab& slab) const;

  zarr_array* array_;
  std::vector<Range> ranges_;
  Shape counts_;  // for every axis of the array, dropped or not
  Shape chunks_;  // 0 where they vary
  const char* progress_;
};

}  // namespace zarrctl
