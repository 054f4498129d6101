// netCDF's data model: all that a file holds besides its values. Nothing in this folder touches a file.
#pragma once

#include <map>
#include <set>

#include "base/elements/data_type.h"
#include "base/json/json.h"
#include "base/key.h"

namespace zarr::core::netcdf {

// The type of an attribute whose string is the JSON text of a value that netCDF cannot hold.
constexpr Type json_text = Type::structured;

// The type of an attribute that is text of the type `char`. Type::string is netCDF-4's `string`.
constexpr Type char_text = Type::fixed_bytes;

// A group or a variable.
struct Node {
  std::string path;
  // The value of each attribute is a string or a number, or a list if it has several or none.
  Json attributes = Json::Object();
  // JSON cannot tell a short from an int. Each attribute has an entry: a number type, char_text,
  // Type::string or json_text.
  std::map<std::string, Type> attribute_types;
  std::vector<std::string> notes;  // for the user, on what does not carry over as it is

  std::string name() const { return std::string(name_of(path)); }

  // Empty if the attribute is absent, or is not one string.
  std::string text(std::string_view attribute) const {
    const Json& value = attributes.get(attribute);
    return value.is_string() ? value.string() : "";
  }

  void set_attribute(const std::string& attribute, Type type, Json value) {
    attributes.set(attribute, std::move(value));
    attribute_types[attribute] = type;
  }
};

struct Dimension {
  std::string name;
  size_t group = 0;
  int64_t length = 0;
  bool unlimited = false;
};

struct Enumeration {
  std::string name;  // empty if the variable's type is no enumeration
  std::vector<std::string> labels;
  Json::List values;

  bool operator==(const Enumeration&) const = default;
};

struct Variable : Node {
  size_t group = 0;
  int id = 0;                   // in the file that it was read from
  DataType type = Type::uint8;  // a number, a complex number, a string, or one fixed byte for `char`
  std::vector<size_t> dimensions;
  Shape chunks;  // empty if it is contiguous
  Enumeration enumeration;
  // Whether what was not written holds the fill value. In a header to write it also tells that netCDF's
  // default fill value stands for that, and is no real value.
  bool is_prefilled = true;
  bool has_added_axis = false;  // its first dimension is not in the file
  std::string fault;            // why it cannot be copied, if so
};

// Groups and dimensions are referred to by their places in these lists.
struct Header {
  std::vector<Node> groups;  // the root, and each group after its parent
  std::vector<Dimension> dimensions;
  std::vector<Variable> variables;

  Shape shape_of(const Variable& variable) const {
    Shape shape;
    for (const size_t dimension : variable.dimensions) shape.push_back(dimensions[dimension].length);
    return shape;
  }

  std::string path_of(const Dimension& dimension) const {
    return join_key(groups[dimension.group].path, dimension.name);
  }
};

// For what needs a name in a file but has none in Zarr. The user's own names come first.
inline std::string unused_name(std::string wanted, const std::set<std::string>& taken) {
  while (taken.contains(wanted)) wanted += '_';
  return wanted;
}

// How a message names a node, as in "run.nc: ocean/salt".
inline std::string place_of(const std::string& file, const std::string& path) {
  return path.empty() ? file : concat(file, ": ", path);
}

// A fault of one variable, so that a copy without that variable may succeed.
class BadVariable : public Error {
 public:
  using Error::Error;
};

}  // namespace zarr::core::netcdf
