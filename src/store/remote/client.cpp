#include "store/remote/client.h"

#include <curl/curl.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "base/error.h"
#include "base/threads/parallel.h"
#include "base/threads/unasked.h"
#include "store/remote/crypto.h"
#include "store/remote/dates.h"
#include "store/url.h"

namespace zarr::core {
namespace {

using Outcome = Exchange::Outcome;

bool is_one_of(std::string_view code, std::initializer_list<std::string_view> codes) {
  return std::find(codes.begin(), codes.end(), code) != codes.end();
}

bool is_passing(int status, std::string_view code) {
  if (status >= 500) return status != 501 && status != 505 && status != 507;
  return status == 408 || status == 429 ||
         is_one_of(code, {"RequestTimeout", "OperationAborted", "SlowDown", "IncompleteBody", "BadDigest",
                          "XAmzContentSHA256Mismatch", "Md5Mismatch"});
}

// Without its end, a complaint does not tell a missing key from a missing bucket.
bool is_cut_short(const HttpResponse& response) {
  const std::string_view start = as_text(response.body).substr(0, 80);
  return start.find("<Error>") != std::string_view::npos && Complaint::of(response).code.empty();
}

bool may_have_expired(int status, std::string_view code) {
  return status == 401 ||
         is_one_of(code, {"ExpiredToken", "TokenRefreshRequired", "InvalidToken", "InvalidTokenId",
                          "InvalidAccessKeyId", "SignatureDoesNotMatch", "AuthenticationFailed"});
}

double seconds_before_try(size_t failures, const HttpResponse& response) {
  const double asked = std::min(parse_number<uint32_t>(response.header("retry-after")).value_or(0), 30U);
  return std::max(2 * asked,
                  std::min(std::ldexp(0.025, static_cast<int>(std::min<size_t>(failures, 20))), 10.0));
}

void hide(std::string& text, std::string_view secret) {
  if (secret.size() < 6) return;  // it would be found in ordinary words
  for (size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += 3)
    text.replace(at, secret.size(), "***");
}

}  // namespace

void back_off(double seconds) {
  const Waiting waiting;
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds * (1 + random_fraction()) / 2));
}

Client::Client(const RemoteSettings& settings, Keyring::Fetch fetch_credentials)
    : settings_(settings), transport_(settings), keyring_(std::move(fetch_credentials)) {}

HttpRequest Client::prepared(const HttpRequest& request, const Credentials& credentials) const {
  HttpRequest result = request;
  for (const auto& header : settings_.headers) {
    if (find_field(request.headers, header.first).empty()) result.headers.push_back(header);
  }
  prepare(result, credentials);
  return result;
}

HttpResponse Client::send(const HttpRequest& request) const {
  return send(request, [](const HttpResponse&) { return std::string(); });
}

HttpResponse Client::send(const HttpRequest& request, Check check) const {
  size_t failures = 0;
  size_t spent = 0;  // of the retries
  size_t corrections = 0;
  for (;;) {
    const Keyring::Held credentials = keyring_.current();
    const int64_t clock_offset = clock_offset_;
    const HttpRequest sent = prepared(request, *credentials);
    Exchange exchange = transport_.perform(sent);
    const HttpResponse& response = exchange.response;
    if (exchange.outcome == Outcome::answered && !response.succeeded() && corrections < 3) {
      const std::string code = Complaint::of(response).code;
      if (adapt(sent, response) || correct_clock(response, code, clock_offset) ||
          (may_have_expired(response.status, code) && keyring_.replace(credentials))) {
        ++corrections;
        continue;
      }
    }
    exchange = follow_redirects(sent, request, std::move(exchange));
    if (exchange.outcome == Outcome::hopeless) throw Error(Kind::io, exchange.problem);
    if (exchange.outcome == Outcome::answered) {
      was_reached_ = true;
      if (response.succeeded()) {
        exchange.problem = check(response);
      } else if (is_passing(response.status, Complaint::of(response).code) || is_cut_short(response)) {
        exchange.problem = describe(response);
      }
      if (exchange.problem.empty()) return std::move(exchange.response);
    }
    ++failures;
    // A timeout has taken long already, and a server that never answered is likely a mistyped one.
    const bool is_dear =
        exchange.outcome == Outcome::timed_out || (exchange.outcome == Outcome::unreachable && !was_reached_);
    spent += is_dear ? 3 : 1;
    if (spent > settings_.retries || Unasked::current() != nullptr) {
      throw Error(Kind::io, exchange.problem, "; gave up after ", failures, failures == 1 ? " try" : " tries",
                  " (see the options retries and timeout_seconds)");
    }
    back_off(seconds_before_try(failures, response));
  }
}

