#include "base/settings.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/option_values.h"
#include "base/platform.h"
#include "base/secrets.h"

namespace zarr::core {
namespace {

size_t parse_threads(std::string_view value) {
  const auto threads = parse_number<size_t>(value);
  if (!threads || *threads > 4096) refuse_value(value, "a number up to 4096");
  return *threads == 0 ? available_cores() : *threads;
}

double parse_seconds(std::string_view value) {
  const std::string_view number = value.substr(0, value.find_first_not_of("0123456789."));
  const std::string unit = lower_case(trim(value.substr(number.size())));
  const double seconds = unit.empty() || unit == "s" ? parse_number<double>(number).value_or(0) : 0;
  if (seconds < 0.001 || seconds > 86400) refuse_value(value, "seconds from 0.001 to 86400");
  return seconds;
}

// The value may be a secret, so no message shows it.
void add_header(Fields& headers, std::string_view line) {
  const size_t colon = line.find(':');
  const std::string name = lower_case(line.substr(0, colon));
  if (colon == std::string_view::npos || name.empty() || escape_controls(line) != line ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos)
    throw Error(Kind::invalid_argument, R"(expected "Name: value" on one line)");
  for (const char* own : {"host", "range", "content-length", "transfer-encoding", "accept-encoding"}) {
    if (name == own) throw Error(Kind::invalid_argument, "the library itself sets the header ", name);
  }
  std::erase_if(headers, [&](const auto& header) { return header.first == name; });
  if (const auto value = trim(line.substr(colon + 1)); !value.empty()) headers.emplace_back(name, value);
}

// For a name, a path or an address, which later messages may show.
std::string_view parse_name(std::string_view value) {
  bool runs_on = find_secret(value) < value.size();
  for (size_t at = 0; (at = value.find_first_of(" \t\n;&|", at)) != std::string_view::npos;) {
    const size_t end = value.find_first_of("=:/", ++at);
    runs_on = runs_on || (end != std::string_view::npos && value[end] != '/');
  }
  if (runs_on)
    throw Error(Kind::invalid_argument, "its value seems to hold another option or a secret; ", one_by_one);
  return value;
}

struct Option {
  const char* key;
  void (*set)(Settings&, std::string_view);
};

constexpr Option known_options[] = {
    {"threads", [](Settings& s, std::string_view v) { s.threads = parse_threads(v); }},
    {"cache_bytes",
     [](Settings& s, std::string_view v) {
       s.cache_bytes = lower_case(v) == "auto" ? std::nullopt : std::optional<size_t>(parse_size(v));
     }},
    {"write_buffer_bytes", [](Settings& s, std::string_view v) { s.write_buffer_bytes = parse_size(v); }},
    {"background_bytes", [](Settings& s, std::string_view v) { s.background_bytes = parse_size(v); }},
    {"max_chunk_bytes", [](Settings& s, std::string_view v) { s.max_chunk_bytes = parse_size(v); }},
    {"fsync", [](Settings& s, std::string_view v) { s.fsync = parse_flag(v); }},
    {"store_fill_chunks", [](Settings& s, std::string_view v) { s.store_fill_chunks = parse_flag(v); }},
    {"sole_writer", [](Settings& s, std::string_view v) { s.sole_writer = parse_flag(v); }},
    {"rewrite_steps", [](Settings& s, std::string_view v) { s.rewrite_steps = parse_flag(v); }},
    {"all_or_nothing", [](Settings& s, std::string_view v) { s.all_or_nothing = parse_flag(v); }},
    {"missing_chunks",
     [](Settings& s, std::string_view v) {
       s.missing_chunks_fail = lower_case(v) == "error";
       if (!s.missing_chunks_fail && lower_case(v) != "fill") refuse_value(v, "fill or error");
     }},
    {"consolidated",
     [](Settings& s, std::string_view v) {
       s.consolidated = lower_case(v) == "auto" ? std::nullopt : std::optional(parse_flag(v));
     }},
    {"join", [](Settings& s, std::string_view v) { s.netcdf.join = v; }},
    {"join_file", [](Settings& s, std::string_view v) { s.netcdf.join_files.emplace_back(v); }},
    {"unpack", [](Settings& s, std::string_view v) { s.netcdf.unpack = parse_flag(v); }},
    {"requests_in_flight",
     [](Settings& s, std::string_view v) { s.remote.requests_in_flight = parse_count(v, 1, 1024); }},
    {"retries", [](Settings& s, std::string_view v) { s.remote.retries = parse_count(v, 0, 10000); }},
    {"timeout_seconds", [](Settings& s, std::string_view v) { s.remote.timeout_seconds = parse_seconds(v); }},
    {"part_bytes",
     [](Settings& s, std::string_view v) {
       const size_t bytes = parse_size(v);
       if (bytes < size_t{5} << 20 || bytes > size_t{2} << 30) refuse_value(v, "a size from 5M to 2G");
       s.remote.part_bytes = bytes;
     }},
    {"anonymous", [](Settings& s, std::string_view v) { s.remote.anonymous = parse_flag(v); }},
    {"assume_exists", [](Settings& s, std::string_view v) { s.remote.assume_exists = parse_flag(v); }},
    {"forbidden_is_missing",
     [](Settings& s, std::string_view v) { s.remote.forbidden_is_missing = parse_flag(v); }},
    {"requester_pays", [](Settings& s, std::string_view v) { s.remote.requester_pays = parse_flag(v); }},
    {"addressing",
     [](Settings& s, std::string_view v) {
       const std::string word = lower_case(v);
       if (word != "auto" && word != "path" && word != "host") refuse_value(v, "auto, path or host");
       s.remote.path_style = word == "auto" ? std::nullopt : std::optional(word == "path");
     }},
    {"header", [](Settings& s, std::string_view v) { add_header(s.remote.headers, v); }},
    {"write_header", [](Settings& s, std::string_view v) { add_header(s.remote.write_headers, v); }},
    {"endpoint", [](Settings& s, std::string_view v) { s.remote.endpoint = parse_name(v); }},
    {"region", [](Settings& s, std::string_view v) { s.remote.region = parse_name(v); }},
    {"profile", [](Settings& s, std::string_view v) { s.remote.profile = parse_name(v); }},
    {"proxy", [](Settings& s, std::string_view v) { s.remote.proxy = v; }},
    {"ca_bundle", [](Settings& s, std::string_view v) { s.remote.ca_bundle = parse_name(v); }},
    {"credentials_file", [](Settings& s, std::string_view v) { s.remote.credentials_file = parse_name(v); }},
    {"billing_project", [](Settings& s, std::string_view v) { s.remote.billing_project = parse_name(v); }},
    {"account", [](Settings& s, std::string_view v) { s.remote.account = parse_name(v); }},
    {"connection_string", [](Settings& s, std::string_view v) { s.remote.connection_string = v; }},
};

}  // namespace

void Settings::set(std::string_view key, std::string_view value) {
  const std::string plain = plain_key(key);
  std::vector<std::string> keys;
  for (const Option& option : known_options) {
    if (plain == option.key)
      return in_context(concat("option ", key), [&] { option.set(*this, trim(value)); });
    keys.emplace_back(option.key);
  }
  if (remote.credentials.set(plain, value)) return;
  for (std::string& name : Credentials::keys()) keys.push_back(std::move(name));
  // The two may be swapped, or the "=" may be the padding of a secret in base64.
  const bool may_be_secret = std::find(keys.begin(), keys.end(), value) != keys.end() ||
                             value.find_first_not_of('=') == std::string_view::npos;
  throw Error(Kind::invalid_argument, "unknown option ", describe_unknown_key(key, keys, may_be_secret));
}

bool Settings::is_option(std::string_view given) {
  const std::string key = plain_key(given);
  return Credentials().set(key, "") || std::any_of(std::begin(known_options), std::end(known_options),
                                                   [&](const Option& option) { return key == option.key; });
}

bool Settings::lacks_secret(std::string_view given, std::string_view value) {
  const std::string key = plain_key(given);
  if (key != "header" && key != "write_header")
    return trim(value).empty() && (key == "connection_string" || Credentials().set(key, ""));
  const std::string text = lower_case(trim(value.substr(value.find(':') + 1)));
  return text.empty() || text == "bearer" || text == "basic" || text == "token";
}

Settings Settings::resolve(const OptionList& options, const Fields& defaults) {
  Settings settings;
  settings.threads = available_cores();
  for (const auto& [key, value] : defaults) settings.set(key, value);
  const char* environment = std::getenv("ZARR_OPTIONS");
  in_context("ZARR_OPTIONS", [&] {
    size_t number = 0;
    for (const std::string_view item : split(environment != nullptr ? environment : "", ',')) {
      ++number;
      if (trim(item).empty()) continue;
      const size_t equals = item.find('=');
      if (equals == std::string_view::npos)  // and so it may be part of a secret
        throw Error(Kind::invalid_argument, "expected key=value, but item ", number, " has no \"=\"");
      settings.set(trim(item.substr(0, equals)), item.substr(equals + 1));
    }
    if (const auto& [files, dimension, unpack] = settings.netcdf;
        !files.empty() || !dimension.empty() || unpack)
      throw Error(Kind::invalid_argument,
                  "join, join_file and unpack concern one store, and cannot be defaults");
  });
  for (const auto& [key, value] : options.values) settings.set(key, value);
  settings.remote.credential_source = options.credential_source;
  return settings;
}

}  // namespace zarr::core
