#include "mpi/session.h"

#include <zarr_mpi.h>

namespace zarr::mpi {
namespace {

int end_session(MPI_Comm, int, void* session, void*) {
  delete static_cast<Session*>(session);
  return MPI_SUCCESS;
}

// Needs no other rank.
Session& kept_session(MPI_Comm comm) {
  require_usable(comm);
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_session, &made, nullptr));
    return made;
  }();
  void* session = nullptr;
  int found = 0;
  check_mpi(MPI_Comm_get_attr(comm, key, &session, &found));
  if (found == 0) check_mpi(MPI_Comm_set_attr(comm, key, session = new Session(comm)));
  return *static_cast<Session*>(session);
}

}  // namespace

void require_running_mpi() {
  int has_begun = 0;
  int has_ended = 0;
  check_mpi(MPI_Initialized(&has_begun));
  check_mpi(MPI_Finalized(&has_ended));
  if (has_begun == 0 || has_ended != 0)
    fail(ZARR_INVALID_ARGUMENT, "libzarr_mpi can be called only between MPI_Init and MPI_Finalize");
}

void require_usable(MPI_Comm comm) {
  require_running_mpi();
  if (comm == MPI_COMM_NULL) fail(ZARR_INVALID_ARGUMENT, "the communicator is MPI_COMM_NULL");
  int is_between_groups = 0;
  check_mpi(MPI_Comm_test_inter(comm, &is_between_groups));
  if (is_between_groups != 0) fail(ZARR_INVALID_ARGUMENT, "the communicator is an intercommunicator");
}

std::byte* Room::reserve(size_t bytes) {
  if (bytes <= bytes_) return memory_.get();
  *this = {};
  memory_.reset(new std::byte[bytes]);
  bytes_ = bytes;
  zarr_memory_prepare(memory_.get(), bytes);
  return memory_.get();
}

Session& Session::of(MPI_Comm comm) {
  Session& session = kept_session(comm);
  session.ranks.connect(comm);
  return session;
}

}  // namespace zarr::mpi

using namespace zarr::mpi;

zarr_status zarr_mpi_raise(MPI_Comm comm, zarr_status status, const char* message) {
  return guard([&] {
    if (status != ZARR_OK)
      kept_session(comm).ranks.raise(status, message != nullptr ? message : "the caller failed");
  });
}

zarr_status zarr_mpi_set_writers(MPI_Comm comm, int32_t writers) {
  return collective(comm, [&](Session& session) {
    session.ranks.agree({},
                        {same_call("set_writers"), {"give different numbers of writers", Digest(writers)}});
    if (writers < 0) fail(ZARR_INVALID_ARGUMENT, "the number of writers, ", writers, ", is negative");
    session.writers = writers == 0 ? session.ranks.size() : std::min(writers, session.ranks.size());
  });
}

zarr_status zarr_mpi_set_exchange_bytes(MPI_Comm comm, size_t bytes) {
  return collective(comm, [&](Session& session) {
    session.ranks.agree({}, {same_call("set_exchange_bytes"), {"give different sizes", Digest(bytes)}});
    if (checked_count(bytes, 1, "the exchange") == 0)
      fail(ZARR_INVALID_ARGUMENT, "the exchange needs more than 0 bytes");
    session.exchange_bytes = bytes;
    session.room = {};
  });
}
