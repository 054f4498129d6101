/* What libzarr_netcdf asks of libzarr. It is private to one release of the two, and is also read as C. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* libnetcdf would take a URL for OPeNDAP, so it is given this before one, and nc_inq_path() takes it off. */
#define ZARR_NETCDF_URL_DISGUISE "libzarr:"

struct zarr_netcdf_ranks {
  uintptr_t communicator;
  bool is_fortran;     /* It is an MPI_Fint, and not an MPI_Comm. */
  const char* version; /* which libzarr_mpi must have too */
};

/* For the calls on an open file that libnetcdf does not pass to a format's table. It ignores the first two if
 * it was built without zstd, and takes the others, which Fortran makes, straight to HDF5. */
struct zarr_netcdf_stand_ins {
  int (*nc_def_var_zstandard)(int id, int variable, int level);
  int (*nc_inq_var_zstandard)(int id, int variable, int* is_used, int* level);
  int (*nc_def_var_chunking_ints)(int id, int variable, int layout, int* chunks);
  int (*nc_inq_var_chunking_ints)(int id, int variable, int* layout, int* chunks);
  int (*nc_set_var_chunk_cache_ints)(int id, int variable, int size, int slots, int preemption);
  int (*nc_get_var_chunk_cache_ints)(int id, int variable, int* size, int* slots, int* preemption);
};

/* `netcdf` is the handle of the program's own libnetcdf. The first five return a status of netCDF's. */
struct zarr_netcdf_layer {
  int (*create)(void* netcdf, const char* path, int mode, int* id);
  int (*open)(void* netcdf, const char* path, int mode, int* id);
  int (*remove)(const char* path);
  int (*open_parallel)(void* netcdf, const char* path, int mode, bool creates, struct zarr_netcdf_ranks ranks,
                       int* id);
  /* nc_var_par_access() for an open store. */
  int (*set_access)(int id, int variable, int access);
  /* netCDF's `words` for a status, with ours if a store caused it. They last until the thread's next call. */
  const char* (*explain)(int status, const char* words);
  /* Says that this status has now come from libnetcdf, so that our last words are not for it. */
  void (*forget)(int status);

  /* Null unless the file or group with this id is a store's. */
  const struct zarr_netcdf_stand_ins* (*stand_ins_for)(int id);

  /* For cdo and NCO. These print the cause of a failure, for which the first gives -1. */
  int (*exists)(const char* path);
  bool (*move)(const char* from, const char* to);
  bool (*copy)(const char* from, const char* to, bool makes_store);
};

/* Null unless libzarr has exactly this version, and was built with netCDF. */
const struct zarr_netcdf_layer* zarr_private_netcdf_layer(const char* version);

#ifdef __cplusplus
}
#endif
