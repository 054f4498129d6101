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
  bool is_bounds;                        // of a coordinate
  std::vector<std::string> coordinates;  // to be listed on it
  bool is_in_folder;
};

// Throws Kind::invalid_argument, or Kind::corrupt for a value that does not suit the type.
ArrayBuilder describe_variable(const DeclaredVariable& variable, const Surroundings& surroundings);

}  // namespace zarr::core
