! For each line on stdin, reads a 3-D float32 array whole, and prints the seconds and the sum: read STORE
program read_whole
  use, intrinsic :: iso_fortran_env, only: int64, output_unit, real64
  use zarr
  implicit none
  type(zarr_store) :: store
  type(zarr_array) :: array
  real, allocatable :: values(:, :, :)
  character(4096) :: path
  integer(int64) :: n(3), start, finish, rate
  integer :: ended

  call get_command_argument(1, path)
  do
    read (*, *, iostat=ended)
    if (ended /= 0) exit
    call system_clock(start, rate)
    call store%open(path, "r")
    call array%open(store)
    n = array%shape()
    allocate (values(n(1), n(2), n(3)))
    call array%read(values)
    call array%close()
    call store%close()
    call system_clock(finish)
    print '(2es26.17)', real(finish - start, real64)/rate, sum(real(values, real64))
    deallocate (values)
    flush (output_unit)
  end do
end program
