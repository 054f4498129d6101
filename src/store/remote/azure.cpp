// Azure Blob Storage, with block blobs.
#include <algorithm>

#include "base/base64.h"
#include "store/remote/azure_account.h"
#include "store/remote/crypto.h"
#include "store/remote/dates.h"
#include "store/remote/service.h"
#include "store/remote/xml.h"

namespace zarr::core {
namespace {

constexpr size_t most_blocks = 50000;

// What "Shared Key" signs.
std::string describe_for_signing(const HttpRequest& request, const std::string& account) {
  const size_t bytes = total_bytes(request.body);
  Fields headers = request.headers;
  if (bytes > 0) headers.emplace_back("content-length", concat(bytes));
  std::string text = request.method + '\n';
  for (const char* name :
       {"content-encoding", "content-language", "content-length", "content-md5", "content-type", "date",
        "if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"})
    text += concat(find_field(headers, name), '\n');
  std::sort(headers.begin(), headers.end());
  for (const auto& [name, value] : headers) {
    if (name.starts_with("x-ms-")) text += concat(name, ':', value, '\n');
  }
  text += concat('/', account, request.path);
  Fields query = request.query;
  std::sort(query.begin(), query.end());
  for (const auto& [name, value] : query) text += concat('\n', name, ':', value);
  return text;
}

class Azure final : public Bucket {
 public:
  Azure(std::string container, const RemoteSettings& settings, Keyring::Fetch fetch)
      : Bucket(settings, std::move(fetch)),
        container_(std::move(container)),
        endpoint_(parse_endpoint(settings.endpoint)) {}

  std::string identity() const override {
    return concat("az ", endpoint_.origin, endpoint_.path, '/', container_);
  }
  std::string marks_header() const override { return "x-ms-meta-zarrwrites"; }
  bool serves_suffixes() const override { return false; }

  bool says_missing(const HttpResponse& response) const override {
    return response.status == 404 && Complaint::of(response).code == "BlobNotFound";
  }

  ListedPage list(const ListQuery& query) const override {
    HttpRequest request = request_for("GET", "");
    request.query = {{"restype", "container"}, {"comp", "list"}};
    if (!query.prefix.empty()) request.query.emplace_back("prefix", query.prefix);
    if (!query.deep) request.query.emplace_back("delimiter", "/");
    if (query.most > 0) request.query.emplace_back("maxresults", concat(query.most));
    if (!query.page.empty()) request.query.emplace_back("marker", query.page);
    return parse_azure_listing(send_for_xml(request, "EnumerationResults").body);
  }

  bool put(const Upload& upload) const override {
    if (!goes_in_parts(upload)) return Bucket::put(upload);
    // The ids of a blob's blocks must be of one length, and must not be another writer's.
    const std::string writer = random_hex(9);
    std::vector<std::string> blocks(count_parts(upload.pieces, most_blocks));
    send_parts(upload.pieces, most_blocks, [&](size_t i, Pieces part) {
      const std::string id = to_base64(concat(writer, 100000 + i));
      HttpRequest request = request_for("PUT", upload.name);
      request.query = {{"comp", "block"}, {"blockid", id}};
      request.body = part;
      add_write_headers(request, "x-ms-encryption-");
      require(send(request));
      blocks[i] = xml_element("Latest", id);
    });
    const std::string text =
        concat(R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)", join(blocks, ""), "</BlockList>");
    const Bytes bytes = as_bytes(text);
    HttpRequest request = request_for("PUT", upload.name);
    request.query = {{"comp", "blocklist"}};
    request.body = Pieces(&bytes, 1);
    request.patient = true;
    describe_upload(request, upload);
    return took_effect(send(request));
  }

 private:
  void prepare(HttpRequest& request, const Credentials& credentials) const override {
    if (request.path.find("%5C") != std::string::npos)
      throw Error(Kind::invalid_argument, "a name must not hold a backslash, which Azure takes for a slash");
    request.origin = endpoint_.origin;
    request.path =
        concat(endpoint_.path, '/', percent_encode(container_), request.path == "/" ? "" : request.path);
    request.headers.emplace_back("x-ms-version", "2021-08-06");
    request.headers.emplace_back("x-ms-date", print_http_time(time_for_signing()));
    if (request.method == "PUT" && request.query.empty())
      request.headers.emplace_back("x-ms-blob-type", "BlockBlob");
    // Without TLS nothing else would notice a body that was damaged on its way.
    if (const std::string hash =
            request.has_body() && request.origin.starts_with("http:") ? md5(request.body) : "";
        !hash.empty())
      request.headers.emplace_back("content-md5", to_base64(hash));

    if (!credentials.account_key.empty()) {
      const auto key = from_base64(credentials.account_key);
      if (!key) throw Error(Kind::invalid_argument, "the account key is not base64");
      if (settings().account.empty())
        throw Error(Kind::invalid_argument, "an account key needs the option account");
      const std::string signature = hmac_sha256(*key, describe_for_signing(request, settings().account));
      request.headers.emplace_back("authorization",
                                   concat("SharedKey ", settings().account, ':', to_base64(signature)));
    } else if (!credentials.sas_token.empty()) {
      request.given_query =
          mend_url_part(credentials.sas_token.substr(credentials.sas_token.starts_with('?') ? 1 : 0));
    } else if (!credentials.bearer_token.empty()) {
      request.headers.emplace_back("authorization", "Bearer " + credentials.bearer_token);
    } else if (!credentials.empty()) {
      throw Error(Kind::invalid_argument, "Azure takes an account_key, a sas_token or a bearer_token");
    }
  }

  std::string credentials_advice() const override {
    return "set AZURE_STORAGE_CONNECTION_STRING, AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN";
  }

  const std::string container_;
  const WebUrl endpoint_;
};

}  // namespace

std::unique_ptr<Bucket> make_azure(const Location& location, RemoteSettings settings) {
  complete_azure_settings(settings);
  return std::make_unique<Azure>(location.bucket, settings, given_credentials(settings, location.store_name));
}

}  // namespace zarr::core
