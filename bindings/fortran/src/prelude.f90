! The C API and the helpers that the types of this binding build on, so that one USE statement brings them.
module zarr_prelude_mod
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64, real128
  use zarr_box_mod
  use zarr_buffer_mod
  use zarr_c_api_mod
  use zarr_constants_mod
  use zarr_copy_mod
  use zarr_handle_mod
  use zarr_outcome_mod
  use zarr_returned_mod
  use zarr_scalar_mod
  use zarr_text_mod
  implicit none
  public
end module
