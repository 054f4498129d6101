#include "dropin/preload/paths.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum place { on_disk, in_bucket, on_web, elsewhere };
enum wish { no_wish, wants_zarr, wants_netcdf };

struct target {
  enum place place;
  enum wish wish;      /* by a URL's "#mode=..." */
  char name[PATH_MAX]; /* a path, or a URL without its query; it ends in no slash */
};

static bool starts_with(const char* text, const char* start) {
  return strncasecmp(text, start, strlen(start)) == 0;
}

static bool ends_with(const char* text, const char* end) {
  return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

/* A fragment is such as "#log&mode=zarr,file". Any other mode is one of libnetcdf's own. */
static enum wish wish_of(const char* fragment) {
  enum wish wish = no_wish;
  for (const char* word = fragment; *word != '\0'; word += strcspn(word, "&,=")) {
    ++word;
    const size_t length = strcspn(word, "&,=");
    if (length == 3 && starts_with(word, "zip")) return wants_netcdf;
    if (length == 4 && starts_with(word, "zarr")) wish = wants_zarr;
    if (wish == no_wish &&
        (starts_with(word, "mode=") || starts_with(word, "dap") || starts_with(word, "bytes")))
      wish = wants_netcdf;
  }
  return wish;
}

static enum place place_of(const char* path) {
  const char* colon = strstr(path, "://");
  if (colon == NULL || strchr(path, '/') < colon || starts_with(path, "file://")) return on_disk;
  if (starts_with(path, "s3://") || starts_with(path, "gs://") || starts_with(path, "az://"))
    return in_bucket;
  return starts_with(path, "http://") || starts_with(path, "https://") ? on_web : elsewhere;
}

static void decode_percents(char* text) {
  char* out = text;
  for (; *text != '\0'; ++text) {
    *out++ = *text;
    if (*text != '%' || !isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2])) continue;
    const char digits[] = {text[1], text[2], '\0'};
    out[-1] = (char)strtol(digits, NULL, 16);
    text += 2;
  }
  *out = '\0';
}

/* False for what cannot be a store. */
static bool parse(const char* path, struct target* target) {
  if (path == NULL) return false;
  target->place = place_of(path);
  const bool is_file_url = starts_with(path, "file://");
  const bool is_url = is_file_url || target->place != on_disk;
  target->wish = is_url ? wish_of(path + strcspn(path, "#")) : no_wish;
  if (is_file_url) path += strlen(starts_with(path, "file://localhost/") ? "file://localhost" : "file://");
  size_t length = strcspn(path, is_file_url ? "#" : is_url ? "?#" : "");
  while (length > 1 && path[length - 1] == '/') --length;
  if (target->place == elsewhere || target->wish == wants_netcdf || length >= sizeof target->name)
    return false;
  memcpy(target->name, path, length);
  target->name[length] = '\0';
  if (is_file_url) decode_percents(target->name);
  return true;
}

/* NCO writes "NAME.pid123.ncks.tmp", and then renames it. */
static void drop_temporary_ending(char* name) {
  for (char* at = strstr(name, ".pid"); at != NULL; at = strstr(at + 1, ".pid")) {
    int length = 0;
    (void)sscanf(at, ".pid%*[0-9].%*[a-z2].tmp%n", &length);
    if (length == 0 || at[length] != '\0') continue;
    while (at > name && at[-1] == '/') --at;
    *at = '\0';
    return;
  }
}

/* A netCDF file may have any name, so the first bytes decide. */
static bool is_zip_archive(const char* path) {
  FILE* file = ends_with(path, ".zip") ? fopen(path, "rbe") : NULL;
  if (file == NULL) return false;
  char start[2];
  const bool is_archive = fread(start, sizeof start, 1, file) == 1 && memcmp(start, "PK", sizeof start) == 0;
  (void)fclose(file);
  return is_archive;
}

