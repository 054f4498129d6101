/* The functions of netCDF that take a path. Each gives a store to libzarr, and all else to libnetcdf.
 *
 * They have no symbol version, and so answer a program whichever version it asks for. */
#pragma GCC visibility push(default)
#include <netcdf.h>
#pragma GCC visibility pop

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dropin/preload/libraries.h"
#include "dropin/preload/paths.h"

#define CALLER __builtin_return_address(0)
#define WRAPPED(name) ((__typeof__(&(name)))wrapped_function(CALLER, #name))

/* An MPI_Comm or MPI_Info. MPICH's are integers and Open MPI's are pointers, and a register holds either. */
typedef uintptr_t mpi_handle;

#pragma GCC visibility push(default)
int nc_create_par(const char* path, int mode, mpi_handle ranks, mpi_handle hints, int* id);
int nc_open_par(const char* path, int mode, mpi_handle ranks, mpi_handle hints, int* id);
int nc_create_par_fortran(const char* path, int mode, int ranks, int hints, int* id);
int nc_open_par_fortran(const char* path, int mode, int ranks, int hints, int* id);
int nc_var_par_access(int id, int variable, int access);
#pragma GCC visibility pop

/* A user-defined format, such as ParallelIO's, calls netCDF again for the file itself. */
enum { user_formats = NC_UDF0 | NC_UDF1 };

/* A diskless file that persists ends as any other, and a store gathers its writes anyway. */
static int without_persistence(int mode) {
  const int both = NC_DISKLESS | NC_PERSIST;
  return (mode & both) == both ? mode & ~both : mode;
}

static bool is_ours_to_create(const char* path, int mode) {
  return (without_persistence(mode) & (user_formats | NC_DISKLESS | NC_INMEMORY)) == 0 &&
         creates_store(trimmed(path));
}

static bool is_ours_to_open(const char* path, int mode) {
  return (mode & (user_formats | NC_INMEMORY)) == 0 && opens_store(trimmed(path));
}

static int create_store(void* caller, const char* path, int mode, int* id) {
  const struct zarr_netcdf_layer* layer = load_layer();
  return layer != NULL ? layer->create(netcdf_of(caller), trimmed(path), without_persistence(mode), id)
                       : NC_ENOTBUILT;
}

static int open_store(void* caller, const char* path, int mode, int* id) {
  const struct zarr_netcdf_layer* layer = load_layer();
  return layer != NULL ? layer->open(netcdf_of(caller), trimmed(path), mode, id) : NC_ENOTBUILT;
}

static int delete_store(const char* path) {
  const struct zarr_netcdf_layer* layer = load_layer();
  return layer != NULL ? layer->remove(trimmed(path)) : NC_ENOTBUILT;
}

static int from_netcdf(int status) {
  if (status != NC_NOERR && loaded_layer() != NULL) loaded_layer()->forget(status);
  return status;
}

/* Only a web server can tell an OPeNDAP address from that of a store with a plain name. So libnetcdf asks
 * first, and `status` is its result. It gives NC_EIO and NC_ECURL if the server did not answer at all. */
static int or_served_store(void* caller, int status, const char* path, int mode, int* id) {
  if (status == NC_NOERR || status == NC_EIO || status == NC_ECURL || !may_be_served_store(trimmed(path)))
    return from_netcdf(status);
  return open_store(caller, path, mode, id) == NC_NOERR ? NC_NOERR : from_netcdf(status);
}

static int open_in_parallel(void* caller, const char* path, int mode, bool creates, mpi_handle ranks,
                            bool is_fortran, int* id) {
  const struct zarr_netcdf_layer* layer = load_layer();
  if (layer == NULL) return NC_ENOTBUILT;
  const struct zarr_netcdf_ranks given = {ranks, is_fortran, ZARR_VERSION_TEXT};
  return layer->open_parallel(netcdf_of(caller), trimmed(path), mode, creates, given, id);
}

int nc_create(const char* path, int mode, int* id) {
  if (is_ours_to_create(path, mode)) return create_store(CALLER, path, mode, id);
  return from_netcdf(WRAPPED(nc_create)(path, mode, id));
}

int nc__create(const char* path, int mode, size_t size, size_t* buffer_size, int* id) {
  if (is_ours_to_create(path, mode)) return create_store(CALLER, path, mode, id);
  return from_netcdf(WRAPPED(nc__create)(path, mode, size, buffer_size, id));
}

int nc__create_mp(const char* path, int mode, size_t size, int processor, size_t* buffer_size, int* id) {
  if (is_ours_to_create(path, mode)) return create_store(CALLER, path, mode, id);
  return from_netcdf(WRAPPED(nc__create_mp)(path, mode, size, processor, buffer_size, id));
}

int nc_open(const char* path, int mode, int* id) {
  if (is_ours_to_open(path, mode)) return open_store(CALLER, path, mode, id);
  return or_served_store(CALLER, WRAPPED(nc_open)(path, mode, id), path, mode, id);
}

