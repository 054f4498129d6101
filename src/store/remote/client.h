// The HTTP layer under every remote store: credentials, retries, redirects and error messages.
#pragma once

#include <atomic>

#include "base/error.h"
#include "base/function_ref.h"
#include "store/remote/keyring.h"
#include "store/remote/transport.h"

namespace zarr::core {

// The server gave its final answer, and that was no.
class Refusal : public Error {
 public:
  Refusal(Kind kind, const std::string& message, bool lacks_right = false)
      : Error(kind, message), lacks_right_(lacks_right) {}

  // Nothing is wrong with the credentials, but they do not allow this request.
  bool lacks_right() const { return lacks_right_; }

 private:
  bool lacks_right_;
};

// By itself it sends requests as they are. A service's class gives them their address and signature.
class Client {
 public:
  // Says what is wrong with a successful response, which is then asked for again; empty if nothing is.
  using Check = FunctionRef<std::string(const HttpResponse&)>;

  explicit Client(const RemoteSettings& settings, Keyring::Fetch fetch_credentials = {});
  virtual ~Client() = default;

  const RemoteSettings& settings() const { return settings_; }

  // Tries until the server gives an answer that another try would not change, whatever its status.
  HttpResponse send(const HttpRequest& request, Check check) const;
  HttpResponse send(const HttpRequest& request) const;
  // The request as send() would put it on the wire.
  HttpRequest prepared(const HttpRequest& request) const { return prepared(request, *keyring_.current()); }

  // Throws the Refusal that a response stands for.
  [[noreturn]] void fail(const HttpResponse& response, std::string_view advice = "") const;
  // Throws unless it succeeded.
  HttpResponse require(HttpResponse response) const;

 protected:
  virtual void prepare(HttpRequest& /*request*/, const Credentials& /*credentials*/) const {}
  // Learns from a refusal, such as one for the wrong region. Returns whether to send the request again.
  virtual bool adapt(const HttpRequest& /*sent*/, const HttpResponse& /*response*/) const { return false; }
  // How to give credentials, for a user who has none.
  virtual std::string credentials_advice() const { return ""; }

  // By the server's clock, once it has objected to ours.
  int64_t time_for_signing() const;

 private:
  HttpRequest prepared(const HttpRequest& request, const Credentials& credentials) const;
  Exchange follow_redirects(const HttpRequest& sent, const HttpRequest& bare, Exchange exchange) const;
  bool correct_clock(const HttpResponse& response, std::string_view code, int64_t offset_used) const;
  std::string describe(const HttpResponse& response) const;

  const RemoteSettings settings_;
  const Transport transport_;
  const Keyring keyring_;
  mutable std::atomic<int64_t> clock_offset_{0};
  mutable std::atomic<bool> was_reached_{false};
};

// Sleeps between half and all of `seconds`, so that the writers that failed together part.
void back_off(double seconds);

}  // namespace zarr::core
