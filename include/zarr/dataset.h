/* Datasets: groups whose arrays share named dimensions, as xarray and netCDF have them. */
#ifndef ZARR_DATASET_H
#define ZARR_DATASET_H

#include "zarr/array.h"
#include "zarr/labels.h"
#include "zarr/schema.h"
#include "zarr/strings.h"

ZARR_BEGIN_DECLS

/* A handle sees the variables, labels and steps that were there when it was opened or refreshed, and
 * its own changes. A variable's `name` may be a path into a subgroup. One handle at a time may add
 * variables or steps. That needs no locks; but in a bucket or custom store that cannot guard an update, only
 * one process at a time may change the metadata of the dataset and of the groups above it. */
typedef struct zarr_dataset zarr_dataset;

/* Creates all that `schema` declares in the group at `path`, which may exist already, and the store's
 * consolidated metadata. Release with zarr_dataset_close().
 *
 * Returns ZARR_EXISTS if a variable is already there, and ZARR_INVALID_ARGUMENT, or an error of
 * zarr_array_create(), for a fault in the schema. The store is then unchanged. */
ZARR_API zarr_status zarr_dataset_create(zarr_store *store, const char *path, const zarr_schema *schema,
                                         zarr_dataset **out);

/* For a run that may be resumed: creates what is missing, and keeps what is there. Returns
 * ZARR_EXISTS, and changes nothing, if that differs from the schema in a dimension's length, a
 * variable's type or dimensions, a coordinate's values, or an attribute that gives values their meaning, such
 * as units or cell_methods. Other attributes are updated. */
ZARR_API zarr_status zarr_dataset_open_or_create(zarr_store *store, const char *path,
                                                 const zarr_schema *schema, zarr_dataset **out);

/* Opens a dataset, whoever wrote it, and changes nothing. Errors are those of zarr_group_open(), and
 * ZARR_CORRUPT if arrays disagree on the length of a dimension that does not grow. */
ZARR_API zarr_status zarr_dataset_open(zarr_store *store, const char *path, zarr_dataset **out);

/* Adds what `schema` declares, which may use the dataset's dimensions. A variable on the growing
 * dimension holds its fill value for earlier steps. A variable that is already there is ZARR_EXISTS,
 * unless `replace` is 1: then its values are deleted. But a coordinate, its bounds or a grid mapping
 * may be declared again if it is equal. After many calls in a row on a large dataset, the last variables
 * reach the consolidated metadata with the next commit or close. */
ZARR_API zarr_status zarr_dataset_add(zarr_dataset *dataset, const zarr_schema *schema, int32_t replace);

/* Reads the metadata again, to follow a writer. Not possible while steps are open. */
ZARR_API zarr_status zarr_dataset_refresh(zarr_dataset *dataset);

/* As zarr_array_flush(), for all variables. It commits nothing. */
ZARR_API zarr_status zarr_dataset_flush(zarr_dataset *dataset);

/* Flushes, reports the result, and releases the handle even if that failed. Steps that were begun but
 * not committed are dropped, since they may not be whole, and that is ZARR_INVALID_ARGUMENT. */
ZARR_API zarr_status zarr_dataset_close(zarr_dataset *dataset);

/* These list names in the dataset's own group, sorted. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_dataset_dimensions(zarr_dataset *dataset, zarr_names **out);
ZARR_API zarr_status zarr_dataset_coordinates(zarr_dataset *dataset, zarr_names **out);
ZARR_API zarr_status zarr_dataset_variables(zarr_dataset *dataset, zarr_names **out); /* the others */

/* Describes a dimension: its length with any open steps; its chunk length, or 0 if the data variables
 * differ in that; and 1 if it is the one that grows. Any of the three pointers may be NULL. */
ZARR_API zarr_status zarr_dataset_dimension(zarr_dataset *dataset, const char *name, int64_t *length,
                                            int64_t *chunk, int32_t *grows);

