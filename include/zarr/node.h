/* What applies to arrays and groups alike: testing, deleting, moving, consolidating. */
#ifndef ZARR_NODE_H
#define ZARR_NODE_H

#include "zarr/store.h"

ZARR_BEGIN_DECLS

typedef int32_t zarr_kind;

enum { ZARR_KIND_ABSENT = 0, ZARR_KIND_ARRAY = 1, ZARR_KIND_GROUP = 2 };

/* Tells what is at `path`. Finding nothing is no error. */
ZARR_API zarr_status zarr_node_kind(zarr_store *store, const char *path, zarr_kind *out);

/* Deletes a node and all below it. Handles that are open on it then fail with ZARR_NOT_FOUND. A
 * symbolic link is removed, never followed. Returns ZARR_NOT_FOUND if there is no such node. Returns
 * ZARR_EXISTS, and deletes nothing, if its folder holds a file that is no part of a Zarr store. */
ZARR_API zarr_status zarr_node_delete(zarr_store *store, const char *path);

/* Moves a node and all below it, creating the groups above `to` as needed. In a folder this is one
 * atomic rename. Returns ZARR_NOT_FOUND if `from` is absent, ZARR_EXISTS if `to` is taken, and
 * ZARR_INVALID_ARGUMENT if `to` lies inside `from` or has a reserved name. */
ZARR_API zarr_status zarr_node_move(zarr_store *store, const char *from, const char *to);

/* Writes consolidated metadata for the group at `path`: one document that describes all below it.
 * From then on libzarr keeps it true, also through a store that was opened below the group. New nodes,
 * longer shapes and attributes that change no value's meaning get there at a flush or close.
 * Returns ZARR_NOT_FOUND or ZARR_WRONG_KIND if there is no group at `path`. */
ZARR_API zarr_status zarr_node_consolidate(zarr_store *store, const char *path);

ZARR_END_DECLS

#endif
