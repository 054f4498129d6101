// HTTP requests and responses.
#pragma once

#include "base/pieces.h"
#include "base/settings.h"

namespace zarr::core {

// Empty if there is none of that name.
std::string_view find_field(const Fields& fields, std::string_view name);
// Encoded and sorted, as signatures need it.
std::string print_query(const Fields& query);

struct HttpRequest {
  std::string method = "GET";
  std::string origin = {};
  std::string path = {};         // encoded
  Fields query = {};             // not encoded
  std::string given_query = {};  // encoded: that of the store's URL, or a SAS token
  Fields headers = {};           // with names in lower case
  Pieces body = {};

  MutableBytes into = {};                   // takes a partial response, if that fits
  uint64_t most_bytes = uint64_t{1} << 28;  // of the response
  bool decode = false;                      // undo a Content-Encoding
  bool patient = false;                     // the server may work for minutes before it answers
  // If not 0, a partial response that comes slowly may be broken off after so many bytes, since the rest
  // comes sooner in such parts over several connections.
  size_t split_bytes = 0;
  // If not 0, an answer that ignores the range is broken off after so many bytes.
  size_t most_unranged_bytes = 0;

  bool has_body() const { return method == "PUT" || method == "POST"; }
  std::string url() const;
};

struct HttpResponse {
  int status = 0;
  Fields headers;  // with names in lower case
  Bytes body;      // in `storage`, or in the request's `into`
  Buffer storage;
  size_t unread_bytes = 0;    // if it was broken off; `storage` has room for them
  bool is_abandoned = false;  // for ignoring the range; then the body is of no use
  std::string redirect;

  bool succeeded() const { return status >= 200 && status < 300; }
  std::string_view header(std::string_view name) const { return find_field(headers, name); }
  // By its Content-Encoding, in which uploaders also leave labels such as "aws-chunked" and "UTF-8".
  bool is_compressed() const;
  bool is_gzipped() const;
};

// What a service says about a failure, in a header, in XML or in the JSON of OAuth. Both may be empty.
struct Complaint {
  std::string code;
  std::string message;

  static Complaint of(const HttpResponse& response);
};

}  // namespace zarr::core
