/* Stores train, validation and test splits, and reads random rows from forked workers, as a loader does.
 *
 *   cc splits.c $(pkg-config --cflags --libs zarr) -lm && ./a.out splits.zarr */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zarr.h>

enum { SPLITS = 3, FEATURES = 64, CLASSES = 10, CHUNK_ROWS = 256, WORKERS = 4, BATCHES = 50, BATCH = 32 };

typedef struct {
  const char *name;
  int64_t first_sample, rows;
} split;

static const split splits[SPLITS] = {{"train", 0, 16000}, {"validation", 16000, 2000}, {"test", 18000, 2000}};

/* Made-up data that any process can compute, so that workers can check what they read. */
static int32_t label_of(int64_t sample) { return (int32_t)(sample * 7 % CLASSES); }
static float feature_of(int64_t sample, int column) {
  return (float)(sample + column * label_of(sample)) / 8;
}

/* Tells whether a call succeeded, and prints why not. */
static int ok(zarr_status status) {
  if (status != ZARR_OK) fprintf(stderr, "splits: %s\n", zarr_last_error());
  return status == ZARR_OK;
}

/* Small chunks suit random rows. The split's group is created along with its first array. */
static int write_array(zarr_store *store, const split *part, const char *name, zarr_dtype type, int32_t rank,
                       const void *values, size_t bytes) {
  const int64_t origin[] = {0, 0}, shape[] = {part->rows, FEATURES}, chunks[] = {CHUNK_ROWS, FEATURES};
  const char *const dimensions[] = {"sample", "feature"};
  char path[64];
  snprintf(path, sizeof path, "%s/%s", part->name, name);
  zarr_builder *builder = NULL;
  zarr_array *array = NULL;
  const int good = ok(zarr_builder_new(type, rank, shape, &builder)) &&
                   ok(zarr_builder_set_chunks(builder, rank, chunks)) &&
                   ok(zarr_builder_set_dimension_names(builder, rank, dimensions)) &&
                   ok(zarr_array_create(store, path, builder, &array)) &&
                   ok(zarr_array_write(array, rank, origin, shape, type, values, bytes));
  zarr_builder_free(builder);
  return ok(zarr_array_close(array)) && good;
}

static int write_split(zarr_store *store, const split *part) {
  const size_t feature_bytes = part->rows * FEATURES * sizeof(float),
               label_bytes = part->rows * sizeof(int32_t);
  float *features = malloc(feature_bytes);
  int32_t *labels = malloc(label_bytes);
  int good = features && labels;
  if (!good) fprintf(stderr, "splits: out of memory\n");
  for (int64_t row = 0; good && row < part->rows; ++row) {
    labels[row] = label_of(part->first_sample + row);
    for (int i = 0; i < FEATURES; ++i) features[row * FEATURES + i] = feature_of(part->first_sample + row, i);
  }
  good = good && write_array(store, part, "features", ZARR_FLOAT32, 2, features, feature_bytes) &&
         write_array(store, part, "labels", ZARR_INT32, 1, labels, label_bytes);
  free(features);
  free(labels);
  return good;
}

static int write_splits(const char *path) {
  zarr_store *store = NULL;
  int good = ok(zarr_store_open(path, "w", NULL, &store));
  for (int i = 0; good && i < SPLITS; ++i) good = write_split(store, &splits[i]);
  return ok(zarr_store_close(store)) && good;
}

/* One call reads a whole batch. The rows may be in any order, and may repeat. */
static int read_rows(zarr_array *array, int32_t rank, const int64_t *rows, void *buffer, size_t bytes) {
  zarr_selection *selection = NULL;
  const int good = ok(zarr_selection_new(rank, &selection)) &&
                   ok(zarr_selection_set_indices(selection, 0, BATCH, rows)) &&
                   ok(zarr_array_read_selection(array, selection, ZARR_STORED, buffer, bytes));
  zarr_selection_free(selection);
  return good;
}

static int load_batches(const split *part, zarr_array *features, zarr_array *labels, uint32_t random) {
  for (int batch = 0; batch < BATCHES; ++batch) {
    int64_t rows[BATCH];
    float x[BATCH][FEATURES];
    int32_t y[BATCH];
    for (int i = 0; i < BATCH; ++i) {
      random = random * 1664525u + 1013904223u;
      rows[i] = (random >> 8) % part->rows;
    }
    if (!read_rows(features, 2, rows, x, sizeof x) || !read_rows(labels, 1, rows, y, sizeof y)) return 0;
    for (int i = 0; i < BATCH; ++i) {
      const int64_t sample = part->first_sample + rows[i];
      int same = y[i] == label_of(sample);
      for (int column = 0; column < FEATURES; ++column)
        same = same && x[i][column] == feature_of(sample, column);
      if (same) continue;
      fprintf(stderr, "splits: row %lld of %s is not what was written\n", (long long)rows[i], part->name);
      return 0;
    }
  }
  return 1;
}

static int open_array(zarr_store *store, const split *part, const char *name, zarr_array **out) {
  char path[64];
  snprintf(path, sizeof path, "%s/%s", part->name, name);
  return ok(zarr_array_open(store, path, out));
}

static int wait_for_workers(int count) {
  int good = 1;
  for (int status = 0; count > 0; --count) good = wait(&status) > 0 && status == 0 && good;
  if (!good) fprintf(stderr, "splits: a worker failed\n");
  return good;
}

/* The parent opens the arrays once. Each worker inherits the handles, and fills a cache of its own. */
static int load_split(const char *path, const split *part) {
  zarr_options *options = NULL;
  zarr_store *store = NULL;
  zarr_array *features = NULL, *labels = NULL;
  int good = ok(zarr_options_new(&options)) && ok(zarr_options_set(options, "cache_bytes", "64M")) &&
             ok(zarr_options_set(options, "threads", "1")) &&
             ok(zarr_store_open(path, "r", options, &store)) &&
             open_array(store, part, "features", &features) && open_array(store, part, "labels", &labels);
  zarr_options_free(options);

  int started = 0;
  pid_t child = 1;
  fflush(stdout); /* or each worker would print what is buffered again */
  while (good && started < WORKERS && (child = fork()) > 0) ++started;
  if (child < 0) perror("splits: fork");
  if (child == 0) {
    good = load_batches(part, features, labels, (uint32_t)started);
  } else {
    good = wait_for_workers(started) && started == WORKERS;
  }

  good = ok(zarr_array_close(features)) && good;
  good = ok(zarr_array_close(labels)) && good;
  good = ok(zarr_store_close(store)) && good;
  if (child == 0) exit(!good);
  return good;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: splits STORE\n");
    return 2;
  }
  if (!write_splits(argv[1])) return 1;
  for (int i = 0; i < SPLITS; ++i) {
    if (!load_split(argv[1], &splits[i])) return 1;
    printf("%-10s %5lld rows; %d workers read %d random ones, all as written\n", splits[i].name,
           (long long)splits[i].rows, WORKERS, WORKERS * BATCHES * BATCH);
  }
  return 0;
}
