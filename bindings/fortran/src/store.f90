! Stores, and what applies to any node in them.
module zarr_store_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: set_options

  type, extends(zarr_handle), public :: zarr_store
  contains
    procedure, private :: open_alone
    generic :: open => open_alone
    procedure :: flush, commit, truncate_after, node_kind, delete, move, consolidate
    procedure, nopass :: noun, release
  end type

contains

  include "generated/zarr_store.inc"

  ! `options` is like "threads=4, fsync=true".
  subroutine open_alone(self, url, mode, options, stat, errmsg)
    class(zarr_store), intent(inout) :: self
    character(*), intent(in) :: url, mode
    character(*), intent(in), optional :: options
    include "stat_errmsg_outcome.inc"
    type(c_ptr) :: settings, store

    store = c_null_ptr
    call close_handle(self, outcome)
    call outcome%check(zarr_options_new(settings))
    if (present(options)) call set_options(settings, options, outcome)
    if (outcome%ok()) call outcome%check(zarr_store_open(c_text(url), c_text(mode), settings, store))
    call zarr_options_free(settings)
    call take_over(self, store, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine set_options(settings, options, outcome)
    type(c_ptr), intent(in) :: settings
    character(*), intent(in) :: options
    type(zarr_outcome), intent(inout) :: outcome
    integer :: first, last, equals

    first = 1
    do while (first <= len_trim(options))
      last = first + index(options(first:)//",", ",") - 2
      equals = first + index(options(first:last), "=") - 1
      if (equals >= first) then
        call outcome%check(zarr_options_set(settings, c_text(adjustl(options(first:equals - 1))), &
                                            c_text(adjustl(options(equals + 1:last)))))
      else if (options(first:last) /= "") then
        ! Its text is not shown, since it may be part of a secret.
        call outcome%refuse("the option at character "//decimal(int(first, c_int64_t))//" is not like key=value")
      end if
      first = last + 2
    end do
  end subroutine
end module
