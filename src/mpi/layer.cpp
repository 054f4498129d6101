// The collective steps from which libzarr makes netCDF's parallel calls.
#include "mpi/layer.h"

#include "mpi/transfer.h"

struct zarr_mpi_session : zarr::mpi::Session {
  using Session::Session;
  std::string text;  // of the last broadcast
};

namespace zarr::mpi {
namespace {

// The statuses need not be libzarr's, so they do not pass through zarr_set_last_error().
template <class Body>
zarr_mpi_result result_of(const Body& body) noexcept {
  thread_local Outcome last;
  last.status = ZARR_OK;
  last.attempt([&] {
    require_running_mpi();
    body();
  });
  return {last.status, last.message};
}

// MPICH's is an integer, and Open MPI's a pointer.
template <class Handle>
Handle handle_from(uintptr_t bits) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<Handle>(bits);  // NOLINT(performance-no-int-to-ptr)
  } else {
    return static_cast<Handle>(bits);
  }
}

zarr_mpi_result join_session(uintptr_t communicator, bool is_fortran, zarr_mpi_member* out) {
  return result_of([&] {
    MPI_Comm comm =
        is_fortran ? MPI_Comm_f2c(static_cast<MPI_Fint>(communicator)) : handle_from<MPI_Comm>(communicator);
    require_usable(comm);
    auto session = std::make_unique<zarr_mpi_session>(comm);
    Ranks& ranks = session->ranks;
    ranks.connect(comm);
    *out = {session.release(), ranks.rank(), ranks.size(), ranks.sharers([](int) { return true; })};
  });
}

void leave_session(zarr_mpi_session* session) { delete session; }

bool has_mpi_ended() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  return has_ended != 0;
}

zarr_mpi_result agree_in_session(zarr_mpi_session* session, zarr_mpi_result own, const char* call,
                                 const char* difference, size_t count, int64_t* numbers) {
  Outcome outcome;
  if (own.status != ZARR_OK) outcome.keep(own.status, own.message);
  return result_of([&] { session->ranks.agree(outcome, {{difference, Digest(call)}}, {numbers, count}); });
}

zarr_mpi_result broadcast_in_session(zarr_mpi_session* session, const char** text, size_t* bytes) {
  return result_of([&] {
    Outcome outcome;
    if (session->ranks.is_root()) outcome.attempt([&] { session->text.assign(*text, *bytes); });
    session->ranks.broadcast(outcome, session->text);
    *text = session->text.data();
    *bytes = session->text.size();
  });
}

Block block_of(const zarr_mpi_slab_transfer& slab) {
  Block block = box_block(slab.rank, slab.start, slab.count);
  for (size_t axis = 0; axis < slab.rank; ++axis) {
    Positions& positions = block.axes[axis];
    if (slab.stride[axis] == 1) continue;
    for (int64_t i = 0; i < positions.count; ++i)
      positions.list.push_back(positions.start + i * slab.stride[axis]);
    positions.start = 0;
  }
  return block;
}

void transfer_slab(Session& session, const zarr_mpi_slab_transfer& slab, zarr_array* array) {
  Part part{slab.rank};
  Request request{slab.is_read, array, &part, ZARR_STORED, slab.elements, slab.bytes};
  Outcome outcome;
  outcome.attempt([&] {
    if (slab.bytes > 0) part.blocks.push_back(block_of(slab));
    request.shape.emplace(slab.shape, slab.shape + slab.rank);
    request.move_boxes = [&](bool stores, int32_t sharers, const Boxes& boxes) {
      const zarr_mpi_result result = slab.move_boxes(slab.context, stores, sharers, boxes.buffers.size(),
                                                     boxes.numbers.data(), boxes.buffers.data());
      if (result.status != ZARR_OK) fail(result.status, result.message);
    };
  });
  transfer(session, request, outcome);
}

zarr_mpi_result transfer_in_session(zarr_mpi_session* session, const zarr_mpi_slab_transfer* slab) {
  zarr_mpi_result result{};
  auto use = [&](zarr_array* array) { result = result_of([&] { transfer_slab(*session, *slab, array); }); };
  zarr_private_with_array(
      slab->array, [](zarr_array* array, void* context) { (*static_cast<decltype(use)*>(context))(array); },
      &use);
  return result;
}

}  // namespace
}  // namespace zarr::mpi

__attribute__((visibility("default"))) const zarr_mpi_layer* zarr_private_mpi_layer(const char* version) {
  using namespace zarr::mpi;
  static constexpr zarr_mpi_layer layer{join_session,     leave_session,        has_mpi_ended,
                                        agree_in_session, broadcast_in_session, transfer_in_session};
  return std::string_view(version) == ZARR_VERSION_TEXT ? &layer : nullptr;
}
