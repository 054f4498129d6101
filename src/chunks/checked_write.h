// The one check of values before a write.
#pragma once

#include "chunks/array_snapshot.h"
#include "chunks/meter.h"
#include "chunks/values.h"

namespace zarr::core {

struct WritePolicy {
  bool may_wait = true;       // in the write buffer, or for the background
  bool is_exclusive = false;  // No other process writes these chunks, so they need no guard.
  bool only_adds = false;     // No element that anyone has read changes, so write_count() stays.
  Progress progress = {};     // in stored chunks
  Team* team = nullptr;       // of the job that the write is part of
};

// A write that is ready for ChunkIO::write(). Several can be checked first, and so refused together.
//
// Invariant: the selection lies inside the array, and every value fits the array's type.
class CheckedWrite {
 public:
  // A null query is the whole array. The query and the input must outlive this object.
  CheckedWrite(ArraySnapshot array, const Query* query, WriteInput& input, WritePolicy policy = {});
  // Of one chunk in its full shape. What lies past the array's edge is stored as the fill value.
  CheckedWrite(ArraySnapshot array, Shape chunk, WriteInput& input);

  // Throws what the filters would, if no chunk were stored yet. It stores nothing.
  void rehearse() const;

  const ArraySnapshot& array() const { return array_; }
  const Query& query() const { return query_ != nullptr ? *query_ : all_; }
  const WritePolicy& policy() const { return policy_; }
  // If there is one, the selection is counted from its start.
  const std::optional<Shape>& chunk() const { return chunk_; }
  const Bound<Origin>& values() const { return values_; }

 private:
  Bound<Origin> bind(WriteInput& input) const;
  void check_filters(const Bound<Origin>& values, Team& team) const;

  ArraySnapshot array_;
  const Query* query_ = nullptr;
  Query all_;
  WritePolicy policy_;
  std::optional<Shape> chunk_;
  Bound<Origin> values_;
};

// Checks and writes. A null query is the whole array.
void write_array(ArraySnapshot array, const Query* query, WriteInput& input, WritePolicy policy = {});
void write_chunk(ArraySnapshot array, ShapeView index, WriteInput& input);

}  // namespace zarr::core
