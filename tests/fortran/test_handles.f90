! Types that were never opened, were closed, or were copied.
module test_handles
  use, intrinsic :: iso_c_binding
  use checks
  use zarr
  implicit none
  private
  public :: run_handles, fail_without_stat

  interface
    integer(c_int32_t) function zarr_array_open(store, path, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
  end interface

contains

  subroutine run_handles()
    call unopened_types_report_it()
    call copies_share_one_handle()
    call handles_pass_to_and_from_c()
  end subroutine

  subroutine fail_without_stat()
    type(zarr_store) :: store

    call store%open("no-such-store.zarr", "r", errmsg=errmsg)
    call check(.true., "the program went on")
  end subroutine

  subroutine unopened_types_report_it()
    type(zarr_store) :: store
    type(zarr_group) :: group
    type(zarr_array) :: array
    type(zarr_schema) :: schema
    type(zarr_dataset) :: dataset
    type(zarr_ragged) :: ragged
    type(zarr_rows) :: rows
    type(zarr_labels) :: labels
    character(8), allocatable :: names(:)
    real, allocatable :: row(:)
    real :: x
    character(4) :: text

    x = 0
    call store%flush(stat, errmsg); call closed("store")
    call array%open(store, "a", stat, errmsg); call closed("store")
    call array%create(store, "a", ZARR_INT8, [1], stat=stat, errmsg=errmsg); call closed("store")
    call group%create(store, stat=stat, errmsg=errmsg); call closed("store")
    call dataset%create(store, schema, stat=stat, errmsg=errmsg); call closed("store")
    call ragged%create(store, "r", [ZARR_INT8], stat=stat, errmsg=errmsg); call closed("store")
    call group%list(names, stat=stat, errmsg=errmsg); call closed("group")
    call group%put_attr("a", ["x"], stat=stat, errmsg=errmsg); call closed("group")
    call group%get_attr("a", text, stat=stat, errmsg=errmsg); call closed("group")
    call check(.not. group%has_attr("a", stat=stat, errmsg=errmsg), "no attribute"); call closed("group")
    call array%read(x, stat=stat, errmsg=errmsg); call closed("array")
    call array%write(text, start=[1], stat=stat, errmsg=errmsg); call closed("array")
    call array%append(.true., stat=stat, errmsg=errmsg); call closed("array")
    call array%get_fill_value(text, stat, errmsg); call closed("array")
    call array%dimension_names(names, stat, errmsg); call closed("array")
    call check(size(array%shape(stat, errmsg)) == 0, "no shape"); call closed("array")
    call check(array%codec(stat, errmsg) == "", "no codec"); call closed("array")
    call schema%add_axis("x", [1], stat=stat, errmsg=errmsg); call closed("schema")
    call schema%add_variable("v", ZARR_INT8, stat=stat, errmsg=errmsg); call closed("schema")
    call dataset%write("v", x, start=[1], stat=stat, errmsg=errmsg); call closed("dataset")
    call dataset%begin_step(1, stat=stat, errmsg=errmsg); call closed("dataset")
    call dataset%open_array("v", array, stat, errmsg); call closed("dataset")
    call check(dataset%steps(stat, errmsg) == 0, "no steps"); call closed("dataset")
    call check(size(dataset%positions("x", labels, stat, errmsg)) == 0, "no positions"); call closed("dataset")
    call ragged%read(row, stat=stat, errmsg=errmsg); call closed("ragged")
    call ragged%append(rows, stat=stat, errmsg=errmsg); call closed("ragged")
    call ragged%append([x], stat=stat, errmsg=errmsg); call closed("ragged")

    errmsg = "untouched"
    call store%close(stat, errmsg)
    call check(stat == 0 .and. errmsg == "untouched", "closing what is not open is fine")
  end subroutine

  subroutine closed(noun)
    character(*), intent(in) :: noun

    call check_failure(ZARR_INVALID_ARGUMENT, "the zarr_"//noun//" is not open")
  end subroutine

  subroutine copies_share_one_handle()
    type(zarr_store) :: store
    type(zarr_array) :: first, copy, others(200)
    integer :: value, i

    call store%open("memory://", "w")
    call first%create(store, "a", ZARR_INT32)
    copy = first
    call copy%write(7)
    call first%read(value)
    call check(value == 7, "a copy works")
    call first%close()
    ! These take the place of the closed handle, and more than the table first had.
    do i = 1, size(others)
      call others(i)%open(store, "a")
    end do
    call copy%read(value, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "a copy of it was closed")
    call copy%close()
    call first%close()
    call store%close()
    call check(all([(others(i)%is_open(), i=1, size(others))]), "closing a stale copy closes nothing else")
    value = 0
    call others(size(others))%read(value)
    call check(value == 7, "an array outlives its store")
    do i = 1, size(others)
      call others(i)%close()
    end do
  end subroutine

  subroutine handles_pass_to_and_from_c()
    type(zarr_store) :: store
    type(zarr_array) :: array
    type(c_ptr) :: handle

    call store%open("memory://", "w")
    call array%create(store, "a", ZARR_INT32, [3, 2])
    call check(zarr_array_open(store%c_handle(), "a"//c_null_char, handle) == ZARR_OK, "C takes the handle")
    call array%adopt(handle)
    call array%adopt(handle)
    call check(c_associated(array%c_handle(), handle), "the adopted handle")
    call check(all(array%shape() == [3, 2]), "an adopted array works")
    call array%close()
    call check(.not. c_associated(array%c_handle()), "a closed array has no handle")
    call store%close()
  end subroutine
end module
