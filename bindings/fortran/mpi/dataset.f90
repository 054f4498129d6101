! A dataset that all ranks create, step through, write and read together.
module zarr_mpi_dataset_mod
  use zarr_array_mod
  use zarr_dataset_mod
  use zarr_dataset_transfer_mod
  use zarr_labels_mod
  use zarr_mpi_array_mod
  use zarr_mpi_c_api_mod
  use zarr_mpi_decomposition_mod
  use zarr_mpi_ranks_mod
  use zarr_mpi_store_mod
  use zarr_prelude_mod
  use zarr_schema_mod
  use zarr_store_mod
  implicit none
  private

  type, extends(zarr_dataset), public :: zarr_mpi_dataset
    type(zarr_ranks), private :: ranks
    type(zarr_decomposition), private :: decomposition
  contains
    procedure :: create, open_or_create, open, add, refresh, open_array, close, set_blocks
    procedure :: set_growing, commit, truncate, append, read_buffer, write_buffer, begin_copy
    procedure :: sample_buffer, c_advance, c_checkpoint, end_periods
    procedure, private :: set_indices_int32, set_indices_int64
    generic :: set_indices => set_indices_int32, set_indices_int64
  end type

contains

  include "generated/zarr_mpi_dataset.inc"

  ! From now on, this rank's values along `dimension` are those at `indices`, in every variable that has it.
  subroutine set_indices_int64(self, dimension, indices)
    class(zarr_mpi_dataset), intent(inout) :: self
    character(*), intent(in) :: dimension
    integer(int64), intent(in) :: indices(:)

    call self%decomposition%set_indices(dimension, indices)
  end subroutine

  subroutine set_indices_int32(self, dimension, indices)
    class(zarr_mpi_dataset), intent(inout) :: self
    character(*), intent(in) :: dimension
    integer(int32), intent(in) :: indices(:)

    call self%set_indices(dimension, int(indices, int64))
  end subroutine

  ! From now on, for variables that begin with `dimensions`, values without start= are blocks, counted by their
  ! last axis.
  subroutine set_blocks(self, dimensions, start, count)
    class(zarr_mpi_dataset), intent(inout) :: self
    character(*), intent(in) :: dimensions(:)
    integer, intent(in) :: start(:, :), count(:, :)

    call self%decomposition%set_blocks(dimensions, start, count)
  end subroutine

  subroutine create(self, store, schema, path, stat, errmsg)
    class(zarr_mpi_dataset), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    class(zarr_schema), intent(in) :: schema
    character(*), intent(in), optional :: path
    include "stat_errmsg.inc"

    call from_schema(self, zarr_fortran_mpi_dataset_create, store, schema, path, stat, errmsg)
  end subroutine

  subroutine open_or_create(self, store, schema, path, stat, errmsg)
    class(zarr_mpi_dataset), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    class(zarr_schema), intent(in) :: schema
    character(*), intent(in), optional :: path
    include "stat_errmsg.inc"

    call from_schema(self, zarr_fortran_mpi_dataset_open_or_create, store, schema, path, stat, errmsg)
  end subroutine

  subroutine from_schema(self, make, store, schema, path, stat, errmsg)
    class(zarr_mpi_dataset), intent(inout) :: self
    procedure(zarr_fortran_mpi_dataset_create) :: make
    class(zarr_store), intent(in) :: store
    class(zarr_schema), intent(in) :: schema
    character(*), intent(in), optional :: path
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_path
    type(c_ptr) :: dataset

    call close_together(self, self%ranks, zarr_fortran_mpi_dataset_close, outcome)
    call begin_open_together(store, path, self%ranks, c_path, outcome)
    if (self%ranks%is_root()) call self%ranks%announce(outcome, schema)
    call outcome%check(make(self%ranks%comm, store%c_handle(), c_path, schema%c_handle(), dataset))
    call take_over(self, dataset, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine open(self, store, path, stat, errmsg)
    class(zarr_mpi_dataset), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in), optional :: path
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_path
    type(c_ptr) :: dataset

    call close_together(self, self%ranks, zarr_fortran_mpi_dataset_close, outcome)
    call begin_open_together(store, path, self%ranks, c_path, outcome)
    call outcome%check(zarr_fortran_mpi_dataset_open(self%ranks%comm, store%c_handle(), c_path, dataset))
    call take_over(self, dataset, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine add(self, schema, replace, stat, errmsg)
    class(zarr_mpi_dataset), intent(in) :: self
    class(zarr_schema), intent(in) :: schema
    logical, intent(in), optional :: replace
    include "stat_errmsg_outcome.inc"

    if (self%ranks%is_root()) call require_open(schema, outcome)
    call self%ranks%announce(outcome, self)
    call outcome%check(zarr_fortran_mpi_dataset_add(self%ranks%comm, self%c_handle(), schema%c_handle(), c_flag(replace)))
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine open_array(self, name, array, stat, errmsg)
    class(zarr_mpi_dataset), intent(in) :: self
    character(*), intent(in) :: name
    class(zarr_array), intent(inout) :: array
    include "stat_errmsg.inc"

    call self%zarr_dataset%open_array(name, array, stat, errmsg)
    select type (array)
    class is (zarr_mpi_array)
      call set_array_ranks(array, self%ranks)
    end select
  end subroutine

  subroutine begin_copy(self, labels, outcome)
    class(zarr_mpi_dataset), intent(in) :: self
    type(zarr_copy), intent(in), target :: labels
    type(zarr_outcome), intent(inout) :: outcome
    type(c_list), target :: strings
    type(c_ptr) :: numbers

    numbers = c_null_ptr
    if (outcome%ok() .and. labels%dtype == ZARR_STRING) then
      call padded_to_c_list(labels%bytes, labels%count, strings)
    else if (outcome%ok() .and. allocated(labels%bytes)) then
      numbers = address_of(labels)
    end if
    call self%ranks%announce(outcome, self)
    associate (comm => self%ranks%comm)
      if (allocated(strings%pointers)) then
        call outcome%check(zarr_fortran_mpi_dataset_begin_steps_strings(comm, self%c_handle(), labels%count, &
                                                                        strings%pointers))
      else
        call outcome%check(zarr_fortran_mpi_dataset_begin_steps(comm, self%c_handle(), labels%count, labels%dtype, numbers))
      end if
    end associate
  end subroutine

  ! Rank 0 does the work.
  subroutine append(self, source, stat, errmsg)
    class(zarr_mpi_dataset), intent(in) :: self
    class(zarr_dataset), intent(in) :: source
    include "stat_errmsg_outcome.inc"

    call self%ranks%call_on(self, zarr_fortran_mpi_dataset_flush, outcome)
    if (outcome%ok()) then
      if (self%ranks%is_root()) then
        call require_open(source, outcome)
        call outcome%check(zarr_dataset_append(self%c_handle(), source%c_handle()))
      end if
      call self%ranks%call_on(self, zarr_fortran_mpi_dataset_refresh, outcome)
    end if
    call outcome%report(stat, errmsg)
  end subroutine

  ! Strings, and what labels select, each rank reads by itself.
  subroutine read_buffer(self, name, buffer, box, labels, raw, outcome)
    class(zarr_mpi_dataset), intent(in) :: self
    include "variable_transfer_arguments.inc"

    if (buffer%dtype /= ZARR_STRING .and. .not. present(labels)) then
      call transfer_together(self, name, .false., buffer, box, raw, outcome)
      return
    end if
    call self%ranks%call_on(self, zarr_fortran_mpi_dataset_flush, outcome)
    if (.not. outcome%ok()) return
    call self%zarr_dataset%read_buffer(name, buffer, box, labels, raw, outcome)
    call self%ranks%call_on(self, zarr_fortran_mpi_dataset_flush, outcome)
  end subroutine

  ! Rank 0 writes strings, which must be those of the whole variable or step.
  subroutine write_buffer(self, name, buffer, box, labels, raw, outcome)
    class(zarr_mpi_dataset), intent(in) :: self
    include "variable_transfer_arguments.inc"

    if (present(labels)) then
      call outcome%fail(ZARR_UNSUPPORTED, trim(name)//": ranks write by position, not with labels=; see positions()")
    end if
    if (buffer%dtype /= ZARR_STRING) then
      call transfer_together(self, name, .true., buffer, box, raw, outcome)
      return
    end if
    if (box_rank(box) > 0) call outcome%fail(ZARR_UNSUPPORTED, trim(name)//": ranks cannot write parts of strings")
    if (self%ranks%is_root()) call self%zarr_dataset%write_buffer(name, buffer, box, raw=raw, outcome=outcome)
    ! A write of nothing, so that a failure holds back the commit as that of any write does.
    call self%ranks%announce(outcome, self)
    call outcome%check(zarr_fortran_mpi_dataset_write(self%ranks%comm, self%c_handle(), c_text(name), c_null_ptr, &
                                                      ZARR_STORED, c_null_ptr, 0_c_size_t))
  end subroutine

  subroutine transfer_together(self, name, writing, buffer, box, raw, outcome)
    class(zarr_mpi_dataset), intent(in) :: self
    character(*), intent(in) :: name
    logical, intent(in) :: writing
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    logical, intent(in), optional :: raw
    type(zarr_outcome), intent(inout) :: outcome
    procedure(zarr_fortran_mpi_dataset_write), pointer :: move
    type(zarr_axis), allocatable :: axes(:)
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy
    type(c_ptr) :: part

    call require_open(self, outcome)
    call stage(buffer, writing, copy, memory, outcome)
    call get_axes(self%c_handle(), name, writing .and. buffer%count > 0, box_rank(box), axes, outcome)
    call self%decomposition%new_part(axes, memory, box, trim(name), part, outcome)
    call outcome%check(zarr_mpi_part_set_raw(part, c_flag(raw)))
    call self%ranks%announce(outcome)
    move => zarr_fortran_mpi_dataset_read
    if (writing) move => zarr_fortran_mpi_dataset_write
    call outcome%check(move(self%ranks%comm, self%c_handle(), c_text(name), part, memory%dtype, memory%lowest, memory%bytes))
    call zarr_mpi_part_free(part)
    if (.not. writing) call unstage(copy, buffer, outcome)
  end subroutine

  ! The ranks do not meet in most of these calls, so a closed handle or a wrong type fails on its own rank.
  integer(c_int32_t) function c_advance(self, time, step)
    class(zarr_mpi_dataset), intent(in) :: self
    real(real64), intent(in) :: time, step

    c_advance = zarr_fortran_mpi_dataset_advance(self%ranks%comm, self%c_handle(), time, step)
  end function

  integer(c_int32_t) function c_checkpoint(self, keep)
    class(zarr_mpi_dataset), intent(in) :: self
    integer(c_int32_t), intent(in) :: keep

    c_checkpoint = zarr_fortran_mpi_dataset_checkpoint(self%ranks%comm, self%c_handle(), keep)
  end function

  subroutine end_periods(self, stat, errmsg)
    class(zarr_mpi_dataset), intent(in) :: self
    include "stat_errmsg_outcome.inc"

    call require_open(self, outcome)
    if (outcome%ok()) call outcome%check(zarr_fortran_mpi_dataset_end_periods(self%ranks%comm, self%c_handle()))
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine sample_buffer(self, name, buffer, box, outcome)
    class(zarr_mpi_dataset), intent(in) :: self
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64), allocatable :: lengths(:)
    type(zarr_axis), allocatable :: axes(:)
    type(zarr_outcome) :: announced
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy
    type(c_ptr) :: part

    call require_open(self, outcome)
    call get_field_shape(self%c_handle(), name, lengths, outcome)
    if (.not. allocated(lengths)) return
    call stage(buffer, .true., copy, memory, outcome)
    call make_axes(lengths, axes)
    if (self%decomposition%goes_by_names()) call name_axes(self%c_handle(), name, axes, outcome)
    call self%decomposition%new_part(axes, memory, box, trim(name), part, outcome)
    if (outcome%ok()) then
      call outcome%check(zarr_fortran_mpi_dataset_sample(self%ranks%comm, self%c_handle(), c_text(name), part, &
                                                         memory%dtype, memory%lowest, memory%bytes))
    else
      ! In a field's first sample the others wait for this rank. In a later one they do not, so it keeps its failure.
      announced = outcome
      call self%ranks%announce(announced)
      call announced%check(zarr_fortran_mpi_dataset_sample(self%ranks%comm, self%c_handle(), c_text(name), c_null_ptr, &
                                                           ZARR_STORED, c_null_ptr, 0_c_size_t))
    end if
    call zarr_mpi_part_free(part)
  end subroutine

  subroutine make_axes(lengths, axes)
    integer(int64), intent(in) :: lengths(:)
    type(zarr_axis), allocatable, intent(out) :: axes(:)
    integer :: dim

    allocate (axes(size(lengths)))
    do dim = 1, size(axes)
      axes(dim)%name = ""
      axes(dim)%count = lengths(dim)
    end do
  end subroutine

  subroutine name_axes(dataset, name, axes, outcome)
    type(c_ptr), intent(in) :: dataset
    character(*), intent(in) :: name
    type(zarr_axis), intent(inout) :: axes(:)
    type(zarr_outcome), intent(inout) :: outcome
    type(c_ptr) :: dimensions
    integer :: dim

    call outcome%check(zarr_dataset_variable_dimensions(dataset, c_text(name), dimensions))
    do dim = 1, size(axes)
      call from_c_text(zarr_names_at(dimensions, int(size(axes) - dim, c_size_t)), axes(dim)%name)
    end do
    call zarr_names_free(dimensions)
  end subroutine

  ! In a write, a growing axis past the `given` ones stands for the steps that were begun last.
  subroutine get_axes(dataset, name, writing, given, axes, outcome)
    type(c_ptr), intent(in) :: dataset
    character(*), intent(in) :: name
    logical, intent(in) :: writing
    integer, intent(in) :: given
    type(zarr_axis), allocatable, intent(out) :: axes(:)
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64), allocatable :: lengths(:)
    integer(c_int64_t) :: first, count
    integer(c_int32_t) :: growing
    integer :: dim

    call get_selected_shape(dataset, name, lengths=lengths, outcome=outcome)
    call make_axes(lengths, axes)
    if (.not. outcome%ok()) return
    call name_axes(dataset, name, axes, outcome)
    call outcome%check(zarr_dataset_step_axis(dataset, c_text(name), growing, first, count))
    if (.not. (outcome%ok() .and. writing)) return
    dim = size(axes) - growing
    if (growing < 0 .or. dim <= given) return
    if (count == 0) call outcome%refuse(trim(name)//": no step is open; begin one, or give start= for every axis")
    axes(dim)%start = first + 1
    axes(dim)%count = count
  end subroutine
end module
