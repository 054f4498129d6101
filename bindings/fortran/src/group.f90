! Groups: nodes that hold other nodes. An absent path is the root.
module zarr_group_mod
  use zarr_attributes_mod
  use zarr_prelude_mod
  use zarr_store_mod
  implicit none
  private

  type, extends(zarr_attributed), public :: zarr_group
  contains
    procedure :: create, open, list, refresh, find_attrs
    procedure :: format => group_format
    procedure, nopass :: noun, release
  end type

contains

  pure character(16) function noun()
    noun = "zarr_group"
  end function

  integer(c_int32_t) function release(handle)
    type(c_ptr), intent(in) :: handle

    release = zarr_group_close(handle)
  end function

  subroutine find_attrs(self, variable, found, outcome)
    class(zarr_group), intent(in) :: self
    character(*), intent(in), optional :: variable
    type(borrowed_attrs), intent(inout) :: found
    type(zarr_outcome), intent(inout) :: outcome

    call refuse_variable(variable, outcome)
    found%attrs = zarr_group_attrs(self%c_handle())
  end subroutine

  subroutine create(self, store, path, format, exist_ok, stat, errmsg)
    class(zarr_group), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in), optional :: path
    integer, intent(in), optional :: format
    logical, intent(in), optional :: exist_ok
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_path
    type(c_ptr) :: group
    integer(c_int32_t) :: version

    version = 0
    if (present(format)) version = int(format, c_int32_t)
    call begin_open(self, store, path, c_path, group, outcome)
    if (outcome%ok() .and. is_true(exist_ok)) then
      call outcome%check(zarr_group_open_or_create(store%c_handle(), c_path, version, group))
    else if (outcome%ok()) then
      call outcome%check(zarr_group_create(store%c_handle(), c_path, version, group))
    end if
    call take_over(self, group, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine open(self, store, path, stat, errmsg)
    class(zarr_group), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in), optional :: path
    include "stat_errmsg.inc"

    call open_node(self, zarr_group_open, store, path, stat, errmsg)
  end subroutine

  ! The members, sorted; with recursive=.true. the paths of all nodes below.
  subroutine list(self, names, recursive, stat, errmsg)
    class(zarr_group), intent(in) :: self
    character(*), allocatable, intent(inout) :: names(:)
    logical, intent(in), optional :: recursive
    include "stat_errmsg.inc"
    type(c_ptr) :: members
    integer(c_int32_t) :: status

    if (is_true(recursive)) then
      status = zarr_group_walk(self%c_handle(), members)
    else
      status = zarr_group_list(self%c_handle(), members)
    end if
    call finish_with_names(self, status, members, names, stat, errmsg)
  end subroutine

  integer function group_format(self, stat, errmsg)
    class(zarr_group), intent(in) :: self
    include "stat_errmsg.inc"
    integer(c_int32_t) :: status, version

    status = zarr_group_format(self%c_handle(), version)
    group_format = merge(int(version), 0, status == ZARR_OK)
    call finish(self, status, stat, errmsg)
  end function

  subroutine refresh(self, stat, errmsg)
    class(zarr_group), intent(in) :: self
    include "stat_errmsg.inc"

    call finish(self, zarr_group_refresh(self%c_handle()), stat, errmsg)
  end subroutine
end module
