! The assertions of the Fortran tests.
module checks
  use, intrinsic :: iso_fortran_env, only: int32, real32
  implicit none
  private
  public :: check, check_failure, same_bits, nan, stat, errmsg, checks_made, checks_failed

  integer :: checks_made = 0, checks_failed = 0, stat = 0
  character(512) :: errmsg = ""

contains

  subroutine check(condition, about)
    logical, intent(in) :: condition
    character(*), intent(in) :: about

    checks_made = checks_made + 1
    if (condition) return
    checks_failed = checks_failed + 1
    print '(2a)', "FAILED: ", about
  end subroutine

  ! The last call with stat=stat and errmsg=errmsg failed with `status`, and said `words`.
  subroutine check_failure(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    character(8) :: found

    write (found, '(i0)') stat
    call check(stat == status .and. index(errmsg, words) > 0, &
               "expected <"//words//">, got status "//trim(found)//" and <"//trim(errmsg)//">")
    stat = 0
    errmsg = ""
  end subroutine

  real(real32) function nan()
    nan = transfer(int(z'7FC00000', int32), nan)
  end function

  elemental logical function same_bits(a, b)
    real(real32), intent(in) :: a, b

    same_bits = transfer(a, 0_int32) == transfer(b, 0_int32)
  end function
end module
