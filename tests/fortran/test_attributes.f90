! Attributes, on each type that has them.
module test_attributes
  use, intrinsic :: iso_fortran_env
  use checks
  use zarr
  implicit none
  private
  public :: run_attributes

  type(zarr_store) :: store

contains

  subroutine run_attributes()
    call store%open("memory://", "w")
    call values_are_stored_as_json()
    call values_come_back_in_any_kind()
    call schemas_and_datasets_name_a_variable()
    call store%close()
  end subroutine

  subroutine values_are_stored_as_json()
    type(zarr_group) :: g
    character(8), allocatable :: names(:)
    character(12) :: padded
    integer :: dtype, length

    padded = " a b"
    call g%create(store, "json")
    call g%put_attr("text  ", padded)
    call g%put_attr("count", 3_int8)
    call g%put_attr("real", 2.0)
    call g%put_attr("flag", .true.)
    call g%put_attr("list", [1])
    call g%put_attr("words", ["a ", "bc"])
    call g%put_attr("nan", nan())
    call g%put_attr_json("nested", '{"a": [[1]]}')
    call check(g%attr_json("text") == '" a b"', "trailing blanks are trimmed")
    call check(squeezed(g%attr_json()) == '{"text":"ab","count":3,"real":2.0,"flag":true,"list":[1],'// &
               '"words":["a","bc"],"nan":NaN,"nested":{"a":[[1]]}}', "JSON: "//g%attr_json())
    call g%inquire_attr("words", dtype, length)
    call check(dtype == ZARR_STRING .and. length == 2, "inquire_attr")
    call check(g%has_attr("flag"), "has_attr")
    call g%delete_attr("flag")
    call check(.not. g%has_attr("flag"), "delete_attr")
    call g%attr_names(names)
    call check(size(names) == 7 .and. names(4) == "list", "attr_names")
    call g%put_attr("matrix", reshape([1, 2, 3, 4], [2, 2]), stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "a scalar or a vector")
    call g%put_attr("units", "K", variable="t", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "variable= is only for")
    call check(.not. g%has_attr("units"), "a refused attribute is not set")
    call g%close()
  end subroutine

  function squeezed(text)
    character(*), intent(in) :: text
    character(:), allocatable :: squeezed
    integer :: i

    squeezed = ""
    do i = 1, len(text)
      if (text(i:i) > " ") squeezed = squeezed//text(i:i)
    end do
  end function

  subroutine values_come_back_in_any_kind()
    type(zarr_array) :: a
    integer(int64) :: numbers(5), big
    real(real64) :: reals(3)
    real :: missing
    logical :: flags(2)
    character(6) :: text, words(2)
    character(2) :: short

    numbers = [1, 2, 3, 4, 5]
    call a%create(store, "kinds", ZARR_INT8, [1])
    call a%put_attr("range", numbers(5:1:-2))
    call a%put_attr("big", huge(big))
    call a%put_attr("missing", nan())
    call a%put_attr("flags", [.false., .true.])
    call a%put_attr("units", "m s-1")
    call a%put_attr("words", ["west", "up  "])
    call a%get_attr("range", reals(3:1:-1)); call check(all(reals == [1, 3, 5]), "vector sections")
    call a%get_attr("big", big); call check(big == huge(big), "int64")
    call a%get_attr("missing", missing); call check(same_bits(missing, nan()), "NaN")
    call a%get_attr("flags", flags); call check(all(flags .eqv. [.false., .true.]), "logicals")
    call a%get_attr("units", text); call check(text == "m s-1", "a string")
    call a%get_attr("words", words); call check(all(words == ["west", "up  "]), "strings")
    call check(a%attr_string("units")//"|" == "m s-1|", "attr_string")

    call a%get_attr("units", short, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, 'attribute "units": a string of 5 bytes')
    call a%get_attr("words", text, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "2 strings, but room for 1")
    call a%get_attr("range", numbers, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "range")
    call a%get_attr("units", big, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_WRONG_KIND, "units")
    call a%get_attr("absent", big, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, "absent")
    call check(big == huge(big), "a failed get leaves a default alone")
    call a%close()
  end subroutine

  subroutine schemas_and_datasets_name_a_variable()
    type(zarr_schema) :: schema
    type(zarr_dataset) :: ds
    type(zarr_array) :: a
    real :: valid(2)

    call schema%create()
    call schema%add_variable("t", ZARR_FLOAT32, long_name="temperature")
    call schema%put_attr("title", "a run")
    call schema%put_attr("valid_range", [0.5, 400.0], variable="t")
    call check(schema%attr_string("long_name", variable="t") == "temperature", "a schema's attribute")
    call ds%create(store, schema, "run")
    call ds%put_attr("units", "K", variable="t ")
    call ds%get_attr("valid_range", valid, variable="t")
    call check(all(valid == [0.5, 400.0]), "from the schema to the variable")
    call check(ds%attr_string("title") == "a run", "from the schema to the dataset")
    call check(.not. ds%has_attr("units"), "the variable's attribute is not the dataset's")
    call a%open(store, "run/t")
    call check(a%attr_string("units") == "K", "a variable's attribute is its array's")
    call ds%put_attr("units", "K", variable="wind", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, "wind")
    call a%close()
    call ds%close()
    call schema%close()
  end subroutine
end module
