/* Writes a year of daily weather as a dataset for xarray, reads it back, and prints size and speed.
 *
 *   cc climate.c $(pkg-config --cflags --libs zarr) -lm && ./a.out fields.zarr */
#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zarr.h>

enum { DAYS = 365, LATS = 180, LONS = 360, MAP = LATS * LONS };
static const size_t field_bytes = sizeof(float) * DAYS * MAP;
static const int64_t origin[] = {0, 0, 0}, shape[] = {DAYS, LATS, LONS};
static const char *const dimensions[] = {"time", "lat", "lon"};
static const float radians = 3.14159265f / 180;

typedef struct {
  const char *name, *standard_name, *units;
  /* `season` is 1 in northern summer and -1 in winter. `weather` is about -1 to 1, from low to high. */
  float (*model)(float lat, float season, float weather);
} variable;

static float temperature(float lat, float season, float weather) {
  const float north = lat / 90;
  return 301 - 52 * north * north + 17 * north * season + (1 + 9 * fabsf(north)) * weather;
}

/* A tropical rain belt that follows the sun, and a storm track in each hemisphere. */
static float precipitation(float lat, float season, float weather) {
  const float belt = (lat - 3 - 7 * season) / 9, track = (fabsf(lat) - 48) / 14;
  return weather > 0 ? 0 : -weather * (1 + 45 / (1 + belt * belt) + 16 / (1 + track * track));
}

static const variable variables[] = {
    {"temperature", "air_temperature", "K", temperature},
    {"precipitation", "lwe_precipitation_rate", "mm day-1", precipitation},
};

