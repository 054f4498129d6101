// Converts loose elements as a write or a read of their array would.
#pragma once

#include "cf/packing.h"
#include "index/query.h"

namespace zarr::core {

class ElementPacker {
 public:
  // An empty `memory` is the stored type. A write converts to `stored`, and a read from it.
  ElementPacker(DataType stored, const std::optional<Packing>& packing, std::optional<Type> memory,
                Direction direction);

  bool is_copy() const { return converter_ == nullptr; }

  // Both throw Kind::out_of_range.
  void convert(const Byte* from, Byte* to, size_t count) const;
  void check(const Byte* values, size_t count) const;  // of a write

 private:
  DataType stored_;
  std::unique_ptr<Converter> converter_;
  bool may_fail_ = false;
};

}  // namespace zarr::core
