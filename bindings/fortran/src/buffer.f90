! The caller's values, of any type, rank and strides, as one plain description.
module zarr_buffer_mod
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64, real128
  use zarr_constants_mod
  use zarr_outcome_mod
  implicit none
  private
  public :: buffer_of, require_usable, dense_like, fortran_shape, zarr_fortran_gather, zarr_fortran_scatter

  ! It points at the values, so it is valid only within the procedure that took them with TARGET.
  type, bind(c), public :: zarr_buffer
    type(c_ptr) :: lowest                  ! the lowest address of any element
    integer(c_size_t) :: bytes             ! from there to the end of the highest
    integer(c_size_t) :: element_bytes
    integer(c_size_t) :: count
    integer(c_int64_t) :: offset_bytes     ! from `lowest` to the first element
    integer(c_int64_t) :: shape(ZARR_MAX_RANK), stride_bytes(ZARR_MAX_RANK) ! in C's order
    integer(c_int32_t) :: rank
    integer(c_int32_t) :: dtype            ! ZARR_BOOL for any logical, ZARR_STRING for character
    integer(c_int32_t) :: fault
  end type

  integer, parameter :: foreign_descriptor = 1, assumed_size = 2, unallocated = 3

  interface buffer_of
    include "buffer_names.inc"
  end interface

  interface
    subroutine zarr_fortran_describe(values, dtype, buffer) bind(c)
      import
      type(*), intent(in), target :: values(..)
      integer(c_int32_t), value :: dtype
      type(zarr_buffer), intent(out) :: buffer
    end subroutine
    subroutine zarr_fortran_gather(buffer, packed) bind(c)
      import
      type(zarr_buffer), intent(in) :: buffer
      character(kind=c_char), intent(inout) :: packed(*)
    end subroutine
    subroutine zarr_fortran_scatter(buffer, packed) bind(c)
      import
      type(zarr_buffer), intent(in) :: buffer
      character(kind=c_char), intent(in) :: packed(*)
    end subroutine
  end interface

contains

  include "buffer_procedures.inc"

  subroutine require_usable(buffer, outcome)
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_outcome), intent(inout) :: outcome

    select case (buffer%fault)
    case (foreign_descriptor)
      call outcome%fail(ZARR_UNSUPPORTED, "zarr-fortran was built with another compiler's "// &
                        "ISO_Fortran_binding.h; set ZARR_FORTRAN_BINDING_DIR and rebuild it")
    case (assumed_size)
      call outcome%refuse("an assumed-size array has no known shape; pass a section, such as x(:, 1:n)")
    case (unallocated)
      call outcome%refuse("the values are not allocated")
    end select
  end subroutine

  pure function fortran_shape(buffer)
    type(zarr_buffer), intent(in) :: buffer
    integer(int64) :: fortran_shape(buffer%rank)

    fortran_shape = buffer%shape(buffer%rank:1:-1)
  end function

  ! The same shape over elements that follow each other from `address`.
  type(zarr_buffer) function dense_like(buffer, address, element_bytes) result(dense)
    type(zarr_buffer), intent(in) :: buffer
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in) :: element_bytes
    integer :: axis

    dense = buffer
    dense%lowest = address
    dense%offset_bytes = 0
    dense%element_bytes = element_bytes
    dense%bytes = element_bytes
    do axis = dense%rank, 1, -1
      dense%stride_bytes(axis) = dense%bytes
      dense%bytes = dense%bytes*dense%shape(axis)
    end do
  end function
end module
