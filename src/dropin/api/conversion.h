// netCDF's atomic types, and its conversion between the numbers among them.
#pragma once

#include <netcdf.h>

#include <string>
#include <vector>

#include "netcdf/mapping/model.h"

namespace zarr::core::dropin::api {

constexpr bool is_atomic(nc_type type) { return type >= NC_BYTE && type <= NC_STRING; }
constexpr bool is_numeric(nc_type type) { return type >= NC_BYTE && type < NC_STRING && type != NC_CHAR; }

// In memory. Both also know NC_NAT.
size_t atomic_size(nc_type type);
std::string_view atomic_name(nc_type type);

// One direction between a program's numbers and a file's.
class Conversion {
 public:
  // In the classic formats a fill value may take the place of what is out of range: that of `target`, if the
  // numbers are for a variable, or else netCDF's default.
  Conversion(netcdf::FileFormat format, nc_type from, nc_type to, const netcdf::Variable* target = nullptr)
      : format_(format), from_(from), to_(to), target_(target) {}

  // The bytes stay as they are.
  static bool is_copy(netcdf::FileFormat format, nc_type from, nc_type to);

  // Converts them all, and tells whether all were in range.
  bool run(const void* from, void* to, size_t count) const;

 private:
  // Empty if what is out of range is cast.
  std::string replacement() const;

  netcdf::FileFormat format_;
  nc_type from_;
  nc_type to_;
  const netcdf::Variable* target_;
};

// A null pointer counts as the empty string.
std::vector<std::string> strings_from(const void* pointers, size_t count);
// Each is the caller's to free.
void give_strings(void* pointers, std::span<const std::string> strings);

}  // namespace zarr::core::dropin::api
