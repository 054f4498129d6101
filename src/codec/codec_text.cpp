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

CodecSpec parse_one(std::string_view text) {
  const size_t colon = text.find(':');
  CodecSpec spec{name_of_id(trim(text.substr(0, colon)))};
  if (spec.name.empty())
    throw Error(Kind::invalid_argument, R"(a codec's name is empty; "none" is no compression)");
  if (colon == std::string_view::npos) return spec;
  for (const std::string_view setting : split_text(text.substr(colon + 1), ',')) {
    const size_t equals = setting.find('=');
    if (equals != std::string_view::npos) {
      spec.configuration.set(trim(setting.substr(0, equals)),
                             json_or_string(trim(setting.substr(equals + 1))));
    } else if (const auto level = parse_number<int64_t>(setting)) {
      spec.configuration.set(codec_type(spec.name).level_key, *level);
    } else {
      throw Error(Kind::invalid_argument, "codec ", quote(spec.name),
                  ": expected key=value or a level, but found ", quote(setting));
    }
  }
  return spec;
}

std::string print_one(const CodecSpec& codec) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : codec.configuration.object()) {
    if (!value.is_null())
      settings.push_back(concat(key, '=', value.is_string() ? value.string() : value.compact()));
  }
  return concat(id_of_name(codec.name), settings.empty() ? "" : ":", join(settings, ","));
}

}  // namespace

std::vector<CodecSpec> parse_codec_text(std::string_view text) {
  std::vector<CodecSpec> codecs;
  for (const std::string_view part : split_text(text, '+')) {
    if (part != "none") codecs.push_back(parse_one(part));
  }
  return codecs;
}

std::string print_codec_text(const std::vector<CodecSpec>& codecs) {
  std::vector<std::string> parts;
  for (const CodecSpec& codec : working_codecs(codecs)) parts.push_back(print_one(codec));
  return parts.empty() ? "none" : join(parts, "+");
}

}  // namespace zarr::core
