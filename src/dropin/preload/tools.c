/* Gets cdo and NCO to treat a store as a file. No other program is touched.
 *
 * Both look at a path before they call netCDF, to see whether it exists and what it is. So their own calls of
 * the C library are shown a netCDF-4 file there. NCO also has the shell copy and move its files. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dropin/preload/imports.h"
#include "dropin/preload/libraries.h"
#include "dropin/preload/paths.h"

static const char netcdf4_start[512] = "\211HDF\r\n\032\n";

static char** nco_arguments; /* null in cdo */

/* If that cannot be told the tool ends, since it might replace what it was to append to. */
static bool is_existing_store(const char* path) {
  if (!opens_store(path)) return false;
  if (strstr(path, "://") == NULL) return holds_zarr(path);
  const struct zarr_netcdf_layer* layer = load_layer();
  const int answer = layer != NULL ? layer->exists(path) : -1;
  if (answer < 0) _exit(EXIT_FAILURE);
  return answer == 1;
}

/* A folder does for NCO, and it expects one of netCDF's own Zarr mode. */
static bool is_shown_as_file(const char* path) {
  return (nco_arguments == NULL || strstr(path, "://") != NULL) && is_existing_store(path);
}

static int open_stand_in(void) {
  const int file = memfd_create("store", MFD_CLOEXEC);
  if (file < 0 || pwrite(file, netcdf4_start, sizeof netcdf4_start, 0) > 0) return file;
  close(file);
  return -1;
}

/* NCO wants the folder above its output to exist. A bucket has none, and it takes "x.zarr" for that of
 * "x.zarr/". */
static bool is_above_output(const char* path) {
  if (!opens_store(path) || access(path, F_OK) == 0) return false;
  for (char** argument = nco_arguments; argument != NULL && *argument != NULL; ++argument) {
    const char* found = strstr(*argument, path);
    if (found != NULL && found[strlen(path)] == '/' && (found == *argument || found[-1] == '=')) return true;
  }
  return false;
}

static int tool_stat(const char* path, struct stat* status) {
  if (is_above_output(path)) return stat(".", status);
  if (!is_shown_as_file(path)) return stat(path, status);
  if (stat(path, status) != 0) *status = (struct stat){.st_mode = 0644, .st_nlink = 1, .st_blksize = BUFSIZ};
  status->st_mode = (status->st_mode & ~S_IFMT) | S_IFREG;
  status->st_size = sizeof netcdf4_start;
  return 0;
}

/* What programs call that were built for glibc before 2.33, as conda-forge's are. */
static int tool_xstat(int version, const char* path, struct stat* status) {
  (void)version;
  return tool_stat(path, status);
}

static int tool_open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_ACCMODE) != O_RDONLY ? va_arg(more, mode_t) : 0;
  va_end(more);
  const bool reads_file = (flags & (O_ACCMODE | O_DIRECTORY)) == O_RDONLY;
  return reads_file && is_shown_as_file(path) ? open_stand_in() : open(path, flags, mode);
}

static FILE* tool_fopen(const char* path, const char* mode) {
  const bool reads = mode[0] == 'r' && strchr(mode, '+') == NULL;
  return reads && is_shown_as_file(path) ? fdopen(open_stand_in(), mode) : fopen(path, mode);
}

/* Takes a word in which backslashes protect characters, and gives what follows it. Null if it is too long. */
static const char* take_word(const char* text, char word[PATH_MAX]) {
  size_t length = 0;
  for (; *text != '\0' && *text != ' ' && length < PATH_MAX - 1; ++text) {
    if (*text == '\\' && text[1] != '\0') ++text;
    word[length++] = *text;
  }
  word[length] = '\0';
  return *text == ' ' ? text + 1 : *text == '\0' ? text : NULL;
}

