// Google's variables, and its application-default credentials.
#include <algorithm>

#include "base/base64.h"
#include "base/json/json.h"
#include "base/secrets.h"
#include "store/remote/crypto.h"
#include "store/remote/dates.h"
#include "store/remote/environment.h"
#include "store/remote/service.h"

namespace zarr::core {
namespace {

// These two never quote what they read, as the parser's own messages do.
Json parse_quietly(std::string_view text) {
  return unless_refused([&] { return Json::parse(text); }).value_or(Json());
}

std::string text_of(const Json& file, std::string_view key) {
  if (!file.get(key).is_string()) throw Error(Kind::denied, "expected JSON with the text ", quote(key));
  return file.get(key).string();
}

std::string to_base64url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  std::erase(text, '=');
  return text;
}

std::string signed_assertion(const Json& file, const std::string& audience) {
  Json header = Json::Object{{"alg", "RS256"}, {"typ", "JWT"}};
  if (file.get("private_key_id").is_string()) header.set("kid", file.get("private_key_id"));
  const int64_t now = seconds_now();
  const Json claims = Json::Object{{"iss", text_of(file, "client_email")},
                                   {"scope", "https://www.googleapis.com/auth/devstorage.read_write"},
                                   {"aud", audience},
                                   {"iat", now},
                                   {"exp", now + 3600}};
  const std::string content = concat(to_base64url(header.compact()), '.', to_base64url(claims.compact()));
  return concat(content, '.', to_base64url(rsa_sha256(text_of(file, "private_key"), content)));
}

Fields grant_for(const Json& file, const std::string& token_url) {
  const std::string type = text_of(file, "type");
  if (type == "service_account")
    return {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
            {"assertion", signed_assertion(file, token_url)}};
  if (type != "authorized_user") {
    throw Error(Kind::denied, "libzarr reads the types service_account and authorized_user, not ",
                quote(type), "; set the option bearer_token or anonymous, or give a credentials callback");
  }
  Fields grant{{"grant_type", "refresh_token"}};
  for (const char* key : {"client_id", "client_secret", "refresh_token"})
    grant.emplace_back(key, text_of(file, key));
  return grant;
}

Credentials fetch_token(const Json& file, RemoteSettings settings) {
  const std::string token_url =
      file.find("token_uri") != nullptr ? text_of(file, "token_uri") : "https://oauth2.googleapis.com/token";
  const auto url = WebUrl::parse(token_url);
  if (!url) throw Error(Kind::denied, "its token_uri is not an http or https URL");
  const std::string form = print_query(grant_for(file, token_url));
  const Bytes body = as_bytes(form);
  const int64_t asked_at = seconds_now();
  settings.headers.clear();  // they are meant for the store's host
  const Client client(settings);
  const HttpRequest request{.method = "POST",
                            .origin = url->origin,
                            .path = url->path,
                            .given_query = url->query,
                            .headers = {{"content-type", "application/x-www-form-urlencoded"}},
                            .body = Pieces(&body, 1)};
  Json answer;
  const HttpResponse response = client.send(request, [&](const HttpResponse& candidate) {
    answer = parse_quietly(as_text(candidate.body));
    return std::string(answer.get("access_token").is_string() ? ""
                                                              : "the token server's answer holds no token");
  });
  if (!response.succeeded()) {
    throw Error(Kind::denied, "the token server refused them (HTTP ", response.status, ' ',
                quote(Complaint::of(response).code),
                "); log in again, or set the option anonymous=true for public data");
  }
  Credentials credentials;
  credentials.set("bearer_token", text_of(answer, "access_token"));
  const Json& lifetime = answer.get("expires_in");
  credentials.expires =
      asked_at + parse_number<uint32_t>(lifetime.is_number() ? lifetime.number_text() : "").value_or(3600);
  return credentials;
}

}  // namespace

Credentials find_google_credentials(const RemoteSettings& settings) {
  Credentials credentials;
  credentials.set("bearer_token", given_or_variable("", {"GOOGLE_OAUTH_ACCESS_TOKEN"}));
  credentials.set("access_key_id", given_or_variable("", {"GS_ACCESS_KEY_ID"}));
  credentials.set("secret_access_key", given_or_variable("", {"GS_SECRET_ACCESS_KEY"}));
  if (settings.credentials_file.empty() && !credentials.empty()) return credentials;

  const std::string named = given_or_variable(settings.credentials_file, {"GOOGLE_APPLICATION_CREDENTIALS"});
  if (named.starts_with('{') || find_secret(named) < named.size())
    throw Error(Kind::invalid_argument, "expected the path of a file of credentials, not its content");
  const std::string folder = given_or_variable("", {"CLOUDSDK_CONFIG"});
  const std::string path = !named.empty() ? named
                                          : (folder.empty() ? "~/.config/gcloud" : folder) +
                                                "/application_default_credentials.json";
  const auto text = read_user_file(path);
  if (!text && named.empty()) return {};
  return in_context("the credentials in " + quote(path), [&] {
    if (!text) throw Error(Kind::denied, "there is no such file");
    return fetch_token(parse_quietly(*text), settings);
  });
}

}  // namespace zarr::core
