#include "tree/group_records.h"

#include "base/key.h"
#include "tree/outline.h"

namespace zarr::core {

void edit_record_above(Node& member, std::string_view key, FunctionRef<void(Json&)> edit) {
  const auto apply = [&](Json& attributes) {
    Json record = attributes.get(key);
    edit(record);
    if (record != attributes.get(key)) attributes.set(key, std::move(record));
  };
  const std::string path(parent_of(member.path()));
  const auto group = member.path().empty() ? std::nullopt : find_outlined(member.store(), path);
  if (!group || group->kind != NodeKind::group) return;
  Json attributes = group->attributes;
  apply(attributes);
  if (attributes != group->attributes)
    Node(member.shared_hierarchy(), path, NodeKind::group).edit_attributes(apply);
}

Json::List DefaultCoordinates::naming(const Json& text) const {
  const Json& names = record_.get(text.string());
  return names.is_list() ? names.list() : Json::List();
}

bool DefaultCoordinates::applies_to(std::string_view variable, const Json& text) const {
  if (!text.is_string() || record_.find(text.string()) == nullptr) return text.is_null();
  const Json::List names = naming(text);
  return std::find(names.begin(), names.end(), Json(variable)) == names.end();
}

void DefaultCoordinates::note_chosen(std::string_view variable, const Json& text) {
  if (applies_to(variable, text)) return;
  Json::List names = naming(text);
  std::erase(names, Json(variable));
  record_.set(text.string(), std::move(names));
}

void DefaultCoordinates::note_named(std::string_view variable, const Json& text) {
  if (text.is_null() || !applies_to(variable, text)) return;
  Json::List names = naming(text);
  names.emplace_back(variable);
  record_.set(text.string(), std::move(names));
}

}  // namespace zarr::core
