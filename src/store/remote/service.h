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
  // True until the server has failed to serve a range that counts from the end.
  virtual bool serves_suffixes() const { return serves_suffixes_; }
  void avoid_suffixes() const { serves_suffixes_ = false; }
  // Whether the server may compress a transfer in other ways than gzip. In a bucket those are only labels.
  virtual bool encodes_transfers() const { return false; }
  // For how many more seconds a change to the object could go unnoticed.
  virtual int64_t seconds_in_doubt(const HttpResponse& /*response*/) const { return 0; }

  // Relative to the bucket or the base URL, until prepare() completes it.
  static HttpRequest request_for(const char* method, std::string_view name) {
    return {.method = method, .path = '/' + percent_encode(name, "/")};
  }

 private:
  mutable std::atomic<bool> serves_suffixes_{true};
};

// What S3 takes in one put or copy.
constexpr int64_t most_bytes_at_once = 5'000'000'000;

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
  std::optional<bool> in_parts = {};   // empty: if it is large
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
  bool is_large(Pieces pieces) const { return total_bytes(pieces) > 2 * settings().part_bytes; }

 protected:
  virtual void add_condition(HttpRequest& request, const Condition& condition) const;
  // Adds those of the option write_header whose names begin with `start`.
  void add_write_headers(HttpRequest& request, std::string_view start = "") const;
  // Adds the condition, the marks and the headers for writes.
  void describe_upload(HttpRequest& request, const Upload& upload) const;
  // False for a conflict. Throws for any other failure.
  bool took_effect(const HttpResponse& response) const;
  // For a successful answer in XML with this root. Throws for a failure.
  HttpResponse send_for_xml(const HttpRequest& request, std::string_view root) const;

  // Cuts the value into at most `most` parts, and runs send_part(number from 0, its bytes) for many at once.
  size_t count_parts(Pieces pieces, size_t most) const;
  void send_parts(Pieces pieces, size_t most, FunctionRef<void(size_t, Pieces)> send_part) const;
  bool goes_in_parts(const Upload& upload) const { return upload.in_parts.value_or(is_large(upload.pieces)); }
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
