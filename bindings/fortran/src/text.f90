! Text between Fortran's blank-padded strings and C's.
!
! Functions here compute the length of their result beforehand: gfortran keeps a deferred length in a
! static variable, which threads would share.
module zarr_text_mod
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  implicit none
  private
  public :: c_text, to_c_text, from_c_text, from_c_bytes, c_list, decimal, listed
  public :: to_c_list, to_reversed_c_list, padded_to_c_list

  ! Strings as C takes them. The pointers lead into `text`, so a list needs TARGET and is never copied.
  type :: c_list
    character(kind=c_char), allocatable :: text(:)
    type(c_ptr), allocatable :: pointers(:)
  end type

  interface
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  pure function c_text(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1) :: c_text

    c_text = trim(text)//c_null_char
  end function

  ! As c_text, with "" for an absent argument.
  subroutine to_c_text(text, terminated)
    character(*), intent(in), optional :: text
    character(:), allocatable, intent(out) :: terminated

    terminated = c_null_char
    if (present(text)) terminated = c_text(text)
  end subroutine

  subroutine from_c_text(pointer, text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: text

    text = ""
    if (c_associated(pointer)) call from_c_bytes(pointer, strlen(pointer), text)
  end subroutine

  subroutine from_c_bytes(pointer, length, text)
    type(c_ptr), intent(in) :: pointer
    integer(c_size_t), intent(in) :: length
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: bytes(:)
    integer(c_size_t) :: i

    allocate (character(length) :: text)
    if (length == 0) return
    call c_f_pointer(pointer, bytes, [length])
    do i = 1, length
      text(i:i) = bytes(i)
    end do
  end subroutine

  subroutine to_c_list(texts, list)
    character(*), intent(in) :: texts(:)
    type(c_list), intent(out), target :: list
    character(:), allocatable :: padded
    integer(c_size_t) :: i, width

    width = len(texts)
    allocate (character(width*size(texts)) :: padded)
    do i = 1, size(texts)
      padded((i - 1)*width + 1:i*width) = texts(i)
    end do
    call padded_to_c_list(padded, size(texts, kind=c_size_t), list)
  end subroutine

  ! For the names of axes, which may be absent for a scalar.
  subroutine to_reversed_c_list(texts, list)
    character(*), intent(in), optional :: texts(:)
    type(c_list), intent(out), target :: list

    if (present(texts)) then
      call to_c_list(texts(size(texts):1:-1), list)
    else
      call padded_to_c_list("", 0_c_size_t, list)
    end if
  end subroutine

  ! `padded` holds `count` strings of one length.
  subroutine padded_to_c_list(padded, count, list)
    character(*), intent(in) :: padded
    integer(c_size_t), intent(in) :: count
    type(c_list), intent(out), target :: list
    integer(c_size_t) :: i, j, width

    width = len(padded, c_size_t)/max(count, 1_c_size_t)
    allocate (list%text(count*(width + 1)), list%pointers(count))
    list%text(:) = c_null_char
    do i = 0, count - 1
      do j = 1, len_trim(padded(i*width + 1:(i + 1)*width))
        list%text(i*(width + 1) + j) = padded(i*width + j:i*width + j)
      end do
      list%pointers(i + 1) = c_loc(list%text(i*(width + 1) + 1))
    end do
  end subroutine

  ! No internal write: the caller may be in the middle of a PRINT.
  pure function padded_decimal(number) result(text)
    integer(int64), intent(in) :: number
    character(20) :: text
    integer(int64) :: rest

    text = ""
    rest = number
    do
      text = achar(iachar("0") + abs(mod(rest, 10_int64)))//text(:19)
      rest = rest/10
      if (rest == 0) exit
    end do
    if (number < 0) text = "-"//text(:19)
  end function

  pure function decimal(number)
    integer(int64), intent(in) :: number
    character(len_trim(padded_decimal(number))) :: decimal

    decimal = padded_decimal(number)
  end function

  pure function padded_list(numbers) result(text)
    integer(int64), intent(in) :: numbers(:)
    character(22*size(numbers) + 2) :: text
    integer :: i

    text = "["
    do i = 1, size(numbers)
      if (i == 1) text = "["//decimal(numbers(i))
      if (i > 1) text = trim(text)//", "//decimal(numbers(i))
    end do
    text = trim(text)//"]"
  end function

  ! Such as "[360, 180]".
  pure function listed(numbers)
    integer(int64), intent(in) :: numbers(:)
    character(len_trim(padded_list(numbers))) :: listed

    listed = padded_list(numbers)
  end function
end module
