/* A model's time loop without its arithmetic. It makes every step visible, reads all values back, and prints
 * what the writing cost, as JSON.
 *
 *   cc -O2 time_loop.c $(pkg-config --cflags --libs zarr netcdf) -lm -o time_loop
 *   ./time_loop libzarr|netcdf|append|ragged NEW_PATH [NAME=VALUE...]
 *
 * The writers `append` and `ragged` add one short row in each step to a plain or a ragged array of libzarr's.
 *
 *   grid=small     40 fields of 48 x 96, for 300 steps. This is the default.
 *   grid=large     40 fields of 180 x 360 and 3 of 20 levels, for 20 steps
 *   grid=station   10 series over time alone, for 300 steps
 *   steps=N        another number of steps
 *   fields=N       another number of fields without levels, or of series
 *   codec=NAME     `default`, `none` or any other of libzarr's; for netCDF `deflate`, at level 1 with shuffle
 *   pieces=KIND    libzarr gets each field `whole`, by `levels`, or in 4 x 4 `tiles`
 *   idle=N         libzarr's store also holds so many variables in other groups
 *   sync=0         the writer `netcdf` never calls nc_sync
 *   check=0        reads nothing back, so that a profile shows only the writing
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <ftw.h>
#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zarr.h>

enum { LEVELS = 20, TILES = 4, ROW_LENGTH = 20, IDLE_PER_GROUP = 100, INPUT_OFFSETS = 1000003 };

static const char time_units[] = "days since 2000-01-01";

typedef struct {
  const char *path, *codec, *pieces;
  const char* group; /* that of the dataset in libzarr's store */
  int steps, idle, syncs;
  int fields; /* with those that have levels, which come last */
  int level_fields;
  int ny, nx;   /* both 1 for a station */
  float* input; /* each field of each step is a window of this */
  double step_seconds;
} Run;

typedef struct {
  char name[16];
  int rank, levels;
  const char* dimensions[4];
  size_t shape[4]; /* of one step */
  size_t bytes;
} Field;

static void require(int condition, const char* complaint) {
  if (condition) return;
  fprintf(stderr, "time_loop: %s\n", complaint);
  exit(1);
}

static void check(zarr_status status) {
  if (status != ZARR_OK) require(0, zarr_last_error());
}

static void check_netcdf(int status) {
  if (status != NC_NOERR) require(0, nc_strerror(status));
}

static void* allocate(size_t bytes) {
  void* memory = malloc(bytes);
  require(memory != NULL, "out of memory");
  return memory;
}

static int same(const char* a, const char* b) { return strcmp(a, b) == 0; }

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The input */

static Field field_of(const Run* run, int number) {
  Field field = {.rank = 1, .levels = 1, .dimensions = {"time"}, .shape = {1}};
  snprintf(field.name, sizeof field.name, "v%d", number);
  if (number >= run->fields - run->level_fields) {
    field.levels = LEVELS;
    field.dimensions[field.rank] = "level";
    field.shape[field.rank++] = LEVELS;
  }
  if (run->nx > 1) {
    field.dimensions[field.rank] = "y";
    field.shape[field.rank++] = (size_t)run->ny;
    field.dimensions[field.rank] = "x";
    field.shape[field.rank++] = (size_t)run->nx;
  }
  field.bytes = sizeof(float) * (size_t)field.levels * (size_t)run->ny * (size_t)run->nx;
  return field;
}

/* Smooth, with noise in the low bits. It is periodic along x, so that a window may start anywhere. */
static float* make_input(const Run* run) {
  const size_t count = INPUT_OFFSETS + (size_t)LEVELS * (size_t)run->ny * (size_t)run->nx;
  float* input = allocate(count * sizeof *input);
  uint32_t random = 1;
  for (size_t i = 0; i < count; ++i) {
    const double turns = (double)i / run->nx;
    random = random * 1664525U + 1013904223U;
    const double noise = (double)(random >> 8) / (1 << 24);
    input[i] = (float)(280 + 20 * sin(3 * turns / run->ny) + 5 * cos(2 * M_PI * turns) + 0.05 * noise);
  }
  return input;
}

