/* For each line on stdin, reads a 3-D float32 array whole, and prints the seconds and the sum: read STORE */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zarr.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void check(zarr_status status) {
  if (status == ZARR_OK) return;
  fprintf(stderr, "%s\n", zarr_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  char line[16];
  while (argc == 2 && fgets(line, sizeof line, stdin) != NULL) {
    zarr_store* store = NULL;
    zarr_array* array = NULL;
    int64_t origin[3] = {0}, shape[3];
    const double start = now();
    check(zarr_store_open(argv[1], "r", NULL, &store));
    check(zarr_array_open(store, "", &array));
    check(zarr_array_shape(array, 3, shape));
    const size_t count = (size_t)(shape[0] * shape[1] * shape[2]);
    float* values = malloc(count * sizeof(float));
    if (values == NULL) return 1;
    check(zarr_array_read(array, 3, origin, shape, ZARR_FLOAT32, values, count * sizeof(float)));
    check(zarr_array_close(array));
    check(zarr_store_close(store));
    const double seconds = now() - start;

    double sum = 0;
    for (size_t i = 0; i < count; ++i) sum += values[i];
    free(values);
    printf("%.6f %.17g\n", seconds, sum);
    fflush(stdout);
  }
  return argc != 2;
}
