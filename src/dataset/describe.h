// From the declaration of a variable to the array that holds it.
#pragma once

#include "dataset/schema.h"
#include "tree/builder.h"

namespace zarr::core {

// What a variable has from the rest of its schema.
struct Surroundings {
  int format;
  std::vector<Dimension> dimensions;     // of its axes
  Compression inherited;                 // from its groups
  Json bounded;                          // the attributes of the coordinate whose bounds it holds, or null
  std::vector<std::string> coordinates;  // to be listed on it, unless it names its own
  bool is_in_folder;

  bool is_bounds() const { return !bounded.is_null(); }
};

// Throws Kind::invalid_argument, or Kind::corrupt for a value that does not suit the type.
ArrayBuilder describe_variable(const DeclaredVariable& variable, const Surroundings& surroundings);

}  // namespace zarr::core
