#include "store/remote/signature.h"

#include <algorithm>

#include "base/error.h"
#include "base/hex.h"
#include "store/remote/crypto.h"
#include "store/remote/dates.h"
#include "store/url.h"

namespace zarr::core {

std::string Signer::key_for(const std::string& secret, const std::string& scope) const {
  const std::lock_guard lock(mutex_);
  if (secret == secret_ && scope == scope_) return key_;
  scope_.clear();  // in case this fails
  secret_ = secret;
  key_ = concat(scheme_.name, secret);
  for (const std::string_view part : split(scope, '/')) key_ = hmac_sha256(key_, part);
  scope_ = scope;
  return key_;
}

void Signer::sign(HttpRequest& request, const Credentials& credentials, std::string_view region,
                  int64_t seconds) const {
  if (credentials.access_key_id.empty() || credentials.secret_access_key.empty())
    throw Error(Kind::invalid_argument, "the credentials need both an access_key_id and a secret_access_key");
  const std::string time = print_compact_time(seconds);
  const std::string body_hash = to_hex(sha256(request.body));
  request.headers.emplace_back(concat(scheme_.header_prefix, "date"), time);
  request.headers.emplace_back(concat(scheme_.header_prefix, "content-sha256"), body_hash);
  if (!credentials.session_token.empty())
    request.headers.emplace_back(concat(scheme_.header_prefix, "security-token"), credentials.session_token);

  Fields headers = request.headers;
  headers.emplace_back("host", authority_of(request.origin));
  std::sort(headers.begin(), headers.end());
  std::string lines;
  std::string names;
  for (auto& [name, value] : headers) {
    value.erase(std::unique(value.begin(), value.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                value.end());
    lines += concat(name, ':', value, '\n');
    names += concat(names.empty() ? "" : ";", name);
  }
  const std::string canonical = concat(request.method, '\n', request.path, '\n', print_query(request.query),
                                       '\n', lines, '\n', names, '\n', body_hash);

  const std::string scope =
      concat(time.substr(0, 8), '/', region, '/', scheme_.service, '/', lower_case(scheme_.name), "_request");
  const std::string key = key_for(credentials.secret_access_key, scope);
  const std::string algorithm = concat(scheme_.name, "-HMAC-SHA256");
  const std::string signature =
      hmac_sha256(key, concat(algorithm, '\n', time, '\n', scope, '\n', to_hex(sha256(canonical))));
  request.headers.emplace_back("authorization",
                               concat(algorithm, " Credential=", credentials.access_key_id, '/', scope,
                                      ", SignedHeaders=", names, ", Signature=", to_hex(signature)));
}

}  // namespace zarr::core
