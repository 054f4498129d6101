/* libzarr: Zarr v2 and v3 for compiled code. This header includes the whole API.
 *
 * These rules hold for every function unless its comment says otherwise.
 *
 * Errors.    A function that can fail returns a zarr_status, and zarr_last_error() then names the
 *            store, the key and the cause. A NULL pointer gives ZARR_INVALID_ARGUMENT, a change to a
 *            store in mode "r" gives ZARR_READ_ONLY, and a failing store gives ZARR_IO or
 *            ZARR_DENIED. After a failure, a handle or string returned through `out` is NULL.
 * Ownership. Arguments stay the caller's, and are not used once the call has returned. A handle is
 *            released by its own close or free function, which accepts NULL. Text and bytes returned
 *            through `char **` or `void **` are released with zarr_free(). Arrays and groups keep
 *            their store alive, so handles may be closed in any order.
 * Threads.   Any number of threads may use one handle at once, but none may use it during or after
 *            its close. Handles keep working in a forked child.
 * Arguments. The handle comes first and results last. A count or rank comes before what it counts,
 *            and an element type just before the memory that it describes. A flag is an int32_t: 0 or 1.
 *            A result of several values is written `out[]`, and the caller provides their memory.
 * Text.      UTF-8, ended by NUL. A node path is names joined by "/"; "" is the root. Characters that
 *            are called `data` have no NUL: offsets tell where they end.
 * Indices.   They start at 0, and the last axis varies fastest (C order). */
#ifndef ZARR_H
#define ZARR_H

#include "zarr/array.h"
#include "zarr/attrs.h"
#include "zarr/builder.h"
#include "zarr/callback.h"
#include "zarr/chunk.h"
#include "zarr/collective.h"
#include "zarr/common.h"
#include "zarr/copy.h"
#include "zarr/credentials.h"
#include "zarr/custom_codec.h"
#include "zarr/custom_store.h"
#include "zarr/dataset.h"
#include "zarr/dtype.h"
#include "zarr/features.h"
#include "zarr/forcing.h"
#include "zarr/group.h"
#include "zarr/inspection.h"
#include "zarr/keys.h"
#include "zarr/labels.h"
#include "zarr/names.h"
#include "zarr/node.h"
#include "zarr/options.h"
#include "zarr/parallel.h"
#include "zarr/ragged.h"
#include "zarr/report.h"
#include "zarr/schema.h"
#include "zarr/selection.h"
#include "zarr/status.h"
#include "zarr/steps.h"
#include "zarr/store.h"
#include "zarr/streams.h"
#include "zarr/strings.h"
#include "zarr/time.h"

#endif
