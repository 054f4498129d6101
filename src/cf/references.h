// The attributes by which one variable names others, such as "bounds" and "formula_terms".
#pragma once

#include <map>

#include "base/function_ref.h"
#include "base/json/json.h"

namespace zarr::core {

struct Reference {
  std::string_view attribute;
  std::string name;  // as it is written: a name, or a path that may be relative
  // Whether the variable says where or when the values lie. Others, such as errors, are data themselves.
  bool locates = false;
};

inline bool names_bounds(const Reference& reference) {
  return reference.attribute == "bounds" || reference.attribute == "climatology";
}

// Whether the variable that it names must lose no precision: it locates, or holds a formula's coefficients.
// Those lie along their coordinate, unlike a field such as the surface pressure.
bool needs_exact_values(const Reference& reference, std::span<const std::string> own_dimensions,
                        std::span<const std::string> named_dimensions);

std::vector<Reference> references_in(const Json& attributes);

// Gives each reference the name that `rename` returns, or drops it for "". An attribute that names nothing
// any more is erased, and one in which nothing changes keeps its spelling. Returns whether any changed.
bool rewrite_references(Json& attributes, FunctionRef<std::string(const Reference&)> rename);

// For the attributes that name dimensions and scalar coordinates, such as "cell_methods".
void rename_axis(Json& attributes, std::string_view from, std::string_view to);

// The path of the array that a name in `group` stands for. A bare name is sought there, and then in the
// groups above.
std::optional<std::string> resolve_reference(std::string_view group, std::string_view name,
                                             FunctionRef<bool(const std::string&)> is_array);

// What other variables say of one.
struct VariableRole {
  Json bounded = {};  // the attributes of the coordinate whose bounds it holds, or null
  bool is_index = false;
  bool is_grid_mapping = false;
  bool must_be_exact = false;  // as an index, or as needs_exact_values() tells
  // Its group records that it is masked by netCDF's default fill value, which format 2 cannot show.
  bool has_default_fill = false;
};

struct NamedVariable {
  std::string path;
  Json attributes;
  std::vector<std::string> dimensions;
};

// By path, for each of them.
std::map<std::string, VariableRole> roles_among(std::span<const NamedVariable> variables);

// Bounds take the units and the calendar of their coordinate, each unless they have their own.
Json with_inherited(Json attributes, const Json& bounded);

}  // namespace zarr::core
