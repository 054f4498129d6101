! Heat spreads over a globe that is divided among the ranks, with a halo exchange. Stop it at any moment
! and start it again, on any number of ranks: it goes on after the last committed day.
!
!   mpifort heat.f90 $(pkg-config --cflags --libs zarr-mpi-fortran) -o heat
!   mpirun -n 4 ./heat heat.zarr 10
!   mpirun -n 3 ./heat heat.zarr 30
program heat
  use mpi_f08
  use zarr_mpi
  implicit none
  integer, parameter :: globe(2) = [360, 180]     ! lon, lat
  real, allocatable :: t(:, :)                    ! this rank's cells, with a halo of one
  integer :: first(2), nx, ny                     ! where they begin on the globe, and how many they are
  integer :: rank, west, east, south, north, day, last_day, done
  type(MPI_Comm) :: comm
  type(zarr_mpi_store) :: store
  type(zarr_mpi_dataset) :: out
  character(4096) :: path

  call MPI_Init_thread(MPI_THREAD_FUNNELED, done)
  call read_arguments()
  call divide_globe()
  call store%open(comm, path, "a")                ! the communicator; that of the module mpi works too
  call open_output()

  done = out%steps()
  if (done == 0) then
    call light_fires()
  else
    call out%read("temperature", t(1:nx, 1:ny), start=[first, done])
    if (rank == 0) print '(a, i0)', "resuming after day ", done
  end if

  do day = done + 1, last_day
    call exchange_halos()
    t(1:nx, 1:ny) = 0.2*(t(1:nx, 1:ny) + t(0:nx - 1, 1:ny) + t(2:nx + 1, 1:ny) + t(1:nx, 0:ny - 1) + t(1:nx, 2:ny + 1))
    call out%begin_step(time=day - 0.5d0)
    call out%write("temperature", t(1:nx, 1:ny), start=first)   ! the offset; the halos stay behind
    call out%commit()
  end do

  if (rank == 0) print '(2a, i0, a)', trim(path), " holds ", out%steps(), " days"
  call out%close()
  call store%close()
  deallocate (t)
  call MPI_Finalize()

contains

  subroutine divide_globe()
    integer :: ranks, tiles(2), place(2)

    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    tiles = 0
    call MPI_Dims_create(ranks, 2, tiles)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, tiles, [.true., .false.], .false., comm)
    call MPI_Comm_rank(comm, rank)
    call MPI_Cart_coords(comm, rank, 2, place)
    call MPI_Cart_shift(comm, 0, 1, west, east)
    call MPI_Cart_shift(comm, 1, 1, south, north)
    first = globe*place/tiles + 1
    nx = globe(1)*(place(1) + 1)/tiles(1) + 1 - first(1)
    ny = globe(2)*(place(2) + 1)/tiles(2) + 1 - first(2)
    allocate (t(0:nx + 1, 0:ny + 1), source=250.0)   ! past the poles the halo stays cold
  end subroutine

  ! The same as in a serial model. The chunks need not line up with the ranks' tiles.
  subroutine open_output()
    type(zarr_schema) :: schema
    integer :: i

    call schema%create()
    call schema%add_axis("lon", [(i - 0.5, i=1, globe(1))], units="degrees_east", chunk=100)
    call schema%add_axis("lat", [(i - 90.5, i=1, globe(2))], units="degrees_north", chunk=70)
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", "days since 2021-01-01")
    call schema%add_variable("temperature", ZARR_FLOAT32, ["lon ", "lat ", "time"], units="K")
    call out%open_or_create(store, schema)
    call schema%close()
  end subroutine

  subroutine light_fires()
    integer :: i, j

    do concurrent(i=1:nx, j=1:ny)
      t(i, j) = merge(400, 280, mod(first(1) + i - 1, 40) == 0 .or. mod(first(2) + j - 1, 30) == 0)
    end do
  end subroutine

  subroutine exchange_halos()
    call shift(t(nx, 1:ny), east, t(0, 1:ny), west)
    call shift(t(1, 1:ny), west, t(nx + 1, 1:ny), east)
    call shift(t(1:nx, ny), north, t(1:nx, 0), south)
    call shift(t(1:nx, 1), south, t(1:nx, ny + 1), north)
  end subroutine

  subroutine shift(edge, to, halo, from)
    real, intent(in), contiguous :: edge(:)
    real, intent(inout), contiguous :: halo(:)
    integer, intent(in) :: to, from

    call MPI_Sendrecv(edge, size(edge), MPI_REAL, to, 0, halo, size(halo), MPI_REAL, from, 0, comm, MPI_STATUS_IGNORE)
  end subroutine

  subroutine read_arguments()
    character(16) :: text
    integer :: failed

    call get_command_argument(1, path)
    call get_command_argument(2, text)
    read (text, *, iostat=failed) last_day
    if (path == "" .or. failed /= 0) error stop "usage: heat STORE LAST_DAY"
  end subroutine
end program
