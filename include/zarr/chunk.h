/* One stored chunk at a time. In a sharded array, a stored chunk is a shard. */
#ifndef ZARR_CHUNK_H
#define ZARR_CHUNK_H

#include "zarr/array.h"
#include "zarr/strings.h"

ZARR_BEGIN_DECLS

/* A chunk is named by its `index` in the grid, of `rank` values, or by its `key` within the array,
 * such as "1.0" or "c/1/0"; every spelling is accepted for every array. One outside the grid is
 * ZARR_INVALID_ARGUMENT. A decoded chunk has its full shape, even where it passes the array's edge. */

/* Gets the number of chunks along each axis, into `rank` values. */
ZARR_API zarr_status zarr_array_grid_shape(zarr_array *array, int32_t rank, int64_t out[]);

/* Gets the number of chunks in the grid, stored or not. */
ZARR_API zarr_status zarr_array_chunk_count(zarr_array *array, int64_t *out);

/* Lists the keys of the chunks that are stored, in grid order. Release with zarr_names_free(). */
ZARR_API zarr_status zarr_array_stored_chunks(zarr_array *array, zarr_names **out);

/* Gets where a chunk begins in the array, and its full shape, into `rank` values each. */
ZARR_API zarr_status zarr_array_chunk_box(zarr_array *array, int32_t rank, const int64_t *index,
                                          int64_t start[], int64_t shape[]);

/* Gets the key of a chunk, as this array spells it. Release with zarr_free(). */
ZARR_API zarr_status zarr_array_chunk_key(zarr_array *array, int32_t rank, const int64_t *index, char **out);

/* Gets the index of a chunk from its key, into `rank` values. */
ZARR_API zarr_status zarr_array_chunk_index(zarr_array *array, const char *key, int32_t rank, int64_t out[]);

/* Reads a chunk, decoded. The buffer and the errors are those of zarr_array_read(). */
ZARR_API zarr_status zarr_array_read_chunk(zarr_array *array, int32_t rank, const int64_t *index,
                                           zarr_dtype memory_type, void *buffer, size_t bytes);
ZARR_API zarr_status zarr_array_read_chunk_by_key(zarr_array *array, const char *key, zarr_dtype memory_type,
                                                  void *buffer, size_t bytes);
ZARR_API zarr_status zarr_array_read_chunk_strings(zarr_array *array, int32_t rank, const int64_t *index,
                                                   zarr_strings **out);

/* Writes a chunk from its elements. Those past the array's edge are stored as the fill value, so
 * that growing the array never shows them. The errors are those of zarr_array_write(). */
ZARR_API zarr_status zarr_array_write_chunk(zarr_array *array, int32_t rank, const int64_t *index,
                                            zarr_dtype memory_type, const void *buffer, size_t bytes);
ZARR_API zarr_status zarr_array_write_chunk_by_key(zarr_array *array, const char *key, zarr_dtype memory_type,
                                                   const void *buffer, size_t bytes);
ZARR_API zarr_status zarr_array_write_chunk_strings(zarr_array *array, int32_t rank, const int64_t *index,
                                                    size_t count, const int64_t *offsets, const char *data);

/* Reads a chunk's stored bytes, whatever the codec. Release `*out` with zarr_free(). Returns
 * ZARR_NOT_FOUND if the chunk is absent. */
ZARR_API zarr_status zarr_array_read_encoded(zarr_array *array, int32_t rank, const int64_t *index,
                                             void **out, size_t *out_bytes);
ZARR_API zarr_status zarr_array_read_encoded_by_key(zarr_array *array, const char *key, void **out,
                                                    size_t *out_bytes);

/* Replaces a chunk's stored bytes, atomically and without checking them. */
ZARR_API zarr_status zarr_array_write_encoded(zarr_array *array, int32_t rank, const int64_t *index,
                                              const void *encoded, size_t bytes);
ZARR_API zarr_status zarr_array_write_encoded_by_key(zarr_array *array, const char *key, const void *encoded,
                                                     size_t bytes);

/* Encodes one chunk without a store, as an array with the zarr.json or .zarray document `metadata`
 * would. `index` matters only where chunks differ in shape; NULL is the first chunk. Release `*out`
 * with zarr_free(). */
ZARR_API zarr_status zarr_chunk_encode(const char *metadata, int32_t rank, const int64_t *index,
                                       zarr_dtype memory_type, const void *buffer, size_t bytes, void **out,
                                       size_t *out_bytes);
ZARR_API zarr_status zarr_chunk_encode_strings(const char *metadata, int32_t rank, const int64_t *index,
                                               size_t count, const int64_t *offsets, const char *data,
                                               void **out, size_t *out_bytes);

/* The reverse of zarr_chunk_encode(). Returns ZARR_CORRUPT if `encoded` is not such a chunk. */
ZARR_API zarr_status zarr_chunk_decode(const char *metadata, int32_t rank, const int64_t *index,
                                       const void *encoded, size_t encoded_bytes, zarr_dtype memory_type,
                                       void *buffer, size_t bytes);
ZARR_API zarr_status zarr_chunk_decode_strings(const char *metadata, int32_t rank, const int64_t *index,
                                               const void *encoded, size_t encoded_bytes, zarr_strings **out);

ZARR_END_DECLS

#endif
