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

/* Reads every document, and decodes every stored chunk. Damage is no failure of the call, but a row.
 *
 * Setting: clean, true to remove the leftovers of killed writers. The store must be open for writing.
 *
 * Each row has "path", "key" (from the store's root), "cause" (for people), "severity" and "kind":
 *
 *   error    damaged, unreadable, unfinished (a copy), stale (consolidated metadata that gives wrong values),
 *            lost (steps, in a crash)
 *   warning  stale (it only lags behind), leftover, stray (chunks that are never read), xarray
 *   note     removed; checked: an array, with its stored "chunks", their "bytes", the "absent" ones, and
 *            those "without_checksum", in which damage may go unseen */
ZARR_API zarr_status zarr_inspection_verify(const zarr_inspection *inspection, zarr_report **out);

/* Compares values and metadata with those of the node at `path` in `other`, which is the second side. Missing
 * values and NaN are equal to each other, and packed values are compared unpacked. The settings are:
 *
 *   select            a part, as for zarr_copy_set(). Each side is cut by its own labels, and an "index"
 *                     counts from the start of the part
 *   atol, rtol        numbers are alike if |first - second| <= atol + rtol * |second|; default 0
 *   values, metadata  false: do not compare these; default true
 *   encoding          true: also compare formats, chunks, shards, codecs, fill values, and the metadata that
 *                     tells of rounding; default false
 *   ignore_attribute  an attribute's name; set it again to add another
 *   max_memory        a size; default 256M, or what a few chunks take
 *   temporary         a local folder for the copy that opposed layouts need; default TMPDIR
 *
 * Each row has "path" and "kind". The sides are equal if there is no other kind than "equal".
 *
 *   node       "first" and "second" are array or group, or absent with the node
 *   metadata   "name", such as shape, is "first" on one side and "second" on the other
 *   attribute  likewise, as JSON, and absent with the attribute
 *   equal      an array's "compared" values are alike, "tolerated" of them only by the tolerance
 *   values     likewise, but "count" differ: the earliest is at "index", with "first" and "second".
 *              If any are two numbers, the "largest" distance is at "largest_index", with "largest_first"
 *              and "largest_second"
 *   error      "error" says why a member of a group could not be compared */
ZARR_API zarr_status zarr_inspection_diff(const zarr_inspection *inspection, zarr_store *other,
                                          const char *path, zarr_report **out);

/* Summarises each array's values as xarray shows them: unpacked, and without the missing ones. The settings
 * are:
 *
 *   select  a part, as for zarr_copy_set()
 *   raw     true: take the numbers as they are stored, so that only NaN and NaT are missing
 *
 * Each row has "path", "type" and "count"; for numbers "missing" and perhaps "units"; if any is real and not
 * missing, "minimum", "maximum" and "mean"; and for times "minimum_date", "maximum_date" and "mean_date". A
 * member of a group that cannot be read has "error" instead. */
ZARR_API zarr_status zarr_inspection_stats(const zarr_inspection *inspection, zarr_report **out);

/* Tries codecs on a sample of the stored chunks, on the caller's thread. The settings are:
 *
 *   codec      as for zarr_builder_set_codec(); set it again to add another; default: a usual choice
 *   keep_bits, absolute_error or relative_error
 *              as for zarr_copy_set(): reals are rounded before each codec that loses nothing itself
 *   sample     how many bytes of values to try; default 16M
 *   bandwidth  the bytes that the store moves in a second for each core; default 20M
 *
 * There is a row for each codec, the smallest first: "codec", the "bytes" that all would take, "ratio", and
 * "write_speed" and "read_speed" in bytes of values a second, and the sample's largest "absolute_error" and
 * "relative_error". These are 0 or 1: "lossy"; "rounded" as the settings ask; "current", which has no "codec"
 * if the arrays differ in theirs; and "recommended", which loses no more than was asked for and is the
 * quickest to write and read back at that bandwidth. Returns ZARR_NOT_FOUND if no chunk is stored. */
ZARR_API zarr_status zarr_inspection_tune(const zarr_inspection *inspection, zarr_report **out);

/* Releases the description. */
ZARR_API void zarr_inspection_free(zarr_inspection *inspection);

ZARR_END_DECLS

#endif
