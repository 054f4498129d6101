/* The collective calls with a Fortran communicator, which only C can turn into C's. */
#include <zarr_mpi.h>

#define CALL(name, ...) zarr_mpi_##name(MPI_Comm_f2c(comm), __VA_ARGS__)

int zarr_fortran_mpi_rank(MPI_Fint comm) {
  int rank = 0;
  MPI_Comm_rank(MPI_Comm_f2c(comm), &rank);
  return rank;
}

zarr_status zarr_fortran_mpi_set_writers(MPI_Fint comm, int32_t writers) {
  return CALL(set_writers, writers);
}

zarr_status zarr_fortran_mpi_set_exchange_bytes(MPI_Fint comm, size_t bytes) {
  return CALL(set_exchange_bytes, bytes);
}

zarr_status zarr_fortran_mpi_raise(MPI_Fint comm, zarr_status status, const char* message) {
  return CALL(raise, status, message);
}

zarr_status zarr_fortran_mpi_store_open(MPI_Fint comm, const char* url, const char* mode,
                                        const zarr_options* options, zarr_store** out) {
  return CALL(store_open, url, mode, options, out);
}

zarr_status zarr_fortran_mpi_store_close(MPI_Fint comm, zarr_store* store) {
  return CALL(store_close, store);
}

zarr_status zarr_fortran_mpi_array_create(MPI_Fint comm, zarr_store* store, const char* path,
                                          const zarr_builder* builder, zarr_array** out) {
  return CALL(array_create, store, path, builder, out);
}

zarr_status zarr_fortran_mpi_array_open_or_create(MPI_Fint comm, zarr_store* store, const char* path,
                                                  const zarr_builder* builder, zarr_array** out) {
  return CALL(array_open_or_create, store, path, builder, out);
}

zarr_status zarr_fortran_mpi_array_open(MPI_Fint comm, zarr_store* store, const char* path,
                                        zarr_array** out) {
  return CALL(array_open, store, path, out);
}

zarr_status zarr_fortran_mpi_array_refresh(MPI_Fint comm, zarr_array* array) {
  return CALL(array_refresh, array);
}

zarr_status zarr_fortran_mpi_array_resize(MPI_Fint comm, zarr_array* array, int32_t rank,
                                          const int64_t* shape) {
  return CALL(array_resize, array, rank, shape);
}

zarr_status zarr_fortran_mpi_array_flush(MPI_Fint comm, zarr_array* array) {
  return CALL(array_flush, array);
}

zarr_status zarr_fortran_mpi_array_close(MPI_Fint comm, zarr_array* array) {
  return CALL(array_close, array);
}

zarr_status zarr_fortran_mpi_array_write_part(MPI_Fint comm, zarr_array* array, const zarr_mpi_part* part,
                                              zarr_dtype dtype, const void* buffer, size_t bytes) {
  return CALL(array_write_part, array, part, dtype, buffer, bytes);
}

zarr_status zarr_fortran_mpi_array_read_part(MPI_Fint comm, zarr_array* array, const zarr_mpi_part* part,
                                             zarr_dtype dtype, void* buffer, size_t bytes) {
  return CALL(array_read_part, array, part, dtype, buffer, bytes);
}

zarr_status zarr_fortran_mpi_dataset_create(MPI_Fint comm, zarr_store* store, const char* path,
                                            const zarr_schema* schema, zarr_dataset** out) {
  return CALL(dataset_create, store, path, schema, out);
}

zarr_status zarr_fortran_mpi_dataset_open_or_create(MPI_Fint comm, zarr_store* store, const char* path,
                                                    const zarr_schema* schema, zarr_dataset** out) {
  return CALL(dataset_open_or_create, store, path, schema, out);
}

zarr_status zarr_fortran_mpi_dataset_open(MPI_Fint comm, zarr_store* store, const char* path,
                                          zarr_dataset** out) {
  return CALL(dataset_open, store, path, out);
}

zarr_status zarr_fortran_mpi_dataset_add(MPI_Fint comm, zarr_dataset* dataset, const zarr_schema* schema,
                                         int32_t replace) {
  return CALL(dataset_add, dataset, schema, replace);
}

zarr_status zarr_fortran_mpi_dataset_refresh(MPI_Fint comm, zarr_dataset* dataset) {
  return CALL(dataset_refresh, dataset);
}

zarr_status zarr_fortran_mpi_dataset_set_growing(MPI_Fint comm, zarr_dataset* dataset,
                                                 const char* dimension) {
  return CALL(dataset_set_growing, dataset, dimension);
}

zarr_status zarr_fortran_mpi_dataset_begin_steps(MPI_Fint comm, zarr_dataset* dataset, size_t count,
                                                 zarr_dtype dtype, const void* labels) {
  return CALL(dataset_begin_steps, dataset, count, dtype, labels);
}

zarr_status zarr_fortran_mpi_dataset_begin_steps_strings(MPI_Fint comm, zarr_dataset* dataset, size_t count,
                                                         const char* const* labels) {
  return CALL(dataset_begin_steps_strings, dataset, count, labels);
}

zarr_status zarr_fortran_mpi_dataset_truncate(MPI_Fint comm, zarr_dataset* dataset, int64_t steps) {
  return CALL(dataset_truncate, dataset, steps);
}

zarr_status zarr_fortran_mpi_dataset_flush(MPI_Fint comm, zarr_dataset* dataset) {
  return CALL(dataset_flush, dataset);
}

zarr_status zarr_fortran_mpi_dataset_commit(MPI_Fint comm, zarr_dataset* dataset) {
  return CALL(dataset_commit, dataset);
}

zarr_status zarr_fortran_mpi_dataset_close(MPI_Fint comm, zarr_dataset* dataset) {
  return CALL(dataset_close, dataset);
}

zarr_status zarr_fortran_mpi_dataset_write(MPI_Fint comm, zarr_dataset* dataset, const char* name,
                                           const zarr_mpi_part* part, zarr_dtype dtype, const void* buffer,
                                           size_t bytes) {
  return CALL(dataset_write, dataset, name, part, dtype, buffer, bytes);
}

zarr_status zarr_fortran_mpi_dataset_read(MPI_Fint comm, zarr_dataset* dataset, const char* name,
                                          const zarr_mpi_part* part, zarr_dtype dtype, void* buffer,
                                          size_t bytes) {
  return CALL(dataset_read, dataset, name, part, dtype, buffer, bytes);
}

zarr_status zarr_fortran_mpi_copy_share(MPI_Fint comm, zarr_copy* copy) { return CALL(copy_share, copy); }
