// Objects that are stored with "Content-Encoding: gzip", as `gsutil cp -Z` leaves them.
#pragma once

#include <map>

#include "base/function_ref.h"
#include "base/memory/buffer.h"
#include "store/store.h"

namespace zarr::core {

bool starts_as_gzip(Bytes bytes);

// Undoes the encoding. The result lies in `storage`.
Bytes decode_gzip(Bytes encoded, uint64_t most_bytes, Buffer& storage);

// Some uploaders give that label to a chunk whose own last codec is gzip, and do not compress it again. Only
// the array's metadata tells such a chunk from an encoded one.
class GzipArrays {
 public:
  using Open = FunctionRef<std::unique_ptr<Value>(const std::string& key)>;

  // Whether the key lies in an array whose last codec is gzip.
  bool hold(std::string_view key, Open open);

 private:
  std::optional<bool> recall(std::string_view key);

  Mutex mutex_;
  std::map<std::string, bool, std::less<>> nodes_;  // the arrays that were met, by their folders
};

}  // namespace zarr::core
