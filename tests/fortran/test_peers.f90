! The Fortran side of test_fortran.py, which holds what xarray and awkward must see.
module test_peers
  use, intrinsic :: iso_fortran_env
  use checks
  use zarr
  implicit none
  private
  public :: write_for_peers, extend_xarray, read_awkward

contains

  subroutine write_for_peers(path, format)
    character(*), intent(in) :: path
    integer, intent(in) :: format
    type(zarr_store) :: store
    type(zarr_schema) :: schema
    type(zarr_dataset) :: out
    type(zarr_ragged) :: spectra
    type(zarr_rows) :: rows
    real :: t(0:4, 0:3)
    integer :: i, j, day

    call store%open(path, "w")
    call schema%create(format=format)
    call schema%put_attr("title", "from Fortran    ")
    call schema%add_dimension("x", 3)
    call schema%add_axis("station", ["Oslo  ", "Bergen"])
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", "days since 2000-02-28", "360_day")
    call schema%add_coordinate("height", ZARR_INT32, ["x      ", "station"], units="m")
    call schema%set_values("height", reshape([0, 1, 2, 3, 4, 5], [3, 2]))
    call schema%add_variable("t", ZARR_FLOAT32, ["x      ", "station", "time   "], units="K")
    call schema%put_attr("levels", [1.5, 2.0], variable="t")
    call schema%add_variable("wet", ZARR_BOOL, ["time"])
    call schema%add_variable("wave", ZARR_COMPLEX128, ["time"])
    call out%create(store, schema)
    do day = 1, 4
      t = reshape([((100.0*i + 10*j + day, i=0, 4), j=0, 3)], shape(t))
      t(3, 1) = nan()
      call out%begin_step(time=day - 1)
      call out%write("t", t(1:3, 1:2))
      call out%write("wet", day == 2)
      call out%write("wave", cmplx(day, -day))
      call out%commit()
    end do
    call check(out%steps() == 4, "steps")

    call spectra%create(store, "spectra", [ZARR_FLOAT64, ZARR_INT16], ["mass ", "count"])
    call rows%set("mass", [1.5, 2.5, 3.5])
    call rows%set("count", [7, 8, 9])
    call spectra%append(rows, lengths=[2, 0, 1])
    call spectra%close()
    call out%close()
    call schema%close()
    call store%close()
  end subroutine

  subroutine extend_xarray(path)
    character(*), intent(in) :: path
    type(zarr_store) :: store
    type(zarr_dataset) :: ds
    type(zarr_labels) :: at
    real :: t(3, 2, 2), series(2)
    character(6) :: stations(2)
    integer :: i

    call store%open(path, "r+")
    call ds%open(store)
    call ds%read("t", t)
    call check(all(same_bits([t], [nan(), (0.5*i, i=1, 11)])), "xarray's packed values")
    call ds%read("station", stations)
    call check(all(stations == ["Oslo  ", "Bergen"]), "xarray's strings")
    call check(ds%attr_string("units", variable="t") == "K", "xarray's attribute")
    call at%set("station", "Bergen")
    call ds%read("t", series, start=[2], count=[1], labels=at)
    call check(all(series == [2, 5]), "xarray's labels")
    call ds%begin_step(date="2020-01-05")
    call ds%write("t", t(3:1:-1, :, 1))
    call ds%commit()
    call ds%close()
    call store%close()
  end subroutine

  subroutine read_awkward(path)
    character(*), intent(in) :: path
    type(zarr_store) :: store
    type(zarr_ragged) :: spectra
    real, allocatable :: masses(:)
    integer, allocatable :: counts(:)

    call store%open(path, "r")
    call spectra%open(store)
    call check(all(spectra%lengths(field="mass") == [2, 0, 1]), "awkward's rows")
    call spectra%read(masses, 1, field="mass")
    call spectra%read(counts, field="count")
    call check(all(masses == [1.5, 2.5]) .and. all(counts == [7, 8, 9]), "awkward's values")
    call spectra%close()
    call store%close()
  end subroutine
end module