// `bare` has no credentials and none of the user's headers, and is all that another host gets to see.
Exchange Client::follow_redirects(const HttpRequest& sent, const HttpRequest& bare, Exchange exchange) const {
  std::string origin = sent.origin;
  bool has_left = false;
  for (int count = 0; sent.method == "GET" && !exchange.response.redirect.empty(); ++count) {
    const auto target = WebUrl::parse(exchange.response.redirect);
    if (count == 10) throw Error(Kind::io, "the server redirects without end");
    if (!target) throw Error(Kind::io, "the server redirects to a URL that is not HTTP");
    if (origin.starts_with("https:") && !target->origin.starts_with("https:"))
      throw Error(Kind::io, "the server redirects from HTTPS to ", target->origin, ", which is not secure");
    origin = target->origin;
    has_left = has_left || origin != sent.origin;
    HttpRequest next = has_left ? bare : sent;
    next.origin = origin;
    next.path = target->path;
    next.query.clear();
    next.given_query = target->query;
    exchange = transport_.perform(next);
  }
  return exchange;
}

bool Client::correct_clock(const HttpResponse& response, std::string_view code, int64_t offset_used) const {
  if (code != "RequestTimeTooSkewed" && code != "AuthenticationFailed") return false;
  const int64_t theirs = curl_getdate(std::string(response.header("date")).c_str(), nullptr);
  if (theirs <= 0) return false;
  const int64_t offset = theirs - seconds_now();
  clock_offset_ = offset;
  // Azure has one code for a wrong time and a wrong key.
  return code == "RequestTimeTooSkewed" || std::abs(offset - offset_used) > 60;
}

int64_t Client::time_for_signing() const { return seconds_now() + clock_offset_; }

std::string Client::describe(const HttpResponse& response) const {
  const Complaint complaint = Complaint::of(response);
  // Azure goes on with lines that identify the request.
  std::string said = complaint.message.substr(0, complaint.message.find('\n'));
  const Keyring::Held held = keyring_.current();
  for (const std::string& secret : {held->access_key_id, held->secret_access_key, held->session_token,
                                    held->bearer_token, held->account_key, held->sas_token})
    hide(said, secret);
  for (const Fields* headers : {&settings_.headers, &settings_.write_headers}) {
    for (const auto& header : *headers) {
      hide(said, header.second);
      for (const std::string_view word : split(header.second, ' ')) hide(said, word);
    }
  }
  const HttpRequest sample = prepared({.path = "/"}, *held);
  for (const std::string_view parameter : split(sample.given_query, '&')) {
    const std::string_view value = parameter.substr(parameter.find('=') + 1);
    hide(said, value);
    hide(said, percent_decode(value));
  }
  return concat("HTTP ", response.status, complaint.code.empty() ? "" : " ",
                escape_controls(complaint.code.substr(0, 80)), said.empty() ? "" : ": " + quote(said));
}

void Client::fail(const HttpResponse& response, std::string_view advice) const {
  const std::string said = describe(response);
  const std::string code = Complaint::of(response).code;
  const std::string remedy = keyring_.current()->empty() ? credentials_advice() : "";
  // Azure tells a stranger that a private container is not there.
  if (response.status == 401 || response.status == 403 || may_have_expired(response.status, code) ||
      (is_one_of(code, {"ResourceNotFound", "PublicAccessNotPermitted"}) && !remedy.empty())) {
    const std::string reason = settings_.anonymous ? ", and the option anonymous is true"
                               : remedy.empty()    ? ""
                                                   : " and no credentials were found; " + remedy;
    const bool lacks_right = is_one_of(
        code, {"", "AccessDenied", "AuthorizationFailure", "AuthorizationPermissionMismatch",
               "AuthorizationResourceTypeMismatch", "NoAuthenticationInformation", "ResourceNotFound"});
    throw Refusal(Kind::denied, concat("access denied (", said, ')', reason, advice), lacks_right);
  }
  if (is_one_of(code, {"NoSuchBucket", "ContainerNotFound"})) {
    throw Refusal(Kind::not_found, concat("the ", code == "NoSuchBucket" ? "bucket" : "container",
                                          " does not exist (", said, ')'));
  }
  throw Refusal(Kind::io, concat("the server answered ", said, advice));
}

HttpResponse Client::require(HttpResponse response) const {
  if (!response.succeeded()) fail(response);
  return response;
}

}  // namespace zarr::core
