/* Arrays: creating, opening, describing, reading, writing and resizing. */
#ifndef ZARR_ARRAY_H
#define ZARR_ARRAY_H

#include "zarr/attrs.h"
#include "zarr/builder.h"
#include "zarr/dtype.h"
#include "zarr/names.h"
#include "zarr/store.h"

ZARR_BEGIN_DECLS

/* A handle follows every change that this process makes to its array. It sees the chunks that other
 * processes write, but a longer shape and other attributes only after zarr_array_refresh().
 *
 * If another process deletes or moves the array, or replaces it by one with another type, codec, fill
 * value or chunks, reads and writes return ZARR_NOT_FOUND. So do those that reach past a shape that it has
 * cut. Outside a folder a read may notice that up to a second late. */
typedef struct zarr_array zarr_array;

/* Creates an array, and the groups above it as needed. Release with zarr_array_close().
 *
 * Returns ZARR_EXISTS if a node is there, ZARR_WRONG_KIND if an array is above it, ZARR_UNSUPPORTED
 * for an unknown codec, ZARR_LIMIT for a chunk that is too large, and ZARR_INVALID_ARGUMENT for
 * settings that do not suit each other, a reserved name, or a format other than its parent's. The
 * store is then unchanged. */
ZARR_API zarr_status zarr_array_create(zarr_store *store, const char *path, const zarr_builder *builder,
                                       zarr_array **out);

/* As zarr_array_create(), from a zarr.json or .zarray document. Loose spellings are stored in their
 * strict form. A codec that is not known is kept as given, so that stored chunks can be copied in. */
ZARR_API zarr_status zarr_array_create_json(zarr_store *store, const char *path, const char *metadata,
                                            zarr_array **out);

/* Opens an array. One with an unknown codec opens too; only its values cannot be read or written.
 *
 * Returns ZARR_NOT_FOUND or ZARR_WRONG_KIND, with a message that says what is there or nearby,
 * ZARR_CORRUPT for damaged metadata, and ZARR_UNSUPPORTED for an unknown type, grid or field. */
ZARR_API zarr_status zarr_array_open(zarr_store *store, const char *path, zarr_array **out);

/* Opens `count` arrays into the `count` places of `out`, many at once unless a codec is registered. A path
 * that names a group gives NULL, so the paths may be all members of a group. After a failure all are NULL,
 * unless `count` itself was refused. */
ZARR_API zarr_status zarr_array_open_many(zarr_store *store, size_t count, const char *const *paths,
                                          zarr_array *out[]);

/* Opens the array if it exists, and otherwise creates it. Many processes may do so at once. Returns
 * ZARR_EXISTS if the array there has another type or rank; its lengths may differ, as it may grow. */
ZARR_API zarr_status zarr_array_open_or_create(zarr_store *store, const char *path,
                                               const zarr_builder *builder, zarr_array **out);

/* Reads the metadata again and forgets cached chunks, to follow a writer in another process. */
ZARR_API zarr_status zarr_array_refresh(zarr_array *array);

/* Stores what waits for the array in the write buffer or the background, and touches no metadata. Where
 * writes can wait, it also forgets the array's cached chunks. */
ZARR_API zarr_status zarr_array_flush(zarr_array *array);

/* Flushes what is pending for the array, reports the result, and releases the handle even if that
 * failed. As the last handle of its store it flushes the store too. */
ZARR_API zarr_status zarr_array_close(zarr_array *array);

/* Reads a box of elements into `buffer`, in C order.
 *
 * The box begins at `start` and spans `count`. Each holds `rank` values, and may be NULL when the
 * rank is 0. Elements are converted to `memory_type`; ZARR_STORED keeps the array's own type.
 * `bytes` must be the exact size of the box, which catches a buffer of the wrong type. Chunks that
 * were never written read as the fill value.
 *
 * Returns ZARR_INVALID_ARGUMENT for a wrong rank, box or size, ZARR_CORRUPT if a chunk cannot be
 * decoded, ZARR_UNSUPPORTED for an unknown codec, and ZARR_OUT_OF_RANGE if a value does not fit
 * `memory_type`. After a failure `buffer` may be partly written. */
ZARR_API zarr_status zarr_array_read(zarr_array *array, int32_t rank, const int64_t *start,
                                     const int64_t *count, zarr_dtype memory_type, void *buffer,
                                     size_t bytes);

/* Writes a box of elements from `buffer`. The arguments are those of zarr_array_read().
 *
 * Other processes see the values once the call returns; in a zip, or with the options write_buffer_bytes
 * or background_bytes, after a flush. Threads and processes that write different elements lose nothing,
 * even in one chunk; where a bucket or custom store cannot guard that, a write to part of a chunk is
 * ZARR_UNSUPPORTED unless the option sole_writer is set.
 *
 * After ZARR_INVALID_ARGUMENT, or a value that does not fit the array's type, nothing was written.
 * After another failure each chunk is either old or new, never torn. */
ZARR_API zarr_status zarr_array_write(zarr_array *array, int32_t rank, const int64_t *start,
                                      const int64_t *count, zarr_dtype memory_type, const void *buffer,
                                      size_t bytes);

