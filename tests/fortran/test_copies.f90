! Copying and rechunking.
module test_copies
  use, intrinsic :: iso_fortran_env
  use checks
  use zarr
  implicit none
  private
  public :: run_copies

  type(zarr_store) :: source, target
  type(zarr_array) :: t
  type(zarr_copier) :: copier
  integer :: values(4, 3, 6)

contains

  subroutine run_copies()
    integer :: i

    values = reshape([(i, i=1, size(values))], shape(values))
    call source%open("memory://maps", "w")
    call target%open("memory://series", "w")
    call t%create(source, "other", ZARR_INT8, [2], dimension_names=["n"])
    call t%create(source, "t", ZARR_INT32, shape(values), chunks=[4, 3, 1], dimension_names=["lon ", "lat ", "time"])
    call t%write(values)
    call names_choose_the_axes()
    call target%open("memory://", "w") ! for format 3
    call positions_are_in_fortran_order()
    call a_plan_changes_nothing()
    call mistakes_are_refused()
    call copier%close()
    call t%close()
    call source%close()
    call target%close()
  end subroutine

  subroutine names_choose_the_axes()
    integer :: copied(4, 3, 4)

    call copier%create("memory://maps", "memory://series", target_path="named", variables=["t"], format=2, &
                       codec="zlib:1", max_memory="64M")
    call copier%set_chunks([-1, 2], dimensions=["time", "lon "])
    call copier%set_region(start=[3], count=[-1], dimensions=["time"])
    call copier%run()
    call t%open(target, "named/t")
    call t%read(copied)
    call check(all(copied == values(:, :, 3:)), "a region without a count runs to the end")
    call check(all(t%chunks() == [2, 3, 4]), "chunks by name")
    call check(t%format() == 2, "the format")
    call check(index(t%codec(), "zlib") > 0, "the codec")
    call check(target%node_kind("named/other") == ZARR_KIND_ABSENT, "other variables stay behind")
    call copier%run(stat, errmsg)
    call check_failure(ZARR_EXISTS, "named")
  end subroutine

  subroutine positions_are_in_fortran_order()
    integer :: copied(2, 3, 5)

    call copier%create(source, target, "t", "placed")
    call copier%set_chunks([1_int64, 3_int64, 5_int64])
    call copier%set_shards([2, 3, 5])
    call copier%set_region(start=[2, 1, 1], count=[2, -1, 5])
    call copier%run()
    call t%open(target, "placed")
    call t%read(copied)
    call check(all(copied == values(2:3, :, :5)), "a region by position")
    call check(all(t%chunks() == [1, 3, 5]), "chunks by position")
    call check(all(t%shards() == [2, 3, 5]), "shards by position")

    call copier%create(source, target, "t", "placed", if_exists="replace", metadata_only=.true.)
    call copier%set_shards([3], ["time"])
    call copier%run()
    call t%open(target, "placed")
    call t%read(copied, start=[1, 1, 1])
    call check(all(copied == 0), "no values are copied")
    call check(all(t%shards() == [4, 3, 3]), "shards by name")
  end subroutine

  subroutine a_plan_changes_nothing()
    call copier%create(source, target, target_path="planned")
    call check(index(copier%plan(), "other") > 0, "the plan names the arrays")
    call check(target%node_kind("planned") == ZARR_KIND_ABSENT, "the plan creates nothing")
  end subroutine

  subroutine mistakes_are_refused()
    call copier%create(source, target, target_path="wrong")
    call copier%set_region([0, 1, 1], [-1, -1, -1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "indices begin at 1")
    call copier%set_region([1, 1, 1], [1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "differ in length")
    call copier%set_chunks([1, 2], ["time"], stat, errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "one for each of the dimensions")
    call copier%set_chunks([1], ["depth"])
    call copier%run(stat, errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "lon")
    call copier%create(t, target, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "a zarr_store or a URL")
    call copier%create("no-such-store.zarr", target, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, "no-such-store.zarr")
    call copier%run(stat, errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "zarr_copier is not open")
  end subroutine
end module
