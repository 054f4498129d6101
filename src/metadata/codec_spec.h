// A codec as metadata names it.
#pragma once

#include <string>
#include <vector>

#include "base/json/json.h"

namespace zarr::core {

constexpr std::string_view sharding_name = "sharding_indexed";
constexpr std::string_view numcodecs_prefix = "numcodecs.";

// Also serves the other extension points of format 3: types, grids and key encodings.
struct CodecSpec {
  std::string name;
  Json configuration = Json::Object();
  bool must_understand = true;
};

// An object with "name" and perhaps "configuration", or a bare name.
CodecSpec parse_extension(const Json& json);
Json print_extension(const CodecSpec& spec);

std::vector<CodecSpec> parse_codec_list(const Json& list);
Json print_codec_list(const std::vector<CodecSpec>& codecs);

// The codecs that change the data, with those inside a shard in its place. A serializer that only lays out
// the elements is left out.
std::vector<CodecSpec> working_codecs(const std::vector<CodecSpec>& codecs);

// Format 2 has a list of filters, and then one compressor.
enum class V2Place { compressor, filter, nowhere };

// How format 2 writes a codec. The codecs lie above the metadata, so whoever prints it passes this in.
struct V2Form {
  V2Place place = V2Place::compressor;  // a compressor that is not the last codec goes among the filters
  void (*respell)(Json& settings) = nullptr;  // for settings that differ from those of format 3
};
using FindV2Form = V2Form(std::string_view name);

// The name for a numcodecs id. Only packbits differs: format 3 has another codec of that name.
std::string name_of_id(std::string_view id);
std::string_view id_of_name(std::string_view name);

// The value that `text` spells in JSON, or else `text` as a string.
Json json_or_string(std::string_view text);

// netCDF has written numbers in quotes. Anything else is returned as it is.
Json loose_number(const Json& value);

}  // namespace zarr::core
