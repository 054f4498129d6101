// The collective calls on arrays.
#include <zarr_mpi.h>

#include "mpi/handles.h"
#include "mpi/transfer.h"

using namespace zarr::mpi;
using zarr::check;

namespace {

std::string metadata_of(zarr_array* array) { return take(get<char*>(zarr_array_metadata_json, array)); }

template <class Open, class... Arguments>
zarr_status open_array(MPI_Comm comm, const char* call, zarr_store* store, const char* path, zarr_array** out,
                       Open open, Arguments... arguments) {
  clear(out);
  return collective(comm, [&](Session& session) {
    open_together<zarr_array_close>(
        session.ranks, call, store, path, out,
        [&] { return get<zarr_array*>(open, store, path, arguments...); },
        [](zarr_array* array) {
          return metadata_of(array) + '\0' +
                 take(get<char*>(zarr_attrs_get_json, zarr_array_attrs(array), nullptr));
        },
        [&](const std::string& text) {
          return get<zarr_array*>(zarr_array_open_metadata, store, path, text.c_str(),
                                  &text[text.find('\0') + 1]);
        });
  });
}

// The root runs `change`, and the others take on the result.
template <class Change>
zarr_status change_array(MPI_Comm comm, const char* call, zarr_array* array, const Digest& arguments,
                         const Change& change) {
  return collective(comm, [&](Session& session) {
    flush_together<zarr_array_flush>(session.ranks, call, array, arguments);
    const auto follow = [&](const std::string& metadata) {
      check(zarr_array_follow(array, metadata.c_str()));
    };
    const auto lead = [&] {
      follow(metadata_of(array));  // so that it needs no locks
      check(change());
      return metadata_of(array);
    };
    follow_root(session.ranks, lead, follow);
  });
}

zarr_status transfer_box(MPI_Comm comm, const Request& request, int32_t rank, const int64_t* start,
                         const int64_t* count) {
  return collective(comm, [&](Session& session) {
    Part part;
    Outcome outcome;
    if (request.bytes > 0 || (count != nullptr && rank != 0)) {
      outcome.attempt([&] {
        with_place(place_of(request.array), [&] {
          // Before `start` and `count` are read, since they may have only the array's axes.
          require_rank(get<int32_t>(zarr_array_rank, request.array), to_rank(rank));
          part = {to_rank(rank), {box_block(to_rank(rank), start, count)}};
        });
      });
    }
    Request with_part = request;
    with_part.part = &part;
    transfer(session, with_part, outcome);
  });
}

}  // namespace

zarr_status zarr_mpi_array_create(MPI_Comm comm, zarr_store* store, const char* path,
                                  const zarr_builder* builder, zarr_array** out) {
  return open_array(comm, "array_create", store, path, out, zarr_array_create, builder);
}

zarr_status zarr_mpi_array_create_json(MPI_Comm comm, zarr_store* store, const char* path,
                                       const char* metadata, zarr_array** out) {
  return open_array(comm, "array_create", store, path, out, zarr_array_create_json, metadata);
}

zarr_status zarr_mpi_array_open_or_create(MPI_Comm comm, zarr_store* store, const char* path,
                                          const zarr_builder* builder, zarr_array** out) {
  return open_array(comm, "array_open_or_create", store, path, out, zarr_array_open_or_create, builder);
}

zarr_status zarr_mpi_array_open(MPI_Comm comm, zarr_store* store, const char* path, zarr_array** out) {
  return open_array(comm, "array_open", store, path, out, zarr_array_open);
}

zarr_status zarr_mpi_array_refresh(MPI_Comm comm, zarr_array* array) {
  return change_array(comm, "array_refresh", array, Digest(), [&] { return zarr_array_refresh(array); });
}

zarr_status zarr_mpi_array_resize(MPI_Comm comm, zarr_array* array, int32_t rank, const int64_t* shape) {
  const bool is_readable = shape != nullptr && rank >= 0 && rank <= ZARR_MAX_RANK;
  return change_array(comm, "array_resize", array, Digest(rank, std::span(shape, is_readable ? rank : 0)),
                      [&] { return zarr_array_resize(array, rank, shape); });
}

zarr_status zarr_mpi_array_flush(MPI_Comm comm, zarr_array* array) {
  return collective(
      comm, [&](Session& session) { flush_together<zarr_array_flush>(session.ranks, "array_flush", array); });
}

zarr_status zarr_mpi_array_close(MPI_Comm comm, zarr_array* array) {
  return close_together<zarr_array_flush, zarr_array_close>(comm, "array_close", array);
}

zarr_status zarr_mpi_array_write(MPI_Comm comm, zarr_array* array, int32_t rank, const int64_t* start,
                                 const int64_t* count, zarr_dtype memory_type, const void* buffer,
                                 size_t bytes) {
  return transfer_box(comm, {false, array, nullptr, memory_type, buffer, bytes}, rank, start, count);
}

zarr_status zarr_mpi_array_read(MPI_Comm comm, zarr_array* array, int32_t rank, const int64_t* start,
                                const int64_t* count, zarr_dtype memory_type, void* buffer, size_t bytes) {
  return transfer_box(comm, {true, array, nullptr, memory_type, buffer, bytes}, rank, start, count);
}

zarr_status zarr_mpi_array_write_part(MPI_Comm comm, zarr_array* array, const zarr_mpi_part* part,
                                      zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return collective(comm, [&](Session& session) {
    transfer(session, {false, array, part, memory_type, buffer, bytes});
  });
}

zarr_status zarr_mpi_array_read_part(MPI_Comm comm, zarr_array* array, const zarr_mpi_part* part,
                                     zarr_dtype memory_type, void* buffer, size_t bytes) {
  return collective(comm, [&](Session& session) {
    transfer(session, {true, array, part, memory_type, buffer, bytes});
  });
}
