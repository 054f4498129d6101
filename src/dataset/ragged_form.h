// Awkward's description of how a ragged array lies in its buffers.
#pragma once

#include "base/elements/data_type.h"
#include "base/json/json.h"

namespace zarr::core {

struct RaggedField {
  std::string name;
  Type type;
  std::string data = {};  // the names of its two arrays
  std::string offsets = {};
  Type offsets_type = Type::int64;
};

// Throws Kind::corrupt, or Kind::unsupported for anything but lists of numbers and records of those.
std::vector<RaggedField> parse_ragged_form(const Json& form);

// For new fields, which need only their names and types, and will share their offsets. Throws
// Kind::invalid_argument.
Json print_ragged_form(std::span<const RaggedField> fields);

}  // namespace zarr::core
