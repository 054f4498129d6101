! Scalar arguments: optional flags, and those that take any kind, such as a length or a fill value.
!
! Only scalars are CLASS(*) in this binding: gfortran 12 passes the wrong elements of a section such
! as list(:)%length to a CLASS(*) array.
module zarr_scalar_mod
  use, intrinsic :: iso_c_binding, only: c_bool, c_int32_t, c_null_char
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use zarr_buffer_mod
  use zarr_constants_mod, only: ZARR_FLOAT64, ZARR_OUT_OF_RANGE, ZARR_STRING
  use zarr_copy_mod
  use zarr_outcome_mod
  use zarr_text_mod
  use zarr_wide_real_mod, only: widest
  implicit none
  private
  public :: is_true, c_flag, copy_scalar, copy_label, get_integer, set_integer, get_real

contains

  ! An absent logical counts as false.
  pure logical function is_true(truth)
    logical, intent(in), optional :: truth

    is_true = .false.
    if (present(truth)) is_true = truth
  end function

  pure integer(c_int32_t) function c_flag(truth)
    logical, intent(in), optional :: truth

    c_flag = merge(1_c_int32_t, 0_c_int32_t, is_true(truth))
  end function

  subroutine copy_scalar(value, argument, copy, outcome)
    class(*), intent(in), target :: value
    character(*), intent(in) :: argument
    type(zarr_copy), intent(out) :: copy
    type(zarr_outcome), intent(inout) :: outcome

    copy%bytes = ""
    select type (value)
    type is (integer(int8)); call copy_in(buffer_of(value), copy, outcome)
    type is (integer(int16)); call copy_in(buffer_of(value), copy, outcome)
    type is (integer(int32)); call copy_in(buffer_of(value), copy, outcome)
    type is (integer(int64)); call copy_in(buffer_of(value), copy, outcome)
    type is (real(real32)); call copy_in(buffer_of(value), copy, outcome)
    type is (real(real64)); call copy_in(buffer_of(value), copy, outcome)
    type is (complex(real32)); call copy_in(buffer_of(value), copy, outcome)
    type is (complex(real64)); call copy_in(buffer_of(value), copy, outcome)
    type is (logical); call copy_in(buffer_of(value), copy, outcome)
    type is (logical(c_bool)); call copy_in(buffer_of(value), copy, outcome)
    type is (character(*)); call copy_text(value, copy)
    class default
      ! Apart, since these kinds are those above where the compiler has no real128.
      select type (value)
      type is (real(widest)); call copy_in(buffer_of(value), copy, outcome)
      type is (complex(widest)); call copy_in(buffer_of(value), copy, outcome)
      class default; call outcome%refuse(argument//" must be a number, a logical or a string")
      end select
    end select
  end subroutine

  ! One number, or a text with the NUL that C needs.
  subroutine copy_label(value, argument, copy, outcome)
    class(*), intent(in), target :: value
    character(*), intent(in) :: argument
    type(zarr_copy), intent(out) :: copy
    type(zarr_outcome), intent(inout) :: outcome

    call copy_scalar(value, argument, copy, outcome)
    if (copy%dtype == ZARR_STRING) copy%bytes = copy%bytes//c_null_char
  end subroutine

  ! Leaves `number` alone if `value` is absent.
  subroutine get_integer(value, argument, number, outcome)
    class(*), intent(in), optional :: value
    character(*), intent(in) :: argument
    integer(int64), intent(inout) :: number
    type(zarr_outcome), intent(inout) :: outcome

    if (.not. present(value)) return
    select type (value)
    type is (integer(int32)); number = value
    type is (integer(int64)); number = value
    class default; call outcome%refuse(argument//" must be an integer of 32 or 64 bits")
    end select
  end subroutine

  subroutine set_integer(value, argument, number, outcome)
    class(*), intent(inout), optional :: value
    character(*), intent(in) :: argument
    integer(int64), intent(in) :: number
    type(zarr_outcome), intent(inout) :: outcome

    if (.not. (present(value) .and. outcome%ok())) return
    select type (value)
    type is (integer(int32))
      if (number <= huge(value)) then
        value = int(number, int32)
      else
        call outcome%fail(ZARR_OUT_OF_RANGE, argument//" is "//decimal(number)//", which needs integer(int64)")
      end if
    type is (integer(int64)); value = number
    class default; call outcome%refuse(argument//" must be an integer of 32 or 64 bits")
    end select
  end subroutine

  subroutine get_real(value, argument, number, outcome)
    class(*), intent(in) :: value
    character(*), intent(in) :: argument
    real(real64), intent(out) :: number
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_copy) :: copy

    number = 0
    select type (value)
    type is (integer(int32)); number = value
    type is (integer(int64)); number = real(value, real64)
    type is (real(real32)); number = value
    type is (real(real64)); number = value
    class default
      call copy_scalar(value, argument, copy, outcome)
      if (copy%dtype /= ZARR_FLOAT64) call outcome%refuse(argument//" must be a real or an integer of 32 or 64 bits")
      if (outcome%ok()) number = transfer(copy%bytes, number)
    end select
  end subroutine
end module
