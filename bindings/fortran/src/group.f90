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

  include "generated/zarr_group.inc"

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
end module
