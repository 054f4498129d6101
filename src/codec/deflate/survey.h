// A quick look at a stripe, which tells what coder suits it.
#pragma once

#include "base/bytes.h"

namespace zarr::core::deflating {

constexpr size_t least_surveyed_bytes = 2048;

// Estimates from samples.
struct Survey {
  explicit Survey(Bytes bytes);

  // Whether nothing is to be gained. So small a sample of pure noise has 7.91 bits, give or take 0.01.
  bool is_noise() const { return entropy > 7.85 && run_share < 0.015 && repeat_share < 0.015; }
  // Whether there are repeats, and literals are so dear that even short ones pay.
  bool needs_short_repeats() const { return repeat_share > 0.03; }

  double run_share = 0;     // of the bytes that equal the one before
  double entropy = 0;       // of the other bytes, in bits
  double repeat_share = 0;  // of those that start a repeat; left at 0 if the entropy is low
};

}  // namespace zarr::core::deflating
