/* Key-value settings for opening a store. */
#ifndef ZARR_OPTIONS_H
#define ZARR_OPTIONS_H

#include "zarr/status.h"

ZARR_BEGIN_DECLS

typedef struct zarr_options zarr_options;

/* Makes an empty set of options. Release it with zarr_options_free(). */
ZARR_API zarr_status zarr_options_new(zarr_options **out);

/* Sets one option. Sizes may end in K, M, G or T (powers of 1024).
 *
 *   threads            how many threads code chunks in one call; default: the CPU affinity mask
 *   cache_bytes        size of the cache of decoded chunks and shard indexes; default 0, off
 *   write_buffer_bytes room in which parts of chunks gather until they are full; default 0, off
 *   background_bytes   room for copies of written values, which a thread of the library then encodes
 *                      and stores, in order with commits; default 0, off. Its first failure is
 *                      reported by every later read, write, commit, flush and close of the store
 *   fsync              true: each write survives a power loss once it has returned; default false
 *   store_fill_chunks  true: also store chunks that hold only the fill value; default false
 *   missing_chunks     fill (the default), or error: reading an absent chunk is ZARR_NOT_FOUND
 *   consolidated       true, false or auto (the default): whether to read nodes from consolidated
 *                      metadata; auto does so in mode "r" where the store is slow or cannot list
 *   sole_writer        true: no other process writes, so take no locks; default false
 *   max_chunk_bytes    the largest decoded chunk to accept; default 4G
 *
 * The environment variable ZARR_OPTIONS, such as "threads=4,fsync=true", changes the defaults.
 * Returns ZARR_INVALID_ARGUMENT for an unknown key, naming the nearest one, or for a bad value. */
ZARR_API zarr_status zarr_options_set(zarr_options *options, const char *key, const char *value);

/* Releases the options. Stores that were opened with them are not affected. */
ZARR_API void zarr_options_free(zarr_options *options);

ZARR_END_DECLS

#endif
