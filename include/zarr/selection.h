/* Reading and writing more than a box: steps, index lists, points and strided memory. */
#ifndef ZARR_SELECTION_H
#define ZARR_SELECTION_H

#include "zarr/array.h"
#include "zarr/callback.h"

ZARR_BEGIN_DECLS

/* Which elements to move, and where they lie in memory. It is checked against an array when used,
 * and can be used any number of times. Each chunk is fetched once for a call. */
typedef struct zarr_selection zarr_selection;

/* Selects all of an array with `rank` axes. Release with zarr_selection_free(). */
ZARR_API zarr_status zarr_selection_new(int32_t rank, zarr_selection **out);

/* Along `axis`, selects the `count` positions start, start + step, ... `step` may be negative. */
ZARR_API zarr_status zarr_selection_set_range(zarr_selection *selection, int32_t axis, int64_t start,
                                              int64_t count, int64_t step);

/* Along `axis`, selects `count` positions in the order given. They may repeat; a write then keeps
 * the last. Lists on several axes select every combination. */
ZARR_API zarr_status zarr_selection_set_indices(zarr_selection *selection, int32_t axis, size_t count,
                                                const int64_t *indices);

/* Selects `count` single elements, whose `rank` coordinates follow each other in `coordinates`. The
 * result has one axis. Setting a range or indices afterwards drops the points. */
ZARR_API zarr_status zarr_selection_set_points(zarr_selection *selection, size_t count,
                                               const int64_t *coordinates);

/* Lays the elements out in the buffer with a distance in bytes for each axis of the result, in place
 * of C order: for a field with halo cells, or with its axes in another order. The first element lies
 * `offset_bytes` into the buffer, which may then be larger than the elements need. A stride may be
 * negative, and in a write also 0, which repeats a value. `rank` is 1 for points. */
ZARR_API zarr_status zarr_selection_set_memory_strides(zarr_selection *selection, int32_t rank,
                                                       const int64_t *stride_bytes, int64_t offset_bytes);

/* Reports how many stored chunks each call with this selection has finished, on the caller's thread, and
 * last with `done` equal to `total`. To cancel, return ZARR_CANCELLED; a write then leaves each chunk old
 * or new. A NULL `progress` turns the reports off. */
ZARR_API zarr_status zarr_selection_set_progress(zarr_selection *selection, zarr_progress_fn progress,
                                                 void *user, zarr_destroy_fn destroy);

/* Releases the selection. */
ZARR_API void zarr_selection_free(zarr_selection *selection);

/* As zarr_array_read(), for a selection. Strides that leave the buffer, or that give two elements
 * the same bytes, are ZARR_INVALID_ARGUMENT. */
ZARR_API zarr_status zarr_array_read_selection(zarr_array *array, const zarr_selection *selection,
                                               zarr_dtype memory_type, void *buffer, size_t bytes);

/* As zarr_array_write(), for a selection. */
ZARR_API zarr_status zarr_array_write_selection(zarr_array *array, const zarr_selection *selection,
                                                zarr_dtype memory_type, const void *buffer, size_t bytes);

/* As zarr_array_append(), from a buffer that is laid out as for zarr_selection_set_memory_strides(). */
ZARR_API zarr_status zarr_array_append_strided(zarr_array *array, int32_t axis, int64_t length, int32_t rank,
                                               const int64_t *stride_bytes, int64_t offset_bytes,
                                               zarr_dtype memory_type, const void *buffer, size_t bytes);

ZARR_END_DECLS

#endif
