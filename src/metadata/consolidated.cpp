#include "metadata/consolidated.h"

#include "base/error.h"
#include "base/key.h"

namespace zarr::core {
namespace {

constexpr std::string_view v3_field = "consolidated_metadata";

Json v3_wrapper(Json::Object nodes) {
  return Json::Object{{"kind", "inline"}, {"must_understand", false}, {"metadata", std::move(nodes)}};
}

}  // namespace

std::optional<MetadataFiles> parse_consolidated(const Json& holder, int format) {
  const Json& wrapper = format == 2 ? holder : holder.get(v3_field);
  if (wrapper.is_null() || (format == 3 && wrapper.get("kind") != "inline")) return std::nullopt;
  MetadataFiles documents;
  for (const auto& [name, document] : wrapper.at("metadata").object()) {
    const std::string key = format == 2 ? name : join_key(name, v3_metadata_file);
    if (is_valid_key(key)) documents[key] = document;
  }
  return documents;
}

Json without_consolidated(Json document) {
  document.erase(v3_field);
  return document;
}

void print_consolidated(const MetadataFiles& documents, int format, Json& holder) {
  Json::Object entries;
  for (const auto& [key, document] : documents) {
    const bool is_v3 = name_of(key) == v3_metadata_file;
    if (format == 2 && !is_v3) entries.emplace_back(key, document);
    if (format == 2 || !is_v3 || key == v3_metadata_file) continue;
    entries.emplace_back(parent_of(key), document);
    // The map is flat, so a nested group's own copy is left empty, as zarr-python leaves it.
    if (document.get("node_type") == "group") entries.back().second.set(v3_field, v3_wrapper({}));
  }
  if (format == 3) return holder.set(v3_field, v3_wrapper(std::move(entries)));
  holder.set("zarr_consolidated_format", 1);
  holder.set("metadata", std::move(entries));
}

}  // namespace zarr::core
