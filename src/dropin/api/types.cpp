// Enumerations, and the inquiries about any type.
#include "netcdf/mapping/types.h"

#include "cf/number.h"
#include "dropin/api/calls.h"
#include "dropin/api/conversion.h"
#include "dropin/api/host.h"
#include "dropin/api/names.h"
#include "dropin/api/open_files.h"

namespace zarr::core::dropin::api {
namespace {

const netcdf::Enumeration& enumeration_of(Group group, nc_type id) {
  return group.header().enumerations[group.enumeration_place(id)];
}

std::string member_element(const netcdf::Enumeration& enumeration, size_t number) {
  return netcdf::attribute_elements(enumeration.values[number], enumeration.type)
      .value_or(std::string(implied_size(enumeration.type), '\0'));
}

// What two equal types share, whatever their names and the order of their members.
using EnumerationContent = std::pair<Type, std::map<std::string, std::string>>;

int read_content(int group_id, nc_type id, EnumerationContent& content) {
  // The other file may not be a store.
  return answer([&] {
    nc_type base = NC_NAT;
    size_t members = 0;
    int kind = 0;
    const int status =
        HOST_FUNCTION(nc_inq_user_type)(group_id, id, nullptr, nullptr, &base, &members, &kind);
    require(status == NC_NOERR, status);
    if (kind != NC_ENUM) return;
    content.first = netcdf::zarr_type(base).value_or(DataType()).code;
    for (size_t number = 0; number < members; ++number) {
      char label[NC_MAX_NAME + 1] = {};
      std::string value(sizeof(int64_t), '\0');
      HOST_FUNCTION(nc_inq_enum_member)(group_id, id, static_cast<int>(number), label, value.data());
      content.second[label] = value;
    }
  });
}

}  // namespace

void inq_type(Group group, nc_type id, char* name, size_t* bytes) {
  if (is_atomic(id) || (id == NC_NAT && !group.file.is_classic())) {
    give_name(name, atomic_name(id));
    return give(bytes, atomic_size(id));
  }
  inq_user_type(group, id, name, bytes, nullptr, nullptr, nullptr);
}

void inq_typeid(Group group, const char* name, nc_type* id) {
  require(name != nullptr, NC_EINVAL);
  for (nc_type type = NC_NAT; type <= (group.file.is_classic() ? NC_DOUBLE : NC_STRING); ++type) {
    if (atomic_name(type) == name) return give(id, type);
  }
  require(!group.file.is_classic(), NC_ENOTNC4);
  auto place = find_in_scope(group, name, &OpenGroup::enumerations);
  // Then any group will do, each before its members.
  for (std::vector<size_t> waiting{0}; !place && !waiting.empty();) {
    const OpenGroup& other = group.file.groups[waiting.back()];
    waiting.pop_back();
    waiting.insert(waiting.end(), other.groups.all().rbegin(), other.groups.all().rend());
    place = other.enumerations.find(composed(name));
  }
  if (!place) throw Refusal(NC_EBADTYPE);
  give(id, enumeration_id(*place));
}

void inq_typeids(Group group, int* count, int* ids) {
  give_list(count, ids, group.members().enumerations.all(), enumeration_id(0));
}

int inq_type_equal(int group, nc_type type, int other_group, nc_type other_type, int* is_equal) {
  if (is_equal == nullptr) return NC_NOERR;
  if (type <= NC_NAT || other_type <= NC_NAT) return NC_EINVAL;
  *is_equal = type == other_type ? 1 : 0;
  if (is_atomic(type) || is_atomic(other_type)) return NC_NOERR;
  EnumerationContent content;
  EnumerationContent other_content;
  int status = read_content(group, type, content);
  if (status == NC_NOERR) status = read_content(other_group, other_type, other_content);
  *is_equal = status == NC_NOERR && content == other_content ? 1 : 0;
  return status == NC_ENOTNC4 ? NC_NOERR : status;
}

void inq_user_type(Group group, nc_type id, char* name, size_t* bytes, nc_type* base, size_t* members,
                   int* kind) {
  const netcdf::Enumeration& enumeration = enumeration_of(group, id);
  give_name(name, enumeration.name);
  give(bytes, implied_size(enumeration.type));
  give(base, netcdf::netcdf_type(enumeration.type).value_or(NC_NAT));
  give(members, enumeration.labels.size());
  give(kind, NC_ENUM);
}

void def_enum(Group group, nc_type base, const char* name, nc_type* id) {
  File& file = group.file;
  const std::string own_name = new_name(name);
  require(file.is_enhanced(), NC_ESTRICTNC3);
  file.need_define_mode();
  if (!is_atomic(base)) group.enumeration_place(base, base == NC_NAT ? NC_EBADTYPE : NC_EBADTYPID);
  require(!group.members().uses_name(own_name), NC_ENAMEINUSE);
  const DataType type = netcdf::zarr_type(base).value_or(DataType());
  require(type.is_integer(), NC_EBADTYPE);

  const size_t place = file.header().enumerations.size();
  file.grow_header().enumerations.push_back({own_name, group.place, type.code, {}, {}});
  group.members().enumerations.add(own_name, place);
  announce_enumeration(file, place);
  give(id, enumeration_id(place));
}

void insert_enum(Group group, nc_type id, const char* label, const void* value) {
  const std::string own_label = new_name(label);
  require(id >= 0, NC_EINVAL);
  const size_t place = group.enumeration_place(id, id <= NC_STRING ? NC_EBADTYPE : NC_EBADTYPID);
  require(group.file.is_new_enumeration(place), NC_ETYPDEFINED);
  require(value != nullptr, NC_EINVAL);
  netcdf::Enumeration& enumeration = group.file.grow_header().enumerations[place];
  Json number = netcdf::attribute_value(enumeration.type,
                                        {static_cast<const Byte*>(value), implied_size(enumeration.type)});
  // HDF5 refuses these only when define mode ends.
  require(std::ranges::count(enumeration.labels, own_label) == 0, NC_ENAMEINUSE);
  require(std::ranges::count(enumeration.values, number) == 0, NC_EINVAL);
  enumeration.labels.push_back(own_label);
  enumeration.values.push_back(std::move(number));
}

void inq_enum_member(Group group, nc_type id, int number, char* label, void* value) {
  const netcdf::Enumeration& enumeration = enumeration_of(group, id);
  const auto member = static_cast<size_t>(number);
  require(member < enumeration.labels.size(), NC_EINVAL);
  give_name(label, enumeration.labels[member]);
  if (value != nullptr) copy_bytes(as_bytes(member_element(enumeration, member)), value);
}

void inq_enum_ident(Group group, nc_type id, long long value, char* label) {
  const netcdf::Enumeration& enumeration = enumeration_of(group, id);
  for (size_t member = 0; member < enumeration.labels.size(); ++member) {
    const Number number =
        Number::load_one(enumeration.type, as_bytes(member_element(enumeration, member)).data());
    if (static_cast<long long>(number.whole()) == value) return give_name(label, enumeration.labels[member]);
  }
  throw Refusal(NC_EINVAL);
}

void refuse_type(Group group) {
  require(group.file.is_enhanced(), NC_ESTRICTNC3);
  throw Limitation(NC_ENOTNC4, group.file.url(),
                   ": a Zarr store holds no compound, opaque or variable-length types");
}

void require_classic_type(Group group, nc_type type) {
  const nc_type last = group.file.format() == netcdf::FileFormat::cdf5 ? NC_UINT64 : NC_DOUBLE;
  require(type >= NC_BYTE && type <= last, NC_EBADTYPE);
}

}  // namespace zarr::core::dropin::api
