/* Time stepping: begin a step, write it with zarr_dataset_write(), and commit. */
#ifndef ZARR_STEPS_H
#define ZARR_STEPS_H

#include "zarr/dataset.h"

ZARR_BEGIN_DECLS

/* Readers see committed steps only, and a killed writer loses none of them. The steps also cover the
 * variables in subgroups that use the growing dimension.
 *
 * While a step is open, a write that reaches a committed step is ZARR_INVALID_ARGUMENT, through any handle of
 * the same open store, unless that has the option rewrite_steps. */

/* Gets the number of committed steps, which is where a resumed run goes on. Returns
 * ZARR_INVALID_ARGUMENT if no dimension grows. */
ZARR_API zarr_status zarr_dataset_steps(zarr_dataset *dataset, int64_t *out);

/* Gets how many committed steps a crash of the node had taken when this handle found the dataset. They do not
 * count in zarr_dataset_steps(), and the next step or truncation erases what is left of them. It is 0 unless
 * the store is a folder that was opened for writing. */
ZARR_API zarr_status zarr_dataset_lost_steps(zarr_dataset *dataset, int64_t *out);

/* Chooses the dimension that grows. That is needed only in a dataset from elsewhere, and only if it is
 * not the one CF time dimension, or the one named "time". */
ZARR_API zarr_status zarr_dataset_set_growing(zarr_dataset *dataset, const char *dimension);

/* Begins one step, at `time` in the units of the growing dimension's coordinate. What is not
 * written before the commit holds the variable's missing value, or without one its fill value. More steps
 * may be begun before a commit. Their writes may wait in memory, so the commit may report their failure.
 *
 * A handle's first step claims the dataset until the handle is closed, and erases what a killed writer left
 * past the committed steps. In a folder or bucket, another process's claim is refused with ZARR_EXISTS if a
 * lock shows that this one is alive. Otherwise the newer one takes over, and this handle's steps and commits
 * return ZARR_EXISTS from then on. So does a first step that another writer has overtaken since
 * zarr_dataset_steps() was asked.
 *
 * Returns ZARR_OUT_OF_RANGE for a time that the coordinate cannot hold exactly, and
 * ZARR_INVALID_ARGUMENT for a label that is already there, or a time before the last. */
ZARR_API zarr_status zarr_dataset_begin_step(zarr_dataset *dataset, double time);

/* Begins `count` steps at once, which are then written together. `labels` holds one number of
 * `memory_type` for each, or is NULL if the dimension has no coordinate. */
ZARR_API zarr_status zarr_dataset_begin_steps(zarr_dataset *dataset, size_t count, zarr_dtype memory_type,
                                              const void *labels);

/* As zarr_dataset_begin_steps(), with dates such as "2000-01-31 12:00", durations such as "6h", or string
 * labels. */
ZARR_API zarr_status zarr_dataset_begin_steps_strings(zarr_dataset *dataset, size_t count,
                                                      const char *const *labels);

/* Shows the open steps to readers: stores the writes that wait, then the longer shapes, and last the
 * consolidated metadata. With the option fsync they then survive a power loss too. A zip archive is written
 * anew. Without open steps it shows changed attributes, and any steps that a killed writer had stored but not
 * shown.
 *
 * Returns ZARR_INVALID_ARGUMENT if time bounds, times in a calendar such as noleap, or a variable whose
 * filter cannot store its fill value were not written, and ZARR_EXISTS if another writer has committed
 * meanwhile. After a failure the steps are still open, and the commit may be tried again.
 *
 * With the option all_or_nothing, the commit of the dataset at the root is also zarr_store_commit().
 *
 * With the option background_bytes the commit is only queued. Its steps count at once, but are safe from
 * a kill only once zarr_store_flush() has returned, and a failure ends all writing to the store. */
ZARR_API zarr_status zarr_dataset_commit(zarr_dataset *dataset);

/* Keeps the first `steps` committed steps and erases the rest, to go on from an earlier restart. It
 * also drops the open steps. If it is interrupted, call it again. */
ZARR_API zarr_status zarr_dataset_truncate(zarr_dataset *dataset, int64_t steps);

/* As zarr_dataset_truncate(), for the steps that end after `time`, in the units of the growing dimension's
 * coordinate. A step ends at its upper time bound or, without bounds, at its time. Returns
 * ZARR_INVALID_ARGUMENT if the coordinate has no units of time, or its times do not rise. */
ZARR_API zarr_status zarr_dataset_truncate_after(zarr_dataset *dataset, double time);

/* As zarr_dataset_truncate_after(), with one number of `memory_type`, which is taken exactly. For
 * ZARR_STRING, `label` is a date, or a duration such as "6h". */
ZARR_API zarr_status zarr_dataset_truncate_after_label(zarr_dataset *dataset, zarr_dtype memory_type,
                                                       const void *label);

/* The same for every growing time axis of the store, at a date such as "2000-03-01 06:00", which each reads
 * in its own calendar; "2000-03" is that month's first instant. All are checked before any is cut. This
 * process's open datasets drop their open steps, and see the result. If it is interrupted, call it again.
 *
 * It passes over datasets that libzarr has neither declared nor stepped, and over growing dimensions that
 * have neither units of time nor the name "time". Returns ZARR_NOT_FOUND if that leaves none. */
ZARR_API zarr_status zarr_store_truncate_after(zarr_store *store, const char *date);

/* Appends all committed steps of `source`, which may lie in memory, and commits. Times, types, packing and
 * missing values are converted to the dataset's, and a value that would change is ZARR_OUT_OF_RANGE. Returns
 * ZARR_INVALID_ARGUMENT unless both have the same variables on the growing dimension, with the same units,
 * and the same other dimensions, coordinates, and values in the other variables that both have. A refusal
 * shows nothing. The attribute actual_range is erased. If only the commit fails, other than with
 * ZARR_INVALID_ARGUMENT or ZARR_EXISTS, the steps stay open for another zarr_dataset_commit(). */
ZARR_API zarr_status zarr_dataset_append(zarr_dataset *dataset, zarr_dataset *source);

ZARR_END_DECLS

#endif
