#include "base/secrets.h"

#include <algorithm>

#include "base/credentials.h"
#include "base/text.h"

namespace zarr::core {
namespace {

constexpr std::string_view secret_names[] = {
    "token",     "secret",      "password",          "signature",  "authorization",
    "cookie",    "access_key",  "account_key",       "accountkey", "api_key",
    "apikey",    "private_key", "connection_string", "&sig",       "&key",
    "secret_key"};
constexpr std::string_view not_shown = "<not shown, since it may hold a secret>";

std::string as_key(std::string_view text) {
  std::string key = lower_case(text);
  std::replace(key.begin(), key.end(), '-', '_');
  return key;
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, as_key(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_."));
}

bool is_harmless(std::string_view text) {
  if (text.size() < 6) return true;
  const size_t digits = std::min(text.find_first_not_of("+-.0123456789"), text.size());
  if (text.size() <= 24 && text.size() - digits <= 3) return true;  // with its unit
  const std::string key = as_key(text);
  const auto runs_into_secret = [&](std::string_view name) {
    const size_t at = key.find(name);
    return at != std::string::npos && key.size() > at + name.size() + 2;
  };
  return text.size() <= 24 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-") == std::string_view::npos &&
         std::none_of(std::begin(secret_names), std::end(secret_names), runs_into_secret);
}

// Whether all but two characters of `key` come from the two ends of `name`.
bool is_slip_of(std::string_view key, std::string_view name) {
  const auto front = std::mismatch(key.begin(), key.end(), name.begin(), name.end()).first - key.begin();
  const auto back = std::mismatch(key.rbegin(), key.rend(), name.rbegin(), name.rend()).first - key.rbegin();
  return front + back + 2 >= std::ssize(key);
}

}  // namespace

size_t find_secret(std::string_view text) {
  const std::string key = as_key(text);
  size_t first = std::string::npos;
  for (const std::string_view name : secret_names) {
    for (size_t at = key.find(name); at < first; at = key.find(name, at + 1)) {
      const size_t next = key.find_first_not_of(" \"'", at + name.size());
      if (next != std::string::npos && (key[next] == '=' || key[next] == ':'))
        first = std::min(first, next + 1);
    }
  }
  // After the full name of an option, a space may stand for the "=".
  for (const std::string& name : Credentials::keys()) {
    if (const size_t at = key.find(name + ' '); at < first) first = std::min(first, at + name.size() + 1);
  }
  return first;
}

bool starts_with_secret(std::string_view text) {
  std::string name = as_key(first_word(text));
  if (name.starts_with("aws_")) name.erase(0, 4);
  const bool is_known =
      Credentials().set(name, "") ||
      std::find(std::begin(secret_names), std::end(secret_names), name) != std::end(secret_names);
  return is_known && find_secret(text.substr(0, text.find('/'))) != std::string_view::npos;
}

std::string cut_at_secret(std::string_view text) {
  const size_t secret = find_secret(text);
  return concat(text.substr(0, secret), secret < text.size() ? "..." : "");
}

std::string quote_if_harmless(std::string_view text) {
  return is_harmless(text) ? quote(text) : std::string(not_shown);
}

std::string quote_first_word(std::string_view text) {
  const std::string_view word = first_word(text);
  return quote(concat(word, word.size() < text.size() ? "..." : ""));
}

std::string describe_unknown_key(std::string_view key, std::span<const std::string> known,
                                 bool may_be_secret) {
  const std::string plain = as_key(key);
  const bool is_slip = std::any_of(known.begin(), known.end(),
                                   [&](const std::string& name) { return is_slip_of(plain, as_key(name)); });
  const bool is_shown = is_slip || (!may_be_secret && is_harmless(key));
  const std::string_view word = first_word(key);
  const bool lacks_separator =
      word.size() < key.size() && std::find(known.begin(), known.end(), word) != known.end();
  return concat(is_shown ? quote(key) : std::string(not_shown),
                lacks_separator ? concat("; did you mean ", quote(word), ", followed by \"=\"?")
                                : suggest(is_shown ? key : word, known));
}

}  // namespace zarr::core
