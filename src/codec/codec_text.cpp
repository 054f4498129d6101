#include "codec/codec_text.h"

#include "codec/registry.h"

namespace zarr::core {
namespace {

// Splits outside brackets, and not at the sign of an exponent.
std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  int depth = 0;
  size_t begin = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '[' || text[i] == '{' ? 1 : text[i] == ']' || text[i] == '}' ? -1 : 0;
    const bool is_sign = text[i] == '+' && i + 1 < text.size() && text[i + 1] >= '0' && text[i + 1] <= '9';
    if (text[i] != separator || depth > 0 || is_sign) continue;
    parts.push_back(trim(text.substr(begin, i - begin)));
    begin = i + 1;
  }
  parts.push_back(trim(text.substr(begin)));
  return parts;
}

// The names of an application's own codecs are taken as they are.
CodecSpec named_codec(std::string_view name) {
  if (name.empty())
    throw Error(Kind::invalid_argument, R"(a codec's name is empty; "none" is no compression)");
  // netCDF's word for it is "deflate".
  const std::string lower = name_of_id(lower_case(name) == "deflate" ? "zlib" : lower_case(name));
  return {codec_type(lower).name.empty() ? name_of_id(name) : lower};
}

// One of "3", "lz4" and "key=value".
void add_setting(CodecSpec& spec, std::string_view setting) {
  const CodecType& type = codec_type(spec.name);
  const size_t equals = setting.find('=');
  if (equals != std::string_view::npos) {
    const std::string_view given = trim(setting.substr(0, equals));
    const std::string_view value = trim(setting.substr(equals + 1));
    const std::string key = type.name.empty() ? std::string(given) : lower_case(given);
    spec.configuration.set(key == "level" ? type.level_key : key,
                           json_or_string(type.key_of_word != nullptr ? lower_case(value) : value));
    return;
  }
  const auto level = parse_number<int64_t>(setting);
  const std::string word = lower_case(setting);
  if (!level && (type.key_of_word == nullptr || word.empty()))
    throw Error(Kind::invalid_argument, "codec ", quote(spec.name),
                ": expected key=value or a level, but found ", quote(setting));
  const std::string_view key = level ? type.level_key : type.key_of_word(word);
  if (spec.configuration.find(key) != nullptr)
    throw Error(Kind::invalid_argument, "codec ", quote(spec.name), ": ", quote(setting),
                " would be a second ", key);
  spec.configuration.set(key, level ? Json(*level) : Json(word));
}

CodecSpec parse_one(std::string_view text) {
  const size_t colon = text.find(':');
  CodecSpec spec = named_codec(trim(text.substr(0, colon)));
  if (colon == std::string_view::npos) return spec;
  for (std::string_view settings : split_text(text.substr(colon + 1), ',')) {
    // A colon after "=" belongs to the value.
    for (size_t end = 0; (end = settings.find(':')) < settings.find('='); settings.remove_prefix(end + 1))
      add_setting(spec, trim(settings.substr(0, end)));
    add_setting(spec, trim(settings));
  }
  return spec;
}

std::string print_one(const CodecSpec& codec) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : codec.configuration.object()) {
    if (!value.is_null())
      settings.push_back(concat(key, '=', value.is_string() ? value.string() : value.compact()));
  }
  const bool is_taken = name_of_id(codec.name) != codec.name;  // by numcodecs
  return concat(is_taken ? codec_type(codec.name).alias : id_of_name(codec.name), settings.empty() ? "" : ":",
                join(settings, ","));
}

}  // namespace

std::vector<CodecSpec> parse_codec_text(std::string_view text) {
  std::vector<CodecSpec> codecs;
  for (const std::string_view part : split_text(text, '+')) {
    if (lower_case(part) != "none") codecs.push_back(parse_one(part));
  }
  return codecs;
}

std::string print_codec_text(const std::vector<CodecSpec>& codecs) {
  std::vector<std::string> parts;
  for (const CodecSpec& codec : working_codecs(codecs)) parts.push_back(print_one(codec));
  return parts.empty() ? "none" : join(parts, "+");
}

}  // namespace zarr::core
