#include "netcdf/storage.h"

#include "netcdf/header.h"
#include "store/local/file.h"

namespace zarr::core::netcdf {
namespace {

std::string format_text(FileFormat format) {
  if (format == FileFormat::classic) return "netCDF classic";
  if (format == FileFormat::offset64) return "netCDF 64-bit offset";
  if (format == FileFormat::cdf5) return "netCDF CDF5";
  return format == FileFormat::netcdf4_classic ? "netCDF-4 classic model" : "netCDF-4";
}

// By HDF5's register of filters.
std::string filter_text(unsigned id, const std::vector<unsigned>& settings) {
  const std::map<unsigned, const char*> names = {{0, "unknown"},    {1, "zlib"},    {2, "shuffle"},
                                                 {3, "fletcher32"}, {4, "szip"},    {307, "bz2"},
                                                 {32001, "blosc"},  {32004, "lz4"}, {32015, "zstd"}};
  const bool has_level = (id == 1 || id == 307 || id == 32015) && settings.size() == 1;
  return concat(names.contains(id) ? names.at(id) : concat("filter ", id),
                has_level ? concat(":level=", static_cast<int>(settings[0])) : "");
}

std::string filters_text(const Variable& variable) {
  std::vector<std::string> texts;
  for (const Filter& filter : variable.filters) texts.push_back(filter_text(filter.id, filter.parameters));
  return texts.empty() ? "none" : join(texts, "+");
}

template <class Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
}

}  // namespace

FileStorage read_storage(std::span<const std::string> paths) {
  FileStorage storage;
  for (const std::string& path : paths) {
    const Header header = read_header(OpenFile(path));
    add_once(storage.formats, format_text(header.format));
    if (const auto info = file_info(path)) storage.bytes += static_cast<int64_t>(info->bytes);
    for (const Variable& variable : header.variables) {
      VariableStorage& stored = storage.variables[variable.path];
      add_once(stored.chunks, variable.chunks);
      add_once(stored.filters, filters_text(variable));
    }
  }
  return storage;
}

}  // namespace zarr::core::netcdf
