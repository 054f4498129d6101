! Time statistics, and forcing.
module test_streams
  use, intrinsic :: iso_c_binding, only: c_int64_t
  use, intrinsic :: iso_fortran_env, only: int16, int64, real64
  use checks
  use zarr
  implicit none
  private
  public :: run_streams

  real, parameter :: field(3, 2) = reshape([1, 2, 3, 4, 5, 6], [3, 2])

  interface
    integer(c_int64_t) function spy_allocations() bind(c)
      import
    end function
  end interface

contains

  subroutine run_streams()
    call test_samples()
    call test_resuming()
    call test_forcing()
  end subroutine

  subroutine declare_grid(schema)
    type(zarr_schema), intent(in) :: schema

    call schema%add_dimension("x", 3)
    call schema%add_axis("y", [10, 20])
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", "hours since 2000-01-01")
  end subroutine

  subroutine test_samples()
    type(zarr_store) :: store
    type(zarr_schema) :: schema
    type(zarr_dataset) :: out, stored
    real :: halo(0:4, 0:3), found(3, 2), expected(3, 2)
    character(16) :: padded
    integer(c_int64_t) :: before

    call store%open("memory://", "w")
    call schema%create()
    call declare_grid(schema)
    call schema%add_field("tas", ZARR_FLOAT32, ["x", "y"], units="K")
    call schema%add_stream("five", every="5 steps")
    call schema%add_statistic("five/tas", from="tas", method="mean", least_valid=0.8, long_name="warmth")
    call schema%add_statistic("five/odd", from="tas", method="median", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "median")
    call out%create(store, schema)

    halo = 1e9
    halo(1:3, 1:2) = field
    halo(1:2, 1) = nan()
    call out%advance(time=0, step=1)
    call out%sample("tas", halo(1:3, 1:2))

    halo(2, 1) = field(2, 1)
    padded = "tas"
    call out%advance(time=1.0_real64)
    before = spy_allocations()
    call out%sample(padded, halo(1:3, 1:2))
    call check(spy_allocations() == before, "a sample allocates nothing")

    call out%advance(time=2.0)
    call out%sample("tas", transpose(field), stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "(x: 3, y: 2)")
    call out%sample("tas", field, start=[2, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "whole field")
    call out%sample("tos", field, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, "no field")
    call out%sample("tas", int(field, int16), start=[1, 1])
    call out%advance(time="3h", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "time must be")
    call out%advance(time=3_int64)
    call out%sample("tas", real(reshape(field, [6]), real64))
    call out%advance(time=4)
    call out%sample("tas", field + 20)
    call out%close()
    call out%sample("tas", field, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "not open")

    call stored%open(store, "five")
    call stored%read("tas", found)
    expected = field + 4
    expected(1:2, 1) = [nan(), field(2, 1) + 5]
    call check(all(same_bits(found, expected)), "the mean, where four samples of five are valid")
    call check(stored%attr_string("units", variable="tas") == "K", "the field's units")
    call check(stored%attr_string("long_name", variable="tas") == "warmth", "the statistic's own name")
    call stored%close()
    call schema%close()
    call store%close()
  end subroutine

  subroutine test_resuming()
    character(*), parameter :: file = "streams_output.json"
    type(zarr_store) :: store
    type(zarr_schema) :: schema
    type(zarr_dataset) :: out
    character(19), allocatable :: dates(:)
    real :: found(3, 2)
    integer :: unit, hour

    open (newunit=unit, file=file, status="replace")
    write (unit, '(a)') '{"streams": {"day": {"every": "day", "statistics": {"pr": {"from": "pr", "method": "sum"}}}}}'
    flush (unit)
    call schema%create("{}", file=file, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "not both")
    call schema%create(file=file)
    close (unit, status="delete")
    call declare_grid(schema)
    call schema%add_field("pr", ZARR_FLOAT32, ["x", "y"])

    call store%open("memory://", "w")
    call out%open_or_create(store, schema)
    do hour = 0, 12, 6
      call out%advance(time=hour, step=6)
      call out%sample("pr", field)
      call out%checkpoint(keep=2)
    end do
    call out%checkpoints(dates)
    call check(size(dates) == 2, "two checkpoints stay")
    call check(dates(1) == "2000-01-01T12:00:00", "the earlier checkpoint")

    call out%open_or_create(store, schema)
    call out%advance(time=12)
    call out%sample("pr", field > 3)
    call out%checkpoint()
    call out%end_periods()
    call out%open(store, "day")
    call out%read("pr", found)
    call check(all(same_bits(found, 2*field + merge(1, 0, field > 3))), "the sum of a resumed and unfinished day")
    call out%close()
    call schema%create(file=file, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, file)
    call store%close()
  end subroutine

  subroutine test_forcing()
    type(zarr_store) :: store
    type(zarr_schema) :: schema
    type(zarr_dataset) :: input
    type(zarr_forcing) :: sst
    type(zarr_labels) :: north
    real :: halo(0:4, 0:3), found(3, 2)
    real(real64) :: pair(2)
    integer :: hour

    call store%open("memory://", "w")
    call schema%create()
    call declare_grid(schema)
    call schema%add_variable("sst", ZARR_FLOAT32, ["x   ", "y   ", "time"])
    call schema%add_variable("series", ZARR_FLOAT32, ["time", "x   ", "y   "])
    call input%create(store, schema)
    do hour = 0, 12, 12
      call input%begin_step(time=hour)
      call input%write("sst", field + hour)
      call input%write("series", field + hour)
      call input%commit()
    end do

    call sst%open(input, "sst")
    call check(all(sst%shape() == [3, 2]), "the shape lacks the time")
    halo = 0
    call sst%read(halo(1:3, 2:1:-1), time=3)
    call check(all(same_bits(halo(1:3, 2:1:-1), field + 3)) .and. count(halo > 0) == 6, "interpolated into a section")
    call sst%read(found, time=13, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, "sst")
    call sst%read(halo, time=3, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "(x: 3, y: 2)")

    call sst%open(input, "sst", method="nearest", cycle="day", units="days since 2021-01-01", calendar="noleap")
    call sst%read(found, time=3.4_real64)
    call check(all(same_bits(found, field + 12)), "the nearest step of a cycle, in the model's units")

    call north%set("y", 20)
    call sst%open(input, "sst", start=[2], labels=north)
    call sst%read(pair, time=6.0)
    call check(all(nint(pair) == [11, 12]), "a part by labels, and from start= to the end")
    call sst%open(input, "series", start=[3_int64, 1_int64], count=[1_int64, 2_int64])
    call sst%read(pair, time=6.0)
    call check(all(nint(pair) == [9, 12]), "start= leaves out the time, wherever that is")
    call sst%open(input, "sst", start=[1, 1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "must hold 2 values")
    call sst%read(pair, time=6.0, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "zarr_forcing is not open")
    call sst%close()
    call input%close()
    call schema%close()
    call store%close()
  end subroutine
end module
