// --format raw: all elements in C order, little-endian, and nothing else.
#include "cli/formats/format.h"

namespace zarrctl {

void write_raw(const Values& values, Output& out) {
  if (values.type().is_variable())
    throw usage_error(
        "--format raw needs elements of one size, and these strings have none; use json, csv or npy");
  values.stream([&](const Slab& slab) { out << slab.bytes(); });  // libzarr needs a little-endian machine.
}

}  // namespace zarrctl
