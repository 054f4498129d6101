#include "dataset/record_entries.h"

#include <algorithm>

#include "dataset/dimensions.h"
#include "tree/attributes.h"
#include "tree/group_records.h"

namespace zarr::core {
namespace {

bool records_variables(const std::string& attribute, const Json& value) {
  return is_group_record(attribute) && attribute != dimensions_attribute &&
         attribute != default_coordinates_attribute && value.is_object();
}

std::string_view recorded_variable(std::string_view key) { return key.substr(0, key.find('/')); }

// A record that becomes empty goes.
template <class Items, class Test>
void erase_entries(Json& group, std::string_view record, Items items, const Test& is_gone) {
  if (std::erase_if(items, is_gone) == 0) return;
  if (items.empty()) return group.erase(record);
  group.set(record, std::move(items));
}

Json::List other_unlimited(const Json& group) {
  const Json& names = group.get(unlimited_record);
  const auto items = names.is_null() ? std::span<const Json>() : items_of(names);
  return {items.begin(), items.end()};
}

}  // namespace

void erase_variable_records(Json& group, RecordTest is_gone) {
  const Json before = group;
  for (const auto& [record, value] : before.object()) {
    if (!records_variables(record, value)) continue;
    erase_entries(group, record, value.object(), [&](const auto& entry) {
      const std::string_view key = entry.first;
      const std::string_view variable = recorded_variable(key);
      return is_gone(variable, key.substr(std::min(variable.size() + 1, key.size())));
    });
  }
}

void copy_variable_records(const Json& from, std::string_view name, Json& to, std::string_view new_name) {
  for (const auto& [record, value] : from.object()) {
    if (!records_variables(record, value)) continue;
    Json entries = to.get(record).is_object() ? to.get(record) : Json();
    for (const auto& [key, entry] : value.object()) {
      if (recorded_variable(key) == name) entries.set(concat(new_name, key.substr(name.size())), entry);
    }
    if (!entries.is_null()) to.set(record, entries);
  }
}

bool has_default_coordinates(const Json& group, std::string_view name, const Json& attributes) {
  return DefaultCoordinates(group.get(default_coordinates_attribute))
      .applies_to(name, attributes.get("coordinates"));
}

void carry_default_coordinates(Json& group, std::span<const CarriedVariable> variables) {
  const DefaultCoordinates old(group.get(default_coordinates_attribute));
  const auto is_right = [&](const CarriedVariable& one) {
    return one.coordinates.is_null() || old.applies_to(one.name, one.coordinates) == one.had_default;
  };
  if (std::all_of(variables.begin(), variables.end(), is_right)) return;
  DefaultCoordinates defaults{Json()};
  for (const CarriedVariable& one : variables) {
    if (one.had_default) defaults.note_chosen(one.name, one.coordinates);
  }
  for (const CarriedVariable& one : variables) {
    if (!one.had_default) defaults.note_named(one.name, one.coordinates);
  }
  if (defaults.record().is_null()) return group.erase(default_coordinates_attribute);
  group.set(default_coordinates_attribute, defaults.record());
}

void erase_dimension_records(Json& group, FunctionRef<bool(const std::string&)> is_gone) {
  if (const Json& recorded = group.get(dimensions_attribute); recorded.is_object())
    erase_entries(group, dimensions_attribute, recorded.object(),
                  [&](const auto& entry) { return is_gone(entry.first); });
  erase_entries(group, unlimited_record, other_unlimited(group),
                [&](const Json& name) { return name.is_string() && is_gone(name.string()); });
}

bool copy_dimension_records(const Json& from, const std::string& name, Json& to,
                            const std::string& new_name) {
  const auto lists = [](const Json::List& names, const std::string& one) {
    return std::find(names.begin(), names.end(), Json(one)) != names.end();
  };
  const Dimensions recorded = recorded_dimensions(from);
  const Dimensions there = recorded_dimensions(to);
  const auto found = recorded.find(name);
  const bool is_listed = lists(other_unlimited(from), name);
  if (found == recorded.end() && !is_listed) return false;
  Json::List unlimited = other_unlimited(to);
  if (there.contains(new_name) || lists(unlimited, new_name)) return true;
  // Only one dimension of a group can grow.
  if (found != recorded.end() && (!found->second.grows || growing_among(there).empty())) {
    record_dimensions(to, {{new_name, found->second}});
    if (!is_listed) return true;
  }
  unlimited.emplace_back(new_name);
  to.set(unlimited_record, unlimited);
  return true;
}

}  // namespace zarr::core
