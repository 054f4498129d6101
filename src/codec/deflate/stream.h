// Makes one standard deflate stream, for zlib, gzip, blosc and netCDF files. The input is cut into stripes at
// its byte planes, and each gets the fastest coder that does about as well as zlib at the level asked for.
#pragma once

#include "base/inflate.h"
#include "base/threads/parallel.h"
#include "codec/output.h"

namespace zarr::core {

struct DeflateSettings {
  int level;  // as zlib's, from 0 to 9
  Framing framing;
  size_t planes = 1;  // into which the shuffle has sorted the input
};

// Idle threads of `team` share a large input. The result is the same without them.
void deflate_stream(Bytes in, const DeflateSettings& settings, Output& out, Team* team = nullptr);

}  // namespace zarr::core
