/* A model that knows only netCDF, and does what its input says, one word after another.
 *
 * Its file has the record variables time(time), time_bnds(time, nv), tas(time, y, x), count(time, y) and
 * mean(time), and y(y). A value depends only on its place and on the last `version`. The first call that
 * fails is printed, and ends the program with status 1. */
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <netcdf.h>
#include <netcdf_filter.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static int file;
static int version;
static char command[64];

static void check(int status) {
  if (status == NC_NOERR) return;
  printf("%s: %d: %s\n", command, status, nc_strerror(status));
  exit(1);
}

static const char* word(void) {
  static char words[4][1024];
  static int last;
  last = (last + 1) % 4;
  if (scanf("%1023s", words[last]) != 1) exit(2);
  return words[last];
}

static size_t number(void) { return strtoul(word(), NULL, 10); }

static int variable(const char* name) {
  int id = 0;
  check(nc_inq_varid(file, name, &id));
  return id;
}

static int define(const char* name, nc_type type, int rank, const int* dimensions, const char* units) {
  int id = 0;
  check(nc_def_var(file, name, type, rank, dimensions, &id));
  if (units) check(nc_put_att_text(file, id, "units", strlen(units), units));
  return id;
}

static void create(void) {
  const char* path = word();
  const size_t side = number();
  int time = 0, y = 0, x = 0, nv = 0;
  check(nc_create(path, NC_NETCDF4, &file));
  check(nc_def_dim(file, "time", NC_UNLIMITED, &time));
  check(nc_def_dim(file, "y", side, &y));
  check(nc_def_dim(file, "x", side, &x));
  check(nc_def_dim(file, "nv", 2, &nv));
  check(nc_put_att_text(file, define("time", NC_DOUBLE, 1, &time, "days since 2001-01-01"), "bounds", 9,
                        "time_bnds"));
  define("time_bnds", NC_DOUBLE, 2, (int[]){time, nv}, NULL);
  check(nc_put_att_float(file, define("tas", NC_FLOAT, 3, (int[]){time, y, x}, "K"), "_FillValue", NC_FLOAT,
                         1, &(float){-999}));
  define("count", NC_INT, 2, (int[]){time, y}, NULL);
  define("mean", NC_DOUBLE, 1, &time, "K");
  define("y", NC_DOUBLE, 1, &y, "m");
}

/* Gives the number of values in one record, or in all of a variable without records. */
static size_t locate(int id, size_t record, size_t* start, size_t* count) {
  int rank = 0, time = 0, dimensions[3];
  size_t size = 1;
  check(nc_inq_dimid(file, "time", &time));
  check(nc_inq_var(file, id, NULL, NULL, &rank, dimensions, NULL));
  for (int axis = 0; axis < rank; ++axis) {
    start[axis] = dimensions[axis] == time ? record : 0;
    count[axis] = 1;
    if (dimensions[axis] != time) check(nc_inq_dimlen(file, dimensions[axis], &count[axis]));
    size *= count[axis];
  }
  return size;
}

static void put(const char* name, size_t record, int as_nan) {
  size_t start[3], count[3];
  const int id = variable(name);
  const size_t size = locate(id, record, start, count);
  double* values = malloc(size * sizeof *values);
  for (size_t i = 0; i < size; ++i) {
    values[i] = as_nan ? NAN : (double)record + 1000 * version + 1 / 3.0 + (double)i * 1.0001;
  }
  check(nc_put_vara_double(file, id, start, count, values));
  free(values);
}

static void put_records(void) {
  static const char* const names[] = {"time", "time_bnds", "tas", "count", "mean"};
  for (size_t record = number(), end = number(); record < end; ++record) {
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) put(names[i], record, 0);
  }
}

/* Adds the unlimited dimension "station", rain(time, station), and perhaps station(station). */
static void define_stations(void) {
  int station = 0;
  check(nc_def_dim(file, "station", NC_UNLIMITED, &station));
  if (number()) define("station", NC_INT, 1, &station, NULL);
  const int rain = define("rain", NC_FLOAT, 2, (int[]){0, station}, "mm");
  check(nc_def_var_chunking(file, rain, NC_CHUNKED, (size_t[]){1, 100}));
}

