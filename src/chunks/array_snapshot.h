// An array as it is at one moment. Work that outlasts its call, or its handle, keeps one.
#pragma once

#include <chrono>

#include "chunks/array_watch.h"
#include "chunks/layout.h"
#include "store/store.h"

namespace zarr::core {

class ChunkIO;

// The steps of an array that are begun, but not committed. No reader looks at them.
struct OpenSteps {
  int64_t first = INT64_MAX;
  bool first_may_be_stale = false;  // another process commits, and does not tell
  bool may_wait = false;            // Their writes may stay in memory, since this process will commit them.
  std::shared_ptr<const Claim> claim = {};
};

struct ArraySnapshot {
  Store& store() const;
  std::string key_of(ShapeView index) const { return join_key(path, print_chunk_key(index, key_style)); }
  std::string metadata_key() const {
    return join_key(path, layout->metadata.format == 3 ? v3_metadata_file : v2_array_file);
  }

  // Throws Kind::unsupported for an unknown codec, so a job calls it before it looks at any argument.
  const Chain& chain() const {
    return store().with_error_context(path, [&]() -> const Chain& { return layout->chain(); });
  }

  // How much of a chunk will lie inside the array once that has grown past it.
  Shape final_extent(const Shape& chunk_shape, Shape extent) const {
    if (growing_axis) extent[*growing_axis] = chunk_shape[*growing_axis];
    return extent;
  }

  // The length along the growing axis that its metadata has in the store.
  int64_t read_stored_length() const;

  // Throws ArrayGone if another process has deleted, moved or replaced the array, or its disk is gone.
  void check_current(ArrayWatch::Occasion occasion = ArrayWatch::Occasion::write) const {
    if (watch) watch->check(occasion);
  }
  // The same before a write. The holder of a claim has just read the lengths, and checks as it stores chunks.
  void check_writable() const {
    if (!open.may_wait) check_current(open.claim ? ArrayWatch::Occasion::chunk : ArrayWatch::Occasion::write);
  }
  // Throws ArrayGone if the last such check found that the selection is no longer inside the array.
  void require_room(const Selection& selection) const;
  void require_room_for_chunk(ShapeView index) const;

  // These throw unless absent chunks read as the fill value. The first two state only the cause, and the
  // first does not ask the option missing_chunks.
  void require_fill_value() const;
  void require_readable_absence() const;
  void require_readable_absence(int64_t stored_chunks, int64_t all_chunks) const;

  // Runs `body`, naming the store and the array in its errors.
  template <class Body>
  decltype(auto) with_error_context(const Body& body) const {
    return store().with_error_context(path, body);
  }

  ChunkIO* io;  // of its store
  std::string path;
  std::shared_ptr<const Layout> layout;
  KeyStyle key_style;
  Guard guard = Guard::required;  // for writes to part of a chunk
  std::optional<size_t> growing_axis = {};
  OpenSteps open = {};  // along that axis
  // Committed steps of a growing shard change as open ones do: the inner chunk goes to the end, and then its
  // entry is written. That spares rewriting the shard, but the entry may reach the disk before its chunk.
  bool revises_in_place = false;
  std::shared_ptr<ArrayWatch> watch = {};                  // null if the caller vouches for the metadata
  std::chrono::steady_clock::time_point known_since = {};  // when the handle took this metadata
};

}  // namespace zarr::core
