/* Stores that the application supplies. */
#ifndef ZARR_CUSTOM_STORE_H
#define ZARR_CUSTOM_STORE_H

#include "zarr/callback.h"
#include "zarr/store.h"

ZARR_BEGIN_DECLS

/* The callbacks of a store. Reading is required; a store without the others is read-only, or cannot
 * list. Only ZARR_NOT_FOUND from `get` or `open` means that a key is absent. */
typedef struct zarr_backend zarr_backend;

/* Gives the whole value of `key` to zarr_call_append(). */
typedef zarr_status (*zarr_get_fn)(void *user, const char *key, zarr_call *call);

/* Opens `key` for reading in parts: sets `*bytes` to its size and `*value` to anything. All reads of
 * one opened value must see the same content, even if the key is replaced meanwhile. */
typedef zarr_status (*zarr_open_fn)(void *user, const char *key, void **value, uint64_t *bytes,
                                    zarr_call *call);

/* Fills `buffer` with `bytes` bytes of an opened value, from `offset`. */
typedef zarr_status (*zarr_read_fn)(void *user, void *value, uint64_t offset, void *buffer, size_t bytes,
                                    zarr_call *call);

/* Releases an opened value. */
typedef void (*zarr_release_fn)(void *user, void *value);

/* Replaces the value of `key`, atomically. */
typedef zarr_status (*zarr_put_fn)(void *user, const char *key, const void *value, size_t bytes,
                                   zarr_call *call);

/* Erases, locks or unlocks `key`. Erasing an absent key may return ZARR_OK or ZARR_NOT_FOUND. */
typedef zarr_status (*zarr_key_fn)(void *user, const char *key, zarr_call *call);

/* Gives each key that starts with `prefix` to zarr_call_add_key(), in any order. `prefix` is "" or
 * ends in "/". Keys that lie deeper may be summed up as their folder, such as "prefix/name/". */
typedef zarr_status (*zarr_list_fn)(void *user, const char *prefix, zarr_call *call);

/* Reports a key, in full, from a list callback. `bytes` is its size, or -1 if that is not known. */
ZARR_API zarr_status zarr_call_add_key(zarr_call *call, const char *key, int64_t bytes);

/* Starts a set of callbacks. `name` stands for the store in messages. `destroy` runs once the
 * backend is freed and its stores are closed. Release with zarr_backend_free(). */
ZARR_API zarr_status zarr_backend_new(const char *name, void *user, zarr_destroy_fn destroy,
                                      zarr_backend **out);

/* Reads whole values. */
ZARR_API zarr_status zarr_backend_set_get(zarr_backend *backend, zarr_get_fn get);

/* Reads parts of values, in place of `get` or beside it. `release` may be NULL. */
ZARR_API zarr_status zarr_backend_set_ranges(zarr_backend *backend, zarr_open_fn open, zarr_read_fn read,
                                             zarr_release_fn release);

/* Makes the store writable. */
ZARR_API zarr_status zarr_backend_set_write(zarr_backend *backend, zarr_put_fn put, zarr_key_fn erase);

/* Lets the store list its keys. */
ZARR_API zarr_status zarr_backend_set_list(zarr_backend *backend, zarr_list_fn list);

/* Keeps other processes from a key while it is read, changed and written back. Without these, such
 * an update (part of a chunk, attributes, the shape) needs the option sole_writer. */
ZARR_API zarr_status zarr_backend_set_lock(zarr_backend *backend, zarr_key_fn lock, zarr_key_fn unlock);

/* Says where the callbacks may run. 0, the default: only on the thread that called the library.
 * 1: on any thread, several at once. More: the store is slow to answer, and wants up to that many
 * requests in flight, however few threads code chunks. */
ZARR_API zarr_status zarr_backend_set_concurrency(zarr_backend *backend, int32_t requests);

/* Releases the backend. Stores that were opened on it keep working. */
ZARR_API void zarr_backend_free(zarr_backend *backend);

/* As zarr_store_open(), on the callbacks that `backend` has now. Returns ZARR_INVALID_ARGUMENT if it
 * cannot read, and ZARR_READ_ONLY if `mode` needs writing and it cannot write. */
ZARR_API zarr_status zarr_store_open_backend(const zarr_backend *backend, const char *mode,
                                             const zarr_options *options, zarr_store **out);

ZARR_END_DECLS

#endif
