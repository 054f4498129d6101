// The values of key-value options. The parsers throw Kind::invalid_argument.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/secrets.h"

namespace zarr::core {

constexpr std::string_view one_by_one = "set each option by itself, or in a list put commas between them";

[[noreturn]] void refuse_value(std::string_view value, std::string_view expected);

bool parse_flag(std::string_view value);
// Such as 65536, 256M or 1.5 GiB.
size_t parse_size(std::string_view value);
size_t parse_count(std::string_view value, size_t least, size_t most);
// 2 or 3, also as "v2".
int parse_format(std::string_view value);
// The items of "a,b", "(a, b)" or "['a', 'b',]".
std::vector<std::string> parse_list(std::string_view value);
std::string_view without_quotes(std::string_view word);

// "Max-Memory" is "max_memory".
std::string plain_key(std::string_view key);

template <class Job>
struct JobSetting {
  const char* key;
  void (*set)(Job&, std::string_view);
};

template <class Job>
void apply_setting(std::span<const JobSetting<Job>> settings, Job& job, std::string_view key,
                   std::string_view value) {
  std::vector<std::string> keys;
  for (const JobSetting<Job>& setting : settings) {
    if (plain_key(key) == setting.key) return in_context(key, [&] { setting.set(job, trim(value)); });
    keys.emplace_back(setting.key);
  }
  throw Error(Kind::invalid_argument, "unknown setting ", describe_unknown_key(key, keys));
}

}  // namespace zarr::core
