! Array sections reach libzarr as the caller's own memory, never as a temporary.
module test_sections
  use, intrinsic :: iso_c_binding
  use checks
  use zarr
  implicit none
  private
  public :: run_sections

  integer, parameter :: nx = 5, ny = 4, nz = 3
  real, parameter :: halo = -999
  real, target :: t(0:nx + 1, 0:ny + 1, nz), u(0:nx + 1, 0:ny + 1, nz)
  type(zarr_store) :: store

  interface
    type(c_ptr) function spy_take_buffer() bind(c)
      import
    end function
  end interface

contains

  subroutine run_sections()
    integer :: i

    t = reshape([(real(i), i=1, size(t))], shape(t))
    t(2, 2, 2) = nan()
    call store%open("memory://", "w")
    call arrays_use_the_field_itself()
    call datasets_use_the_field_itself()
    call any_section_matches_its_copy()
    call store%close()
  end subroutine

  subroutine check_memory(lowest, about)
    real, intent(in), target :: lowest
    character(*), intent(in) :: about
    type(c_ptr) :: seen

    seen = spy_take_buffer()
    call check(c_associated(seen, c_loc(lowest)), about//" made no temporary")
  end subroutine

  subroutine arrays_use_the_field_itself()
    type(zarr_array) :: a
    real :: dense(nx, ny, nz)

    call a%create(store, "t", ZARR_FLOAT32, [nx, ny, nz], chunks=[2, 3, 2])
    call a%write(t(1:nx, 1:ny, :))
    call check_memory(t(1, 1, 1), "a write without halos")
    call a%read(dense)
    call check(all(same_bits(dense, t(1:nx, 1:ny, :))), "the halos stay behind")
    u = halo
    call a%read(u(1:nx, ny:1:-1, :))
    call check_memory(u(1, 1, 1), "a read upside down")
    call check(all(same_bits(u(1:nx, ny:1:-1, :), dense)), "a read upside down")
    call check(count(same_bits(u, halo)) == size(u) - size(dense), "a read leaves the halos alone")
    call a%append(t(nx:1:-1, 1:ny, 2))
    call check_memory(t(1, 1, 2), "an append")
    call a%read(dense(:, :, 1), start=[1, 1, nz + 1])
    call check(all(same_bits(dense(:, :, 1), t(nx:1:-1, 1:ny, 2))), "an appended section")
    call a%close()
  end subroutine

  subroutine datasets_use_the_field_itself()
    type(zarr_schema) :: schema
    type(zarr_dataset) :: out

    call schema%create()
    call schema%add_dimension("x", nx)
    call schema%add_dimension("y", ny)
    call schema%add_dimension("time", ZARR_GROWING)
    call schema%add_variable("t", ZARR_FLOAT64, ["x   ", "y   ", "time"])
    call out%create(store, schema, "run")
    call out%begin_step()
    call out%write("t", t(1:nx, ny:1:-1, 2))
    call check_memory(t(1, 1, 2), "a step")
    call out%commit()
    u = halo
    call out%read("t", u(1:nx, 1:ny, 3))
    call check_memory(u(1, 1, 3), "a read of a variable")
    call check(all(same_bits(u(1:nx, 1:ny, 3), t(1:nx, ny:1:-1, 2))), "a section as a step")
    call check(count(same_bits(u, halo)) == size(u) - nx*ny, "a read of a variable leaves the halos alone")
    call out%close()
    call schema%close()
  end subroutine

  ! Also empty sections, and those of one element.
  subroutine any_section_matches_its_copy()
    type(zarr_array) :: a
    real, allocatable :: dense(:, :)
    integer :: first, last, step
    logical :: written, restored

    written = .true.
    restored = .true.
    call a%create(store, "any", ZARR_FLOAT32, [nz, nx + 2], chunks=[2, 2])
    do step = -3, 3
      if (step == 0) cycle
      do first = 0, ny + 1
        do last = 0, ny + 1
          associate (section => t(2:4, first:last:step, 2))
            allocate (dense(nz, size(section, 2)))
            call a%write(t(2:4, first:last:step, 2), start=[1, 1])
            call a%read(dense, start=[1, 1])
            written = written .and. all(same_bits(dense, section))
          end associate
          u = halo
          call a%read(u(2:4, first:last:step, 2), start=[1, 1])
          restored = restored .and. all(same_bits(u(2:4, first:last:step, 2), dense)) .and. &
                     count(.not. same_bits(u, halo)) == size(dense)
          deallocate (dense)
        end do
      end do
    end do
    call check(written, "every section is written as its copy would be")
    call check(restored, "every section is read into, and nothing around it")
    call a%close()
  end subroutine
end module
