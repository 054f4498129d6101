// Attribute values as typed numbers and strings.
#pragma once

#include <optional>

#include "base/elements/data_type.h"
#include "base/json/json.h"
#include "tree/attribute_holder.h"
#include "tree/record_names.h"

namespace zarr::core {

// As callers see them, with _FillValue as a number.
Json shown_attributes(AttributeHolder& holder);
// Throws Kind::not_found.
Json shown_attribute(AttributeHolder& holder, std::string_view key);

// Whether `edit` gives the key a value, be it the one that it has.
bool sets_attribute(FunctionRef<void(Json&)> edit, Json attributes, std::string_view key);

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

// Keeps what records dimensions unless `attributes` has its own, since users do not see that as attributes,
// and so the missing value of a variable or of an array in format 2.
void replace_attributes(AttributeHolder& holder, const Json& attributes);

}  // namespace zarr::core
