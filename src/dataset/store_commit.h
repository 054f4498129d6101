// The commit of a whole store, which the option all_or_nothing waits for.
#pragma once

#include "dataset/dataset.h"

namespace zarr::core {

// Without the option it only flushes.
void commit_store(Hierarchy& hierarchy);

// Commits the dataset's steps and, if it is the root and so the whole store, that too.
void commit_dataset(Dataset& dataset);

// For the store's last handle. Throws Kind::invalid_argument if what was written is about to be dropped.
void require_committed(Hierarchy& hierarchy);

}  // namespace zarr::core
