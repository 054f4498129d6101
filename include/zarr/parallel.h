/* For many writers, of which one looks after the metadata and tells the others. */
#ifndef ZARR_PARALLEL_H
#define ZARR_PARALLEL_H

#include "zarr/array.h"
#include "zarr/group.h"

ZARR_BEGIN_DECLS

/* Opens an array from what zarr_array_metadata_json() gave elsewhere, without reading its metadata
 * from the store. Format 2 keeps attributes apart, so `attrs` may give those of zarr_attrs_get_json();
 * it may be NULL. The handle keeps this shape until zarr_array_refresh(), and does not notice if
 * the array is replaced: that is for the process that looks after the metadata. */
ZARR_API zarr_status zarr_array_open_metadata(zarr_store *store, const char *path, const char *metadata,
                                              const char *attrs, zarr_array **out);

/* The same for a group, from its format (2 or 3) and its attributes, which may be NULL. */
ZARR_API zarr_status zarr_group_open_metadata(zarr_store *store, const char *path, int32_t format,
                                              const char *attrs, zarr_group **out);

/* Lets this handle take `axis` to have `length`, whatever is stored, so that it can write into steps
 * that another process has begun and will commit. Call zarr_array_flush() before that commit.
 *
 * Nothing is stored for a dataset's steps. Any other stored array gets the key .zarr-ahead, once, so that
 * zarr_array_resize() keeps what lies past its end. A handle from zarr_array_open_metadata() takes an axis
 * with a name for a dataset's.
 *
 * A `length` of -1 ends it; until then the handle cannot resize or append. A handle from
 * zarr_dataset_array() is refused. */
ZARR_API zarr_status zarr_array_assume_length(zarr_array *array, int32_t axis, int64_t length);

ZARR_END_DECLS

#endif