static const float* values_of(const Run* run, int step, int field) {
  return run->input + ((int64_t)step * run->fields + field) * 7919 % INPUT_OFFSETS;
}

static void compare(const Run* run, int step, int field, const void* found, size_t bytes) {
  require(memcmp(found, values_of(run, step, field), bytes) == 0, "the stored values are wrong");
}

/* A dataset of libzarr's */

/* Declares the fields in the group at `path`. */
static void create_dataset(const Run* run, zarr_store* store, const char* path, zarr_dataset** out) {
  zarr_schema* schema = NULL;
  check(zarr_schema_new(&schema));
  if (!same(run->codec, "default")) check(zarr_schema_set_codec(schema, "", run->codec));
  check(zarr_schema_add_dimension(schema, "time", ZARR_GROWING, 0));
  check(zarr_schema_add_time(schema, "time", time_units, "standard"));
  check(zarr_schema_add_dimension(schema, "level", LEVELS, 0));
  check(zarr_schema_add_dimension(schema, "y", run->ny, 0));
  check(zarr_schema_add_dimension(schema, "x", run->nx, 0));
  for (int number = 0; number < run->fields; ++number) {
    const Field field = field_of(run, number);
    check(zarr_schema_add_variable(schema, field.name, ZARR_FLOAT32, field.rank, field.dimensions));
  }
  check(zarr_dataset_create(store, path, schema, out));
  zarr_schema_free(schema);
}

static void create_idle_groups(const Run* run, zarr_store* store) {
  Run idle = *run;
  idle.level_fields = 0;
  for (int done = 0; done < run->idle; done += IDLE_PER_GROUP) {
    char path[32];
    snprintf(path, sizeof path, "idle%d", done);
    idle.fields = run->idle - done < IDLE_PER_GROUP ? run->idle - done : IDLE_PER_GROUP;
    zarr_dataset* dataset = NULL;
    create_dataset(&idle, store, path, &dataset);
    check(zarr_dataset_close(dataset));
  }
}

static void write_levels(zarr_dataset* out, const Field* field, const float* values) {
  const size_t bytes = field->bytes / LEVELS;
  zarr_labels* labels = NULL;
  check(zarr_labels_new(&labels));
  for (int level = 0; level < LEVELS; ++level, values += bytes / sizeof *values) {
    check(zarr_labels_set_positions(labels, "level", level, 1, 1));
    check(zarr_dataset_write(out, field->name, labels, ZARR_FLOAT32, values, bytes));
  }
  zarr_labels_free(labels);
}

static void write_tiles(const Run* run, zarr_dataset* out, const Field* field, const float* values) {
  const int64_t shape[] = {field->levels, run->ny / TILES, run->nx / TILES};
  const int64_t value_bytes = sizeof *values, line_bytes = value_bytes * run->nx;
  const int64_t strides[] = {line_bytes * run->ny, line_bytes, value_bytes};
  zarr_labels* labels = NULL;
  check(zarr_labels_new(&labels));
  for (int64_t y = 0; y < run->ny; y += shape[1]) {
    for (int64_t x = 0; x < run->nx; x += shape[2]) {
      check(zarr_labels_set_positions(labels, "y", y, shape[1], 1));
      check(zarr_labels_set_positions(labels, "x", x, shape[2], 1));
      check(zarr_labels_set_memory_layout(labels, 3, shape, strides, y * line_bytes + x * value_bytes));
      check(zarr_dataset_write(out, field->name, labels, ZARR_FLOAT32, values, field->bytes));
    }
  }
  zarr_labels_free(labels);
}

