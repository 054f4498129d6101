// A web server: only GET, and no listing.
#include <curl/curl.h>

#include "base/base64.h"
#include "base/hex.h"
#include "store/remote/crypto.h"
#include "store/remote/service.h"

namespace zarr::core {
namespace {

class Web final : public Service {
 public:
  Web(WebUrl url, const std::string& store_name, const RemoteSettings& settings)
      : Service(settings, given_credentials(settings, store_name)), url_(std::move(url)) {}

  std::string identity() const override {
    return concat(url_.origin, url_.path, '?', to_hex(sha256(url_.query)));
  }
  bool encodes_transfers() const override { return true; }

  // nginx makes its ETag of the date and the size, and others have only those. They miss a change within the
  // same second, and a new file may get its name a moment after its date.
  int64_t seconds_in_doubt(const HttpResponse& response) const override {
    const int64_t modified = curl_getdate(std::string(response.header("last-modified")).c_str(), nullptr);
    const int64_t now = curl_getdate(std::string(response.header("date")).c_str(), nullptr);
    if (modified <= 0 || now <= 0 || std::abs(now - modified) >= 2) return 0;
    const std::string tag = version_of(response);
    const bool is_of_date =
        tag.empty() || parse_number<int64_t>(tag.substr(1, tag.find('-') - 1), 16) == modified;
    return is_of_date ? modified + 2 - now : 0;
  }

  // A bucket behind a plain URL tells more than the status does.
  bool says_missing(const HttpResponse& response) const override {
    if (response.status != 404 && response.status != 410) return false;
    const std::string code = Complaint::of(response).code;
    return code != "NoSuchBucket" && code != "ContainerNotFound" && code != "ResourceNotFound";
  }

 private:
  void prepare(HttpRequest& request, const Credentials& credentials) const override {
    request.origin = url_.origin;
    // The name "" is the URL itself, as for an archive.
    const std::string name = request.path.substr(1);
    request.path = concat(url_.path, name.empty() || url_.path.ends_with('/') ? "" : "/", name);
    request.given_query = url_.query;
    if (!find_field(request.headers, "authorization").empty()) return;
    if (!credentials.bearer_token.empty()) {
      request.headers.emplace_back("authorization", "Bearer " + credentials.bearer_token);
    } else if (!url_.login.empty()) {
      const bool has_password = url_.login.find(':') != std::string::npos;
      request.headers.emplace_back("authorization",
                                   "Basic " + to_base64(url_.login + (has_password ? "" : ":")));
    }
  }

  std::string credentials_advice() const override {
    const bool gave_some = !url_.login.empty() || !url_.query.empty() || !settings().headers.empty();
    return gave_some ? "" : "set the option bearer_token or header";
  }

  const WebUrl url_;
};

}  // namespace

std::unique_ptr<Service> make_web(const WebUrl& url, const std::string& store_name,
                                  const RemoteSettings& settings) {
  return std::make_unique<Web>(url, store_name, settings);
}

}  // namespace zarr::core
