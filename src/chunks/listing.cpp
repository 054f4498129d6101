#include "chunks/listing.h"

#include "chunks/chunk_io.h"

namespace zarr::core {
namespace {

std::optional<Shape> chunk_named(const ArraySnapshot& array, ShapeView counts, std::string_view name) {
  auto index = parse_chunk_key(name, counts.size());
  const bool is_own = index && print_chunk_key(*index, array.key_style) == name &&
                      std::equal(index->begin(), index->end(), counts.begin(), std::less<>());
  return is_own ? index : std::nullopt;
}

// The first chunk whose folder is the file `name`.
std::optional<Shape> chunk_blocked_by(const ArraySnapshot& array, ShapeView counts, std::string name) {
  for (size_t depth = 0; depth < counts.size(); ++depth) {
    if (auto index = chunk_named(array, counts, name += "/0")) return index;
  }
  return std::nullopt;
}

// As Store::walk(), but a folder with a chunk's name, even an empty one, is visited and not entered.
void walk_chunk_files(const ArraySnapshot& array, ShapeView counts, const std::string& folder,
                      bool with_sizes, FunctionRef<void(const ListedKey&)> visit) {
  for (const Entry& entry : array.store().list(folder, with_sizes)) {
    const std::string key = join_key(folder, entry.name);
    const std::string_view name = relative_to(key, array.path);
    if (is_writers_name(name)) continue;
    if (auto chunk = chunk_named(array, counts, name)) {
      visit({key, std::move(chunk), entry.bytes, entry.is_folder || (with_sizes && entry.bytes < 0)});
    } else if (entry.is_folder) {
      walk_chunk_files(array, counts, key, with_sizes, visit);
    } else {
      const auto blocked = chunk_blocked_by(array, counts, std::string(name));
      visit({key, blocked, entry.bytes, blocked.has_value()});
    }
  }
}

}  // namespace

void walk_array_keys(const ArraySnapshot& array, bool with_sizes, FunctionRef<void(const ListedKey&)> visit) {
  array.io->settle(array.path);
  const Shape counts = array.layout->grid.counts(array.layout->metadata.shape);
  if (array.store().traits().is_folder) return walk_chunk_files(array, counts, array.path, with_sizes, visit);
  array.store().walk(array.path, with_sizes, [&](const std::string& key, int64_t bytes) {
    const std::string_view name = relative_to(key, array.path);
    if (!is_writers_name(name)) visit({key, chunk_named(array, counts, name), bytes, false});
  });
}

void visit_stored_chunks(const ArraySnapshot& array, bool with_sizes,
                         FunctionRef<void(const Shape&, int64_t)> visit) {
  walk_array_keys(array, with_sizes, [&](const ListedKey& found) {
    if (!found.chunk) return;
    if (!found.is_in_the_way) return visit(*found.chunk, found.bytes);
    // It may only have been replaced or erased since it was listed.
    if (const auto bytes = array.io->stored_bytes(array, *found.chunk)) visit(*found.chunk, *bytes);
  });
}

}  // namespace zarr::core
