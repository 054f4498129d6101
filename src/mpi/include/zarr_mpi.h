/* libzarr over MPI: collective output and input from any domain decomposition. docs/mpi.md is the manual.
 *
 * A function that takes `comm` is collective: all ranks of that intracommunicator call it, in the same order
 * and on one thread at a time. If any rank fails, all return the status and zarr_last_error() of the lowest
 * that did. Ranks that make different calls, or name different things, get ZARR_INVALID_ARGUMENT. A failure
 * of MPI itself goes to the communicator's error handler.
 *
 * Handles are the ordinary ones of <zarr.h>, whether they were opened here or by each rank alone. */
#ifndef ZARR_MPI_H
#define ZARR_MPI_H

#include <mpi.h>
#include <zarr.h>

ZARR_BEGIN_DECLS

/* Settings. They last until the communicator is freed. */

/* Lets only `writers` ranks, spread evenly, store and fetch chunks; 0, the default, lets all. */
ZARR_API zarr_status zarr_mpi_set_writers(MPI_Comm comm, int32_t writers);

/* Bounds the memory in which each rank exchanges and assembles values; the default is 64 MiB. One stored
 * chunk is always allowed. The memory is kept for the next call. */
ZARR_API zarr_status zarr_mpi_set_exchange_bytes(MPI_Comm comm, size_t bytes);

/* Not collective. Makes the next collective call fail on all ranks with `status` and `message`, and change
 * nothing: for a failure of the caller's own, on the way to that call. ZARR_OK has no effect. */
ZARR_API zarr_status zarr_mpi_raise(MPI_Comm comm, zarr_status status, const char *message);

/* Parts: the elements that one rank holds. A part is checked against an array when it is used, and serves any
 * number of calls. Its blocks follow each other in the buffer, each in C order, unless they have strides. */
typedef struct zarr_mpi_part zarr_mpi_part;

/* Starts a part that has `rank` axes and no elements. Release with zarr_mpi_part_free(). */
ZARR_API zarr_status zarr_mpi_part_new(int32_t rank, zarr_mpi_part **out);

/* Adds a block: the box that begins at `start` and spans `count`. */
ZARR_API zarr_status zarr_mpi_part_add_box(zarr_mpi_part *part, const int64_t *start, const int64_t *count);

/* Adds a block of `count` single elements, whose coordinates follow each other. It has one axis in memory. */
ZARR_API zarr_status zarr_mpi_part_add_points(zarr_mpi_part *part, size_t count, const int64_t *coordinates);

/* Replaces one axis of the last box by `count` positions in any order: the cells of an unstructured grid. */
ZARR_API zarr_status zarr_mpi_part_set_indices(zarr_mpi_part *part, int32_t axis, size_t count,
                                               const int64_t *indices);

/* Lays the last block out in the buffer, as zarr_selection_set_memory_strides() does: for halo cells, or axes
 * in another order. */
ZARR_API zarr_status zarr_mpi_part_set_memory_strides(zarr_mpi_part *part, int32_t rank,
                                                      const int64_t *stride_bytes, int64_t offset_bytes);

/* With `raw` 1, a dataset's values are read and written as they are stored: not packed, and not masked. */
ZARR_API zarr_status zarr_mpi_part_set_raw(zarr_mpi_part *part, int32_t raw);

/* Releases the part. */
ZARR_API void zarr_mpi_part_free(zarr_mpi_part *part);

/* Stores. */

/* Copies `options`, which may be NULL, and makes the default of "threads" this rank's share of its cores.
 * Release with zarr_options_free(). */
ZARR_API zarr_status zarr_mpi_share_cores(MPI_Comm comm, const zarr_options *options, zarr_options **out);

/* As zarr_store_open(), with shared cores. Rank 0 alone creates or replaces the store. Several ranks cannot
 * share a store in memory, or write a zip: that is ZARR_UNSUPPORTED. */
ZARR_API zarr_status zarr_mpi_store_open(MPI_Comm comm, const char *url, const char *mode,
                                         const zarr_options *options, zarr_store **out);
ZARR_API zarr_status zarr_mpi_store_close(MPI_Comm comm, zarr_store *store);

