#include "store/remote/transport.h"

#include <sys/socket.h>

#include <chrono>
#include <exception>

#include "base/error.h"
#include "base/platform.h"
#include "base/threads/parallel.h"
#include "base/threads/unasked.h"
#include "store/remote/connections.h"
#include "store/remote/crypto.h"
#include "store/remote/environment.h"
#include "store/url.h"

namespace zarr::core {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Outcome = Exchange::Outcome;

constexpr size_t most_complaint_bytes = 1 << 20;

Exchange refuse_metadata_host() {
  return {Outcome::hopeless, {}, "the host is an instance-metadata address"};
}

// The state behind libcurl's callbacks. An exception waits in `failure_` until libcurl has returned.
class Transfer {
 public:
  Transfer(CurlHandle curl, const HttpRequest& request, double timeout_seconds)
      : request_(request),
        timeout_seconds_(timeout_seconds * (request.patient ? 10 : 1)),
        curl_(std::move(curl)) {
    set(CURLOPT_URL, request.url().c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});  // a connection each is faster than one for all
    set(CURLOPT_MAXCONNECTS, 1L);
    set(CURLOPT_USERAGENT, "libzarr");
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_BUFFERSIZE, 128L << 10);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(1000 * timeout_seconds));
    set(CURLOPT_ERRORBUFFER, error_);
    set(CURLOPT_NOPROGRESS, 0L);
    set_callback(CURLOPT_XFERINFOFUNCTION, CURLOPT_XFERINFODATA, on_progress);
    set_callback(CURLOPT_OPENSOCKETFUNCTION, CURLOPT_OPENSOCKETDATA, on_socket);
    set_callback(CURLOPT_HEADERFUNCTION, CURLOPT_HEADERDATA, receive<&Transfer::take_header>);
    set_callback(CURLOPT_WRITEFUNCTION, CURLOPT_WRITEDATA, receive<&Transfer::take_body>);
    if (request.decode) set(CURLOPT_ACCEPT_ENCODING, "identity");
    if (request.method != "GET") set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.has_body()) prepare_upload();
    for (const auto& [name, value] : request.headers) add_header(name, value);
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(curl_.get(), option, value);
    if (code != CURLE_OK) throw Error(Kind::unsupported, "libcurl: ", curl_easy_strerror(code));
  }

  bool has_ca_folder() const {
    char* folder = nullptr;
#if LIBCURL_VERSION_NUM >= 0x075400
    curl_easy_getinfo(curl_.get(), CURLINFO_CAPATH, &folder);
#endif
    return folder != nullptr;
  }

  CurlHandle release() { return std::move(curl_); }

  CURLcode run() {
    const Waiting waiting;
    return curl_easy_perform(curl_.get());
  }

  Exchange finish(CURLcode code) {
    if (failure_) std::rethrow_exception(failure_);
    // A server may refuse an upload and hang up before it has all of it.
    const bool refused_early = response_.status >= 400 && (code == CURLE_SEND_ERROR || cut_complaint_);
    const bool is_broken_off = response_.unread_bytes > 0 || response_.is_abandoned;
    if (code != CURLE_OK && !refused_early && !is_broken_off) return describe(code);
    char* redirect = nullptr;
    if (curl_easy_getinfo(curl_.get(), CURLINFO_REDIRECT_URL, &redirect) == CURLE_OK && redirect != nullptr)
      response_.redirect = redirect;
    response_.body = room_.first(received_);
    return {.response = std::move(response_)};
  }

 private:
  template <class Function>
  void set_callback(CURLoption function_option, CURLoption data_option, Function* function) {
    set(function_option, function);
    set(data_option, this);
  }

  void add_header(std::string_view name, std::string_view value) {
    if (value.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos)
      throw Error(Kind::invalid_argument, "the header ", name, " would hold a line break");
    curl_slist* longer = curl_slist_append(headers_.get(), concat(name, ": ", value).c_str());
    if (longer == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(longer);
  }

  void prepare_upload() {
    const size_t bytes = total_bytes(request_.body);
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(bytes));
    set(CURLOPT_UPLOAD_BUFFERSIZE, 256L << 10);
    set_callback(CURLOPT_READFUNCTION, CURLOPT_READDATA, on_upload);
    set_callback(CURLOPT_SEEKFUNCTION, CURLOPT_SEEKDATA, on_rewind);
    // Asking first costs a round trip, which only a large body is worth.
    add_header("Expect", bytes > 16 << 20 ? "100-continue" : "");
  }

  Exchange describe(CURLcode code) const {
    if (code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_OPERATION_TIMEDOUT)
      return {Outcome::timed_out, {}, concat("timed out: no progress in ", timeout_seconds_, " s")};
    // libcurl may quote a proxy's URL, with its password.
    const bool is_safe = code != CURLE_COULDNT_RESOLVE_PROXY && error_[0] != '\0' &&
                         std::string_view(error_).find('@') == std::string_view::npos;
    const std::string cause = escape_controls(is_safe ? error_ : curl_easy_strerror(code));
    long tunnel_status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    if (tunnel_status == 403 || tunnel_status == 407)
      return {Outcome::hopeless, {}, concat("the proxy refused the connection (HTTP ", tunnel_status, ')')};
    switch (code) {
      case CURLE_OUT_OF_MEMORY:
        throw std::bad_alloc();
      case CURLE_COULDNT_RESOLVE_PROXY:
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_CONNECT:
        if (met_metadata_address_) return refuse_metadata_host();
        return {Outcome::unreachable, {}, cause};
      case CURLE_SSL_CONNECT_ERROR:
        return {Outcome::unreachable, {}, cause};
      case CURLE_PEER_FAILED_VERIFICATION:
      case CURLE_SSL_CACERT_BADFILE:
        return {Outcome::hopeless,
                {},
                concat("the server's TLS certificate could not be verified (", cause,
                       "); the option ca_bundle names a file of authorities to trust")};
      case CURLE_URL_MALFORMAT:
      case CURLE_NOT_BUILT_IN:
      case CURLE_BAD_CONTENT_ENCODING:
        return {Outcome::hopeless, {}, cause};
      default:
        return {Outcome::broken, {}, cause};
    }
  }

  template <bool (Transfer::*take)(std::string_view)>
  static size_t receive(char* data, size_t, size_t bytes, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      return (transfer.*take)({data, bytes}) ? bytes : 0;
    } catch (...) {
      transfer.failure_ = std::current_exception();
      return 0;
    }
  }

  bool take_header(std::string_view line) {
    const size_t colon = line.find(':');
    if (line.starts_with("HTTP/")) {
      response_.status = parse_number<int>(line.substr(line.find(' ') + 1, 3)).value_or(0);
      response_.headers.clear();
    } else if (colon != std::string_view::npos) {
      if (response_.headers.size() > 1000) throw Error(Kind::io, "the server sends headers without end");
      response_.headers.emplace_back(lower_case(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
    return true;
  }

  bool take_body(std::string_view data) {
    if (!response_.succeeded() && received_ + data.size() > most_complaint_bytes) {
      cut_complaint_ = true;
      return false;
    }
    if (request_.most_unranged_bytes > 0 && response_.status == 200 &&
        std::max(received_ + data.size(), promised_bytes()) > request_.most_unranged_bytes) {
      response_.is_abandoned = true;
      return false;
    }
    if (received_ == 0) body_began_at_ = Clock::now();
    if (data.size() > room_.size() - received_) make_room(received_ + data.size());
    copy_bytes(as_bytes(data), room_.data() + received_);
    received_ += data.size();
    return true;
  }

  size_t promised_bytes() const {
    return parse_number<size_t>(response_.header("content-length")).value_or(0);
  }

  void make_room(size_t needed) {
    if (response_.succeeded()) needed = std::max(needed, promised_bytes());
    if (received_ == 0 && response_.status == 206 && needed <= request_.into.size()) {
      room_ = request_.into;
      return;
    }
    if (needed > request_.most_bytes)
      throw Error(Kind::limit, "the server's answer is past the limit of ", request_.most_bytes, " bytes");
    Buffer larger(std::max(needed, 2 * received_));
    copy_bytes(room_.first(received_), larger.data());
    response_.storage = std::move(larger);
    room_ = response_.storage.span();
  }

  static size_t on_upload(char* to, size_t, size_t room, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    size_t filled = 0;
    while (filled < room && transfer.piece_ < transfer.request_.body.size()) {
      const Bytes rest = transfer.request_.body[transfer.piece_].subspan(transfer.sent_of_piece_);
      const size_t count = std::min(rest.size(), room - filled);
      copy_bytes(rest.first(count), to + filled);
      filled += count;
      transfer.sent_of_piece_ = count == rest.size() ? 0 : transfer.sent_of_piece_ + count;
      if (count == rest.size()) ++transfer.piece_;
    }
    return filled;
  }

  // libcurl starts again by itself if a kept connection turns out to be closed.
  static int on_rewind(void* self, curl_off_t offset, int origin) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.piece_ = transfer.sent_of_piece_ = 0;
    return offset == 0 && origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
  }

  // Other connections must first be made, and then asked, which takes about five round trips.
  bool is_better_split(size_t total) const {
    const size_t part = request_.split_bytes;
    if (part == 0 || response_.status != 206 || received_ < part || total <= received_ + part) return false;
    if (total > room_.size()) return false;  // libcurl understands lengths that we made no room for
    const Seconds round_trip = std::max<Seconds>(body_began_at_ - began_at_, Seconds(0.03));
    const Seconds so_far = Clock::now() - body_began_at_;
    return so_far > round_trip &&
           so_far * static_cast<double>(total - received_) > 5 * round_trip * static_cast<double>(received_);
  }

  static int on_progress(void* self, curl_off_t total, curl_off_t down, curl_off_t, curl_off_t up) {
    auto& transfer = *static_cast<Transfer*>(self);
    if (Unasked::is_stopped()) return 1;
    if (transfer.is_better_split(total)) {
      transfer.response_.unread_bytes = total - transfer.received_;
      return 1;
    }
    // Less than a kilobyte is no progress, or a trickle could hold a call for ever.
    if (std::abs(down + up - transfer.moved_) >= 1024) {
      transfer.moved_ = down + up;
      transfer.moved_at_ = Clock::now();
    }
    return Seconds(Clock::now() - transfer.moved_at_).count() > transfer.timeout_seconds_;
  }

  static curl_socket_t on_socket(void* self, curlsocktype, curl_sockaddr* address) {
    if (!is_metadata_address(address->addr))
      return private_socket(address->family, address->socktype, address->protocol);
    static_cast<Transfer*>(self)->met_metadata_address_ = true;
    return CURL_SOCKET_BAD;
  }

  const HttpRequest& request_;
  const double timeout_seconds_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  size_t piece_ = 0;
  size_t sent_of_piece_ = 0;

  HttpResponse response_;
  MutableBytes room_;
  size_t received_ = 0;
  curl_off_t moved_ = 0;
  const Clock::time_point began_at_ = Clock::now();
  Clock::time_point body_began_at_;
  Clock::time_point moved_at_ = began_at_;

  char error_[CURL_ERROR_SIZE] = {};
  std::exception_ptr failure_;
  bool cut_complaint_ = false;
  bool met_metadata_address_ = false;

  CurlHandle curl_;  // last, so that it is closed while its callbacks can still run
};

}  // namespace

