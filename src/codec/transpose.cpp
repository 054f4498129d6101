// transpose: core specification. Format 2 has it as the order "F", which drafts of format 3 kept.
#include <algorithm>
#include <numeric>

#include "codec/codec_type.h"
#include "metadata/array_metadata.h"

namespace zarr::core {
namespace {

Codec make_transpose(CodecConfig& config, const ChunkInfo& chunk) {
  const Json& given = config.raw("order");
  Shape identity(chunk.rank);
  std::iota(identity.begin(), identity.end(), 0);
  const Shape order = given == "C"   ? identity
                      : given == "F" ? Shape(identity.rbegin(), identity.rend())
                                     : in_context("order", [&] { return parse_shape(given); });
  if (!std::is_permutation(order.begin(), order.end(), identity.begin(), identity.end())) {
    throw Error(Kind::corrupt, "the order ", order, " is not a permutation of ", chunk.rank, " axes");
  }
  config.note("order", Json::list_of(order));
  return Permutation{order};
}

}  // namespace

extern constexpr CodecType transpose_codec{
    .name = "transpose",
    .stage = Stage::array,
    .make = make_transpose,
    .ignores_serializer = true,
};

}  // namespace zarr::core
