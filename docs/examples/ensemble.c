/* An ensemble forecast whose members finish in any order. Each is written by its labels, and one
 * place is read back by latitude and longitude.
 *
 *   cc ensemble.c $(pkg-config --cflags --libs zarr) && ./a.out ensemble.zarr */
#include <math.h>
#include <stdio.h>
#include <zarr.h>

enum { FIELDS = 2, MEMBERS = 3, LEADS = 4, LAT = 19, LON = 36 };

static const char *const fields[FIELDS] = {"t2m", "u10"};
static const char *const members[MEMBERS] = {"control", "p01", "p02"};
static const char *const times[LEADS] = {"2026-01-01", "2026-01-01 06:00", "2026-01-01 12:00",
                                         "2026-01-01 18:00"};

/* Tells whether a call succeeded, and prints why not. */
static int ok(zarr_status status) {
  if (status != ZARR_OK) fprintf(stderr, "ensemble: %s\n", zarr_last_error());
  return status == ZARR_OK;
}

static float made_up(int field, int member, int lead, int lat, int lon) {
  return (float)((field == 0 ? 270 : 0) + member + lead) + (float)(lat + lon) / 4;
}

static int add_axis(zarr_schema *schema, const char *name, int count, float first, float step) {
  float values[LON];
  for (int i = 0; i < count; ++i) values[i] = first + step * (float)i;
  return ok(zarr_schema_add_axis(schema, name, count, -1, ZARR_FLOAT32, values));
}

/* Reals go in and come out; what is stored is int16, in hundredths. */
static int add_field(zarr_schema *schema, const char *name, const char *units, double offset) {
  const char *const dimensions[] = {"member", "time", "lat", "lon"};
  const double scale = 0.01;
  const int16_t missing = INT16_MIN;
  zarr_attrs *attrs = NULL;
  return ok(zarr_schema_add_variable(schema, name, ZARR_INT16, 4, dimensions)) &&
         ok(zarr_schema_set_missing_value(schema, name, ZARR_INT16, &missing)) &&
         ok(zarr_schema_attrs(schema, name, &attrs)) && ok(zarr_attrs_set_string(attrs, "units", units)) &&
         ok(zarr_attrs_set_number(attrs, "scale_factor", ZARR_FLOAT64, &scale)) &&
         ok(zarr_attrs_set_number(attrs, "add_offset", ZARR_FLOAT64, &offset));
}

/* A chunk is one map, so members that run in different processes never share one. */
static int declare(zarr_store *store, zarr_dataset **out) {
  zarr_schema *schema = NULL;
  const int done = ok(zarr_schema_new(&schema)) &&
                   ok(zarr_schema_add_axis_strings(schema, "member", MEMBERS, 1, members)) &&
                   ok(zarr_schema_add_dimension(schema, "time", LEADS, 1)) &&
                   ok(zarr_schema_add_time(schema, "time", "hours since 2026-01-01", "standard")) &&
                   ok(zarr_schema_set_strings(schema, "time", LEADS, times)) &&
                   add_axis(schema, "lat", LAT, 90, -10) && add_axis(schema, "lon", LON, 0, 10) &&
                   add_field(schema, "t2m", "K", 270) && add_field(schema, "u10", "m s-1", 0) &&
                   ok(zarr_dataset_create(store, "", schema, out));
  zarr_schema_free(schema);
  return done;
}

/* Both fields of one member at one time, in one call. */
static int write_maps(zarr_dataset *forecast, int member, int lead) {
  static float maps[FIELDS][LAT][LON];
  for (int field = 0; field < FIELDS; ++field) {
    for (int lat = 0; lat < LAT; ++lat) {
      for (int lon = 0; lon < LON; ++lon) maps[field][lat][lon] = made_up(field, member, lead, lat, lon);
    }
  }
  zarr_labels *labels = NULL;
  const int done = ok(zarr_labels_new(&labels)) &&
                   ok(zarr_labels_set_strings(labels, "variable", FIELDS, fields)) &&
                   ok(zarr_labels_set_strings(labels, "member", 1, &members[member])) &&
                   ok(zarr_labels_set_strings(labels, "time", 1, &times[lead])) &&
                   ok(zarr_dataset_write(forecast, NULL, labels, ZARR_FLOAT32, maps, sizeof maps));
  zarr_labels_free(labels);
  return done;
}

/* The afternoon at the grid point nearest to Reading. */
static int read_place(zarr_dataset *forecast, float plume[MEMBERS][2]) {
  const double lat = 51.4, lon = 1;
  zarr_labels *labels = NULL;
  const int done =
      ok(zarr_labels_new(&labels)) &&
      ok(zarr_labels_set_string_range(labels, "time", "2026-01-01 12", "2026-01-01")) &&
      ok(zarr_labels_set_numbers(labels, "lat", 1, ZARR_FLOAT64, &lat)) &&
      ok(zarr_labels_set_nearest(labels, "lat", 5)) &&
      ok(zarr_labels_set_numbers(labels, "lon", 1, ZARR_FLOAT64, &lon)) &&
      ok(zarr_labels_set_nearest(labels, "lon", 5)) &&
      ok(zarr_dataset_read(forecast, "t2m", labels, ZARR_FLOAT32, plume, MEMBERS * sizeof plume[0]));
  zarr_labels_free(labels);
  return done;
}

int main(int argc, char **argv) {
  zarr_store *store = NULL;
  zarr_dataset *forecast = NULL;
  float plume[MEMBERS][2] = {{0}};
  int good = ok(zarr_store_open(argc > 1 ? argv[1] : "ensemble.zarr", "w", NULL, &store)) &&
             declare(store, &forecast);
  for (int lead = 0; good && lead < LEADS; ++lead)
    good = write_maps(forecast, 2, lead) && write_maps(forecast, 0, lead);
  good = good && read_place(forecast, plume);
  for (int member = 0; good && member < MEMBERS; ++member) {
    printf("%-8s %6.2f K %6.2f K\n", members[member], plume[member][0], plume[member][1]);
    /* The member that has not run yet is missing. */
    good =
        member == 1 ? isnan(plume[member][1]) : fabsf(plume[member][1] - made_up(0, member, 3, 4, 0)) < 0.01F;
  }
  good &= ok(zarr_dataset_close(forecast));
  good &= ok(zarr_store_close(store));
  return !good;
}
