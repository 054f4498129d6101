! Attributes, for every type that has them. In a dataset or a schema, variable= names whose they are.
module zarr_attributes_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: refuse_variable

  type, abstract, extends(zarr_handle), public :: zarr_attributed
  contains
    include "attributes_bindings.inc"
    procedure :: has_attr, inquire_attr, attr_names, attr_string, delete_attr, put_attr_json, attr_json
    procedure(find_attrs_of), deferred :: find_attrs
  end type

  ! A zarr_attrs, and any array that was opened to reach it.
  type, public :: borrowed_attrs
    type(c_ptr) :: attrs = c_null_ptr, array = c_null_ptr
  end type

  abstract interface
    subroutine find_attrs_of(self, variable, found, outcome)
      import
      class(zarr_attributed), intent(in) :: self
      character(*), intent(in), optional :: variable
      type(borrowed_attrs), intent(inout) :: found
      type(zarr_outcome), intent(inout) :: outcome
    end subroutine
  end interface

contains

  include "attributes_procedures.inc"
  include "generated/zarr_attributed.inc"

  subroutine refuse_variable(variable, outcome)
    character(*), intent(in), optional :: variable
    type(zarr_outcome), intent(inout) :: outcome

    if (present(variable)) call outcome%refuse("variable= is only for a zarr_dataset or a zarr_schema")
  end subroutine

  ! After a failure the attributes are NULL, so C calls on them do nothing.
  subroutine borrow(self, variable, found, outcome)
    class(zarr_attributed), intent(in) :: self
    character(*), intent(in), optional :: variable
    type(borrowed_attrs), intent(out) :: found
    type(zarr_outcome), intent(inout) :: outcome

    call require_open(self, outcome)
    if (outcome%ok()) call self%find_attrs(variable, found, outcome)
    if (.not. outcome%ok()) found%attrs = c_null_ptr
  end subroutine

  subroutine give_back(found, outcome, stat, errmsg)
    type(borrowed_attrs), intent(in) :: found
    type(zarr_outcome), intent(inout) :: outcome
    include "stat_errmsg.inc"

    call outcome%check(zarr_array_close(found%array))
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine require_flat(key, buffer, outcome)
    character(*), intent(in) :: key
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_outcome), intent(inout) :: outcome

    if (buffer%rank <= 1) return
    call outcome%refuse('attribute "'//trim(key)//'": the values must be a scalar or a vector; '// &
                        "put_attr_json and attr_json take nested lists")
  end subroutine

  subroutine put_buffer(self, key, buffer, variable, stat, errmsg)
    class(zarr_attributed), intent(in) :: self
    character(*), intent(in) :: key
    type(zarr_buffer), intent(in) :: buffer
    character(*), intent(in), optional :: variable
    include "stat_errmsg_outcome.inc"
    type(borrowed_attrs) :: found
    type(zarr_copy), target :: copy
    type(c_list), target :: list

    call require_flat(key, buffer, outcome)
    call copy_in(buffer, copy, outcome)
    call borrow(self, variable, found, outcome)
    if (buffer%dtype == ZARR_STRING .and. buffer%rank == 0) then
      call outcome%check(zarr_attrs_set_string(found%attrs, c_text(key), c_text(copy%bytes)))
    else if (buffer%dtype == ZARR_STRING) then
      call padded_to_c_list(copy%bytes, copy%count, list)
      call outcome%check(zarr_attrs_set_strings(found%attrs, c_text(key), copy%count, list%pointers))
    else if (buffer%rank == 0) then
      call outcome%check(zarr_attrs_set_number(found%attrs, c_text(key), copy%dtype, address_of(copy)))
    else
      call outcome%check(zarr_attrs_set_numbers(found%attrs, c_text(key), copy%count, copy%dtype, address_of(copy)))
    end if
    call give_back(found, outcome, stat, errmsg)
  end subroutine

  subroutine get_buffer(self, key, buffer, variable, stat, errmsg)
    class(zarr_attributed), intent(in) :: self
    character(*), intent(in) :: key
    type(zarr_buffer), intent(in) :: buffer
    character(*), intent(in), optional :: variable
    include "stat_errmsg_outcome.inc"
    type(borrowed_attrs) :: found
    type(zarr_copy), target :: copy
    type(c_ptr) :: names

    call require_flat(key, buffer, outcome)
    call make_room(buffer, copy, outcome)
    call borrow(self, variable, found, outcome)
    if (buffer%dtype == ZARR_STRING) then
      call outcome%check(zarr_attrs_get_strings(found%attrs, c_text(key), names))
      call take_strings_of_names(names, 'attribute "'//trim(key)//'"', copy, outcome)
    else
      call outcome%check(zarr_attrs_get_numbers(found%attrs, c_text(key), copy%count, copy%dtype, address_of(copy)))
    end if
    call copy_out(copy, buffer, outcome)
    call give_back(found, outcome, stat, errmsg)
  end subroutine

  logical function has_attr(self, key, variable, stat, errmsg)
    class(zarr_attributed), intent(in) :: self
    character(*), intent(in) :: key
    character(*), intent(in), optional :: variable
    include "stat_errmsg_outcome.inc"
    type(borrowed_attrs) :: found
    integer(c_int32_t) :: status, dtype
    integer(c_size_t) :: count

    call borrow(self, variable, found, outcome)
    status = zarr_attrs_describe(found%attrs, c_text(key), dtype, count)
    has_attr = status == ZARR_OK
    if (status /= ZARR_NOT_FOUND) call outcome%check(status)
    call give_back(found, outcome, stat, errmsg)
  end function

  ! `size` is the length of a list, and otherwise 1. `dtype` is as zarr_attrs_describe() gives it.
  subroutine inquire_attr(self, key, dtype, size, variable, stat, errmsg)
    class(zarr_attributed), intent(in) :: self
    character(*), intent(in) :: key
    integer, intent(out), optional :: dtype, size
    character(*), intent(in), optional :: variable
    include "stat_errmsg_outcome.inc"
    type(borrowed_attrs) :: found
    integer(c_int32_t) :: code
    integer(c_size_t) :: count

    call borrow(self, variable, found, outcome)
    call outcome%check(zarr_attrs_describe(found%attrs, c_text(key), code, count))
    if (present(dtype)) dtype = merge(int(code), ZARR_STORED, outcome%ok())
    if (present(size)) size = merge(int(count), 0, outcome%ok())
    call give_back(found, outcome, stat, errmsg)
  end subroutine

  ! Without a key, all attributes as one object.
  function attr_json(self, key, variable, stat, errmsg) result(text)
    class(zarr_attributed), intent(in) :: self
    character(*), intent(in), optional :: key, variable
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: text
    type(borrowed_attrs) :: found
    type(c_ptr) :: returned

    call borrow(self, variable, found, outcome)
    if (present(key)) then
      call outcome%check(zarr_attrs_get_json(found%attrs, c_text(key), returned))
    else
      call outcome%check(zarr_attrs_get_json(found%attrs, out=returned))
    end if
    call take_text(returned, text)
    call give_back(found, outcome, stat, errmsg)
  end function
end module
