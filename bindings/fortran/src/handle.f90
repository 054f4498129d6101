! What all types that stand for a C handle share: being open, copied and closed.
module zarr_handle_mod
  use, intrinsic :: iso_c_binding
  use zarr_c_api_mod, only: zarr_array_open
  use zarr_constants_mod, only: ZARR_NO_MEMORY, ZARR_OK
  use zarr_outcome_mod
  use zarr_returned_mod, only: take_names
  use zarr_text_mod, only: to_c_text
  implicit none
  private
  public :: require_open, finish, finish_with_names, open_node, begin_open, take_over, close_handle

  ! Copies share one handle, and closing any of them closes all. There is no finaliser: it could
  ! not report a failed flush, and would close the handle whenever a copy went out of scope.
  type, abstract, public :: zarr_handle
    integer(c_int64_t), private :: ticket = 0
  contains
    procedure :: is_open, close
    ! For libraries that build on this one, and for calls into the C API.
    procedure :: c_handle, adopt, detach
    procedure(noun_of), deferred, nopass :: noun
    procedure(release_of), deferred, nopass :: release
  end type

  abstract interface
    pure character(16) function noun_of()
    end function

    integer(c_int32_t) function release_of(handle)
      import
      type(c_ptr), intent(in) :: handle
    end function
  end interface

  interface
    integer(c_int64_t) function zarr_fortran_issue(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    type(c_ptr) function zarr_fortran_look_up(ticket) bind(c)
      import
      integer(c_int64_t), value :: ticket
    end function
    type(c_ptr) function zarr_fortran_redeem(ticket) bind(c)
      import
      integer(c_int64_t), value :: ticket
    end function
  end interface

contains

  ! NULL unless it is open. The C API refuses NULL, so a caller need not check first.
  type(c_ptr) function c_handle(self)
    class(zarr_handle), intent(in) :: self

    c_handle = zarr_fortran_look_up(self%ticket)
  end function

  logical function is_open(self)
    class(zarr_handle), intent(in) :: self

    is_open = c_associated(self%c_handle())
  end function

  ! Becomes the owner of a handle that the C API gave.
  subroutine adopt(self, handle, stat, errmsg)
    class(zarr_handle), intent(inout) :: self
    type(c_ptr), intent(in) :: handle
    include "stat_errmsg_outcome.inc"

    if (.not. c_associated(handle)) then
      call outcome%refuse("a "//trim(self%noun())//" cannot adopt a null handle")
    else if (.not. c_associated(handle, self%c_handle())) then
      call close_handle(self, outcome)
      call take_over(self, handle, outcome)
    end if
    call outcome%report(stat, errmsg)
  end subroutine

  ! The reverse of adopt: gives the handle away, or NULL, and counts as closed.
  type(c_ptr) function detach(self)
    class(zarr_handle), intent(inout) :: self

    detach = zarr_fortran_redeem(self%ticket)
    self%ticket = 0
  end function

  subroutine close(self, stat, errmsg)
    class(zarr_handle), intent(inout) :: self
    include "stat_errmsg_outcome.inc"

    call close_handle(self, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  ! Every open begins with this too, as Fortran's OPEN first closes its unit.
  subroutine close_handle(self, outcome)
    class(zarr_handle), intent(inout) :: self
    type(zarr_outcome), intent(inout) :: outcome

    call outcome%check(self%release(self%detach()))
  end subroutine

  ! Opens the node at `path` in `parent` with a C function such as zarr_array_open.
  subroutine open_node(self, c_open, parent, path, stat, errmsg)
    class(zarr_handle), intent(inout) :: self
    procedure(zarr_array_open) :: c_open
    class(zarr_handle), intent(in) :: parent
    character(*), intent(in), optional :: path
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_path
    type(c_ptr) :: handle

    call begin_open(self, parent, path, c_path, handle, outcome)
    if (outcome%ok()) call outcome%check(c_open(parent%c_handle(), c_path, handle))
    call take_over(self, handle, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  ! Begins to open the node at `path` in `parent`. take_over ends that, with the `handle` that C gave.
  subroutine begin_open(self, parent, path, c_path, handle, outcome)
    class(zarr_handle), intent(inout) :: self
    class(zarr_handle), intent(in) :: parent
    character(*), intent(in), optional :: path
    character(:), allocatable, intent(out) :: c_path
    type(c_ptr), intent(out) :: handle
    type(zarr_outcome), intent(inout) :: outcome

    handle = c_null_ptr
    call to_c_text(path, c_path)
    call close_handle(self, outcome)
    call require_open(parent, outcome)
  end subroutine

  ! Keeps `handle` if all went well, and otherwise releases it.
  subroutine take_over(self, handle, outcome)
    class(zarr_handle), intent(inout) :: self
    type(c_ptr), intent(in) :: handle
    type(zarr_outcome), intent(inout) :: outcome

    if (outcome%ok()) then
      self%ticket = zarr_fortran_issue(handle)
      if (self%ticket /= 0) return
      call outcome%fail(ZARR_NO_MEMORY, "out of memory")
    end if
    call outcome%check(self%release(handle))
  end subroutine

  subroutine require_open(self, outcome)
    class(zarr_handle), intent(in) :: self
    type(zarr_outcome), intent(inout) :: outcome

    if (self%is_open()) return
    if (self%ticket == 0) call outcome%refuse("the "//trim(self%noun())//" is not open")
    call outcome%refuse("the "//trim(self%noun())//" is not open: a copy of it was closed or opened again")
  end subroutine

  ! Ends a procedure whose work was one C call on the handle of `self`.
  subroutine finish(self, status, stat, errmsg)
    class(zarr_handle), intent(in) :: self
    integer(c_int32_t), intent(in) :: status
    include "stat_errmsg_outcome.inc"

    if (status /= ZARR_OK) call require_open(self, outcome)
    call outcome%check(status)
    call outcome%report(stat, errmsg)
  end subroutine

  ! As finish, for a call that gave a `list` of names.
  subroutine finish_with_names(self, status, list, names, stat, errmsg)
    class(zarr_handle), intent(in) :: self
    integer(c_int32_t), intent(in) :: status
    type(c_ptr), intent(in) :: list
    character(*), allocatable, intent(inout) :: names(:)
    include "stat_errmsg_outcome.inc"

    call require_open(self, outcome)
    call outcome%check(status)
    call take_names(list, names, outcome)
    call outcome%report(stat, errmsg)
  end subroutine
end module
