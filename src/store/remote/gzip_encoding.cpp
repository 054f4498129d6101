#include "store/remote/gzip_encoding.h"

#include <algorithm>

#include "base/inflate.h"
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
  const auto room_for = [&](size_t wanted) { return Buffer(std::min<uint64_t>(wanted, most_bytes)); };
  storage = room_for(8 * encoded.size());
  for (size_t size = 0;;) {
    const Inflated member = inflate_front(encoded, Framing::gzip, storage.span().subspan(size));
    if (member.status == Inflated::damaged)
      throw Error(Kind::corrupt, "its gzip encoding is truncated or damaged; upload it again");
    if (member.status == Inflated::lacks_room) {
      if (storage.size() == most_bytes)
        throw Error(Kind::limit, "its gzip encoding unpacks past the limit of ", most_bytes, " bytes");
      Buffer larger = room_for(4 * storage.size());
      copy_bytes(storage.span().first(size), larger.data());
      storage = std::move(larger);
      continue;
    }
    encoded = encoded.subspan(member.used);
    size += member.written;
    if (encoded.empty()) return storage.span().first(size);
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
