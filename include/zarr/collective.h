/* What a library for collective reading and writing, such as libzarr_mpi, is built on. Applications seldom
 * need it. */
#ifndef ZARR_COLLECTIVE_H
#define ZARR_COLLECTIVE_H

#include "zarr/array.h"
#include "zarr/copy.h"
#include "zarr/dataset.h"

ZARR_BEGIN_DECLS

/* Makes `message` this thread's zarr_last_error(), and returns `status`. ZARR_OK changes nothing. A
 * part that differs for zarr_last_error_fortran() is given as the byte 0x1C, C's wording, 0x1D, Fortran's
 * wording, and 0x1E. */
ZARR_API zarr_status zarr_set_last_error(zarr_status status, const char *message);

/* Copies `options`, which may be NULL, for one of `sharers` processes that run on the same cores: unless
 * "threads" is set to something other than its default, it becomes this process's share. Release with
 * zarr_options_free(). */
ZARR_API zarr_status zarr_options_share_cores(const zarr_options *options, int32_t sharers,
                                              zarr_options **out);

/* As zarr_array_refresh(), from what zarr_array_metadata_json() gave elsewhere. One process is then taken to
 * look after the store's metadata, so changing that needs no locks. */
ZARR_API zarr_status zarr_array_follow(zarr_array *array, const char *metadata);

/* As zarr_array_close(), but what is pending stays so, unless this is the last handle of its store. */
ZARR_API zarr_status zarr_array_release(zarr_array *array);

/* Gets what zarr_store_name() gives, and the array's path; release both with zarr_free().
 * `*is_private` is 1 if processes cannot share the store: one in memory, or a zip that is being written. */
ZARR_API zarr_status zarr_array_location(zarr_array *array, char **store, char **path, int32_t *is_private);

/* These convert `count` elements to and from the array's own type, as a write and a read would. With `raw`
 * 0, an array from zarr_dataset_array() also packs and masks them. `*is_copy`, unless NULL, becomes 1 if no
 * value would ever change. A NULL `stored` has zarr_array_pack() only check that the values fit. */
ZARR_API zarr_status zarr_array_pack(zarr_array *array, int32_t raw, size_t count, zarr_dtype memory_type,
                                     const void *values, void *stored, int32_t *is_copy);
ZARR_API zarr_status zarr_array_unpack(zarr_array *array, int32_t raw, size_t count, const void *stored,
                                       zarr_dtype memory_type, void *values, int32_t *is_copy);

/* Writes `count` boxes at once, into stored chunks that no other process is writing. `boxes` holds the start
 * and then the count of each, and `buffers` its elements, in the array's own type and C order. The call
 * needs no locks, and uses this process's share of the cores, as for zarr_options_share_cores(). Even with no
 * boxes, it first stores what ordinary writes have left pending, and empties the array's cache. */
ZARR_API zarr_status zarr_array_write_boxes(zarr_array *array, int32_t sharers, size_t count,
                                            const int64_t *boxes, const void *const *buffers);

/* The reverse, past the cache, which it keeps. With `to_update` 1, absent chunks read as the fill value
 * whatever the option missing_chunks says. */
ZARR_API zarr_status zarr_array_read_boxes(zarr_array *array, int32_t sharers, int32_t to_update,
                                           size_t count, const int64_t *boxes, void *const *buffers);

/* Describes a handle for its followers in other processes: its committed and open steps, and with
 * `with_metadata` 1 all its variables and attributes. Only this release of the library reads the text.
 * Release with zarr_free(). */
ZARR_API zarr_status zarr_dataset_state(zarr_dataset *dataset, int32_t with_metadata, char **out);

/* Opens a follower from a `state` with metadata, without a request to the store. A follower reads and writes
 * values, without locks where there are none, but stores no metadata: attributes that are set on it change
 * only the handle, and steps, commits and new variables are ZARR_INVALID_ARGUMENT. */
ZARR_API zarr_status zarr_dataset_open_state(zarr_store *store, const char *path, const char *state,
                                             zarr_dataset **out);

/* Brings a follower up to date, or makes one of another handle. */
ZARR_API zarr_status zarr_dataset_follow(zarr_dataset *dataset, const char *state);

/* Gets the axis along which a variable grows, or -1, and the steps that zarr_dataset_write() would write:
 * `*count` from `*first`, or none if no step is open. */
ZARR_API zarr_status zarr_dataset_step_axis(zarr_dataset *dataset, const char *name, int32_t *axis,
                                            int64_t *first, int64_t *count);

/* Streams whose fields are spread over processes. Each process keeps the sums of its own cells of a field, in
 * an order that only the caller knows. */

/* Collectively writes this process's `length` `values` to `array`, or with `is_read` 1 reads them. They are
 * its cells of the field `name`, for each of `count` positions from `first` along the array's first axis. A
 * write packs and masks them, as zarr_array_pack() does. The handle is only lent, until the callback returns.
 */
typedef zarr_status (*zarr_move_fn)(void *user, zarr_array *array, const char *name, int32_t is_read,
                                    int64_t first, int64_t count, size_t length, double *values,
                                    zarr_call *call);

/* Makes zarr_dataset_hold_cells(), zarr_dataset_close() and the calls of zarr/streams.h, other than samples,
 * collective among `workers` processes. This is number `worker`, and all but number 0 have followers. They
 * meet only at the start, at checkpoints and when a period ends, so a skipped sample is reported then.
 *
 * A NULL `gather` takes the callbacks back. The calls are then refused until they are given again. It does
 * nothing for a handle without streams. */
ZARR_API zarr_status zarr_dataset_set_workers(zarr_dataset *dataset, int32_t worker, int32_t workers,
                                              zarr_gather_fn gather, zarr_move_fn mover, void *user,
                                              zarr_destroy_fn destroy);

/* Describes a field: its type, and its shape into at most ZARR_MAX_RANK values of `shape`. `*rank` is -1 if
 * no statistic uses it. */
ZARR_API zarr_status zarr_dataset_field(zarr_dataset *dataset, const char *name, zarr_dtype *type,
                                        int32_t *rank, int64_t shape[]);

/* Says how many cells of a field this process samples. Call it once, after the first zarr_dataset_advance().
 * It reads their sums if the run has resumed. */
ZARR_API zarr_status zarr_dataset_hold_cells(zarr_dataset *dataset, const char *name, int64_t cells);

/* As zarr_dataset_sample(), for those cells. They are `count` blocks of `rank` axes. For each block,
 * `layouts` holds its offset in `buffer`, its shape, and its strides in bytes. */
ZARR_API zarr_status zarr_dataset_sample_blocks(zarr_dataset *dataset, const char *name, int32_t rank,
                                                size_t count, const int64_t *layouts, zarr_dtype memory_type,
                                                const void *buffer, size_t bytes);

ZARR_END_DECLS

#endif
