! A model whose flags change what REAL, DOUBLE PRECISION and their literals mean.
program promoted
  use zarr
  implicit none
  real :: t(2, 3), back(2, 3), factor
  double precision :: wide(4, 3), wide_back(4, 3), times(2), fill
  double precision, allocatable :: row(:)
  complex(kind(1d0)) :: wave(2)
  type(zarr_store) :: store
  type(zarr_schema) :: schema
  type(zarr_dataset) :: out
  type(zarr_array) :: array
  type(zarr_ragged) :: ragged
  type(zarr_labels) :: labels
  integer :: i

  t = reshape([(real(i) + 0.25, i=1, 6)], shape(t))
  wide = reshape([(dble(i) + 0.5d0, i=1, 12)], shape(wide))
  call schema%create()
  call schema%add_axis("lon", [0.1, 0.2])
  call schema%add_axis("lat", [-0.1d0, 0d0, 0.1d0])
  call schema%add_dimension("time", ZARR_GROWING)
  call schema%add_time("time", "days since 2021-01-01")
  call schema%add_variable("t", ZARR_FLOAT32, ["lon ", "lat ", "time"])
  call schema%set_missing_value("t", 1d20)
  call schema%put_attr("factor", 0.5d0)
  call store%open("memory://", "w")
  call out%create(store, schema)
  call out%begin_step(time=0.5d0)
  call out%write("t", t)
  call out%begin_step(time=1.5)
  call out%write("t", wide(2:3, 3:1:-1))
  call out%begin_steps([2.5d0, 3.5d0])
  call out%commit()
  call out%truncate_after(1.5d0)
  call out%read("time", times)
  call require(all(times == [0.5d0, 1.5d0]), "times")
  call out%get_attr("factor", factor)
  call require(factor == 0.5, "an attribute")
  call require(zarr_date(1.5d0, "days since 2021-01-01") == "2021-01-02T12:00:00", "a date")

  call labels%set("time", 0.6d0, tolerance=0.2d0)
  call labels%set("lon", [0.1, 0.2])
  call labels%set_range("lat", -0.1d0, 0.1d0)
  call out%read("t", back, labels=labels)
  call require(all(back == t), "default reals")
  wide_back = 0
  call labels%set("time", 1.5d0)
  call out%read("t", wide_back(2:3, 3:1:-1), labels=labels)
  call require(all(wide_back(2:3, :) == wide(2:3, :)) .and. all(wide_back(::3, :) == 0), "a section")

  call array%create(store, "wave", ZARR_COMPLEX128, shape=[1], fill_value=(1d0, 2d0))
  call array%append([(3d0, 4d0)])
  call array%read(wave)
  call require(all(wave == [(1d0, 2d0), (3d0, 4d0)]), "complex numbers")
  call array%create(store, "plain", ZARR_FLOAT64, shape=[1], fill_value=-9.5d0)
  call array%get_fill_value(fill)
  call require(fill == -9.5d0, "a fill value")
  call ragged%create(store, "rows", [ZARR_FLOAT64])
  call ragged%append(wide(1, :))
  call ragged%read(row)
  call require(all(row == wide(1, :)), "a row")
  deallocate (row)
  call ragged%close()
  call array%close()
  call out%close()
  call schema%close()
  call store%close()

contains

  subroutine require(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop what
  end subroutine
end program
