! The communicator of a handle, and how a collective call ends alike on all its ranks.
module zarr_mpi_ranks_mod
  use mpi_f08, only: MPI_Comm, MPI_COMM_NULL, MPI_Comm_rank
  use zarr_mpi_c_api_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: close_together

  type, public :: zarr_ranks
    integer(c_int) :: comm = MPI_COMM_NULL%MPI_VAL
  contains
    procedure :: is_root, announce, call_on
  end type

contains

  ! Also without a communicator, which the next call refuses.
  logical function is_root(self)
    class(zarr_ranks), intent(in) :: self
    integer :: rank

    rank = 0
    if (self%comm /= MPI_COMM_NULL%MPI_VAL) call MPI_Comm_rank(MPI_Comm(self%comm), rank)
    is_root = rank == 0
  end function

  ! Hands a failure of this rank to the collective call that must follow, which fails with it on every rank.
  subroutine announce(self, outcome, handle)
    class(zarr_ranks), intent(in) :: self
    type(zarr_outcome), intent(inout) :: outcome
    class(zarr_handle), intent(in), optional :: handle

    if (present(handle)) call require_open(handle, outcome)
    if (outcome%ok()) return
    if (zarr_fortran_mpi_raise(self%comm, outcome%status, c_text(outcome%message)) == 0) outcome = zarr_outcome()
  end subroutine

  ! For a call that takes only the handle.
  subroutine call_on(self, handle, zarr_collective, outcome)
    class(zarr_ranks), intent(in) :: self
    class(zarr_handle), intent(in) :: handle
    procedure(zarr_fortran_mpi_array_flush) :: zarr_collective
    type(zarr_outcome), intent(inout) :: outcome

    call self%announce(outcome, handle)
    call outcome%check(zarr_collective(self%comm, handle%c_handle()))
  end subroutine

  subroutine close_together(handle, ranks, zarr_collective, outcome)
    class(zarr_handle), intent(inout) :: handle
    type(zarr_ranks), value :: ranks
    procedure(zarr_fortran_mpi_array_close) :: zarr_collective
    type(zarr_outcome), intent(inout) :: outcome

    if (ranks%comm == MPI_COMM_NULL%MPI_VAL) call close_handle(handle, outcome)
    if (handle%is_open()) call outcome%check(zarr_collective(ranks%comm, handle%detach()))
  end subroutine
end module
