#include "dataset/overwritten.h"

#include "base/crc32c.h"

namespace zarr::core {
namespace {

Json checksum_of(const Json& value) { return crc32c(as_bytes(value.compact())); }

Json entry_of(const Json& record, std::string_view name) {
  return record.get(name).is_object() ? record.get(name) : Json::Object();
}

void set_entry(Json& record, std::string_view name, Json entry) {
  if (entry == entry_of(record, name)) return;
  if (!record.is_object()) record = Json();
  record.set(name, std::move(entry));
}

}  // namespace

void note_overwritten(Json& record, std::string_view name, const Json& before, const Json& after) {
  Json entry = entry_of(record, name);
  for (const auto& [key, value] : before.object()) {
    if (!key.starts_with('_') && after.get(key) != value && entry.find(key) == nullptr)
      entry.set(key, checksum_of(value));
  }
  set_entry(record, name, std::move(entry));
}

bool overwrites(const Json& before, const Json& after) {
  Json record;
  note_overwritten(record, "", before, after);
  return !record.is_null();
}

void spare_overwritten(Json& record, std::string_view name, Json& declared) {
  const Json entry = entry_of(record, name);
  Json rest = entry;
  for (const auto& [key, first] : entry.object()) {
    if (const Json* const value = declared.find(key))
      (checksum_of(*value) == first ? declared : rest).erase(key);
  }
  set_entry(record, name, std::move(rest));
}

}  // namespace zarr::core
