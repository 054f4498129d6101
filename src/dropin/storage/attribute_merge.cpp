#include "dropin/storage/attribute_merge.h"

#include "tree/record_names.h"

namespace zarr::core::dropin {
namespace {

// Its stored numbers may have gaps, as after a deletion, and so do not go with the mapping's.
bool holds_ids(std::string_view key) { return key == order_record || key == dimension_ids_record; }

Json as_object(const Json* value) { return value != nullptr && value->is_object() ? *value : Json::Object(); }

}  // namespace

// The objects among them are records, whose entries are merged in the same way.
Json merge_attributes(const Json& stored, const Json& before, const Json& now) {
  Json merged = Json::Object();
  for (const auto& [key, value] : now.object()) {
    const Json* const old = before.find(key);
    const Json* const there = stored.find(key);
    if (old != nullptr && old->compact() == value.compact()) {
      if (there != nullptr) merged.set(key, holds_ids(key) ? value : *there);
    } else if (holds_ids(key)) {
      merged.set(key, value);
    } else {
      merged.set(key, value.is_object() ? merge_attributes(as_object(there), as_object(old), value) : value);
    }
  }
  for (const auto& [key, value] : stored.object()) {
    if (now.find(key) != nullptr || holds_ids(key)) continue;
    const Json* const old = before.find(key);
    if (old == nullptr) {
      merged.set(key, value);
    } else if (old->is_object() && value.is_object()) {
      if (Json rest = merge_attributes(value, *old, Json::Object()); !rest.object().empty())
        merged.set(key, std::move(rest));
    }
  }
  return merged;
}

}  // namespace zarr::core::dropin