static const char* after(const char* text, const char* start) {
  return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool has_two_paths(const char* command, const char* start, char from[PATH_MAX], char to[PATH_MAX]) {
  const char* rest = after(command, start);
  if (rest != NULL) rest = take_word(rest, from);
  if (rest != NULL) rest = take_word(rest, to);
  return rest != NULL && *rest == '\0' && *to != '\0';
}

/* NCO overlooks most failures of its commands, so we end it. */
static int require_done(bool is_done) {
  if (!is_done) exit(EXIT_FAILURE); /* NOLINT(concurrency-mt-unsafe) */
  return 0;
}

/* NCO's commands name the folders of netCDF's own Zarr mode without their URLs, so they look like stores. */
static bool has_only_netcdfs_own_zarr(void) {
  bool has_own = false;
  for (char** argument = nco_arguments + 1; *argument != NULL; ++argument) {
    if (opens_store(*argument) || creates_store(*argument)) return false;
    has_own = has_own || asks_for_netcdf(*argument);
  }
  return has_own;
}

static int nco_system(const char* command) {
  if (has_only_netcdfs_own_zarr()) return system(command); /* NOLINT(cert-env33-c,concurrency-mt-unsafe) */
  char from[PATH_MAX];
  char to[PATH_MAX];
  if (has_two_paths(command, "/bin/mv -f ", from, to) && (opens_store(from) || is_existing_store(to)))
    return require_done(load_layer() != NULL && load_layer()->move(from, to));

  /* These two are for "file://...#mode=nczarr". The first would make room whatever the folder holds, which
   * the move or copy that follows does with care. */
  if (after(command, "rm -f -R ") != NULL) return 0;
  if (has_two_paths(command, "/bin/cp -r ", from, to))
    return require_done(load_layer() != NULL && load_layer()->copy(from, to, true));

  if (has_two_paths(command, "/bin/cp ", from, to)) {
    /* A file that is appended to stays a file, as its temporary copy does. */
    const bool is_temporary = after(to, from) != NULL && after(after(to, from), ".pid") != NULL;
    const bool makes_store = is_temporary ? opens_store(from) : creates_store(to);
    if (makes_store || opens_store(from))
      return require_done(load_layer() != NULL && load_layer()->copy(from, to, makes_store));
  }

  const char* unlocked = after(command, "chmod u+w ");
  if (unlocked != NULL && strstr(unlocked, "://") != NULL && opens_store(unlocked)) return 0;
  return system(command); /* NOLINT(cert-env33-c,concurrency-mt-unsafe) */
}

static bool is_nco(const char* name) {
  static const char* const names[] = {
      "ncadd", "ncap2",   "ncatted",  "ncbo",  "ncdiff",     "ncdivide",   "ncea",   "ncecat",
      "nces",  "ncflint", "ncge",     "ncks",  "ncmult",     "ncmultiply", "ncpack", "ncpdq",
      "ncra",  "ncrcat",  "ncrename", "ncsub", "ncsubtract", "ncunpack",   "ncwa"};
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    if (strcmp(name, names[i]) == 0) return true;
  }
  return false;
}

/* cdo writes in the format of its input, or else GRIB, whatever the output's name. So it starts again with a
 * format, unless it was given one. Its last argument is the output, if it has any. */
static void have_cdo_write_netcdf(int count, char** arguments) {
  if (count < 3 || !creates_store(arguments[count - 1])) return;
  for (int i = 1; i < count; ++i) {
    if (strcmp(arguments[i], "-f") == 0 || after(arguments[i], "-fnc") != NULL ||
        after(arguments[i], "--format") != NULL)
      return;
  }
  char** longer = (char**)calloc((size_t)count + 3, sizeof *longer);
  if (longer != NULL) {
    longer[0] = arguments[0];
    longer[1] = "-f";
    longer[2] = "nc4";
    for (int i = 1; i < count; ++i) longer[i + 2] = arguments[i];
    execv("/proc/self/exe", longer);
  }
  perror("libzarr_netcdf: cannot start cdo with -f nc4; give that option yourself");
  _exit(EXIT_FAILURE);
}

/* glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void adapt_tool(int count, char** arguments) {
  const bool is_cdo = strcmp(program_invocation_short_name, "cdo") == 0;
  if (!is_cdo && !is_nco(program_invocation_short_name)) return;
  if (is_cdo) have_cdo_write_netcdf(count, arguments);
  if (!is_cdo) nco_arguments = arguments;
  const struct import imports[] = {{"stat", tool_stat},
                                   {"stat64", tool_stat},
                                   {"__xstat", tool_xstat},
                                   {"__xstat64", tool_xstat},
                                   {"open", tool_open},
                                   {"open64", tool_open},
                                   {"fopen", tool_fopen},
                                   {"fopen64", tool_fopen},
                                   {is_cdo ? NULL : "system", nco_system},
                                   {NULL, NULL}};
  if (!replace_imports(is_cdo ? "/libcdi" : "/libnco", imports))
    (void)fprintf(stderr, "libzarr_netcdf: on this system %s cannot handle Zarr stores\n", arguments[0]);
}
