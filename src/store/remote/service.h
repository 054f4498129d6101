// What differs between S3, Google Cloud Storage, Azure and a web server. Names are those of objects: a
// store's folder, then a key.
#pragma once

#include "store/remote/client.h"
#include "store/remote/listing.h"
#include "store/url.h"

namespace zarr::core {

class Service : public Client {
 public:
  using Client::Client;

  // The same for all services of this process that hold the same objects.
  virtual std::string identity() const = 0;

  // Whether the response to a read says that this one object does not exist.
  virtual bool says_missing(const HttpResponse& response) const = 0;
  // What a condition names to mean this version of the object. May be empty.
  virtual std::string version_of(const HttpResponse& response) const;
  virtual bool serves_suffixes() const { return true; }
  // Whether Content-Encoding describes the transfer. In a bucket it is only a label on the stored bytes.
  virtual bool encodes_transfers() const { return false; }

  // Relative to the bucket or the base URL, until prepare() completes it.
  static HttpRequest request_for(const char* method, std::string_view name) {
    return {.method = method, .path = '/' + percent_encode(name, "/")};
  }
};

// What must be stored under a name for a write to take effect.
struct Condition {
  enum class Type { none, absent, version };
  Type type = Type::none;
  std::string version = {};
};

struct Upload {
  std::string name;
  Pieces pieces;
  Condition condition = {};
  std::string marks = {};              // kept beside the object, under marks_header(), if not empty
  std::string* new_version = nullptr;  // is set if the server tells it
};

class Bucket : public Service {
 public:
  using Service::Service;

  struct ListQuery {
    std::string prefix;
    bool deep = false;
    size_t most = 0;  // 0: as many as the service likes
    std::string page = {};
  };
  virtual ListedPage list(const ListQuery& query) const = 0;

  // These return false if the condition did not hold, or if another writer got in the way.
  virtual bool put(const Upload& upload) const;
  bool erase(const std::string& name, const Condition& condition = {}) const;

  // These do what they can in fewer requests, and return the names that are left, or false.
  virtual std::vector<std::string> erase_batch(std::vector<std::string> names) const { return names; }
  virtual bool copy(const std::string& /*from*/, const std::string& /*to*/, int64_t /*bytes*/) const {
    return false;
  }

  virtual std::string marks_header() const = 0;
  // False for a server that might ignore conditions without a word.
  virtual bool surely_honours_conditions() const { return true; }

 protected:
  virtual void add_condition(HttpRequest& request, const Condition& condition) const;
  // Adds the condition and the marks.
  void describe_upload(HttpRequest& request, const Upload& upload) const;
  // False for a conflict. Throws for any other failure.
  bool took_effect(const HttpResponse& response) const;
  // For a successful answer in XML with this root. Throws for a failure.
  HttpResponse send_for_xml(const HttpRequest& request, std::string_view root) const;

  // Cuts the value into at most `most` parts, and runs send_part(number from 0, its bytes) for many at once.
  size_t count_parts(Pieces pieces, size_t most) const;
  void send_parts(Pieces pieces, size_t most, FunctionRef<void(size_t, Pieces)> send_part) const;
  bool is_large(Pieces pieces) const { return total_bytes(pieces) > 2 * settings().part_bytes; }
};

// Where a store's URL points.
struct Location {
  std::string store_name;
  std::string bucket;
};

// The option anonymous, a callback and credentials in options, in that order. Empty if none is given.
Keyring::Fetch given_credentials(const RemoteSettings& settings, const std::string& store_name);
// Empty if there are none. A file of credentials is traded for a token, which takes a request.
Credentials find_google_credentials(const RemoteSettings& settings);

// Throws Kind::invalid_argument for what is not an http or https URL.
WebUrl parse_endpoint(const std::string& endpoint);

std::unique_ptr<Bucket> make_s3(const Location& location, RemoteSettings settings);
std::unique_ptr<Bucket> make_google(const Location& location, const RemoteSettings& settings);
std::unique_ptr<Bucket> make_azure(const Location& location, RemoteSettings settings);
std::unique_ptr<Service> make_web(const WebUrl& url, const std::string& store_name,
                                  const RemoteSettings& settings);

}  // namespace zarr::core
