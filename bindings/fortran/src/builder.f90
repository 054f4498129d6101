! Turns the keyword arguments that describe a new array into a C builder.
module zarr_builder_mod
  use zarr_prelude_mod
  implicit none
  private
  public :: new_builder

contains

  ! The caller frees `builder`, also after a failure.
  subroutine new_builder(builder, outcome, dtype, shape, chunks, shards, codec, fill_value, dimension_names, &
                         format, data_type)
    type(c_ptr), intent(out) :: builder
    type(zarr_outcome), intent(inout) :: outcome
    integer, intent(in) :: dtype
    integer(int64), intent(in) :: shape(:)
    integer(int64), intent(in), optional :: chunks(:), shards(:)
    character(*), intent(in), optional :: codec, dimension_names(:), data_type
    class(*), intent(in), optional :: fill_value
    integer, intent(in), optional :: format
    type(zarr_copy), target :: fill
    type(c_list), target :: names

    call outcome%check(zarr_builder_new(int(dtype, c_int32_t), size(shape, kind=c_int32_t), reversed(shape), builder))
    if (present(data_type)) call outcome%check(zarr_builder_set_data_type(builder, c_text(data_type)))
    if (present(chunks)) then
      call outcome%check(zarr_builder_set_chunks(builder, size(chunks, kind=c_int32_t), reversed(chunks)))
    end if
    if (present(shards)) then
      call outcome%check(zarr_builder_set_shards(builder, size(shards, kind=c_int32_t), reversed(shards)))
    end if
    if (present(codec)) call outcome%check(zarr_builder_set_codec(builder, c_text(codec)))
    if (present(fill_value)) then
      call copy_scalar(fill_value, "fill_value", fill, outcome)
      call outcome%check(zarr_builder_set_fill_value(builder, fill%dtype, address_of(fill), bytes_in(fill)))
    end if
    if (present(dimension_names)) then
      call to_reversed_c_list(dimension_names, names)
      call outcome%check(zarr_builder_set_dimension_names(builder, size(names%pointers, kind=c_int32_t), &
                                                          names%pointers))
    end if
    if (present(format)) call outcome%check(zarr_builder_set_format(builder, int(format, c_int32_t)))
  end subroutine
end module