Transport::Transport(const RemoteSettings& settings)
    : timeout_seconds_(settings.timeout_seconds),
      most_connections_(most_connections()),
      proxy_(settings.proxy),
      ca_bundle_(given_or_variable(settings.ca_bundle, {"CURL_CA_BUNDLE", "SSL_CERT_FILE"})) {
  start_crypto();
}

Exchange Transport::perform(const HttpRequest& request) const {
  CurlHandle kept = take_connection(request.origin);  // whose host has passed this check
  if (!kept && is_metadata_host(authority_of(request.origin))) return refuse_metadata_host();
  Transfer transfer(kept ? std::move(kept) : new_connection(), request, timeout_seconds_);
  if (!proxy_.empty()) transfer.set(CURLOPT_PROXY, proxy_ == "none" ? "" : proxy_.c_str());
  // Each connection would parse the system's whole bundle; of its folder only one certificate is read.
  const bool folder_only = ca_bundle_.empty() && try_ca_folder_ && transfer.has_ca_folder();
  if (folder_only) transfer.set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
  if (!ca_bundle_.empty()) transfer.set(CURLOPT_CAINFO, ca_bundle_.c_str());
  const CURLcode code = transfer.run();
  Exchange exchange = transfer.finish(code);
  // After a failure there is no connection to keep, and libcurl 7.88 may refuse to set the handle up again.
  if (code == CURLE_OK) keep_connection(request.origin, transfer.release(), most_connections_);
  if (!folder_only || (code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE))
    return exchange;
  try_ca_folder_ = false;
  return perform(request);
}

}  // namespace zarr::core
