#include "dropin/api/reserved_attributes.h"

namespace zarr::core::dropin::api {

bool is_reserved_by_netcdf4(std::string_view name) {
  constexpr std::string_view reserved[] = {"CLASS",
                                           "DIMENSION_LIST",
                                           "NAME",
                                           "REFERENCE_LIST",
                                           "_ARRAY_DIMENSIONS",
                                           "_Codecs",
                                           "_Format",
                                           "_IsNetcdf4",
                                           "_NCProperties",
                                           "_NCZARR_ATTR",
                                           "_Netcdf4Coordinates",
                                           "_Netcdf4Dimid",
                                           "_SuperblockVersion",
                                           "_nc3_strict"};
  return std::ranges::count(reserved, name) > 0;
}

const netcdf::Node& virtual_attributes() {
  // Never destroyed, since programs read in exit handlers.
  static const netcdf::Node* const node = [] {
    auto* made = new netcdf::Node;
    made->set_attribute("_NCProperties", netcdf::char_text, "version=2,library=libzarr");
    made->set_attribute("_IsNetcdf4", Type::int32, 1);
    // A store has no superblock. netCDF's own Zarr mode says 0 too.
    made->set_attribute("_SuperblockVersion", Type::int32, 0);
    return made;
  }();
  return *node;
}

}  // namespace zarr::core::dropin::api
