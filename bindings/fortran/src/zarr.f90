! libzarr for Fortran: all that a program needs. docs/fortran.md is the manual.
module zarr
  use zarr_array_mod, only: zarr_array
  use zarr_c_api_mod, only: c_version => zarr_version
  use zarr_constants_mod
  use zarr_copier_mod, only: zarr_copier
  use zarr_dataset_mod, only: zarr_dataset
  use zarr_forcing_mod, only: zarr_forcing
  use zarr_group_mod, only: zarr_group
  use zarr_labels_mod, only: zarr_labels
  use zarr_ragged_mod, only: zarr_ragged
  use zarr_rows_mod, only: zarr_rows
  use zarr_schema_mod, only: zarr_schema
  use zarr_store_mod, only: zarr_store
  use zarr_text_mod, only: from_c_text
  use zarr_time_mod, only: zarr_date, zarr_date_parts_of, zarr_time
  implicit none
  public
  private :: c_version, from_c_text

contains

  ! The version of the loaded C library, such as "0.1.0".
  function zarr_library_version() result(version)
    character(:), allocatable :: version

    call from_c_text(c_version(), version)
  end function
end module
