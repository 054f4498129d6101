/* Mass spectra of 100,000 pixels, each with its own number of peaks, appended one at a time.
 *
 *   cc spectra.c $(pkg-config --cflags --libs zarr) && ./a.out spectra.zarr */
#include <stdio.h>
#include <zarr.h>

enum { PIXELS = 100000, MOST_PEAKS = 40 };

/* Tells whether a call succeeded, and prints why not. */
static int ok(zarr_status status) {
  if (status != ZARR_OK) fprintf(stderr, "spectra: %s\n", zarr_last_error());
  return status == ZARR_OK;
}

static int peaks_of(int pixel) { return pixel * 7 % MOST_PEAKS; }
static double mass_of(int pixel, int peak) { return 100 + 20 * peak + pixel % 16 / 16.0; }

static int append_pixel(zarr_ragged *spectra, int pixel) {
  const int peaks = peaks_of(pixel);
  double masses[MOST_PEAKS];
  float intensities[MOST_PEAKS];
  for (int peak = 0; peak < peaks; ++peak) {
    masses[peak] = mass_of(pixel, peak);
    intensities[peak] = (float)((pixel + peak) % 1000);
  }
  const int64_t offsets[] = {0, peaks};
  const zarr_dtype types[] = {ZARR_FLOAT64, ZARR_FLOAT32};
  const void *const buffers[] = {masses, intensities};
  const size_t bytes[] = {(size_t)peaks * sizeof(double), (size_t)peaks * sizeof(float)};
  return ok(zarr_ragged_append(spectra, 1, offsets, 2, types, buffers, bytes));
}

/* With the write buffer, small appends gather into whole chunks. */
static int write_spectra(const char *url) {
  const char *const names[] = {"masses", "intensities"};
  const zarr_dtype types[] = {ZARR_FLOAT64, ZARR_FLOAT32};
  zarr_options *options = NULL;
  zarr_store *store = NULL;
  zarr_ragged *spectra = NULL;
  int good = ok(zarr_options_new(&options)) && ok(zarr_options_set(options, "write_buffer_bytes", "16M")) &&
             ok(zarr_store_open(url, "w", options, &store)) &&
             ok(zarr_ragged_create(store, "spectra", 2, names, types, NULL, &spectra));
  for (int pixel = 0; good && pixel < PIXELS; ++pixel) good = append_pixel(spectra, pixel);
  zarr_options_free(options);
  good &= ok(zarr_ragged_close(spectra));
  good &= ok(zarr_store_close(store));
  return good;
}

static int show_pixel(const char *url, int pixel) {
  zarr_store *store = NULL;
  zarr_ragged *spectra = NULL;
  int64_t offsets[2] = {0, 0};
  double masses[MOST_PEAKS] = {0};
  const int good =
      ok(zarr_store_open(url, "r", NULL, &store)) && ok(zarr_ragged_open(store, "spectra", &spectra)) &&
      ok(zarr_ragged_offsets(spectra, "masses", pixel, 1, offsets)) && offsets[1] == peaks_of(pixel) &&
      ok(zarr_ragged_read(spectra, "masses", pixel, 1, ZARR_FLOAT64, masses,
                          (size_t)offsets[1] * sizeof(double)));
  if (good) printf("pixel %d has %d peaks, the second at mass %g\n", pixel, (int)offsets[1], masses[1]);
  zarr_ragged_close(spectra);
  zarr_store_close(store);
  return good && masses[1] == mass_of(pixel, 1);
}

int main(int argc, char **argv) {
  const char *url = argc > 1 ? argv[1] : "spectra.zarr";
  return !(write_spectra(url) && show_pixel(url, 54321));
}
