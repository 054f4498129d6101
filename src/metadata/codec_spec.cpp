#include "metadata/codec_spec.h"

#include "base/error.h"

namespace zarr::core {

CodecSpec parse_extension(const Json& json) {
  if (json.is_string()) return {json.string()};
  CodecSpec spec{json.at("name").string()};
  if (const Json& configuration = json.get("configuration"); !configuration.is_null())
    spec.configuration = configuration.object();
  spec.must_understand = json.get("must_understand") != false;
  return spec;
}

Json print_extension(const CodecSpec& spec) {
  Json json = Json::Object{{"name", spec.name}};
  // zarr-python insists on a configuration for these, even an empty one.
  const bool needs_configuration = spec.name.starts_with(numcodecs_prefix) || spec.name.starts_with("vlen-");
  if (needs_configuration || !spec.configuration.object().empty())
    json.set("configuration", spec.configuration);
  if (!spec.must_understand) json.set("must_understand", false);
  return json;
}

std::vector<CodecSpec> parse_codec_list(const Json& list) {
  std::vector<CodecSpec> codecs;
  for (const Json& codec : list.list()) codecs.push_back(parse_extension(codec));
  return codecs;
}

Json print_codec_list(const std::vector<CodecSpec>& codecs) {
  Json::List list;
  for (const CodecSpec& codec : codecs) list.push_back(print_extension(codec));
  return list;
}

std::vector<CodecSpec> working_codecs(const std::vector<CodecSpec>& codecs) {
  std::vector<CodecSpec> working;
  for (const CodecSpec& codec : codecs) {
    const bool is_plain_serializer = codec.name.starts_with("vlen-") ||
                                     (codec.name == "bytes" && codec.configuration.get("endian") != "big");
    if (codec.name == sharding_name) {
      const auto inner = working_codecs(parse_codec_list(codec.configuration.at("codecs")));
      working.insert(working.end(), inner.begin(), inner.end());
    } else if (!is_plain_serializer) {
      working.push_back(codec);
    }
  }
  return working;
}

std::string name_of_id(std::string_view id) { return concat(id == "packbits" ? numcodecs_prefix : "", id); }

std::string_view id_of_name(std::string_view name) {
  return name.substr(name.starts_with(numcodecs_prefix) ? numcodecs_prefix.size() : 0);
}

Json json_or_string(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Error&) {
    return text;
  }
}

Json loose_number(const Json& value) {
  if (!value.is_string() || !parse_number<double>(value.string())) return value;
  const Json parsed = json_or_string(value.string());
  return parsed.is_number() ? parsed : Json(*parse_number<double>(value.string()));
}

}  // namespace zarr::core
