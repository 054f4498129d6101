! A model that knows only netCDF: model PATH writes three days, and then reads them back.
program model
  use netcdf
  implicit none
  character(len=1000) :: path
  integer :: file, x, time, times, heat, day, i, chunks(2), cache_size
  real :: field(4), all_days(4, 3)

  call get_command_argument(1, path)
  call check(nf90_create(trim(path), nf90_netcdf4, file))
  call check(nf90_def_dim(file, "x", 4, x))
  call check(nf90_def_dim(file, "time", nf90_unlimited, time))
  call check(nf90_def_var(file, "time", nf90_double, [time], times))
  call check(nf90_put_att(file, times, "units", "days since 2000-01-01"))
  call check(nf90_def_var(file, "heat", nf90_float, [x, time], heat, deflate_level=1, &
                          chunksizes=[2, 3], cache_size=8))
  call check(nf90_put_att(file, nf90_global, "title", "three days"))
  call check(nf90_inquire_variable(file, heat, chunksizes=chunks, cache_size=cache_size))
  if (any(chunks /= [2, 3]) .or. cache_size /= 8) error stop "the settings were lost"
  call check(nf90_enddef(file))
  do day = 1, 3
    field = [(10.0*day + i, i=1, 4)]
    call check(nf90_put_var(file, times, real(day), start=[day]))
    call check(nf90_put_var(file, heat, field, start=[1, day]))
  end do
  call check(nf90_close(file))

  call check(nf90_open(trim(path), nf90_nowrite, file))
  call check(nf90_inq_varid(file, "heat", heat))
  call check(nf90_get_var(file, heat, all_days))
  call check(nf90_close(file))
  print '(i0)', nint(sum(all_days))

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == nf90_noerr) return
    print '(a)', trim(nf90_strerror(status))
    error stop
  end subroutine

end program
