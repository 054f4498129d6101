/* Selecting from a dataset by the values of its coordinates. */
#ifndef ZARR_LABELS_H
#define ZARR_LABELS_H

#include "zarr/dtype.h"
#include "zarr/status.h"

ZARR_BEGIN_DECLS

/* One list or range for each dimension that is named; the others are taken whole. It is checked when
 * used, and serves any number of calls and variables: a dimension that a variable lacks is ignored.
 * Setting a dimension again replaces its list or range. */
typedef struct zarr_labels zarr_labels;

/* Selects everything. Release with zarr_labels_free(). */
ZARR_API zarr_status zarr_labels_new(zarr_labels **out);

/* Selects `count` labels of `memory_type`, in this order. Where either side is float32, they are
 * compared as float32, so that 0.1 finds 0.1. */
ZARR_API zarr_status zarr_labels_set_numbers(zarr_labels *labels, const char *dimension, size_t count,
                                             zarr_dtype memory_type, const void *values);

/* Selects strings, dates such as "2000-01-31 12:00" on a CF time, or durations, in this order.
 *
 * A duration is like "6h", "90 minutes", "-1.5 days", "1d 12h" or "PT6H", in weeks down to nanoseconds. It
 * selects on a coordinate of the type timedelta64, or of numbers with units such as "hours". */
ZARR_API zarr_status zarr_labels_set_strings(zarr_labels *labels, const char *dimension, size_t count,
                                             const char *const *values);

/* Selects all labels from `first` to `last`, both included, in that direction whichever way the axis
 * runs. The ends need not be labels, and may be infinite. A double rounds integers beyond 2^53, so for those
 * call zarr_labels_set_between(). */
ZARR_API zarr_status zarr_labels_set_range(zarr_labels *labels, const char *dimension, double first,
                                           double last);

/* As zarr_labels_set_range(), between two durations, or two dates, where "2000-02" stands for that whole
 * month. For strings, the labels from one to the other as they are stored. NULL leaves an end open. */
ZARR_API zarr_status zarr_labels_set_string_range(zarr_labels *labels, const char *dimension,
                                                  const char *first, const char *last);

/* As the two above, with ends of any type, which are taken exactly. Each points at one number of its type, or
 * for ZARR_STRING at a text that ends in NUL. NULL leaves an end open. */
ZARR_API zarr_status zarr_labels_set_between(zarr_labels *labels, const char *dimension,
                                             zarr_dtype first_type, const void *first, zarr_dtype last_type,
                                             const void *last);

/* Selects by position: start, start + step, ... as zarr_selection_set_range() does. */
ZARR_API zarr_status zarr_labels_set_positions(zarr_labels *labels, const char *dimension, int64_t start,
                                               int64_t count, int64_t step);

/* Lets each number, date or duration in the list of `dimension` find the nearest label, if that is no further
 * away than `tolerance`, in the coordinate's units; it may be infinite. Of two equally near, the
 * greater is taken. */
ZARR_API zarr_status zarr_labels_set_nearest(zarr_labels *labels, const char *dimension, double tolerance);

/* As zarr_labels_set_nearest(), with one number of `memory_type`. For ZARR_STRING, `tolerance` is a duration
 * such as "30 minutes", for a coordinate of times or of durations. */
ZARR_API zarr_status zarr_labels_set_tolerance(zarr_labels *labels, const char *dimension,
                                               zarr_dtype memory_type, const void *tolerance);

/* With `raw` 1, values are read and written as they are stored: not packed, and not masked. */
ZARR_API zarr_status zarr_labels_set_raw(zarr_labels *labels, int32_t raw);

/* Describes the caller's buffer as an array, for a field with halo cells, and to have its shape
 * checked. `shape` must be that of the selection, apart from axes of length 1 on either side; or it
 * has one axis that holds all elements. The rest is as for zarr_selection_set_memory_strides(). */
ZARR_API zarr_status zarr_labels_set_memory_layout(zarr_labels *labels, int32_t rank, const int64_t *shape,
                                                   const int64_t *stride_bytes, int64_t offset_bytes);

/* Copies the labels, so that the copy can be changed alone. Release with zarr_labels_free(). */
ZARR_API zarr_status zarr_labels_copy(const zarr_labels *labels, zarr_labels **out);

/* Releases the labels. */
ZARR_API void zarr_labels_free(zarr_labels *labels);

ZARR_END_DECLS

#endif
