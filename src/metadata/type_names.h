// Element types as format 2, format 3 and the builder spell them.
#pragma once

#include "base/elements/data_type.h"
#include "base/json/json.h"

namespace zarr::core {

// A NumPy code such as "<f4", a name such as "float32", or a list of fields.
DataType parse_v2_type(const Json& json);
Json print_v2_type(const DataType& type);

DataType parse_v3_type(const Json& json);
Json print_v3_type(const DataType& type);

// As zarr_builder_set_data_type() and zarr_array_data_type() have it.
DataType parse_type_text(std::string_view text);
std::string print_type_text(const DataType& type);

}  // namespace zarr::core
