! Every kind and the extreme ranks. Each is read back as another kind too, which a wrong type code would fail.
module test_kinds
  use, intrinsic :: iso_c_binding, only: c_bool
  use, intrinsic :: iso_fortran_env
  use checks
  use zarr
  implicit none
  private
  public :: run_kinds

  type(zarr_store) :: store
  type(zarr_array) :: a

contains

  subroutine run_kinds()
    call store%open("memory://", "w")
    call numbers_convert()
    call nan_passes_with_traps_on()
    call logicals_are_zero_and_one()
    call strings_lose_trailing_blanks()
    call ranks_run_from_0_to_15()
    call a%close()
    call store%close()
  end subroutine

  subroutine numbers_convert()
    integer(int8) :: i8(8)
    integer(int16) :: i16(8)
    integer(int32) :: i32(8)
    integer(int64) :: i64(8)
    real(real32) :: r32(8)
    real(real64) :: r64(8)
    complex(real32) :: c32(8)
    complex(real64) :: c64(8)
    integer, parameter :: expected(8) = [-1, -2, -3, -4, -5, -6, -7, -8]

    call a%create(store, "numbers", ZARR_COMPLEX128, [8])
    call a%write(-1_int8, start=[1])
    call a%write(-2_int16, start=[2])
    call a%write(-3_int32, start=[3])
    call a%write(-4_int64, start=[4])
    call a%write(-5.0_real32, start=[5])
    call a%write(-6.0_real64, start=[6])
    call a%write((-7.0_real32, 0.0_real32), start=[7])
    call a%write((-8.0_real64, 0.0_real64), start=[8])
    call a%read(i8); call check(all(i8 == expected), "int8")
    call a%read(i16); call check(all(i16 == expected), "int16")
    call a%read(i32); call check(all(i32 == expected), "int32")
    call a%read(i64); call check(all(i64 == expected), "int64")
    call a%read(r32); call check(all(r32 == expected), "real32")
    call a%read(r64); call check(all(r64 == expected), "real64")
    call a%read(c64); call check(all(c64 == expected), "complex of real64")
    call a%write((300.0_real64, 2.0_real64), start=[1])
    call a%read(c32); call check(c32(1) == (300, 2) .and. all(c32(2:) == expected(2:)), "complex of real32")
    call a%read(i8, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, "numbers")
  end subroutine

  subroutine nan_passes_with_traps_on()
    real(real32) :: values(3), back(4)
    integer :: whole(4)

    values = [1.5, nan(), -2.0]
    call a%create(store, "nan", ZARR_FLOAT64, [4], fill_value=nan(), codec="bitround:keepbits=4+blosc")
    call a%write(values, start=[1])
    call a%read(back)
    call check(all(same_bits(back, [values, nan()])), "NaN as a value and as the fill value")
    call a%read(whole, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, "nan")
    call a%create(store, "narrow", ZARR_FLOAT32, [1])
    call a%write([1d300], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, "narrow")
  end subroutine

  subroutine logicals_are_zero_and_one()
    logical :: mask(0:3, 2)
    logical(c_bool) :: small(2, 2)
    integer :: numbers(2, 2)

    mask = reshape([.true., .false., .true., .true., .false., .true., .true., .false.], shape(mask))
    call a%create(store, "mask", ZARR_BOOL, [2, 2])
    call a%write(mask(2:1:-1, :))
    call a%read(numbers)
    call check(all(numbers == reshape([1, 0, 1, 1], [2, 2])), "logical section")
    call a%read(small)
    call check(logical(all(small .eqv. numbers == 1)), "logical(c_bool)")
    call a%write(.not. small)
    mask = .true.
    call a%read(mask(::3, :))
    call check(all(mask(1:2, :)) .and. all(mask(::3, :) .eqv. numbers == 0), "into a logical section")
  end subroutine

  subroutine strings_lose_trailing_blanks()
    character(7) :: names(3, 2), back(2, 2), fill
    character(3) :: short(2, 2), exact
    character(0) :: empty

    names = reshape([character(7) :: "Oslo", "skipped", " a b", "", "skipped", "Zürich"], [3, 2])
    call a%create(store, "names", ZARR_STRING, [2, 2], fill_value="none  ")
    call a%get_fill_value(fill)
    call check(fill == "none", "a string as the fill value")
    call a%write(names(::2, :))
    call a%read(back(2:1:-1, :))
    call check(all(back(2:1:-1, :) == names(::2, :)), "string sections")
    call a%read(empty, start=[1, 2], stat=stat)
    call check(stat == 0, "an empty string")
    call a%read(short, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, "names: a string of 4 bytes does not fit in character(len=3)")
    call a%write(names(:, 1), stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "the shape [3]")
    call a%write(1, start=[1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "names")

    call a%create(store, "fixed", ZARR_STORED, data_type="U3")
    call a%write("abc     ")
    call a%read(exact)
    call check(exact == "abc", "the blanks would not have fitted")
  end subroutine

  subroutine ranks_run_from_0_to_15()
    integer :: deep(2, 1, 1, 1, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 2), one, i

    call a%create(store, "scalar", ZARR_INT32)
    call a%write(42)
    call a%read(one)
    call check(one == 42, "a scalar")
    call check(size(a%shape()) == 0, "a scalar has no axes")
    deep = reshape([(i, i=1, 12)], shape(deep))
    call a%create(store, "deep", ZARR_INT32, shape(deep))
    call a%write(deep)
    call a%read(one, start=[1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 2])
    call check(one == 9, "rank 15")
  end subroutine
end module
