#include "tree/storage.h"

#include "chunks/listing.h"

namespace zarr::core {

Storage measure_storage(Array& array, bool with_sizes) {
  Storage storage;
  visit_stored_chunks(array.snapshot(), with_sizes, [&](const Shape&, int64_t bytes) {
    ++storage.chunks;
    if (with_sizes) storage.bytes += bytes;
  });
  return storage;
}

}  // namespace zarr::core
