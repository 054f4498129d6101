! Moves values between the caller's memory and the variables or fields of an open C dataset.
module zarr_dataset_transfer_mod
  use zarr_labels_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: transfer_variable, get_selected_shape, sample_field, get_field_shape

contains

  ! A blank name stands for the variables in the label "variable". C takes NULL for that, and an
  ! argument that is not allocated is absent.
  subroutine to_c_name(name, c_name)
    character(*), intent(in) :: name
    character(kind=c_char), allocatable, intent(out) :: c_name(:)

    if (name /= "") allocate (c_name, source=transfer(c_text(name), c_null_char, len_trim(name) + 1))
  end subroutine

  subroutine get_selected_shape(dataset, name, labels, lengths, outcome)
    type(c_ptr), intent(in) :: dataset
    character(*), intent(in) :: name
    type(zarr_labels), intent(in), optional :: labels
    integer(int64), allocatable, intent(out) :: lengths(:)
    type(zarr_outcome), intent(inout) :: outcome
    character(kind=c_char), allocatable :: c_name(:)
    integer(c_int64_t) :: found(ZARR_MAX_RANK)
    integer(c_int32_t) :: axes
    type(c_ptr) :: selection

    call to_c_name(name, c_name)
    call new_c_labels(labels, selection, outcome)
    if (outcome%ok()) call outcome%check(zarr_dataset_shape(dataset, c_name, selection, axes, found))
    call zarr_labels_free(selection)
    if (.not. outcome%ok()) axes = 0
    allocate (lengths, source=reversed(found(:axes)))
  end subroutine

  subroutine transfer_variable(dataset, name, writing, buffer, box, labels, raw, outcome)
    type(c_ptr), intent(in) :: dataset
    logical, intent(in) :: writing
    include "variable_transfer_arguments.inc"
    character(kind=c_char), allocatable :: c_name(:)
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy
    type(c_ptr) :: selection

    call to_c_name(name, c_name)
    call stage(buffer, writing, copy, memory, outcome)
    call new_c_labels(labels, selection, outcome)
    if (outcome%ok() .and. box_rank(box) > 0) call select_box(dataset, name, memory, box, labels, selection, outcome)
    if (present(raw)) call outcome%check(zarr_labels_set_raw(selection, merge(1_c_int32_t, 0_c_int32_t, raw)))
    if (outcome%ok()) then
      call outcome%check(zarr_labels_set_memory_layout(selection, memory%rank, memory%shape, memory%stride_bytes, &
                                                       memory%offset_bytes))
      if (outcome%ok() .and. writing) call write_selection()
      if (outcome%ok() .and. .not. writing) call read_selection()
    end if
    call zarr_labels_free(selection)

  contains

    subroutine write_selection()
      type(c_list), target :: strings

      if (memory%dtype == ZARR_STRING) then
        call padded_to_c_list(copy%bytes, copy%count, strings)
        call outcome%check(zarr_dataset_write_strings(dataset, c_name, selection, copy%count, strings%pointers))
      else
        call outcome%check(zarr_dataset_write(dataset, c_name, selection, memory%dtype, memory%lowest, memory%bytes))
      end if
    end subroutine

    subroutine read_selection()
      type(c_ptr) :: strings

      if (memory%dtype == ZARR_STRING) then
        call outcome%check(zarr_dataset_read_strings(dataset, c_name, selection, strings))
        call take_strings(strings, trim(name), copy, outcome)
      else
        call outcome%check(zarr_dataset_read(dataset, c_name, selection, memory%dtype, memory%lowest, memory%bytes))
      end if
      call unstage(copy, buffer, outcome)
    end subroutine
  end subroutine

  ! A model calls this in its innermost loop, so for numbers without a box it allocates nothing.
  subroutine sample_field(dataset, name, buffer, box, outcome)
    type(c_ptr), intent(in) :: dataset
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome
    character(len_trim(name) + 1) :: c_name ! on the stack, unlike the result of c_text
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy

    c_name(:) = name
    c_name(len(c_name):) = c_null_char
    call stage(buffer, .true., copy, memory, outcome)
    if (box_rank(box) > 0) call require_whole_field(dataset, name, memory, box, outcome)
    if (outcome%ok()) call outcome%check(zarr_dataset_sample_strided(dataset, c_name, memory%rank, memory%shape, &
                                         memory%stride_bytes, memory%offset_bytes, memory%dtype, memory%lowest, memory%bytes))
  end subroutine

  ! So that a model for MPI also runs with the serial types.
  subroutine require_whole_field(dataset, name, memory, box, outcome)
    type(c_ptr), intent(in) :: dataset
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: memory
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64), allocatable :: lengths(:)
    type(zarr_box) :: full
    integer :: given

    call get_field_shape(dataset, name, lengths, outcome)
    if (.not. allocated(lengths)) return
    given = min(box_rank(box), size(lengths))
    call complete_box(box, lengths(:given), memory, trim(name), full, outcome)
    if (all(full%start == 1 .and. full%stride == 1 .and. full%count == lengths(:given))) return
    call outcome%refuse(trim(name)//": a sample must hold the whole field, of the shape "//listed(lengths)// &
                        "; only a zarr_mpi_dataset takes a part")
  end subroutine

  ! `lengths` is not allocated after a failure, or if no statistic uses the field.
  subroutine get_field_shape(dataset, name, lengths, outcome)
    type(c_ptr), intent(in) :: dataset
    character(*), intent(in) :: name
    integer(int64), allocatable, intent(out) :: lengths(:)
    type(zarr_outcome), intent(inout) :: outcome
    integer(c_int64_t) :: found(ZARR_MAX_RANK)
    integer(c_int32_t) :: dtype, axes

    call outcome%check(zarr_dataset_field(dataset, c_text(name), dtype, axes, found))
    if (.not. outcome%ok()) return
    if (axes >= 0) allocate (lengths, source=reversed(found(:axes)))
  end subroutine

  ! The box covers the variable's first dimensions. The others are left to the labels and the steps.
  subroutine select_box(dataset, name, memory, box, labels, selection, outcome)
    type(c_ptr), intent(in) :: dataset, selection
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: memory
    type(zarr_box), intent(in) :: box
    type(zarr_labels), intent(in), optional :: labels
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: variable, dimension, other
    integer(int64), allocatable :: lengths(:)
    integer(c_size_t) :: axes, axis, i
    type(zarr_box) :: full
    type(c_ptr) :: dimensions

    variable = trim(name)
    if (name == "") call first_variable(labels, variable)
    call get_selected_shape(dataset, variable, lengths=lengths, outcome=outcome)
    if (.not. outcome%ok()) return
    call complete_box(box, lengths(:min(box_rank(box), size(lengths))), memory, variable, full, outcome)
    call outcome%check(zarr_dataset_variable_dimensions(dataset, c_text(variable), dimensions))
    axes = zarr_names_count(dimensions)
    do axis = 1, size(full%start, kind=c_size_t)
      if (.not. outcome%ok()) exit
      call from_c_text(zarr_names_at(dimensions, axes - axis), dimension)
      if (selects_along(labels, dimension)) then
        call outcome%refuse(variable//': "'//dimension//'" is selected both by position and by labels=')
      end if
      do i = axis + 1, axes
        call from_c_text(zarr_names_at(dimensions, axes - i), other)
        if (other == dimension) call outcome%refuse(variable//': it has the dimension "'//dimension// &
                                                    '" twice, so select by position through open_array')
      end do
      call outcome%check(zarr_labels_set_positions(selection, c_text(dimension), full%start(axis) - 1, &
                                                   full%count(axis), full%stride(axis)))
    end do
    call zarr_names_free(dimensions)
  end subroutine
end module
