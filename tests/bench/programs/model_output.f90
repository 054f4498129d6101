! Writes the year of docs/examples/model.f90 again, day by day, and prints the seconds from open to close.
!
!   model_output libzarr|netcdf LEVEL YEAR OUTPUT
!
! LEVEL is deflate's, after a shuffle; 0 is no compression, and -1 is libzarr's default codec.
program model_output
  use, intrinsic :: iso_fortran_env, only: int64
  use netcdf
  use zarr
  implicit none
  integer, parameter :: nx = 360, ny = 180, days = 365
  character(*), parameter :: time_units = "days since 2021-01-01"
  real, allocatable :: t(:, :, :), rain(:, :, :)
  real :: lon(nx), lat(ny)
  character(4096) :: library, level_text, year, path
  integer :: level
  integer(int64) :: began, ended, rate

  call get_command_argument(1, library)
  call get_command_argument(2, level_text)
  call get_command_argument(3, year)
  call get_command_argument(4, path)
  read (level_text, *) level
  call read_year()

  call system_clock(began, rate)
  if (library == "netcdf") then
    call write_netcdf()
  else
    call write_zarr()
  end if
  call system_clock(ended)
  print *, real(ended - began)/real(rate)

contains

  subroutine read_year()
    type(zarr_store) :: store
    type(zarr_dataset) :: in

    allocate (t(0:nx + 1, 0:ny + 1, days), rain(nx, ny, days))   ! with the model's halo
    call store%open(year, "r")
    call in%open(store)
    call in%read("lon", lon)
    call in%read("lat", lat)
    call in%read("temperature", t(1:nx, 1:ny, :))
    call in%read("precipitation", rain)
    call in%close()
    call store%close()
  end subroutine

  subroutine write_zarr()
    character(4), parameter :: grid(3) = ["lon ", "lat ", "time"]
    type(zarr_store) :: store
    type(zarr_schema) :: schema
    type(zarr_dataset) :: out
    integer :: day

    call store%open(path, "w")
    call schema%create()
    if (level == 0) call schema%set_codec("", "none")
    if (level > 0) call schema%set_codec("", "shuffle+zlib:"//trim(level_text))
    call schema%add_axis("lon", lon, units="degrees_east")
    call schema%add_axis("lat", lat, units="degrees_north")
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", time_units)
    call schema%add_variable("temperature", ZARR_FLOAT32, grid, units="K")
    call schema%add_variable("precipitation", ZARR_FLOAT32, grid, units="mm day-1")
    call schema%set_keep_bits("precipitation", 7)
    call out%create(store, schema)
    call schema%close()
    do day = 1, days
      call out%begin_step(time=day - 0.5d0)
      call out%write("temperature", t(1:nx, 1:ny, day))
      call out%write("precipitation", rain(:, :, day))
      call out%commit()
    end do
    call out%close()
    call store%close()
  end subroutine

  ! At its fastest: it is given the rain already rounded, and is not asked to sync, so a kill loses the file.
  subroutine write_netcdf()
    integer :: file, grid(3), lon_id, lat_id, time_id, t_id, rain_id, day

    call check(nf90_create(trim(path), NF90_NETCDF4, file))
    call check(nf90_def_dim(file, "lon", nx, grid(1)))
    call check(nf90_def_dim(file, "lat", ny, grid(2)))
    call check(nf90_def_dim(file, "time", NF90_UNLIMITED, grid(3)))
    lon_id = define(file, "lon", NF90_FLOAT, grid(1:1), "degrees_east")
    lat_id = define(file, "lat", NF90_FLOAT, grid(2:2), "degrees_north")
    time_id = define(file, "time", NF90_DOUBLE, grid(3:3), time_units)
    t_id = define(file, "temperature", NF90_FLOAT, grid, "K")
    rain_id = define(file, "precipitation", NF90_FLOAT, grid, "mm day-1")
    call check(nf90_enddef(file))
    call check(nf90_put_var(file, lon_id, lon))
    call check(nf90_put_var(file, lat_id, lat))
    do day = 1, days
      call check(nf90_put_var(file, time_id, day - 0.5d0, start=[day]))
      call check(nf90_put_var(file, t_id, t(1:nx, 1:ny, day), start=[1, 1, day]))
      call check(nf90_put_var(file, rain_id, rain(:, :, day), start=[1, 1, day]))
    end do
    call check(nf90_close(file))
  end subroutine

  integer function define(file, name, type, dimensions, units) result(id)
    integer, intent(in) :: file, type, dimensions(:)
    character(*), intent(in) :: name, units

    call check(nf90_def_var(file, name, type, dimensions, id))
    call check(nf90_put_att(file, id, "units", units))
    if (size(dimensions) == 1) return
    call check(nf90_def_var_chunking(file, id, NF90_CHUNKED, [nx, ny, 1]))
    if (level > 0) call check(nf90_def_var_deflate(file, id, shuffle=1, deflate=1, deflate_level=level))
  end function

  subroutine check(status)
    integer, intent(in) :: status

    if (status /= NF90_NOERR) error stop trim(nf90_strerror(status))
  end subroutine
end program
