/* Groups: nodes that hold other nodes. */
#ifndef ZARR_GROUP_H
#define ZARR_GROUP_H

#include "zarr/attrs.h"
#include "zarr/names.h"
#include "zarr/store.h"

ZARR_BEGIN_DECLS

typedef struct zarr_group zarr_group;

/* Creates a group, and the groups above it as needed. `format` is 2, 3, or 0 for that of the groups
 * above it and otherwise 3. Release with zarr_group_close().
 *
 * Returns ZARR_EXISTS if a node is there, ZARR_WRONG_KIND if an array is above it, and
 * ZARR_INVALID_ARGUMENT for a reserved name or a format other than its parent's, since other
 * libraries would not find such a member. The names of metadata files are reserved, and all that begin
 * with ".zarr-". */
ZARR_API zarr_status zarr_group_create(zarr_store *store, const char *path, int32_t format, zarr_group **out);

/* Opens a group. Returns ZARR_NOT_FOUND or ZARR_WRONG_KIND, with a message that says what is there
 * or nearby, and ZARR_CORRUPT for damaged metadata. */
ZARR_API zarr_status zarr_group_open(zarr_store *store, const char *path, zarr_group **out);

/* Opens the group if it exists, and otherwise creates it. Many processes may do so at once. */
ZARR_API zarr_status zarr_group_open_or_create(zarr_store *store, const char *path, int32_t format,
                                               zarr_group **out);

/* Lists the names of the group's members, sorted. Files that belong to no node are ignored. Release
 * with zarr_names_free(). Returns ZARR_UNSUPPORTED if the store can neither list nor offer
 * consolidated metadata. */
ZARR_API zarr_status zarr_group_list(zarr_group *group, zarr_names **out);

/* As zarr_group_list(), for all nodes at any depth: paths from this group, each before its members. */
ZARR_API zarr_status zarr_group_walk(zarr_group *group, zarr_names **out);

/* Gets the group's Zarr format: 2 or 3. */
ZARR_API zarr_status zarr_group_format(zarr_group *group, int32_t *out);

/* The group's attributes, or NULL for NULL. The group owns them. */
ZARR_API zarr_attrs *zarr_group_attrs(zarr_group *group);

/* Reads the metadata again, to see what another process changed. */
ZARR_API zarr_status zarr_group_refresh(zarr_group *group);

/* Releases the handle. As the last handle of its store it flushes the store and reports the result. */
ZARR_API zarr_status zarr_group_close(zarr_group *group);

ZARR_END_DECLS

#endif
