// Has libnetcdf define the groups, dimensions, variables and attributes of a file.
#include "metadata/missing_value.h"
#include "netcdf/header.h"
#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::netcdf {
namespace {

// libnetcdf would cut such a name short, and might then take it for another.
bool holds_nul(const std::string& name) { return name.find('\0') != std::string::npos; }

// Returns libnetcdf's status. `enumerations` are the ids of the header's.
int put_attribute(VariableId id, const Node& node, const std::string& name,
                  std::span<const nc_type> enumerations) {
  if (holds_nul(name)) return NC_EBADNAME;
  const Type type = node.attribute_types.at(name);
  if (type == Type::string) {
    const std::vector<std::string> strings = attribute_strings(node, name);
    std::vector<const char*> texts;
    texts.reserve(strings.size());
    for (const std::string& text : strings) texts.push_back(text.c_str());
    return NETCDF(nc_put_att_string)(id.group, id.variable, name.c_str(), texts.size(), texts.data());
  }
  const std::string elements = attribute_elements(node, name);
  if (!is_number(type))
    return NETCDF(nc_put_att_text)(id.group, id.variable, name.c_str(), elements.size(), elements.data());
  if (name == missing_attribute && id.variable != NC_GLOBAL)
    return NETCDF(nc_def_var_fill)(id.group, id.variable, NC_FILL, elements.data());
  const auto enumeration = node.attribute_enumerations.find(name);
  const nc_type stored = enumeration != node.attribute_enumerations.end() ? enumerations[enumeration->second]
                                                                          : netcdf_type(type).value();
  return NETCDF(nc_put_att)(id.group, id.variable, name.c_str(), stored, elements.size() / implied_size(type),
                            elements.data());
}

void write_attributes(VariableId id, const Node& node, std::span<const nc_type> enumerations,
                      const std::string& place, const Notify& notify) {
  for (const std::string& note : node.notes) notify(concat(place, ": ", note));
  for (const auto& [name, value] : node.attributes.object()) {
    const std::string attribute = concat(place, ": the attribute ", quote(name));
    const Type type = node.attribute_types.at(name);
    const int status = put_attribute(id, node, name, enumerations);
    if (status == NC_EBADNAME || status == NC_EMAXNAME || status == NC_ENAMEINUSE) {
      notify(attribute + " is left out, since netCDF does not allow its name");
    } else {
      require(status, attribute);
      if (type == json_text) notify(attribute + " becomes JSON text, since netCDF has no such value");
    }
  }
}

nc_type define_complex(int group, const DataType& type, const std::string& name, const std::string& place) {
  const DataType part = type.component();
  nc_type id = NC_NAT;
  if (NETCDF(nc_inq_typeid)(group, name.c_str(), &id) == NC_NOERR) return id;
  require(NETCDF(nc_def_compound)(group, type.size, name.c_str(), &id), place);
  require(NETCDF(nc_insert_compound)(group, id, "r", 0, netcdf_type(part.code).value()), place);
  require(NETCDF(nc_insert_compound)(group, id, "i", part.size, netcdf_type(part.code).value()), place);
  return id;
}

nc_type define_enumeration(int group, const Enumeration& enumeration, const std::string& place) {
  nc_type id = NC_NAT;
  require(NETCDF(nc_def_enum)(group, netcdf_type(enumeration.type).value(), enumeration.name.c_str(), &id),
          place);
  for (size_t i = 0; i < enumeration.labels.size(); ++i) {
    const std::string value = attribute_elements(enumeration.values[i], enumeration.type).value();
    require(NETCDF(nc_insert_enum)(group, id, enumeration.labels[i].c_str(), value.data()), place);
  }
  return id;
}

nc_type define_type(int group, const Variable& variable, const std::set<std::string>& taken,
                    const std::string& place) {
  if (!variable.type.is_complex()) return netcdf_type(variable.type.code).value();
  return define_complex(group, variable.type, unused_name(variable.type.name(), taken), place);
}

void define_storage(VariableId id, const Variable& variable, int deflate_level, const std::string& place) {
  if (variable.chunks.empty()) return;
  require(NETCDF(nc_def_var_chunking)(id.group, id.variable, NC_CHUNKED, as_sizes(variable.chunks).data()),
          place);
  if (deflate_level > 0 && !variable.type.is_variable())
    require(NETCDF(nc_def_var_deflate)(id.group, id.variable, NC_SHUFFLE, 1, deflate_level), place);
}

}  // namespace

std::vector<VariableId> write_header(const OpenFile& file, const Header& header, int deflate_level,
                                     const Notify& notify) {
  std::map<std::string_view, int> groups{{"", file.id()}};  // by path
  for (const Node& group : header.groups) {
    if (group.path.empty()) continue;
    require(NETCDF(nc_def_grp)(groups.at(parent_of(group.path)), group.name().c_str(), &groups[group.path]),
            place_of(file.name(), group.path));
  }
  std::vector<nc_type> enumerations;
  for (const Enumeration& enumeration : header.enumerations) {
    const std::string& group = header.groups[enumeration.group].path;
    const std::string place =
        concat(place_of(file.name(), group), ": the enumeration ", quote(enumeration.name));
    enumerations.push_back(define_enumeration(groups.at(group), enumeration, place));
  }
  for (const Node& group : header.groups)
    write_attributes({groups.at(group.path), NC_GLOBAL}, group, enumerations,
                     place_of(file.name(), group.path), notify);

  // All dimensions come first: libnetcdf mishandles one that is named like an earlier variable.
  std::vector<int> dimensions;
  for (const Dimension& dimension : header.dimensions) {
    const std::string& group = header.groups[dimension.group].path;
    const size_t length = dimension.unlimited ? NC_UNLIMITED : dimension.length;
    const std::string place = concat(place_of(file.name(), group), ": the dimension ", quote(dimension.name));
    if (holds_nul(dimension.name)) require(NC_EBADNAME, place);
    require(NETCDF(nc_def_dim)(groups.at(group), dimension.name.c_str(), length, &dimensions.emplace_back()),
            place);
  }

  std::set<std::string> taken;
  for (const Node& group : header.groups) taken.insert(group.name());
  for (const Dimension& dimension : header.dimensions) taken.insert(dimension.name);
  for (const Variable& variable : header.variables) taken.insert(variable.name());
  for (const Enumeration& enumeration : header.enumerations) taken.insert(enumeration.name);

  std::vector<VariableId> ids;
  for (const Variable& variable : header.variables) {
    const std::string place = place_of(file.name(), variable.path);
    std::vector<int> axes;
    for (const size_t dimension : variable.dimensions) axes.push_back(dimensions[dimension]);
    VariableId id{groups.at(parent_of(variable.path)), 0};
    const nc_type type = variable.enumeration ? enumerations[*variable.enumeration]
                                              : define_type(id.group, variable, taken, place);
    require(NETCDF(nc_def_var)(id.group, variable.name().c_str(), type, static_cast<int>(axes.size()),
                               axes.data(), &id.variable),
            place);
    define_storage(id, variable, deflate_level, place);
    // Only so does netCDF4 take the default fill value of a byte, such as 255, for a value.
    if (!variable.is_prefilled && variable.type.size == 1)
      require(NETCDF(nc_def_var_fill)(id.group, id.variable, NC_NOFILL, nullptr), place);
    write_attributes(id, variable, enumerations, place, notify);
    ids.push_back(id);
  }
  file.check(NETCDF(nc_enddef)(file.id()));
  return ids;
}

}  // namespace zarr::core::netcdf