/* Changes the shape. Shrinking erases what is cut off. Growing shows the fill value: it clears what a
 * killed append or zarr-python's shrinking has left there, unless zarr_array_assume_length() has marked the
 * array. In a folder or bucket it takes turns with appends. Returns ZARR_OUT_OF_RANGE if a filter
 * cannot store the fill value that part of a stored chunk would have to show. */
ZARR_API zarr_status zarr_array_resize(zarr_array *array, int32_t rank, const int64_t *shape);

/* Adds `length` positions at the end of `axis`. `buffer` has the array's shape, but `length` along
 * `axis`. The new shape is stored last, so a reader never sees the new part unwritten. Errors are
 * those of zarr_array_write(), and leave the shape as it was, unless the store took the new one and
 * then failed for good. */
ZARR_API zarr_status zarr_array_append(zarr_array *array, int32_t axis, int64_t length,
                                       zarr_dtype memory_type, const void *buffer, size_t bytes);

/* Gets the number of axes. Below, `rank` must equal it, and is the length of `out`. */
ZARR_API zarr_status zarr_array_rank(zarr_array *array, int32_t *out);

/* Gets the length of each axis. */
ZARR_API zarr_status zarr_array_shape(zarr_array *array, int32_t rank, int64_t out[]);

/* As the length of a chunk or a shard: those along this axis differ. zarr_array_chunk_box() tells each. */
enum { ZARR_IRREGULAR = -2 };

/* Gets the shape of the blocks that are coded on their own: in a sharded array, the inner chunks. A length
 * may be ZARR_IRREGULAR. */
ZARR_API zarr_status zarr_array_chunks(zarr_array *array, int32_t rank, int64_t out[]);

/* Gets the shape of the shards, or all zeros if the array has none. A length may be ZARR_IRREGULAR. */
ZARR_API zarr_status zarr_array_shards(zarr_array *array, int32_t rank, int64_t out[]);

/* Gets the element type. */
ZARR_API zarr_status zarr_array_dtype(zarr_array *array, zarr_dtype *out);

/* Gets the size of one element; 0 for ZARR_STRING and ZARR_BYTES. */
ZARR_API zarr_status zarr_array_element_bytes(zarr_array *array, size_t *out);

/* Gets the type in full, as zarr_builder_set_data_type() takes it. Release with zarr_free(). */
ZARR_API zarr_status zarr_array_data_type(zarr_array *array, char **out);

/* Lists the fields of a ZARR_STRUCT in their order, nested ones as "outer.inner"; none for another
 * type. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_array_field_names(zarr_array *array, zarr_names **out);

/* Describes the field at `index` in that list: its type, where it begins in an element, the size of
 * one value, and how many values follow each other there (1 unless the field has a shape). A nested
 * struct with a shape is one field of ZARR_STRUCT. Any of the four pointers may be NULL. */
ZARR_API zarr_status zarr_array_field(zarr_array *array, size_t index, zarr_dtype *type, size_t *offset_bytes,
                                      size_t *value_bytes, size_t *count);

/* Gets the codecs of a chunk, as zarr_builder_set_codec() takes them. Release with zarr_free(). */
ZARR_API zarr_status zarr_array_codec(zarr_array *array, char **out);

/* Gets 1 if the array records a fill value, and 0 if it records null. */
ZARR_API zarr_status zarr_array_has_fill_value(zarr_array *array, int32_t *out);

/* Gets what unwritten elements read as, into the one element of `memory_type` at `buffer`. For
 * strings see zarr_array_fill_string(). */
ZARR_API zarr_status zarr_array_fill_value(zarr_array *array, zarr_dtype memory_type, void *buffer,
                                           size_t bytes);

/* Gets one name for each axis; "" where it has none. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_array_dimension_names(zarr_array *array, zarr_names **out);

/* Gets the Zarr format: 2 or 3. */
ZARR_API zarr_status zarr_array_format(zarr_array *array, int32_t *out);

/* Gets the zarr.json or .zarray document. Release with zarr_free(). */
ZARR_API zarr_status zarr_array_metadata_json(zarr_array *array, char **out);

/* Gets the bytes that all elements take in memory; 0 for ZARR_STRING and ZARR_BYTES. Returns
 * ZARR_LIMIT if that is more than an int64 holds. */
ZARR_API zarr_status zarr_array_memory_bytes(zarr_array *array, int64_t *out);

/* Counts the chunks (shards, if sharded) that are stored, and their bytes, by listing the store.
 * Either pointer may be NULL. */
ZARR_API zarr_status zarr_array_storage(zarr_array *array, int64_t *stored_chunks, int64_t *stored_bytes);

/* Counts the array's elements that lie in stored chunks, which is what a compression ratio is about.
 * In a sharded array this reads the index of each shard, and counts its stored inner chunks. */
ZARR_API zarr_status zarr_array_stored_elements(zarr_array *array, int64_t *out);

/* The array's attributes, or NULL for NULL. The array owns them. */
ZARR_API zarr_attrs *zarr_array_attrs(zarr_array *array);

ZARR_END_DECLS

#endif
