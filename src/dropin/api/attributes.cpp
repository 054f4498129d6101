// Writing, reading, renaming and deleting attributes.
#include "netcdf/mapping/attributes.h"

#include "dropin/api/calls.h"
#include "dropin/api/conversion.h"
#include "dropin/api/names.h"
#include "dropin/api/reserved_attributes.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::dropin::api {
namespace {

const netcdf::Node& owner_of(Group group, int variable) {
  if (variable == NC_GLOBAL) return group.header().groups[group.place];
  return group.header().variables[group.variable(variable).place];
}

netcdf::Node& edit_owner(Group group, int variable) {
  if (variable == NC_GLOBAL) return group.file.edit_group(group.place);
  return group.file.edit_variable(group.variable(variable).place);
}

std::string name_to_find(Group group, const char* name) {
  require(name != nullptr, NC_EBADNAME);
  return group.file.is_classic() ? composed(name) : checked_composed(name);
}

// An attribute as a program sees it.
struct AttributeValues {
  nc_type type = NC_NAT;
  size_t count = 0;
  std::string elements;  // unless they are strings
  std::vector<std::string> strings;
};

AttributeValues values_of(const netcdf::Node& node, const std::string& name) {
  require(node.attributes.find(name) != nullptr, NC_ENOTATT);
  AttributeValues values;
  values.type = netcdf::netcdf_type(node.attribute_types.at(name)).value_or(NC_CHAR);
  if (values.type == NC_STRING) {
    values.strings = netcdf::attribute_strings(node, name);
    values.count = values.strings.size();
    return values;
  }
  values.elements = netcdf::attribute_elements(node, name);
  values.count = values.elements.size() / atomic_size(values.type);
  if (const auto found = node.attribute_enumerations.find(name); found != node.attribute_enumerations.end())
    values.type = enumeration_id(found->second);
  return values;
}

bool is_virtual(Group group, int variable, const std::string& name) {
  return variable == NC_GLOBAL && !group.file.is_classic() &&
         virtual_attributes().attributes.find(name) != nullptr;
}

AttributeValues find_values(Group group, int variable, const char* name) {
  const netcdf::Node& owner = owner_of(group, variable);
  const std::string wanted = name_to_find(group, name);
  return values_of(is_virtual(group, variable, wanted) ? virtual_attributes() : owner, wanted);
}

// Outside define mode an attribute may be replaced by one that takes no more room.
bool fits_in_place(Group group, const netcdf::Node& owner, const std::string& name, nc_type type,
                   size_t count) {
  if (owner.attributes.find(name) == nullptr) return false;
  const auto room = [&](nc_type its_type, size_t its_count) {
    if (group.file.is_classic()) return divide_up<size_t>(its_count * atomic_size(its_type), 4);
    // netCDF-4 counts the other types as -1 byte each.
    return its_count * (is_atomic(its_type) && its_type != NC_STRING ? atomic_size(its_type) : SIZE_MAX);
  };
  const AttributeValues old = values_of(owner, name);
  return room(type, count) <= room(old.type, old.count);
}

struct NewAttribute {
  int variable;
  const char* name;
  nc_type type;
  size_t count;
  const void* values;
  nc_type memory_type;
};

// Both give its name.
std::string check_classic_put(Group group, const NewAttribute& put) {
  File& file = group.file;
  file.require_writable();
  const netcdf::Node& owner = owner_of(group, put.variable);
  require(put.name != nullptr, NC_EBADNAME);
  require_classic_type(group, put.type);
  require((put.type == NC_CHAR) == (put.memory_type == NC_CHAR), NC_ECHAR);
  require(put.count <= INT32_MAX && (put.count == 0 || put.values != nullptr), NC_EINVAL);
  if (!file.is_defining() && !fits_in_place(group, owner, composed(put.name), put.type, put.count))
    file.need_define_mode();
  return new_name(put.name);
}

std::string check_netcdf4_put(Group group, const NewAttribute& put) {
  File& file = group.file;
  const netcdf::Node& owner = owner_of(group, put.variable);
  require(put.count <= INT32_MAX, NC_EINVAL);
  require(put.name != nullptr && std::strlen(put.name) <= NC_MAX_NAME, NC_EBADNAME);
  require(put.count == 0 || put.values != nullptr, NC_EINVAL);
  file.require_writable();
  std::string name = new_name(put.name);
  require(!is_reserved_by_netcdf4(name) || (put.variable == NC_GLOBAL && group.place != 0), NC_ENAMEINUSE);
  if (!file.is_defining() && !fits_in_place(group, owner, name, put.type, put.count)) file.need_define_mode();
  require(put.type != NC_NAT && put.memory_type != NC_NAT, NC_EBADTYPE);
  const auto is_text = [](nc_type type) { return type == NC_CHAR || type == NC_STRING; };
  require(put.type == put.memory_type || (!is_text(put.type) && !is_text(put.memory_type)), NC_ECHAR);
  require(file.is_enhanced() || put.type <= NC_DOUBLE, NC_ESTRICTNC3);
  if (!is_atomic(put.type)) group.enumeration_place(put.type, put.type < 0 ? NC_EINVAL : NC_EBADTYPID);
  if (put.variable != NC_GLOBAL && name == missing_attribute) {
    const OpenVariable& open = group.variable(put.variable);
    require(put.count == 1, NC_EINVAL);
    require(!open.is_written && static_cast<size_t>(put.variable) >= group.members().ended_variables,
            NC_ELATEFILL);
    require(put.type == open.type, NC_EBADTYPE);
  }
  return name;
}

}  // namespace