int nc__open(const char* path, int mode, size_t* buffer_size, int* id) {
  if (is_ours_to_open(path, mode)) return open_store(CALLER, path, mode, id);
  return or_served_store(CALLER, WRAPPED(nc__open)(path, mode, buffer_size, id), path, mode, id);
}

int nc__open_mp(const char* path, int mode, int processor, size_t* buffer_size, int* id) {
  if (is_ours_to_open(path, mode)) return open_store(CALLER, path, mode, id);
  return or_served_store(CALLER, WRAPPED(nc__open_mp)(path, mode, processor, buffer_size, id), path, mode,
                         id);
}

int nc_create_par(const char* path, int mode, mpi_handle ranks, mpi_handle hints, int* id) {
  if (is_ours_to_create(path, mode)) return open_in_parallel(CALLER, path, mode, true, ranks, false, id);
  return from_netcdf(WRAPPED(nc_create_par)(path, mode, ranks, hints, id));
}

int nc_open_par(const char* path, int mode, mpi_handle ranks, mpi_handle hints, int* id) {
  if (is_ours_to_open(path, mode)) return open_in_parallel(CALLER, path, mode, false, ranks, false, id);
  return from_netcdf(WRAPPED(nc_open_par)(path, mode, ranks, hints, id));
}

int nc_create_par_fortran(const char* path, int mode, int ranks, int hints, int* id) {
  if (is_ours_to_create(path, mode))
    return open_in_parallel(CALLER, path, mode, true, (mpi_handle)ranks, true, id);
  return from_netcdf(WRAPPED(nc_create_par_fortran)(path, mode, ranks, hints, id));
}

int nc_open_par_fortran(const char* path, int mode, int ranks, int hints, int* id) {
  if (is_ours_to_open(path, mode))
    return open_in_parallel(CALLER, path, mode, false, (mpi_handle)ranks, true, id);
  return from_netcdf(WRAPPED(nc_open_par_fortran)(path, mode, ranks, hints, id));
}

/* A serial libnetcdf refuses it without a look at the file. */
int nc_var_par_access(int id, int variable, int access) {
  const struct zarr_netcdf_layer* layer = loaded_layer();
  if (layer != NULL && layer->stand_ins_for(id) != NULL) return layer->set_access(id, variable, access);
  return from_netcdf(WRAPPED(nc_var_par_access)(id, variable, access));
}

/* netCDF 2 reports a failure by nc_advise(), which may end the program. */
int nccreate(const char* path, int mode) {
  if (!is_ours_to_create(path, mode)) return WRAPPED(nccreate)(path, mode);
  int id = -1;
  const int status = create_store(CALLER, path, mode, &id);
  if (status != NC_NOERR)
    ((__typeof__(&nc_advise))wrapped_function(CALLER, "nc_advise"))("nccreate", status, "filename \"%s\"",
                                                                    path);
  return id;
}

int ncopen(const char* path, int mode) {
  if (!is_ours_to_open(path, mode)) return WRAPPED(ncopen)(path, mode);
  int id = -1;
  const int status = open_store(CALLER, path, mode, &id);
  if (status != NC_NOERR)
    ((__typeof__(&nc_advise))wrapped_function(CALLER, "nc_advise"))("ncopen", status, "filename \"%s\"",
                                                                    path);
  return id;
}

int nc_delete(const char* path) {
  return is_ours_to_open(path, 0) ? delete_store(path) : from_netcdf(WRAPPED(nc_delete)(path));
}

int nc_delete_mp(const char* path, int processor) {
  return is_ours_to_open(path, 0) ? delete_store(path) : from_netcdf(WRAPPED(nc_delete_mp)(path, processor));
}

const char* nc_strerror(int status) {
  const char* words = WRAPPED(nc_strerror)(status);
  const struct zarr_netcdf_layer* layer = loaded_layer();
  const char* explained = layer != NULL ? layer->explain(status, words) : words;
  /* Fortran gets only so many characters, and the cause comes last. */
  const size_t fortran_length = 80;
  if (explained != words && strlen(explained) > fortran_length && is_in_netcdf_fortran(CALLER))
    (void)fprintf(stderr, "libzarr_netcdf: %s\n", explained);
  return explained;
}

int nc_inq_path(int id, size_t* length, char* path) {
  __typeof__(&nc_inq_path) inquire = WRAPPED(nc_inq_path);
  size_t whole_length = 0;
  if (loaded_layer() == NULL || inquire(id, &whole_length, NULL) != NC_NOERR)
    return inquire(id, length, path);
  char* whole = calloc(whole_length + 1, 1);
  if (whole == NULL) return NC_ENOMEM;
  const int status = inquire(id, NULL, whole);
  size_t start = strlen(ZARR_NETCDF_URL_DISGUISE);
  if (strncmp(whole, ZARR_NETCDF_URL_DISGUISE, start) != 0) start = 0;
  if (length != NULL) *length = whole_length - start;
  if (path != NULL) memcpy(path, whole + start, whole_length - start + 1);
  free(whole);
  return status;
}
