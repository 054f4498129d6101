! A small climate model that writes a year of daily output for xarray. Stop it at any moment and
! start it again: it goes on after the last committed day.
!
!   gfortran model.f90 $(pkg-config --cflags --libs zarr-fortran) -o model
!   ./model climate.zarr 200     # stops after day 200, as at a job's time limit
!   ./model climate.zarr         # finishes the year
program model
  use zarr
  implicit none
  integer, parameter :: nx = 360, ny = 180, days = 365
  real, parameter :: radians = acos(-1.0)/180
  real :: t(0:nx + 1, 0:ny + 1)                   ! with a halo of one cell
  real :: next(nx, ny), rain(nx, ny), lon(nx), lat(ny)
  type(zarr_store) :: store
  type(zarr_dataset) :: out
  character(4096) :: path
  integer :: day, last_day, done, i

  call read_arguments()
  lon = [(i - 0.5, i=1, nx)]
  lat = [(i - 90.5, i=1, ny)]
  call store%open(path, "a")                      ! without stat=, a failure stops with its message
  call open_output()

  done = out%steps()
  if (done == 0) then
    t(1:nx, 1:ny) = spread(climate(lat, 0), 1, nx)
  else
    call out%read("temperature", t(1:nx, 1:ny), start=[1, 1, done])   ! the output is the restart file
    print '(a, i0)', "resuming after day ", done
  end if

  do day = done + 1, last_day
    call advance()
    call out%begin_step(time=day - 0.5d0)
    call out%write("temperature", t(1:nx, 1:ny))  ! the halos stay behind, and nothing is copied
    call out%write("precipitation", rain)
    call out%commit()                             ! from here on readers see the day, and a kill keeps it
  end do

  print '(2a, i0, a, i0, a)', trim(path), " holds ", out%steps(), " of ", days, " days"
  call out%close()
  call store%close()

contains

  subroutine open_output()
    character(4), parameter :: grid(3) = ["lon ", "lat ", "time"]     ! xarray's (time, lat, lon)
    type(zarr_schema) :: schema

    call schema%create()
    call schema%put_attr("Conventions", "CF-1.11")
    call schema%put_attr("title", "A year of made-up weather")
    call schema%add_axis("lon", lon, units="degrees_east", standard_name="longitude")
    call schema%add_axis("lat", lat, units="degrees_north", standard_name="latitude")
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", "days since 2021-01-01", calendar="standard")
    call schema%add_variable("temperature", ZARR_FLOAT32, grid, units="K", standard_name="air_temperature")
    call schema%add_variable("precipitation", ZARR_FLOAT32, grid, units="mm day-1", &
                             standard_name="lwe_precipitation_rate")
    call schema%set_keep_bits("precipitation", 7) ! lossy; temperature stays exact, to restart from
    call out%open_or_create(store, schema)
    call schema%close()
  end subroutine

  ! The temperature that the sun alone would give.
  elemental real function climate(latitude, today)
    real, intent(in) :: latitude
    integer, intent(in) :: today

    climate = 301 - 52*(latitude/90)**2 + 17*(latitude/90)*season(today)
  end function

  ! 1 in northern summer, -1 in winter.
  pure real function season(today)
    integer, intent(in) :: today

    season = cos((today - 200)*radians*360/days)
  end function

  ! A west wind and diffusion move the heat, which relaxes towards the climate. Waves drift east, and
  ! it rains in their troughs.
  subroutine advance()
    real :: long_wave(nx), short_wave(nx), weather(nx), belt, track
    integer :: j

    t(0, 1:ny) = t(nx, 1:ny)
    t(nx + 1, 1:ny) = t(1, 1:ny)
    t(:, 0) = t(:, 1)
    t(:, ny + 1) = t(:, ny)
    long_wave = sin(3*(lon - 4.1*day)*radians)
    short_wave = sin(7*(lon - 9.7*day)*radians)
    do j = 1, ny
      weather = 0.6*cshift(long_wave, nint(25*sin(0.09*lat(j) + 0.21*day))) + 0.4*cshift(short_wave, 2*j)
      next(:, j) = 0.3*t(0:nx - 1, j) + 0.2*t(1:nx, j) + 0.1*(t(2:nx + 1, j) + t(1:nx, j - 1) + t(1:nx, j + 1)) &
                   + 0.2*(climate(lat(j), day) + (3 + abs(lat(j))/4)*weather)
      belt = (lat(j) - 3 - 7*season(day))/9
      track = (abs(lat(j)) - 48)/14
      rain(:, j) = max(0.0, -weather)*(1 + 45/(1 + belt**2) + 16/(1 + track**2))
    end do
    t(1:nx, 1:ny) = next
  end subroutine

  subroutine read_arguments()
    character(16) :: text
    integer :: failed

    last_day = days
    failed = 0
    call get_command_argument(1, path)
    call get_command_argument(2, text)
    if (text /= "") read (text, *, iostat=failed) last_day
    if (path == "" .or. failed /= 0) error stop "usage: model STORE [LAST_DAY]"
    last_day = min(last_day, days)
  end subroutine
end program
