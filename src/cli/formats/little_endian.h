// Elements as little-endian bytes, for the binary formats.
#pragma once

#include "cli/formats/values.h"

namespace zarrctl {

enum class Bfloat16 : uint8_t { keep, as_float32 };

// For types of a fixed size.
void write_little_endian(const Values& values, Bfloat16 bfloat16, Output& out);

// Writes the low `bytes` bytes of `value`.
void write_little_endian(uint32_t value, size_t bytes, Output& out);

}  // namespace zarrctl
