/* A model that can be resumed: model STORE SCHEMA RUN STEPS FLUSH_EVERY [RESTART_STEP]
 *
 * Its values tell the run, the step and the cell apart. It prints how far it has come. */
#include <stdio.h>
#include <stdlib.h>
#include <zarr.h>

enum { CELLS = 12, DEPTHS = 2 };

static void check(zarr_status status) {
  if (status == ZARR_OK) return;
  fprintf(stderr, "%s: %s\n", zarr_status_name(status), zarr_last_error());
  exit(1);
}

static void report(const char* event, int64_t steps) {
  printf("%s %lld\n", event, (long long)steps);
  fflush(stdout);
}

static void write_step(zarr_dataset* out, int64_t run, int64_t step) {
  const double bounds[] = {(double)step, (double)step + 1};
  double field[CELLS];
  for (int cell = 0; cell < CELLS; ++cell) field[cell] = (double)(10000 * run + 100 * step + cell);
  check(zarr_dataset_begin_step(out, bounds[0] + 0.5));
  check(zarr_dataset_write(out, "time_bounds", NULL, ZARR_FLOAT64, bounds, sizeof bounds));
  check(zarr_dataset_write(out, "temperature", NULL, ZARR_FLOAT64, field, sizeof field));
  /* Each run leaves other gaps here, in which the values of an earlier run must not show. */
  if ((run + step) % 2 == 0) {
    check(zarr_dataset_write(out, "ocean/salinity", NULL, ZARR_FLOAT64, field, DEPTHS * sizeof *field));
  }
}

int main(int argc, char** argv) {
  if (argc < 6) return 2;
  const int64_t run = atoll(argv[3]), steps = atoll(argv[4]), flush_every = atoll(argv[5]);
  zarr_schema* schema = NULL;
  zarr_store* store = NULL;
  zarr_dataset* out = NULL;
  int64_t done = 0;

  report("opening", 0);
  check(zarr_schema_from_json(argv[2], &schema));
  check(zarr_store_open(argv[1], "a", NULL, &store));
  check(zarr_dataset_open_or_create(store, "", schema, &out));
  if (argc > 6) {
    report("truncating", atoll(argv[6]));
    check(zarr_dataset_truncate(out, atoll(argv[6])));
  }
  if (flush_every > 0) check(zarr_store_flush(store));
  check(zarr_dataset_steps(out, &done));
  report("stepping", done);

  while (done < steps) {
    write_step(out, run, done++);
    report("committing", done);
    check(zarr_dataset_commit(out));
    /* In the background, a commit is safe only after a flush. */
    if (flush_every > 0 && done % flush_every != 0) continue;
    if (flush_every > 0) check(zarr_store_flush(store));
    report("safe", done);
  }
  check(zarr_dataset_close(out));
  check(zarr_store_close(store));
  zarr_schema_free(schema);
  report("safe", done);
  return 0;
}
