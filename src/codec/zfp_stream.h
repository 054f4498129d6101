// Streams of libzfp, which nothing else sees. That library checks no bounds, so these functions do.
#pragma once

#include "base/elements/data_type.h"
#include "base/memory/buffer.h"

namespace zarr::core {

struct ZfpMode {
  enum class Name { reversible, fixed_accuracy, fixed_rate, fixed_precision, expert };

  Name name = Name::reversible;
  double amount = 0;  // the tolerance, the bits for each value, or the bit planes
  // For an expert.
  unsigned min_bits = 0;
  unsigned max_bits = 0;
  unsigned max_precision = 0;
  int min_exponent = 0;
};

// Aligned values in C order.
struct ZfpValues {
  Type type;        // int32, int64, float32 or float64
  ShapeView shape;  // of up to four axes
  Byte* data;
};

// An upper bound for a stream of this shape.
size_t most_zfp_bytes(ShapeView shape);

// These throw Kind::unsupported if libzfp cannot be loaded. A header holds the type, shape and mode.
Buffer zfp_encode(const ZfpValues& values, const ZfpMode& mode, bool with_header, size_t& bytes);
// Without a mode the stream has a header, whose shape may be any with as many values. Throws Kind::corrupt.
void zfp_decode(Bytes stream, const std::optional<ZfpMode>& mode, const ZfpValues& values);

}  // namespace zarr::core
