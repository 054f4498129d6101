#include "dropin/storage/record_run.h"

#include "chunks/checked_write.h"

namespace zarr::core::dropin {

bool RecordRun::suits(const Slab& slab, ShapeView shape, size_t bytes) {
  return bytes <= 256 && slab.stride[0] == 1 &&
         std::equal(shape.begin(), shape.end(), slab.count.begin() + 1);
}

bool RecordRun::add(const Slab& slab, Bytes values) {
  constexpr size_t most_bytes = 4 << 10;
  if (empty()) records_ = {slab.start[0], 0};
  if (slab.start[0] != records_.start + records_.count || values_.size() >= most_bytes) return false;
  values_ += as_text(values);
  records_.count += slab.count[0];
  return true;
}

void RecordRun::write_to(const ArraySnapshot& array) {
  Query query = Query::all(array.layout->metadata.rank());
  query.axes[0] = records_;
  BufferInput input(std::nullopt, as_bytes(values_));
  write_array(array, &query, input);
  values_.clear();
}

}  // namespace zarr::core::dropin
