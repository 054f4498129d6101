! What a model does around a restart.
module test_restarts
  use checks
  use zarr
  implicit none
  private
  public :: run_restarts

contains

  subroutine run_restarts()
    type(zarr_store) :: store
    type(zarr_schema) :: schema
    type(zarr_dataset) :: ds
    integer :: day

    call store%open("memory://", "w")
    call schema%create('{"dimensions": {"time": {"grows": true}, "x": 2}, &
                       &"variables": {"t": {"type": "float32", "dimensions": ["time", "x"]}}}')
    call schema%add_time("time", "days since 2000-01-01")
    call ds%create(store, schema)
    do day = 1, 5
      call ds%begin_step(time=day)
      call ds%write("t", [1.0, 2.0], start=[1, day])
      call ds%commit()
    end do

    call ds%begin_step(time=6)
    call ds%write("t", [0.0, 0.0], start=[1, 1], stat=stat, errmsg=errmsg)
    call check_failure(ZARR_INVALID_ARGUMENT, "rewrite_steps=true")

    call store%truncate_after("2000-01-05")
    call check(ds%steps() == 4, "steps up to a date")
    call ds%truncate_after(2.5d0)
    call check(ds%steps() == 2, "steps up to a time")
    call store%commit()
    call ds%close()
    call schema%close()
    call store%close()
  end subroutine
end module
