// libzarr for C++17: Zarr v2 and v3. This header includes the whole binding, which links to the C library.
//
// These rules hold everywhere. The C headers in zarr/ state each call's contract in full.
//
// Errors.    A failure throws zarr::Error, whose message names the store, the key and the cause.
// Ownership. Store, Group, Array, Dataset, Forcing, Ragged and Schema can be moved but not copied. A
//            destructor closes but cannot report a failure, so call close() after writing. An object that is
//            closed, moved from or default-constructed throws when used. Nodes keep their store alive.
// Threads.   Any number of threads may use one open object, but none while it is closed or moved.
// Indices.   They start at 0, and the last axis varies fastest (C order).
#ifndef ZARR_HPP
#define ZARR_HPP

#if __cplusplus < 201703L
#error "zarr.hpp needs C++17: compile with -std=c++17, or set CMAKE_CXX_STANDARD to 17"
#endif

#include "zarr/cpp/array.hpp"
#include "zarr/cpp/attributes.hpp"
#include "zarr/cpp/block.hpp"
#include "zarr/cpp/builder.hpp"
#include "zarr/cpp/chunk.hpp"
#include "zarr/cpp/copy.hpp"
#include "zarr/cpp/dataset.hpp"
#include "zarr/cpp/dtype.hpp"
#include "zarr/cpp/error.hpp"
#include "zarr/cpp/features.hpp"
#include "zarr/cpp/forcing.hpp"
#include "zarr/cpp/group.hpp"
#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/inspection.hpp"
#include "zarr/cpp/labels.hpp"
#include "zarr/cpp/memory.hpp"
#include "zarr/cpp/options.hpp"
#include "zarr/cpp/progress.hpp"
#include "zarr/cpp/ragged.hpp"
#include "zarr/cpp/schema.hpp"
#include "zarr/cpp/selection.hpp"
#include "zarr/cpp/store.hpp"
#include "zarr/cpp/time.hpp"

#endif
