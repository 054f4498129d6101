! Arrays. Shapes and indices have the fastest axis first. An absent path is the root.
module zarr_array_mod
  use zarr_array_transfer_mod
  use zarr_attributes_mod
  use zarr_builder_mod
  use zarr_prelude_mod
  use zarr_store_mod
  implicit none
  private
  public :: name_array, array_name

  type, extends(zarr_attributed), public :: zarr_array
    character(128), private :: name = "array" ! for messages
  contains
    include "array_bindings.inc"
    procedure :: open, refresh, dtype, data_type, codec, dimension_names, metadata_json, find_attrs
    procedure :: rank => array_rank, shape => array_shape, chunks => array_chunks, shards => array_shards
    procedure :: format => array_format
    ! Every kind and rank comes through these, so an extension, such as for MPI, overrides only them.
    procedure :: read_buffer, write_buffer, append_buffer, create_from, resize_to
    procedure, nopass :: noun, release
  end type

contains

  include "array_procedures.inc"
  include "generated/zarr_array.inc"

  subroutine name_array(self, c_path)
    class(zarr_array), intent(inout) :: self
    character(*), intent(in) :: c_path

    self%name = c_path(:len(c_path) - 1)
    if (self%name == "") self%name = "the root array"
  end subroutine

  pure character(128) function array_name(self)
    class(zarr_array), intent(in) :: self

    array_name = self%name
  end function

  ! Frees `builder`.
  subroutine create_from(self, store, path, builder, exist_ok, outcome)
    class(zarr_array), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in) :: path
    type(c_ptr), intent(in) :: builder
    logical, intent(in), optional :: exist_ok
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: c_path
    type(c_ptr) :: array

    call begin_open(self, store, path, c_path, array, outcome)
    if (outcome%ok() .and. is_true(exist_ok)) then
      call outcome%check(zarr_array_open_or_create(store%c_handle(), c_path, builder, array))
    else if (outcome%ok()) then
      call outcome%check(zarr_array_create(store%c_handle(), c_path, builder, array))
    end if
    call zarr_builder_free(builder)
    call take_over(self, array, outcome)
    call name_array(self, c_path)
  end subroutine

  subroutine open(self, store, path, stat, errmsg)
    class(zarr_array), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in), optional :: path
    include "stat_errmsg.inc"
    character(:), allocatable :: c_path

    call open_node(self, zarr_array_open, store, path, stat, errmsg)
    call to_c_text(path, c_path)
    call name_array(self, c_path)
  end subroutine

  subroutine read_buffer(self, buffer, box, outcome)
    class(zarr_array), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome

    call require_open(self, outcome)
    call transfer_box(self%c_handle(), trim(self%name), .false., buffer, box, outcome)
  end subroutine

  subroutine write_buffer(self, buffer, box, outcome)
    class(zarr_array), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_box), intent(in) :: box
    type(zarr_outcome), intent(inout) :: outcome

    call require_open(self, outcome)
    call transfer_box(self%c_handle(), trim(self%name), .true., buffer, box, outcome)
  end subroutine

  subroutine append_buffer(self, buffer, dim, outcome)
    class(zarr_array), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    integer, intent(in), optional :: dim
    type(zarr_outcome), intent(inout) :: outcome

    call require_open(self, outcome)
    call append_values(self%c_handle(), trim(self%name), buffer, dim, outcome)
  end subroutine

  subroutine resize_to(self, shape, stat, errmsg)
    class(zarr_array), intent(in) :: self
    integer(int64), intent(in) :: shape(:)
    include "stat_errmsg.inc"

    call finish(self, zarr_array_resize(self%c_handle(), size(shape, kind=c_int32_t), reversed(shape)), stat, errmsg)
  end subroutine

  subroutine get_fill_buffer(self, buffer, stat, errmsg)
    class(zarr_array), intent(in) :: self
    type(zarr_buffer), intent(in) :: buffer
    include "stat_errmsg_outcome.inc"
    type(zarr_copy), target :: copy
    type(c_ptr) :: strings

    call require_open(self, outcome)
    call make_room(buffer, copy, outcome)
    if (buffer%dtype == ZARR_STRING) then
      call outcome%check(zarr_array_fill_string(self%c_handle(), strings))
      call take_strings(strings, trim(self%name), copy, outcome)
    else
      call outcome%check(zarr_array_fill_value(self%c_handle(), copy%dtype, address_of(copy), bytes_in(copy)))
    end if
    call copy_out(copy, buffer, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine dimension_names(self, names, stat, errmsg)
    class(zarr_array), intent(in) :: self
    character(*), allocatable, intent(inout) :: names(:)
    include "stat_errmsg.inc"
    type(c_ptr) :: list
    integer(c_int32_t) :: status

    status = zarr_array_dimension_names(self%c_handle(), list)
    call finish_with_names(self, status, list, names, stat, errmsg)
    names(:) = names(size(names):1:-1)
  end subroutine
end module