static void write_dataset(Run* run) {
  zarr_store* store = NULL;
  zarr_dataset* out = NULL;
  check(zarr_store_open(run->path, "w", NULL, &store));
  create_idle_groups(run, store);
  create_dataset(run, store, run->group, &out);
  const double began = now();
  for (int step = 0; step < run->steps; ++step) {
    check(zarr_dataset_begin_step(out, step));
    for (int number = 0; number < run->fields; ++number) {
      const Field field = field_of(run, number);
      const float* values = values_of(run, step, number);
      if (same(run->pieces, "tiles") && field.rank > 1) {
        write_tiles(run, out, &field, values);
      } else if (same(run->pieces, "levels") && field.levels > 1) {
        write_levels(out, &field, values);
      } else {
        check(zarr_dataset_write(out, field.name, NULL, ZARR_FLOAT32, values, field.bytes));
      }
    }
    check(zarr_dataset_commit(out));
  }
  run->step_seconds = now() - began;
  check(zarr_dataset_close(out));
  check(zarr_store_close(store));
}

static void verify_dataset(const Run* run, zarr_store* store, void* buffer) {
  zarr_dataset* in = NULL;
  zarr_labels* labels = NULL;
  check(zarr_dataset_open(store, run->group, &in));
  check(zarr_labels_new(&labels));
  for (int step = 0; step < run->steps; ++step) {
    const double time = step;
    check(zarr_labels_set_numbers(labels, "time", 1, ZARR_FLOAT64, &time));
    for (int number = 0; number < run->fields; ++number) {
      const Field field = field_of(run, number);
      check(zarr_dataset_read(in, field.name, labels, ZARR_FLOAT32, buffer, field.bytes));
      compare(run, step, number, buffer, field.bytes);
    }
  }
  zarr_labels_free(labels);
  check(zarr_dataset_close(in));
}

/* A plain and a ragged array of libzarr's */

static const size_t row_bytes = ROW_LENGTH * sizeof(float);

static void write_appends(Run* run) {
  zarr_store* store = NULL;
  zarr_builder* builder = NULL;
  zarr_array* out = NULL;
  check(zarr_store_open(run->path, "w", NULL, &store));
  check(zarr_builder_new(ZARR_FLOAT32, 2, (int64_t[]){0, ROW_LENGTH}, &builder));
  check(zarr_array_create(store, "", builder, &out));
  zarr_builder_free(builder);
  const double began = now();
  for (int step = 0; step < run->steps; ++step) {
    check(zarr_array_append(out, 0, 1, ZARR_FLOAT32, values_of(run, step, 0), row_bytes));
  }
  run->step_seconds = now() - began;
  check(zarr_array_close(out));
  check(zarr_store_close(store));
}

static void verify_appends(const Run* run, zarr_store* store, void* buffer) {
  zarr_array* in = NULL;
  check(zarr_array_open(store, "", &in));
  for (int step = 0; step < run->steps; ++step) {
    const int64_t start[] = {step, 0}, count[] = {1, ROW_LENGTH};
    check(zarr_array_read(in, 2, start, count, ZARR_FLOAT32, buffer, row_bytes));
    compare(run, step, 0, buffer, row_bytes);
  }
  check(zarr_array_close(in));
}

static int64_t ragged_length(int step) { return 1 + step % ROW_LENGTH; }

static void write_ragged(Run* run) {
  const zarr_dtype type = ZARR_FLOAT32;
  zarr_store* store = NULL;
  zarr_ragged* out = NULL;
  check(zarr_store_open(run->path, "w", NULL, &store));
  check(zarr_ragged_create(store, "", 1, NULL, &type, NULL, &out));
  const double began = now();
  for (int step = 0; step < run->steps; ++step) {
    const int64_t offsets[] = {0, ragged_length(step)};
    const void* values = values_of(run, step, 0);
    const size_t bytes = (size_t)offsets[1] * sizeof(float);
    check(zarr_ragged_append(out, 1, offsets, 1, &type, &values, &bytes));
  }
  run->step_seconds = now() - began;
  check(zarr_ragged_close(out));
  check(zarr_store_close(store));
}

static void verify_ragged(const Run* run, zarr_store* store, void* buffer) {
  zarr_ragged* in = NULL;
  check(zarr_ragged_open(store, "", &in));
  for (int step = 0; step < run->steps; ++step) {
    const size_t bytes = (size_t)ragged_length(step) * sizeof(float);
    check(zarr_ragged_read(in, "", step, 1, ZARR_FLOAT32, buffer, bytes));
    compare(run, step, 0, buffer, bytes);
  }
  check(zarr_ragged_close(in));
}

