/* Stores: the places that hold a hierarchy of groups and arrays. */
#ifndef ZARR_STORE_H
#define ZARR_STORE_H

#include "zarr/options.h"
#include "zarr/status.h"

ZARR_BEGIN_DECLS

typedef struct zarr_store zarr_store;

/* Opens a store. It creates no root node. `options` may be NULL. Release with zarr_store_close().
 *
 * `url` is a folder's path or file:// URL; a path ending in ".zip"; "memory://" for a new, private
 * store in memory; "memory://name" for one that this process shares while any handle is open;
 * "s3://bucket/path", "gs://bucket/path" or "az://container/path"; or, only to read, an http:// or
 * https:// URL, a remote ".zip", a local netCDF file, or a pattern such as "run_*.nc", whose files are
 * joined.
 *
 * `mode` is "r" (read), "r+" (read and write; must exist), "a" (create if absent), "w" (replace)
 * or "w-" (fail if present).
 *
 * Returns ZARR_NOT_FOUND if "r" or "r+" finds nothing, and ZARR_EXISTS if "w-" finds anything or
 * "w" finds, at any depth, a file that is no part of a Zarr store. Nothing is deleted then. Where keys
 * cannot be listed, as on a web server, a store that is not there is noticed only when a node is opened.
 * A netCDF file is ZARR_READ_ONLY in any mode but "r". */
ZARR_API zarr_status zarr_store_open(const char *url, const char *mode, const zarr_options *options,
                                     zarr_store **out);

/* Gets the name that messages give the store: its URL without any login or query, so that it is safe to
 * show. Release with zarr_free(). */
ZARR_API zarr_status zarr_store_name(zarr_store *store, char **out);

/* Finishes all that is pending: stores what waits in the write buffer or the background, refreshes the
 * consolidated metadata above each changed node, and writes a zip archive. If it fails it may be tried
 * again. */
ZARR_API zarr_status zarr_store_flush(zarr_store *store);

/* As zarr_array_flush(), for all arrays of the store. */
ZARR_API zarr_status zarr_store_flush_chunks(zarr_store *store);

/* Flushes and, with the option all_or_nothing, sends the new store to the disk and puts it in the old one's
 * place. Until then a kill, an exit or a close leaves the old one whole, and the last close returns
 * ZARR_INVALID_ARGUMENT. Later writes go straight into the store, but cannot delete or move its nodes.
 *
 * Returns ZARR_INVALID_ARGUMENT if steps are open or nothing was written, and ZARR_EXISTS if the mode's
 * check fails by now, or another run has opened the store with that option. */
ZARR_API zarr_status zarr_store_commit(zarr_store *store);

/* Flushes, reports the result, and releases the handle even if that failed. If arrays or groups of
 * the store are still open they keep working, and the last of their closes flushes again. */
ZARR_API zarr_status zarr_store_close(zarr_store *store);

ZARR_END_DECLS

#endif
