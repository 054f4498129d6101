! Reals of 128 bits, which Zarr lacks. They are passed on as real64.
module zarr_wide_real_mod
  use, intrinsic :: iso_c_binding, only: c_size_t
  use, intrinsic :: iso_fortran_env, only: int64, real64, real128
  use zarr_buffer_mod
  use zarr_constants_mod
  use zarr_outcome_mod
  implicit none
  private
  public :: widest, is_wide, narrow_reals, widen_reals

  include "widest_real.inc"
  integer, parameter :: wide_bytes = storage_size(0.0_widest)/8

contains

  pure logical function is_wide(buffer)
    type(zarr_buffer), intent(in) :: buffer

    is_wide = (buffer%dtype == ZARR_FLOAT64 .and. buffer%element_bytes == 16) .or. &
              (buffer%dtype == ZARR_COMPLEX128 .and. buffer%element_bytes == 32)
  end function

  ! By its bits, since a comparison with NaN, or the overflow itself, would trip floating-point traps.
  pure logical function overflows(number)
    real(widest), intent(in) :: number
    integer(int64) :: words(2), one(2)

    words = transfer([number, number], words, 2)
    one = transfer([1.0_widest, 1.0_widest], one, 2)
    overflows = .false.
    if (ibits(words(maxloc(one, 1)), 48, 15) /= 32767) overflows = abs(number) > huge(0.0_real64)
  end function

  subroutine narrow_reals(wide, narrow, outcome)
    character(*), intent(in) :: wide
    character(*), intent(inout) :: narrow
    type(zarr_outcome), intent(inout) :: outcome
    real(widest) :: number
    integer(c_size_t) :: i

    do i = 0, len(narrow, c_size_t)/8 - 1
      number = transfer(wide(i*wide_bytes + 1:(i + 1)*wide_bytes), number)
      if (overflows(number)) then
        call outcome%fail(ZARR_OUT_OF_RANGE, "a real of 128 bits does not fit real64, the widest that Zarr has")
        return
      end if
      narrow(i*8 + 1:(i + 1)*8) = transfer(real(number, real64), "12345678")
    end do
  end subroutine

  subroutine widen_reals(narrow, wide)
    character(*), intent(in) :: narrow
    character(*), intent(inout) :: wide
    character(wide_bytes), parameter :: mold = ""
    integer(c_size_t) :: i

    do i = 0, len(narrow, c_size_t)/8 - 1
      wide(i*wide_bytes + 1:(i + 1)*wide_bytes) = &
        transfer(real(transfer(narrow(i*8 + 1:(i + 1)*8), 0.0_real64), widest), mold)
    end do
  end subroutine
end module
