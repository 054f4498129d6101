// Zarr's attributes as those of a netCDF file.
#pragma once

#include "netcdf/library.h"

namespace zarrctl::netcdf {

// A JSON object, to be read with the library's getters for attributes.
class JsonObject {
 public:
  // The value of `key`. It is empty if that is absent or no object.
  JsonObject(zarr_attrs* holder, const std::string& key);

  zarr_attrs* members() const { return zarr_group_attrs(group_.get()); }

 private:
  Group group_;
};

// Nothing if `key` is absent or holds something else.
std::optional<std::string> find_string(zarr_attrs* attributes, const std::string& key);
bool has_attribute(zarr_attrs* attributes, const std::string& key);

// What an import has kept in a group's attributes.
struct GroupRecords {
  explicit GroupRecords(zarr_attrs* attributes);

  JsonObject types;
  JsonObject digits;
  JsonObject enumerations;
};

// A group or variable that is being defined.
struct Owner {
  int group = 0;
  int variable = NC_GLOBAL;
  std::string name;   // "" for a group
  std::string label;  // for messages
  zarr_dtype type = ZARR_STORED;
};

// Leaves _FillValue to the caller. Prints a note on each attribute that netCDF cannot hold as it is.
void export_attributes(zarr_attrs* attributes, const GroupRecords& records, const Owner& owner);

void put_text(const Owner& owner, const char* name, const std::string& text);

}  // namespace zarrctl::netcdf
