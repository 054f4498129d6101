// The calls that write and read values, with netCDF's checks of their places and types.
#include "dropin/api/calls.h"
#include "dropin/api/conversion.h"
#include "dropin/api/host.h"
#include "dropin/api/open_files.h"
#include "dropin/api/transfer.h"
#include "netcdf/mapping/encodings.h"

namespace zarr::core::dropin::api {
namespace {

enum class Direction { put, get };

// As the program gave them. Only the strides may be null.
struct Places {
  const size_t* start;
  const size_t* count;
  const ptrdiff_t* stride;

  size_t step(size_t axis) const { return stride == nullptr ? 1 : static_cast<size_t>(stride[axis]); }

  // Whether all along one axis lie below `length`. There is at least one.
  bool end_before(size_t axis, size_t length) const {
    return start[axis] < length && count[axis] - 1 <= (length - 1 - start[axis]) / step(axis);
  }

  bool are_empty(size_t rank) const { return std::count(count, count + rank, 0) > 0; }
};

// The most that an unlimited dimension may reach.
size_t most_records(const File& file) { return file.is_classic() ? size_t{UINT32_MAX} + 1 : INT64_MAX; }

void check_classic_places(const File& file, const netcdf::Variable& variable, const Places& places,
                          Direction direction) {
  const size_t rank = variable.dimensions.size();
  const auto dimension = [&](size_t axis) -> auto& {
    return file.header().dimensions[variable.dimensions[axis]];
  };
  const auto length = [&](size_t axis) { return static_cast<size_t>(dimension(axis).length); };
  // A writer may name any record at first.
  const size_t first_bound = rank > 0 && dimension(0).unlimited && file.is_writable() ? 1 : 0;
  require(first_bound == 0 || places.start[0] < most_records(file), NC_EINVALCOORDS);
  for (size_t axis = first_bound; axis < rank; ++axis)
    require(places.start[axis] <= length(axis), NC_EINVALCOORDS);
  for (size_t axis = first_bound; axis < rank; ++axis) {
    require(places.start[axis] < length(axis) || places.count[axis] == 0, NC_EINVALCOORDS);
    require(dimension(axis).unlimited || places.count[axis] <= length(axis) - places.start[axis], NC_EEDGE);
  }
  if (rank == 0 || !dimension(0).unlimited) return;
  const size_t records = direction == Direction::get ? length(0) : most_records(file);
  require(places.start[0] <= records && places.count[0] <= records - places.start[0], NC_EEDGE);
}

void check_netcdf4_places(File& file, const netcdf::Variable& variable, const Places& places,
                          Direction direction) {
  const size_t rank = variable.dimensions.size();
  for (size_t axis = 0; axis < rank; ++axis)
    require(places.stride == nullptr || places.stride[axis] > 0, NC_ESTRIDE);
  const bool checks_ends = direction == Direction::get || !places.are_empty(rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    const netcdf::Dimension& dimension = file.header().dimensions[variable.dimensions[axis]];
    const bool grows = dimension.unlimited && direction == Direction::put;
    if (!grows) file.known_lengths[variable.dimensions[axis]] = dimension.length;
    const size_t length = grows ? most_records(file) : static_cast<size_t>(dimension.length);
    require(places.start[axis] < length || (places.start[axis] == length && places.count[axis] == 0),
            NC_EINVALCOORDS);
    require(!checks_ends || places.count[axis] == 0 || places.end_before(axis, length), NC_EEDGE);
  }
}

// Checks a call, and leaves its slab in the file. `type` becomes that of the memory.
OpenVariable& prepare_transfer(Group group, int id, const Places& places, nc_type& type,
                               Direction direction) {
  File& file = group.file;
  if (file.is_classic()) {
    if (direction == Direction::put) file.require_writable();
    file.need_data_mode();
    require(id != NC_GLOBAL, NC_EGLOBAL);
  }
  OpenVariable& open = group.variable(id);
  if (type == NC_NAT || type >= NC_FIRSTUSERTYPEID) type = open.type;
  require((type == NC_CHAR) == (open.type == NC_CHAR), NC_ECHAR);
  file.need_data_mode();
  if (file.is_shared() && !file.is_writable()) file.storage().sync();

  const netcdf::Variable& variable = file.header().variables[open.place];
  const size_t rank = variable.dimensions.size();
  require(rank == 0 || (places.start != nullptr && places.count != nullptr), NC_EINVALCOORDS);
  if (file.is_classic()) {
    check_classic_places(file, variable, places, direction);
  } else {
    check_netcdf4_places(file, variable, places, direction);
  }
  require(type == open.type || (is_numeric(type) && is_numeric(open.type)), NC_EBADTYPE);

  file.slab.start.assign(places.start, places.start + rank);
  file.slab.count.assign(places.count, places.count + rank);
  file.slab.stride.resize(rank);
  for (size_t axis = 0; axis < rank; ++axis)
    file.slab.stride[axis] = places.count[axis] > 1 ? static_cast<int64_t>(places.step(axis)) : 1;
  return open;
}

// In the classic formats even a write of no values adds the records up to its end.
void add_empty_records(File& file, const OpenVariable& open) {
  const netcdf::Variable& variable = file.header().variables[open.place];
  const netcdf::Dimension& first = file.header().dimensions[variable.dimensions[0]];
  const int64_t end = file.slab.start[0] + file.slab.count[0];
  if (!first.unlimited || end <= first.length) return;
  const size_t rank = variable.dimensions.size();
  Slab last{Shape(rank, 0), Shape(rank, 1), Shape(rank, 1)};
  last.start[0] = end - 1;
  file.storage().write(open.place, last, as_bytes(netcdf::fill_element(variable)));
}

void put_values(Group group, int id, const Places& places, const void* values, nc_type type) {
  File& file = group.file;
  OpenVariable& open = prepare_transfer(group, id, places, type, Direction::put);
  file.require_writable();
  bool all_fit = true;
  if (!places.are_empty(file.slab.count.size())) {
    require(values != nullptr, NC_EINVAL);
    all_fit = write_slab(file, open, file.slab, values, type);
  } else if (file.is_classic()) {
    add_empty_records(file, open);
  }
  open.is_written = true;
  if (file.is_shared()) file.storage().sync();
  require(all_fit, NC_ERANGE);
}

void get_values(Group group, int id, const Places& places, void* values, nc_type type) {
  File& file = group.file;
  const OpenVariable& open = prepare_transfer(group, id, places, type, Direction::get);
  if (places.are_empty(file.slab.count.size())) return;
  require(values != nullptr, NC_EINVAL);
  require(read_slab(file, open, file.slab, values, type), NC_ERANGE);
}

// The classic library moves strided values one by one, and so finds faults in another order and after part
// of the work. A call that has one, or that moves nothing, is left to libnetcdf's function for that.
bool needs_libnetcdf(Group group, int id, const Places& places, nc_type type, Direction direction) {
  const File& file = group.file;
  if (!file.is_classic()) return false;
  const OpenVariable& open = group.variable(id);
  if (file.is_defining() || (direction == Direction::put && !file.is_writable())) return true;
  if (type != NC_NAT && type != open.type && !(is_numeric(type) && is_numeric(open.type))) return true;
  const std::vector<size_t>& dimensions = file.header().variables[open.place].dimensions;
  for (size_t axis = 0; axis < dimensions.size(); ++axis) {
    const netcdf::Dimension& dimension = file.header().dimensions[dimensions[axis]];
    const bool grows = dimension.unlimited && direction == Direction::put;
    if (places.count[axis] == 0 || places.step(axis) == 0 || places.step(axis) >= INT32_MAX ||
        !places.end_before(axis, grows ? most_records(file) : static_cast<size_t>(dimension.length)))
      return true;
  }
  return false;
}

// Runs a function of libnetcdf that calls the table again, and so must hold no lock.
template <class Function, class... Arguments>
int leave_to_libnetcdf(const char* name, Arguments... arguments) {
  // Each function has a type of its own, and so its own variable here.
  static std::atomic<Function> function = nullptr;
  const int status = answer([&] {
    if (function == nullptr) function = reinterpret_cast<Function>(netcdf::find_function(name));
  });
  return status != NC_NOERR ? status : function.load()(arguments...);
}

}  // namespace

void put_vara(Group group, int id, const size_t* start, const size_t* count, const void* values,
              nc_type type) {
  put_values(group, id, {start, count, nullptr}, values, type);
}

void get_vara(Group group, int id, const size_t* start, const size_t* count, void* values, nc_type type) {
  get_values(group, id, {start, count, nullptr}, values, type);
}

int put_vars(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             const void* values, nc_type type) {
  bool is_left = false;
  const int status = with_group(group, [&](Group found) {
    is_left = needs_libnetcdf(found, id, {start, count, stride}, type, Direction::put);
    if (!is_left) put_values(found, id, {start, count, stride}, values, type);
  });
  if (!is_left) return status;
  return leave_to_libnetcdf<decltype(&put_vars)>("NCDEFAULT_put_vars", group, id, start, count, stride,
                                                 values, type);
}

int get_vars(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             void* values, nc_type type) {
  bool is_left = false;
  const int status = with_group(group, [&](Group found) {
    is_left = needs_libnetcdf(found, id, {start, count, stride}, type, Direction::get);
    if (!is_left) get_values(found, id, {start, count, stride}, values, type);
  });
  if (!is_left) return status;
  return leave_to_libnetcdf<decltype(&get_vars)>("NCDEFAULT_get_vars", group, id, start, count, stride,
                                                 values, type);
}

int put_varm(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             const ptrdiff_t* map, const void* values, nc_type type) {
  return leave_to_libnetcdf<decltype(&put_varm)>("NCDEFAULT_put_varm", group, id, start, count, stride, map,
                                                 values, type);
}

int get_varm(int group, int id, const size_t* start, const size_t* count, const ptrdiff_t* stride,
             const ptrdiff_t* map, void* values, nc_type type) {
  return leave_to_libnetcdf<decltype(&get_varm)>("NCDEFAULT_get_varm", group, id, start, count, stride, map,
                                                 values, type);
}

}  // namespace zarr::core::dropin::api
