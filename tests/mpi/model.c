/* A model for the Python tests: model STORE write|read STEPS [WRITERS [the step in which to be killed]] */
#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zarr_mpi.h>

enum { NY = 23, NX = 31 };

static const char* const declaration =
    "{\"dimensions\": {\"time\": {\"grows\": true}, \"y\": {\"length\": 23, \"chunk\": 5},"
    "                  \"x\": {\"length\": 31, \"chunk\": 8}},"
    " \"coordinates\": {\"time\": {\"type\": \"float64\", \"attributes\": {\"units\": \"days since "
    "2001-01-01\"}}},"
    " \"variables\": {"
    "   \"plain\": {\"type\": \"float32\", \"dimensions\": [\"time\", \"y\", \"x\"]},"
    "   \"sharded\": {\"type\": \"int32\", \"dimensions\": [\"time\", \"y\", \"x\"], \"shards\": [1, 10, "
    "16]},"
    "   \"slow\": {\"type\": \"float64\", \"dimensions\": [\"time\", \"y\", \"x\"], \"chunks\": [2, 23, "
    "16]}}}";
static const char* const names[] = {"plain", "sharded", "slow"};

/* Uneven subdomains, by the number of ranks: y, x, rows, columns. */
static const int64_t boxes[4][4][4] = {{{0, 0, NY, NX}},
                                       {{0, 0, NY, 13}, {0, 13, NY, 18}},
                                       {{0, 0, 7, NX}, {0, 0, 0, 0}, {7, 0, 16, NX}},
                                       {{0, 0, 0, 0}, {0, 0, 12, 19}, {0, 19, 12, 12}, {12, 0, 11, NX}}};

static void check(zarr_status status) {
  if (status == ZARR_OK) return;
  fprintf(stderr, "%s: %s\n", zarr_status_name(status), zarr_last_error());
  MPI_Finalize();
  _Exit(1);
}

static double value_at(int64_t step, int64_t y, int64_t x) {
  return (double)(1 + 10000 * step + 100 * y + x);
}

/* With a halo. */
static double field[NY + 2][NX + 2];

static void run(zarr_store* store, const int64_t* box, int64_t steps, int64_t fatal_step) {
  zarr_schema* schema = NULL;
  zarr_dataset* out = NULL;
  zarr_mpi_part* part = NULL;
  int64_t step = 0;
  const int64_t strides[] = {sizeof field[0], sizeof(double)};
  check(zarr_schema_from_json(declaration, &schema));
  check(zarr_mpi_dataset_open_or_create(MPI_COMM_WORLD, store, "", schema, &out));
  check(zarr_mpi_part_new(2, &part));
  check(zarr_mpi_part_add_box(part, box, box + 2));
  check(zarr_mpi_part_set_memory_strides(part, 2, strides, strides[0] + strides[1]));
  for (check(zarr_dataset_steps(out, &step)); step < steps; ++step) {
    for (int64_t y = 0; y < box[2]; ++y) {
      for (int64_t x = 0; x < box[3]; ++x)
        field[y + 1][x + 1] = step == fatal_step ? -1 : value_at(step, box[0] + y, box[1] + x);
    }
    check(zarr_mpi_dataset_begin_step(MPI_COMM_WORLD, out, (double)step));
    for (int i = 0; i < 3; ++i)
      check(zarr_mpi_dataset_write(MPI_COMM_WORLD, out, names[i], part, ZARR_FLOAT64, field, sizeof field));
    if (step == fatal_step && box[0] > 0) raise(SIGKILL);
    check(zarr_mpi_dataset_commit(MPI_COMM_WORLD, out));
  }
  zarr_mpi_part_free(part);
  zarr_schema_free(schema);
  check(zarr_mpi_dataset_close(MPI_COMM_WORLD, out));
}

static int count_wrong(zarr_store* store, const int64_t* box, int64_t step) {
  const int64_t start[] = {step, box[0], box[1]}, count[] = {1, box[2], box[3]};
  static double found[NY * NX];
  zarr_dataset* in = NULL;
  zarr_mpi_part* part = NULL;
  int wrong = 0;
  check(zarr_mpi_dataset_open(MPI_COMM_WORLD, store, "", &in));
  check(zarr_mpi_part_new(3, &part));
  check(zarr_mpi_part_add_box(part, start, count));
  for (int i = 0; i < 3; ++i) {
    memset(found, 0, sizeof found);
    check(
        zarr_mpi_dataset_read(MPI_COMM_WORLD, in, names[i], part, ZARR_FLOAT64, found, 8 * box[2] * box[3]));
    for (int64_t at = 0; at < box[2] * box[3]; ++at)
      wrong += found[at] != value_at(step, box[0] + at / box[3], box[1] + at % box[3]);
  }
  zarr_mpi_part_free(part);
  check(zarr_mpi_dataset_close(MPI_COMM_WORLD, in));
  return wrong;
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 0, wrong = 0;
  zarr_store* store = NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc < 4 || ranks > 4) return 2;
  const int reads = strcmp(argv[2], "read") == 0;
  check(zarr_mpi_set_writers(MPI_COMM_WORLD, argc > 4 ? atoi(argv[4]) : 0));
  check(zarr_mpi_store_open(MPI_COMM_WORLD, argv[1], reads ? "r" : "a", NULL, &store));
  if (reads) wrong = count_wrong(store, boxes[ranks - 1][rank], atoi(argv[3]) - 1);
  if (!reads) run(store, boxes[ranks - 1][rank], atoi(argv[3]), argc > 5 ? atoi(argv[5]) : -1);
  check(zarr_mpi_store_close(MPI_COMM_WORLD, store));
  MPI_Finalize();
  return wrong > 0;
}
