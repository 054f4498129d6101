! Writes three days and reads them back with the Fortran 77 calls of netCDF, which need no module file.
program old_model
  implicit none
  include "netcdf.inc"
  character(len=1000) :: path
  integer :: file, time, heat
  real :: days(3)

  call get_command_argument(1, path)
  if (nf_create(trim(path), nf_clobber, file) /= 0) error stop
  if (nf_def_dim(file, "time", nf_unlimited, time) /= 0) error stop
  if (nf_def_var(file, "heat", nf_float, 1, [time], heat) /= 0) error stop
  if (nf_enddef(file) /= 0) error stop
  if (nf_put_vara_real(file, heat, [1], [3], [80.0, 90.0, 100.0]) /= 0) error stop
  if (nf_close(file) /= 0) error stop

  if (nf_open(trim(path), nf_nowrite, file) /= 0) error stop
  if (nf_get_var_real(file, heat, days) /= 0) error stop
  print '(i0)', nint(sum(days))
end program
