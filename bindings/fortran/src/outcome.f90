! How a call ends: with stat= and errmsg=, or by stopping the program.
module zarr_outcome_mod
  use, intrinsic :: iso_c_binding, only: c_int32_t
  use zarr_c_api_mod, only: zarr_last_error_fortran
  use zarr_constants_mod, only: ZARR_INVALID_ARGUMENT, ZARR_OK
  use zarr_text_mod, only: from_c_text
  implicit none
  private

  ! Keeps the first failure, so that cleaning up afterwards cannot hide it.
  type, public :: zarr_outcome
    integer :: status = ZARR_OK
    character(:), allocatable :: message
  contains
    procedure :: ok, check, fail, refuse, report
  end type

contains

  pure logical function ok(self)
    class(zarr_outcome), intent(in) :: self

    ok = self%status == ZARR_OK
  end function

  ! Takes the status of a C call.
  subroutine check(self, status)
    class(zarr_outcome), intent(inout) :: self
    integer(c_int32_t), intent(in) :: status

    if (status == ZARR_OK .or. .not. self%ok()) return
    self%status = status
    call from_c_text(zarr_last_error_fortran(), self%message)
  end subroutine

  subroutine fail(self, status, message)
    class(zarr_outcome), intent(inout) :: self
    integer, intent(in) :: status
    character(*), intent(in) :: message

    if (.not. self%ok()) return
    self%status = status
    self%message = message
  end subroutine

  subroutine refuse(self, message)
    class(zarr_outcome), intent(inout) :: self
    character(*), intent(in) :: message

    call self%fail(ZARR_INVALID_ARGUMENT, message)
  end subroutine

  subroutine report(self, stat, errmsg)
    class(zarr_outcome), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: last_words

    if (present(stat)) stat = self%status
    if (self%ok()) return
    if (present(errmsg)) errmsg = self%message
    if (present(stat)) return
    last_words = "libzarr: "//self%message
    error stop last_words
  end subroutine
end module
