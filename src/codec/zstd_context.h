// This thread's zstd contexts, which are costly to make.
#pragma once

#include <zstd.h>

#include <memory>

#include "base/fork_safety.h"

namespace zarr::core {

template <class Handle, Handle* (*Create)(), size_t (*Free)(Handle*)>
Handle* thread_context() {
  struct Holder {
    std::unique_ptr<Handle, size_t (*)(Handle*)> handle{nullptr, Free};
  };
  auto& handle = per_thread<Holder>().handle;
  if (!handle) handle.reset(Create());
  if (!handle) throw std::bad_alloc();
  return handle.get();
}

inline ZSTD_CCtx* zstd_compressor() { return thread_context<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx>(); }
inline ZSTD_DCtx* zstd_decompressor() { return thread_context<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx>(); }

}  // namespace zarr::core
