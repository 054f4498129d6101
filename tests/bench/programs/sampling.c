/* Times a sample that feeds a monthly mean, beside a bare loop that adds floats into doubles:
 * sampling STORE LEVELS ROWS COLUMNS plain|halo|land STEPS
 *
 * The two take turns. It prints the best microseconds of each, and the peak of memory in KiB. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <zarr.h>

enum { STEPS_IN_A_TURN = 8 };

static void check(zarr_status status) {
  if (status == ZARR_OK) return;
  fprintf(stderr, "%s\n", zarr_last_error());
  _Exit(1);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

__attribute__((noinline)) static void add(double* restrict sums, const float* restrict values, int64_t rows,
                                          int64_t columns, int64_t stride) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < columns; ++i) sums[row * columns + i] += values[row * stride + i];
  }
}

static zarr_dataset* open_output(const char* path, const int64_t* shape) {
  const char* const dimensions[] = {"lev", "lat", "lon"};
  zarr_store* store = NULL;
  zarr_schema* schema = NULL;
  zarr_dataset* out = NULL;
  check(zarr_store_open(path, "w", NULL, &store));
  check(zarr_schema_new(&schema));
  for (int axis = 0; axis < 3; ++axis)
    check(zarr_schema_add_dimension(schema, dimensions[axis], shape[axis], 0));
  check(zarr_schema_add_time(schema, "time", "hours since 2001-01-01", "noleap"));
  check(zarr_schema_add_field(schema, "t", ZARR_FLOAT32, 3, dimensions));
  check(zarr_schema_add_stream(schema, "mon", "month"));
  check(zarr_schema_add_statistic(schema, "mon/t", "t", "mean"));
  check(zarr_dataset_create(store, "", schema, &out));
  zarr_schema_free(schema);
  check(zarr_store_close(store));
  return out;
}

int main(int argc, char** argv) {
  if (argc != 7) return 2;
  const int64_t shape[] = {strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10)};
  const int64_t steps = strtol(argv[6], NULL, 10), rows = shape[0] * shape[1];
  const int64_t stride = shape[2] + (strcmp(argv[5], "halo") == 0 ? 2 : 0);
  const int64_t strides[] = {4 * stride * shape[1], 4 * stride, 4};
  const size_t count = (size_t)(rows * stride);
  float* values = calloc(count, sizeof *values);
  double* sums = calloc(count, sizeof *sums);
  if (!values || !sums) abort();
  for (size_t i = 0; i < count; ++i) {
    const int is_land = strcmp(argv[5], "land") == 0 && (int64_t)i % stride < 3 * stride / 10;
    values[i] = is_land ? NAN : 280 + sinf((float)i);
  }
  zarr_dataset* out = open_output(argv[1], shape);

  double ours = INFINITY, bare = INFINITY;
  for (int64_t hour = 0; hour < steps;) {
    double spent = 0;
    for (int i = 0; i < STEPS_IN_A_TURN; ++i) {
      check(zarr_dataset_advance(out, (double)hour++, 0));
      const double start = microseconds();
      check(zarr_dataset_sample_strided(out, "t", 3, shape, strides, 0, ZARR_FLOAT32, values,
                                        count * sizeof *values));
      spent += microseconds() - start;
    }
    ours = fmin(ours, spent / STEPS_IN_A_TURN);
    spent = 0;
    for (int i = 0; i < STEPS_IN_A_TURN; ++i) {
      const double start = microseconds();
      add(sums, values, stride == shape[2] ? 1 : rows, stride == shape[2] ? rows * stride : shape[2], stride);
      spent += microseconds() - start;
    }
    bare = fmin(bare, spent / STEPS_IN_A_TURN);
  }
  check(zarr_dataset_close(out));

  /* The last cell is never land, and its mean is its value. */
  zarr_store* store = NULL;
  zarr_array* means = NULL;
  const int64_t last[] = {0, shape[0] - 1, shape[1] - 1, shape[2] - 1}, one[] = {1, 1, 1, 1};
  float mean = 0;
  check(zarr_store_open(argv[1], "r", NULL, &store));
  check(zarr_array_open(store, "mon/t", &means));
  check(zarr_array_read(means, 4, last, one, ZARR_FLOAT32, &mean, sizeof mean));
  check(zarr_array_close(means));
  check(zarr_store_close(store));
  const int is_right = mean == values[(rows - 1) * stride + shape[2] - 1] && sums[rows * shape[2] - 1] > 0;
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("[%g, %g, %ld]\n", ours, bare, usage.ru_maxrss);
  free(values);
  free(sums);
  return is_right ? 0 : 1;
}
