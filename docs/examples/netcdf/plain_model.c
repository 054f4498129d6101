/* A model that knows only netCDF. It writes 12 compressed fields a day for 120 days.
 *
 *   cc -O2 plain_model.c $(pkg-config --cflags --libs netcdf) -lm -o plain_model
 *   ./plain_model run.nc
 *   zarrctl run ./plain_model run.zarr
 */
#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef DAYS
#define DAYS 120
#endif

enum { FIELDS = 12, NY = 96, NX = 192 };

static void check(int status) {
  if (status == NC_NOERR) return;
  fprintf(stderr, "plain_model: %s\n", nc_strerror(status));
  exit(1);
}

static int define_axis(int file, const char *name, size_t length, const char *units, int *dimension) {
  int variable = 0;
  check(nc_def_dim(file, name, length, dimension));
  check(nc_def_var(file, name, NC_DOUBLE, 1, dimension, &variable));
  check(nc_put_att_text(file, variable, "units", strlen(units), units));
  return variable;
}

/* A wave that travels east. */
static void compute(int day, int field, const double *lat, const double *lon, float values[NY][NX]) {
  double wave[NX];
  for (int x = 0; x < NX; ++x) wave[x] = 8 * sin((lon[x] * (field + 1) - 7 * day) / 57.3);
  for (int y = 0; y < NY; ++y) {
    const double warmth = cos(lat[y] / 57.3);
    for (int x = 0; x < NX; ++x) values[y][x] = (float)(250 + warmth * (45 + wave[x]));
  }
}

int main(int argc, char **argv) {
  int file = 0, dimensions[3], fields[FIELDS];
  check(nc_create(argc > 1 ? argv[1] : "run.nc", NC_NETCDF4, &file));
  const int time_id = define_axis(file, "time", NC_UNLIMITED, "days since 2021-01-01", &dimensions[0]);
  const int lat_id = define_axis(file, "lat", NY, "degrees_north", &dimensions[1]);
  const int lon_id = define_axis(file, "lon", NX, "degrees_east", &dimensions[2]);
  for (int field = 0; field < FIELDS; ++field) {
    char name[16];
    snprintf(name, sizeof name, "t%d", field + 1);
    check(nc_def_var(file, name, NC_FLOAT, 3, dimensions, &fields[field]));
    check(nc_def_var_deflate(file, fields[field], NC_SHUFFLE, 1, 1));
    check(nc_put_att_text(file, fields[field], "units", 1, "K"));
  }
  check(nc_enddef(file));

  double lat[NY], lon[NX];
  for (int y = 0; y < NY; ++y) lat[y] = (y + 0.5) * 180 / NY - 90;
  for (int x = 0; x < NX; ++x) lon[x] = (x + 0.5) * 360 / NX;
  check(nc_put_var_double(file, lat_id, lat));
  check(nc_put_var_double(file, lon_id, lon));

  static float values[NY][NX];
  for (int day = 0; day < DAYS; ++day) {
    const size_t start[] = {(size_t)day, 0, 0}, count[] = {1, NY, NX};
    const double noon = day + 0.5;
    check(nc_put_var1_double(file, time_id, start, &noon));
    for (int field = 0; field < FIELDS; ++field) {
      compute(day, field, lat, lon, values);
      check(nc_put_vara_float(file, fields[field], start, count, &values[0][0]));
    }
  }
  check(nc_close(file));
  return 0;
}
