// The metadata that tells readers how a variable's values were rounded. Bit rounding has CF's (section 8.4):
// two attributes, and a container variable that names the algorithm. CF has none for an absolute error, so
// that gets netCDF4's attribute least_significant_digit.
#pragma once

#include "base/function_ref.h"
#include "cf/references.h"
#include "metadata/array_metadata.h"
#include "tree/catalog.h"

namespace zarr::core {

// Makes an array's attributes true of values that have gone through the codecs of `array`. If they need a
// container, it is the one that container() names; with "" they only lose what is no longer true.
void describe_rounding(Json& attributes, const ArrayMetadata& array, FunctionRef<std::string()> container);
void describe_rounding(NodeRecord& record, FunctionRef<std::string()> container);

// CF allows no such metadata on a variable that is named like this.
bool forbids_quantization(const Reference& reference);

// A netCDF import keeps least_significant_digit in a record of the group. This makes it an attribute again.
void take_recorded_digits(NodeRecord& group, std::string_view name, Json& attributes);

bool is_quantization_attribute(std::string_view name);
bool is_quantization_container(const Json& attributes);

// A container is a scalar of this type, and its value means nothing.
constexpr Type quantization_container_type = Type::int32;
Json quantization_container_attributes();

struct ContainerChoice {
  std::string name;
  bool is_new;
};

// The container of one group. find() gives the attributes of the group's member of that name, if it has one.
ContainerChoice choose_quantization_container(FunctionRef<std::optional<Json>(const std::string&)> find);

}  // namespace zarr::core
