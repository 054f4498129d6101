! A store that all ranks have open. Its arrays and datasets take their communicator from it.
module zarr_mpi_store_mod
  use mpi_f08, only: MPI_Comm
  use zarr_mpi_c_api_mod
  use zarr_mpi_ranks_mod
  use zarr_prelude_mod
  use zarr_store_mod
  implicit none
  private
  public :: begin_open_together

  type, extends(zarr_store), public :: zarr_mpi_store
    type(zarr_ranks), private :: ranks
  contains
    procedure, private :: open_with_integer, open_with_f08
    generic :: open => open_with_integer, open_with_f08
    procedure :: close
  end type

contains

  include "generated/zarr_mpi_store.inc"

  ! `writers` and `exchange_bytes` are settings of the communicator; see zarr_mpi.h.
  subroutine open_with_integer(self, comm, url, mode, options, writers, exchange_bytes, stat, errmsg)
    class(zarr_mpi_store), intent(inout) :: self
    integer, intent(in) :: comm
    character(*), intent(in) :: url, mode
    character(*), intent(in), optional :: options
    integer, intent(in), optional :: writers, exchange_bytes
    include "stat_errmsg_outcome.inc"
    type(c_ptr) :: settings, store

    call close_together(self, self%ranks, zarr_fortran_mpi_store_close, outcome)
    self%ranks%comm = comm
    if (outcome%ok() .and. present(writers)) call outcome%check(zarr_fortran_mpi_set_writers(comm, writers))
    if (outcome%ok() .and. present(exchange_bytes)) then
      call outcome%check(zarr_fortran_mpi_set_exchange_bytes(comm, int(max(exchange_bytes, 0), c_size_t)))
    end if
    if (outcome%ok()) then
      call outcome%check(zarr_options_new(settings))
      if (present(options)) call set_options(settings, options, outcome)
      call self%ranks%announce(outcome)
      call outcome%check(zarr_fortran_mpi_store_open(comm, c_text(url), c_text(mode), settings, store))
      call zarr_options_free(settings)
      call take_over(self, store, outcome)
    end if
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine open_with_f08(self, comm, url, mode, options, writers, exchange_bytes, stat, errmsg)
    class(zarr_mpi_store), intent(inout) :: self
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: url, mode
    character(*), intent(in), optional :: options
    integer, intent(in), optional :: writers, exchange_bytes
    include "stat_errmsg.inc"

    call self%open(comm%MPI_VAL, url, mode, options, writers, exchange_bytes, stat, errmsg)
  end subroutine

  ! The collective call that opens a node in `store` must follow, on the `ranks` that this gives.
  subroutine begin_open_together(store, path, ranks, c_path, outcome)
    class(zarr_store), intent(in) :: store
    character(*), intent(in), optional :: path
    type(zarr_ranks), intent(out) :: ranks
    character(:), allocatable, intent(out) :: c_path
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_ranks) :: none

    call to_c_text(path, c_path)
    call require_open(store, outcome)
    select type (store)
    class is (zarr_mpi_store)
      ranks = store%ranks
    end select
    if (ranks%comm == none%comm) call outcome%refuse("the store must be a zarr_mpi_store, opened with a communicator")
    call ranks%announce(outcome)
  end subroutine
end module
