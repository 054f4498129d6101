! Large integers and durations as labels, and the order of axes in messages.
module test_labels
  use, intrinsic :: iso_fortran_env, only: int64
  use checks
  use zarr
  implicit none
  private
  public :: run_labels

contains

  subroutine run_labels()
    type(zarr_store) :: store

    call store%open("memory://", "w")
    call select_exactly(store)
    call show_fortran_order(store)
    call store%close()
  end subroutine

  subroutine select_exactly(store)
    type(zarr_store), intent(in) :: store
    integer(int64), parameter :: big = 1700000000000000000_int64
    type(zarr_schema) :: schema
    type(zarr_dataset) :: ds
    type(zarr_labels) :: labels
    character(16) :: leads(2)

    call schema%create()
    call schema%add_axis("id", big + [0, 1, 2, 3])
    call schema%add_dimension("lead", ZARR_GROWING)
    call schema%add_coordinate("lead", ZARR_INT32, ["lead"], units="hours")
    call ds%create(store, schema, "forecast")
    call ds%begin_step(time=0)
    call ds%begin_step(time="PT6H")
    call ds%begin_steps(["720 min", "1 day  "])
    call ds%commit()
    call labels%set_range("id", big + 2, big + 1)
    call check_list(ds%positions("id", labels), [3, 2], "a range of int64")
    call labels%set_range("lead", 1, "0.5d")
    call check_list(ds%positions("lead", labels), [2, 3], "a range of durations")
    call labels%set("lead", "7h", tolerance="60 minutes")
    call check_list(ds%positions("lead", labels), [2], "the nearest duration")
    call ds%truncate_after("11h")
    call ds%read("lead", leads)
    call check(all(leads == ["0 hours", "6 hours"]), "durations as text")
    call check(zarr_date(big + 1, "nanoseconds since 1970-01-01") == "2023-11-14T22:13:20.000000001", "an exact date")
    call ds%close()
    call schema%close()
  end subroutine

  subroutine check_list(found, wanted, about)
    integer(int64), intent(in) :: found(:)
    integer, intent(in) :: wanted(:)
    character(*), intent(in) :: about

    call check(size(found) == size(wanted), about)
    if (size(found) == size(wanted)) call check(all(found == wanted), about)
  end subroutine

  subroutine show_fortran_order(store)
    type(zarr_store), intent(in) :: store
    type(zarr_store) :: other
    type(zarr_schema) :: schema
    type(zarr_dataset) :: ds
    type(zarr_array) :: a
    type(zarr_copier) :: copier
    real :: map(4, 3) = 0

    call a%create(store, "a", ZARR_FLOAT32, [40, 3], chunks=[4, 3], shards=[10, 3], stat=stat, errmsg=errmsg)
    call check(index(errmsg, "(10, 3)") > 0 .and. index(errmsg, "(4, 3)") > 0, "chunks and shards: "//trim(errmsg))
    call a%create(store, "a", ZARR_FLOAT32, [40, 3, 100], chunks=[20, 3, 1])
    call a%write(map, start=[38, 1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "start 38 + count 4 is out of bounds: past the end of axis 1 (length 40)")
    call a%resize([40, 3, -1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "(40, 3, -1)")

    call other%open("memory://", "w")
    call copier%create(store, other, source_path="a")
    call check(index(copier%plan(), "float32 (40, 3, 100)") > 0, "a plan's shape")
    call check(index(copier%plan(), "chunks (20, 3, 1)") > 0, "a plan's chunks")
    call copier%set_region([2, 1, 1], [40, 1, 1])
    call copier%run(stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "the region 2:41 does not lie in axis 1")

    call schema%create()
    call schema%add_dimension("lon", 3)
    call schema%add_dimension("lat", 4)
    call schema%add_variable("t", ZARR_FLOAT32, ["lon", "lat"])
    call ds%create(store, schema, "maps")
    call ds%write("t", map, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "the shape (4, 3), but must have (lon: 3, lat: 4)")
    call schema%create()
    call schema%add_variable("t", ZARR_FLOAT32, ["lat", "lon"])
    call ds%open_or_create(store, schema, "maps", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_EXISTS, 'which are "lon, lat"')
    call schema%close()
    call copier%close()
    call other%close()
    call a%close()
  end subroutine
end module
