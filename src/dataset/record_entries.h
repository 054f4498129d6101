// Keeps a group's records in step with variables and dimensions that are copied, moved or deleted.
#pragma once

#include "base/function_ref.h"
#include "base/json/json.h"
#include "tree/record_names.h"

namespace zarr::core {

// The records of variables are objects with the keys "VARIABLE" or "VARIABLE/ATTRIBUTE". The group's own
// attributes are those of the variable "". `attribute` is "" for a key without one.
using RecordTest = FunctionRef<bool(std::string_view variable, std::string_view attribute)>;
void erase_variable_records(Json& group, RecordTest is_gone);
// Adds to the attributes `to` what `from` records of the variable `name`, under `new_name`.
void copy_variable_records(const Json& from, std::string_view name, Json& to, std::string_view new_name);

// A variable in its new place.
struct CarriedVariable {
  std::string name;
  Json coordinates;  // its attribute, or null
  bool had_default;  // as has_default_coordinates() told in its old place
};
// Whether a dataset chose the attribute "coordinates" of a variable in `group`, and so may add to it.
bool has_default_coordinates(const Json& group, std::string_view name, const Json& attributes);
// Has the group say of each what was said before. `variables` are all that it now has.
void carry_default_coordinates(Json& group, std::span<const CarriedVariable> variables);

void erase_dimension_records(Json& group, FunctionRef<bool(const std::string&)> is_gone);
// As copy_variable_records(). Returns whether `from` records the dimension.
bool copy_dimension_records(const Json& from, const std::string& name, Json& to, const std::string& new_name);

}  // namespace zarr::core
