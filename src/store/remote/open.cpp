#include "store/remote/open.h"

#include <algorithm>

#include "base/json/json.h"
#include "store/remote/bucket_store.h"
#include "store/remote/connections.h"
#include "store/remote/remote_store.h"
#include "store/zip/zip.h"

namespace zarr::core {
namespace {

bool names_archive(std::string_view path) {
  const std::string lower = lower_case(path);
  return lower.ends_with(".zip") || lower.ends_with(".ozx");
}

std::shared_ptr<Store> open_archive(const std::string& store_name,
                                    const std::shared_ptr<const Service>& service, const std::string& name,
                                    Mode mode, uint64_t most_bytes) {
  if (mode != Mode::read)
    throw Error(Kind::read_only,
                R"(a remote zip archive can only be read (mode "r"); write a local one and upload it)");
  return open_remote_zip(store_name, service->settings().requests_in_flight, [=]() -> std::unique_ptr<Value> {
    // Not a suffix: a server that ignores those would send all of the archive.
    return Object::open(service, name, {FirstRead::Part::prefix, 4, true}, most_bytes);
  });
}

std::shared_ptr<Store> open_web(const std::string& url, Mode mode, const RemoteSettings& remote,
                                uint64_t most_bytes) {
  const auto parsed = WebUrl::parse(url);
  const std::string name = without_secrets(url);
  if (!parsed) throw Error(Kind::invalid_argument, "the URL has no valid host and port");
  if (mode != Mode::read)
    throw Error(
        Kind::read_only,
        R"(a web server can only be read (mode "r"); to write to a bucket use s3://, gs:// or az://)");
  const std::shared_ptr<const Service> service = make_web(*parsed, name, remote);
  if (names_archive(parsed->path)) return open_archive(name, service, "", mode, most_bytes);
  const StoreTraits traits{.writable = false,
                           .can_list = false,
                           .may_be_cached = true,
                           .requests_in_flight = remote.requests_in_flight};
  return std::make_shared<RemoteStore>(name, service, "", traits, most_bytes);
}

}  // namespace

std::shared_ptr<Store> open_remote(const std::string& scheme, const std::string& url, Mode mode,
                                   const Settings& settings) {
  RemoteSettings remote = settings.remote;
  remote.requests_in_flight = std::min(remote.requests_in_flight, most_connections());
  // For a server that sends all of an object at once. A codec may enlarge what it cannot compress.
  const uint64_t most_bytes = 2 * std::max(settings.max_chunk_bytes, Json::max_bytes);
  if (scheme.starts_with("http")) return open_web(url, mode, remote, most_bytes);

  std::string rest = url.substr(scheme.size() + 3);
  if (const size_t query = rest.find('?'); scheme == "az" && query != std::string::npos) {
    remote.credentials = {};
    remote.credentials.set("sas_token", rest.substr(query + 1));
    rest.resize(query);
  }
  const Location location{without_secrets(url), rest.substr(0, rest.find('/'))};
  const bool is_plain =
      is_valid_key(location.bucket) && percent_encode(location.bucket, "$") == location.bucket;
  if (!is_plain && (scheme != "s3" || !starts_with_tenant(rest))) {
    throw Error(Kind::invalid_argument, "expected ", scheme,
                scheme == "az" ? "://container/path" : "://bucket/path",
                "; credentials and endpoints are given as options");
  }
  const std::string path = normal_path(rest.substr(location.bucket.size()));
  std::shared_ptr<const Bucket> bucket = scheme == "s3"   ? make_s3(location, remote)
                                         : scheme == "gs" ? make_google(location, remote)
                                                          : make_azure(location, remote);
  if (names_archive(rest) && !path.empty())
    return open_archive(location.store_name, bucket, path, mode, most_bytes);
  return open_bucket_store(location.store_name, std::move(bucket), path, mode, settings, most_bytes);
}

}  // namespace zarr::core
