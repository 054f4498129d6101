! The module zarr_mpi on three ranks, with a communicator of the module mpi. The example has one of mpi_f08.
program collective
  use mpi
  use zarr_mpi
  implicit none
  character(*), parameter :: path = "collective.zarr"
  integer :: whole(12, 6), me, stat, i
  character(512) :: message
  type(zarr_mpi_store) :: store

  call MPI_Init(stat)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, stat)
  whole = reshape([(i, i=1, size(whole))], shape(whole))
  call store%open(MPI_COMM_WORLD, path, "w", options=merge("threads=1", "nonsense ", me /= 2), stat=stat, errmsg=message)
  call expect(stat == ZARR_INVALID_ARGUMENT .and. index(message, "on rank 2") > 0, "one rank's bad option fails all")
  call store%open(MPI_COMM_WORLD, path, "w", writers=2, exchange_bytes=4096)
  call test_arrays()
  call test_datasets()
  call test_streams()
  call test_copies()
  call store%close()
  call MPI_Finalize(stat)

contains

  subroutine expect(truth, what)
    logical, intent(in) :: truth
    character(*), intent(in) :: what

    if (truth) return
    print '(a, i0, 4a)', "rank ", me, ": ", what, "; the last message: ", trim(message)
    error stop
  end subroutine

  subroutine test_arrays()
    type(zarr_mpi_array) :: a
    type(zarr_mpi_store) :: unopened
    integer :: found(12, 6), halo(0:8, 0:7), blocks(4, 4, 2)
    logical :: mask(12, 6)

    call a%create(unopened, "a", ZARR_INT16, [12, 3], stat=stat)
    call expect(stat == ZARR_INVALID_ARGUMENT, "the store must be open")
    call a%create(store, "a", ZARR_INT16, [12, 3], chunks=[5, 4])
    call a%resize([12, 6])
    halo = -1
    if (me == 0) halo(1:7, 1:6) = whole(1:7, :)
    if (me == 2) halo(1:5, 1:6) = whole(8:12, :)
    call a%write(halo(1:merge(7, merge(0, 5, me == 1), me == 0), 1:6), start=[1 + 7*min(me, 1), 1])
    call a%read(found)
    call expect(all(found == whole), "boxes with halos, and an empty rank")

    call a%write(-whole(me + 1::3, :), start=[me + 1, 1], stride=[3, 1])
    call a%read(found)
    call expect(all(found == -whole), "interleaved strides")

    call a%write(whole(1:2, 1:2), start=[1, 1], count=[2, merge(3, 2, me == 1)], stat=stat, errmsg=message)
    call expect(stat == ZARR_INVALID_ARGUMENT .and. index(message, "selection has") > 0, "one rank's shape fails all")
    call expect(index(message, "selection has [2, 3]") > 0, "shapes are in Fortran's order")
    call a%write(whole(1:2, 1:2), start=[10 + me, 1], stat=stat, errmsg=message)
    call expect(index(message, "start 1") > 0 .and. index(message, "axis 1") > 0, "so are bounds")

    call a%set_blocks(reshape([4*me + 1, 1, 4*me + 1, 5], [2, 2]), reshape([4, 4, 4, 2], [2, 2]))
    blocks = -1
    blocks(:, :, 1) = whole(4*me + 1:4*me + 4, 1:4)
    blocks(:, 1:2, 2) = whole(4*me + 1:4*me + 4, 5:6)
    call a%write(blocks)
    call a%read(found, start=[1, 1])
    call expect(all(found == whole), "blocks of different sizes")

    call a%create(store, "mask", ZARR_BOOL, [12, 6], chunks=[5, 4])
    call a%write(mod(whole(:, 2*me + 1:2*me + 2), 5) == 0, start=[1, 2*me + 1])
    call a%read(mask, start=[1, 1])
    call expect(all(mask .eqv. mod(whole, 5) == 0), "logicals")
    call a%close()
  end subroutine

  subroutine test_datasets()
    type(zarr_mpi_dataset) :: out
    type(zarr_schema) :: schema
    type(zarr_dataset) :: serial
    type(zarr_store) :: alone
    integer :: cells(4), found(12, 6, 2), own(4, 6), day
    character(8) :: note(2)

    call schema%create()
    call schema%add_dimension("cell", 12, chunk=5)
    call schema%add_dimension("level", 6)
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", "days since 2021-01-01")
    call schema%add_variable("q", ZARR_INT32, ["cell ", "level", "time "])
    call schema%add_variable("mean", ZARR_FLOAT64, ["time"])
    call schema%add_variable("note", ZARR_STRING, ["time"])
    call out%create(store, schema, "run")
    call schema%close()
    cells = [10, 1, 7, 4] + me
    call out%set_indices("cell", cells)
    call out%put_attr("title", "set on every rank")
    do day = 1, 2
      call out%begin_step(time=day)
      if (day == 2) then
        call out%write("q", whole(cells(:merge(3, 4, me == 0)), :), stat=stat)
        call out%commit(stat=stat, errmsg=message)
        call expect(stat == ZARR_INVALID_ARGUMENT .and. index(message, "not committed") > 0, "a failed write stops the commit")
      end if
      call out%write("q", day*whole(cells, :))
      call out%write("mean", 1.5*day)
      call out%write("note", ["too ", "many"], stat=stat)
      call out%commit(stat=stat, errmsg=message)
      call expect(index(message, "not committed") > 0 .and. stat /= 0, "so does a failed write of strings")
      call out%write("note", "calm")
      call out%commit()
    end do
    call out%read("q", own, start=[1, 1, 2])
    call expect(all(own == 2*whole(cells, :)), "reading by indices")
    call out%read("note", note)
    call expect(all(note == "calm"), "strings")
    call out%close()

    call alone%open(path, "r")
    call serial%open(alone, "run")
    call serial%read("q", found)
    call expect(all(found(:, :, 1) == whole .and. found(:, :, 2) == 2*whole), "writing by indices")
    call serial%close()
    call alone%close()
  end subroutine

  subroutine test_streams()
    type(zarr_schema) :: schema
    type(zarr_mpi_dataset) :: out
    type(zarr_forcing) :: forcing
    character(19), allocatable :: dates(:)
    integer :: found(12, 6, 2), halo(0:5, 0:7), hour
    real :: tile(4, 6)

    call schema%create()
    call schema%add_dimension("x", 12, chunk=5)
    call schema%add_dimension("y", 6)
    call schema%add_dimension("cell", 12)
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_time("time", "hours since 2000-01-01")
    call schema%add_field("t", ZARR_FLOAT32, ["x", "y"])
    call schema%add_field("q", ZARR_FLOAT32, ["cell", "y   "])
    call schema%add_field("unused", ZARR_FLOAT32, ["x"])
    call schema%add_stream("day", every="day")
    call schema%add_statistic("day/t", from="t", method="mean")
    call schema%add_statistic("day/q", from="q", method="maximum")

    call out%create(store, schema, "streams")
    call out%set_indices("cell", [(i, i=12 - me, 1, -3)])
    halo = -1
    do hour = 0, 12, 12
      call out%advance(time=hour, step=12)
      halo(1:4, 1:6) = whole(4*me + 1:4*me + 4, :) + hour
      if (hour == 0) then
        call out%sample("t", halo(1:4, 1:6), start=[merge(0, 4*me + 1, me == 1), 1], stat=stat, errmsg=message)
        call expect(stat == ZARR_INVALID_ARGUMENT .and. index(message, "begin at 1") > 0, "a bad first sample fails all")
      else if (me == 2) then
        call out%sample("t", halo(1:4, 1:6), start=[0, 1], stat=stat, errmsg=message)
        call expect(stat == ZARR_INVALID_ARGUMENT .and. index(message, "begin at 1") > 0, "a later one fails at once")
      end if
      call out%sample("t", halo(1:4, 1:6), start=[4*me + 1, 1])
      call out%sample("q", whole(12 - me:1:-3, :) + hour)
      if (me == 0) call out%sample("unused", whole(:, 1))
    end do
    call out%checkpoint(keep=2)
    call out%checkpoints(dates)
    call expect(size(dates) == 1, "a checkpoint")

    ! It resumes with other parts, of which one is empty.
    call out%open_or_create(store, schema, "streams")
    call out%advance(time=24)
    call out%sample("t", whole(:, 3*me + 1:min(3*me + 3, 6)), start=[1, 3*me + 1])
    call out%sample("q", whole(12 - me:1:-3, :))
    call out%end_periods()

    call out%open(store, "streams/day")
    call out%read("t", found)
    call expect(all(found(:, :, 1) == whole + 6 .and. found(:, :, 2) == whole), "means of boxes")
    call out%read("q", found(:4, :, :))
    call expect(all(found(:4, :, 1) == whole(12 - me:1:-3, :) + 12), "maxima by indices")
    call forcing%open(out, "t", start=[4*me + 1, 1], count=[4, 6])
    call forcing%read(tile, time=21)
    call expect(all(nint(tile) == whole(4*me + 1:4*me + 4, :) + 3), "each rank reads its own part of a forcing")
    call forcing%close()
    call out%close()
    call schema%close()
  end subroutine

  subroutine test_copies()
    use mpi_f08, only: MPI_Comm
    type(zarr_copier) :: copier
    type(zarr_mpi_array) :: a
    integer :: found(12, 6)

    if (me /= 1) call copier%create(store, store, "a", "copied")
    call zarr_mpi_share(MPI_Comm(MPI_COMM_WORLD), copier, stat, message)
    call expect(stat == ZARR_INVALID_ARGUMENT .and. index(message, "on rank 1") > 0, "one rank has no copier")
    call copier%create(store, store, "a", "copied")
    call copier%set_chunks([2, 6])
    call zarr_mpi_share(MPI_COMM_WORLD, copier)
    call copier%run()
    call copier%close()
    call a%open(store, "copied")
    call a%read(found)
    call expect(all(a%chunks() == [2, 6]), "the copy's chunks")
    call expect(all(found == whole), "a shared copy")
    call a%close()
  end subroutine
end program
