// Defining, renaming and finding dimensions.
#include "dropin/api/calls.h"
#include "dropin/api/classic_limits.h"
#include "dropin/api/names.h"

namespace zarr::core::dropin::api {
namespace {

std::vector<size_t> unlimited_dimensions(Group group) {
  std::vector<size_t> places;
  for (const size_t place : group.members().dimensions.all()) {
    if (group.header().dimensions[place].unlimited) places.push_back(place);
  }
  return places;
}

}  // namespace

void def_dim(Group group, const char* name, size_t length, int* id) {
  File& file = group.file;
  const bool is_unlimited = length == NC_UNLIMITED;
  const bool is_one_too_many = is_unlimited && !file.is_enhanced() && !unlimited_dimensions(group).empty();
  if (!file.is_classic()) {
    file.require_writable();
    require(!is_one_too_many, NC_EUNLIMIT);
  }
  if (!file.is_enhanced()) file.need_define_mode();
  const std::string own_name = new_name(name);
  require(length <= longest_dimension(file.format()), NC_EDIMSIZE);
  require(!is_one_too_many, NC_EUNLIMIT);
  require(!group.members().dimensions.contains(own_name), NC_ENAMEINUSE);
  require_storable_dimension_name(own_name, file.url());
  file.need_define_mode();

  const size_t place = file.header().dimensions.size();
  file.grow_header().dimensions.push_back(
      {own_name, group.place, static_cast<int64_t>(length), is_unlimited});
  file.known_lengths.push_back(static_cast<int64_t>(length));
  group.members().dimensions.add(own_name, place);
  give(id, place);
}

void rename_dim(Group group, int id, const char* name) {
  File& file = group.file;
  require(name != nullptr, NC_EINVAL);
  file.require_writable();
  const std::string own_name = new_name(name);
  if (!file.is_classic()) group.dimension(id);
  require(!group.members().dimensions.contains(own_name), NC_ENAMEINUSE);
  const netcdf::Dimension& dimension = group.dimension(id);
  Members<size_t>& siblings = file.groups[dimension.group].dimensions;
  require(!siblings.contains(own_name), NC_ENAMEINUSE);
  if (file.is_classic() && own_name.size() > dimension.name.size()) file.need_define_mode();
  require_storable_dimension_name(own_name, file.url());

  siblings.rename(dimension.name, own_name);
  file.edit_dimension(static_cast<size_t>(id)).name = own_name;
}

void inq_dimid(Group group, const char* name, int* id) {
  require(name != nullptr, NC_EINVAL);
  const auto place = group.file.is_classic() ? group.members().dimensions.find(composed(name))
                                             : find_in_scope(group, name, &OpenGroup::dimensions);
  if (!place) throw Refusal(NC_EBADDIM);
  give(id, *place);
}

void inq_dim(Group group, int id, char* name, size_t* length) {
  const netcdf::Dimension& dimension = group.dimension(id);
  give_name(name, dimension.name);
  give(length, dimension.length);
  if (length != nullptr) group.file.known_lengths[static_cast<size_t>(id)] = dimension.length;
}

void inq_dimids(Group group, int* count, int* ids, int with_parents) {
  std::vector<size_t> places;
  for (std::optional<size_t> owner = group.place; owner; owner = group.file.groups[*owner].parent) {
    const std::vector<size_t>& own = group.file.groups[*owner].dimensions.all();
    places.insert(places.end(), own.begin(), own.end());
    if (with_parents == 0) break;
  }
  std::sort(places.begin(), places.end());
  give_list(count, ids, places);
}

void inq_unlimdim(Group group, int* id) {
  if (id == nullptr) return;
  const std::vector<size_t> places = unlimited_dimensions(group);
  *id = places.empty() ? -1 : static_cast<int>(places[0]);
}

void inq_unlimdims(Group group, int* count, int* ids) { give_list(count, ids, unlimited_dimensions(group)); }

}  // namespace zarr::core::dropin::api
