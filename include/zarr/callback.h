/* What all callbacks share. */
#ifndef ZARR_CALLBACK_H
#define ZARR_CALLBACK_H

#include "zarr/status.h"

ZARR_BEGIN_DECLS

/* Releases a callback's `user` data once the library is done with it: exactly once, on any thread,
 * and also when the call that was given it fails. May be NULL. */
typedef void (*zarr_destroy_fn)(void *user);

/* One running call of a callback, through which it answers. Valid until the callback returns.
 *
 * A callback returns ZARR_OK, or the status that the interrupted library call should return. It must
 * not throw or jump out. It runs with floating-point traps off. */
typedef struct zarr_call zarr_call;

/* Says why the callback is about to fail. The text is copied into the caller's error message. */
ZARR_API void zarr_call_set_message(zarr_call *call, const char *message);

/* Adds bytes to the callback's result. If it fails, as when a decoder gives more than the chunk
 * holds, the library call fails too, whatever the callback returns. */
ZARR_API zarr_status zarr_call_append(zarr_call *call, const void *data, size_t bytes);

/* Told that `done` of `total` units of work are finished. Any status but ZARR_OK stops the call. */
typedef zarr_status (*zarr_progress_fn)(void *user, int64_t done, int64_t total, zarr_call *call);

ZARR_END_DECLS

#endif