/* Arrays. These are as in zarr/array.h, but rank 0 alone touches the metadata, and tells the others. Only its
 * `builder` or `metadata` is used. */
ZARR_API zarr_status zarr_mpi_array_create(MPI_Comm comm, zarr_store *store, const char *path,
                                           const zarr_builder *builder, zarr_array **out);
ZARR_API zarr_status zarr_mpi_array_create_json(MPI_Comm comm, zarr_store *store, const char *path,
                                                const char *metadata, zarr_array **out);
ZARR_API zarr_status zarr_mpi_array_open_or_create(MPI_Comm comm, zarr_store *store, const char *path,
                                                   const zarr_builder *builder, zarr_array **out);
ZARR_API zarr_status zarr_mpi_array_open(MPI_Comm comm, zarr_store *store, const char *path,
                                         zarr_array **out);
ZARR_API zarr_status zarr_mpi_array_refresh(MPI_Comm comm, zarr_array *array);
ZARR_API zarr_status zarr_mpi_array_resize(MPI_Comm comm, zarr_array *array, int32_t rank,
                                           const int64_t *shape);
ZARR_API zarr_status zarr_mpi_array_flush(MPI_Comm comm, zarr_array *array);
ZARR_API zarr_status zarr_mpi_array_close(MPI_Comm comm, zarr_array *array);

/* Writes each rank's box. The arguments are those of zarr_array_write(), and may differ between ranks. A rank
 * with nothing to write gives a `count` with a 0 in it, or NULL, and 0 `bytes`.
 *
 * Each stored chunk is assembled, encoded and stored by one rank, and needs no lock. Elements that no rank
 * covers keep their values, if no other process writes to the same chunks meanwhile. Where boxes overlap, the
 * lowest rank's values are kept. Once the call returns on any rank, all processes see the values, unless the
 * store has a write buffer or a background: then they do after a collective flush, commit or close.
 *
 * After ZARR_INVALID_ARGUMENT, or a value that does not fit the array's type, nothing was written. After
 * another failure each chunk is either old or new. Strings of any length are ZARR_INVALID_ARGUMENT. */
ZARR_API zarr_status zarr_mpi_array_write(MPI_Comm comm, zarr_array *array, int32_t rank,
                                          const int64_t *start, const int64_t *count, zarr_dtype memory_type,
                                          const void *buffer, size_t bytes);

/* The reverse: one rank fetches and decodes each stored chunk. Boxes may overlap, as halos do. */
ZARR_API zarr_status zarr_mpi_array_read(MPI_Comm comm, zarr_array *array, int32_t rank, const int64_t *start,
                                         const int64_t *count, zarr_dtype memory_type, void *buffer,
                                         size_t bytes);

/* As the two above, for a part. NULL is nothing. Some ranks may give a box while others give a part. */
ZARR_API zarr_status zarr_mpi_array_write_part(MPI_Comm comm, zarr_array *array, const zarr_mpi_part *part,
                                               zarr_dtype memory_type, const void *buffer, size_t bytes);
ZARR_API zarr_status zarr_mpi_array_read_part(MPI_Comm comm, zarr_array *array, const zarr_mpi_part *part,
                                              zarr_dtype memory_type, void *buffer, size_t bytes);

/* Datasets. These are as in zarr/dataset.h and zarr/steps.h, but rank 0 alone touches the metadata, and tells
 * the others. Only its `schema` is used. The others' handles become followers (see zarr/collective.h), which
 * answer questions such as zarr_dataset_steps() by themselves. */
ZARR_API zarr_status zarr_mpi_dataset_create(MPI_Comm comm, zarr_store *store, const char *path,
                                             const zarr_schema *schema, zarr_dataset **out);
ZARR_API zarr_status zarr_mpi_dataset_open_or_create(MPI_Comm comm, zarr_store *store, const char *path,
                                                     const zarr_schema *schema, zarr_dataset **out);
ZARR_API zarr_status zarr_mpi_dataset_open(MPI_Comm comm, zarr_store *store, const char *path,
                                           zarr_dataset **out);
