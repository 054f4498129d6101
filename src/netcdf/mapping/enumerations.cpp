#include "netcdf/mapping/enumerations.h"

#include "metadata/missing_value.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

Json enumeration_entry(const Enumeration& enumeration) {
  return Json::Object{{"name", enumeration.name},
                      {"labels", Json::list_of(enumeration.labels)},
                      {"values", enumeration.values}};
}

// An entry that netCDF could not define with this type counts as none.
std::optional<Enumeration> parse_enumeration(const Json& entry, size_t group, Type type) {
  if (!entry.is_object() || !DataType(type).is_integer()) return std::nullopt;
  auto parsed = unless_refused([&] {
    Enumeration read{attribute_string(entry.at("name")), group, type, {}, entry.at("values").list()};
    for (const Json& label : entry.at("labels").list()) read.labels.push_back(attribute_string(label));
    return read;
  });
  if (!parsed || parsed->name.empty() || parsed->name.find('/') != std::string::npos) return std::nullopt;
  const std::set<std::string> labels(parsed->labels.begin(), parsed->labels.end());
  std::set<std::string> values;
  for (const Json& value : parsed->values) {
    const auto element = value.is_number() ? attribute_elements(value, type) : std::nullopt;
    if (!element || !values.insert(*element).second) return std::nullopt;
  }
  const bool is_whole = !labels.empty() && !labels.contains("") && labels.size() == parsed->labels.size() &&
                        labels.size() == values.size();
  return is_whole ? parsed : std::nullopt;
}

class EnumerationFinder {
 public:
  EnumerationFinder(Header& header, size_t group, std::set<std::string> taken)
      : header_(header), group_(group), taken_(std::move(taken)) {}

  // Defines it in this group, unless it is there or in the group that the entry names.
  std::optional<size_t> find(const Json& entry, Type type) {
    const auto wanted = parse_enumeration(entry, group_, type);
    if (!wanted) return std::nullopt;
    if (const auto other = find_elsewhere(*wanted, entry.get("group"))) return other;
    for (const auto& [known, index] : own_) {
      if (known == *wanted) return index;
    }
    own_.emplace_back(*wanted, header_.enumerations.size());
    Enumeration& added = header_.enumerations.emplace_back(*wanted);
    added.name = unused_name(added.name, taken_);
    taken_.insert(added.name);
    return own_.back().second;
  }

 private:
  // After a move or a partial copy the path is wrong, and then the nearest group above serves.
  std::optional<size_t> find_elsewhere(Enumeration wanted, const Json& owner) const {
    std::optional<size_t> above;
    for (size_t i = 0; owner.is_string() && i < header_.enumerations.size(); ++i) {
      wanted.group = header_.enumerations[i].group;
      if (header_.enumerations[i] != wanted) continue;
      const std::string& path = header_.groups[wanted.group].path;
      if (path == owner.string()) return i;
      if (is_within(header_.groups[group_].path, path)) above = i;
    }
    return above;
  }

  Header& header_;
  size_t group_;
  std::set<std::string> taken_;
  std::vector<std::pair<Enumeration, size_t>> own_;  // as they are recorded, with their places in the header
};

}  // namespace

void record_enumerations(const Header& header, size_t group, std::span<const Variable* const> variables,
                         Json& attributes) {
  Json uses;
  const auto add_use = [&](const std::string& key, size_t index) {
    const Enumeration& enumeration = header.enumerations[index];
    Json entry = enumeration_entry(enumeration);
    if (enumeration.group != group) entry.set("group", header.groups[enumeration.group].path);
    uses.set(key, std::move(entry));
  };
  for (const auto& [name, index] : header.groups[group].attribute_enumerations) add_use('/' + name, index);
  std::vector<size_t> implied;  // by the variables
  for (const Variable* variable : variables) {
    if (const auto index = variable->enumeration) {
      add_use(variable->name(), *index);
      if (header.enumerations[*index].group == group &&
          std::count(implied.begin(), implied.end(), *index) == 0)
        implied.push_back(*index);
    }
    for (const auto& [name, index] : variable->attribute_enumerations) {
      if (name != missing_attribute || index != variable->enumeration)
        add_use(concat(variable->name(), '/', name), index);
    }
  }
  if (!uses.is_null()) attributes.set(enumerations_record, std::move(uses));

  std::vector<size_t> own;
  for (size_t i = 0; i < header.enumerations.size(); ++i) {
    if (header.enumerations[i].group == group) own.push_back(i);
  }
  if (own == implied) return;
  Json::List types;
  for (const size_t index : own) {
    const Enumeration& enumeration = header.enumerations[index];
    types.emplace_back(enumeration_entry(enumeration)).set("type", DataType(enumeration.type).name());
  }
  attributes.set(types_record, std::move(types));
}

void restore_enumerations(Header& header, size_t group, std::span<Variable> variables, const Json& attributes,
                          std::set<std::string> taken) {
  EnumerationFinder finder(header, group, std::move(taken));
  for (const Json& entry : items_of(attributes.get(types_record))) {
    const Json& name = entry.get("type");
    if (const auto type = name.is_string() ? simple_type_named(name.string()) : std::nullopt)
      finder.find(entry, *type);
  }
  const Json& uses = attributes.get(enumerations_record);
  if (uses.is_null()) return;
  for (Variable& variable : variables) {
    variable.enumeration = finder.find(uses.get(variable.name()), variable.type.code);
    const auto fill = variable.attribute_types.find(std::string(missing_attribute));
    if (variable.enumeration && fill != variable.attribute_types.end() && fill->second == variable.type.code)
      variable.attribute_enumerations[fill->first] = *variable.enumeration;
  }
  const auto restore_attributes = [&](Node& node, const std::string& owner) {
    for (const auto& [name, type] : node.attribute_types) {
      if (const auto index = finder.find(uses.get(concat(owner, '/', name)), type))
        node.attribute_enumerations[name] = *index;
    }
  };
  restore_attributes(header.groups[group], "");
  for (Variable& variable : variables) restore_attributes(variable, variable.name());
}

}  // namespace zarr::core::netcdf
