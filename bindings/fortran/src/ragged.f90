! Ragged arrays: rows of varying length, with one or several fields. Rows count from 1.
module zarr_ragged_mod
  use zarr_attributes_mod
  use zarr_builder_mod
  use zarr_prelude_mod
  use zarr_rows_mod
  use zarr_store_mod
  implicit none
  private

  type, extends(zarr_attributed), public :: zarr_ragged
  contains
    include "ragged_bindings.inc"
    procedure :: create, open, refresh, truncate, field_names, dtype, find_attrs
    procedure :: rows => row_count, lengths => row_lengths
    procedure, nopass :: noun, release
  end type

  ! In C's terms.
  type :: row_range
    character(:), allocatable :: field
    integer(int64) :: first = 0, count = 0
    integer(int64), allocatable :: offsets(:)
  end type

contains

  include "ragged_procedures.inc"
  include "generated/zarr_ragged.inc"

  ! One field needs no name. `chunk` and `shard` count values, not rows.
  subroutine create(self, store, path, dtypes, fields, chunk, shard, codec, format, stat, errmsg)
    class(zarr_ragged), intent(inout) :: self
    class(zarr_store), intent(in) :: store
    character(*), intent(in) :: path
    integer, intent(in) :: dtypes(:)
    character(*), intent(in), optional :: fields(:), codec
    class(*), intent(in), optional :: chunk, shard
    integer, intent(in), optional :: format
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: c_path
    integer(int64), allocatable :: shape(:), chunks(:), shards(:)
    type(c_list), target :: names
    type(c_ptr) :: ragged, like

    call begin_open(self, store, path, c_path, ragged, outcome)
    call to_vector(chunk, "chunk", chunks)
    call to_vector(shard, "shard", shards)
    if (present(shard) .and. .not. present(chunk)) call outcome%refuse(trim(path)//": shard= needs chunk= too")
    ! A builder of rank 0 leaves the chunks to the library.
    allocate (shape(merge(1, 0, present(chunk))), source=0_int64)
    call new_builder(like, outcome, ZARR_FLOAT64, shape, chunks, shards, codec, format=format)
    if (present(fields)) then
      call to_c_list(fields, names)
      if (size(fields) /= size(dtypes)) call outcome%refuse(trim(path)//": fields= must have one name for each type")
    end if
    if (outcome%ok()) call outcome%check(zarr_ragged_create(store%c_handle(), c_path, size(dtypes, kind=c_size_t), &
                                                            names%pointers, int(dtypes, c_int32_t), like, ragged))
    call zarr_builder_free(like)
    call take_over(self, ragged, outcome)
    call outcome%report(stat, errmsg)

  contains

    subroutine to_vector(length, argument, vector)
      class(*), intent(in), optional :: length
      character(*), intent(in) :: argument
      integer(int64), allocatable, intent(out) :: vector(:)

      if (.not. present(length)) return
      allocate (vector(1), source=0_int64)
      call get_integer(length, argument, vector(1), outcome)
    end subroutine
  end subroutine

  ! The number of values in each row that read would give.
  function row_lengths(self, start, count, field, stat, errmsg) result(lengths)
    class(zarr_ragged), intent(in) :: self
    class(*), intent(in), optional :: start, count
    character(*), intent(in), optional :: field
    include "stat_errmsg_outcome.inc"
    integer(int64), allocatable :: lengths(:)
    type(row_range) :: found

    call find_rows(self, start, count, field, found, outcome)
    allocate (lengths, source=found%offsets(2:) - found%offsets(:found%count))
    call outcome%report(stat, errmsg)
  end function

  ! `start` alone is one row, and with neither it is all. After a failure there are no rows.
  subroutine find_rows(self, start, count, field, found, outcome)
    class(zarr_ragged), intent(in) :: self
    class(*), intent(in), optional :: start, count
    character(*), intent(in), optional :: field
    type(row_range), intent(out) :: found
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64) :: rows, first
    integer :: failed

    call to_c_text(field, found%field)
    call require_open(self, outcome)
    call outcome%check(zarr_ragged_rows(self%c_handle(), rows))
    if (.not. outcome%ok()) rows = 0
    first = 1
    found%count = merge(1_int64, rows, present(start))
    call get_integer(start, "start", first, outcome)
    call get_integer(count, "count", found%count, outcome)
    if (first < 1 .or. found%count < 0 .or. found%count > rows - max(first, 1_int64) + 1) then
      call outcome%refuse("start="//decimal(first)//" and count="//decimal(found%count)//" leave the rows 1 to "// &
                          decimal(rows)//" of the ragged array")
    end if
    if (outcome%ok()) then
      found%first = first - 1
      allocate (found%offsets(found%count + 1), stat=failed)
      if (failed /= 0) call outcome%fail(ZARR_NO_MEMORY, "out of memory")
    end if
    if (outcome%ok()) then
      call outcome%check(zarr_ragged_offsets(self%c_handle(), found%field, found%first, found%count, found%offsets))
    end if
    if (outcome%ok()) return
    found%count = 0
    if (allocated(found%offsets)) deallocate (found%offsets)
    allocate (found%offsets(1), source=0_int64)
  end subroutine

  subroutine read_rows(self, found, buffer, outcome)
    class(zarr_ragged), intent(in) :: self
    type(row_range), intent(in) :: found
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_buffer) :: memory
    type(zarr_copy), target :: copy

    call stage(buffer, .false., copy, memory, outcome)
    if (outcome%ok()) call outcome%check(zarr_ragged_read(self%c_handle(), found%field, found%first, found%count, &
                                                          memory%dtype, memory%lowest, memory%bytes))
    call unstage(copy, buffer, outcome)
  end subroutine
end module
