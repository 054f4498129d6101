! Selections by the values of coordinates.
module zarr_labels_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: new_c_labels, selects_along, first_variable

  integer, parameter :: by_list = 1, by_range = 2, by_positions = 3

  type :: choice
    character(:), allocatable :: dimension
    integer :: form = by_list
    type(zarr_copy) :: list, first, last, tolerance
    logical :: nearest = .false.
    integer(int64) :: start = 1, count = 1, stride = 1
    type(zarr_outcome) :: fault
  end type

  ! A plain value that needs no closing, so one can be made for every step. Faults show when it is used.
  type, public :: zarr_labels
    type(choice), allocatable, private :: choices(:)
  contains
    include "labels_bindings.inc"
    procedure :: set_range, set_positions, clear
  end type

contains

  include "labels_procedures.inc"

  subroutine clear(self)
    class(zarr_labels), intent(inout) :: self

    if (allocated(self%choices)) deallocate (self%choices)
  end subroutine

  ! 0 if there is no choice along that dimension.
  pure integer function place_of(self, dimension) result(place)
    type(zarr_labels), intent(in) :: self
    character(*), intent(in) :: dimension

    place = 0
    if (.not. allocated(self%choices)) return
    do place = size(self%choices), 1, -1
      if (self%choices(place)%dimension == dimension) return
    end do
  end function

  pure logical function selects_along(labels, dimension)
    type(zarr_labels), intent(in), optional :: labels
    character(*), intent(in) :: dimension

    selects_along = .false.
    if (present(labels)) selects_along = place_of(labels, dimension) > 0
  end function

  subroutine keep(self, dimension, chosen)
    type(zarr_labels), intent(inout) :: self
    character(*), intent(in) :: dimension
    type(choice), intent(inout) :: chosen
    type(choice), allocatable :: longer(:)
    integer :: place

    chosen%dimension = trim(dimension)
    if (.not. allocated(self%choices)) allocate (self%choices(0))
    ! Not as the subscript itself: gfortran would search again in the middle of the copy.
    place = place_of(self, dimension)
    if (place > 0) then
      self%choices(place) = chosen
      return
    end if
    allocate (longer(size(self%choices) + 1))
    do place = 1, size(self%choices)
      longer(place) = self%choices(place)
    end do
    longer(size(longer)) = chosen
    call move_alloc(longer, self%choices)
  end subroutine

  subroutine set_list(self, dimension, buffer, nearest, tolerance)
    class(zarr_labels), intent(inout) :: self
    character(*), intent(in) :: dimension
    type(zarr_buffer), intent(in) :: buffer
    logical, intent(in), optional :: nearest
    class(*), intent(in), optional :: tolerance
    type(choice) :: chosen

    if (buffer%rank > 1) call chosen%fault%refuse("labels must be a scalar or a vector")
    call copy_in(buffer, chosen%list, chosen%fault)
    if (present(tolerance)) then
      call copy_label(tolerance, "tolerance", chosen%tolerance, chosen%fault)
    else
      call copy_label(huge(0.0_real64), "tolerance", chosen%tolerance, chosen%fault)
    end if
    chosen%nearest = present(tolerance)
    if (present(nearest)) chosen%nearest = nearest
    call keep(self, dimension, chosen)
  end subroutine

  ! From `first` to `last`, both included: numbers, dates, durations or strings.
  subroutine set_range(self, dimension, first, last)
    class(zarr_labels), intent(inout) :: self
    character(*), intent(in) :: dimension
    class(*), intent(in) :: first, last
    type(choice) :: chosen
    real(real64) :: outwards, ends(2)

    chosen%form = by_range
    call copy_label(first, "first", chosen%first, chosen%fault)
    call copy_label(last, "last", chosen%last, chosen%fault)
    if (any([chosen%first%dtype, chosen%last%dtype] == ZARR_FLOAT32)) then
      call get_real(first, "first", ends(1), chosen%fault)
      call get_real(last, "last", ends(2), chosen%fault)
      if (.not. (is_nan(ends(1)) .or. is_nan(ends(2)))) then
        outwards = merge(1, -1, ends(1) <= ends(2))
        call widen(first, -outwards, chosen%first, chosen%fault)
        call widen(last, outwards, chosen%last, chosen%fault)
      end if
    end if
    call keep(self, dimension, chosen)
  end subroutine

  ! By its bits, since a comparison would trip floating-point traps.
  pure logical function is_nan(number)
    real(real64), intent(in) :: number

    is_nan = ibclr(transfer(number, 0_int64), 63) > int(z'7FF0000000000000', int64)
  end function

  ! A default real stands for all that rounds to it, or a range from 0.1 would miss the label 0.1d0.
  subroutine widen(bound, direction, copy, outcome)
    class(*), intent(in) :: bound
    real(real64), intent(in) :: direction
    type(zarr_copy), intent(inout) :: copy
    type(zarr_outcome), intent(inout) :: outcome

    select type (bound)
    type is (real(real32))
      if (abs(bound) <= huge(bound)) call copy_label(bound + direction*spacing(bound)/2, "end", copy, outcome)
    end select
  end subroutine

  ! `count` positions from `start`, which begins at 1. The default is one.
  subroutine set_positions(self, dimension, start, count, stride)
    class(zarr_labels), intent(inout) :: self
    character(*), intent(in) :: dimension
    class(*), intent(in) :: start
    class(*), intent(in), optional :: count, stride
    type(choice) :: chosen

    chosen%form = by_positions
    call get_integer(start, "start", chosen%start, chosen%fault)
    call get_integer(count, "count", chosen%count, chosen%fault)
    call get_integer(stride, "stride", chosen%stride, chosen%fault)
    if (chosen%start < 1) call chosen%fault%refuse("start is "//decimal(chosen%start)//", but indices begin at 1")
    call keep(self, dimension, chosen)
  end subroutine

  ! The first name in the label "variable", or "".
  subroutine first_variable(labels, name)
    type(zarr_labels), intent(in), optional :: labels
    character(:), allocatable, intent(out) :: name

    name = ""
    if (.not. selects_along(labels, "variable")) return
    associate (list => labels%choices(place_of(labels, "variable"))%list)
      if (list%dtype == ZARR_STRING .and. list%count > 0) name = trim(list%bytes(:bytes_in(list)/list%count))
    end associate
  end subroutine

  ! Absent labels select everything. The caller frees `handle`, also after a failure.
  subroutine new_c_labels(labels, handle, outcome)
    type(zarr_labels), intent(in), optional :: labels
    type(c_ptr), intent(out) :: handle
    type(zarr_outcome), intent(inout) :: outcome
    integer :: place

    call outcome%check(zarr_labels_new(handle))
    if (.not. present(labels)) return
    if (.not. allocated(labels%choices)) return
    do place = 1, size(labels%choices)
      call pass_on(labels%choices(place), c_text(labels%choices(place)%dimension), handle, outcome)
    end do
  end subroutine

  subroutine pass_on(chosen, dimension, handle, outcome)
    type(choice), intent(in), target :: chosen
    character(*), intent(in) :: dimension
    type(c_ptr), intent(in) :: handle
    type(zarr_outcome), intent(inout) :: outcome
    type(c_list), target :: strings

    if (.not. chosen%fault%ok()) then
      call outcome%fail(chosen%fault%status, 'labels of "'//chosen%dimension//'": '//chosen%fault%message)
      return
    end if
    select case (chosen%form)
    case (by_list)
      if (chosen%list%dtype == ZARR_STRING) then
        call padded_to_c_list(chosen%list%bytes, chosen%list%count, strings)
        call outcome%check(zarr_labels_set_strings(handle, dimension, chosen%list%count, strings%pointers))
      else
        call outcome%check(zarr_labels_set_numbers(handle, dimension, chosen%list%count, chosen%list%dtype, &
                                                   address_of(chosen%list)))
      end if
      if (chosen%nearest) call outcome%check(zarr_labels_set_tolerance(handle, dimension, chosen%tolerance%dtype, &
                                                                       address_of(chosen%tolerance)))
    case (by_range)
      call outcome%check(zarr_labels_set_between(handle, dimension, chosen%first%dtype, address_of(chosen%first), &
                                                 chosen%last%dtype, address_of(chosen%last)))
    case (by_positions)
      call outcome%check(zarr_labels_set_positions(handle, dimension, chosen%start - 1, chosen%count, chosen%stride))
    end select
  end subroutine
end module
