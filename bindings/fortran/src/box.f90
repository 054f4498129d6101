! start=, count= and stride= as netCDF has them: from 1, and with the fastest axis first.
module zarr_box_mod
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use zarr_buffer_mod
  use zarr_outcome_mod
  use zarr_text_mod
  implicit none
  private
  public :: box_of_int32, box_of_int64, widen_int32, widen_int64
  public :: box_rank, complete_box, lay_over, reversed

  ! What the caller left out is not allocated.
  type, public :: zarr_box
    integer(int64), allocatable :: start(:), count(:), stride(:)
  end type

contains

  include "box_procedures.inc"

  pure function reversed(numbers)
    integer(int64), intent(in) :: numbers(:)
    integer(int64) :: reversed(size(numbers))

    reversed = numbers(size(numbers):1:-1)
  end function

  ! The number of axes that the caller spoke of.
  pure integer function box_rank(box)
    type(zarr_box), intent(in) :: box

    box_rank = 0
    if (allocated(box%start)) box_rank = size(box%start)
    if (allocated(box%count)) box_rank = max(box_rank, size(box%count))
    if (allocated(box%stride)) box_rank = max(box_rank, size(box%stride))
  end function

  ! Fills in what was left out, for axes of these `lengths`. With start= the count is the shape of the
  ! values. With neither, the box is everything, so that values of another shape are noticed.
  subroutine complete_box(box, lengths, buffer, name, full, outcome)
    type(zarr_box), intent(in) :: box
    integer(int64), intent(in) :: lengths(:)
    type(zarr_buffer), intent(in) :: buffer
    character(*), intent(in) :: name
    type(zarr_box), intent(out) :: full
    type(zarr_outcome), intent(inout) :: outcome
    integer :: axes, axis

    axes = size(lengths)
    call complete(box%start, "start", full%start)
    call complete(box%stride, "stride", full%stride)
    call complete(box%count, "count", full%count)
    if (any(full%start < 1)) call outcome%refuse(name//": start="//listed(full%start)//", but indices begin at 1")
    if (any(full%stride == 0)) call outcome%refuse(name//": stride="//listed(full%stride)//" must not hold 0")
    if (any(full%count < 0)) call outcome%refuse(name//": count="//listed(full%count)//" must not be negative")
    if (allocated(box%count) .or. .not. outcome%ok()) return
    if (allocated(box%start)) then
      do axis = 1, min(axes, int(buffer%rank))
        full%count(axis) = buffer%shape(buffer%rank + 1 - axis)
      end do
    else
      where (full%stride < 0) full%start = max(lengths, 1_int64)
      full%count = merge((lengths - 1)/abs(full%stride) + 1, 0_int64, lengths > 0)
    end if

  contains

    subroutine complete(given, argument, numbers)
      integer(int64), allocatable, intent(in) :: given(:)
      character(*), intent(in) :: argument
      integer(int64), allocatable, intent(out) :: numbers(:)

      allocate (numbers(axes), source=1_int64)
      if (.not. allocated(given)) return
      if (size(given) == axes) then
        numbers(:) = given
      else
        call outcome%refuse(name//": "//argument//"="//listed(given)//" must hold "// &
                            decimal(int(axes, int64))//" values, one for each axis")
      end if
    end subroutine
  end subroutine

  ! Gives the values one stride for each axis of `count`, in C's order. Their shape must be `count`,
  ! apart from axes of length 1; or they have one axis that holds all elements.
  subroutine lay_over(buffer, count, name, stride_bytes, outcome)
    type(zarr_buffer), intent(in) :: buffer
    integer(int64), intent(in) :: count(:)
    character(*), intent(in) :: name
    integer(int64), allocatable, intent(out) :: stride_bytes(:)
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64), allocatable :: wanted(:), given(:)
    integer(int64) :: left
    integer :: axis

    allocate (stride_bytes(size(count)), source=int(buffer%element_bytes, int64))
    allocate (wanted, source=pack(reversed(count), reversed(count) /= 1))
    allocate (given, source=pack(buffer%shape(:buffer%rank), buffer%shape(:buffer%rank) /= 1))
    if (size(wanted) == size(given)) then
      if (all(wanted == given)) then
        stride_bytes(:) = unpack(pack(buffer%stride_bytes(:buffer%rank), buffer%shape(:buffer%rank) /= 1), &
                                 reversed(count) /= 1, int(buffer%element_bytes, int64))
        return
      end if
    else if (buffer%rank == 1) then
      if (buffer%count == 0 .and. any(count == 0)) return
      ! By division, since the product of a wrong count may overflow.
      left = buffer%count
      do axis = 1, size(count)
        if (count(axis) == 0 .or. left == 0) exit
        if (mod(left, count(axis)) /= 0) exit
        stride_bytes(size(count) + 1 - axis) = buffer%stride_bytes(1)*(buffer%count/left)
        left = left/count(axis)
      end do
      if (axis > size(count) .and. left == 1) return
    end if
    call outcome%refuse(name//": the values have the shape "//listed(fortran_shape(buffer))// &
                        ", but the selection has "//listed(count))
  end subroutine
end module
