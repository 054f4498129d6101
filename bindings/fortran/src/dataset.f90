! Datasets: variables over named dimensions, written step by step. An absent path is the root.
module zarr_dataset_mod
  use zarr_array_mod
  use zarr_attributes_mod
  use zarr_dataset_transfer_mod
  use zarr_labels_mod
  use zarr_prelude_mod
  use zarr_schema_mod
  use zarr_store_mod
  implicit none
  private

  type, extends(zarr_attributed), public :: zarr_dataset
  contains
    include "dataset_bindings.inc"
    procedure :: create, open_or_create, open, add, refresh, open_array, find_attrs
    procedure :: dimension_names, coordinate_names, variable_names, inquire_dimension, positions
    procedure :: shape => selected_shape
    procedure :: steps, lost_steps, set_growing, begin_step, commit, truncate, truncate_after, append
    procedure, private :: begin_unlabelled_steps
    generic :: begin_steps => begin_unlabelled_steps
    procedure :: advance, checkpoint, checkpoints, end_periods
    ! Calls of any type come through these, so an extension, such as for MPI, overrides only them.
    procedure :: read_buffer, write_buffer, begin_copy, sample_buffer, c_advance, c_checkpoint
    procedure, nopass :: noun, release
  end type

contains

  include "dataset_procedures.inc"
  include "generated/zarr_dataset.inc"

  subroutine find_attrs(self, variable, found, outcome)
    class(zarr_dataset), intent(in) :: self
    character(*), intent(in), optional :: variable
    type(borrowed_attrs), intent(inout) :: found
    type(zarr_outcome), intent(inout) :: outcome

    found%attrs = zarr_dataset_attrs(self%c_handle())
    if (.not. present(variable)) return
    if (variable == "") return
    call outcome%check(zarr_dataset_array(self%c_handle(), c_text(variable), found%array))
    found%attrs = zarr_array_attrs(found%array)
  end subroutine

  subroutine add(self, schema, replace, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    class(zarr_schema), intent(in) :: schema
    logical, intent(in), optional :: replace
    include "stat_errmsg_outcome.inc"

    call require_open(self, outcome)
    call require_open(schema, outcome)
    call outcome%check(zarr_dataset_add(self%c_handle(), schema%c_handle(), c_flag(replace)))
    call outcome%report(stat, errmsg)
  end subroutine

  ! Opens a variable or coordinate as an array, for its type, chunks and stored values.
  subroutine open_array(self, name, array, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    character(*), intent(in) :: name
    class(zarr_array), intent(inout) :: array
    include "stat_errmsg.inc"

    call open_node(array, zarr_dataset_array, self, name, stat, errmsg)
    call name_array(array, c_text(name))
  end subroutine

  ! The dataset's dimensions, sorted; or those of one variable, the fastest first.
  subroutine dimension_names(self, names, variable, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    character(*), allocatable, intent(inout) :: names(:)
    character(*), intent(in), optional :: variable
    include "stat_errmsg.inc"
    type(c_ptr) :: list
    integer(c_int32_t) :: status

    if (present(variable)) then
      status = zarr_dataset_variable_dimensions(self%c_handle(), c_text(variable), list)
    else
      status = zarr_dataset_dimensions(self%c_handle(), list)
    end if
    call finish_with_names(self, status, list, names, stat, errmsg)
    if (present(variable)) names(:) = names(size(names):1:-1)
  end subroutine

  subroutine inquire_dimension(self, name, length, chunk, grows, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    character(*), intent(in) :: name
    class(*), intent(inout), optional :: length, chunk
    logical, intent(out), optional :: grows
    include "stat_errmsg_outcome.inc"
    integer(c_int64_t) :: found_length, found_chunk
    integer(c_int32_t) :: growing

    call require_open(self, outcome)
    call outcome%check(zarr_dataset_dimension(self%c_handle(), c_text(name), found_length, found_chunk, growing))
    if (.not. outcome%ok()) growing = 0
    call set_integer(length, 'the length of "'//trim(name)//'"', found_length, outcome)
    call set_integer(chunk, 'the chunk length of "'//trim(name)//'"', found_chunk, outcome)
    if (present(grows)) grows = growing /= 0
    call outcome%report(stat, errmsg)
  end subroutine

  ! The shape of a variable, or of what `labels` select of it.
  function selected_shape(self, name, labels, stat, errmsg) result(lengths)
    class(zarr_dataset), intent(in) :: self
    character(*), intent(in) :: name
    type(zarr_labels), intent(in), optional :: labels
    include "stat_errmsg_outcome.inc"
    integer(int64), allocatable :: lengths(:)

    call require_open(self, outcome)
    call get_selected_shape(self%c_handle(), name, labels, lengths, outcome)
    call outcome%report(stat, errmsg)
  end function

  ! The indices, from 1, that `labels` select along a dimension with a coordinate.
  function positions(self, dimension, labels, stat, errmsg) result(indices)
    class(zarr_dataset), intent(in) :: self
    character(*), intent(in) :: dimension
    type(zarr_labels), intent(in) :: labels
    include "stat_errmsg_outcome.inc"
    integer(int64), allocatable :: indices(:), lengths(:)
    type(c_ptr) :: selection

    call require_open(self, outcome)
    call get_selected_shape(self%c_handle(), dimension, labels, lengths, outcome)
    allocate (indices(merge(product(lengths), 0_int64, size(lengths) == 1)), source=-1_int64)
    call new_c_labels(labels, selection, outcome)
    call outcome%check(zarr_dataset_positions(self%c_handle(), c_text(dimension), selection, &
                                              size(indices, kind=c_size_t), indices))
    call zarr_labels_free(selection)
    indices(:) = indices + 1
    call outcome%report(stat, errmsg)
  end function

  subroutine read_buffer(self, name, buffer, box, labels, raw, outcome)
    class(zarr_dataset), intent(in) :: self
    include "variable_transfer_arguments.inc"

    call require_open(self, outcome)
    call transfer_variable(self%c_handle(), name, .false., buffer, box, labels, raw, outcome)
  end subroutine

  subroutine write_buffer(self, name, buffer, box, labels, raw, outcome)
    class(zarr_dataset), intent(in) :: self
    include "variable_transfer_arguments.inc"

    call require_open(self, outcome)
    call transfer_variable(self%c_handle(), name, .true., buffer, box, labels, raw, outcome)
  end subroutine

  ! The committed steps. A default integer, to bound a DO loop.
  integer function steps(self, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    include "stat_errmsg_outcome.inc"
    integer(c_int64_t) :: committed
    integer :: narrow

    narrow = 0
    call require_open(self, outcome)
    call outcome%check(zarr_dataset_steps(self%c_handle(), committed))
    call set_integer(narrow, "the number of steps", committed, outcome)
    steps = narrow
    call outcome%report(stat, errmsg)
  end function

  ! Those that a crash of the node has taken, and that steps() no longer counts.
  integer function lost_steps(self, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    include "stat_errmsg_outcome.inc"
    integer(c_int64_t) :: lost
    integer :: narrow

    narrow = 0
    call require_open(self, outcome)
    call outcome%check(zarr_dataset_lost_steps(self%c_handle(), lost))
    call set_integer(narrow, "the number of steps", lost, outcome)
    lost_steps = narrow
    call outcome%report(stat, errmsg)
  end function

  ! `time` is a number in the coordinate's units or a duration such as "6h", and `date` a date or a
  ! string label. A dimension without a coordinate takes neither.
  subroutine begin_step(self, time, date, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    class(*), intent(in), optional :: time
    character(*), intent(in), optional :: date
    include "stat_errmsg_outcome.inc"
    type(zarr_copy) :: label

    label%count = 1
    if (present(time) .and. present(date)) call outcome%refuse("begin_step takes time= or date=, not both")
    if (present(time)) call copy_scalar(time, "time", label, outcome)
    if (present(date)) call copy_text(date, label)
    call self%begin_copy(label, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine truncate_after(self, time, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    class(*), intent(in) :: time
    include "stat_errmsg_outcome.inc"
    type(zarr_copy), target :: label

    call require_open(self, outcome)
    call copy_label(time, "time", label, outcome)
    if (outcome%ok()) call outcome%check(zarr_dataset_truncate_after_label(self%c_handle(), label%dtype, &
                                                                           address_of(label)))
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine begin_unlabelled_steps(self, count, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    class(*), intent(in) :: count
    include "stat_errmsg_outcome.inc"
    type(zarr_copy) :: no_labels
    integer(int64) :: number

    number = 0
    call get_integer(count, "count", number, outcome)
    if (number < 0) call outcome%refuse("count is "//decimal(number)//", but must not be negative")
    no_labels%count = number
    call self%begin_copy(no_labels, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  ! Begins labels%count steps. They have no labels if labels%bytes is not allocated.
  subroutine begin_copy(self, labels, outcome)
    class(zarr_dataset), intent(in) :: self
    type(zarr_copy), intent(in), target :: labels
    type(zarr_outcome), intent(inout) :: outcome
    type(c_list), target :: strings
    type(c_ptr) :: numbers

    call require_open(self, outcome)
    if (.not. outcome%ok()) return
    if (labels%dtype == ZARR_STRING) then
      call padded_to_c_list(labels%bytes, labels%count, strings)
      call outcome%check(zarr_dataset_begin_steps_strings(self%c_handle(), labels%count, strings%pointers))
    else
      numbers = c_null_ptr
      if (allocated(labels%bytes)) numbers = address_of(labels)
      call outcome%check(zarr_dataset_begin_steps(self%c_handle(), labels%count, labels%dtype, numbers))
    end if
  end subroutine

  ! Begins the model's step. `time` and `step` are numbers in the schema's units.
  subroutine advance(self, time, step, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    class(*), intent(in) :: time
    class(*), intent(in), optional :: step
    include "stat_errmsg_outcome.inc"
    real(real64) :: now, length

    length = 0
    call require_open(self, outcome)
    call get_real(time, "time", now, outcome)
    if (present(step)) call get_real(step, "step", length, outcome)
    if (outcome%ok()) call outcome%check(self%c_advance(now, length))
    call outcome%report(stat, errmsg)
  end subroutine

  integer(c_int32_t) function c_advance(self, time, step)
    class(zarr_dataset), intent(in) :: self
    real(real64), intent(in) :: time, step

    c_advance = zarr_dataset_advance(self%c_handle(), time, step)
  end function

  subroutine sample_buffer(self, name, buffer, box, outcome)
    class(zarr_dataset), intent(in) :: self
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome

    call require_open(self, outcome)
    if (outcome%ok()) call sample_field(self%c_handle(), name, buffer, box, outcome)
  end subroutine

  subroutine checkpoint(self, keep, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    class(*), intent(in), optional :: keep
    include "stat_errmsg_outcome.inc"
    integer(int64), parameter :: most = huge(0_c_int32_t)
    integer(int64) :: kept

    kept = 0
    call require_open(self, outcome)
    call get_integer(keep, "keep", kept, outcome)
    if (outcome%ok()) call outcome%check(self%c_checkpoint(int(max(-most, min(kept, most)), c_int32_t)))
    call outcome%report(stat, errmsg)
  end subroutine

  integer(c_int32_t) function c_checkpoint(self, keep)
    class(zarr_dataset), intent(in) :: self
    integer(c_int32_t), intent(in) :: keep

    c_checkpoint = zarr_dataset_checkpoint(self%c_handle(), keep)
  end function

  subroutine append(self, source, stat, errmsg)
    class(zarr_dataset), intent(in) :: self
    class(zarr_dataset), intent(in) :: source
    include "stat_errmsg_outcome.inc"

    call require_open(self, outcome)
    call require_open(source, outcome)
    call outcome%check(zarr_dataset_append(self%c_handle(), source%c_handle()))
    call outcome%report(stat, errmsg)
  end subroutine
end module
