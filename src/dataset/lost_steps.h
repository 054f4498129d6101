// The steps that a node's crash has taken from a dataset in a folder.
#pragma once

#include "dataset/contents.h"
#include "tree/step_log.h"

namespace zarr::core {

// The path of the variable that keeps the writer's claim and log. The dataset must have a stepped one.
std::string home_of(const Contents& contents);

// Empty if it has none, or if its writer is known to be alive, and so has not crashed.
std::optional<StepLog> read_log_of_ended_run(Store& store, const Contents& contents);

// How many of its steps are whole, counted up to the first that is not. It reads those since the last sync.
int64_t count_whole_steps(Store& store, const Contents& contents);

// Of a variable, with the growing axis and the stored length.
ArraySnapshot stored_snapshot(const Stepped& one);

}  // namespace zarr::core
