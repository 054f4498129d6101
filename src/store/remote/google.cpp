// Google Cloud Storage, through its XML API. An object goes up in one request whatever its size, since
// Google's uploads in parts take no precondition.
#include "store/remote/crypto.h"
#include "store/remote/environment.h"
#include "store/remote/s3_like.h"

namespace zarr::core {
namespace {

class Google final : public S3Like {
 public:
  Google(const std::string& bucket, WebUrl endpoint, const RemoteSettings& settings, Keyring::Fetch fetch)
      : S3Like(bucket, google_scheme, settings, std::move(fetch)), endpoint_(std::move(endpoint)) {}

  std::string identity() const override {
    return concat("gs ", endpoint_.origin, endpoint_.path, '/', bucket_);
  }

  std::string version_of(const HttpResponse& response) const override {
    return std::string(response.header("x-goog-generation"));
  }

 private:
  void add_condition(HttpRequest& request, const Condition& condition) const override {
    if (condition.type == Condition::Type::none) return;
    request.headers.emplace_back("x-goog-if-generation-match",
                                 condition.type == Condition::Type::absent ? "0" : condition.version);
  }

  void prepare(HttpRequest& request, const Credentials& credentials) const override {
    address(request, endpoint_, settings().path_style.value_or(true));
    // Google caches a public object for an hour, whatever a request's headers ask. A new URL gets past that.
    if (request.method == "GET" && request.query.empty()) request.query = {{"libzarr", random_hex(8)}};
    if (!settings().billing_project.empty())
      request.headers.emplace_back("x-goog-user-project", settings().billing_project);
    if (!credentials.bearer_token.empty()) {
      request.headers.emplace_back("authorization", "Bearer " + credentials.bearer_token);
    } else if (!credentials.empty()) {
      signer_.sign(request, credentials, "auto", time_for_signing());
    }
  }

  std::string credentials_advice() const override {
    return "set GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`";
  }

  const WebUrl endpoint_;
};

}  // namespace

std::unique_ptr<Bucket> make_google(const Location& location, const RemoteSettings& settings) {
  std::string endpoint = settings.endpoint;
  const std::string emulator = given_or_variable("", {"STORAGE_EMULATOR_HOST"});
  const bool is_emulated = endpoint.empty() && !emulator.empty();
  if (is_emulated) endpoint = emulator.find("://") == std::string::npos ? "http://" + emulator : emulator;
  if (endpoint.empty()) endpoint = "https://storage.googleapis.com";
  if (settings.requester_pays && settings.billing_project.empty())
    throw Error(Kind::invalid_argument, "Google must be told who pays; set the option billing_project");
  Keyring::Fetch fetch = given_credentials(settings, location.store_name);
  // As in Google's own libraries, an emulator is not shown the user's real credentials.
  if (!fetch && (!is_emulated || !settings.credentials_file.empty()))
    fetch = [settings] { return find_google_credentials(settings); };
  return std::make_unique<Google>(location.bucket, parse_endpoint(endpoint), settings, std::move(fetch));
}

}  // namespace zarr::core
