/* Creates a small array, writes it, and reads one row back. */
#include <stdio.h>
#include <zarr.h>

int main(int argc, char **argv) {
  const int64_t shape[] = {2, 3}, origin[] = {0, 0}, start[] = {1, 0}, count[] = {1, 3};
  const float values[2][3] = {{1, 2, 3}, {4, 5, 6}};
  float row[3] = {0};
  zarr_store *store = NULL;
  zarr_builder *builder = NULL;
  zarr_array *array = NULL;

  /* ZARR_OK is 0, so the first call that fails ends the chain. */
  int failed = zarr_store_open(argc > 1 ? argv[1] : "quickstart.zarr", "w", NULL, &store) ||
               zarr_builder_new(ZARR_FLOAT32, 2, shape, &builder) ||
               zarr_array_create(store, "values", builder, &array) ||
               zarr_array_write(array, 2, origin, shape, ZARR_FLOAT32, values, sizeof values) ||
               zarr_array_read(array, 2, start, count, ZARR_FLOAT32, row, sizeof row);
  zarr_builder_free(builder);
  failed |= zarr_array_close(array);
  failed |= zarr_store_close(store);

  if (failed) fprintf(stderr, "%s\n", zarr_last_error());
  if (!failed) printf("row 1 is %g %g %g\n", row[0], row[1], row[2]);
  return failed || row[0] != 4 || row[1] != 5 || row[2] != 6;
}
