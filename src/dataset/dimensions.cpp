#include "dataset/dimensions.h"

#include "base/key.h"
#include "metadata/array_metadata.h"
#include "tree/attributes.h"

namespace zarr::core {

Dimension parse_dimension(const Json& json) {
  if (!json.is_object()) return {json.integer()};
  const auto integer = [&](std::string_view key) {
    return json.find(key) == nullptr
               ? 0
               : parse_field(json, key, [](const Json& value) { return value.integer(); });
  };
  const bool grows = json.find("grows") != nullptr &&
                     parse_field(json, "grows", [](const Json& value) { return value.boolean(); });
  if (grows == (json.find("length") != nullptr))
    throw Error(Kind::corrupt, R"(it needs either "length" or "grows": true)");
  return {integer("length"), grows, integer("chunk"),
          json.get("shard") == false ? Dimension::no_shards : integer("shard"), integer("revision")};
}

void check_dimension(const Dimension& dimension) {
  if (dimension.length < 0)
    throw Error(Kind::invalid_argument, "the length ", dimension.length, " is negative");
  if (dimension.chunk < (dimension.grows ? 0 : -1))
    throw Error(Kind::invalid_argument, "the chunk length cannot be ", dimension.chunk,
                dimension.grows ? " where it grows" : "");
  if (dimension.shard < Dimension::no_shards)
    throw Error(Kind::invalid_argument, "the shard length cannot be ", dimension.shard);
}

Dimensions recorded_dimensions(const Json& attributes) {
  Dimensions dimensions;
  if (attributes.find(dimensions_attribute) == nullptr) return dimensions;
  try {
    for (const auto& [name, json] : attributes.at(dimensions_attribute).object()) {
      if (is_valid_key(name)) check_dimension(dimensions[name] = parse_dimension(json));
    }
  } catch (const Error&) {
    return {};
  }
  return dimensions;
}

void record_dimensions(Json& attributes, const Dimensions& dimensions) {
  if (dimensions.empty()) return;
  Dimensions all = recorded_dimensions(attributes);
  const int64_t revision = recorded_revision(attributes);
  const bool one_grows = !growing_among(dimensions).empty();
  std::erase_if(all, [&](const auto& dimension) { return one_grows && dimension.second.grows; });
  for (const auto& [name, dimension] : dimensions) all[name] = dimension;
  Json record;
  for (const auto& [name, dimension] : all) {
    Json json;
    if (dimension.grows) {
      json.set("grows", true);
    } else {
      json.set("length", dimension.length);
    }
    if (dimension.chunk != 0) json.set("chunk", dimension.chunk);
    if (dimension.shard != 0) json.set("shard", dimension.shard);
    if (const int64_t latest = std::max(revision, dimension.revision); dimension.grows && latest != 0)
      json.set("revision", latest);
    record.set(name, json);
  }
  attributes.set(dimensions_attribute, record);
}

void record_new_variables(Json& attributes) {
  for (auto [name, dimension] : recorded_dimensions(attributes)) {
    if (!dimension.grows) continue;
    dimension.revision = checked_add<int64_t>(dimension.revision, 1);
    record_dimensions(attributes, {{name, dimension}});
  }
}

int64_t recorded_revision(const Json& attributes) {
  const Dimensions dimensions = recorded_dimensions(attributes);
  const std::string growing = growing_among(dimensions);
  return growing.empty() ? 0 : dimensions.at(growing).revision;
}

std::string growing_among(const Dimensions& dimensions) {
  for (const auto& [name, dimension] : dimensions) {
    if (dimension.grows) return name;
  }
  return "";
}

}  // namespace zarr::core
