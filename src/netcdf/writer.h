// Writes the chunks of an array to a variable of a netCDF file.
#pragma once

#include "chunks/layout.h"
#include "chunks/values.h"
#include "netcdf/deflated_chunks.h"
#include "netcdf/spare_fill.h"

namespace zarr::core::netcdf {

// A copy leaves out absent chunks, but some of those must be in the file to read the same there. `written_`
// tells for each chunk that must be there whether it is, and changes only under the library's lock.
class VariableWriter {
 public:
  // `place` names the variable in messages.
  VariableWriter(std::shared_ptr<const Layout> layout, const OpenFile& file, const Header& header,
                 const Variable& variable, VariableId id, std::string place);

  size_t chunk_bytes() const;

  // Writes a chunk from its stored bytes. Returns false if `key` is not that of a chunk. Any thread may call.
  bool put(std::string_view key, Pieces stored);

  // These concern the chunks that must be in the file, but were not put.
  int64_t count_missing() const { return std::count(written_.begin(), written_.end(), false); }
  void write_missing(FunctionRef<void()> after_each);
  // After all chunks are written, and before the file is closed.
  void finish(const Notify& notify);

 private:
  // Without `stored` the chunk holds the fill value.
  void write_chunk(const Shape& index, Source* stored);
  void write_strings(const Box& box, const Strings& strings) const;
  void write_values(const Box& box, const void* values) const;
  void write_elements(const Box& box, Bytes elements);
  const DeflatedChunks* deflated_chunks();
  void write_or_throw(FunctionRef<int()> write) const;

  std::shared_ptr<const Layout> layout_;
  DataType type_;  // in which libnetcdf takes one element of the array
  const OpenFile& file_;
  VariableId id_;
  bool is_unlimited_;
  std::string name_;
  std::string place_;
  SpareFill spare_fill_;
  Box required_;  // the indices of the chunks that must be in the file
  std::vector<bool> written_;
  std::optional<std::unique_ptr<DeflatedChunks>> deflated_;  // from the first write on
};

}  // namespace zarr::core::netcdf
