! Copies an array or a hierarchy, perhaps into other chunks, codecs or another format.
module zarr_copier_mod
  use zarr_prelude_mod
  use zarr_store_mod
  implicit none
  private

  type, extends(zarr_handle), public :: zarr_copier
  contains
    include "copier_bindings.inc"
    procedure :: create, plan, run
    procedure, nopass :: noun, release
  end type

contains

  include "copier_procedures.inc"
  include "generated/zarr_copier.inc"

  ! `source` and `target` are each a zarr_store or a URL. The settings are those of zarr_copy_set().
  subroutine create(self, source, target, source_path, target_path, variables, codec, keep_bits, format, &
                    keep_shards, if_exists, resume, max_memory, temporary, metadata_only, stat, errmsg, &
                    select, append)
    class(zarr_copier), intent(inout) :: self
    class(*), intent(in) :: source, target
    character(*), intent(in), optional :: source_path, target_path, variables(:)
    character(*), intent(in), optional :: codec, if_exists, max_memory, temporary, select
    integer, intent(in), optional :: keep_bits, format
    logical, intent(in), optional :: keep_shards, resume, metadata_only, append
    include "stat_errmsg_outcome.inc"
    type(c_ptr) :: copy
    integer :: i

    call close_handle(self, outcome)
    call new_copy(source, source_path, copy, outcome)
    call set_target(copy, target, target_path, outcome)
    if (present(variables)) then
      do i = 1, size(variables)
        call outcome%check(zarr_copy_add_variable(copy, c_text(variables(i))))
      end do
      if (size(variables) == 0) call outcome%refuse("variables is empty; leave it out to copy all")
    end if
    call set("select", select)
    call set("codec", codec)
    call set("if_exists", if_exists)
    call set("max_memory", max_memory)
    call set("temporary", temporary)
    if (present(keep_bits)) call set("keep_bits", decimal(int(keep_bits, int64)))
    if (present(format)) call set("format", decimal(int(format, int64)))
    call set_flag("keep_shards", keep_shards)
    call set_flag("resume", resume)
    call set_flag("append", append)
    call set_flag("metadata_only", metadata_only)
    call take_over(self, copy, outcome)
    call outcome%report(stat, errmsg)

  contains

    subroutine set(key, value)
      character(*), intent(in) :: key
      character(*), intent(in), optional :: value

      if (present(value)) call outcome%check(zarr_copy_set(copy, c_text(key), c_text(value)))
    end subroutine

    subroutine set_flag(key, value)
      character(*), intent(in) :: key
      logical, intent(in), optional :: value

      if (present(value)) call set(key, merge("true ", "false", value))
    end subroutine
  end subroutine

  subroutine new_copy(source, path, copy, outcome)
    class(*), intent(in) :: source
    character(*), intent(in), optional :: path
    type(c_ptr), intent(out) :: copy
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: c_path
    type(c_ptr) :: store

    copy = c_null_ptr
    call to_c_text(path, c_path)
    select type (source)
    class is (zarr_store)
      call require_open(source, outcome)
      call outcome%check(zarr_copy_new(source%c_handle(), c_path, copy))
    type is (character(*))
      call outcome%check(zarr_store_open(c_text(source), c_text("r"), c_null_ptr, store))
      call outcome%check(zarr_copy_new(store, c_path, copy))
      call outcome%check(zarr_store_close(store)) ! the copy keeps it alive
    class default
      call outcome%refuse("the source must be a zarr_store or a URL")
    end select
  end subroutine

  subroutine set_target(copy, target, path, outcome)
    type(c_ptr), intent(in) :: copy
    class(*), intent(in) :: target
    character(*), intent(in), optional :: path
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: c_path

    call to_c_text(path, c_path)
    select type (target)
    class is (zarr_store)
      call require_open(target, outcome)
      call outcome%check(zarr_copy_set_target(copy, target%c_handle(), c_path))
    type is (character(*))
      call outcome%check(zarr_copy_set_target_url(copy, c_text(target), c_null_ptr, c_path))
    class default
      call outcome%refuse("the target must be a zarr_store or a URL")
    end select
  end subroutine

  subroutine require_one_each(numbers, argument, dimensions, outcome)
    integer(int64), intent(in) :: numbers(:)
    character(*), intent(in) :: argument, dimensions(:)
    type(zarr_outcome), intent(inout) :: outcome

    if (size(numbers) == size(dimensions)) return
    call outcome%refuse(argument//"="//listed(numbers)//" must hold "//decimal(size(dimensions, kind=int64))// &
                        " values, one for each of the dimensions")
  end subroutine

  subroutine give_lengths(self, argument, lengths, dimensions, by_position, by_name, stat, errmsg)
    class(zarr_copier), intent(in) :: self
    character(*), intent(in) :: argument
    integer(int64), intent(in) :: lengths(:)
    character(*), intent(in), optional :: dimensions(:)
    procedure(zarr_copy_set_chunks) :: by_position
    procedure(zarr_copy_set_dimension_chunk) :: by_name
    include "stat_errmsg_outcome.inc"
    integer :: i

    call require_open(self, outcome)
    if (present(dimensions)) then
      call require_one_each(lengths, argument, dimensions, outcome)
      do i = 1, size(dimensions)
        if (outcome%ok()) call outcome%check(by_name(self%c_handle(), c_text(dimensions(i)), lengths(i)))
      end do
    else
      call outcome%check(by_position(self%c_handle(), size(lengths, kind=c_int32_t), reversed(lengths)))
    end if
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine give_region(self, box, dimensions, outcome)
    class(zarr_copier), intent(in) :: self
    type(zarr_box), intent(in) :: box
    character(*), intent(in), optional :: dimensions(:)
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64) :: first(size(box%start)), past(size(box%start))
    integer :: i

    call require_open(self, outcome)
    if (any(box%start < 1)) call outcome%refuse("start="//listed(box%start)//", but indices begin at 1")
    if (present(dimensions)) call require_one_each(box%start, "start", dimensions, outcome)
    if (allocated(box%count)) then
      if (size(box%count) /= size(first)) call outcome%refuse("start and count differ in length")
      if (any(box%count < -1)) call outcome%refuse("count="//listed(box%count)//" must not be below -1")
    end if
    if (.not. outcome%ok()) return

    first = box%start - 1
    past = huge(past)
    if (allocated(box%count)) where (box%count >= 0) past = first + min(box%count, past - first)
    if (present(dimensions)) then
      do i = 1, size(dimensions)
        call outcome%check(zarr_copy_set_dimension_region(self%c_handle(), c_text(dimensions(i)), first(i), past(i)))
      end do
    else
      call outcome%check(zarr_copy_set_region(self%c_handle(), size(first, kind=c_int32_t), reversed(first), &
                                              reversed(past)))
    end if
  end subroutine

  ! Checks the copy, changes nothing, and describes what a run would do.
  function plan(self, stat, errmsg) result(text)
    class(zarr_copier), intent(in) :: self
    include "stat_errmsg_outcome.inc"
    character(:), allocatable :: text
    type(c_ptr) :: pointer

    call require_open(self, outcome)
    call outcome%check(zarr_copy_plan(self%c_handle(), pointer))
    call take_text(pointer, text)
    call reverse_shapes(text(index(text, new_line("a")) + 1:))
    call outcome%report(stat, errmsg)
  end function

  ! Turns each list such as "(1, 18, 36)" round.
  subroutine reverse_shapes(text)
    character(*), intent(inout) :: text
    character(:), allocatable :: rest
    integer :: first, past, at, comma

    do first = 2, len(text)
      if (text(first - 1:first - 1) /= "(") cycle
      past = first + verify(text(first:), "0123456789, ") - 1
      if (past <= first) cycle
      if (text(past:past) /= ")") cycle
      rest = text(first:past - 1)
      at = first
      do
        comma = index(rest, ", ", back=.true.)
        if (comma == 0) exit
        text(at:at + len(rest) - comma) = rest(comma + 2:)//", "
        at = at + len(rest) - comma + 1
        rest = rest(:comma - 1)
      end do
      text(at:past - 1) = rest
    end do
  end subroutine

  subroutine run(self, stat, errmsg)
    class(zarr_copier), intent(in) :: self
    include "stat_errmsg_outcome.inc"

    call require_open(self, outcome)
    call outcome%check(zarr_copy_run(self%c_handle()))
    call outcome%report(stat, errmsg)
  end subroutine
end module
