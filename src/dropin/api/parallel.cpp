#include "dropin/api/parallel.h"

#include "dropin/api/calls.h"
#include "dropin/parallel/parallel_storage.h"
#include "store/url.h"

namespace zarr::core::dropin::api {
namespace {

// As in netcdf_par.h, which needs MPI's header.
constexpr int independent_access = 0;
constexpr int collective_access = 1;

// HDF5 writes such a variable only collectively, so netCDF-4 switches to that when it gets a filter.
bool was_given_filters(const File& file, const OpenVariable& open) {
  return open.place >= file.opened_variable_count && !file.header().variables[open.place].filters.empty();
}

bool is_collective(const File& file, const OpenVariable& open) {
  return file.is_classic() ? file.is_all_collective : open.is_collective || was_given_filters(file, open);
}

// A wrong id does not tell whether the other ranks are waiting, unless they must be.
bool is_every_access_collective(const File& file) {
  return std::ranges::all_of(file.groups, [&](const OpenGroup& group) {
    return std::ranges::all_of(group.variables.all(),
                               [&](const OpenVariable& open) { return is_collective(file, open); });
  });
}

}  // namespace

void check_together(Ranks* ranks, FunctionRef<void()> check) {
  if (ranks == nullptr) return check();
  const int code = answer(check);
  const char* const cause = message_for(code);
  const CallStatus first = ranks->first_status({code, cause != nullptr ? cause : "in a collective call"});
  if (first.code != NC_NOERR) throw Limitation(first.code, first.message);
}

void var_par_access(Group group, int id, int access) {
  File& file = group.file;
  if (file.parallel() == nullptr) return require(file.is_classic(), NC_ENOPAR);
  require(access == independent_access || access == collective_access, NC_EINVAL);
  const bool wants_collective = access == collective_access;
  if (!file.is_classic()) {
    OpenVariable& open = group.variable(id);
    require(wants_collective || !was_given_filters(file, open), NC_EINVAL);
    open.is_collective = wants_collective;
    return;
  }
  // PnetCDF has one mode for the whole file, and changes it on all ranks at once.
  if (wants_collective && !file.is_all_collective && !file.is_defining()) file.parallel()->agree_on_lengths();
  file.is_all_collective = wants_collective;
}

void access_variable(Group group, int id, core::Direction direction, FunctionRef<void()> call) {
  File& file = group.file;
  if (file.parallel() == nullptr) return call();
  // This is collective, so no check of the arguments may keep a rank from it.
  if (file.is_enhanced()) file.need_data_mode();
  const bool is_known = id >= 0 && static_cast<size_t>(id) < group.members().variables.size();
  if (!(is_known ? is_collective(file, group.variable(id)) : is_every_access_collective(file))) return call();

  const auto place = is_known ? std::optional(group.variable(id).place) : std::nullopt;
  const CallStatus status = file.parallel()->access_together(place, direction, [&]() -> CallStatus {
    const int code = answer(call);
    if (code == NC_NOERR) return {};
    const std::string name =
        netcdf::place_of(without_secrets(file.url()), place ? file.header().variables[*place].path : "");
    const char* const cause = message_for(code);
    return {code, cause != nullptr ? cause : name + ": in a collective call", code == NC_ERANGE};
  });
  if (status.code != NC_NOERR) throw Limitation(status.code, status.message);
}

void require_room_unless_collective(const File& file, const OpenVariable& open, const Slab& slab) {
  if (file.parallel() == nullptr || file.is_classic() || is_collective(file, open)) return;
  const Shape shape = file.header().shape_of(file.header().variables[open.place]);
  for (size_t axis = 0; axis < shape.size(); ++axis) require(slab.end(axis) <= shape[axis], NC_ECANTEXTEND);
}

}  // namespace zarr::core::dropin::api
