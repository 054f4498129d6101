! Stores, groups and arrays.
module test_arrays
  use, intrinsic :: iso_fortran_env
  use checks
  use zarr
  implicit none
  private
  public :: run_arrays

  type(zarr_store) :: store
  type(zarr_array) :: a

contains

  subroutine run_arrays()
    call store%open("memory://  ", "w  ", options="threads=2, cache_bytes = 1M,")
    call keywords_describe_the_array_with_axes_reversed()
    call start_count_and_stride_are_as_in_netcdf()
    call values_of_another_shape_are_refused()
    call indices_may_pass_32_bits()
    call arrays_grow_and_shrink()
    call groups_list_and_nodes_move()
    call a%close()
    call store%close()
    call bad_options_are_named()
    call check(scan(zarr_library_version(), ".") > 1, "the version")
  end subroutine

  ! Element (i, j, k) holds the digits ijk.
  subroutine create_cube(path, cube)
    character(*), intent(in) :: path
    integer, intent(out) :: cube(4, 3, 2)
    integer :: i, j, k

    cube = reshape([(((100*i + 10*j + k, i=1, 4), j=1, 3), k=1, 2)], shape(cube))
    call a%create(store, path, ZARR_INT32, shape(cube), chunks=[3, 2, 1])
    call a%write(cube)
  end subroutine

  subroutine keywords_describe_the_array_with_axes_reversed()
    character(8), allocatable :: names(:)
    character(2), allocatable :: short(:)
    real :: fill, corner

    call a%create(store, "deep/t  ", ZARR_FLOAT32, shape=[8, 6, 4], chunks=[4, 3, 1], shards=[8, -1, 2], &
                  codec="zstd:3  ", fill_value=-1, dimension_names=["lon ", "lat ", "time"])
    call a%open(store, "deep/t")
    call check(a%rank() == 3, "rank")
    call check(all(a%shape() == [8, 6, 4]), "shape")
    call check(all(a%chunks() == [4, 3, 1]), "chunks")
    call check(all(a%shards() == [8, 6, 2]), "shards")
    call check(a%dtype() == ZARR_FLOAT32, "dtype")
    call check(a%data_type() == "float32", "data_type")
    call check(a%format() == 3, "format")
    call check(index(a%codec(), "zstd") > 0, "codec")
    call check(index(a%metadata_json(), '"time"') < index(a%metadata_json(), '"lon"'), "time is stored first")
    call a%dimension_names(names)
    call check(all(names == ["lon ", "lat ", "time"]), "dimension names")
    call a%dimension_names(short, stat, errmsg)
    call check_failure(ZARR_OUT_OF_RANGE, "character(len=2)")
    call a%get_fill_value(fill)
    call a%read(corner, start=[8, 6, 4])
    call check(fill == -1 .and. corner == -1, "fill value")

    call a%create(store, "deep/t", ZARR_FLOAT32, [1, 1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_EXISTS, "deep/t")
    call check(.not. a%is_open(), "a failed create leaves the array closed")
    call a%create(store, "deep/t", ZARR_FLOAT32, [1, 1, 1], exist_ok=.true.)
    call check(all(a%shape() == [8, 6, 4]), "exist_ok opens")
    call a%create(store, "bad", ZARR_FLOAT32, [4, 4], chunks=[2], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "chunks")
    call a%create(store, "seconds", ZARR_STORED, [2], data_type="datetime64[s]")
    call check(a%dtype() == ZARR_DATETIME64, "a type by name")
  end subroutine

  subroutine start_count_and_stride_are_as_in_netcdf()
    type :: axis
      real :: spacing
      integer :: first
    end type
    type(axis) :: axes(3)
    integer :: cube(4, 3, 2), back(4, 3, 2), map(4, 3), part(2, 2), series(2), flat(6), one, none(0)

    call create_cube("cube", cube)
    call a%read(map, start=[1, 1, 2])
    call check(all(map == cube(:, :, 2)), "the count comes from the values")
    call a%read(one, start=[4, 2, 1])
    call check(one == 421, "a scalar")
    call a%read(series, start=[3, 2, 1], count=[1, 1, 2])
    call check(all(series == [321, 322]), "axes of length 1 may be left out")
    call a%read(flat, start=[2, 1, 1], count=[3, 1, 2])
    call check(all(flat == [211, 311, 411, 212, 312, 412]), "one axis may hold all")
    call a%read(part, start=[2, 1, 2], stride=[2, 2, 1])
    call check(all(part == cube(2::2, ::2, 2)), "stride")
    call a%read(part, start=[4, 3, 1], stride=[-3, -1, 1])
    call check(all(part == cube(4:1:-3, 3:2:-1, 1)), "negative stride")
    call a%read(part, stride=[3, -2, 2])
    call check(all(part == cube(::3, 3:1:-2, 1)), "stride alone spans the array")
    call a%read(part, count=[2, 2, 1])
    call check(all(part == cube(:2, :2, 1)), "count alone starts at 1")
    axes%first = [2, 3, 1]
    call a%read(one, start=axes%first)
    call check(one == 231, "start from a component of an array")
    call a%read(none, start=[1, 1, 1], stat=stat)
    call check(stat == 0, "no values")

    call a%write([-1, -2], start=[1, 3, 2], stride=[3, 1, 1])
    cube(::3, 3, 2) = [-1, -2]
    call a%read(back)
    call check(all(back == cube), "a strided write touches only its elements")
  end subroutine

  subroutine values_of_another_shape_are_refused()
    integer :: cube(4, 3, 2), turned(3, 4, 2), back(4, 3, 2), map(4, 3), flat(7)

    call create_cube("strict", cube)
    turned = 0
    call a%write(turned, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, &
                       "strict: the values have the shape [3, 4, 2], but the selection has [4, 3, 2]")
    call a%read(turned(:, :, 1), start=[1, 1, 1], count=[4, 3, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "the shape [3, 4]")
    call a%read(map, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "the shape [4, 3]")
    call a%read(flat, count=[2, 3, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "the shape [7]")
    call a%read(map, start=[1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "start=[1, 1] must hold 3 values")
    call a%read(map, start=[0, 0, 0], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "indices begin at 1")
    call a%read(map, stride=[1, 0, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "must not hold 0")
    call a%read(map, count=[4, 3, -1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "must not be negative")
    call a%write(turned(:, :, 1), start=[1, 1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "start 1 + count")
    call write_assumed_size(cube)
    call check_failure(ZARR_INVALID_ARGUMENT, "assumed-size")
    call a%read(back)
    call check(all(back == cube), "refused writes change nothing")
  end subroutine

  subroutine write_assumed_size(values)
    integer, intent(in) :: values(4, 3, *)

    call write_any_rank(values)
  end subroutine

  ! gfortran itself refuses an assumed-size array in a generic call, but cannot see it here.
  subroutine write_any_rank(values)
    integer, intent(in) :: values(..)

    call a%write(values, stat=stat, errmsg=errmsg)
  end subroutine

  subroutine indices_may_pass_32_bits()
    integer(int64), parameter :: long = 10_int64**10
    integer :: back(3)

    call a%create(store, "long", ZARR_INT32, [long], chunks=[100_int64], fill_value=5)
    call a%write([1, 2], start=[long - 1])
    call a%read(back, start=[long - 2], count=[3_int64])
    call check(all(back == [5, 1, 2]), "the end of a long array")
    call a%resize([2*long])
    call check(all(a%shape() == [2*long]), "a long shape")
  end subroutine

  subroutine arrays_grow_and_shrink()
    integer :: back(3, 3)
    character(3) :: words(3)

    call a%create(store, "growing", ZARR_INT32, [2, 0], chunks=[2, 2], fill_value=0)
    call a%append([1, 2])
    call a%append(reshape([3, 4, 5, 6], [2, 2]))
    call a%append([7, 8, 9], dim=1)
    call a%read(back)
    call check(all(back == reshape([1, 2, 7, 3, 4, 8, 5, 6, 9], [3, 3])), "append")
    call a%append([1, 2], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "the shape [2]")
    call a%append([1, 2, 3], dim=3, stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "no axis 3")
    call a%resize([3, 1])
    call a%resize([3, 3])
    call a%read(back)
    call check(all(back(:, 1) == [1, 2, 7]) .and. all(back(:, 2:) == 0), "resize")

    call a%create(store, "log", ZARR_STRING, [0], chunks=[2])
    call a%append("one")
    call a%append(["a ", "bc"])
    call a%read(words)
    call check(all(words == ["one", "a  ", "bc "]), "append strings")
  end subroutine

  subroutine groups_list_and_nodes_move()
    type(zarr_store) :: old
    type(zarr_group) :: root, group
    character(16), allocatable :: names(:)

    call old%open("memory://", "w")
    call root%create(old, format=2)
    call group%create(old, "ocean/top")
    call group%create(old, "ocean/top", exist_ok=.true.)
    call check(group%format() == 2, "a group has its parent's format")
    call a%create(old, "ocean/salt", ZARR_INT8, [1])
    call old%move("ocean/salt", "salt")
    call old%consolidate()
    call old%flush()
    call root%refresh()
    call root%list(names)
    call check(size(names) == 2 .and. all(names == ["ocean", "salt "]), "list")
    call root%list(names, recursive=.true.)
    call check(size(names) == 3 .and. names(2) == "ocean/top", "recursive list")
    call check(old%node_kind("salt") == ZARR_KIND_ARRAY, "kind of an array")
    call old%delete("salt")
    call check(old%node_kind("salt") == ZARR_KIND_ABSENT, "delete")
    call group%open(old, "nowhere", stat, errmsg)
    call check_failure(ZARR_NOT_FOUND, "nowhere")
    call a%close()
    call root%close()
    call old%close()
  end subroutine

  subroutine bad_options_are_named()
    call store%open("memory://", "w", options="thread=2", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, '"threads"')
    call store%open("memory://", "w", options="threads=1,fsync", stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, " is not like key=value")
  end subroutine
end module