/* Lists the dimensions of a variable or field, in the order of its axes. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_dataset_variable_dimensions(zarr_dataset *dataset, const char *name,
                                                      zarr_names **out);

/* Gets a type that holds a variable's values as xarray shows them: ZARR_FLOAT64 if it is packed, a real
 * for an integer with a missing value, and otherwise the stored type, or with "_Unsigned" its unsigned twin.
 */
ZARR_API zarr_status zarr_dataset_dtype(zarr_dataset *dataset, const char *name, zarr_dtype *out);

/* The group's attributes, or NULL for NULL. The dataset owns them. xarray sees a change after the next
 * commit, flush or close. */
ZARR_API zarr_attrs *zarr_dataset_attrs(zarr_dataset *dataset);

/* Opens a variable or coordinate as an array, for its type, attributes and stored values. Its shape is
 * the dataset's: it has the open steps, and cannot be resized along them. Release with
 * zarr_array_close(). */
ZARR_API zarr_status zarr_dataset_array(zarr_dataset *dataset, const char *name, zarr_array **out);

/* Gets the shape of what `labels` select of a variable, into at most ZARR_MAX_RANK values of `shape`.
 * The arguments are those of zarr_dataset_read(). */
ZARR_API zarr_status zarr_dataset_shape(zarr_dataset *dataset, const char *name, const zarr_labels *labels,
                                        int32_t *rank, int64_t shape[]);

/* Gets the `count` positions that `labels` select along a dimension. `count` must be their number,
 * which zarr_dataset_shape() tells for the dimension's coordinate. */
ZARR_API zarr_status zarr_dataset_positions(zarr_dataset *dataset, const char *dimension,
                                            const zarr_labels *labels, size_t count, int64_t out[]);

/* Reads what `labels` select of a variable, or all of it for NULL, in the order asked for. Each
 * dimension stays an axis. With a NULL `name`, the strings of the label "variable" name several
 * variables with the same dimensions, which become a first axis.
 *
 * Values are as xarray shows them: unpacked, and for a real `memory_type` NaN where missing.
 * ZARR_STORED and zarr_labels_set_raw() give the stored numbers.
 *
 * Returns ZARR_NOT_FOUND for an unknown variable, dimension or label, and otherwise the errors of
 * zarr_array_read(). */
ZARR_API zarr_status zarr_dataset_read(zarr_dataset *dataset, const char *name, const zarr_labels *labels,
                                       zarr_dtype memory_type, void *buffer, size_t bytes);

/* The reverse of zarr_dataset_read(): values are packed, to the nearest stored number, and NaN becomes
 * the missing value. Unless `labels` select along the growing dimension, the values belong to the
 * steps that were begun last, and there must be such.
 *
 * Once there are steps, a coordinate that does not grow must keep the values that it has; others are
 * ZARR_INVALID_ARGUMENT. Other errors are those of zarr_array_write(). */
ZARR_API zarr_status zarr_dataset_write(zarr_dataset *dataset, const char *name, const zarr_labels *labels,
                                        zarr_dtype memory_type, const void *buffer, size_t bytes);

/* As the two above, for one variable of strings, the dates of a CF time, or durations such as "6 hours". See
 * zarr/strings.h. */
ZARR_API zarr_status zarr_dataset_read_strings(zarr_dataset *dataset, const char *name,
                                               const zarr_labels *labels, zarr_strings **out);
ZARR_API zarr_status zarr_dataset_write_strings(zarr_dataset *dataset, const char *name,
                                                const zarr_labels *labels, size_t count,
                                                const char *const *values);

/* Reads a variable of durations as `count` whole numbers of `unit`, which is a duration such as "1 hour" or
 * "250ms". A missing one is the lowest int64. `count` must be the number of selected elements, and a memory
 * layout is ignored. Returns ZARR_OUT_OF_RANGE if a duration is no whole number of that unit. */
ZARR_API zarr_status zarr_dataset_read_durations(zarr_dataset *dataset, const char *name,
                                                 const zarr_labels *labels, const char *unit, size_t count,
                                                 int64_t out[]);

ZARR_END_DECLS

#endif
