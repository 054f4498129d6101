/* A model's time loop. Run it again, even after a kill, and it goes on where it stopped. */
#include <stdio.h>
#include <zarr.h>

static const char *const declaration =
    "{\"attributes\": {\"Conventions\": \"CF-1.11\"},"
    " \"dimensions\": {\"time\": {\"grows\": true}, \"depth\": 3},"
    " \"coordinates\": {"
    "   \"time\": {\"type\": \"float64\", \"attributes\": {\"units\": \"days since 2001-01-01\"}},"
    "   \"depth\": {\"type\": \"float32\", \"values\": [5, 50, 500]}},"
    " \"variables\": {"
    "   \"salinity\": {\"type\": \"float32\", \"dimensions\": [\"time\", \"depth\"], \"keep_bits\": 12}}}";

int main(int argc, char **argv) {
  zarr_store *store = NULL;
  zarr_schema *schema = NULL;
  zarr_dataset *out = NULL;
  int64_t day = 0;
  int failed = zarr_store_open(argc > 1 ? argv[1] : "ocean.zarr", "a", NULL, &store) ||
               zarr_schema_from_json(declaration, &schema) ||
               zarr_dataset_open_or_create(store, "", schema, &out) || zarr_dataset_steps(out, &day);
  for (; !failed && day < 30; ++day) {
    const double salinity[3] = {34 + 0.01 * (double)day, 34.5, 35};
    failed = zarr_dataset_begin_step(out, (double)day + 0.5) ||
             zarr_dataset_write(out, "salinity", NULL, ZARR_FLOAT64, salinity, sizeof salinity) ||
             zarr_dataset_commit(out);
  }
  if (failed) fprintf(stderr, "%s\n", zarr_last_error());
  zarr_schema_free(schema);
  failed |= zarr_dataset_close(out);
  failed |= zarr_store_close(store);
  return failed;
}
