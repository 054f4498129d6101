#include <zarr.h>

#include <cstdlib>

#include "base/platform.h"

const char* zarr_version(void) { return ZARR_VERSION_TEXT; }

void zarr_free(void* memory) { std::free(memory); }

void zarr_memory_prepare(void* memory, size_t bytes) { zarr::core::prefer_huge_pages(memory, bytes); }
