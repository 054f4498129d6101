// Define mode, the fill mode and the format of a file.
#include "dropin/api/calls.h"

namespace zarr::core::dropin::api {

void redef(Group group) {
  if (group.file.is_defining()) return require(group.file.is_enhanced(), NC_EINDEFINE);
  group.file.begin_definitions();
}

void enddef(Group group) {
  group.members().ended_variables = group.members().variables.size();
  group.file.end_definitions();
}

void sync(Group group) {
  if (group.file.is_defining()) {
    require(group.file.is_enhanced(), NC_EINDEFINE);
    enddef(group);
  }
  group.file.storage().sync();
}

void set_fill(Group group, int mode, int* old_mode) {
  group.file.require_writable();
  require(mode == NC_FILL || mode == NC_NOFILL, NC_EINVAL);
  give(old_mode, std::exchange(group.file.fill_mode, mode));
  if (!group.file.is_classic()) return;
  Members<OpenVariable>& variables = group.members().variables;
  for (size_t id = 0; id < variables.size(); ++id) variables[id].skips_fill = mode == NC_NOFILL;
}

void inq_format(Group group, int* format) { give(format, group.file.format()); }

void inq_format_extended(Group group, int* format, int* mode) {
  using enum netcdf::FileFormat;
  const File& file = group.file;
  give(format, file.is_classic() ? NC_FORMATX_NC3 : NC_FORMATX_NC_HDF5);
  const int format_bit = !file.is_classic()          ? NC_NETCDF4
                         : file.format() == offset64 ? NC_64BIT_OFFSET
                         : file.format() == cdf5     ? NC_64BIT_DATA
                                                     : 0;
  give(mode, (file.mode() & ~(NC_NETCDF4 | NC_UDF1)) | format_bit);
}

}  // namespace zarr::core::dropin::api
