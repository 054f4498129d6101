// Tiny records that follow each other, kept until they are worth a write.
#pragma once

#include "chunks/array_snapshot.h"
#include "dropin/storage/storage.h"

namespace zarr::core::dropin {

// A record is one position along the first axis here, which may be fixed. The variable has no other unlimited
// axis, and has its array's type. The write buffer gathers these too, but takes a few microseconds for each.
class RecordRun {
 public:
  // Whether the slab is whole records that are tiny. `shape` is the variable's, but for its first axis.
  static bool suits(const Slab& slab, ShapeView shape, size_t bytes);

  // False if the records do not continue the run, or if that is full. An empty run takes any.
  bool add(const Slab& slab, Bytes values);
  bool empty() const { return values_.empty(); }
  // Leaves it empty, unless it throws.
  void write_to(const ArraySnapshot& array);

 private:
  Range records_{0, 0};
  std::string values_;
};

}  // namespace zarr::core::dropin
