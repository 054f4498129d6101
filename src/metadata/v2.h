// The .zarray document of format 2.
#pragma once

#include "metadata/array_metadata.h"

namespace zarr::core {

// Where xarray keeps the dimension names.
constexpr std::string_view v2_dimensions_attribute = "_ARRAY_DIMENSIONS";

ArrayMetadata parse_v2_array(const Json& document, const Json& attributes);

// netCDF 4.9.0 labels chars "<U1" but stores one byte for each.
bool may_be_netcdf_chars(const ArrayMetadata& metadata);
ArrayMetadata as_netcdf_chars(ArrayMetadata metadata);

// netCDF gives a scalar the shape [1], and no real dimension. Other arrays are returned as they are.
ArrayMetadata as_netcdf_variable(ArrayMetadata metadata, const Json& document, const Json& attributes);

// Throws Kind::invalid_argument for what only format 3 can say.
void print_v2_array(const ArrayMetadata& metadata, Json& document, FindV2Form* find_form);
Json print_v2_chunks(const ArrayMetadata& metadata);

// Whether the codec takes the filtered array itself, and not its bytes. Then there is no codec `bytes`.
bool follows_v2_filters(const CodecSpec& codec);

}  // namespace zarr::core
