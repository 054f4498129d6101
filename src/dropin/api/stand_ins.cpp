#include "dropin/api/stand_ins.h"

#include "dropin/api/calls.h"
#include "dropin/api/chunking.h"
#include "dropin/api/open_files.h"
#include "netcdf/mapping/filter_ids.h"

namespace zarr::core::dropin::api {
namespace {

// Fortran gives the size of a cache in these, and its preemption in per cent.
constexpr size_t cache_unit = size_t{1} << 20;

const netcdf::Variable& variable_in(Group group, int id) {
  return group.header().variables[group.variable(id).place];
}

void def_var_zstandard(Group group, int id, int level) {
  constexpr int lowest_level = -131072;
  constexpr int highest_level = 22;
  inq_filter_avail(group, netcdf::zstd_filter);
  require(level >= lowest_level && level <= highest_level, NC_EINVAL);
  const auto parameter = static_cast<unsigned>(level);
  def_var_filter(group, id, netcdf::zstd_filter, 1, &parameter);
}

void inq_var_zstandard(Group group, int id, int* is_used, int* level) {
  const netcdf::Variable& variable = variable_in(group, id);
  const netcdf::Filter* const filter =
      group.file.is_classic() ? nullptr : find_filter(variable, netcdf::zstd_filter);
  give(is_used, filter != nullptr);
  give(level, filter == nullptr || filter->parameters.empty() ? 0 : filter->parameters[0]);
}

void def_var_chunking_ints(Group group, int id, int layout, const int* chunks) {
  const size_t rank = variable_in(group, id).dimensions.size();
  if (layout != NC_CHUNKED || chunks == nullptr) return def_var_chunking(group, id, layout, nullptr);
  const std::vector<size_t> lengths(chunks, chunks + rank);
  def_var_chunking(group, id, layout, lengths.data());
}

void inq_var_chunking_ints(Group group, int id, int* layout, int* chunks) {
  const netcdf::Variable& variable = variable_in(group, id);
  const int found = layout_of(group, variable);
  give(layout, found);
  if (found != NC_CHUNKED || chunks == nullptr) return;
  give_list<size_t>(nullptr, chunks, variable.chunks);
  require(std::ranges::max(variable.chunks) <= NC_MAX_INT, NC_ERANGE);
}

// A negative number stands for the default.
void set_var_chunk_cache_ints(Group group, int id, int size, int slots, int preemption) {
  const ChunkCache usual = default_cache();
  set_var_chunk_cache(group, id, size < 0 ? usual.bytes : static_cast<size_t>(size) * cache_unit,
                      slots < 0 ? usual.slots : static_cast<size_t>(slots),
                      preemption < 0 ? usual.preemption : static_cast<float>(preemption / 100.0));
}

void get_var_chunk_cache_ints(Group group, int id, int* size, int* slots, int* preemption) {
  const ChunkCache& cache = group.variable(id).cache;
  give(size, cache.bytes / cache_unit);
  give(slots, cache.slots);
  give(preemption, cache.preemption * 100);
}

}  // namespace

const zarr_netcdf_stand_ins* stand_ins_for(int id) {
  static constexpr zarr_netcdf_stand_ins stand_ins{entry<def_var_zstandard>,
                                                   entry<inq_var_zstandard>,
                                                   netcdf4_entry<def_var_chunking_ints>,
                                                   entry<inq_var_chunking_ints>,
                                                   netcdf4_entry<set_var_chunk_cache_ints>,
                                                   netcdf4_entry<get_var_chunk_cache_ints>};
  return is_open_store(id) ? &stand_ins : nullptr;
}

}  // namespace zarr::core::dropin::api
