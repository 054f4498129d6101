// What a schema may say of a variable that is there already.
#pragma once

#include "dataset/schema.h"
#include "dataset/variable.h"

namespace zarr::core {

// The attributes that `there` must be given. `wanted` is what `declared` would have created. Throws
// Kind::exists, naming the attribute, if the stored values would then mean something else.
Json attributes_to_update(Variable& there, Variable& wanted, const DeclaredVariable& declared,
                          bool is_grid_mapping);

bool declares_missing(const DeclaredVariable& variable);

// Throws Kind::exists.
[[noreturn]] void fail_unlike_schema(Variable& there, std::string_view what);

}  // namespace zarr::core
