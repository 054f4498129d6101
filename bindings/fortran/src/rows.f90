! The values of rows that are about to join a ragged array with several fields.
module zarr_rows_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: append_rows, append_one_field

  type :: field_values
    character(:), allocatable :: name
    type(zarr_copy) :: values
    type(zarr_outcome) :: fault
  end type

  ! A plain value that needs no closing. Each field has its own type, which one argument list cannot say.
  type, public :: zarr_rows
    type(field_values), allocatable, private :: fields(:)
  contains
    include "rows_bindings.inc"
    procedure :: clear
  end type

contains

  include "rows_procedures.inc"

  subroutine clear(self)
    class(zarr_rows), intent(inout) :: self

    if (allocated(self%fields)) deallocate (self%fields)
  end subroutine

  pure integer function field_count(self)
    type(zarr_rows), intent(in) :: self

    field_count = 0
    if (allocated(self%fields)) field_count = size(self%fields)
  end function

  ! 0 if there is no such field.
  pure integer function place_of(self, field) result(place)
    type(zarr_rows), intent(in) :: self
    character(*), intent(in) :: field

    do place = field_count(self), 1, -1
      if (self%fields(place)%name == field) return
    end do
  end function

  subroutine set_field(self, field, buffer)
    type(zarr_rows), intent(inout) :: self
    character(*), intent(in) :: field
    type(zarr_buffer), intent(in) :: buffer
    type(field_values), allocatable :: longer(:)
    type(zarr_outcome) :: fault
    integer :: place

    if (place_of(self, field) == 0) then
      allocate (longer(field_count(self) + 1))
      do place = 1, field_count(self)
        longer(place) = self%fields(place)
      end do
      longer(size(longer))%name = trim(field)
      call move_alloc(longer, self%fields)
    end if
    place = place_of(self, field)
    call copy_in(buffer, self%fields(place)%values, fault)
    self%fields(place)%fault = fault
  end subroutine

  ! Without `lengths` the values are one row.
  subroutine append_rows(ragged, rows, lengths, outcome)
    type(c_ptr), intent(in) :: ragged
    type(zarr_rows), intent(in), target :: rows
    integer(int64), intent(in), optional :: lengths(:)
    type(zarr_outcome), intent(inout) :: outcome
    type(c_ptr) :: names
    type(c_ptr), allocatable :: buffers(:)
    integer(c_int32_t), allocatable :: dtypes(:)
    integer(c_size_t), allocatable :: bytes(:)
    integer(c_size_t) :: fields, count, i
    character(:), allocatable :: name
    integer :: place

    count = 0
    call outcome%check(zarr_ragged_fields(ragged, names))
    fields = zarr_names_count(names)
    allocate (buffers(fields), dtypes(fields), bytes(fields))
    do i = 1, fields
      call from_c_text(zarr_names_at(names, i - 1), name)
      place = place_of(rows, name)
      if (place == 0) then
        call outcome%refuse('the rows have no values for the field "'//name//'"')
        exit
      end if
      associate (field => rows%fields(place))
        if (.not. field%fault%ok()) call outcome%fail(field%fault%status, field%fault%message)
        buffers(i) = address_of(field%values)
        dtypes(i) = field%values%dtype
        bytes(i) = bytes_in(field%values)
        count = field%values%count
      end associate
    end do
    if (field_count(rows) > fields) call outcome%refuse("the rows have a field that the array lacks")
    call zarr_names_free(names)
    if (outcome%ok()) call append_buffers(ragged, count, lengths, dtypes, buffers, bytes, outcome)
  end subroutine

  subroutine append_one_field(ragged, buffer, lengths, outcome)
    type(c_ptr), intent(in) :: ragged
    type(zarr_buffer), intent(in) :: buffer
    integer(int64), intent(in), optional :: lengths(:)
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_copy), target :: copy

    call copy_in(buffer, copy, outcome)
    if (outcome%ok()) call append_buffers(ragged, copy%count, lengths, [copy%dtype], [address_of(copy)], &
                                          [bytes_in(copy)], outcome)
  end subroutine

  subroutine append_buffers(ragged, count, lengths, dtypes, buffers, bytes, outcome)
    type(c_ptr), intent(in) :: ragged
    integer(c_size_t), intent(in) :: count
    integer(int64), intent(in), optional :: lengths(:)
    integer(c_int32_t), intent(in), contiguous :: dtypes(:)
    type(c_ptr), intent(in), contiguous :: buffers(:)
    integer(c_size_t), intent(in), contiguous :: bytes(:)
    type(zarr_outcome), intent(inout) :: outcome
    integer(c_int64_t), allocatable :: offsets(:)
    integer(int64) :: row

    if (present(lengths)) then
      allocate (offsets(size(lengths, kind=int64) + 1), source=0_c_int64_t)
      do row = 1, size(lengths, kind=int64)
        if (lengths(row) < 0 .or. lengths(row) > count - offsets(row)) exit
        offsets(row + 1) = offsets(row) + lengths(row)
      end do
      if (row < size(offsets, kind=int64) .or. offsets(row) /= count) then
        call outcome%refuse("the lengths must not be negative, and must add up to the "//decimal(int(count, int64))// &
                            " values")
        return
      end if
    else
      allocate (offsets, source=[0_c_int64_t, int(count, c_int64_t)])
    end if
    call outcome%check(zarr_ragged_append(ragged, size(offsets, kind=c_int64_t) - 1, offsets, &
                                          size(buffers, kind=c_size_t), dtypes, buffers, bytes))
  end subroutine
end module
