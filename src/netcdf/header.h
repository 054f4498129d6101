// All that a netCDF file holds besides its values.
#pragma once

#include "netcdf/library.h"
#include "netcdf/types.h"

namespace zarrctl::netcdf {

struct Attribute {
  std::string name;
  zarr_dtype type = ZARR_STRING;  // or a number type
  Words texts = {};
  std::vector<Number> numbers = {};
};

struct Node {
  std::string path;
  std::vector<Attribute> attributes;
  Words notes;  // for the user, on what does not carry over as it is

  std::string name() const { return path.substr(path.rfind('/') + 1); }
  const Attribute* find(std::string_view name) const;
  // Both are empty if the attribute is absent or of another kind.
  std::string text(std::string_view name) const;
  std::vector<Number> numbers(std::string_view name) const;
  void erase(std::string_view name);
};

struct Dimension {
  std::string name;
  size_t group = 0;
  int64_t length = 0;
  bool unlimited = false;
};

struct Enumeration {
  std::string name;
  Words labels;
  std::vector<Number> values;

  bool operator==(const Enumeration&) const = default;
};

struct Variable : Node {
  size_t group = 0;
  int id = 0;
  zarr_dtype type = ZARR_UINT8;  // ZARR_FIXED_BYTES for characters
  std::vector<size_t> dimensions;
  Shape chunks;  // empty if it is contiguous
  Enumeration enumeration;
  std::string fault;  // why it cannot be copied, if so

  // 0 for strings.
  size_t element_bytes() const { return type == ZARR_FIXED_BYTES ? 1 : zarr_dtype_bytes(type); }
};

struct Header {
  std::vector<Node> groups;  // as in File::groups()
  std::vector<Dimension> dimensions;
  std::vector<Variable> variables;

  Shape shape_of(const Variable& variable) const;
  std::string path_of(const Dimension& dimension) const {
    return member_path(groups[dimension.group].path, dimension.name);
  }
  const Variable* find(std::string_view path) const;
};

Header read_header(const File& file);

// Old files are often in Latin-1, which is assumed for each byte that is not UTF-8.
std::string as_utf8(std::string_view text);

// Copies and frees `count` strings that libnetcdf has given.
Words take_strings(char** strings, size_t count);

}  // namespace zarrctl::netcdf