/* Waves that drift east, and noise. Values are kept to 1/32 of a unit, as an instrument would give. */
static void simulate(const variable *var, float *field) {
  uint32_t random = 1;
  for (int day = 0; day < DAYS; ++day) {
    const float season = cosf((day - 200) * radians * 360 / DAYS);
    float long_wave[LONS], short_wave[LONS];
    for (int x = 0; x < LONS; ++x) {
      long_wave[x] = sinf(3 * (x - 4.1f * day) * radians);
      short_wave[x] = sinf(7 * (x - 9.7f * day) * radians);
    }
    for (int y = 0; y < LATS; ++y) {
      const float lat = y - 89.5f;
      const int tilt = (int)(90 + 25 * sinf(lat * 0.09f + day * 0.21f)), skew = 2 * y;
      for (int x = 0; x < LONS; ++x) {
        random = random * 1664525u + 1013904223u;
        const float noise = (float)(random >> 16) / 32768 - 1;
        const float weather =
            0.6f * long_wave[(x + tilt) % LONS] + 0.4f * short_wave[(x + skew) % LONS] + 0.03f * noise;
        *field++ = (float)(int)(var->model(lat, season, weather) * 32 + 0.5f) / 32;
      }
    }
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Tells whether a call succeeded, and prints why not. */
static int ok(zarr_status status) {
  if (status != ZARR_OK) fprintf(stderr, "climate: %s\n", zarr_last_error());
  return status == ZARR_OK;
}

/* A coordinate is an array with the name of its one dimension. */
static int write_coordinate(zarr_store *store, int axis, double first, const char *attrs) {
  double values[DAYS > LONS ? DAYS : LONS];
  for (int i = 0; i < shape[axis]; ++i) values[i] = first + i;
  zarr_builder *builder = NULL;
  zarr_array *array = NULL;
  const int good = ok(zarr_builder_new(ZARR_FLOAT64, 1, &shape[axis], &builder)) &&
                   ok(zarr_builder_set_dimension_names(builder, 1, &dimensions[axis])) &&
                   ok(zarr_builder_set_attrs_json(builder, attrs)) &&
                   ok(zarr_array_create(store, dimensions[axis], builder, &array)) &&
                   ok(zarr_array_write(array, 1, origin, &shape[axis], ZARR_FLOAT64, values,
                                       shape[axis] * sizeof(double)));
  zarr_builder_free(builder);
  return ok(zarr_array_close(array)) && good;
}

static int write_frame(zarr_store *store) {
  zarr_group *root = NULL;
  const int good =
      ok(zarr_group_create(store, "", 3, &root)) &&
      ok(zarr_attrs_set_string(zarr_group_attrs(root), "title", "A year of made-up weather")) &&
      write_coordinate(store, 0, 0, "{\"units\": \"days since 2021-01-01\", \"calendar\": \"standard\"}") &&
      write_coordinate(store, 1, -89.5, "{\"units\": \"degrees_north\", \"standard_name\": \"latitude\"}") &&
      write_coordinate(store, 2, 0.5, "{\"units\": \"degrees_east\", \"standard_name\": \"longitude\"}");
  return ok(zarr_group_close(root)) && good;
}

/* The chunks are a compromise between reading maps and reading series. The codec is the default. */
static int write_field(zarr_store *store, const variable *var, const float *field) {
  const int64_t chunks[] = {73, 45, 90};
  zarr_builder *builder = NULL;
  zarr_array *array = NULL;
  const int good = ok(zarr_builder_new(ZARR_FLOAT32, 3, shape, &builder)) &&
                   ok(zarr_builder_set_chunks(builder, 3, chunks)) &&
                   ok(zarr_builder_set_dimension_names(builder, 3, dimensions)) &&
                   ok(zarr_array_create(store, var->name, builder, &array)) &&
                   ok(zarr_attrs_set_string(zarr_array_attrs(array), "standard_name", var->standard_name)) &&
                   ok(zarr_attrs_set_string(zarr_array_attrs(array), "units", var->units)) &&
                   ok(zarr_array_write(array, 3, origin, shape, ZARR_FLOAT32, field, field_bytes));
  zarr_builder_free(builder);
  return ok(zarr_array_close(array)) && good;
}

/* Tells whether `read` holds every `stride`th value of `written`. */
static int same(const float *read, const float *written, size_t count, size_t stride) {
  for (size_t i = 0; i < count; ++i) {
    if (read[i] == written[i * stride]) continue;
    fprintf(stderr, "climate: value %zu is %g, but %g was written\n", i, read[i], written[i * stride]);
    return 0;
  }
  return 1;
}

/* Reads as another program would: the whole field, and then the year at one point. */
static int read_back(const char *path, const char *name, const float *field, float *copy, double write_time) {
  const int64_t point[] = {0, 141, 13}, year[] = {DAYS, 1, 1};
  float series[DAYS];
  int64_t stored_bytes = 0;
  zarr_store *store = NULL;
  zarr_array *array = NULL;
  const double began = now();
  int good = ok(zarr_store_open(path, "r", NULL, &store)) && ok(zarr_array_open(store, name, &array)) &&
             ok(zarr_array_read(array, 3, origin, shape, ZARR_FLOAT32, copy, field_bytes));
  const double read_time = now() - began;
  good = good && ok(zarr_array_read(array, 3, point, year, ZARR_FLOAT32, series, sizeof series));
  const double series_time = now() - began - read_time;

  good = good && ok(zarr_array_storage(array, NULL, &stored_bytes)) && same(copy, field, DAYS * MAP, 1) &&
         same(series, field + point[1] * LONS + point[2], DAYS, MAP);
  if (good) {
    const double megabytes = (double)field_bytes / 1e6;
    printf("%-14s %6.1f MB %6.1f MB %17.2f %6.0f MB/s %6.0f MB/s %8.1f ms\n", name, megabytes,
           (double)stored_bytes / 1e6, (double)field_bytes / (double)stored_bytes, megabytes / write_time,
           megabytes / read_time, series_time * 1e3);
  }
  good = ok(zarr_array_close(array)) && good;
  return ok(zarr_store_close(store)) && good;
}

static int run(const char *path, float *field, float *copy) {
  zarr_store *store = NULL;
  int good = ok(zarr_store_open(path, "w", NULL, &store)) && write_frame(store);
  if (good) {
    printf("%-14s %9s %9s %17s %11s %11s %11s\n", "variable", "in memory", "stored", "compression ratio",
           "write", "read", "one series");
  }
  for (size_t i = 0; good && i < sizeof variables / sizeof *variables; ++i) {
    simulate(&variables[i], field);
    /* So that a read which did nothing cannot pass. */
    for (size_t at = 0; at < DAYS * MAP; ++at) copy[at] = -1;
    const double began = now();
    good = write_field(store, &variables[i], field) &&
           read_back(path, variables[i].name, field, copy, now() - began);
  }
  good = good && ok(zarr_node_consolidate(store, ""));
  return ok(zarr_store_close(store)) && good;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: climate STORE\n");
    return 2;
  }
  float *field = malloc(field_bytes), *copy = malloc(field_bytes);
  if (!field || !copy) fprintf(stderr, "climate: out of memory\n");
  const int good = field && copy && run(argv[1], field, copy);
  free(field);
  free(copy);
  if (good)
    printf("%s holds %d x %d x %d made-up values of each, kept to 1/32; all read back equal.\n", argv[1],
           DAYS, LATS, LONS);
  return !good;
}
