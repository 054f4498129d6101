/* Turns a year of daily maps into a time series for each tile of 10 x 10 points. */
#include <stdio.h>
#include <stdlib.h>
#include <zarr.h>

static void check(zarr_status status) {
  if (status == ZARR_OK) return;
  (void)fprintf(stderr, "%s\n", zarr_last_error());
  exit(1);
}

static zarr_store *make_maps(void) {
  static float days[365][20][40];
  const int64_t shape[] = {365, 20, 40}, map[] = {1, -1, -1}, origin[] = {0, 0, 0};
  const char *const names[] = {"time", "lat", "lon"};
  zarr_store *store = NULL;
  zarr_builder *builder = NULL;
  zarr_array *array = NULL;
  check(zarr_store_open("memory://", "w", NULL, &store));
  check(zarr_builder_new(ZARR_FLOAT32, 3, shape, &builder));
  check(zarr_builder_set_chunks(builder, 3, map));
  check(zarr_builder_set_dimension_names(builder, 3, names));
  check(zarr_array_create(store, "rain", builder, &array));
  check(zarr_array_write(array, 3, origin, shape, ZARR_FLOAT32, days, sizeof days));
  zarr_builder_free(builder);
  check(zarr_array_close(array));
  return store;
}

int main(int argc, char **argv) {
  zarr_store *maps = make_maps();
  zarr_copy *copy = NULL;
  char *plan = NULL;
  check(zarr_copy_new(maps, "", &copy));
  check(zarr_copy_set_target_url(copy, argc > 1 ? argv[1] : "series.zarr", NULL, ""));
  check(zarr_copy_set_dimension_chunk(copy, "time", -1));
  check(zarr_copy_set_dimension_chunk(copy, "lat", 10));
  check(zarr_copy_set_dimension_chunk(copy, "lon", 10));
  check(zarr_copy_set(copy, "max_memory", "256M"));
  check(zarr_copy_set(copy, "if_exists", "replace"));
  check(zarr_copy_plan(copy, &plan));
  printf("%s", plan);
  zarr_free(plan);
  check(zarr_copy_run(copy));
  zarr_copy_free(copy);
  check(zarr_store_close(maps));
  return 0;
}