void put_att(Group group, int variable, const char* name, nc_type type, size_t count, const void* values,
             nc_type memory_type) {
  File& file = group.file;
  if (file.is_classic() && memory_type == NC_NAT) memory_type = type;
  const NewAttribute put{variable, name, type, count, values, memory_type};
  const std::string own_name =
      file.is_classic() ? check_classic_put(group, put) : check_netcdf4_put(group, put);
  require(count == 0 || type == memory_type || (is_numeric(type) && is_numeric(memory_type)), NC_EBADTYPE);

  const auto place = variable == NC_GLOBAL ? std::nullopt : std::optional(group.variable(variable).place);
  netcdf::Node& owner = file.edit_attribute(group.place, place, own_name);
  if (type == NC_STRING) return netcdf::set_attribute(owner, own_name, strings_from(values, count));
  const auto shared = netcdf::zarr_type(type);
  const DataType stored =
      shared ? *shared : DataType(file.header().enumerations[group.enumeration_place(type)].type);
  const Bytes given(static_cast<const Byte*>(values), count * stored.size);
  if (count == 0 || type == memory_type) {
    netcdf::set_attribute(owner, own_name, stored.code, given);
    if (!shared) owner.attribute_enumerations[own_name] = group.enumeration_place(type);
    return;
  }
  std::string elements(count * stored.size, '\0');
  const bool fits = Conversion(file.format(), memory_type, type).run(values, elements.data(), count);
  netcdf::set_attribute(owner, own_name, stored.code, as_bytes(elements));
  require(fits, NC_ERANGE);
}

void get_att(Group group, int variable, const char* name, void* values, nc_type memory_type) {
  const AttributeValues found = find_values(group, variable, name);
  if (found.count == 0 || values == nullptr) return;
  if (memory_type == NC_NAT) memory_type = found.type;
  require((found.type == NC_CHAR) == (memory_type == NC_CHAR), NC_ECHAR);
  if (memory_type == found.type) {
    if (found.type == NC_STRING) return give_strings(values, found.strings);
    return copy_bytes(as_bytes(found.elements), values);
  }
  require(is_numeric(found.type) && is_numeric(memory_type), NC_EBADTYPE);
  require(Conversion(group.file.format(), found.type, memory_type)
              .run(found.elements.data(), values, found.count),
          NC_ERANGE);
}

void inq_att(Group group, int variable, const char* name, nc_type* type, size_t* count) {
  const AttributeValues found = find_values(group, variable, name);
  give(type, found.type);
  give(count, found.count);
}

void inq_attid(Group group, int variable, const char* name, int* id) {
  const Json& attributes = owner_of(group, variable).attributes;
  const std::string wanted = name_to_find(group, name);
  if (is_virtual(group, variable, wanted)) return require(id == nullptr, NC_EATTMETA);
  const Json* const value = attributes.find(wanted);
  require(value != nullptr, NC_ENOTATT);
  // The members lie in one array, so an address tells the number.
  const Json::Object& members = attributes.object();
  give(id, std::ranges::partition_point(members, [&](const auto& member) { return &member.second < value; }) -
               members.begin());
}

void inq_attname(Group group, int variable, int id, char* name) {
  const Json::Object& members = owner_of(group, variable).attributes.object();
  require(static_cast<size_t>(id) < members.size(), NC_ENOTATT);
  give_name(name, members[static_cast<size_t>(id)].first);
}

void rename_att(Group group, int variable, const char* name, const char* wanted) {
  File& file = group.file;
  require(name != nullptr && wanted != nullptr, NC_EINVAL);
  require(file.is_classic() || std::strlen(wanted) <= NC_MAX_NAME, NC_EMAXNAME);
  file.require_writable();
  if (file.is_classic()) owner_of(group, variable);
  const std::string to = new_name(wanted);
  const Json& attributes = owner_of(group, variable).attributes;
  const bool is_free = attributes.find(to) == nullptr;
  require(file.is_classic() || is_free, NC_ENAMEINUSE);
  const std::string from = name_to_find(group, name);
  require(attributes.find(from) != nullptr, NC_ENOTATT);
  require(is_free, NC_ENAMEINUSE);
  if (!file.is_enhanced() && to.size() > from.size()) file.need_define_mode();
  netcdf::rename_attribute(edit_owner(group, variable), from, to);
}

void del_att(Group group, int variable, const char* name) {
  require(name != nullptr, NC_EINVAL);
  if (!group.file.is_classic()) group.file.require_writable();
  group.file.need_define_mode();
  const std::string own_name = composed(name);
  require(owner_of(group, variable).attributes.find(own_name) != nullptr, NC_ENOTATT);
  netcdf::erase_attribute(edit_owner(group, variable), own_name);
}

}  // namespace zarr::core::dropin::api
