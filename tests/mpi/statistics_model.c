/* A model with streams, which goes on from its own restart file: statistics_model STORE serial|mpi
 *
 * The restart file, STORE.restart, holds the number of the next step. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zarr_mpi.h>

enum { ROWS = 7, COLUMNS = 5, STEPS = 70, STEPS_BETWEEN_CHECKPOINTS = 9 };

static const char* const declaration =
    "{\"dimensions\": {\"y\": {\"length\": 7, \"chunk\": 4}, \"x\": 5},"
    " \"coordinates\": {\"time\": {\"type\": \"float64\", \"attributes\": {\"units\": \"days since "
    "2000-01-20\"}}},"
    " \"fields\": {\"t\": {\"type\": \"float64\", \"dimensions\": [\"y\", \"x\"]}},"
    " \"streams\": {"
    "   \"day\": {\"every\": \"day\", \"statistics\": {\"max\": {\"from\": \"t\", \"method\": \"maximum\"}}},"
    "   \"week\": {\"every\": \"7 days\", \"statistics\": {\"t\": {\"from\": \"t\", \"method\": \"point\"}}},"
    "   \"mon\": {\"every\": \"month\", \"statistics\": {"
    "     \"mean\": {\"from\": \"t\", \"method\": \"mean\"}, \"std\": {\"from\": \"t\", \"method\": \"std\"},"
    "     \"max\": {\"from\": \"day/max\", \"method\": \"mean\"}}}}}";

static MPI_Comm comm = MPI_COMM_NULL;
#define EITHER(name, ...) \
  check(comm == MPI_COMM_NULL ? zarr_##name(__VA_ARGS__) : zarr_mpi_##name(comm, __VA_ARGS__))

static void check(zarr_status status) {
  if (status == ZARR_OK) return;
  fprintf(stderr, "%s\n", zarr_last_error());
  _Exit(1);
}

static int read_restart(const char* path) {
  char text[16] = "0";
  FILE* file = fopen(path, "r");
  if (file && (!fgets(text, sizeof text, file) || fclose(file) != 0)) abort();
  return (int)strtol(text, NULL, 10);
}

static void write_restart(const char* path, int step) {
  char draft[4200];
  snprintf(draft, sizeof draft, "%s.new", path);
  FILE* file = fopen(draft, "w");
  if (!file || fprintf(file, "%d", step) < 0 || fclose(file) != 0 || rename(draft, path) != 0) abort();
}

/* The steps are uneven: two of a quarter of a day, and one of a half. */
static double time_of(int step) {
  const int day = step / 3;
  return day + 0.25 * (step % 3);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  int me = 0, ranks = 1;
  if (strcmp(argv[2], "mpi") == 0) {
    MPI_Init(&argc, &argv);
    comm = MPI_COMM_WORLD;
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &ranks);
  }
  char restart[4096];
  snprintf(restart, sizeof restart, "%s.restart", argv[1]);
  const int first_step = read_restart(restart);
  const int64_t start[] = {ROWS * me / ranks, 0}, count[] = {ROWS * (me + 1) / ranks - start[0], COLUMNS};
  zarr_store* store = NULL;
  zarr_schema* schema = NULL;
  zarr_dataset* out = NULL;
  zarr_mpi_part* part = NULL;
  check(zarr_mpi_part_new(2, &part));
  check(zarr_mpi_part_add_box(part, start, count));
  check(zarr_schema_from_json(declaration, &schema));
  EITHER(store_open, argv[1], "a", NULL, &store);
  EITHER(dataset_open_or_create, store, "", schema, &out);

  for (int step = first_step; step < STEPS; ++step) {
    double t[ROWS * COLUMNS];
    const size_t cells = (size_t)count[0] * COLUMNS;
    for (size_t i = 0; i < cells; ++i) {
      const double wave = sin(0.7 * step + (double)(start[0] * COLUMNS + (int64_t)i));
      t[i] = wave > 0.8 ? NAN : 280 + 9 * wave;
    }
    EITHER(dataset_advance, out, time_of(step), time_of(step + 1) - time_of(step));
    check(comm == MPI_COMM_NULL
              ? zarr_dataset_sample(out, "t", ZARR_FLOAT64, t, cells * sizeof *t)
              : zarr_mpi_dataset_sample(comm, out, "t", part, ZARR_FLOAT64, t, cells * sizeof *t));
    if ((step + 2) % STEPS_BETWEEN_CHECKPOINTS != 0) continue;
    EITHER(dataset_checkpoint, out, 3);
    if (me == 0) write_restart(restart, step + 1);
  }
  EITHER(dataset_end_periods, out);
  EITHER(dataset_close, out);
  EITHER(store_close, store);
  zarr_schema_free(schema);
  zarr_mpi_part_free(part);
  if (comm != MPI_COMM_NULL) MPI_Finalize();
  return 0;
}
