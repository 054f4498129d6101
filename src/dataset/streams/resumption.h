// Finds where a run's streams go on, and cuts them back to there. One process does it.
#pragma once

#include <deque>

#include "dataset/streams/stream.h"

namespace zarr::core {

// Returns the state of each stream's checkpoint at `time`, or null for one that starts then. It claims the
// streams. If it throws for want of a checkpoint, nothing has changed.
Json::List rewind_streams(std::deque<Stream>& streams, Instant time, Calendar calendar);

// The times for which that would find checkpoints. It changes nothing.
std::vector<Instant> resumable_times(const std::deque<Stream>& streams);

}  // namespace zarr::core
