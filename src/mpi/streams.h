// Lets the ranks be the workers of a dataset's streams.
#pragma once

#include "mpi/session.h"

namespace zarr::mpi {

// Lets the close of a dataset call on the other ranks. The result has what the session knew of its fields.
std::unique_ptr<SampledParts> lend_ranks_for_close(Session& session, zarr_dataset* dataset);

}  // namespace zarr::mpi
