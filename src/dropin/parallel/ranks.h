// The ranks that have one store open together.
#pragma once

#include "dropin/storage/storage.h"
#include "mpi/layer.h"
#include "tree/array.h"

namespace zarr::core::dropin {

// How a netCDF call has ended on one rank.
struct CallStatus {
  int code = 0;  // netCDF's
  std::string message = {};
  bool is_warning = false;  // The values were moved all the same.
};

// What a rank gives to a write, or wants of a read.
struct Piece {
  const Slab* slab = nullptr;  // null for nothing
  Bytes values = {};           // a read writes to them
};

// What is not const is collective, and throws the same Error on all ranks or on none. `call` names the step,
// so that ranks in different calls fail, and do not wait for each other.
class Ranks {
 public:
  // `communicator` is an MPI_Comm, or an MPI_Fint. Messages name the store by `url`.
  Ranks(const zarr_mpi_layer& layer, uintptr_t communicator, bool is_fortran, const std::string& url);
  ~Ranks() { layer_.leave(member_.session); }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  bool is_root() const { return member_.rank == 0; }
  int size() const { return member_.size; }
  size_t sharers() const { return static_cast<size_t>(member_.sharers); }  // of this rank's cores
  bool has_mpi_ended() const { return layer_.has_mpi_ended(); }

  // Each number becomes the least that any rank has.
  void agree(const char* call, std::span<int64_t> numbers = {});
  // Runs `body` on this rank, and throws the failure of the lowest rank that has one.
  void all(const char* call, FunctionRef<void()> body);
  // Rank 0 runs `lead`, and the others then run follow(its result).
  void follow_root(const char* call, FunctionRef<Json()> lead, FunctionRef<void(const Json&)> follow);
  // That of the lowest rank whose code is not 0.
  CallStatus first_status(const CallStatus& own);

  // Each stored chunk is written or read by one rank, as `snapshot` says. The values have the array's type.
  void exchange(const std::shared_ptr<Array>& array, const ArraySnapshot& snapshot, Direction direction,
                const Piece& piece);

 private:
  const zarr_mpi_layer& layer_;
  const std::string difference_;
  zarr_mpi_member member_{};
};

}  // namespace zarr::core::dropin
