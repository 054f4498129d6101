#include "dropin/api/index.h"

#include "dropin/api/chunking.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::dropin::api {

std::vector<OpenGroup> index_of(const netcdf::Header& header) {
  std::vector<OpenGroup> groups(header.groups.size());
  std::unordered_map<std::string_view, size_t> group_at;
  for (size_t place = 0; place < groups.size(); ++place) {
    const netcdf::Node& group = header.groups[place];
    group_at[group.path] = place;
    if (place == 0) continue;
    const size_t parent = group_at.at(parent_of(group.path));
    groups[place].parent = parent;
    groups[parent].groups.add(group.name(), place);
  }
  for (size_t place = 0; place < header.dimensions.size(); ++place)
    groups[header.dimensions[place].group].dimensions.add(header.dimensions[place].name, place);
  for (size_t place = 0; place < header.enumerations.size(); ++place)
    groups[header.enumerations[place].group].enumerations.add(header.enumerations[place].name, place);

  for (size_t place = 0; place < header.variables.size(); ++place) {
    const netcdf::Variable& variable = header.variables[place];
    const auto type = netcdf::netcdf_type(variable.type.code);
    if (!type) {
      groups[variable.group].hidden_names.insert(variable.name());
      continue;
    }
    OpenVariable open;
    open.place = place;
    open.type = variable.enumeration ? enumeration_id(*variable.enumeration) : *type;
    open.quantization = Quantization::of(variable);
    open.cache = cache_for(variable, default_cache());
    open.is_written = true;
    groups[variable.group].variables.add(variable.name(), std::move(open));
  }
  return groups;
}

}  // namespace zarr::core::dropin::api
