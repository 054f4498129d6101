/* The functions of netCDF on an open file that would never reach a store by themselves. */
#include <stddef.h>

#include "dropin/preload/libraries.h"

static const struct zarr_netcdf_stand_ins* stand_ins_for(int id) {
  const struct zarr_netcdf_layer* layer = loaded_layer();
  return layer != NULL ? layer->stand_ins_for(id) : NULL;
}

#define OURS_OR_WRAPPED(name, id)                      \
  (stand_ins_for(id) != NULL ? stand_ins_for(id)->name \
                             : (__typeof__(&(name)))wrapped_function(__builtin_return_address(0), #name))

#pragma GCC visibility push(default)

int nc_def_var_zstandard(int id, int variable, int level) {
  return OURS_OR_WRAPPED(nc_def_var_zstandard, id)(id, variable, level);
}

int nc_inq_var_zstandard(int id, int variable, int* is_used, int* level) {
  return OURS_OR_WRAPPED(nc_inq_var_zstandard, id)(id, variable, is_used, level);
}

int nc_def_var_chunking_ints(int id, int variable, int layout, int* chunks) {
  return OURS_OR_WRAPPED(nc_def_var_chunking_ints, id)(id, variable, layout, chunks);
}

int nc_inq_var_chunking_ints(int id, int variable, int* layout, int* chunks) {
  return OURS_OR_WRAPPED(nc_inq_var_chunking_ints, id)(id, variable, layout, chunks);
}

int nc_set_var_chunk_cache_ints(int id, int variable, int size, int slots, int preemption) {
  return OURS_OR_WRAPPED(nc_set_var_chunk_cache_ints, id)(id, variable, size, slots, preemption);
}

int nc_get_var_chunk_cache_ints(int id, int variable, int* size, int* slots, int* preemption) {
  return OURS_OR_WRAPPED(nc_get_var_chunk_cache_ints, id)(id, variable, size, slots, preemption);
}

#pragma GCC visibility pop
