// This thread's zstd contexts, which are costly to make.
#pragma once

#include <zstd.h>

#include "base/threads/fork_safety.h"

namespace zarr::core {

inline ZSTD_CCtx* zstd_compressor() { return thread_context<ZSTD_createCCtx, ZSTD_freeCCtx>(); }
inline ZSTD_DCtx* zstd_decompressor() { return thread_context<ZSTD_createDCtx, ZSTD_freeDCtx>(); }

}  // namespace zarr::core
