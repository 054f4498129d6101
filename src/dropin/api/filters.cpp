// netCDF-4's filters, which the header records and the storage turns into codecs.
#include <netcdf.h>
// It needs the declarations of netcdf.h.
#include <netcdf_filter.h>

#include "dropin/api/calls.h"
#include "dropin/api/host.h"
#include "dropin/api/open_files.h"
#include "netcdf/mapping/filter_ids.h"

namespace zarr::core::dropin::api {
namespace {

bool has_codec(unsigned filter) {
  return (filter >= netcdf::deflate_filter && filter <= netcdf::szip_filter) ||
         filter == netcdf::bzip2_filter || filter == netcdf::blosc_filter || filter == netcdf::zstd_filter;
}

void check_parameters(Group group, const netcdf::Variable& variable, const netcdf::Filter& filter) {
  const std::vector<unsigned>& parameters = filter.parameters;
  if (filter.id == netcdf::deflate_filter) {
    require(parameters.size() == 1, NC_EFILTER);
    require(parameters[0] <= NC_MAX_DEFLATE_LEVEL && find_filter(variable, netcdf::szip_filter) == nullptr,
            NC_EINVAL);
  } else if (filter.id == netcdf::szip_filter) {
    constexpr unsigned largest_block = 32;
    require(parameters.size() == 2, NC_EFILTER);
    const unsigned block = parameters[1];
    Shape shape = group.header().shape_of(variable);
    std::erase(shape, 0);
    require(block % 2 == 0 && block <= largest_block && block <= element_count(shape) &&
                find_filter(variable, netcdf::deflate_filter) == nullptr,
            NC_EINVAL);
  }
}

// The checksum comes first, then the shuffle, and then the others as they were asked for.
int stage_of(const netcdf::Filter& filter) {
  return filter.id == netcdf::checksum_filter ? 0 : filter.id == netcdf::shuffle_filter ? 1 : 2;
}

// Releases of libnetcdf differ in the types that they let be filtered, so the filters enter through it.
int add_filters(int group_id, int id, const std::initializer_list<std::pair<bool, unsigned>>& wanted,
                unsigned level) {
  decltype(&nc_def_var_filter) define = nullptr;
  int status = with_group(group_id, [&](Group group) {
    require(!group.file.is_classic(), NC_ENOTNC4);
    new_variable(group, id);
    define = HOST_FUNCTION(nc_def_var_filter);
  });
  for (const auto& [is_wanted, filter] : wanted) {
    if (status == NC_NOERR && is_wanted)
      status = define(group_id, id, filter, filter == netcdf::deflate_filter ? 1 : 0, &level);
  }
  return status;
}

}  // namespace

const netcdf::Filter* find_filter(const netcdf::Variable& variable, unsigned filter) {
  const auto found = std::ranges::find(variable.filters, filter, &netcdf::Filter::id);
  return found == variable.filters.end() ? nullptr : &*found;
}

int def_var_deflate(int group, int id, int shuffles, int deflates, int level) {
  return add_filters(
      group, id,
      {{shuffles != 0, netcdf::shuffle_filter}, {deflates != 0 && level != 0, netcdf::deflate_filter}},
      static_cast<unsigned>(level));
}

int def_var_fletcher32(int group, int id, int has_checksum) {
  return add_filters(group, id, {{has_checksum != 0, netcdf::checksum_filter}}, 0);
}

void def_var_filter(Group group, int id, unsigned filter, size_t count, const unsigned* parameters) {
  OpenVariable& open = group.variable(id);
  const netcdf::Variable& variable = group.header().variables[open.place];
  require(group.file.is_defining(), NC_EINDEFINE);
  require(!variable.dimensions.empty(), NC_EINVAL);
  new_variable(group, id);
  if (!has_codec(filter)) {
    throw Limitation(NC_ENOFILTER, netcdf::place_of(group.file.url(), variable.path),
                     ": a Zarr store has no codec for HDF5's filter ", filter);
  }
  require(count == 0 || parameters != nullptr, NC_EINVAL);
  netcdf::Filter added{filter, {parameters, parameters + count}};
  check_parameters(group, variable, added);

  std::vector<netcdf::Filter>& filters = group.file.edit_variable(open.place).filters;
  if (const auto old = std::ranges::find(filters, filter, &netcdf::Filter::id); old != filters.end()) {
    *old = std::move(added);
  } else {
    const auto before = std::ranges::upper_bound(filters, stage_of(added), {}, stage_of);
    filters.insert(before, std::move(added));
  }
  make_chunked(group, open);
}

void inq_var_filter_ids(Group group, int id, size_t* count, unsigned* filters) {
  if (group.file.is_classic()) return give(count, 0);
  std::vector<unsigned> ids;
  for (const netcdf::Filter& filter : group.header().variables[group.variable(id).place].filters)
    ids.push_back(filter.id);
  give_list(count, filters, ids);
}

void inq_var_filter_info(Group group, int id, unsigned filter, size_t* count, unsigned* parameters) {
  require(!group.file.is_classic(), NC_ENOFILTER);
  const netcdf::Filter* const found = find_filter(group.header().variables[group.variable(id).place], filter);
  if (found == nullptr) throw Refusal(NC_ENOFILTER);
  give_list(count, parameters, found->parameters);
}

void inq_filter_avail(Group group, unsigned filter) {
  require(!group.file.is_classic() && has_codec(filter), NC_ENOFILTER);
}

}  // namespace zarr::core::dropin::api
