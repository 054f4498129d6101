/* Each rank writes its band of latitudes. Run it again, on any number of ranks, and it goes on. */
#include <stdio.h>
#include <zarr_mpi.h>

static const char *const declaration =
    "{\"dimensions\": {\"time\": {\"grows\": true},"
    "                  \"lat\": {\"length\": 180, \"chunk\": 50}, \"lon\": 360},"
    " \"coordinates\": {"
    "   \"time\": {\"type\": \"float64\", \"attributes\": {\"units\": \"days since 2001-01-01\"}}},"
    " \"variables\": {\"rain\": {\"type\": \"float32\", \"dimensions\": [\"time\", \"lat\", \"lon\"]}}}";

int main(int argc, char **argv) {
  static double rain[180 * 360];
  int rank, ranks, threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const int64_t start[] = {180 * rank / ranks, 0}, count[] = {180 * (rank + 1) / ranks - start[0], 360};
  const size_t cells = (size_t)(count[0] * count[1]);

  zarr_store *store = NULL;
  zarr_schema *schema = NULL;
  zarr_mpi_part *band = NULL;
  zarr_dataset *out = NULL;
  int64_t day = 0;
  int failed = zarr_schema_from_json(declaration, &schema) || zarr_mpi_part_new(2, &band) ||
               zarr_mpi_part_add_box(band, start, count) ||
               zarr_mpi_store_open(comm, argc > 1 ? argv[1] : "rain.zarr", "a", NULL, &store) ||
               zarr_mpi_dataset_open_or_create(comm, store, "", schema, &out) ||
               zarr_dataset_steps(out, &day);
  for (; !failed && day < 5; ++day) {
    for (size_t i = 0; i < cells; ++i) rain[i] = (double)(day + start[0] * 360 + (int64_t)i);
    failed = zarr_mpi_dataset_begin_step(comm, out, (double)day + 0.5) ||
             zarr_mpi_dataset_write(comm, out, "rain", band, ZARR_FLOAT64, rain, cells * sizeof *rain) ||
             zarr_mpi_dataset_commit(comm, out);
  }
  if (failed && rank == 0) fprintf(stderr, "%s\n", zarr_last_error());
  zarr_mpi_part_free(band);
  zarr_schema_free(schema);
  failed |= zarr_mpi_dataset_close(comm, out);
  failed |= zarr_mpi_store_close(comm, store);
  MPI_Finalize();
  return failed;
}
