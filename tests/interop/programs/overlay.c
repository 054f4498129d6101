/* Preloaded, this refuses to rename a folder, as an overlay file system does for one of its lower layer. With
 * OVERLAY_RENAMES_NEW it renames those within libzarr's hidden folders, which are new. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int rename(const char* from, const char* to) {
  struct stat status;
  const int is_new = getenv("OVERLAY_RENAMES_NEW") != NULL && strstr(from, ".zarr-") != NULL;
  if (is_new || lstat(from, &status) != 0 || !S_ISDIR(status.st_mode))
    return ((__typeof__(rename)*)dlsym(RTLD_NEXT, "rename"))(from, to);
  errno = EXDEV;
  return -1;
}
