#include "store/remote/s3_like.h"

#include "store/remote/xml.h"

namespace zarr::core {

bool S3Like::says_missing(const HttpResponse& response) const {
  return response.status == 404 && Complaint::of(response).code == "NoSuchKey";
}

void S3Like::address(HttpRequest& request, const WebUrl& endpoint, bool path_style) const {
  request.origin = endpoint.origin;
  if (!path_style) request.origin.insert(request.origin.find("://") + 3, bucket_ + '.');
  if (path_style)
    request.path = concat('/', percent_encode(bucket_), request.path == "/" ? "" : request.path);
  request.path.insert(0, endpoint.path);
}

ListedPage S3Like::list(const ListQuery& query) const {
  HttpRequest request = request_for("GET", "");
  // XML cannot hold every name.
  request.query = {{"list-type", "2"}, {"encoding-type", "url"}, {"prefix", query.prefix}};
  if (!query.deep) request.query.emplace_back("delimiter", "/");
  if (query.most > 0) request.query.emplace_back("max-keys", concat(query.most));
  if (!query.page.empty()) request.query.emplace_back("continuation-token", query.page);
  return parse_s3_listing(send_for_xml(request, "ListBucketResult").body);
}

HttpResponse S3Like::send_long(HttpRequest request, std::string_view root) const {
  request.patient = true;
  HttpResponse answer = send(request, [&](const HttpResponse& response) {
    const std::string code = Complaint::of(response).code;
    const bool is_final = code.empty()
                              ? Xml(response.body).root_name() == root
                              : code != "InternalError" && code != "SlowDown" && code != "ServiceUnavailable";
    return is_final ? ""
                    : concat("the server's answer is not a whole ", root, code.empty() ? "" : " but " + code);
  });
  if (const std::string code = Complaint::of(answer).code; answer.succeeded() && !code.empty())
    answer.status = code == "PreconditionFailed" ? 412 : 400;
  return answer;
}

bool S3Like::copy(const std::string& from, const std::string& to, int64_t bytes) const {
  if (bytes < 0 || bytes > most_bytes_at_once) return false;
  HttpRequest request = request_for("PUT", to);
  request.headers = {
      {concat(scheme_.header_prefix, "copy-source"), percent_encode(concat('/', bucket_, '/', from), "/")}};
  add_write_headers(request);
  // The source is read with the customer's key too, which has other headers for that.
  for (const auto& [name, value] : settings().headers) {
    const bool is_key = name.starts_with("x-amz-server-side-encryption-customer-") ||
                        (name.starts_with("x-goog-encryption-") && name != "x-goog-encryption-kms-key-name");
    if (is_key)
      request.headers.emplace_back(std::string(name).insert(name.find('-', 2) + 1, "copy-source-"), value);
  }
  const HttpResponse response = send_long(request, "CopyObjectResult");
  return response.status != 501 && took_effect(response);
}

}  // namespace zarr::core