ZARR_API zarr_status zarr_mpi_dataset_add(MPI_Comm comm, zarr_dataset *dataset, const zarr_schema *schema,
                                          int32_t replace);
ZARR_API zarr_status zarr_mpi_dataset_refresh(MPI_Comm comm, zarr_dataset *dataset);
ZARR_API zarr_status zarr_mpi_dataset_set_growing(MPI_Comm comm, zarr_dataset *dataset,
                                                  const char *dimension);
ZARR_API zarr_status zarr_mpi_dataset_begin_step(MPI_Comm comm, zarr_dataset *dataset, double time);
ZARR_API zarr_status zarr_mpi_dataset_begin_steps(MPI_Comm comm, zarr_dataset *dataset, size_t count,
                                                  zarr_dtype memory_type, const void *labels);
ZARR_API zarr_status zarr_mpi_dataset_begin_steps_strings(MPI_Comm comm, zarr_dataset *dataset, size_t count,
                                                          const char *const *labels);
ZARR_API zarr_status zarr_mpi_dataset_truncate(MPI_Comm comm, zarr_dataset *dataset, int64_t steps);
ZARR_API zarr_status zarr_mpi_dataset_flush(MPI_Comm comm, zarr_dataset *dataset);
ZARR_API zarr_status zarr_mpi_dataset_close(MPI_Comm comm, zarr_dataset *dataset);

/* Commits once every rank has stored its chunks. If a variable's write failed while the steps were open, this
 * fails in the same way, as does beginning more, until that variable has been written or the steps have been
 * dropped. */
ZARR_API zarr_status zarr_mpi_dataset_commit(MPI_Comm comm, zarr_dataset *dataset);

/* As zarr_mpi_array_write_part() and _read_part(), with values that are packed and masked as by
 * zarr_dataset_write() and _read(). A part may leave out the axis that grows. It then stands for the steps
 * that were begun last in a write, and for all steps in a read, and the buffer holds one equal share for
 * each. */
ZARR_API zarr_status zarr_mpi_dataset_write(MPI_Comm comm, zarr_dataset *dataset, const char *name,
                                            const zarr_mpi_part *part, zarr_dtype memory_type,
                                            const void *buffer, size_t bytes);
ZARR_API zarr_status zarr_mpi_dataset_read(MPI_Comm comm, zarr_dataset *dataset, const char *name,
                                           const zarr_mpi_part *part, zarr_dtype memory_type, void *buffer,
                                           size_t bytes);

/* Time statistics. These are as in zarr/streams.h, for a dataset that was created or opened here with its
 * schema. Each rank keeps the sums of its own part, and a run may resume on any number of ranks. */

/* All ranks call it with the same times, but they meet only in the first call and when a period ends. So a
 * sample that one rank has skipped is reported then, or by the next checkpoint or the close. */
ZARR_API zarr_status zarr_mpi_dataset_advance(MPI_Comm comm, zarr_dataset *dataset, double time, double step);

/* Every rank samples every field in each step, with a NULL `part` if it holds nothing of it. A part leaves
 * out the time, and must name the same cells in the same order each time. Cells that no rank holds are
 * missing. Only a field's first sample is collective; later ones wait for nobody, and fail on their own rank,
 * also after zarr_mpi_raise().
 */
ZARR_API zarr_status zarr_mpi_dataset_sample(MPI_Comm comm, zarr_dataset *dataset, const char *name,
                                             const zarr_mpi_part *part, zarr_dtype memory_type,
                                             const void *buffer, size_t bytes);
ZARR_API zarr_status zarr_mpi_dataset_checkpoint(MPI_Comm comm, zarr_dataset *dataset, int32_t keep);
ZARR_API zarr_status zarr_mpi_dataset_end_periods(MPI_Comm comm, zarr_dataset *dataset);

/* Makes zarr_copy_plan() and zarr_copy_run() collective for `copy`, which every rank has described alike. The
 * ranks share the work. `comm` must not be freed before the last run. */
ZARR_API zarr_status zarr_mpi_copy_share(MPI_Comm comm, zarr_copy *copy);

ZARR_END_DECLS

#endif
