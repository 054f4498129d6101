#include "tree/outline.h"

namespace zarr::core {
namespace {

Outline outline_of(Json holder, int format) {
  Outline outline;
  try {
    if (const auto documents = parse_consolidated(holder, format)) {
      auto& listed = outline.listed.emplace();
      for (const auto& entry : *documents) {
        std::string_view path = parent_of(entry.first);
        while (listed.emplace(path).second) path = parent_of(path);
      }
    }
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;  // No reader can take anything from it either.
  }
  if (format == 3) outline.document = without_consolidated(std::move(holder));
  return outline;
}

}  // namespace

std::shared_ptr<const Outline> read_outline(Store& store, const std::string& key, Freshness freshness) {
  const auto kept = store.kept_outlines().find(key);
  const Stamp stamp = store.stamp(key);
  std::shared_ptr<const Outline> outline;
  store.retry_if_replaced(key, [&] {
    if (kept &&
        (freshness == Freshness::likely || (kept->is_certain && store.traits().requests_in_flight == 0))) {
      const auto glance = store.open(key, size_only);
      if (glance && glance->likely_version() == kept->version) outline = kept->outline;
      if (outline || !glance) return;
    }
    const auto file = store.open(key);
    if (!file) return;
    std::string version = file->likely_version();
    const bool is_certain = !file->version().empty();
    outline = std::make_shared<const Outline>(
        outline_of(parse_metadata_file(store, key, *file), name_of(key) == v3_metadata_file ? 3 : 2));
    if (outline->listed && !version.empty())
      store.kept_outlines().keep(key, {stamp, std::move(version), is_certain, outline});
  });
  return outline;
}

std::shared_ptr<const Outline> read_outline_if_readable(Store& store, const std::string& key) {
  try {
    return read_outline(store, key);
  } catch (const Error& error) {
    if (!error.is_unreadable() && error.kind() != Kind::denied) throw;
    return nullptr;
  }
}

std::optional<NodeRecord> find_outlined(Store& store, const std::string& path, Freshness freshness) {
  const std::string key = join_key(path, v3_metadata_file);
  const auto outline = read_outline(store, key, freshness);
  if (!outline) return Catalog(store).find_declared(path, /*only_v2=*/true);
  return store.with_error_context(key, [&] { return NodeRecord::of_format_3(outline->document); });
}

}  // namespace zarr::core
