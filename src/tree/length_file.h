// The metadata file of an array that grows, whose length changes again and again.
#pragma once

#include "base/json/numbered_text.h"
#include "tree/array.h"

namespace zarr::core {

// One thread at a time may use it.
//
// Invariant: `kept_`, unless it is empty, is a text that was once stored, and gives the length `length_`.
class LengthFile {
 public:
  // Calls check(the stored length) first. If the file is as it was last stored, only the length's digits
  // change, and the result is null. Otherwise it is the new metadata. `array` must have a growing axis.
  Json store(const ArraySnapshot& array, Guard guard, int64_t length, FunctionRef<void(int64_t)> check);

  // Empty if the file no longer tells.
  std::optional<int64_t> read(const ArraySnapshot& array) const;

 private:
  NumberedText kept_;
  int64_t length_ = 0;
};

}  // namespace zarr::core
