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

// The name for a numcodecs id. Only packbits differs: format 3 has another codec of that name.
std::string name_of_id(std::string_view id);
std::string_view id_of_name(std::string_view name);

// The value that `text` spells in JSON, or else `text` as a string.
Json json_or_string(std::string_view text);

// netCDF has written numbers in quotes. Anything else is returned as it is.
Json loose_number(const Json& value);

}  // namespace zarr::core
