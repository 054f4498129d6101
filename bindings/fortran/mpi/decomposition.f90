! Which elements this rank holds, as a part for the C API.
module zarr_mpi_decomposition_mod
  use zarr_mpi_c_api_mod
  use zarr_prelude_mod
  implicit none
  private

  ! An axis of an array or variable, and what of it is meant unless the caller says otherwise.
  type, public :: zarr_axis
    character(:), allocatable :: name
    integer(int64) :: start = 1, count = 0
  end type

  type :: index_list
    character(:), allocatable :: name
    integer(int64), allocatable :: indices(:)
  end type

  ! What stays the same from call to call. Axes are known by their names.
  type, public :: zarr_decomposition
    private
    type(index_list), allocatable :: lists(:)
    type(zarr_axis), allocatable :: block_axes(:)
    integer(int64), allocatable :: block_start(:, :), block_count(:, :)
  contains
    procedure :: set_indices, set_blocks, goes_by_names, new_part
  end type

contains

  subroutine set_indices(self, name, indices)
    class(zarr_decomposition), intent(inout) :: self
    character(*), intent(in) :: name
    integer(int64), intent(in) :: indices(:)
    type(index_list), allocatable :: longer(:)
    integer :: at

    if (.not. allocated(self%lists)) allocate (self%lists(0))
    at = find_list(self, name)
    if (at == 0) then
      at = size(self%lists) + 1
      allocate (longer(at))
      longer(:at - 1) = self%lists
      call move_alloc(longer, self%lists)
    end if
    self%lists(at)%name = trim(name)
    self%lists(at)%indices = indices
  end subroutine

  subroutine set_blocks(self, names, start, count)
    class(zarr_decomposition), intent(inout) :: self
    character(*), intent(in) :: names(:)
    integer, intent(in) :: start(:, :), count(:, :)
    integer :: axis

    if (allocated(self%block_axes)) deallocate (self%block_axes)
    allocate (self%block_axes(size(names)))
    do axis = 1, size(names)
      self%block_axes(axis)%name = trim(names(axis))
    end do
    self%block_start = start
    self%block_count = count
  end subroutine

  logical function goes_by_names(self)
    class(zarr_decomposition), intent(in) :: self

    goes_by_names = allocated(self%lists) .or. allocated(self%block_axes)
  end function

  integer function find_list(self, name) result(at)
    class(zarr_decomposition), intent(in) :: self
    character(*), intent(in) :: name

    at = 0
    if (.not. allocated(self%lists)) return
    do at = size(self%lists), 1, -1
      if (self%lists(at)%name == name) return
    end do
  end function

  logical function has_blocks(self, axes)
    class(zarr_decomposition), intent(in) :: self
    type(zarr_axis), intent(in) :: axes(:)
    integer :: axis

    has_blocks = allocated(self%block_axes)
    if (has_blocks) has_blocks = size(self%block_axes) <= size(axes)
    if (has_blocks) has_blocks = all([(self%block_axes(axis)%name == axes(axis)%name, axis=1, size(self%block_axes))])
  end function

  ! `box` covers the first axes. A rank without values holds nothing, whatever its box. Free `part` in any case.
  subroutine new_part(self, axes, memory, box, name, part, outcome)
    class(zarr_decomposition), intent(in) :: self
    type(zarr_axis), intent(in) :: axes(:)
    type(zarr_buffer), intent(in) :: memory
    type(zarr_box), intent(in) :: box
    character(*), intent(in) :: name
    type(c_ptr), intent(out) :: part
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_buffer) :: one
    integer :: number, given

    call outcome%check(zarr_mpi_part_new(size(axes, kind=c_int32_t), part))
    if (.not. outcome%ok() .or. memory%count == 0) return
    if (box_rank(box) > 0 .or. .not. has_blocks(self, axes)) then
      call add_box(self, axes, memory, box, name, part, outcome)
      return
    end if

    given = size(self%block_axes)
    if (size(self%block_start, 1) /= given .or. any(shape(self%block_count) /= shape(self%block_start))) then
      call outcome%refuse(name//": set_blocks needs start and count of the shape (axes, blocks)")
    else if (memory%rank <= given .or. memory%shape(1) /= size(self%block_start, 2)) then
      call outcome%refuse(name//": the values have the shape "//listed(fortran_shape(memory))//", but their last "// &
                          "axis must count the "//decimal(size(self%block_start, 2, int64))//" blocks")
    end if
    one = memory
    one%rank = memory%rank - 1
    one%stride_bytes = eoshift(memory%stride_bytes, 1)
    do number = 1, size(self%block_start, 2)
      if (.not. outcome%ok()) exit
      one%shape = eoshift(memory%shape, 1)
      associate (room => one%shape(one%rank:one%rank + 1 - given:-1))
        room = min(room, self%block_count(:, number))
      end associate
      one%count = product(one%shape(:one%rank))
      one%offset_bytes = memory%offset_bytes + (number - 1)*memory%stride_bytes(1)
      call add_box(self, axes, one, block_box(self, number), name, part, outcome)
    end do
  end subroutine

  type(zarr_box) function block_box(self, number) result(box)
    class(zarr_decomposition), intent(in) :: self
    integer, intent(in) :: number

    allocate (box%start, source=self%block_start(:, number))
    allocate (box%count, source=self%block_count(:, number))
  end function

  subroutine add_box(self, axes, memory, box, name, part, outcome)
    class(zarr_decomposition), intent(in) :: self
    type(zarr_axis), intent(in) :: axes(:)
    type(zarr_buffer), intent(in) :: memory
    type(zarr_box), intent(in) :: box
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: part
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64) :: start(size(axes)), count(size(axes)), stride(size(axes)), i
    integer(int64), allocatable :: stride_bytes(:)
    integer(c_int32_t) :: rank, axis
    integer :: given, list(size(axes))
    type(zarr_box) :: full

    rank = size(axes, kind=c_int32_t)
    given = min(box_rank(box), size(axes))
    start = axes%start
    count = axes%count
    stride = 1
    call complete_box(box, count(:given), memory, name, full, outcome)
    if (.not. outcome%ok()) return
    start(:given) = full%start
    count(:given) = full%count
    stride(:given) = full%stride
    do axis = 1, rank
      list(axis) = find_list(self, axes(axis)%name)
      if (list(axis) == 0) cycle
      if (start(axis) /= 1 .or. stride(axis) /= 1) then
        call outcome%refuse(name//': "'//axes(axis)%name//'" has a list of indices, so its start and stride must be 1')
      end if
      count(axis) = size(self%lists(list(axis))%indices)
    end do
    call lay_over(memory, count, name, stride_bytes, outcome)
    if (.not. outcome%ok()) return

    call outcome%check(zarr_mpi_part_add_box(part, reversed(start - 1), reversed(count)))
    call outcome%check(zarr_mpi_part_set_memory_strides(part, rank, stride_bytes, memory%offset_bytes))
    do axis = 1, rank
      if (list(axis) /= 0) then
        call set_list(self%lists(list(axis))%indices - 1)
      else if (stride(axis) /= 1) then
        call set_list([(start(axis) - 1 + i*stride(axis), i=0, count(axis) - 1)])
      end if
    end do

  contains

    subroutine set_list(indices)
      integer(int64), intent(in) :: indices(:)

      call outcome%check(zarr_mpi_part_set_indices(part, rank - axis, size(indices, kind=c_size_t), indices))
    end subroutine
  end subroutine
end module
