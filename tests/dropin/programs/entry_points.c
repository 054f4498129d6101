/* Calls netCDF's functions that take a path: entry_points [FUNCTION MODE PATH]...
 *
 * For each it prints the status, the format, the file's path and netCDF's words, and at the end whether
 * libzarr was loaded. A new file gets the attribute "made". FUNCTION may also be "default", to set MODE as
 * that format. */
#include <dlfcn.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int nc_create_par_fortran(const char* path, int mode, int ranks, int hints, int* id);
int nc_open_par_fortran(const char* path, int mode, int ranks, int hints, int* id);

static int call(const char* name, int mode, const char* path, int* id) {
  size_t size = 4096;
  if (strcmp(name, "default") == 0) return nc_set_default_format(mode, NULL);
  if (strcmp(name, "nc_create") == 0) return nc_create(path, mode, id);
  if (strcmp(name, "nc__create") == 0) return nc__create(path, mode, 0, &size, id);
  if (strcmp(name, "nc__create_mp") == 0) return nc__create_mp(path, mode, 0, 0, &size, id);
  if (strcmp(name, "nc_create_par_fortran") == 0) return nc_create_par_fortran(path, mode, 0, 0, id);
  if (strcmp(name, "nccreate") == 0) return (*id = nccreate(path, mode)) < 0 ? ncerr : 0;
  if (strcmp(name, "nc_open") == 0) return nc_open(path, mode, id);
  if (strcmp(name, "nc__open") == 0) return nc__open(path, mode, &size, id);
  if (strcmp(name, "nc__open_mp") == 0) return nc__open_mp(path, mode, 0, &size, id);
  if (strcmp(name, "nc_open_par_fortran") == 0) return nc_open_par_fortran(path, mode, 0, 0, id);
  if (strcmp(name, "ncopen") == 0) return (*id = ncopen(path, mode)) < 0 ? ncerr : 0;
  if (strcmp(name, "nc_delete") == 0) return nc_delete(path);
  if (strcmp(name, "nc_delete_mp") == 0) return nc_delete_mp(path, 0);
  abort();
}

int main(int count, char** words) {
  ncopts = 0;
  for (int i = 1; i + 2 < count; i += 3) {
    int id = -1;
    int format = 0;
    char path[4096] = "";
    size_t length = 0;
    int status = call(words[i], atoi(words[i + 1]), words[i + 2], &id);
    if (status == NC_NOERR && id >= 0) {
      if (nc_inq_format(id, &format) || nc_inq_path(id, &length, path) || length != strlen(path)) return 1;
      const int is_new = strstr(words[i], "create") != NULL;
      status = is_new ? nc_put_att_text(id, NC_GLOBAL, "made", 3, "yes")
                      : nc_inq_attlen(id, NC_GLOBAL, "made", &length);
      if (nc_close(id) != NC_NOERR) return 1;
    }
    printf("%d\t%d\t%s\t%s\n", status, format, path, nc_strerror(status));
  }
  puts(dlopen("libzarr.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL ? "with libzarr" : "without libzarr");
  return 0;
}
