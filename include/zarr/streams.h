/* Time statistics while a model runs: it samples its fields at every step, and streams store their means,
 * extremes and sums over days, months and the like. docs/statistics.md is the manual. */
#ifndef ZARR_STREAMS_H
#define ZARR_STREAMS_H

#include "zarr/dataset.h"

ZARR_BEGIN_DECLS

/* Declaring. A schema with streams gives the model's units of time and its calendar once, with
 * zarr_schema_add_time() in its top group. Each stream gets a time axis of its own from that. Sources and
 * periods are checked against each other by zarr_dataset_create() and zarr_dataset_open_or_create(). */

/* Declares a field: values that the model samples, and that are not stored themselves. `dimensions` leave
 * out the time. The attributes and settings that it is given, as a variable would be, are the defaults of its
 * statistics. A sample that is NaN or the field's missing value is skipped. */
ZARR_API zarr_status zarr_schema_add_field(zarr_schema *schema, const char *name, zarr_dtype type,
                                           int32_t rank, const char *const *dimensions);

/* Declares a stream: a group that gets one step for each period. `every` is a unit with an optional count,
 * such as "day" or "6 hours", in steps, seconds, minutes, hours, days, months, seasons or years. */
ZARR_API zarr_status zarr_schema_add_stream(zarr_schema *schema, const char *name, const char *every);

/* Declares a variable of a stream, such as "day/tasmax". `source` names a field, or a statistic of another
 * stream whose periods fit into this one's. `method` is "mean", "minimum", "maximum", "sum",
 * "standard_deviation", or "point" for the first value of each period, which needs a stream without the other
 * methods. The statistic can then be given attributes and settings, as a variable can. */
ZARR_API zarr_status zarr_schema_add_statistic(zarr_schema *schema, const char *name, const char *source,
                                               const char *method);

/* Makes a statistic missing in the cells where valid samples cover less than `fraction` of the whole
 * period. By default one valid sample is enough. */
ZARR_API zarr_status zarr_schema_set_least_valid(zarr_schema *schema, const char *name, double fraction);

/* Running. These need the handle that was made with the schema. zarr_dataset_close() stores the periods that
 * the last step has ended, and then a checkpoint. */

/* Begins the model's step at `time`, in the schema's units, and stores and commits each period that has ended
 * by then. The samples that follow stand for the interval from `time` to `time` + `step`, and belong to the
 * period in which that begins. A `step` of 0 keeps the length of the last one, or at the start of a run takes
 * it from the first two times.
 *
 * A handle's first call starts the run, or resumes it from the checkpoint that was made just before `time`.
 * That erases what the streams hold beyond the checkpoint, and the later checkpoints.
 *
 * Returns ZARR_INVALID_ARGUMENT, naming the time, if a step is repeated or skipped, if a field was not
 * sampled in the last step, or if a run that has begun has no checkpoint for `time`. After a failure of the
 * store the call may be tried again. */
ZARR_API zarr_status zarr_dataset_advance(zarr_dataset *dataset, double time, double step);

/* Gives all values of a field, in C order, to every statistic that uses it. Call it once in each step. It
 * allocates no memory, and does nothing for a field that no statistic uses. ZARR_STORED is the field's own
 * type, unless that is packed: samples never are. Threads may sample different fields at once. */
ZARR_API zarr_status zarr_dataset_sample(zarr_dataset *dataset, const char *name, zarr_dtype memory_type,
                                         const void *buffer, size_t bytes);

/* The same for a field with halo cells. The layout is as for zarr_labels_set_memory_layout(). */
ZARR_API zarr_status zarr_dataset_sample_strided(zarr_dataset *dataset, const char *name, int32_t rank,
                                                 const int64_t *shape, const int64_t *stride_bytes,
                                                 int64_t offset_bytes, zarr_dtype memory_type,
                                                 const void *buffer, size_t bytes);

/* Stores the sums of the unfinished periods, all or nothing, so that a run can resume with the next step and
 * end with the same bits. Call it before the model writes its own restart file, and either after all samples
 * of a step or before any. With `keep` 2 or more, only so many of the latest checkpoints stay; with 0, all.
 *
 * Returns ZARR_INVALID_ARGUMENT after a run's very first samples, unless their step was given. */
ZARR_API zarr_status zarr_dataset_checkpoint(zarr_dataset *dataset, int32_t keep);

/* Lists the dates at which a run can resume, from the earliest. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_dataset_checkpoints(zarr_dataset *dataset, zarr_names **out);

/* Ends a run for good: makes a checkpoint, and stores the unfinished periods too, with time bounds that cover
 * only what was sampled. The handle then takes no more steps. */
ZARR_API zarr_status zarr_dataset_end_periods(zarr_dataset *dataset);

ZARR_END_DECLS

#endif
