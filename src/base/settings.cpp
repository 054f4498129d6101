#include "base/settings.h"

#include <cstdlib>

#include "base/error.h"
#include "base/parallel.h"

namespace zarr::core {
namespace {

[[noreturn]] void refuse(std::string_view value, std::string_view expected) {
  throw Error(Kind::invalid_argument, "expected ", expected, " but found ", quote(value));
}

bool parse_flag(std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "true" || word == "1" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "0" || word == "no" || word == "off") return false;
  refuse(value, "true or false");
}

size_t parse_size(std::string_view value) {
  const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  const auto number = parse_number<uint64_t>(value.substr(0, digits));
  const std::string unit = lower_case(trim(value.substr(digits)));
  int shift = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && number && *number <= uint64_t{1} << (62 - shift)) return *number << shift;
    shift += 10;
  }
  refuse(value, "a size such as 65536 or 256M");
}

size_t parse_threads(std::string_view value) {
  const auto threads = parse_number<size_t>(value);
  if (!threads || *threads > 4096) refuse(value, "a number up to 4096");
  return *threads == 0 ? available_cores() : *threads;
}

struct Option {
  const char* key;
  void (*set)(Settings&, std::string_view);
};

constexpr Option known_options[] = {
    {"threads", [](Settings& s, std::string_view v) { s.threads = parse_threads(v); }},
    {"cache_bytes", [](Settings& s, std::string_view v) { s.cache_bytes = parse_size(v); }},
    {"write_buffer_bytes", [](Settings& s, std::string_view v) { s.write_buffer_bytes = parse_size(v); }},
    {"background_bytes", [](Settings& s, std::string_view v) { s.background_bytes = parse_size(v); }},
    {"max_chunk_bytes", [](Settings& s, std::string_view v) { s.max_chunk_bytes = parse_size(v); }},
    {"fsync", [](Settings& s, std::string_view v) { s.fsync = parse_flag(v); }},
    {"store_fill_chunks", [](Settings& s, std::string_view v) { s.store_fill_chunks = parse_flag(v); }},
    {"sole_writer", [](Settings& s, std::string_view v) { s.sole_writer = parse_flag(v); }},
    {"missing_chunks",
     [](Settings& s, std::string_view v) {
       if (v != "fill" && v != "error") refuse(v, "fill or error");
       s.missing_chunks_fail = v == "error";
     }},
    {"consolidated",
     [](Settings& s, std::string_view v) {
       s.consolidated = v == "auto" ? std::nullopt : std::optional(parse_flag(v));
     }},
};

}  // namespace

void Settings::set(std::string_view key, std::string_view value) {
  std::vector<std::string> keys;
  for (const Option& option : known_options) {
    if (key == option.key) return in_context(concat("option ", key), [&] { option.set(*this, trim(value)); });
    keys.emplace_back(option.key);
  }
  throw Error(Kind::invalid_argument, "unknown option ", quote(key), suggest(key, keys));
}

Settings Settings::resolve(const OptionList& options) {
  Settings settings;
  settings.threads = available_cores();
  const char* environment = std::getenv("ZARR_OPTIONS");
  in_context("ZARR_OPTIONS", [&] {
    for (const std::string_view item : split(environment != nullptr ? environment : "", ',')) {
      if (trim(item).empty()) continue;
      const size_t equals = item.find('=');
      if (equals == std::string_view::npos) refuse(item, "key=value");
      settings.set(trim(item.substr(0, equals)), item.substr(equals + 1));
    }
  });
  for (const auto& [key, value] : options) settings.set(key, value);
  return settings;
}

}  // namespace zarr::core
