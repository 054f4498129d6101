! The arguments with which a dataset, alone or over MPI, reads or writes a variable.
character(*), intent(in) :: name
type(zarr_buffer), intent(in) :: buffer
type(zarr_box), intent(in) :: box
type(zarr_labels), intent(in), optional :: labels
logical, intent(in), optional :: raw
type(zarr_outcome), intent(inout) :: outcome
