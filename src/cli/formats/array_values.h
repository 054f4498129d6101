// A slice of an array, read in bounded memory.
#pragma once

#include "cli/formats/values.h"
#include "cli/slice.h"
#include "copy/array_view.h"

namespace zarrctl {

class ArrayValues final : public Values {
 public:
  // `array` must outlive this. The slice must leave the dimensions of `cut` whole. With a `progress` label,
  // streaming draws a bar.
  ArrayValues(Array& array, const Slice& slice, const Cut& cut, const char* progress = nullptr);

  const DataType& type() const override { return layout_->metadata.type; }
  Shape shape() const override;
  void stream(FunctionRef<void(const Slab&)> visit) const override;
  std::vector<std::string> pick(const std::vector<Shape>& positions) const override;

 private:
  void narrow_to(const Cut& cut, const Cut& rearranging);
  int64_t first_limit() const;
  Shape next_extent(const Shape& position, int64_t limit) const;
  int64_t aligned_count(size_t axis, int64_t position, int64_t count) const;
  void read(const Query& query, Slab& slab) const;

  Array& array_;
  std::optional<ArrayView> view_;  // where ranges cannot say what is selected
  std::shared_ptr<const Layout> layout_;
  Grid chunks_;  // of what is decoded on its own: in a sharded array, the inner chunks
  std::vector<Range> ranges_;
  std::vector<size_t> kept_axes_;
  Shape counts_;  // for every axis of the array, kept or not
  const char* progress_;
};

}  // namespace zarrctl
