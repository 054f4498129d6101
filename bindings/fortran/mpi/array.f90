! An array that all ranks create, open, write and read together.
module zarr_mpi_array_mod
  use zarr_array_mod
  use zarr_array_transfer_mod, only: get_lengths
  use zarr_mpi_c_api_mod
  use zarr_mpi_decomposition_mod
  use zarr_mpi_ranks_mod
  use zarr_mpi_store_mod
  use zarr_prelude_mod
  use zarr_store_mod
  implicit none
  private
  public :: set_array_ranks

  type, extends(zarr_array), public :: zarr_mpi_array
    type(zarr_ranks), private :: ranks
    type(zarr_decomposition), private :: decomposition
  contains
    procedure :: open, refresh, flush, close, set_blocks
    procedure :: read_buffer, write_buffer, append_buffer, create_from, resize_to
    procedure, private :: set_indices_int32, set_indices_int64
    generic :: set_indices => set_indices_int32, set_indices_int64
  end type

contains

  include "generated/zarr_mpi_array.inc"

  subroutine set_array_ranks(self, ranks)
    class(zarr_mpi_array), intent(inout) :: self
    type(zarr_ranks), intent(in) :: ranks

    self%ranks = ranks
  end subroutine

  pure character(8) function axis_name(dim)
    integer, intent(in) :: dim

    axis_name = "dim="//decimal(int(dim, int64))
  end function

  ! From now on, this rank's values along the axis `dim` are those at `indices`.
  subroutine set_indices_int64(self, dim, indices)
    class(zarr_mpi_array), intent(inout) :: self
    integer, intent(in) :: dim
    integer(int64), intent(in) :: indices(:)

    call self%decomposition%set_indices(axis_name(dim), indices)
  end subroutine

  subroutine set_indices_int32(self, dim, indices)
    class(zarr_mpi_array), intent(inout) :: self
    integer, intent(in) :: dim
    integer(int32), intent(in) :: indices(:)

    call self%set_indices(dim, int(indices, int64))
  end subroutine

  ! From now on, values without start= are blocks of the first axes, counted by their last axis.
  subroutine set_blocks(self, start, count)
    class(zarr_mpi_array), intent(inout) :: self
    integer, intent(in) :: start(:, :), count(:, :)
    integer :: dim

    call self%decomposition%set_blocks([(axis_name(dim), dim=1, size(start, 1))], start, count)
  end subroutine

  subroutine create_from(self, store, path, builder, exist_ok, outcome)
    class(zarr_mpi_array), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in) :: path
    type(c_ptr), intent(in) :: builder
    logical, intent(in), optional :: exist_ok
    type(zarr_outcome), intent(inout) :: outcome
    procedure(zarr_fortran_mpi_array_create), pointer :: make
    character(:), allocatable :: c_path
    type(c_ptr) :: array

    make => zarr_fortran_mpi_array_create
    if (is_true(exist_ok)) make => zarr_fortran_mpi_array_open_or_create
    call close_together(self, self%ranks, zarr_fortran_mpi_array_close, outcome)
    call begin_open_together(store, path, self%ranks, c_path, outcome)
    call outcome%check(make(self%ranks%comm, store%c_handle(), c_path, builder, array))
    call zarr_builder_free(builder)
    call take_over(self, array, outcome)
    call name_array(self, c_path)
  end subroutine

  subroutine open(self, store, path, stat, errmsg)
    class(zarr_mpi_array), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in), optional :: path
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_path
    type(c_ptr) :: array

    call close_together(self, self%ranks, zarr_fortran_mpi_array_close, outcome)
    call begin_open_together(store, path, self%ranks, c_path, outcome)
    call outcome%check(zarr_fortran_mpi_array_open(self%ranks%comm, store%c_handle(), c_path, array))
    call take_over(self, array, outcome)
    call name_array(self, c_path)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine resize_to(self, shape, stat, errmsg)
    class(zarr_mpi_array), intent(in) :: self
    integer(int64), intent(in) :: shape(:)
    include "stat_errmsg_outcome.inc"

    call self%ranks%announce(outcome, self)
    call outcome%check(zarr_fortran_mpi_array_resize(self%ranks%comm, self%c_handle(), size(shape, kind=c_int32_t), &
                                                     reversed(shape)))
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine append_buffer(self, buffer, dim, outcome)
    class(zarr_mpi_array), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    integer, intent(in), optional :: dim
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: along

    along = ""
    if (present(dim)) along = " along "//trim(axis_name(dim))
    call require_usable(buffer, outcome)
    call outcome%fail(ZARR_UNSUPPORTED, trim(array_name(self))//": ranks cannot append"//along// &
                      "; resize and then write with start=, or use a dataset's steps")
  end subroutine

  subroutine read_buffer(self, buffer, box, outcome)
    class(zarr_mpi_array), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome

    call transfer_together(self, .false., buffer, box, outcome)
  end subroutine

  subroutine write_buffer(self, buffer, box, outcome)
    class(zarr_mpi_array), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome

    call transfer_together(self, .true., buffer, box, outcome)
  end subroutine

  subroutine transfer_together(self, writing, buffer, box, outcome)
    class(zarr_mpi_array), intent(in) :: self
    logical, intent(in) :: writing
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome
    procedure(zarr_fortran_mpi_array_write_part), pointer :: move
    integer(int64), allocatable :: lengths(:)
    type(zarr_axis), allocatable :: axes(:)
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy
    type(zarr_box) :: full
    type(c_ptr) :: part
    integer :: dim

    call require_open(self, outcome)
    if (buffer%dtype == ZARR_STRING) then
      call outcome%fail(ZARR_UNSUPPORTED, trim(array_name(self))//": ranks cannot exchange strings; use a zarr_array")
    end if
    call stage(buffer, writing, copy, memory, outcome)
    call get_lengths(self%c_handle(), zarr_array_shape, lengths, outcome)
    ! Unlike a variable's, an array's box has all its axes.
    if (outcome%ok() .and. memory%count > 0) call complete_box(box, lengths, memory, trim(array_name(self)), full, outcome)
    allocate (axes(size(lengths)))
    do dim = 1, size(axes)
      axes(dim)%name = trim(axis_name(dim))
      axes(dim)%count = lengths(dim)
    end do
    call self%decomposition%new_part(axes, memory, box, trim(array_name(self)), part, outcome)
    call self%ranks%announce(outcome)
    move => zarr_fortran_mpi_array_read_part
    if (writing) move => zarr_fortran_mpi_array_write_part
    call outcome%check(move(self%ranks%comm, self%c_handle(), part, memory%dtype, memory%lowest, memory%bytes))
    call zarr_mpi_part_free(part)
    if (.not. writing) call unstage(copy, buffer, outcome)
  end subroutine
end module
