/* The raw keys of a store, such as "temperature/c/0/0", below the level of arrays and groups. */
#ifndef ZARR_KEYS_H
#define ZARR_KEYS_H

#include "zarr/names.h"
#include "zarr/store.h"

ZARR_BEGIN_DECLS

/* Reads the value of a key. Release `*out` with zarr_free(). Returns ZARR_NOT_FOUND if absent. */
ZARR_API zarr_status zarr_store_get(zarr_store *store, const char *key, void **out, size_t *out_bytes);

/* Replaces the value of a key, atomically. A key that would leave the store, by an empty, "." or
 * ".." part, is ZARR_INVALID_ARGUMENT. So is one with a part that begins with ".zarr-", or with a folder
 * named like a metadata file. A store that holds keys other than Zarr's is not replaced by mode "w". */
ZARR_API zarr_status zarr_store_put(zarr_store *store, const char *key, const void *value, size_t bytes);

/* Removes a key. An absent key is no error. */
ZARR_API zarr_status zarr_store_erase(zarr_store *store, const char *key);

/* Lists, sorted and in full, every key at any depth below `folder`; "" is the whole store. Release
 * with zarr_names_free(). Returns ZARR_UNSUPPORTED if the store cannot list. */
ZARR_API zarr_status zarr_store_list(zarr_store *store, const char *folder, zarr_names **out);

ZARR_END_DECLS

#endif
