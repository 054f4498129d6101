! Forcing: a variable that is read at the model's time, wherever that falls among its steps.
module zarr_forcing_mod
  use zarr_dataset_mod
  use zarr_dataset_transfer_mod
  use zarr_labels_mod
  use zarr_prelude_mod
  implicit none
  private

  type, extends(zarr_handle), public :: zarr_forcing
  contains
    include "forcing_bindings.inc"
    procedure :: shape => forcing_shape
    procedure, nopass :: noun, release
  end type

contains

  include "forcing_procedures.inc"
  include "generated/zarr_forcing.inc"

  ! C takes NULL for an absent text, and an argument that is not allocated is absent.
  subroutine to_c_option(text, c_option)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable, intent(out) :: c_option(:)

    if (present(text)) allocate (c_option, source=transfer(c_text(text), c_null_char, len_trim(text) + 1))
  end subroutine

  subroutine open_part(self, dataset, name, method, cycle, units, calendar, box, labels, outcome)
    class(zarr_forcing), intent(inout) :: self
    class(zarr_dataset), intent(in) :: dataset
    character(*), intent(in) :: name
    character(*), intent(in), optional :: method, cycle, units, calendar
    type(zarr_box), intent(in) :: box
    type(zarr_labels), intent(in), optional :: labels
    type(zarr_outcome), intent(inout) :: outcome
    character(kind=c_char), allocatable :: c_cycle(:), c_units(:), c_calendar(:)
    character(:), allocatable :: c_method
    type(c_ptr) :: selection, forcing

    forcing = c_null_ptr
    c_method = c_text("linear")
    if (present(method)) c_method = c_text(method)
    call to_c_option(cycle, c_cycle)
    call to_c_option(units, c_units)
    call to_c_option(calendar, c_calendar)
    call close_handle(self, outcome)
    call require_open(dataset, outcome)
    call new_c_labels(labels, selection, outcome)
    if (outcome%ok() .and. box_rank(box) > 0) call select_part(dataset, trim(name), box, labels, selection, outcome)
    if (outcome%ok()) call outcome%check(zarr_forcing_open(dataset%c_handle(), c_text(name), selection, c_method, &
                                                           c_cycle, c_units, c_calendar, forcing))
    call zarr_labels_free(selection)
    call take_over(self, forcing, outcome)
  end subroutine

  ! The box covers the first dimensions other than the time. Without count= it runs to their ends.
  subroutine select_part(dataset, name, box, labels, selection, outcome)
    class(zarr_dataset), intent(in) :: dataset
    character(*), intent(in) :: name
    type(zarr_box), intent(in) :: box
    type(zarr_labels), intent(in), optional :: labels
    type(c_ptr), intent(in) :: selection
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: dimension
    integer(int64), allocatable :: lengths(:)
    integer(c_size_t), allocatable :: places(:)
    integer(c_size_t) :: place
    integer :: axis, given
    type(zarr_buffer) :: no_values
    type(zarr_box) :: full
    type(c_ptr) :: dimensions

    call get_selected_shape(dataset%c_handle(), name, lengths=lengths, outcome=outcome)
    if (.not. outcome%ok()) return
    call outcome%check(zarr_dataset_variable_dimensions(dataset%c_handle(), c_text(name), dimensions))
    allocate (places(0))
    do place = zarr_names_count(dimensions), 1, -1
      call from_c_text(zarr_names_at(dimensions, place - 1), dimension)
      if (.not. holds_times(dataset, dimension)) places = [places, place]
    end do
    given = min(box_rank(box), size(places))
    lengths = lengths(size(lengths) + 1 - places(:given))
    no_values%rank = 0
    call complete_box(box, lengths, no_values, name, full, outcome)
    do axis = 1, given
      if (.not. outcome%ok()) exit
      associate (start => full%start(axis), count => full%count(axis), stride => full%stride(axis))
        if (.not. allocated(box%count)) count = max((merge(lengths(axis), 1_int64, stride > 0) - start)/stride + 1, 1_int64)
        call from_c_text(zarr_names_at(dimensions, places(axis) - 1), dimension)
        if (selects_along(labels, dimension)) then
          call outcome%refuse(name//': "'//dimension//'" is selected both by position and by labels=')
        end if
        call outcome%check(zarr_labels_set_positions(selection, c_text(dimension), start - 1, count, stride))
      end associate
    end do
    call zarr_names_free(dimensions)
  end subroutine

  logical function holds_times(dataset, dimension)
    class(zarr_dataset), intent(in) :: dataset
    character(*), intent(in) :: dimension
    type(c_ptr) :: coordinate, text
    character(:), allocatable :: units

    holds_times = .false.
    if (zarr_dataset_array(dataset%c_handle(), c_text(dimension), coordinate) /= ZARR_OK) return
    if (zarr_attrs_get_string(zarr_array_attrs(coordinate), c_text("units"), text) == ZARR_OK) then
      call take_text(text, units)
      holds_times = index(units, " since ") > 0
    end if
    if (zarr_array_close(coordinate) /= ZARR_OK) holds_times = .false.
  end function

  ! The shape of what a read gives, which lacks the time.
  function forcing_shape(self, stat, errmsg) result(lengths)
    class(zarr_forcing), intent(in) :: self
    include "stat_errmsg_outcome.inc"
    integer(int64), allocatable :: lengths(:)
    integer(c_int64_t) :: found(ZARR_MAX_RANK)
    integer(c_int32_t) :: axes

    call require_open(self, outcome)
    call outcome%check(zarr_forcing_shape(self%c_handle(), axes, found))
    if (.not. outcome%ok()) axes = 0
    allocate (lengths, source=reversed(found(:axes)))
    call outcome%report(stat, errmsg)
  end function

  subroutine read_buffer(self, buffer, time, outcome)
    class(zarr_forcing), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    class(*), intent(in) :: time
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy
    real(real64) :: now

    call require_open(self, outcome)
    call get_real(time, "time", now, outcome)
    call stage(buffer, .false., copy, memory, outcome)
    if (outcome%ok()) call outcome%check(zarr_forcing_read_strided(self%c_handle(), now, memory%rank, memory%shape, &
                                         memory%stride_bytes, memory%offset_bytes, memory%dtype, memory%lowest, memory%bytes))
    call unstage(copy, buffer, outcome)
  end subroutine
end module
