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
  // The bytes of the attributes that differ from their text, as by a NUL or by not being UTF-8. Each item of
  // the type `string` ends in a NUL here.
  std::map<std::string, std::string> attribute_bytes;
  // The attributes whose numbers are of an enumeration, with its place in the header.
  std::map<std::string, size_t> attribute_enumerations;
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
    attribute_bytes.erase(attribute);
    attribute_enumerations.erase(attribute);
  }
};

struct Dimension {
  std::string name;
  size_t group = 0;
  int64_t length = 0;
  bool unlimited = false;
};

struct Enumeration {
  std::string name;
  size_t group = 0;
  Type type = Type::uint8;
  std::vector<std::string> labels;
  Json::List values;

  bool operator==(const Enumeration&) const = default;
};

// By HDF5's register: 1 is deflate, 2 the shuffle, 3 fletcher32 and 32015 zstd.
struct Filter {
  unsigned id = 0;
  std::vector<unsigned> parameters;

  bool operator==(const Filter&) const = default;
};

struct Variable : Node {
  size_t group = 0;
  int id = 0;                   // within its group
  DataType type = Type::uint8;  // a number, a complex number, a string, or one fixed byte for `char`
  std::vector<size_t> dimensions;
  Shape chunks;  // empty if it is contiguous
  bool is_compact = false;
  std::vector<Filter> filters;  // in the order of encoding
  int endianness = 0;           // as nc_inq_var_endian() gives it
  std::optional<size_t> enumeration;
  // Whether what was not written holds the fill value. In a header to write it also tells that netCDF's
  // default fill value stands for that, and is no real value.
  bool is_prefilled = true;
  bool has_added_axis = false;  // its first dimension is not in the file
  std::string fault;            // why it cannot be copied, if so
};

// The values are those of nc_inq_format().
enum class FileFormat { classic = 1, offset64, netcdf4, netcdf4_classic, cdf5 };

// Its parts are referred to by their places in these lists. The place of a dimension is its id.
struct Header {
  FileFormat format = FileFormat::netcdf4;
  std::vector<Node> groups;  // the root, and each group after its parent
  std::vector<Dimension> dimensions;
  std::vector<Enumeration> enumerations;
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
