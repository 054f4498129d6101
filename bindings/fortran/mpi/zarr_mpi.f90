! libzarr over MPI, with all of the module zarr. docs/mpi.md is the manual.
module zarr_mpi
  use zarr
  use zarr_mpi_array_mod, only: zarr_mpi_array
  use zarr_mpi_dataset_mod, only: zarr_mpi_dataset
  use zarr_mpi_store_mod, only: zarr_mpi_store
  implicit none
  public
  private :: share_with_integer, share_with_f08

  ! Makes the copier's plan and run collective.
  interface zarr_mpi_share
    module procedure share_with_integer, share_with_f08
  end interface

contains

  subroutine share_with_integer(comm, copier, stat, errmsg)
    use zarr_mpi_c_api_mod, only: zarr_fortran_mpi_copy_share
    use zarr_mpi_ranks_mod, only: zarr_ranks
    use zarr_outcome_mod, only: zarr_outcome
    integer, intent(in) :: comm
    class(zarr_copier), intent(in) :: copier
    include "stat_errmsg_outcome.inc"
    type(zarr_ranks) :: ranks

    ranks%comm = comm
    call ranks%call_on(copier, zarr_fortran_mpi_copy_share, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine share_with_f08(comm, copier, stat, errmsg)
    use mpi_f08, only: MPI_Comm
    type(MPI_Comm), intent(in) :: comm
    class(zarr_copier), intent(in) :: copier
    include "stat_errmsg.inc"

    call share_with_integer(comm%MPI_VAL, copier, stat, errmsg)
  end subroutine
end module
