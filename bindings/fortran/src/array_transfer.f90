! Moves values between the caller's memory and an open C array, which `name` stands for in messages.
module zarr_array_transfer_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: get_lengths, transfer_box, append_values

contains

  ! `inquiry` is zarr_array_shape, zarr_array_chunks or zarr_array_shards. After a failure there are none.
  subroutine get_lengths(array, inquiry, lengths, outcome)
    type(c_ptr), intent(in) :: array
    procedure(zarr_array_shape) :: inquiry
    integer(int64), allocatable, intent(out) :: lengths(:)
    type(zarr_outcome), intent(inout) :: outcome
    integer(c_int64_t) :: found(ZARR_MAX_RANK)
    integer(c_int32_t) :: axes

    call outcome%check(zarr_array_rank(array, axes))
    if (outcome%ok()) call outcome%check(inquiry(array, axes, found))
    if (.not. outcome%ok()) axes = 0
    allocate (lengths, source=reversed(found(:axes)))
  end subroutine

  subroutine transfer_box(array, name, writing, buffer, box, outcome)
    type(c_ptr), intent(in) :: array
    character(*), intent(in) :: name
    logical, intent(in) :: writing
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_box) :: full
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy
    integer(int64), allocatable :: lengths(:), stride_bytes(:)
    integer(c_int32_t) :: axes, axis
    type(c_ptr) :: selection

    call stage(buffer, writing, copy, memory, outcome)
    call get_lengths(array, zarr_array_shape, lengths, outcome)
    if (outcome%ok()) call complete_box(box, lengths, memory, name, full, outcome)
    if (outcome%ok()) call lay_over(memory, full%count, name, stride_bytes, outcome)
    if (.not. outcome%ok()) return

    axes = size(lengths, kind=c_int32_t)
    call outcome%check(zarr_selection_new(axes, selection))
    do axis = 1, axes
      call outcome%check(zarr_selection_set_range(selection, axes - axis, full%start(axis) - 1, full%count(axis), &
                                                  full%stride(axis)))
    end do
    if (memory%dtype /= ZARR_STRING) then
      call outcome%check(zarr_selection_set_memory_strides(selection, axes, stride_bytes, memory%offset_bytes))
    end if
    if (outcome%ok() .and. writing) call write_selection()
    if (outcome%ok() .and. .not. writing) call read_selection()
    call zarr_selection_free(selection)

  contains

    subroutine write_selection()
      integer(c_int64_t), allocatable :: offsets(:)

      if (memory%dtype == ZARR_STRING) then
        call to_offsets(copy, offsets)
        call outcome%check(zarr_array_write_strings(array, selection, copy%count, offsets, copy%bytes))
      else
        call outcome%check(zarr_array_write_selection(array, selection, memory%dtype, memory%lowest, memory%bytes))
      end if
    end subroutine

    subroutine read_selection()
      type(c_ptr) :: strings

      if (memory%dtype == ZARR_STRING) then
        call outcome%check(zarr_array_read_strings(array, selection, strings))
        call take_strings(strings, name, copy, outcome)
      else
        call outcome%check(zarr_array_read_selection(array, selection, memory%dtype, memory%lowest, memory%bytes))
      end if
      call unstage(copy, buffer, outcome)
    end subroutine
  end subroutine

  ! Values of the array's rank add as many positions as they have along `dim`, and others add one.
  subroutine append_values(array, name, buffer, dim, outcome)
    type(c_ptr), intent(in) :: array
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: buffer
    integer, intent(in), optional :: dim
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy
    integer(int64), allocatable :: count(:), stride_bytes(:), offsets(:)
    integer(c_int32_t) :: axes, along

    call stage(buffer, .true., copy, memory, outcome)
    call get_lengths(array, zarr_array_shape, count, outcome)
    axes = size(count, kind=c_int32_t)
    along = axes
    if (present(dim)) along = int(dim, c_int32_t)
    if (along < 1 .or. along > axes) then
      call outcome%refuse(name//": an array of shape "//listed(count)//" has no axis "//decimal(int(along, int64))// &
                          " to append along")
    end if
    if (.not. outcome%ok()) return
    count(along) = 1
    if (memory%rank == axes) count(along) = memory%shape(axes + 1 - along)
    call lay_over(memory, count, name, stride_bytes, outcome)
    if (.not. outcome%ok()) return

    if (memory%dtype == ZARR_STRING) then
      call to_offsets(copy, offsets)
      call outcome%check(zarr_array_append_strings(array, axes - along, count(along), copy%count, offsets, copy%bytes))
    else
      call outcome%check(zarr_array_append_strided(array, axes - along, count(along), axes, stride_bytes, &
                                                   memory%offset_bytes, memory%dtype, memory%lowest, memory%bytes))
    end if
  end subroutine
end module
