/* Jobs that read a whole array or hierarchy, in parallel and in bounded memory: verify, diff, stats, tune. */
#ifndef ZARR_INSPECTION_H
#define ZARR_INSPECTION_H

#include "zarr/callback.h"
#include "zarr/report.h"
#include "zarr/store.h"

ZARR_BEGIN_DECLS

/* What to inspect, and how. It can run any number of jobs. Each gives a report, to be released with
 * zarr_report_free(), in whose rows "path" is a node's path from the inspected one. */
typedef struct zarr_inspection zarr_inspection;

/* Describes an inspection of the node at `path` and all below it. It keeps `store` alive. Release with
 * zarr_inspection_free(). */
ZARR_API zarr_status zarr_inspection_new(zarr_store *store, const char *path, zarr_inspection **out);

/* Sets one of the settings that are listed with each job. An unknown key is refused with the nearest one. */
ZARR_API zarr_status zarr_inspection_set(zarr_inspection *inspection, const char *key, const char *value);

/* Reports on the caller's thread how many bytes have been worked through, and last with `done` equal to
 * `total`. To cancel, return ZARR_CANCELLED. A NULL `progress` turns the reports off. */
ZARR_API zarr_status zarr_inspection_set_progress(zarr_inspection *inspection, zarr_progress_fn progress,
                                                  void *user, zarr_destroy_fn destroy);

/* Decodes every document and stored chunk. Damage is no failure of the call, but a row. */
ZARR_API zarr_status zarr_inspection_verify(const zarr_inspection *inspection, zarr_report **out);

/* Compares values and metadata with those of the node at `path` in `other`. A difference is a row. */
ZARR_API zarr_status zarr_inspection_diff(const zarr_inspection *inspection, zarr_store *other,
                                          const char *path, zarr_report **out);

/* Gives a row for each array, with its minimum, maximum, mean and missing count. */
ZARR_API zarr_status zarr_inspection_stats(const zarr_inspection *inspection, zarr_report **out);

/* Tries codecs on a sample of the stored chunks, and gives a row for each, with its size and speeds. */
ZARR_API zarr_status zarr_inspection_tune(const zarr_inspection *inspection, zarr_report **out);

/* Releases the description. */
ZARR_API void zarr_inspection_free(zarr_inspection *inspection);

ZARR_END_DECLS

#endif
