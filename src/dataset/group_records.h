// The hidden "_nc_" attributes in which a group records facts about its variables and dimensions.
#pragma once

#include "base/function_ref.h"
#include "base/json/json.h"

namespace zarr::core {

// Lists the group's unlimited dimensions besides the one that grows.
constexpr std::string_view other_unlimited_attribute = "_nc_unlimited";

// On the root, as text: {"from": …, "to": …, "plan": …, "is_moved": …}.
constexpr std::string_view unfinished_move_attribute = "_nc_unfinished_move";

bool is_group_record(std::string_view attribute);

// All other records are objects with the keys "VARIABLE" or "VARIABLE/ATTRIBUTE". The group's own attributes
// are those of the variable "". `attribute` is "" for a key without one.
using RecordTest = FunctionRef<bool(std::string_view variable, std::string_view attribute)>;
void erase_variable_records(Json& group, RecordTest is_gone);
// Adds to the attributes `to` what `from` records of the variable `name`, under `new_name`.
void copy_variable_records(const Json& from, std::string_view name, Json& to, std::string_view new_name);

void erase_dimension_records(Json& group, FunctionRef<bool(const std::string&)> is_gone);
// As copy_variable_records(). Returns whether `from` records the dimension.
bool copy_dimension_records(const Json& from, const std::string& name, Json& to, const std::string& new_name);

}  // namespace zarr::core
