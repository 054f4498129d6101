// Taking URLs apart, and keeping text as text inside them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace zarr::core {

// Encodes all but letters, digits, "-._~" and what is in `keep`.
std::string percent_encode(std::string_view text, std::string_view keep = "");
// A "%" that starts no escape, or that of NUL, stays as it is.
std::string percent_decode(std::string_view text);
// Encodes what no URL may hold, such as spaces, and leaves escapes alone.
std::string mend_url_part(std::string_view text);

// Whether what follows "s3://" begins with Ceph's "tenant:bucket", and not with a login or a host and port.
bool starts_with_tenant(std::string_view rest);

// For messages: a URL may carry a password before its host, or a token in its query.
std::string without_secrets(std::string_view url);

struct WebUrl {
  std::string origin;  // "https://host", with the port unless it is the usual one
  std::string login;   // "user:password", decoded
  std::string path;    // encoded; empty or starting with "/"
  std::string query;   // encoded, without the "?"

  // Empty unless it is an http or https URL with a host.
  static std::optional<WebUrl> parse(std::string_view url);
};

// The host and port.
inline std::string_view authority_of(std::string_view origin) {
  return origin.substr(origin.find("://") + 3);
}

}  // namespace zarr::core
