! Ragged arrays.
module test_ragged
  use, intrinsic :: iso_fortran_env
  use checks
  use zarr
  implicit none
  private
  public :: run_ragged

  type(zarr_store) :: store
  type(zarr_ragged) :: r

contains

  subroutine run_ragged()
    call store%open("memory://", "w")
    call one_field_needs_no_name()
    call fields_have_their_own_types()
    call r%close()
    call store%close()
  end subroutine

  subroutine one_field_needs_no_name()
    real :: values(6)
    real, allocatable :: row(:)

    values = [1.0, nan(), 3.0, 4.0, 5.0, 6.0]
    call r%create(store, "one", [ZARR_FLOAT32], chunk=2, shard=4, codec="zstd")
    call r%append(values(6:1:-2))
    call r%append(values(:0))
    call r%append(values, lengths=[1_int64, 5_int64])
    call r%append(values)
    call r%truncate(4)
    call r%put_attr("units", "Da")
    call r%open(store, "one")
    call r%refresh()
    call check(r%rows() == 4, "rows")
    call check(r%attr_string("units") == "Da", "an attribute")
    call check(all(r%lengths() == [3, 0, 1, 5]), "lengths")
    call r%read(row, 1)
    call check(size(row) == 3 .and. all(same_bits(row, values(6:1:-2))), "one row")
    call r%read(row, 2_int64)
    call check(size(row) == 0, "an empty row")
    call r%read(row, start=2, count=3)
    call check(size(row) == 6 .and. all(same_bits(row, values)), "a range of rows")
    call r%read(row, 5, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "start=5 and count=1 leave the rows 1 to 4")
    call r%append(values, lengths=[2, 2], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "add up to the 6 values")
    call r%append(values, lengths=[6, -1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "must not be negative")
    call check(r%rows() == 4, "refused rows are not added")
  end subroutine

  subroutine fields_have_their_own_types()
    type(zarr_rows) :: rows
    character(8), allocatable :: names(:)
    real(real64), allocatable :: masses(:)
    logical, allocatable :: good(:)

    call r%create(store, "two", [ZARR_FLOAT64, ZARR_BOOL], fields=["mass ", "valid"])
    call r%field_names(names)
    call check(all(names == ["mass ", "valid"]), "field names")
    call check(r%dtype("valid") == ZARR_BOOL, "a field's type")
    call rows%set("valid", [.true., .false., .true.])
    call r%append(rows, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, 'no values for the field "mass"')
    call rows%set("mass", [10, 20, 30])
    call r%append(rows, lengths=[2, 1])
    call rows%set("mass", [0.5d0])
    call r%append(rows, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "mass")
    call rows%set("valid", [.false.])
    call r%append(rows)
    call r%read(masses, field="mass")
    call check(all(masses == [10d0, 20d0, 30d0, 0.5d0]), "fields go by name, not by order")
    call r%read(good, 2, 2, "valid")
    call check(all(good .eqv. [.true., .false.]), "a logical field")
    call rows%set("charge", [1])
    call r%append(rows, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "a field that the array lacks")
    call r%read(masses, field="charge", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, "charge")
    call r%create(store, "bad", [ZARR_INT8, ZARR_INT8], fields=["a"], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "one name for each type")
  end subroutine
end module
