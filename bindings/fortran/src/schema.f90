! Schemas: what a dataset is to hold. Lists of dimensions have the fastest first.
module zarr_schema_mod
  use zarr_attributes_mod
  use zarr_prelude_mod
  implicit none
  private

  type, extends(zarr_attributed), public :: zarr_schema
  contains
    include "schema_bindings.inc"
    procedure :: create, add_group, add_dimension, add_time, add_variable, add_coordinate
    procedure :: add_field, add_stream, add_statistic
    procedure :: set_codec, set_keep_bits, set_missing_value, set_fill_value, find_attrs
    procedure, nopass :: noun, release
  end type

contains

  include "schema_procedures.inc"
  include "generated/zarr_schema.inc"

  subroutine find_attrs(self, variable, found, outcome)
    class(zarr_schema), intent(in) :: self
    character(*), intent(in), optional :: variable
    type(borrowed_attrs), intent(inout) :: found
    type(zarr_outcome), intent(inout) :: outcome
    character(:), allocatable :: c_name

    call to_c_text(variable, c_name)
    call outcome%check(zarr_schema_attrs(self%c_handle(), c_name, found%attrs))
  end subroutine

  subroutine create(self, json, format, stat, errmsg, file)
    class(zarr_schema), intent(inout) :: self
    character(*), intent(in), optional :: json
    integer, intent(in), optional :: format
    include "stat_errmsg_outcome.inc"
    character(*), intent(in), optional :: file
    type(c_ptr) :: schema

    call close_handle(self, outcome)
    if (present(json) .and. present(file)) call outcome%refuse("a schema takes json= or file=, not both")
    if (present(file)) then
      call outcome%check(zarr_schema_from_file(c_text(file), schema))
    else if (present(json)) then
      call outcome%check(zarr_schema_from_json(c_text(json), schema))
    else
      call outcome%check(zarr_schema_new(schema))
    end if
    if (present(format)) call outcome%check(zarr_schema_set_format(schema, int(format, c_int32_t)))
    call take_over(self, schema, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine add_dimension(self, name, length, chunk, shard, stat, errmsg)
    class(zarr_schema), intent(in) :: self
    character(*), intent(in) :: name
    class(*), intent(in) :: length
    class(*), intent(in), optional :: chunk, shard
    include "stat_errmsg_outcome.inc"
    integer(int64) :: positions

    positions = 0
    call get_integer(length, "length", positions, outcome)
    call declare_dimension(self, name, positions, chunk, shard, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine declare_dimension(self, name, length, chunk, shard, outcome)
    class(zarr_schema), intent(in) :: self
    character(*), intent(in) :: name
    integer(int64), intent(in) :: length
    class(*), intent(in), optional :: chunk, shard
    type(zarr_outcome), intent(inout) :: outcome
    integer(int64) :: chunk_length, shard_length

    chunk_length = 0
    shard_length = 0
    call require_open(self, outcome)
    call get_integer(chunk, "chunk", chunk_length, outcome)
    call get_integer(shard, "shard", shard_length, outcome)
    if (outcome%ok()) call outcome%check(zarr_schema_add_dimension(self%c_handle(), c_text(name), length, chunk_length))
    if (outcome%ok() .and. present(shard)) then
      call outcome%check(zarr_schema_set_shard_length(self%c_handle(), c_text(name), shard_length))
    end if
  end subroutine

  subroutine declare(self, add, name, dtype, dimensions, units, long_name, standard_name, data_type, outcome)
    class(zarr_schema), intent(in) :: self
    procedure(zarr_schema_add_variable) :: add
    character(*), intent(in) :: name
    integer, intent(in) :: dtype
    character(*), intent(in), optional :: dimensions(:), units, long_name, standard_name, data_type
    type(zarr_outcome), intent(inout) :: outcome
    type(c_list), target :: list

    call require_open(self, outcome)
    if (.not. outcome%ok()) return
    call to_reversed_c_list(dimensions, list)
    call outcome%check(add(self%c_handle(), c_text(name), int(dtype, c_int32_t), &
                           size(list%pointers, kind=c_int32_t), list%pointers))
    if (.not. outcome%ok()) return
    if (present(data_type)) then
      call outcome%check(zarr_schema_set_data_type(self%c_handle(), c_text(name), c_text(data_type)))
    end if
    call describe(self, name, units, long_name, standard_name, outcome)
  end subroutine

  ! `from` names a field, or a statistic of another stream.
  subroutine add_statistic(self, name, from, method, least_valid, units, long_name, standard_name, stat, errmsg)
    class(zarr_schema), intent(in) :: self
    character(*), intent(in) :: name, from, method
    class(*), intent(in), optional :: least_valid
    character(*), intent(in), optional :: units, long_name, standard_name
    include "stat_errmsg_outcome.inc"
    real(real64) :: fraction

    call require_open(self, outcome)
    if (present(least_valid)) then
      call get_real(least_valid, "least_valid", fraction, outcome)
      select type (least_valid)
      type is (real(real32))
        ! As a default real, 0.8 is a little more than four fifths, and four samples of five would be too few.
        if (fraction > 0 .and. fraction < 1) fraction = max(0.0_real64, fraction - spacing(least_valid)/2)
      end select
    end if
    if (outcome%ok()) call outcome%check(zarr_schema_add_statistic(self%c_handle(), c_text(name), c_text(from), &
                                                                   c_text(method)))
    if (outcome%ok() .and. present(least_valid)) then
      call outcome%check(zarr_schema_set_least_valid(self%c_handle(), c_text(name), fraction))
    end if
    if (outcome%ok()) call describe(self, name, units, long_name, standard_name, outcome)
    call outcome%report(stat, errmsg)
  end subroutine

  subroutine describe(self, name, units, long_name, standard_name, outcome)
    class(zarr_schema), intent(in) :: self
    character(*), intent(in) :: name
    character(*), intent(in), optional :: units, long_name, standard_name
    type(zarr_outcome), intent(inout) :: outcome
    type(c_ptr) :: attrs

    call outcome%check(zarr_schema_attrs(self%c_handle(), c_text(name), attrs))
    if (present(units)) call outcome%check(zarr_attrs_set_string(attrs, c_text("units"), c_text(units)))
    if (present(long_name)) call outcome%check(zarr_attrs_set_string(attrs, c_text("long_name"), c_text(long_name)))
    if (present(standard_name)) then
      call outcome%check(zarr_attrs_set_string(attrs, c_text("standard_name"), c_text(standard_name)))
    end if
  end subroutine

  subroutine declare_axis(self, name, buffer, units, long_name, standard_name, chunk, shard, outcome)
    class(zarr_schema), intent(in) :: self
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: buffer
    character(*), intent(in), optional :: units, long_name, standard_name
    class(*), intent(in), optional :: chunk, shard
    type(zarr_outcome), intent(inout) :: outcome
    character(len(name)) :: dimensions(1)

    dimensions(1) = name(index(name, "/", back=.true.) + 1:)
    call declare_dimension(self, name, int(buffer%count, int64), chunk, shard, outcome)
    call declare(self, zarr_schema_add_coordinate, name, int(buffer%dtype), dimensions, units, long_name, &
                 standard_name, outcome=outcome)
    call give_values(self, name, buffer, outcome)
  end subroutine

  subroutine give_values(self, name, buffer, outcome)
    class(zarr_schema), intent(in) :: self
    character(*), intent(in) :: name
    type(zarr_buffer), intent(in) :: buffer
    type(zarr_outcome), intent(inout) :: outcome
    type(zarr_copy), target :: copy
    type(c_list), target :: list

    call require_open(self, outcome)
    call copy_in(buffer, copy, outcome)
    if (.not. outcome%ok()) return
    if (copy%dtype == ZARR_STRING) then
      call padded_to_c_list(copy%bytes, copy%count, list)
      call outcome%check(zarr_schema_set_strings(self%c_handle(), c_text(name), copy%count, list%pointers))
    else
      call outcome%check(zarr_schema_set_values(self%c_handle(), c_text(name), copy%dtype, address_of(copy), &
                                                bytes_in(copy)))
    end if
    if (.not. outcome%ok()) return
    call outcome%check(zarr_schema_set_values_shape(self%c_handle(), c_text(name), buffer%rank, buffer%shape))
  end subroutine
end module
