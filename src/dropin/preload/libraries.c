#include "dropin/preload/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Every libnetcdf has it, and this library does not wrap it. */
static const char landmark[] = "nc_inq_libvers";

static char own_folder[PATH_MAX];
static const struct zarr_netcdf_layer* layer;

/* The start of the library or program that holds the address, or null. */
static void* base_of(const void* address) {
  Dl_info place;
  return address != NULL && dladdr(address, &place) != 0 ? place.dli_fbase : NULL;
}

static const char* file_of(const void* address) {
  Dl_info place;
  return address != NULL && dladdr(address, &place) != 0 ? place.dli_fname : NULL;
}

/* Now, since the library's name may be relative, and the program may change its folder. */
__attribute__((constructor(101))) static void note_own_folder(void) {
  const char* file = file_of(landmark);
  if (file != NULL && realpath(file, own_folder) != NULL) *strrchr(own_folder, '/') = '\0';
}

__attribute__((constructor)) static void warn_if_hidden(void) {
  void* netcdf = base_of(dlsym(RTLD_DEFAULT, landmark));
  if (netcdf != NULL && netcdf == base_of(dlsym(RTLD_DEFAULT, "nc_open")))
    (void)fputs(
        "libzarr_netcdf: libnetcdf comes first in this program, so no path goes to Zarr; link -lzarr_netcdf "
        "before a shared libnetcdf\n",
        stderr);
  (void)dlerror(); /* or the program would find our failure there */
}

/* The landmark of the libnetcdf that a loaded library is or needs. */
static void* landmark_within(const char* file) {
  void* library = file != NULL ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (library == NULL) return NULL;
  void* function = dlsym(library, landmark);
  dlclose(library);
  return function;
}

static int note_if_netcdf(struct dl_phdr_info* library, size_t size, void* file) {
  (void)size;
  if (strstr(library->dlpi_name, "libnetcdf") == NULL) return 0;
  *(const char**)file = library->dlpi_name;
  return 1;
}

void* netcdf_of(void* caller) {
  /* When one function of libnetcdf jumps to another, the caller seems to be this library. */
  static __thread void* last_landmark;
  void* found = dlsym(RTLD_NEXT, landmark);
  /* Python, for one, loads its modules where RTLD_NEXT does not look, and each may bring its own libnetcdf.
   */
  if (found == NULL) found = landmark_within(file_of(caller));
  if (found == NULL) found = last_landmark;
  if (found == NULL) {
    const char* file = NULL;
    dl_iterate_phdr(note_if_netcdf, &file);
    found = landmark_within(file);
  }
  last_landmark = found;
  /* The handle is never closed, so what is remembered here and in libzarr stays valid. */
  void* library = found != NULL ? dlopen(file_of(found), RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (library != NULL) return library;
  (void)fputs("libzarr_netcdf: the program calls netCDF, but has loaded no libnetcdf\n", stderr);
  _exit(127);
}

void* wrapped_function(void* caller, const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  if (function == NULL) function = dlsym(netcdf_of(caller), name);
  if (function != NULL) return function;
  (void)fprintf(stderr, "libzarr_netcdf: the program calls %s, which its libnetcdf lacks\n", name);
  _exit(127);
}

bool is_in_netcdf_fortran(void* caller) {
  const char* file = file_of(caller);
  return file != NULL && strstr(file, "libnetcdff") != NULL;
}

const struct zarr_netcdf_layer* loaded_layer(void) { return __atomic_load_n(&layer, __ATOMIC_ACQUIRE); }

const struct zarr_netcdf_layer* load_layer(void) {
  const struct zarr_netcdf_layer* found = loaded_layer();
  if (found != NULL) return found;
  char file[PATH_MAX + sizeof ZARR_LIBRARY_NAME];
  (void)snprintf(file, sizeof file, "%s/%s", own_folder, ZARR_LIBRARY_NAME);
  void* library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) {
    (void)fprintf(stderr, "libzarr_netcdf: a Zarr store needs libzarr: %s\n", dlerror());
    return NULL;
  }
  __typeof__(&zarr_private_netcdf_layer) get_layer = dlsym(library, "zarr_private_netcdf_layer");
  found = get_layer != NULL ? get_layer(ZARR_VERSION_TEXT) : NULL;
  if (found == NULL) {
    (void)fprintf(stderr, "libzarr_netcdf: a Zarr store needs libzarr %s with netCDF, which %s is not\n",
                  ZARR_VERSION_TEXT, file);
    return NULL;
  }
  __atomic_store_n(&layer, found, __ATOMIC_RELEASE);
  return found;
}
