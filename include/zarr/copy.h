/* Copying an array or a hierarchy, perhaps into other chunks, codecs or another format. */
#ifndef ZARR_COPY_H
#define ZARR_COPY_H

#include "zarr/callback.h"
#include "zarr/names.h"
#include "zarr/store.h"

ZARR_BEGIN_DECLS

/* A description of a copy. Setters check their own arguments (ZARR_INVALID_ARGUMENT). Whether they suit
 * the source is checked by zarr_copy_plan() and zarr_copy_run(). What is not set stays as it is. */
typedef struct zarr_copy zarr_copy;

/* Describes a copy of the node at `path` and all below it. It keeps `source` alive. Release with
 * zarr_copy_free(). A group also brings the coordinates and attributes that it has from groups above. */
ZARR_API zarr_status zarr_copy_new(zarr_store *source, const char *path, zarr_copy **out);

/* Puts the copy at `path` in an open store, which it keeps alive. */
ZARR_API zarr_status zarr_copy_set_target(zarr_copy *copy, zarr_store *target, const char *path);

/* Puts the copy at `path` in the store at `url`, which each run opens with `options` (or NULL) and closes.
 * A store that is absent is created only once the copy has been checked.
 *
 * A local path that ends in .nc, .nc4, .cdf or .netcdf becomes a netCDF-4 file, unless a Zarr store is there.
 * {variable} and {year} in it make one file for each. The manual's page on netCDF has the rules. */
ZARR_API zarr_status zarr_copy_set_target_url(zarr_copy *copy, const char *url, const zarr_options *options,
                                              const char *path);

/* Sets one of these. An unknown key is refused with the nearest one.
 *
 *   codec          as for zarr_builder_set_codec()
 *   select         a part by its labels, as "time=2024-02,lat=0..60,lon=50W..50E". A label or a range that
 *                  finds nothing is refused. Set it again to add dimensions
 *   keep_bits      rounds reals to this many bits of mantissa. Coordinates and times are never rounded
 *   absolute_error in place of keep_bits: rounds reals so that none is off by more than this
 *   relative_error likewise, by more than this times itself
 *   format         2 or 3; xarray's dimension names and missing values are translated
 *   split          variable, year or "variable,year": a netCDF target becomes one file for each
 *   keep_shards    false: arrays lose their shards; default true
 *   if_exists      fail (the default); replace: the old node stays until the new one is whole; skip:
 *                  nodes that are there are left alone, and the others are copied if they mean the same by
 *                  the coordinates there; or update: only what differs is sent, and other nodes stay
 *   append         true: add the source's steps to the target, all or nothing, or create that. Steps that
 *                  are there are left out if if_exists is skip, and otherwise ZARR_EXISTS, as is a
 *                  source with other coordinates or units
 *   resume         true: go on with an interrupted copy of the same layout, if there is one. Arrays
 *                  whose source has changed since are made again
 *   max_memory     a size such as 256M, for all threads together; default 1G, or the least that would do
 *   temporary      a local folder for the temporary store; default: inside the target if that is a
 *                  folder, and otherwise TMPDIR
 *   metadata_only  true: create the groups and arrays, but copy no values; default false */
ZARR_API zarr_status zarr_copy_set(zarr_copy *copy, const char *key, const char *value);

/* These set the length of the chunks, or shards, along a dimension, in every array that has it; -1 takes
 * the whole axis. Shards that are kept grow to a multiple of the new chunks. */
ZARR_API zarr_status zarr_copy_set_dimension_chunk(zarr_copy *copy, const char *dimension, int64_t length);
ZARR_API zarr_status zarr_copy_set_dimension_shard(zarr_copy *copy, const char *dimension, int64_t length);

/* Copies only the positions from `start` up to but not including `stop` along a dimension. A negative
 * position counts from the end, and a `stop` of INT64_MAX is the end. */
ZARR_API zarr_status zarr_copy_set_dimension_region(zarr_copy *copy, const char *dimension, int64_t start,
                                                    int64_t stop);

/* As the three above, by position, for every array that has `rank` axes. A dimension's name wins. A region
 * also cuts the other arrays that share its named dimensions. */
ZARR_API zarr_status zarr_copy_set_chunks(zarr_copy *copy, int32_t rank, const int64_t *chunks);
ZARR_API zarr_status zarr_copy_set_shards(zarr_copy *copy, int32_t rank, const int64_t *shards);
ZARR_API zarr_status zarr_copy_set_region(zarr_copy *copy, int32_t rank, const int64_t *start,
                                          const int64_t *stop);

/* Copies only the nodes that are added, by their paths from the source, with their coordinates and all else
 * that describes them. With "replace" the target's other variables stay, and so do the coordinates
 * that those use; a copy that contradicts them is ZARR_EXISTS. */
ZARR_API zarr_status zarr_copy_add_variable(zarr_copy *copy, const char *name);

/* Reports on the caller's thread how many bytes of values have been moved, over all passes, and last with
 * `done` equal to `total`. To cancel, return ZARR_CANCELLED. A NULL `progress` turns the reports off. */
ZARR_API zarr_status zarr_copy_set_progress(zarr_copy *copy, zarr_progress_fn progress, void *user,
                                            zarr_destroy_fn destroy);

/* Waits for all workers, and gives zarr_call_append() the `bytes` of `data` of each, in their order. The
 * sizes differ between workers. It runs on the caller's thread. */
typedef zarr_status (*zarr_gather_fn)(void *user, const void *data, size_t bytes, zarr_call *call);

/* Shares the work among `workers` processes, of which this is number `worker`, from 0. Each describes the
 * same copy, between stores that all can reach, and runs it. max_memory then holds for each. If one fails,
 * all return its status and message. */
ZARR_API zarr_status zarr_copy_set_workers(zarr_copy *copy, int32_t worker, int32_t workers,
                                           zarr_gather_fn gather, void *user, zarr_destroy_fn destroy);

/* Checks the copy as zarr_copy_run() would, changes nothing, and describes for people what a run would do.
 * The wording may change between releases. Release with zarr_free(). */
ZARR_API zarr_status zarr_copy_plan(const zarr_copy *copy, char **out);

/* Copies, and flushes the target. Returns ZARR_IO, and publishes nothing, if it finds that the source's
 * chunks have changed meanwhile, other than by an append. A custom store cannot show that.
 *
 * Chunks whose encoding stays the same are copied as stored bytes, and absent ones stay absent. Metadata is
 * stored last, so an interrupted copy does not open. After a failure the temporary store is gone, and the
 * finished chunks are kept for a run with "resume".
 *
 * These leave the target unchanged: ZARR_EXISTS if something is in the way, such as a file that is no part
 * of a Zarr store, ZARR_LIMIT if max_memory is too small, naming the least that would do, and
 * ZARR_INVALID_ARGUMENT for an unknown dimension or variable, or a source and target that overlap. */
ZARR_API zarr_status zarr_copy_run(const zarr_copy *copy);

/* Lists, for people, what the last zarr_copy_run() could not carry over as it is, to or from netCDF. A plan
 * has these notes in its text. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_copy_notes(const zarr_copy *copy, zarr_names **out);

/* Releases the description. */
ZARR_API void zarr_copy_free(zarr_copy *copy);

ZARR_END_DECLS

#endif
