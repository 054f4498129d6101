#include "netcdf/storage.h"

#include "netcdf/header.h"
#include "store/local/file.h"
// It needs the declarations of netcdf.h.
#include <netcdf_filter.h>

namespace zarr::core::netcdf {
namespace {

std::string format_of(const OpenFile& file) {
  int format = 0;
  file.check(NETCDF(nc_inq_format)(file.id(), &format));
  if (format == NC_FORMAT_CLASSIC) return "netCDF classic";
  if (format == NC_FORMAT_64BIT_OFFSET) return "netCDF 64-bit offset";
  if (format == NC_FORMAT_CDF5) return "netCDF CDF5";
  return format == NC_FORMAT_NETCDF4_CLASSIC ? "netCDF-4 classic model" : "netCDF-4";
}

// By HDF5's register of filters.
std::string filter_text(unsigned id, const std::vector<unsigned>& settings) {
  const std::map<unsigned, const char*> names = {{1, "zlib"},    {2, "shuffle"}, {3, "fletcher32"},
                                                 {4, "szip"},    {307, "bz2"},   {32001, "blosc"},
                                                 {32004, "lz4"}, {32015, "zstd"}};
  const bool has_level = (id == 1 || id == 307 || id == 32015) && settings.size() == 1;
  return concat(names.contains(id) ? names.at(id) : concat("filter ", id),
                has_level ? concat(":level=", static_cast<int>(settings[0])) : "");
}

std::string filters_of(const OpenFile& file, const Variable& variable) {
  if (variable.chunks.empty()) return "none";
  const int group = file.groups()[variable.group];
  size_t count = 0;
  file.check(NETCDF(nc_inq_var_filter_ids)(group, variable.id, &count, nullptr));
  std::vector<unsigned> ids(count);
  if (count > 0) file.check(NETCDF(nc_inq_var_filter_ids)(group, variable.id, &count, ids.data()));
  std::vector<std::string> texts;
  for (const unsigned id : ids) {
    file.check(NETCDF(nc_inq_var_filter_info)(group, variable.id, id, &count, nullptr));
    std::vector<unsigned> settings(count);
    if (count > 0)
      file.check(NETCDF(nc_inq_var_filter_info)(group, variable.id, id, &count, settings.data()));
    texts.push_back(filter_text(id, settings));
  }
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
    const OpenFile file(path);
    add_once(storage.formats, format_of(file));
    if (const auto info = file_info(path)) storage.bytes += static_cast<int64_t>(info->bytes);
    for (const Variable& variable : read_header(file).variables) {
      VariableStorage& stored = storage.variables[variable.path];
      add_once(stored.chunks, variable.chunks);
      // libnetcdf may refuse to tell a filter that it lacks.
      add_once(stored.filters,
               unless_refused([&] { return filters_of(file, variable); }).value_or("unknown"));
    }
  }
  return storage;
}

}  // namespace zarr::core::netcdf