static void put_rain(void) {
  const size_t record = number(), count = number();
  float* values = calloc(count, sizeof *values);
  check(nc_put_vara_float(file, variable("rain"), (size_t[]){record, 0}, (size_t[]){1, count}, values));
  free(values);
}

static void put_missing_tas(void) {
  size_t start[3], count[3];
  const size_t size = locate(variable("tas"), number(), start, count);
  float* values = malloc(size * sizeof *values);
  for (size_t i = 0; i < size; ++i) values[i] = -999;
  check(nc_put_vara_float(file, variable("tas"), start, count, values));
  free(values);
}

static void print_first_value(void) {
  const int id = variable(word());
  double value = 0;
  check(nc_get_var1_double(file, id, (size_t[]){number(), 0, 0}, &value));
  printf("%.2f\n", value);
}

static void print_bytes_written(void) {
  char line[128];
  FILE* counts = fopen("/proc/self/io", "r");
  if (!counts) exit(2);
  while (fgets(line, sizeof line, counts)) {
    if (strncmp(line, "wchar: ", 7) == 0) fputs(line + 7, stdout);
  }
  fclose(counts);
}

/* Writing beyond this size then fails, as on a full disk. */
static void limit_file_size(void) {
  const rlim_t bytes = number();
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
}

static int is(const char* name) { return strcmp(command, name) == 0; }

static void obey(void) {
  if (is("create")) { /* PATH SIDE */
    create();
  } else if (is("open") || is("append")) { /* PATH */
    check(nc_open(word(), is("open") ? NC_NOWRITE : NC_WRITE, &file));
  } else if (is("define")) { /* NAME, like tas */
    define(word(), NC_FLOAT, 3, (int[]){0, 1, 2}, "1");
  } else if (is("attribute")) { /* VARIABLE or "/", NAME TEXT */
    const char *owner = word(), *name = word(), *text = word();
    check(nc_put_att_text(file, *owner == '/' ? NC_GLOBAL : variable(owner), name, strlen(text), text));
  } else if (is("deflate")) { /* LEVEL */
    check(nc_def_var_deflate(file, variable("tas"), 1, 1, (int)number()));
  } else if (is("zstd")) { /* LEVEL */
    check(nc_def_var_zstandard(file, variable("tas"), (int)number()));
  } else if (is("chunks")) { /* TIME Y X */
    size_t chunks[3];
    for (int axis = 0; axis < 3; ++axis) chunks[axis] = number();
    check(nc_def_var_chunking(file, variable("tas"), NC_CHUNKED, chunks));
  } else if (is("put") || is("nan")) { /* VARIABLE RECORD */
    const char* name = word();
    put(name, number(), is("nan"));
  } else if (is("missing")) { /* RECORD of tas */
    put_missing_tas();
  } else if (is("stations")) { /* 1 for a coordinate, or 0 */
    define_stations();
  } else if (is("rain")) { /* RECORD STATIONS */
    put_rain();
  } else if (is("records")) { /* FIRST END */
    put_records();
  } else if (is("version")) { /* NUMBER */
    version = (int)number();
  } else if (is("get")) { /* VARIABLE RECORD */
    print_first_value();
  } else if (is("length")) {
    size_t length = 0;
    check(nc_inq_dimlen(file, 0, &length));
    printf("%zu\n", length);
  } else if (is("redef")) {
    check(nc_redef(file));
  } else if (is("enddef")) {
    check(nc_enddef(file));
  } else if (is("sync")) {
    check(nc_sync(file));
  } else if (is("close")) {
    check(nc_close(file));
  } else if (is("written")) {
    print_bytes_written();
  } else if (is("limit")) { /* BYTES */
    limit_file_size();
  } else if (is("traps")) {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  } else if (is("echo")) {
    puts(word());
  } else if (is("die")) {
    raise(SIGKILL);
  } else {
    exit(2);
  }
}

int main(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  while (scanf("%63s", command) == 1) obey();
  return 0;
}