/* netCDF-4, which numbers its variables in order: the fields, and then the time */

static int create_netcdf(const Run* run) {
  const int deflates = same(run->codec, "deflate");
  require(deflates || same(run->codec, "none") || same(run->codec, "default"), "netCDF lacks this codec");
  int file = 0, time = 0, id = 0;
  check_netcdf(nc_create(run->path, NC_NETCDF4, &file));
  check_netcdf(nc_def_dim(file, "time", NC_UNLIMITED, &time));
  check_netcdf(nc_def_dim(file, "level", LEVELS, &id));
  check_netcdf(nc_def_dim(file, "y", (size_t)run->ny, &id));
  check_netcdf(nc_def_dim(file, "x", (size_t)run->nx, &id));
  for (int number = 0; number < run->fields; ++number) {
    const Field field = field_of(run, number);
    int dimensions[4] = {0};
    for (int axis = 0; axis < field.rank; ++axis) {
      check_netcdf(nc_inq_dimid(file, field.dimensions[axis], &dimensions[axis]));
    }
    check_netcdf(nc_def_var(file, field.name, NC_FLOAT, field.rank, dimensions, &id));
    if (deflates) check_netcdf(nc_def_var_deflate(file, id, 1, 1, 1));
  }
  check_netcdf(nc_def_var(file, "time", NC_DOUBLE, 1, &time, &id));
  check_netcdf(nc_put_att_text(file, id, "units", strlen(time_units), time_units));
  check_netcdf(nc_enddef(file));
  return file;
}

static void write_netcdf(Run* run) {
  const int file = create_netcdf(run);
  const double began = now();
  for (int step = 0; step < run->steps; ++step) {
    const size_t start[4] = {(size_t)step};
    const double time = step;
    check_netcdf(nc_put_var1_double(file, run->fields, start, &time));
    for (int number = 0; number < run->fields; ++number) {
      const Field field = field_of(run, number);
      check_netcdf(nc_put_vara_float(file, number, start, field.shape, values_of(run, step, number)));
    }
    if (run->syncs) check_netcdf(nc_sync(file));
  }
  run->step_seconds = now() - began;
  check_netcdf(nc_close(file));
}

static void verify_netcdf(const Run* run, void* buffer) {
  int file = 0;
  check_netcdf(nc_open(run->path, NC_NOWRITE, &file));
  for (int number = 0; number < run->fields; ++number) {
    const Field field = field_of(run, number);
    for (int step = 0; step < run->steps; ++step) {
      const size_t start[4] = {(size_t)step};
      check_netcdf(nc_get_vara_float(file, number, start, field.shape, buffer));
      compare(run, step, number, buffer, field.bytes);
    }
  }
  check_netcdf(nc_close(file));
}

/* The measuring */

static const struct Writer {
  const char* name;
  void (*write)(Run*);
  void (*verify_store)(const Run*, zarr_store*, void*); /* NULL for netCDF */
} writers[] = {{"libzarr", write_dataset, verify_dataset},
               {"append", write_appends, verify_appends},
               {"ragged", write_ragged, verify_ragged},
               {"netcdf", write_netcdf, NULL}};

static void verify(const Run* run, const struct Writer* writer) {
  void* buffer = allocate(field_of(run, run->fields - 1).bytes + row_bytes);
  if (writer->verify_store) {
    zarr_store* store = NULL;
    check(zarr_store_open(run->path, "r", NULL, &store));
    writer->verify_store(run, store, buffer);
    check(zarr_store_close(store));
  } else {
    verify_netcdf(run, buffer);
  }
  free(buffer);
}

