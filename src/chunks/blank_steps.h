// What an array's chunks hold of its steps, for telling which of them a crash has taken. These functions look
// at the store, and not at the writes that wait.
#pragma once

#include "chunks/array_snapshot.h"
#include "index/query.h"

namespace zarr::core {

// For each of `steps` along the growing axis, the number of chunks or inner chunks that hold nothing of it.
// They are absent or, if they span several steps, hold only the fill value there.
//
// A step of more than `most_chunks` stored chunks counts none. Of large chunks that span several steps, only
// the absent ones count.
Shape count_blank_chunks(const ArraySnapshot& array, Range steps, int64_t most_chunks);

// The first of `steps` of which a stored chunk cannot be decoded.
std::optional<int64_t> find_damaged_step(const ArraySnapshot& array, Range steps);

// The stored chunks that hold any of `steps`, by their indices.
Box chunks_of_steps(const ArraySnapshot& array, Range steps);

}  // namespace zarr::core
