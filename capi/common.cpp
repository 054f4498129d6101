#include <zarr.h>

#include <cstdlib>

const char* zarr_version(void) { return ZARR_VERSION_TEXT; }

void zarr_free(void* memory) { std::free(memory); }