/* Reads one of the counters that Linux keeps for this process. */
static long long counter(const char* path, const char* name) {
  FILE* file = fopen(path, "r");
  require(file != NULL, "Linux's /proc is needed");
  char line[256];
  long long value = -1;
  while (value < 0 && fgets(line, sizeof line, file)) {
    if (strncmp(line, name, strlen(name)) == 0) value = strtoll(line + strlen(name), NULL, 10);
  }
  fclose(file);
  require(value >= 0, "Linux's /proc lacks a counter");
  return value;
}

static long long stored_entries, stored_bytes;

static int count_entry(const char* path, const struct stat* status, int kind, struct FTW* place) {
  (void)path, (void)place;
  ++stored_entries;
  if (kind == FTW_F) stored_bytes += status->st_size;
  return 0;
}

/* Gets the value of NAME=VALUE, and takes it off the command line. */
static const char* take_setting(char** arguments, const char* name, const char* absent) {
  const size_t length = strlen(name);
  for (; *arguments; ++arguments) {
    char* word = *arguments;
    if (strncmp(word, name, length) != 0 || word[length] != '=') continue;
    word[0] = '\0';
    return word + length + 1;
  }
  return absent;
}

static int take_number(char** arguments, const char* name, int absent) {
  const char* text = take_setting(arguments, name, NULL);
  return text ? (int)strtol(text, NULL, 10) : absent;
}

static Run take_run(const char* path, char** settings) {
  const char* grid = take_setting(settings, "grid", "small");
  Run run = {.steps = 300, .fields = 40, .ny = 48, .nx = 96};
  if (same(grid, "large")) {
    run = (Run){.steps = 20, .fields = 40, .level_fields = 3, .ny = 180, .nx = 360};
  } else if (same(grid, "station")) {
    run = (Run){.steps = 300, .fields = 10, .ny = 1, .nx = 1};
  } else {
    require(same(grid, "small"), "the grid is small, large or station");
  }
  run.path = path;
  run.group = same(grid, "station") ? "station" : "";
  run.steps = take_number(settings, "steps", run.steps);
  run.fields = take_number(settings, "fields", run.fields) + run.level_fields;
  run.syncs = take_number(settings, "sync", 1);
  run.idle = take_number(settings, "idle", 0);
  run.codec = take_setting(settings, "codec", "default");
  run.pieces = take_setting(settings, "pieces", "whole");
  require(run.steps > 0 && run.fields > 0, "there must be steps and fields");
  require(same(run.pieces, "whole") || same(run.pieces, "levels") || same(run.pieces, "tiles"),
          "the pieces are whole, levels or tiles");
  return run;
}

int main(int argc, char** argv) {
  const struct Writer* writer = NULL;
  for (size_t i = 0; argc > 2 && i < sizeof writers / sizeof *writers; ++i) {
    if (same(argv[1], writers[i].name)) writer = &writers[i];
  }
  require(writer != NULL, "usage: time_loop libzarr|netcdf|append|ragged NEW_PATH [NAME=VALUE...]");
  Run run = take_run(argv[2], argv + 3);
  const int checks = take_number(argv + 3, "check", 1);
  for (int i = 3; i < argc; ++i) require(argv[i][0] == '\0', "a setting is unknown, or given twice");
  require(access(run.path, F_OK) != 0, "the path exists, and deleting it would be timed; give a new one");
  run.input = make_input(&run);

  const long long resident_kib = counter("/proc/self/status", "VmRSS:");
  const double began = now();
  writer->write(&run);
  const double seconds = now() - began;
  const long long peak_bytes = 1024 * (counter("/proc/self/status", "VmHWM:") - resident_kib);
  const long long written_bytes = counter("/proc/self/io", "wchar:");

  if (checks) verify(&run, writer);
  require(nftw(run.path, count_entry, 16, FTW_PHYS) == 0, "cannot list the output");
  printf(
      "{\"seconds\": %.4f, \"ms_per_step\": %.4f, \"peak_bytes\": %lld, \"written_bytes\": %lld, "
      "\"stored_bytes\": %lld, \"files_and_folders\": %lld}\n",
      seconds, 1000 * run.step_seconds / run.steps, peak_bytes, written_bytes, stored_bytes, stored_entries);
  free(run.input);
  return 0;
}
