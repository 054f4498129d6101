! A small climate model that writes a year of output for xarray into a folder: its daily state into
! climate.zarr, and daily and monthly statistics of its four steps a day into statistics.zarr. Stop it
! at any moment and start it again: it goes on from restart.zarr, and ends with the same bits.
!
!   gfortran model.f90 $(pkg-config --cflags --libs zarr-fortran) -o model
!   ./model run 200     # stops after day 200, as at a job's time limit
!   ./model run         # finishes the year
program model
  use zarr
  implicit none
  integer, parameter :: nx = 360, ny = 180, days = 365, steps_a_day = 4
  real, parameter :: radians = acos(-1.0)/180
  real :: t(0:nx + 1, 0:ny + 1)                   ! with a halo of one cell
  real :: next(nx, ny), rain(nx, ny), lon(nx), lat(ny)
  real :: tas(nx, ny)
  type(zarr_store) :: store, statistics_store
  type(zarr_dataset) :: out, statistics
  character(4096) :: folder
  integer :: day, last_day, done, step, i

  call read_arguments()
  lon = [(i - 0.5, i=1, nx)]
  lat = [(i - 90.5, i=1, ny)]
  call read_restart()
  call open_output()                              ! without stat=, a failure stops with its message
  call open_statistics()
  call out%truncate(done)                         ! the days after the restart file are run again

  do day = done + 1, last_day
    call next_day()
    call out%begin_step(time=day - 0.5d0)
    call out%write("temperature", t(1:nx, 1:ny))  ! the halos stay behind, and nothing is copied
    call out%write("precipitation", rain)
    call out%commit()                             ! from here on readers see the day
    do step = 0, steps_a_day - 1
      call add_daily_cycle(real(step)/steps_a_day)
      call statistics%advance(time=day - 1 + dble(step)/steps_a_day)  ! stores each period that has ended
      call statistics%sample("tas", tas)
      call statistics%sample("pr", rain)
    end do
    if (mod(day, 100) == 0 .or. day == last_day) then
      call statistics%checkpoint(keep=2)          ! first, so that every restart file has its checkpoint
      call write_restart()
    end if
  end do

  print '(2a, i0, a, i0, a)', trim(folder), " holds ", out%steps(), " of ", days, " days"
  call statistics%close()
  call statistics_store%close()
  call out%close()
  call store%close()

contains

  subroutine declare_grid(schema)
    type(zarr_schema), intent(inout) :: schema

    call schema%create()
    call schema%put_attr("Conventions", "CF-1.11")
    call schema%put_attr("title", "A year of made-up weather")
    call schema%add_axis("lon", lon, units="degrees_east", standard_name="longitude")
    call schema%add_axis("lat", lat, units="degrees_north", standard_name="latitude")
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", "days since 2021-01-01", calendar="standard")
  end subroutine

  subroutine open_output()
    character(4), parameter :: grid(3) = ["lon ", "lat ", "time"]     ! xarray's (time, lat, lon)
    type(zarr_schema) :: schema

    call declare_grid(schema)
    call schema%add_variable("temperature", ZARR_FLOAT32, grid, units="K", standard_name="air_temperature")
    call schema%add_variable("precipitation", ZARR_FLOAT32, grid, units="mm day-1", &
                             standard_name="lwe_precipitation_rate")
    call schema%set_keep_bits("precipitation", 7) ! lossy; temperature stays exact
    call store%open(trim(folder)//"/climate.zarr", "a")
    call out%open_or_create(store, schema)
    call schema%close()
  end subroutine

  subroutine open_statistics()
    type(zarr_schema) :: schema

    call declare_grid(schema)
    call schema%add_field("tas", ZARR_FLOAT32, ["lon", "lat"], units="K", standard_name="air_temperature")
    call schema%add_field("pr", ZARR_FLOAT32, ["lon", "lat"], units="mm day-1", standard_name="lwe_precipitation_rate")
    call schema%set_keep_bits("tas", 12)
    call schema%set_keep_bits("pr", 7)
    call schema%add_stream("day", every="day")
    call schema%add_statistic("day/tas", from="tas", method="mean")
    call schema%add_statistic("day/tasmax", from="tas", method="maximum")
    call schema%add_statistic("day/pr", from="pr", method="mean")
    call schema%add_stream("mon", every="month")
    call schema%add_statistic("mon/tas", from="tas", method="mean")
    call schema%add_statistic("mon/tasmax", from="day/tasmax", method="mean")
    call schema%add_statistic("mon/pr", from="pr", method="mean")
    call statistics_store%open(trim(folder)//"/statistics.zarr", merge("w", "a", done == 0))  ! "w" starts over
    call statistics%open_or_create(statistics_store, schema)
    call schema%close()
  end subroutine

  ! The new restart file takes the old one's place only when it is whole.
  subroutine write_restart()
    type(zarr_store) :: file
    type(zarr_array) :: state

    call file%open(trim(folder)//"/restart.zarr", "w", options="all_or_nothing=true")
    call state%create(file, "t", ZARR_FLOAT64, [nx, ny])
    call state%write(t(1:nx, 1:ny))
    call state%put_attr("day", day)
    call state%close()
    call file%commit()
    call file%close()
  end subroutine

  subroutine read_restart()
    type(zarr_store) :: file
    type(zarr_array) :: state
    character(512) :: message
    integer :: stat

    done = 0
    t(1:nx, 1:ny) = spread(climate(lat, 0), 1, nx)
    call file%open(trim(folder)//"/restart.zarr", "r", stat=stat, errmsg=message)
    if (stat == ZARR_NOT_FOUND) return
    if (stat /= ZARR_OK) error stop trim(message)
    call state%open(file, "t")
    call state%read(t(1:nx, 1:ny))
    call state%get_attr("day", done)
    call state%close()
    call file%close()
    print '(a, i0)', "resuming after day ", done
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
  subroutine next_day()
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

  ! The air near the ground is warmest in the local afternoon.
  subroutine add_daily_cycle(time_of_day)
    real, intent(in) :: time_of_day
    real :: warming(nx)
    integer :: j

    warming = 4*cos((360*time_of_day + lon - 210)*radians)
    do j = 1, ny
      tas(:, j) = t(1:nx, j) + cos(lat(j)*radians)*warming
    end do
  end subroutine

  subroutine read_arguments()
    character(16) :: text
    integer :: failed

    last_day = days
    failed = 0
    call get_command_argument(1, folder)
    call get_command_argument(2, text)
    if (text /= "") read (text, *, iostat=failed) last_day
    if (folder == "" .or. failed /= 0) error stop "usage: model FOLDER [LAST_DAY]"
    last_day = min(last_day, days)
  end subroutine
end program
