! Dates and CF times. The calendar is "standard" unless given.
module zarr_time_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: zarr_time, zarr_date, zarr_date_parts_of

  interface zarr_time
    module procedure time_of_text, time_of_parts
  end interface

contains

  real(real64) function time_of_text(date, units, calendar, stat, errmsg) result(time)
    character(*), intent(in) :: date, units
    character(*), intent(in), optional :: calendar
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_calendar

    call to_c_text(calendar, c_calendar)
    call outcome%check(zarr_time_from_date(c_text(units), c_calendar, c_text(date), time))
    if (.not. outcome%ok()) time = 0
    call outcome%report(stat, errmsg)
  end function

  ! `date` is [year, month, day, hour, minute, second, nanosecond], and may stop after any part.
  real(real64) function time_of_parts(date, units, calendar, stat, errmsg) result(time)
    integer, intent(in) :: date(:)
    character(*), intent(in) :: units
    character(*), intent(in), optional :: calendar
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_calendar
    integer(c_int32_t) :: parts(ZARR_DATE_PARTS)

    if (size(date) < 1 .or. size(date) > size(parts)) then
      call outcome%refuse("the date "//listed(int(date, int64))//" must have 1 to 7 parts, from year to nanosecond")
    else
      parts = [integer(c_int32_t) :: 0, 1, 1, 0, 0, 0, 0]
      parts(:size(date)) = int(date, c_int32_t)
      call to_c_text(calendar, c_calendar)
      call outcome%check(zarr_time_from_parts(c_text(units), c_calendar, parts, time))
    end if
    if (.not. outcome%ok()) time = 0
    call outcome%report(stat, errmsg)
  end function

  ! Such as "2000-01-31T12:00:00".
  function zarr_date(time, units, calendar, stat, errmsg) result(date)
    class(*), intent(in) :: time
    character(*), intent(in) :: units
    character(*), intent(in), optional :: calendar
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: date, c_calendar
    type(zarr_copy), target :: number
    type(c_ptr) :: returned

    returned = c_null_ptr
    call copy_scalar(time, "time", number, outcome)
    call to_c_text(calendar, c_calendar)
    if (outcome%ok()) call outcome%check(zarr_time_number_to_date(c_text(units), c_calendar, number%dtype, &
                                                                  address_of(number), returned))
    call take_text(returned, date)
    call outcome%report(stat, errmsg)
  end function

  function zarr_date_parts_of(time, units, calendar, stat, errmsg) result(date)
    class(*), intent(in) :: time
    character(*), intent(in) :: units
    character(*), intent(in), optional :: calendar
    include "stat_errmsg_outcome.inc"
    integer :: date(ZARR_DATE_PARTS)
    character(:), allocatable :: c_calendar
    type(zarr_copy), target :: number
    integer(c_int32_t) :: parts(ZARR_DATE_PARTS)

    call copy_scalar(time, "time", number, outcome)
    call to_c_text(calendar, c_calendar)
    if (outcome%ok()) call outcome%check(zarr_time_number_to_parts(c_text(units), c_calendar, number%dtype, &
                                                                   address_of(number), parts))
    date = 0
    if (outcome%ok()) date = parts
    call outcome%report(stat, errmsg)
  end function
end module
