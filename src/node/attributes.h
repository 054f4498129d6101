// Attribute values as typed numbers and strings.
#pragma once

#include <optional>

#include "base/data_type.h"
#include "base/json.h"
#include "node/node.h"

namespace zarr::core {

// Throws Kind::not_found, naming the nearest key.
const Json& find_attribute(const Json& attributes, std::string_view key);

// The items of a list, or else the value itself.
std::span<const Json> items_of(const Json& value);

// The item of a list of one, or else the value itself.
const Json& only_item(const Json& value);

// The type that holds all items, if there is one.
std::optional<Type> common_type(const Json& value);

// `type` is bool, an integer or a real. These throw Kind::wrong_kind, and Kind::out_of_range for a number
// that does not fit.
const std::string& attribute_string(const Json& item);
void read_attribute_number(const Json& item, Type type, Byte* to);

Json attribute_number(Type type, const Byte* from);

// Keeps the dimension names of format 2 unless `attributes` has its own, as they are no attribute in
// format 3.
void replace_attributes(Node& node, const Json& attributes);

}  // namespace zarr::core
