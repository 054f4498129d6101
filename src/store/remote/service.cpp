#include "store/remote/service.h"

#include <algorithm>

#include "base/shape.h"
#include "store/remote/xml.h"

namespace zarr::core {
namespace {

size_t part_bytes(const RemoteSettings& settings, Pieces pieces, size_t most_parts) {
  return std::max<size_t>(settings.part_bytes, divide_up(total_bytes(pieces), most_parts));
}

}  // namespace

std::string Service::version_of(const HttpResponse& response) const {
  const std::string_view tag = response.header("etag");
  return tag.starts_with("W/") ? "" : std::string(tag);  // a weak one may outlive a change
}

void Bucket::add_condition(HttpRequest& request, const Condition& condition) const {
  if (condition.type == Condition::Type::absent) request.headers.emplace_back("if-none-match", "*");
  if (condition.type == Condition::Type::version) request.headers.emplace_back("if-match", condition.version);
}

void Bucket::add_write_headers(HttpRequest& request, std::string_view start) const {
  for (const auto& header : settings().write_headers) {
    if (header.first.starts_with(start)) request.headers.push_back(header);
  }
}

void Bucket::describe_upload(HttpRequest& request, const Upload& upload) const {
  add_condition(request, upload.condition);
  if (!upload.marks.empty()) request.headers.emplace_back(marks_header(), upload.marks);
  add_write_headers(request);
}

bool Bucket::took_effect(const HttpResponse& response) const {
  if (response.succeeded()) return true;
  const std::string code = Complaint::of(response).code;
  // Azure also answers 412 for a leased blob, which no other try will mend.
  if ((response.status == 412 && !code.starts_with("Lease")) || says_missing(response)) return false;
  for (const char* conflict :
       {"ConditionalRequestConflict", "BlobAlreadyExists", "NoSuchUpload", "InvalidBlockList"}) {
    if (code == conflict) return false;
  }
  fail(response);
}

bool Bucket::put(const Upload& upload) const {
  HttpRequest request = request_for("PUT", upload.name);
  request.body = upload.pieces;
  describe_upload(request, upload);
  const HttpResponse response = send(request);
  if (upload.new_version != nullptr) *upload.new_version = version_of(response);
  return took_effect(response);
}

bool Bucket::erase(const std::string& name, const Condition& condition) const {
  HttpRequest request = request_for("DELETE", name);
  add_condition(request, condition);
  const HttpResponse response = send(request);
  if (says_missing(response)) return true;
  if (condition.type == Condition::Type::none && !response.succeeded()) fail(response);
  return took_effect(response);
}

HttpResponse Bucket::send_for_xml(const HttpRequest& request, std::string_view root) const {
  return require(send(request, [&](const HttpResponse& response) {
    return Xml(response.body).root_name() == root ? "" : concat("the server's answer is not a whole ", root);
  }));
}

size_t Bucket::count_parts(Pieces pieces, size_t most) const {
  return divide_up(total_bytes(pieces), part_bytes(settings(), pieces, most));
}

void Bucket::send_parts(Pieces pieces, size_t most, FunctionRef<void(size_t, Pieces)> send_part) const {
  const size_t bytes = part_bytes(settings(), pieces, most);
  std::vector<std::vector<Bytes>> parts(count_parts(pieces, most));
  size_t offset = 0;
  for (Bytes piece : pieces) {
    while (!piece.empty()) {
      const size_t count = std::min(piece.size(), bytes - offset % bytes);
      parts[offset / bytes].push_back(piece.first(count));
      piece = piece.subspan(count);
      offset += count;
    }
  }
  overlap_requests(parts.size(), settings().requests_in_flight, [&](size_t i) { send_part(i, parts[i]); });
}

Keyring::Fetch given_credentials(const RemoteSettings& settings, const std::string& store_name) {
  if (settings.anonymous) return [] { return Credentials(); };
  if (settings.credential_source)
    return [source = settings.credential_source, store_name] { return source(store_name); };
  if (!settings.credentials.empty()) return [given = settings.credentials] { return given; };
  return {};
}

WebUrl parse_endpoint(const std::string& endpoint) {
  auto url = WebUrl::parse(endpoint.find("://") == std::string::npos ? "https://" + endpoint : endpoint);
  if (!url || !url->login.empty() || !url->query.empty())
    throw Error(Kind::invalid_argument,
                R"(the endpoint must be a URL such as "https://host:9000", with no password or query)");
  while (url->path.ends_with('/')) url->path.pop_back();
  return *url;
}

}  // namespace zarr::core
