#include "handles.h"

size_t zarr_names_count(const zarr_names* names) { return names != nullptr ? names->items.size() : 0; }

const char* zarr_names_at(const zarr_names* names, size_t index) {
  return index < zarr_names_count(names) ? names->items[index].c_str() : nullptr;
}

void zarr_names_free(zarr_names* names) { delete names; }
