// The shorthand in which people name a list of codecs.
#pragma once

#include "metadata/codec_spec.h"

namespace zarr::core {

// Such as "shuffle+zlib:4" or "Blosc:zstd:3". Only the working_codecs() are printed.
std::vector<CodecSpec> parse_codec_text(std::string_view text);
std::string print_codec_text(const std::vector<CodecSpec>& codecs);

}  // namespace zarr::core
