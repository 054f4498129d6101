! Dense copies of the caller's values: for what C takes no strides for, for what must outlive a
! call, and for logicals, strings and reals of 128 bits, which C stores in another form.
module zarr_copy_mod
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use zarr_buffer_mod
  use zarr_c_api_mod
  use zarr_constants_mod
  use zarr_outcome_mod
  use zarr_returned_mod
  use zarr_text_mod
  use zarr_wide_real_mod
  implicit none
  private
  public :: copy_in, copy_text, make_room, copy_out, address_of, bytes_in, stage, unstage
  public :: to_offsets, take_strings, take_strings_of_names

  ! A logical is one byte, 0 or 1. Strings keep their blanks.
  type, public :: zarr_copy
    integer(c_int32_t) :: dtype = ZARR_STORED
    integer(c_size_t) :: count = 0
    character(:), allocatable :: bytes
  end type

  character(kind=c_char), target :: nothing = c_null_char

contains

  ! The size of one element in a copy.
  pure integer(c_size_t) function copied_bytes(buffer)
    type(zarr_buffer), intent(in) :: buffer

    copied_bytes = buffer%element_bytes
    if (buffer%dtype == ZARR_BOOL) copied_bytes = 1
    if (is_wide(buffer)) copied_bytes = buffer%element_bytes/2
  end function

  subroutine make_room(buffer, copy, outcome)
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_copy), intent(out) :: copy
    type(zarr_outcome), intent(inout) :: outcome

    call require_usable(buffer, outcome)
    copy%dtype = buffer%dtype
    copy%count = buffer%count
    call reserve(copy%bytes, copy%count*copied_bytes(buffer), outcome)
    if (.not. outcome%ok()) copy%count = 0
  end subroutine

  ! After any failure, also an earlier one, `bytes` is empty.
  subroutine reserve(bytes, length, outcome)
    character(:), allocatable, intent(out) :: bytes
    integer(c_size_t), intent(in) :: length
    type(zarr_outcome), intent(inout) :: outcome
    integer :: failed

    if (outcome%ok()) then
      allocate (character(length) :: bytes, stat=failed)
      if (failed == 0) return
      call outcome%fail(ZARR_NO_MEMORY, "out of memory")
    end if
    bytes = ""
  end subroutine

  subroutine copy_in(buffer, copy, outcome)
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_copy), intent(out) :: copy
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: dense
    integer(c_size_t) :: i, width
    logical :: truth

    call make_room(buffer, copy, outcome)
    if (buffer%dtype /= ZARR_BOOL .and. .not. is_wide(buffer)) then
      if (outcome%ok()) call zarr_fortran_gather(buffer, copy%bytes)
      return
    end if
    width = buffer%element_bytes
    call reserve(dense, copy%count*width, outcome)
    if (.not. outcome%ok()) return
    call zarr_fortran_gather(buffer, dense)
    if (is_wide(buffer)) then
      call narrow_reals(dense, copy%bytes, outcome)
      return
    end if
    ! Compilers differ in the bits of .true., so only Fortran may look at them.
    do i = 1, copy%count
      if (width == 1) then
        truth = transfer(dense(i:i), .true._c_bool)
      else
        truth = transfer(dense((i - 1)*width + 1:i*width), .true.)
      end if
      copy%bytes(i:i) = achar(merge(1, 0, truth))
    end do
  end subroutine

  subroutine copy_text(text, copy)
    character(*), intent(in) :: text
    type(zarr_copy), intent(out) :: copy

    copy%dtype = ZARR_STRING
    copy%count = 1
    copy%bytes = trim(text)
  end subroutine

  subroutine copy_out(copy, buffer, outcome)
    type(zarr_copy), intent(in) :: copy
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: dense
    character(storage_size(.true.)/8), parameter :: mold = ""
    integer(c_size_t) :: i, width

    if (buffer%dtype /= ZARR_BOOL .and. .not. is_wide(buffer)) then
      if (outcome%ok()) call zarr_fortran_scatter(buffer, copy%bytes)
      return
    end if
    width = buffer%element_bytes
    call reserve(dense, copy%count*width, outcome)
    if (.not. outcome%ok()) return
    if (is_wide(buffer)) then
      call widen_reals(copy%bytes, dense)
      call zarr_fortran_scatter(buffer, dense)
      return
    end if
    do i = 1, copy%count
      if (width == 1) then
        dense(i:i) = transfer(logical(copy%bytes(i:i) /= achar(0), c_bool), "x")
      else
        dense((i - 1)*width + 1:i*width) = transfer(copy%bytes(i:i) /= achar(0), mold)
      end if
    end do
    call zarr_fortran_scatter(buffer, dense)
  end subroutine

  type(c_ptr) function address_of(copy)
    type(zarr_copy), intent(in), target :: copy

    address_of = c_loc(nothing)
    if (bytes_in(copy) > 0) address_of = c_loc(copy%bytes(1:1))
  end function

  pure integer(c_size_t) function bytes_in(copy)
    type(zarr_copy), intent(in) :: copy

    bytes_in = len(copy%bytes, c_size_t)
  end function

  ! Gives the memory that C is to use: the caller's own for most numbers, and otherwise that of `copy`.
  subroutine stage(buffer, writing, copy, memory, outcome)
    type(zarr_buffer), intent(in) :: buffer
    logical, intent(in) :: writing
    type(zarr_copy), intent(out), target :: copy
    type(zarr_buffer), intent(out) :: memory
    type(zarr_outcome), intent(inout) :: outcome

    call require_usable(buffer, outcome)
    memory = buffer
    if (buffer%dtype /= ZARR_BOOL .and. buffer%dtype /= ZARR_STRING .and. .not. is_wide(buffer)) return
    if (writing) then
      call copy_in(buffer, copy, outcome)
    else
      call make_room(buffer, copy, outcome)
    end if
    memory = dense_like(buffer, address_of(copy), copied_bytes(buffer))
  end subroutine

  ! Ends a read that began with stage.
  subroutine unstage(copy, buffer, outcome)
    type(zarr_copy), intent(in) :: copy
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_outcome), intent(inout) :: outcome

    if (allocated(copy%bytes)) call copy_out(copy, buffer, outcome)
  end subroutine

  ! Squeezes the trailing blanks out of the strings, into the form of zarr/strings.h.
  subroutine to_offsets(copy, offsets)
    type(zarr_copy), intent(inout) :: copy
    integer(c_int64_t), allocatable, intent(out) :: offsets(:)
    integer(c_size_t) :: i, width, length

    width = bytes_in(copy)/max(copy%count, 1_c_size_t)
    allocate (offsets(0:copy%count))
    offsets(0) = 0
    do i = 0, copy%count - 1
      length = len_trim(copy%bytes(i*width + 1:(i + 1)*width), c_size_t)
      offsets(i + 1) = offsets(i) + length
      copy%bytes(offsets(i) + 1:offsets(i + 1)) = copy%bytes(i*width + 1:i*width + length)
    end do
  end subroutine

  ! Fills the room in `copy` from a zarr_strings, and frees that.
  subroutine take_strings(strings, name, copy, outcome)
    type(c_ptr), intent(in) :: strings
    character(*), intent(in) :: name
    type(zarr_copy), intent(inout) :: copy
    type(zarr_outcome), intent(inout) :: outcome
    integer(c_int64_t), pointer :: offsets(:)
    character(:), allocatable :: text
    integer(c_size_t) :: i

    call require_count(zarr_strings_count(strings), name, copy, outcome)
    if (outcome%ok() .and. copy%count > 0) then
      call c_f_pointer(zarr_strings_offsets(strings), offsets, [copy%count + 1])
      call from_c_bytes(zarr_strings_data(strings), int(offsets(copy%count + 1), c_size_t), text)
      do i = 1, copy%count
        call set_string(copy, i, text(offsets(i) + 1:offsets(i + 1)), name, outcome)
      end do
    end if
    call zarr_strings_free(strings)
  end subroutine

  ! The same from a zarr_names.
  subroutine take_strings_of_names(names, name, copy, outcome)
    type(c_ptr), intent(in) :: names
    character(*), intent(in) :: name
    type(zarr_copy), intent(inout) :: copy
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: text
    integer(c_size_t) :: i

    call require_count(zarr_names_count(names), name, copy, outcome)
    do i = 1, copy%count
      if (.not. outcome%ok()) exit
      call from_c_text(zarr_names_at(names, i - 1), text)
      call set_string(copy, i, text, name, outcome)
    end do
    call zarr_names_free(names)
  end subroutine

  subroutine require_count(count, name, copy, outcome)
    integer(c_size_t), intent(in) :: count
    character(*), intent(in) :: name
    type(zarr_copy), intent(in) :: copy
    type(zarr_outcome), intent(inout) :: outcome

    if (count == copy%count) return
    call outcome%refuse(name//": there are "//decimal(int(count, int64))//" strings, but room for "// &
                        decimal(int(copy%count, int64)))
  end subroutine

  subroutine set_string(copy, i, text, name, outcome)
    type(zarr_copy), intent(inout) :: copy
    integer(c_size_t), intent(in) :: i
    character(*), intent(in) :: text, name
    type(zarr_outcome), intent(inout) :: outcome
    integer(c_size_t) :: width

    width = bytes_in(copy)/copy%count
    call assign_whole(text, copy%bytes((i - 1)*width + 1:i*width), name, outcome)
  end subroutine
end module
