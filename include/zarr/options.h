/* Key-value settings for opening a store. */
#ifndef ZARR_OPTIONS_H
#define ZARR_OPTIONS_H

#include "zarr/status.h"

ZARR_BEGIN_DECLS

typedef struct zarr_options zarr_options;

/* Makes an empty set of options. Release it with zarr_options_free(). */
ZARR_API zarr_status zarr_options_new(zarr_options **out);

/* Sets one option. Sizes may end in K, M, G or T (powers of 1024), as in 1.5G or "256 MiB". Keys and choices
 * ignore case, and true may be yes, on or 1.
 *
 *   threads            how many threads code chunks in one call; default: the CPU affinity mask
 *   cache_bytes        auto (the default): keep up to 56 MiB of the chunks that reads come back to,
 *                      and read ahead; another process's write still shows, in a remote store within
 *                      a second. A size: keep all that fits, and see such a write only after a
 *                      refresh. 0: keep nothing, and do not read ahead
 *   write_buffer_bytes room in which parts of chunks gather until they are full; default 0, off. In a
 *                      bucket, full chunks of a dataset's steps wait too, for a commit, flush or close
 *   background_bytes   room for copies of written values, which the library's threads then encode
 *                      and store, each before its commit; default 0, off. Its first failure is
 *                      reported by every later read, write, commit, flush and close of the store
 *   fsync              true: each write survives a power loss once it has returned; default false
 *   store_fill_chunks  true: also store chunks that hold only the fill value; default false
 *   missing_chunks     fill (the default), or error: reading an absent chunk is ZARR_NOT_FOUND
 *   consolidated       true, false or auto (the default): whether to read nodes from consolidated
 *                      metadata; auto does so in mode "r" where the store is slow or cannot list.
 *                      With false, datasets and copies create none
 *   sole_writer        true: no other process writes, so take no locks; default false
 *   rewrite_steps      true: committed steps may be written while another is open; default false
 *   all_or_nothing     true: in a folder and mode "w" or "w-", the old store stays until
 *                      zarr_store_commit(); default false
 *   max_chunk_bytes    the largest decoded chunk to accept; default 4G
 *
 * For netCDF files, and not in ZARR_OPTIONS:
 *
 *   join_file          a further file or pattern to join with those of the URL; set it again to add another
 *   join               the dimension along which the files join; default: their time
 *   unpack             true: apply scale_factor and add_offset, and give reals; default false
 *
 * For remote stores; the manual's page on stores says more, and where each default comes from:
 *
 *   requests_in_flight    default 128
 *   retries               further tries of a request that failed for a passing reason; default 10
 *   timeout_seconds       how long a try may make no progress; default 20
 *   part_bytes            values over twice this size are uploaded in parts; default 16M
 *   forbidden_is_missing  true: HTTP 403 for a key means that it does not exist; default false
 *   assume_exists         true: a bucket is opened without a request, and taken to be listable; default false
 *   anonymous             true: send no credentials, and look for none; default false
 *   header                "Name: value", for every request; set it again to add another
 *   write_header          as header, but only for the requests that store an object
 *   endpoint, proxy, ca_bundle
 *   S3:     region, profile, addressing, requester_pays
 *   Google: credentials_file, billing_project
 *   Azure:  account, connection_string
 *   and each key of zarr_credentials_set()
 *
 * The environment variable ZARR_OPTIONS, such as "threads=4,fsync=true", changes the defaults.
 * Returns ZARR_INVALID_ARGUMENT for an unknown key, naming the nearest one, or for a bad value. The
 * message leaves out a key or value that may hold a secret. */
ZARR_API zarr_status zarr_options_set(zarr_options *options, const char *key, const char *value);

/* Releases the options. Stores that were opened with them are not affected. */
ZARR_API void zarr_options_free(zarr_options *options);

ZARR_END_DECLS

#endif
