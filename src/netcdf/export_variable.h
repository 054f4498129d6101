// An array as a variable of a netCDF file.
#pragma once

#include "netcdf/box.h"
#include "netcdf/export_attributes.h"

namespace zarrctl::netcdf {

struct Placement {
  int group = 0;
  std::string name;
  std::string label;            // for messages
  std::vector<int> dimensions;  // with one more, last, for the characters of a byte string
  bool has_unlimited = false;
  bool is_sparse = false;  // the source lacks chunks
  int deflate_level = 0;
};

// The length of the dimension that an array's byte strings need, or 0.
int64_t character_count(zarr_array* array);

class ExportVariable {
 public:
  // Defines the variable, from an array that has no chunks.
  ExportVariable(Array array, const Placement& placement, const GroupRecords& records);

  size_t chunk_bytes() const { return chunk_bytes_; }

  // Writes a chunk from its stored bytes. Returns false if `key` is not that of a chunk. Any thread may call.
  bool put(const std::string& key, const void* encoded, size_t bytes);

  // Of the chunks that were not put, but must be in the file to read the same there.
  int64_t missing_bytes() const;
  // Writes one of them. Returns false if none was left.
  bool write_missing();

 private:
  nc_type define_type(const JsonObject& enumerations);
  nc_type define_complex() const;
  std::optional<nc_type> define_enumeration(const JsonObject& record) const;
  void define_storage(const Placement& placement);
  void define_time();
  std::optional<std::string> missing_value(const Placement& placement) const;
  void define_fill(const Placement& placement);

  Box box_of(const Shape& index) const;
  void write_elements(const Box& chunk, char* elements) const;
  void write_strings(const Box& chunk, const zarr_strings* strings) const;
  void write(Box box, const void* values) const;

  Array array_;
  std::string metadata_;
  Shape shape_;
  Shape grid_;
  zarr_dtype stored_type_;
  Owner owner_;  // with the type of its elements in memory
  size_t element_bytes_ = 0;
  size_t chunk_bytes_ = 0;
  int64_t time_factor_ = 1;
  // For the last chunks of the grid, as many as must be in the file: whether each is.
  std::vector<bool> written_;
  size_t next_missing_ = 0;
};

}  // namespace zarrctl::netcdf
