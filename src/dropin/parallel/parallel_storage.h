// A store as one netCDF file that several ranks have open.
#pragma once

#include "dropin/parallel/ranks.h"

namespace zarr::core::dropin {

// Every rank makes the same definitions. Opening, sync(), close() and discard() are collective, and so is all
// that is declared here but has_mpi_ended(). Reads and writes are independent unless access_together() runs
// them. After MPI_Finalize, close() commits what rank 0 knows of.
//
// Invariant: a write is in the store when it returns, so that after a barrier every rank reads it.
class ParallelStorage : public Storage {
 public:
  static std::unique_ptr<ParallelStorage> open(const std::string& url, Access access,
                                               std::shared_ptr<Ranks> ranks);

  virtual bool has_mpi_ended() const = 0;

  // Creates the arrays. It must come between a variable's definition and its use.
  virtual void end_definitions() = 0;
  // Gives every rank the records that any has added by independent writes. Those are not filled beforehand.
  virtual void agree_on_lengths() = 0;

  // Runs one call of the program, which may write or read any number of slabs of the variable, or none.
  // Returns the first failure of any rank, or else the first warning. A rank that has no `variable` must
  // fail.
  virtual CallStatus access_together(std::optional<size_t> variable, Direction direction,
                                     FunctionRef<CallStatus()> call) = 0;
};

}  // namespace zarr::core::dropin
