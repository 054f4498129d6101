! An MPI program that knows only netCDF. It writes a record to the path, opens that again, and adds another.
program parallel
  use netcdf
  implicit none
  include "mpif.h"
  integer, parameter :: nx = 7, ny = 11
  integer :: me, ranks, error, file, time, y, x, field, first, last, i, j
  real, allocatable :: rows(:, :)
  real :: whole(nx, ny)
  character(len=4096) :: path

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, me, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  call get_command_argument(1, path)
  first = ny * me / ranks + 1
  last = ny * (me + 1) / ranks
  rows = reshape([((10.0 * (j - 1) + i - 1, i = 1, nx), j = first, last)], [nx, last - first + 1])

  call check(nf90_create(path, nf90_netcdf4, file, comm=mpi_comm_world, info=mpi_info_null))
  call check(nf90_def_dim(file, "time", nf90_unlimited, time))
  call check(nf90_def_dim(file, "y", ny, y))
  call check(nf90_def_dim(file, "x", nx, x))
  call check(nf90_def_var(file, "field", nf90_float, [x, y, time], field))
  call check(nf90_enddef(file))
  call check(nf90_var_par_access(file, field, nf90_collective))
  call check(nf90_put_var(file, field, rows, start=[1, first, 1]))
  call check(nf90_close(file))

  call check(nf90_open(path, nf90_write, file, comm=mpi_comm_world, info=mpi_info_null))
  call check(nf90_get_var(file, field, whole))
  if (any(whole /= reshape([((10.0 * j + i, i = 0, nx - 1), j = 0, ny - 1)], [nx, ny]))) error stop "wrong values"
  call check(nf90_var_par_access(file, field, nf90_collective))
  call check(nf90_put_var(file, field, rows + 1000, start=[1, first, 2]))
  call check(nf90_close(file))
  call mpi_finalize(error)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= nf90_noerr) error stop trim(nf90_strerror(status))
  end subroutine
end program
