// Lets the ranks be the workers of a copy.
#include <zarr_mpi.h>

#include "mpi/session.h"

using namespace zarr::mpi;

namespace {

zarr_status gather_for_copy(void* ranks, const void* data, size_t bytes, zarr_call* call) {
  return answer(call, [&] {
    const auto gathered = static_cast<Ranks*>(ranks)->gather_all({static_cast<const char*>(data), bytes});
    zarr::check(zarr_call_append(call, gathered.data(), gathered.size()));
  });
}

}  // namespace

zarr_status zarr_mpi_copy_share(MPI_Comm comm, zarr_copy* copy) {
  return collective(comm, [&](Session& session) {
    Ranks& ranks = session.ranks;
    Outcome outcome;
    outcome.attempt([&] {
      zarr::check(zarr_copy_set_workers(copy, ranks.rank(), ranks.size(), gather_for_copy, &ranks, nullptr));
    });
    ranks.agree(outcome, {same_call("copy_share")});
  });
}
