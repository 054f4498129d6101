// Defining, renaming and describing variables.
#include <numeric>

#include "dropin/api/calls.h"
#include "dropin/api/chunking.h"
#include "dropin/api/conversion.h"
#include "dropin/api/names.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/filter_ids.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::dropin::api {
namespace {

void require_storable_rank(Group group, int rank) {
  if (rank > static_cast<int>(max_rank)) {
    throw Limitation(NC_EMAXDIMS, group.file.url(), ": a variable in a Zarr store has at most ", max_rank,
                     " dimensions");
  }
}

std::vector<size_t> dimension_places(Group group, int rank, const int* ids) {
  require(rank == 0 || ids != nullptr, NC_EINVAL);
  std::vector<size_t> places;
  for (int axis = 0; axis < rank; ++axis) {
    const bool is_unlimited = group.dimension(ids[axis]).unlimited;
    require(!is_unlimited || axis == 0 || !group.file.is_classic(), NC_EUNLIMPOS);
    places.push_back(static_cast<size_t>(ids[axis]));
  }
  return places;
}

// Gives it netCDF-4's settings.
void set_default_layout(Group group, OpenVariable& open) {
  netcdf::Variable& variable = group.file.edit_variable(open.place);
  variable.is_prefilled = group.file.fill_mode == NC_FILL || open.type >= NC_STRING;
  variable.endianness = is_numeric(open.type) ? NC_ENDIAN_LITTLE : NC_ENDIAN_NATIVE;
  open.is_native = true;
  open.cache = default_cache();
  open.chunks.assign(variable.dimensions.size(), 0);
  choose_chunks(group, open);
  const auto is_unlimited = [&](size_t place) { return group.header().dimensions[place].unlimited; };
  if (std::ranges::any_of(variable.dimensions, is_unlimited)) make_chunked(group, open);
}

void give_fill_value(void* out, const netcdf::Variable& variable) {
  const std::string fill = netcdf::fill_element(variable);
  if (variable.type.is_variable()) return give_strings(out, {&fill, 1});
  copy_bytes(as_bytes(fill), out);
}

}  // namespace

void def_var(Group group, const char* name, nc_type type, int rank, const int* dimensions, int* id) {
  File& file = group.file;
  if (!file.is_classic()) require_storable_rank(group, rank);
  file.need_define_mode();
  const std::string own_name = new_name(name);
  if (file.is_classic()) require_classic_type(group, type);
  require(type != NC_NAT, NC_EBADTYPE);
  require(file.is_classic() || file.is_enhanced() || type <= NC_DOUBLE, NC_ESTRICTNC3);
  require(rank <= NC_MAX_VAR_DIMS, NC_EMAXDIMS);
  require(rank >= 0, NC_EINVAL);
  require(!group.members().uses_name(own_name), NC_ENAMEINUSE);

  netcdf::Variable variable;
  variable.path = join_key(group.path(), own_name);
  variable.group = group.place;
  variable.id = static_cast<int>(group.members().variables.size());
  variable.dimensions = dimension_places(group, rank, dimensions);
  if (const auto atomic = netcdf::zarr_type(type)) {
    variable.type = *atomic;
  } else {
    const size_t place = group.enumeration_place(type);
    variable.enumeration = place;
    variable.type = file.header().enumerations[place].type;
  }
  require_storable_node_name(own_name, file.url());
  require_storable_rank(group, rank);

  OpenVariable open;
  open.place = file.header().variables.size();
  open.type = type;
  open.skips_fill = file.is_classic() && file.fill_mode == NC_NOFILL;
  give(id, variable.id);
  file.grow_header().variables.push_back(std::move(variable));
  if (!file.is_classic()) set_default_layout(group, open);
  group.members().variables.add(own_name, std::move(open));
}

