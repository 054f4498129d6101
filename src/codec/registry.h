// Maps each codec's names to the function that makes it.
#pragma once

#include <functional>

#include "codec/codec.h"

namespace zarr::core {

MakeCodec make_transpose, make_bytes, make_vlen, make_sharding;
MakeCodec make_blosc, make_zstd, make_gzip, make_zlib, make_lz4, make_bz2, make_lzma, make_shuffle;
MakeCodec make_crc32c, make_crc32, make_adler32, make_fletcher32;
MakeCodec make_delta, make_fixed_scale_offset, make_quantize, make_bitround, make_astype, make_packbits;
MakeCodec make_scale_offset, make_cast_value;

// Where in a chain of format 3 a codec belongs.
enum class Stage { array, serializer, bytes };

struct CodecEntry {
  std::string name;  // as format 3 writes it
  Stage stage;
  std::function<MakeCodec> make;
};

// Knows a codec by its name in either format. Throws Kind::unsupported, naming the codec.
CodecEntry find_codec(std::string_view name);

// The codecs of this build and the application's, sorted.
std::vector<std::string> codec_names();

// The application's own bytes codecs.
void register_codec(const std::string& name, std::function<MakeCodec> make);
void unregister_codec(const std::string& name);
bool has_custom_codecs();

// Named for a whole hierarchy, such a filter is meant only for its reals.
inline bool rounds_reals(const CodecSpec& codec) {
  return id_of_name(codec.name) == "bitround" || id_of_name(codec.name) == "quantize";
}

}  // namespace zarr::core
