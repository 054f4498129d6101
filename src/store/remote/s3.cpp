// Amazon S3, and the servers that speak its protocol.
#include <algorithm>

#include "base/base64.h"
#include "base/secrets.h"
#include "base/unicode.h"
#include "store/remote/aws_profile.h"
#include "store/remote/crypto.h"
#include "store/remote/environment.h"
#include "store/remote/s3_like.h"
#include "store/remote/xml.h"

namespace zarr::core {
namespace {

constexpr size_t most_s3_parts = 10000;
// A key of the customer's own goes with every request of an upload in parts. S3 refuses the other headers of
// encryption on all but the first.
constexpr std::string_view customer_key_headers = "x-amz-server-side-encryption-customer-";

// What may become one label of a host's name.
bool is_label(std::string_view text) {
  return !text.empty() && text.size() <= 63 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

class S3 final : public S3Like {
 public:
  S3(const std::string& bucket, const RemoteSettings& settings, Keyring::Fetch fetch)
      : S3Like(bucket, amazon_scheme, settings, std::move(fetch)), region_(settings.region) {
    if (!settings.endpoint.empty()) endpoint_ = parse_endpoint(settings.endpoint);
    if (!is_region(region_))
      throw Error(Kind::invalid_argument, quote_if_harmless(region_), " is not the name of a region");
    if (has_tenant() && !endpoint_)
      throw Error(Kind::invalid_argument, "a bucket of a Ceph tenant needs the option endpoint");
  }

  std::string identity() const override {
    return concat("s3 ", endpoint_ ? endpoint_->origin + endpoint_->path : "", '/', bucket_);
  }

  bool surely_honours_conditions() const override { return !endpoint_; }

  bool put(const Upload& upload) const override {
    return goes_in_parts(upload) ? put_in_parts(upload) : Bucket::put(upload);
  }

  std::vector<std::string> erase_batch(std::vector<std::string> names) const override {
    const auto fits_xml = [](const std::string& name) {
      return is_utf8(name) && escape_controls(name) == name;
    };
    if (names.size() < 2 || !std::all_of(names.begin(), names.end(), fits_xml)) return names;
    std::string text = "<Delete><Quiet>true</Quiet>";
    for (const std::string& name : names) text += concat("<Object>", xml_element("Key", name), "</Object>");
    text += "</Delete>";
    const Bytes bytes = as_bytes(text);
    HttpRequest request = request_for("POST", "");
    request.query = {{"delete", ""}};
    request.body = Pieces(&bytes, 1);
    request.headers = {{"content-md5", to_base64(md5(request.body))}, {"content-type", "application/xml"}};
    const HttpResponse response = send_long(request, "DeleteResult");
    // Erasing one by one will either work or tell why not.
    if (!response.succeeded() || Xml(response.body).root().child("Error")) return names;
    return {};
  }

 private:
  bool has_tenant() const { return bucket_.find(':') != std::string::npos; }

  // Other servers name their regions more freely, and there the name enters only the signature.
  bool is_region(std::string_view name) const {
    return endpoint_ ? !name.empty() && percent_encode(name) == name : is_label(name);
  }

  std::string region() const {
    const std::lock_guard lock(mutex_);
    return region_;
  }

  void prepare(HttpRequest& request, const Credentials& credentials) const override {
    const std::string where = region();
    // Amazon's certificate does not cover a bucket with a dot in its name.
    const bool path_style = has_tenant() || settings().path_style.value_or(endpoint_ || !is_label(bucket_));
    const std::string amazon =
        concat("https://s3.", where, ".amazonaws.com", where.starts_with("cn-") ? ".cn" : "");
    address(request, endpoint_.value_or(WebUrl{amazon, "", "", ""}), path_style);
    if (settings().requester_pays) request.headers.emplace_back("x-amz-request-payer", "requester");
    if (!credentials.empty()) signer_.sign(request, credentials, where, time_for_signing());
  }

  bool adapt(const HttpRequest& sent, const HttpResponse& response) const override {
    if (response.status != 301 && response.status != 307 && response.status != 400) return false;
    std::string right(response.header("x-amz-bucket-region"));
    if (right.empty()) right = Xml(response.body).text("Region");
    // By the request, since another thread may have corrected the region already.
    const std::string_view signature = find_field(sent.headers, "authorization");
    const bool was_wrong = signature.empty()
                               ? !endpoint_ && sent.origin.find('.' + right + '.') == std::string::npos
                               : signature.find('/' + right + "/s3/") == std::string_view::npos;
    if (!is_region(right) || !was_wrong) return false;
    const std::lock_guard lock(mutex_);
    region_ = right;
    return true;
  }

  std::string credentials_advice() const override {
    return "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
  }

  bool put_in_parts(const Upload& upload) const {
    HttpRequest start = request_for("POST", upload.name);
    start.query = {{"uploads", ""}};
    if (!upload.marks.empty()) start.headers = {{marks_header(), upload.marks}};
    add_write_headers(start);
    const std::string id = Xml(send_for_xml(start, "InitiateMultipartUploadResult").body).text("UploadId");
    // Parts that are left behind are invisible, and are billed.
    const auto abandon = [&] {
      HttpRequest request = request_for("DELETE", upload.name);
      request.query = {{"uploadId", id}};
      try {
        send(request);
      } catch (const Error&) {
        // The failure that led here is the one to report.
      }
    };
    if (id.empty()) throw Error(Kind::io, "the server began an upload in parts but gave it no id");
    try {
      if (complete(upload, id, upload_parts(upload, id))) return true;
    } catch (...) {
      abandon();
      throw;
    }
    abandon();
    return false;
  }

  // Returns the list of parts, in XML.
  std::string upload_parts(const Upload& upload, const std::string& id) const {
    std::vector<std::string> parts(count_parts(upload.pieces, most_s3_parts));
    send_parts(upload.pieces, most_s3_parts, [&](size_t i, Pieces part) {
      HttpRequest request = request_for("PUT", upload.name);
      request.query = {{"partNumber", concat(i + 1)}, {"uploadId", id}};
      request.body = part;
      add_write_headers(request, customer_key_headers);
      const HttpResponse response = require(send(request));
      parts[i] = concat("<Part>", xml_element("PartNumber", concat(i + 1)),
                        xml_element("ETag", response.header("etag")), "</Part>");
    });
    return concat("<CompleteMultipartUpload>", join(parts, ""), "</CompleteMultipartUpload>");
  }

  bool complete(const Upload& upload, const std::string& id, const std::string& parts) const {
    const Bytes bytes = as_bytes(parts);
    HttpRequest request = request_for("POST", upload.name);
    request.query = {{"uploadId", id}};
    request.headers = {{"content-type", "application/xml"}};
    request.body = Pieces(&bytes, 1);
    add_condition(request, upload.condition);
    add_write_headers(request, customer_key_headers);
    return took_effect(send_long(request, "CompleteMultipartUploadResult"));
  }

  std::optional<WebUrl> endpoint_;  // empty for Amazon
  mutable Mutex mutex_;
  mutable std::string region_;
};

}  // namespace

std::unique_ptr<Bucket> make_s3(const Location& location, RemoteSettings settings) {
  const AwsProfile profile(settings.profile);
  const auto complete = [&](std::string& value, std::initializer_list<const char*> variables,
                            const char* key) {
    value = given_or_variable(value, variables);
    if (value.empty()) value = profile.get(key);
  };
  complete(settings.region, {"AWS_REGION", "AWS_DEFAULT_REGION"}, "region");
  settings.endpoint = given_or_variable(settings.endpoint, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (settings.endpoint.empty()) settings.endpoint = profile.s3_endpoint();
  complete(settings.ca_bundle, {"AWS_CA_BUNDLE"}, "ca_bundle");
  if (settings.region.empty()) settings.region = "us-east-1";
  if (const std::string style = profile.get("s3.addressing_style");
      !settings.path_style && (style == "path" || style == "virtual"))
    settings.path_style = style == "path";
  Keyring::Fetch fetch = given_credentials(settings, location.store_name);
  if (!fetch)
    fetch = [name = settings.profile, seconds = settings.timeout_seconds] {
      return find_aws_credentials(name, 3 * seconds);
    };
  return std::make_unique<S3>(location.bucket, settings, std::move(fetch));
}

}  // namespace zarr::core
