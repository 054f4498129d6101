! Takes over the text and the lists of names that the C library returns.
module zarr_returned_mod
  use, intrinsic :: iso_c_binding, only: c_ptr, c_size_t
  use, intrinsic :: iso_fortran_env, only: int64
  use zarr_c_api_mod
  use zarr_constants_mod, only: ZARR_OUT_OF_RANGE
  use zarr_outcome_mod
  use zarr_text_mod
  implicit none
  private
  public :: take_text, take_names, assign_whole

contains

  subroutine take_text(pointer, text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: text

    call from_c_text(pointer, text)
    call zarr_free(pointer)
  end subroutine

  subroutine take_names(list, names, outcome)
    type(c_ptr), intent(in) :: list
    character(*), allocatable, intent(inout) :: names(:)
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: name
    integer(c_size_t) :: i

    if (allocated(names)) deallocate (names)
    allocate (names(zarr_names_count(list)))
    do i = 1, size(names, kind=c_size_t)
      call from_c_text(zarr_names_at(list, i - 1), name)
      call assign_whole(name, names(i), "names", outcome)
    end do
    call zarr_names_free(list)
  end subroutine

  ! An assignment that fails where Fortran's own would cut the text short.
  subroutine assign_whole(text, variable, name, outcome)
    character(*), intent(in) :: text, name
    character(*), intent(out) :: variable
    type(zarr_outcome), intent(inout) :: outcome

    variable = text
    if (len_trim(text) <= len(variable)) return
    call outcome%fail(ZARR_OUT_OF_RANGE, name//": a string of "//decimal(len_trim(text, int64))// &
                      " bytes does not fit in character(len="//decimal(len(variable, int64))//'): "'// &
                      trim(text)//'"')
  end subroutine
end module
