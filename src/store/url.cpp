#include "store/url.h"

#include <algorithm>

#include "base/secrets.h"
#include "base/text.h"

namespace zarr::core {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_host_and_port(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  const bool has_port = colon != npos && !authority.ends_with(']');
  if (has_port && !parse_number<uint16_t>(authority.substr(colon + 1))) return false;
  const std::string_view host = has_port ? authority.substr(0, colon) : authority;
  const bool is_ipv6 = host.starts_with('[') && host.ends_with(']');
  return !host.empty() && percent_encode(host, is_ipv6 ? "[:]" : "") == host;
}

// A URL whose "://" is mistyped or missing is taken for a path.
std::string path_without_secrets(std::string_view path) {
  const size_t at = path.rfind('@');
  const bool has_login =
      !path.starts_with('/') && !path.starts_with('.') && at != npos && path.find(':') < at;
  if (has_login) path.remove_prefix(at);
  const size_t query = path.find('?');
  if (path.find('=', query) != npos) path = path.substr(0, query);
  return concat(has_login ? "..." : "", cut_at_secret(path));
}

}  // namespace

std::string percent_encode(std::string_view text, std::string_view keep) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '.' ||
        c == '_' || c == '~' || keep.find(c) != npos) {
      encoded += c;
    } else {
      encoded += {'%', hex[code >> 4], hex[code & 15]};
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const int code = text[i] == '%' && i + 2 < text.size()
                         ? parse_number<uint8_t>(text.substr(i + 1, 2), 16).value_or(0)
                         : 0;
    decoded += code != 0 ? static_cast<char>(code) : text[i];
    if (code != 0) i += 2;
  }
  return decoded;
}

std::string mend_url_part(std::string_view text) {
  std::string mended;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = i + 2 < text.size() && parse_number<uint8_t>(text.substr(i + 1, 2), 16);
    mended += text[i] == '%' && is_escape ? "%" : percent_encode(text.substr(i, 1), "!$&'()*+,;=:@/?");
  }
  return mended;
}

bool starts_with_tenant(std::string_view rest) {
  const std::vector<std::string_view> parts = split(rest.substr(0, rest.find('/')), ':');
  if (parts.size() != 2 || rest.find('@') != npos) return false;
  const bool is_key_id =
      parts[0].size() >= 16 && parts[0].find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == npos;
  return !is_key_id && percent_encode(parts[0]) == parts[0] && percent_encode(parts[1]) == parts[1] &&
         parts[1].find_first_not_of("0123456789") != npos;
}

std::string without_secrets(std::string_view url) {
  if (url.starts_with("file:")) return std::string(url);
  const size_t colon = url.find("://");
  const std::string scheme = lower_case(url.substr(0, colon));
  if (colon == npos || percent_encode(scheme, "+") != scheme) return path_without_secrets(url);
  std::string_view rest = url.substr(colon + 3);
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const size_t login = authority.rfind('@') + 1;
  // A password that was not encoded may hold a slash, as the secret keys of S3 do.
  const bool cut_short = authority.find(':') != npos && !is_host_and_port(authority.substr(login)) &&
                         (scheme != "s3" || !starts_with_tenant(rest));
  if (cut_short && rest.find('@') == npos) return concat(url.substr(0, colon + 3), "...");
  rest.remove_prefix(cut_short ? rest.rfind('@') + 1 : login);
  rest = rest.substr(0, rest.find_first_of(scheme.starts_with("http") ? "?#" : "?"));
  // The colon before a port or a tenant's bucket comes before no secret.
  const size_t start = rest.substr(0, rest.find_first_of("/;= ")).find(':') + 1;
  return concat(url.substr(0, colon + 3), rest.substr(0, start), cut_at_secret(rest.substr(start)));
}

std::optional<WebUrl> WebUrl::parse(std::string_view url) {
  const size_t colon = url.find("://");
  const std::string scheme = lower_case(url.substr(0, colon));
  if (colon == npos || (scheme != "http" && scheme != "https")) return std::nullopt;
  std::string_view rest = url.substr(0, url.find('#')).substr(colon + 3);
  const auto take_until = [&](const char* ends) {
    const std::string_view part = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(part.size());
    return part;
  };
  std::string_view authority = take_until("/?");
  WebUrl parsed;
  if (const size_t at = authority.rfind('@'); at != npos) {
    parsed.login = percent_decode(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  if (!is_host_and_port(authority)) return std::nullopt;
  const std::string_view usual_port = scheme == "http" ? ":80" : ":443";
  if (authority.ends_with(usual_port)) authority.remove_suffix(usual_port.size());
  parsed.origin = concat(scheme, "://", lower_case(authority));
  parsed.path = mend_url_part(take_until("?"));
  parsed.query = mend_url_part(rest.substr(std::min<size_t>(1, rest.size())));
  return parsed;
}

}  // namespace zarr::core
