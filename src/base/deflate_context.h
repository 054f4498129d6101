// This thread's coders of libdeflate, which are costly to make.
#pragma once

#ifdef ZARR_HAVE_LIBDEFLATE
#include <libdeflate.h>

#include <array>

#include "base/threads/fork_safety.h"

namespace zarr::core {

// For a level from 0 to 9.
inline libdeflate_compressor* deflate_compressor(int level) {
  struct Holder {
    std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> handle{
        nullptr, libdeflate_free_compressor};
  };
  auto& handle = per_thread<std::array<Holder, 10>>()[level].handle;
  if (!handle) handle.reset(libdeflate_alloc_compressor(level));
  if (!handle) throw std::bad_alloc();
  return handle.get();
}

inline libdeflate_decompressor* deflate_decompressor() {
  return thread_context<libdeflate_alloc_decompressor, libdeflate_free_decompressor>();
}

}  // namespace zarr::core
#endif
