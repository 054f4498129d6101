#include "store/remote/gzip_encoding.h"

#include <zlib.h>

#include <algorithm>

#include "base/json/json.h"

namespace zarr::core {
namespace {

// Empty unless there is an array in the folder.
std::optional<bool> ends_in_gzip(std::string_view folder, GzipArrays::Open open) {
  for (const std::string_view name : {v3_metadata_file, v2_array_file}) {
    const auto value = open(join_key(folder, name));
    if (!value) continue;
    const Json document = Json::parse(as_text(value->whole()));
    const Json& codecs = document.get("codecs");
    const bool has_codecs = codecs.is_list() && !codecs.list().empty();
    if (name == v3_metadata_file && !has_codecs) break;
    const Json& last = has_codecs ? codecs.list().back() : document.get("compressor");
    const Json& codec = last.is_object() ? last.get(has_codecs ? "name" : "id") : last;
    return codec.is_string() && (codec.string() == "gzip" || codec.string() == "numcodecs.gzip");
  }
  return std::nullopt;
}

}  // namespace

bool starts_as_gzip(Bytes bytes) { return as_text(bytes).starts_with("\x1f\x8b\x08"); }

Bytes decode_gzip(Bytes encoded, uint64_t most_bytes, Buffer& storage) {
  z_stream stream{};
  if (inflateInit2(&stream, 31) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  constexpr size_t most_at_once = 1 << 30;
  storage = Buffer(4 * encoded.size());
  for (size_t size = 0;;) {
    if (size == storage.size()) {
      Buffer larger(2 * size + 1);
      copy_bytes(storage.span(), larger.data());
      storage = std::move(larger);
    }
    stream.next_in = encoded.data();
    stream.avail_in = static_cast<uInt>(std::min(encoded.size(), most_at_once));
    stream.next_out = storage.data() + size;
    stream.avail_out = static_cast<uInt>(std::min(storage.size() - size, most_at_once));
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result != Z_OK && result != Z_STREAM_END)
      throw Error(Kind::corrupt, "its gzip encoding is truncated or damaged; upload it again");
    encoded = encoded.subspan(stream.next_in - encoded.data());
    size = stream.next_out - storage.data();
    if (size > most_bytes)
      throw Error(Kind::limit, "its gzip encoding unpacks past the limit of ", most_bytes, " bytes");
    if (result != Z_STREAM_END) continue;
    if (encoded.empty()) return storage.span().first(size);
    inflateReset(&stream);  // for the next member
  }
}

std::optional<bool> GzipArrays::recall(std::string_view key) {
  const std::lock_guard lock(mutex_);
  while (!key.empty()) {
    key = parent_of(key);
    if (const auto found = nodes_.find(key); found != nodes_.end()) return found->second;
  }
  return std::nullopt;
}

bool GzipArrays::hold(std::string_view key, Open open) {
  if (const auto known = recall(key)) return *known;
  const KeyLock one_search(reinterpret_cast<uintptr_t>(this), "/gzip");
  if (const auto known = recall(key)) return *known;
  while (!key.empty()) {
    key = parent_of(key);
    if (const auto found = ends_in_gzip(key, open)) {
      const std::lock_guard lock(mutex_);
      return nodes_[std::string(key)] = *found;
    }
  }
  return false;
}

}  // namespace zarr::core
