#include "handles.h"

using namespace zarr::capi;

zarr_names::zarr_names(std::vector<std::string> names) : items(std::move(names)) {
  for (const std::string& name : items) {
    if (name.find('\0') != std::string::npos)
      throw Error(Kind::wrong_kind, "the name ", quote(name), " holds a NUL, so it can be got only as JSON");
  }
}

size_t zarr_names_count(const zarr_names* names) { return names != nullptr ? names->items.size() : 0; }

const char* zarr_names_at(const zarr_names* names, size_t index) {
  return index < zarr_names_count(names) ? names->items[index].c_str() : nullptr;
}

void zarr_names_free(zarr_names* names) { delete names; }
