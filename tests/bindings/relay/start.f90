! Starts the relay with two steps: start STORE
program start
  use zarr
  implicit none
  type(zarr_store) :: store
  type(zarr_schema) :: schema
  type(zarr_dataset) :: out
  character(4096) :: path
  integer :: step, i, j

  call get_command_argument(1, path)
  call schema%create()
  call schema%put_attr("relay", ["Fortran"])
  call schema%add_axis("lon", [0d0, 90d0, 180d0, 270d0])
  call schema%add_axis("lat", [-30d0, 0d0, 30d0])
  call schema%add_dimension("time", ZARR_GROWING)
  call schema%add_time("time", "days since 2000-01-01", calendar="noleap")
  call schema%add_variable("temperature", ZARR_FLOAT32, ["lon ", "lat ", "time"])
  call store%open(path, "w")
  call out%create(store, schema)
  do step = 0, 1
    call out%begin_step(time=step + 0.5d0)
    call out%write("temperature", reshape([((100.0*step + 10*j + i, i=0, 3), j=0, 2)], [4, 3]))
    call out%commit()
  end do
  call out%close()
  call schema%close()
  call store%close()
end program