bool holds_zarr(const char* path) {
  static const char* const marks[] = {"zarr.json", ".zgroup", ".zarray", ".zmetadata"};
  for (size_t i = 0; i < sizeof marks / sizeof *marks; ++i) {
    char mark[PATH_MAX + 16];
    (void)snprintf(mark, sizeof mark, "%s/%s", path, marks[i]);
    if (access(mark, F_OK) == 0) return true;
  }
  return is_zip_archive(path);
}

/* A pattern with a slash is for the whole path, or for its end from any folder on. Others are for the name.
 */
static bool matches(const char* pattern, const char* path) {
  if (strchr(pattern, '/') == NULL) {
    const char* slash = strrchr(path, '/');
    return fnmatch(pattern, slash != NULL ? slash + 1 : path, 0) == 0;
  }
  while (starts_with(pattern, "./")) pattern += 2;
  for (const char* end = path; *end != '\0'; ++end) {
    if ((end == path || end[-1] == '/') && fnmatch(pattern, end, 0) == 0) return true;
  }
  return false;
}

static bool is_listed(const struct target* target) {
  const char* list = getenv("ZARR_NETCDF_PATHS"); /* NOLINT(concurrency-mt-unsafe) */
  if (list == NULL) return false;
  const char* name = target->name;
  while (starts_with(name, "./")) name += 2;
  char folder[PATH_MAX];
  const bool is_relative =
      target->place == on_disk && name[0] != '/' && getcwd(folder, sizeof folder) != NULL;
  char path[2 * PATH_MAX];
  (void)snprintf(path, sizeof path, "%s%s%s", is_relative ? folder : "", is_relative ? "/" : "", name);

  while (*list != '\0') {
    size_t length = strcspn(list, ":");
    if (place_of(list) != on_disk && starts_with(list + length, "://"))
      length += 1 + strcspn(list + length + 1, ":");
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%.*s", (int)length, list);
    if (length > 0 && matches(pattern, path)) return true;
    list += length + (list[length] == ':');
  }
  return false;
}

static bool is_named_as_store(const struct target* target) {
  return target->wish == wants_zarr || ends_with(target->name, ".zarr");
}

static bool is_remote_store(struct target* target) {
  drop_temporary_ending(target->name);
  const char* name = target->name;
  if (is_named_as_store(target)) return true;
  static const char* const endings[] = {".nc", ".nc3", ".nc4", ".cdf", ".netcdf", ".h5", ".hdf5"};
  for (size_t i = 0; i < sizeof endings / sizeof *endings; ++i) {
    if (ends_with(name, endings[i])) return target->place == in_bucket && is_listed(target);
  }
  return target->place == in_bucket || strstr(name, ".zarr/") != NULL;
}

const char* trimmed(const char* path) {
  while (path != NULL && *path != '\0' && (unsigned char)*path <= ' ') ++path;
  return path;
}

bool opens_store(const char* path) {
  struct target target;
  if (!parse(path, &target)) return false;
  if (target.place != on_disk) return is_remote_store(&target);
  struct stat status;
  if (stat(target.name, &status) != 0) {
    /* The temporary store for "x.zarr/" lies beside it, and not where its name says. */
    return strstr(target.name, "/.pid") != NULL ? creates_store(path) : is_named_as_store(&target);
  }
  if (S_ISREG(status.st_mode)) return is_zip_archive(target.name);
  return S_ISDIR(status.st_mode) && (is_named_as_store(&target) || holds_zarr(target.name));
}

bool creates_store(const char* path) {
  struct target target;
  if (!parse(path, &target)) return false;
  if (target.place != on_disk) return is_remote_store(&target);
  drop_temporary_ending(target.name);
  struct stat status;
  if (stat(target.name, &status) == 0 && !S_ISREG(status.st_mode)) {
    if (!S_ISDIR(status.st_mode)) return false; /* such as /dev/null */
    if (holds_zarr(target.name)) return true;
  }
  return is_named_as_store(&target) || is_listed(&target);
}

bool asks_for_netcdf(const char* path) {
  return strstr(path, "://") != NULL && wish_of(path + strcspn(path, "#")) == wants_netcdf;
}

bool may_be_served_store(const char* path) {
  struct target target;
  return parse(path, &target) && target.place == on_web;
}
