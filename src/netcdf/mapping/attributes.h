// Gives Zarr's attributes, which are any JSON, the types of netCDF.
#pragma once

#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// These keep a node's tables of attributes in step. One that is there already keeps its place, but is no
// longer of an enumeration. `elements` are numbers of `type`, or for char_text any bytes.
void set_attribute(Node& node, const std::string& name, Type type, Bytes elements);
void set_attribute(Node& node, const std::string& name, std::span<const std::string> strings);
void rename_attribute(Node& node, const std::string& name, const std::string& new_name);
void erase_attribute(Node& node, const std::string& name);

// The reverse of set_attribute(). The first is for numbers, char_text and json_text.
std::string attribute_elements(const Node& node, const std::string& name);
std::vector<std::string> attribute_strings(const Node& node, const std::string& name);

// Gives an attribute of text these entries of Node::attribute_bytes, if they read as the text that it has.
void restore_attribute_bytes(Node& node, const std::string& name, const std::string& bytes);

// `recorded_type` is the name of the type that it had in a file, or null. `element` is its variable's type.
Type choose_attribute_type(const std::string& name, const Json& value, const Json& recorded_type,
                           const DataType& element);

}  // namespace zarr::core::netcdf
