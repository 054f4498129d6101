// Finds a codec by its name, among those that are built in and the application's own.
#pragma once

#include <functional>

#include "codec/codec_type.h"

namespace zarr::core {

struct CodecEntry {
  std::string name;  // as format 3 writes it
  Stage stage;
  std::function<MakeCodec> make;
};

// Knows a codec by its name in either format. Throws Kind::unsupported, naming the codec.
CodecEntry find_codec(std::string_view name);

// Also of a codec that this build lacks. For one that is not built in, it has the defaults.
const CodecType& codec_type(std::string_view name);
V2Form v2_form_of(std::string_view name);

// The codecs of this build and the application's, sorted.
std::vector<std::string> codec_names();

// The application's own bytes codecs.
void register_codec(const std::string& name, std::function<MakeCodec> make);
void unregister_codec(const std::string& name);
bool has_custom_codecs();

inline bool rounds_reals(const CodecSpec& codec) { return codec_type(codec.name).rounds_reals; }
// Whether some of its settings make it change values.
bool may_lose_digits(const CodecSpec& codec);
// Those of the working_codecs() that may.
std::vector<CodecSpec> lossy_codecs(const std::vector<CodecSpec>& codecs);
// Named for a whole hierarchy, such a codec is not meant for coordinates.
inline bool works_on_values(const CodecSpec& codec) {
  return find_codec(codec.name).stage == Stage::array || rounds_reals(codec);
}

// If that takes away a serializer that compresses, and no other codec does, the default one gets its place.
void drop_codecs(std::vector<CodecSpec>& codecs, FunctionRef<bool(const CodecSpec&)> is_dropped);

}  // namespace zarr::core
