! The functions of communicator.c, and those of the C API that only this module uses.
module zarr_mpi_c_api_mod
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function zarr_fortran_mpi_rank(comm) bind(c)
      import
      integer(c_int), value :: comm
    end function
    integer(c_int32_t) function zarr_fortran_mpi_set_writers(comm, writers) bind(c)
      import
      integer(c_int), value :: comm
      integer(c_int32_t), value :: writers
    end function
    integer(c_int32_t) function zarr_fortran_mpi_set_exchange_bytes(comm, bytes) bind(c)
      import
      integer(c_int), value :: comm
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_fortran_mpi_raise(comm, status, message) bind(c)
      import
      integer(c_int), value :: comm
      integer(c_int32_t), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function
    integer(c_int32_t) function zarr_fortran_mpi_store_open(comm, url, mode, options, out) bind(c)
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: url(*), mode(*)
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_fortran_mpi_store_close(comm, store) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: store
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_create(comm, store, path, builder, out) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: store, builder
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_open_or_create(comm, store, path, builder, out) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: store, builder
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_open(comm, store, path, out) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_refresh(comm, array) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: array
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_resize(comm, array, rank, shape) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: array
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_flush(comm, array) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: array
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_close(comm, array) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: array
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_write_part(comm, array, part, dtype, buffer, bytes) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: array, part, buffer
      integer(c_int32_t), value :: dtype
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_fortran_mpi_array_read_part(comm, array, part, dtype, buffer, bytes) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: array, part, buffer
      integer(c_int32_t), value :: dtype
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_create(comm, store, path, schema, out) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: store, schema
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_open_or_create(comm, store, path, schema, out) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: store, schema
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_open(comm, store, path, out) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_add(comm, dataset, schema, replace) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset, schema
      integer(c_int32_t), value :: replace
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_refresh(comm, dataset) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_set_growing(comm, dataset, dimension) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset
      character(kind=c_char), intent(in) :: dimension(*)
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_begin_steps(comm, dataset, count, dtype, labels) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset, labels
      integer(c_size_t), value :: count
      integer(c_int32_t), value :: dtype
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_begin_steps_strings(comm, dataset, count, labels) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: labels(*)
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_truncate(comm, dataset, steps) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset
      integer(c_int64_t), value :: steps
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_flush(comm, dataset) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_commit(comm, dataset) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_close(comm, dataset) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_write(comm, dataset, name, part, dtype, buffer, bytes) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset, part, buffer
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: dtype
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_fortran_mpi_dataset_read(comm, dataset, name, part, dtype, buffer, bytes) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: dataset, part, buffer
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: dtype
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_fortran_mpi_copy_share(comm, copy) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: copy
    end function
    integer(c_int32_t) function zarr_mpi_part_new(rank, out) bind(c)
      import
      integer(c_int32_t), value :: rank
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_mpi_part_add_box(part, start, count) bind(c)
      import
      type(c_ptr), value :: part
      integer(c_int64_t), intent(in) :: start(*), count(*)
    end function
    integer(c_int32_t) function zarr_mpi_part_set_indices(part, axis, count, indices) bind(c)
      import
      type(c_ptr), value :: part
      integer(c_int32_t), value :: axis
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(in) :: indices(*)
    end function
    integer(c_int32_t) function zarr_mpi_part_set_memory_strides(part, rank, stride_bytes, offset_bytes) bind(c)
      import
      type(c_ptr), value :: part
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: stride_bytes(*)
      integer(c_int64_t), value :: offset_bytes
    end function
    integer(c_int32_t) function zarr_mpi_part_set_raw(part, raw) bind(c)
      import
      type(c_ptr), value :: part
      integer(c_int32_t), value :: raw
    end function
    integer(c_int32_t) function zarr_dataset_step_axis(dataset, name, axis, first, count) bind(c)
      import
      type(c_ptr), value :: dataset
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), intent(out) :: axis
      integer(c_int64_t), intent(out) :: first, count
    end function
    subroutine zarr_mpi_part_free(part) bind(c)
      import
      type(c_ptr), value :: part
    end subroutine
  end interface
end module
