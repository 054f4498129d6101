// What libzarr's netCDF layer and libzarr_mpi ask of each other. It is private to one release of the two, and
// needs no header of MPI's.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

struct zarr_array;
struct zarr_mpi_session;

// A status that is not 0, with its words. They last until the thread's next call.
struct zarr_mpi_result {
  int32_t status;
  const char* message;
};

// One collective write or read of elements in the array's type. The caller stores and fetches its chunks.
struct zarr_mpi_slab_transfer {
  const void* array;  // for zarr_private_with_array()
  bool is_read;
  size_t rank;
  const int64_t* shape;  // which the array is taken to have

  const int64_t* start;  // null if this rank has no elements
  const int64_t* count;
  const int64_t* stride;
  const void* elements;
  size_t bytes;

  // In place of zarr_array_write_boxes() if `stores`, and else of zarr_array_read_boxes().
  zarr_mpi_result (*move_boxes)(void* context, bool stores, int32_t sharers, size_t count,
                                const int64_t* boxes, void* const* buffers);
  void* context;
};

struct zarr_mpi_member {
  zarr_mpi_session* session;
  int32_t rank;
  int32_t size;
  int32_t sharers;  // of this rank's cores
};

// Those with a result are collective, and give the same one on all ranks.
struct zarr_mpi_layer {
  // The session has its own duplicate of the communicator, which is an MPI_Comm or an MPI_Fint.
  zarr_mpi_result (*join)(uintptr_t communicator, bool is_fortran, zarr_mpi_member* out);
  void (*leave)(zarr_mpi_session* session);
  bool (*has_mpi_ended)();

  // Gives the lowest rank's failure, whatever its status means. If there is none and the ranks' `call`
  // differs, the message is "the ranks " and `difference`. Each of at most 64 numbers becomes the least.
  zarr_mpi_result (*agree)(zarr_mpi_session* session, zarr_mpi_result own, const char* call,
                           const char* difference, size_t count, int64_t* numbers);
  // Gives every rank the text of rank 0, which lasts until the next such call.
  zarr_mpi_result (*broadcast)(zarr_mpi_session* session, const char** text, size_t* bytes);
  zarr_mpi_result (*transfer)(zarr_mpi_session* session, const zarr_mpi_slab_transfer* transfer);
};

// Of libzarr_mpi. Null unless that has exactly this version.
const zarr_mpi_layer* zarr_private_mpi_layer(const char* version);

// Of libzarr. Calls use(a handle that lasts for the call, context).
void zarr_private_with_array(const void* array, void (*use)(zarr_array*, void*), void* context);
}