void rename_var(Group group, int id, const char* name) {
  File& file = group.file;
  require(name != nullptr, NC_EINVAL);
  require(file.is_classic() || std::strlen(name) <= NC_MAX_NAME, NC_EMAXNAME);
  file.require_writable();
  const std::string own_name = new_name(name);
  if (!file.is_classic()) group.variable(id);
  require(!group.members().uses_name(own_name), NC_ENAMEINUSE);
  require(id != NC_GLOBAL, NC_EGLOBAL);
  const size_t place = group.variable(id).place;
  const std::string old_name = file.header().variables[place].name();
  if (!file.is_enhanced() && own_name.size() > old_name.size()) file.need_define_mode();
  require_storable_node_name(own_name, file.url());

  group.members().variables.rename(old_name, own_name);
  file.edit_variable(place).path = join_key(group.path(), own_name);
}

void def_var_fill(Group group, int id, int skips_fill, const void* value) {
  File& file = group.file;
  file.require_writable();
  if (file.is_classic()) file.need_define_mode();
  OpenVariable& open = file.is_classic() ? group.variable(id) : new_variable(group, id);
  if (file.is_classic()) {
    open.skips_fill = skips_fill != 0;
  } else {
    require(skips_fill == 0 || open.type != NC_STRING, NC_EINVAL);
    file.edit_variable(open.place).is_prefilled = skips_fill == 0;
  }
  const std::string name(missing_attribute);
  const bool sets_value = skips_fill == 0 && value != nullptr;
  const bool drops_value = sets_value || (skips_fill != 0 && !file.is_classic());
  if (drops_value && file.header().variables[open.place].attributes.find(name) != nullptr)
    del_att(group, id, name.c_str());
  if (sets_value) put_att(group, id, name.c_str(), open.type, 1, value, open.type);
}

void inq_varid(Group group, const char* name, int* id) {
  require(name != nullptr, NC_EINVAL);
  if (id == nullptr && !group.file.is_classic()) return;
  const auto number =
      group.members().variables.number_of(group.file.is_classic() ? composed(name) : checked_composed(name));
  if (!number) throw Refusal(NC_ENOTVAR);
  give(id, *number);
}

void inq_varids(Group group, int* count, int* ids) {
  const size_t size = group.members().variables.size();
  give(count, size);
  if (ids != nullptr) std::iota(ids, ids + size, 0);
}

void inq_var_all(Group group, int id, char* name, nc_type* type, int* rank, int* dimensions, int* attributes,
                 int* shuffles, int* deflates, int* level, int* has_checksum, int* layout, size_t* chunks,
                 int* skips_fill, void* fill, int* endianness, unsigned* filter, size_t* parameter_count,
                 unsigned* parameters) {
  if (id == NC_GLOBAL && attributes != nullptr && !group.file.is_classic())
    return inq(group, nullptr, nullptr, attributes, nullptr);
  const OpenVariable& open = group.variable(id);
  const netcdf::Variable& variable = group.header().variables[open.place];
  if (name != nullptr) give_name(name, name_of(variable.path));
  give(type, open.type);
  give_list(rank, dimensions, variable.dimensions);
  give(attributes, variable.attributes.object().size());
  give(skips_fill, open.skips_fill || !variable.is_prefilled);
  if (fill != nullptr && variable.is_prefilled) give_fill_value(fill, variable);

  const bool is_classic = group.file.is_classic();
  give(layout, layout_of(group, variable));
  if (chunks != nullptr && !is_classic) std::ranges::copy(variable.chunks, chunks);
  give(shuffles, !is_classic && find_filter(variable, netcdf::shuffle_filter) != nullptr);
  give(has_checksum, !is_classic && find_filter(variable, netcdf::checksum_filter) != nullptr);
  const netcdf::Filter* const deflate = is_classic ? nullptr : find_filter(variable, netcdf::deflate_filter);
  give(deflates, deflate != nullptr);
  give(level, deflate == nullptr || deflate->parameters.empty() ? 0 : deflate->parameters[0]);
  require(!is_classic || endianness == nullptr, NC_ENOTNC4);
  give(endianness, open.is_native ? NC_ENDIAN_NATIVE : variable.endianness);
  // Filters have their own inquiries.
  require(filter == nullptr && parameter_count == nullptr && parameters == nullptr,
          is_classic ? NC_ENOTNC4 : NC_EFILTER);
}

}  // namespace zarr::core::dropin::api
