/* Forcing: a variable that is read at the model's time, wherever that falls among its steps. */
#ifndef ZARR_FORCING_H
#define ZARR_FORCING_H

#include "zarr/dataset.h"

ZARR_BEGIN_DECLS

/* It keeps the steps around the last time, and has another thread fetch the next. */
typedef struct zarr_forcing zarr_forcing;

/* Opens a variable that has one dimension with a CF time, or the part of it that `labels` select unless they
 * are NULL. The dataset may be closed afterwards. Release with zarr_forcing_close().
 *
 * `method` is "nearest", or "linear" to interpolate between two steps. `cycle` is NULL, or for a climatology
 * the period after which its steps repeat, such as "year", "day" or "10 years".
 *
 * `units` and `calendar` are those of the model's time, as in zarr/time.h; NULL stands for the variable's.
 * Between two calendars a time keeps its date. A 29 February that the variable lacks is read as the 28th, and
 * the months of the 360_day calendar are stretched to the others'. */
ZARR_API zarr_status zarr_forcing_open(zarr_dataset *dataset, const char *name, const zarr_labels *labels,
                                       const char *method, const char *cycle, const char *units,
                                       const char *calendar, zarr_forcing **out);

/* Gets the shape of what a read gives, which lacks the time, into at most ZARR_MAX_RANK values of `shape`. */
ZARR_API zarr_status zarr_forcing_shape(zarr_forcing *forcing, int32_t *rank, int64_t shape[]);

/* Reads the values at `time`, in C order, into a buffer of ZARR_FLOAT32 or ZARR_FLOAT64. They are unpacked,
 * and NaN where a step that they come from is missing or invalid. Times may come in any order.
 *
 * Without a cycle, a time before the first step or after the last is ZARR_OUT_OF_RANGE, unless it lies within
 * that step's time bounds: then it gets that step. */
ZARR_API zarr_status zarr_forcing_read(zarr_forcing *forcing, double time, zarr_dtype memory_type,
                                       void *buffer, size_t bytes);

/* The same for a field with halo cells. The layout is as for zarr_labels_set_memory_layout(). */
ZARR_API zarr_status zarr_forcing_read_strided(zarr_forcing *forcing, double time, int32_t rank,
                                               const int64_t *shape, const int64_t *stride_bytes,
                                               int64_t offset_bytes, zarr_dtype memory_type, void *buffer,
                                               size_t bytes);

/* Waits for the step that is being fetched, and releases the handle. */
ZARR_API zarr_status zarr_forcing_close(zarr_forcing *forcing);

ZARR_END_DECLS

#endif
