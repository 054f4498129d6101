! Schemas, datasets, steps, labels and dates.
module test_datasets
  use, intrinsic :: iso_fortran_env
  use checks
  use zarr
  implicit none
  private
  public :: run_datasets

  character(*), parameter :: days = "days since 2000-01-01"
  character(4), parameter :: grid(3) = ["lon ", "lat ", "time"]
  type(zarr_store) :: store
  type(zarr_schema) :: schema
  type(zarr_dataset) :: ds

contains

  subroutine run_datasets()
    call a_run_resumes_and_truncates("")
    call a_run_resumes_and_truncates("write_buffer_bytes=1M, background_bytes=1M")
    call a_dataset_describes_itself()
    call positions_cover_the_first_dimensions()
    call labels_select()
    call variables_are_added_and_packed()
    call datasets_are_appended()
    call a_transposed_coordinate_is_refused()
    call dates_convert()
    call ds%close()
    call schema%close()
    call store%close()
  end subroutine

  ! Element (i, j) of step k holds the digits ijk, but for one NaN.
  function field(step)
    integer, intent(in) :: step
    real :: field(3, 2)
    integer :: i, j

    field = reshape([((100.0*i + 10*j + step, i=1, 3), j=1, 2)], [3, 2])
    field(1, 2) = nan()
  end function

  subroutine start_run(steps, options)
    integer, intent(in) :: steps
    character(*), intent(in), optional :: options
    integer :: step

    call store%open("memory://", "w", options)
    call schema%create()
    call schema%add_axis("lon", [0.1d0, 0.2d0, 0.3d0], chunk=2)
    call schema%add_axis("lat", [45, -45])
    call schema%add_dimension("time", ZARR_GROWING, chunk=2_int64)
    call schema%add_time("time", days, "noleap")
    call schema%add_variable("t", ZARR_FLOAT32, grid, units="K")
    call schema%add_variable("u", ZARR_FLOAT64, grid)
    call ds%open_or_create(store, schema)
    do step = 1, steps
      call ds%begin_step(time=step - 0.5d0)
      call ds%write("t", field(step))
      call ds%write("u ", 2*field(step))
      call ds%commit()
    end do
  end subroutine

  subroutine a_run_resumes_and_truncates(options)
    character(*), intent(in) :: options
    real :: all_steps(3, 2, 8)
    real(real64) :: times(8)
    character(19) :: date
    integer :: step

    call start_run(3, options)
    call ds%begin_step(time=3.5)
    call check(ds%steps() == 3, "an open step does not count")
    call ds%close(stat, errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "commit")
    call ds%open_or_create(store, schema)
    call check(ds%steps() == 3, "resuming")
    call ds%truncate(2)
    call ds%begin_step(time=3)
    call ds%write("t", field(3))
    call ds%begin_step(date="2000-03-01 12:00  ")
    call ds%write("t", field(4))
    call ds%begin_steps([60_int64, 61_int64])
    call ds%write("t", reshape([field(5), field(6)], [3, 2, 2]))
    call ds%begin_steps(dates=["2001-01-01", "2001-01-02"])
    call ds%write("t", reshape([field(7), field(8)], [3, 2, 2]))
    call ds%commit()
    call ds%read("time", times)
    call check(all(times == [0.5d0, 1.5d0, 3d0, 59.5d0, 60d0, 61d0, 365d0, 366d0]), "the times")
    call ds%read("time", date, start=[4])
    call check(date == "2000-03-01T12:00:00", "a time as a date")
    call ds%read("t", all_steps)
    call check(all([(same_bits(all_steps(:, :, step), field(step)), step=1, 8)]), "the steps")

    call ds%begin_step(time=1.0, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "time")
    call ds%begin_step(time=400, date="2002", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "not both")
    call ds%truncate(1.5, stat, errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "steps must be an integer")
    call check(ds%steps() == 8, "refused calls change nothing")
  end subroutine

  subroutine a_dataset_describes_itself()
    type(zarr_array) :: a
    character(8), allocatable :: names(:)
    integer :: length
    integer(int64) :: chunk
    logical :: grows

    call start_run(3)
    call ds%open(store)
    call ds%refresh()
    call ds%dimension_names(names)
    call check(all(names == ["lat ", "lon ", "time"]), "dimensions")
    call ds%dimension_names(names, variable="t")
    call check(all(names == grid), "a variable's dimensions")
    call ds%coordinate_names(names)
    call check(size(names) == 3 .and. names(1) == "lat", "coordinates")
    call ds%variable_names(names)
    call check(all(names == ["t", "u"]), "variables")
    call ds%inquire_dimension("lon", length, chunk, grows)
    call check(length == 3 .and. chunk == 2 .and. .not. grows, "a fixed dimension")
    call ds%inquire_dimension("time", grows=grows)
    call check(grows, "the growing dimension")
    call check(all(ds%shape("t") == [3, 2, 3]), "shape")
    call ds%open_array("u", a)
    call check(a%dtype() == ZARR_FLOAT64, "a variable as an array")
    call a%close()

    call schema%create(json='{"dimensions": {"n": 5000000000},'// &
                       ' "variables": {"v": {"type": "int8", "dimensions": ["n"]}}}')
    call ds%create(store, schema, "json")
    call ds%inquire_dimension("n", chunk)
    call check(chunk == 5000000000_int64, "a schema from JSON")
    call ds%inquire_dimension("n", length, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, "needs integer(int64)")
  end subroutine

  subroutine positions_cover_the_first_dimensions()
    real :: expected(3, 2), map(3, 2), series(2), corners(2)

    call start_run(1)
    expected = field(2)
    call ds%begin_step(time=2)
    call ds%write("t", expected(:1, :), start=[1, 1])
    call ds%write("t", expected(2:, :), start=[2_int64, 1_int64])
    call ds%write("u", transpose(expected), stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "but must have (lon: ")
    call ds%commit()
    call ds%read("t", map, start=[1, 1, 2])
    call check(all(same_bits(map, expected)), "a step in tiles")
    call ds%read("t", series, start=[3, 2], count=[1, 1])
    call check(all(series == [321, 322]), "the other dimensions are taken whole")
    call ds%read("t", corners, start=[3, 1, 1], stride=[-2, 1, 1])
    call check(all(corners == [311, 111]), "stride")
    call ds%write("t", 0, start=[2, 1, 1])
    call ds%read("t", series, start=[2, 1], count=[1, 1])
    call check(all(series == [0, 212]), "a write into a committed step")
    call ds%read("t", map, start=[1, 1, 1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "must hold 3 values")
    call ds%read("wind", map, start=[1, 1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, "wind")
  end subroutine

  subroutine labels_select()
    type(zarr_labels) :: at, copy
    real :: pair(2), square(2, 2), one

    call start_run(3)
    call at%set("lat", 45)
    call at%set("lon", [0.3, 0.1])
    call at%set("time", "2000-01-02 12:00")
    call ds%read("t", pair, labels=at)
    call check(all(pair == [312, 112]), "lists, in the order asked for")
    call check(all(ds%positions("lon", at) == [3, 1]), "positions")
    copy = at
    call copy%set("variable", ["u", "t"])
    call ds%read("", square, labels=copy)
    call check(all(square == reshape([624, 224, 312, 112], [2, 2])), "several variables")
    call check(all(ds%shape("", copy) == [2, 1, 1, 2]), "the shape of several variables")

    call at%set_range("lon", 0.2, 0.1)
    call at%set_range("time", "2000-01-02", "2000-02")
    call ds%read("t", square, labels=at)
    call check(all(square == reshape([212, 112, 213, 113], [2, 2])), "ranges, with default reals as ends")
    call ds%read("t", pair, start=[1], labels=at, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, '"lon" is selected both')

    call at%clear()
    call at%set("lat", -40, nearest=.true.)
    call at%set_positions("time", 3, count=2, stride=-2)
    call ds%write("t", [-3, -1], start=[2], count=[1], labels=at)
    call ds%read("t", one, start=[2, 2, 3])
    call check(one == -3, "a write by nearest label and position")
    call at%set("lat", -40, tolerance=1)
    call ds%read("t", square, labels=at, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_NOT_FOUND, "-40")
    call at%set_range("lat", "south", 45)
    call ds%read("t", square, labels=at, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, 'lat: its labels are numbers without units of time')
    call at%set_range("lat", nan(), 45)
    call ds%read("t", square, labels=at, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "NaN")
  end subroutine

  subroutine variables_are_added_and_packed()
    type(zarr_array) :: a
    real :: back(3)
    logical :: land(3)
    character(5) :: names(3, 2), names_back(3, 2)

    call start_run(1)
    call schema%create()
    call schema%add_group("ocean")
    call schema%add_variable("ocean/depth", ZARR_INT16, ["lon"])
    call schema%put_attr("scale_factor", 0.5, variable="ocean/depth")
    call schema%set_missing_value("ocean/depth", -99)
    call schema%set_chunks("ocean/depth", [1])
    call schema%set_shards("ocean/depth", [3])
    call schema%set_codec("ocean", "gzip")
    call schema%add_variable("land", ZARR_BOOL, ["lon"])
    call schema%set_values("land", [.true., .false., .true.])
    call schema%add_variable("name", ZARR_STRING, grid(:2))
    call schema%add_variable("visits", ZARR_INT32, ["lon"])
    call schema%set_fill_value("visits", 7)
    call ds%add(schema)

    call ds%write("ocean/depth", [1.5, nan(), 0.0])
    call ds%read("ocean/depth", back)
    call check(all(same_bits(back, [1.5, nan(), 0.0])), "unpacked")
    call ds%read("ocean/depth", back, raw=.true.)
    call check(all(back == [3, -99, 0]), "raw")
    call ds%open_array("ocean/depth", a)
    call check(all([a%chunks(), a%shards()] == [1, 3]), "a variable's own chunks and shards")
    call check(index(a%codec(), "gzip") > 0, "a group's codec")
    call a%close()
    call ds%read("land", land)
    call check(all(land .eqv. [.true., .false., .true.]), "logicals")
    names = reshape(["a ", "b ", "c ", "d ", "e ", "fg"], [3, 2])
    call ds%write("name", names)
    call ds%read("name", names_back)
    call check(all(names_back == names), "strings")
    call ds%write("name", transpose(names), stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "shape")

    call ds%write("visits", [1, 2, 3])
    call ds%add(schema, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_EXISTS, "already")
    call ds%add(schema, replace=.true.)
    call ds%read("visits", back)
    call check(all(back == 7), "a replaced variable holds its fill value")
  end subroutine

  subroutine datasets_are_appended()
    type(zarr_dataset) :: later
    integer :: counts(3)

    call store%open("memory://", "w")
    call schema%create(format=2)
    call schema%add_dimension("record", ZARR_GROWING)
    call schema%add_variable("n", ZARR_INT32, ["record"])
    call ds%create(store, schema, "first")
    call later%create(store, schema, "later")
    call ds%set_growing("record")
    call ds%begin_step()
    call ds%write("n", 1)
    call ds%commit()
    call later%begin_steps(count=2)
    call later%write("n", [2, 3])
    call later%commit()
    call ds%append(later)
    call ds%read("n", counts)
    call check(all(counts == [1, 2, 3]), "steps without labels, appended")
    call later%close()
  end subroutine

  subroutine a_transposed_coordinate_is_refused()
    call store%open("memory://", "w")
    call schema%create()
    call schema%add_dimension("x", 3)
    call schema%add_dimension("y", 2)
    call schema%add_coordinate("lat", ZARR_FLOAT32, ["x", "y"])
    call schema%set_values("lat", transpose(field(1)), stat, errmsg)
    if (stat == 0) call ds%create(store, schema, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "shape")
  end subroutine

  subroutine dates_convert()
    call check(zarr_time("2000-03-01 06:00 ", days) == 60.25d0, "the standard calendar")
    call check(zarr_time([2000, 3], days, "noleap  ") == 59, "parts of a date")
    call check(zarr_date(59.5, days, "360_day") == "2000-02-30T12:00:00", "a date")
    call check(all(zarr_date_parts_of(3661, "seconds since 1999-12-31") == [1999, 12, 31, 1, 1, 1, 0]), "to parts")
    call check(zarr_time([2001, 2, 29], days, stat=stat, errmsg=errmsg) == 0, "no time")
    call check_failure(ZARR_INVALID_ARGUMENT, "29")
    call check(zarr_date(nan(), days, stat=stat, errmsg=errmsg) == "", "no date")
    call check_failure(ZARR_OUT_OF_RANGE, "not a date")
  end subroutine
end module
