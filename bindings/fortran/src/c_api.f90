! The functions of the C API that this binding calls. An absent optional argument is NULL.
module zarr_c_api_mod
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int32_t, c_int64_t, c_ptr, c_size_t
  implicit none
  public

  ! zarr/common.h
  interface
    type(c_ptr) function zarr_version() bind(c)
      import
    end function
    subroutine zarr_free(memory) bind(c)
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

  ! zarr/status.h
  interface
    type(c_ptr) function zarr_last_error() bind(c)
      import
    end function
  end interface

  ! zarr/names.h
  interface
    integer(c_size_t) function zarr_names_count(names) bind(c)
      import
      type(c_ptr), value :: names
    end function
    type(c_ptr) function zarr_names_at(names, index) bind(c)
      import
      type(c_ptr), value :: names
      integer(c_size_t), value :: index
    end function
    subroutine zarr_names_free(names) bind(c)
      import
      type(c_ptr), value :: names
    end subroutine
  end interface

  ! zarr/options.h
  interface
    integer(c_int32_t) function zarr_options_new(out) bind(c)
      import
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_options_set(options, key, value) bind(c)
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: key(*), value(*)
    end function
    subroutine zarr_options_free(options) bind(c)
      import
      type(c_ptr), value :: options
    end subroutine
  end interface

  ! zarr/store.h
  interface
    integer(c_int32_t) function zarr_store_open(url, mode, options, out) bind(c)
      import
      character(kind=c_char), intent(in) :: url(*), mode(*)
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_store_flush(store) bind(c)
      import
      type(c_ptr), value :: store
    end function
    integer(c_int32_t) function zarr_store_close(store) bind(c)
      import
      type(c_ptr), value :: store
    end function
  end interface

  ! zarr/node.h
  interface
    integer(c_int32_t) function zarr_node_kind(store, path, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_node_delete(store, path) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int32_t) function zarr_node_move(store, from, to) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: from(*), to(*)
    end function
    integer(c_int32_t) function zarr_node_consolidate(store, path) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
    end function
  end interface

  ! zarr/group.h
  interface
    integer(c_int32_t) function zarr_group_create(store, path, format, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t), value :: format
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_group_open(store, path, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_group_open_or_create(store, path, format, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t), value :: format
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_group_list(group, out) bind(c)
      import
      type(c_ptr), value :: group
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_group_walk(group, out) bind(c)
      import
      type(c_ptr), value :: group
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_group_format(group, out) bind(c)
      import
      type(c_ptr), value :: group
      integer(c_int32_t), intent(out) :: out
    end function
    type(c_ptr) function zarr_group_attrs(group) bind(c)
      import
      type(c_ptr), value :: group
    end function
    integer(c_int32_t) function zarr_group_refresh(group) bind(c)
      import
      type(c_ptr), value :: group
    end function
    integer(c_int32_t) function zarr_group_close(group) bind(c)
      import
      type(c_ptr), value :: group
    end function
  end interface

  ! zarr/builder.h
  interface
    integer(c_int32_t) function zarr_builder_new(type, rank, shape, out) bind(c)
      import
      integer(c_int32_t), value :: type, rank
      integer(c_int64_t), intent(in) :: shape(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_builder_set_data_type(builder, name) bind(c)
      import
      type(c_ptr), value :: builder
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function zarr_builder_set_chunks(builder, rank, chunks) bind(c)
      import
      type(c_ptr), value :: builder
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: chunks(*)
    end function
    integer(c_int32_t) function zarr_builder_set_shards(builder, rank, shards) bind(c)
      import
      type(c_ptr), value :: builder
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: shards(*)
    end function
    integer(c_int32_t) function zarr_builder_set_codec(builder, codec) bind(c)
      import
      type(c_ptr), value :: builder
      character(kind=c_char), intent(in) :: codec(*)
    end function
    integer(c_int32_t) function zarr_builder_set_fill_value(builder, memory_type, value, bytes) bind(c)
      import
      type(c_ptr), value :: builder, value
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_builder_set_dimension_names(builder, rank, names) bind(c)
      import
      type(c_ptr), value :: builder
      integer(c_int32_t), value :: rank
      type(c_ptr), intent(in) :: names(*)
    end function
    integer(c_int32_t) function zarr_builder_set_format(builder, format) bind(c)
      import
      type(c_ptr), value :: builder
      integer(c_int32_t), value :: format
    end function
    subroutine zarr_builder_free(builder) bind(c)
      import
      type(c_ptr), value :: builder
    end subroutine
  end interface

  ! zarr/array.h
  interface
    integer(c_int32_t) function zarr_array_create(store, path, builder, out) bind(c)
      import
      type(c_ptr), value :: store, builder
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_open(store, path, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_open_or_create(store, path, builder, out) bind(c)
      import
      type(c_ptr), value :: store, builder
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_refresh(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
    integer(c_int32_t) function zarr_array_close(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
    integer(c_int32_t) function zarr_array_resize(array, rank, shape) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function
    integer(c_int32_t) function zarr_array_rank(array, out) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_shape(array, rank, out) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(out) :: out(*)
    end function
    integer(c_int32_t) function zarr_array_chunks(array, rank, out) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(out) :: out(*)
    end function
    integer(c_int32_t) function zarr_array_shards(array, rank, out) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(out) :: out(*)
    end function
    integer(c_int32_t) function zarr_array_dtype(array, out) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_data_type(array, out) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_codec(array, out) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_fill_value(array, memory_type, buffer, bytes) bind(c)
      import
      type(c_ptr), value :: array, buffer
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_array_dimension_names(array, out) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_format(array, out) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_metadata_json(array, out) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr), intent(out) :: out
    end function
    type(c_ptr) function zarr_array_attrs(array) bind(c)
      import
      type(c_ptr), value :: array
    end function
  end interface

  ! zarr/selection.h
  interface
    integer(c_int32_t) function zarr_selection_new(rank, out) bind(c)
      import
      integer(c_int32_t), value :: rank
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_selection_set_range(selection, axis, start, count, step) bind(c)
      import
      type(c_ptr), value :: selection
      integer(c_int32_t), value :: axis
      integer(c_int64_t), value :: start, count, step
    end function
    integer(c_int32_t) function zarr_selection_set_memory_strides(selection, rank, stride_bytes, &
        offset_bytes) bind(c)
      import
      type(c_ptr), value :: selection
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: stride_bytes(*)
      integer(c_int64_t), value :: offset_bytes
    end function
    subroutine zarr_selection_free(selection) bind(c)
      import
      type(c_ptr), value :: selection
    end subroutine
    integer(c_int32_t) function zarr_array_read_selection(array, selection, memory_type, buffer, bytes) &
        bind(c)
      import
      type(c_ptr), value :: array, selection, buffer
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_array_write_selection(array, selection, memory_type, buffer, bytes) &
        bind(c)
      import
      type(c_ptr), value :: array, selection, buffer
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_array_append_strided(array, axis, length, rank, stride_bytes, &
        offset_bytes, memory_type, buffer, bytes) bind(c)
      import
      type(c_ptr), value :: array, buffer
      integer(c_int32_t), value :: axis, rank, memory_type
      integer(c_int64_t), value :: length, offset_bytes
      integer(c_int64_t), intent(in) :: stride_bytes(*)
      integer(c_size_t), value :: bytes
    end function
  end interface

  ! zarr/strings.h
  interface
    integer(c_size_t) function zarr_strings_count(strings) bind(c)
      import
      type(c_ptr), value :: strings
    end function
    type(c_ptr) function zarr_strings_offsets(strings) bind(c)
      import
      type(c_ptr), value :: strings
    end function
    type(c_ptr) function zarr_strings_data(strings) bind(c)
      import
      type(c_ptr), value :: strings
    end function
    subroutine zarr_strings_free(strings) bind(c)
      import
      type(c_ptr), value :: strings
    end subroutine
    integer(c_int32_t) function zarr_array_read_strings(array, selection, out) bind(c)
      import
      type(c_ptr), value :: array, selection
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_array_write_strings(array, selection, count, offsets, data) bind(c)
      import
      type(c_ptr), value :: array, selection
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(in) :: offsets(*)
      character(kind=c_char), intent(in) :: data(*)
    end function
    integer(c_int32_t) function zarr_array_append_strings(array, axis, length, count, offsets, data) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_int32_t), value :: axis
      integer(c_int64_t), value :: length
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(in) :: offsets(*)
      character(kind=c_char), intent(in) :: data(*)
    end function
    integer(c_int32_t) function zarr_array_fill_string(array, out) bind(c)
      import
      type(c_ptr), value :: array
      type(c_ptr), intent(out) :: out
    end function
  end interface

  ! zarr/attrs.h
  interface
    integer(c_int32_t) function zarr_attrs_keys(attrs, out) bind(c)
      import
      type(c_ptr), value :: attrs
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_attrs_describe(attrs, key, type, count) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int32_t), intent(out) :: type
      integer(c_size_t), intent(out) :: count
    end function
    integer(c_int32_t) function zarr_attrs_erase(attrs, key) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in) :: key(*)
    end function
    integer(c_int32_t) function zarr_attrs_get_string(attrs, key, out) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in) :: key(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_attrs_set_string(attrs, key, value) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in) :: key(*), value(*)
    end function
    integer(c_int32_t) function zarr_attrs_get_strings(attrs, key, out) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in) :: key(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_attrs_set_strings(attrs, key, count, values) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in) :: key(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: values(*)
    end function
    integer(c_int32_t) function zarr_attrs_set_number(attrs, key, type, value) bind(c)
      import
      type(c_ptr), value :: attrs, value
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int32_t), value :: type
    end function
    integer(c_int32_t) function zarr_attrs_get_numbers(attrs, key, count, type, out) bind(c)
      import
      type(c_ptr), value :: attrs, out
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int32_t), value :: type
      integer(c_size_t), value :: count
    end function
    integer(c_int32_t) function zarr_attrs_set_numbers(attrs, key, count, type, values) bind(c)
      import
      type(c_ptr), value :: attrs, values
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int32_t), value :: type
      integer(c_size_t), value :: count
    end function
    integer(c_int32_t) function zarr_attrs_get_json(attrs, key, out) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in), optional :: key(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_attrs_set_json(attrs, key, json) bind(c)
      import
      type(c_ptr), value :: attrs
      character(kind=c_char), intent(in), optional :: key(*)
      character(kind=c_char), intent(in) :: json(*)
    end function
  end interface

  ! zarr/schema.h
  interface
    integer(c_int32_t) function zarr_schema_new(out) bind(c)
      import
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_schema_from_json(json, out) bind(c)
      import
      character(kind=c_char), intent(in) :: json(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_schema_set_format(schema, format) bind(c)
      import
      type(c_ptr), value :: schema
      integer(c_int32_t), value :: format
    end function
    integer(c_int32_t) function zarr_schema_add_group(schema, name) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function zarr_schema_add_dimension(schema, name, length, chunk) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: length, chunk
    end function
    integer(c_int32_t) function zarr_schema_set_shard_length(schema, dimension, length) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_int64_t), value :: length
    end function
    integer(c_int32_t) function zarr_schema_add_variable(schema, name, type, rank, dimensions) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: type, rank
      type(c_ptr), intent(in) :: dimensions(*)
    end function
    integer(c_int32_t) function zarr_schema_add_coordinate(schema, name, type, rank, dimensions) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: type, rank
      type(c_ptr), intent(in) :: dimensions(*)
    end function
    integer(c_int32_t) function zarr_schema_add_time(schema, dimension, units, calendar) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: dimension(*), units(*), calendar(*)
    end function
    integer(c_int32_t) function zarr_schema_set_data_type(schema, name, type) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*), type(*)
    end function
    integer(c_int32_t) function zarr_schema_set_values(schema, name, memory_type, buffer, bytes) bind(c)
      import
      type(c_ptr), value :: schema, buffer
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_schema_set_strings(schema, name, count, values) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: values(*)
    end function
    integer(c_int32_t) function zarr_schema_set_values_shape(schema, name, rank, shape) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function
    integer(c_int32_t) function zarr_schema_set_chunks(schema, name, rank, chunks) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: chunks(*)
    end function
    integer(c_int32_t) function zarr_schema_set_shards(schema, name, rank, shards) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: shards(*)
    end function
    integer(c_int32_t) function zarr_schema_set_codec(schema, name, codec) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*), codec(*)
    end function
    integer(c_int32_t) function zarr_schema_set_keep_bits(schema, name, bits) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: bits
    end function
    integer(c_int32_t) function zarr_schema_set_missing_value(schema, name, memory_type, value) bind(c)
      import
      type(c_ptr), value :: schema, value
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: memory_type
    end function
    integer(c_int32_t) function zarr_schema_set_fill_value(schema, name, memory_type, value) bind(c)
      import
      type(c_ptr), value :: schema, value
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: memory_type
    end function
    integer(c_int32_t) function zarr_schema_attrs(schema, name, out) bind(c)
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: out
    end function
    subroutine zarr_schema_free(schema) bind(c)
      import
      type(c_ptr), value :: schema
    end subroutine
  end interface

  ! zarr/labels.h
  interface
    integer(c_int32_t) function zarr_labels_new(out) bind(c)
      import
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_labels_set_numbers(labels, dimension, count, memory_type, values) &
        bind(c)
      import
      type(c_ptr), value :: labels, values
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_size_t), value :: count
      integer(c_int32_t), value :: memory_type
    end function
    integer(c_int32_t) function zarr_labels_set_strings(labels, dimension, count, values) bind(c)
      import
      type(c_ptr), value :: labels
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: values(*)
    end function
    integer(c_int32_t) function zarr_labels_set_range(labels, dimension, first, last) bind(c)
      import
      type(c_ptr), value :: labels
      character(kind=c_char), intent(in) :: dimension(*)
      real(c_double), value :: first, last
    end function
    integer(c_int32_t) function zarr_labels_set_string_range(labels, dimension, first, last) bind(c)
      import
      type(c_ptr), value :: labels
      character(kind=c_char), intent(in) :: dimension(*), first(*), last(*)
    end function
    integer(c_int32_t) function zarr_labels_set_positions(labels, dimension, start, count, step) bind(c)
      import
      type(c_ptr), value :: labels
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_int64_t), value :: start, count, step
    end function
    integer(c_int32_t) function zarr_labels_set_nearest(labels, dimension, tolerance) bind(c)
      import
      type(c_ptr), value :: labels
      character(kind=c_char), intent(in) :: dimension(*)
      real(c_double), value :: tolerance
    end function
    integer(c_int32_t) function zarr_labels_set_raw(labels, raw) bind(c)
      import
      type(c_ptr), value :: labels
      integer(c_int32_t), value :: raw
    end function
    integer(c_int32_t) function zarr_labels_set_memory_layout(labels, rank, shape, stride_bytes, &
        offset_bytes) bind(c)
      import
      type(c_ptr), value :: labels
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: shape(*), stride_bytes(*)
      integer(c_int64_t), value :: offset_bytes
    end function
    subroutine zarr_labels_free(labels) bind(c)
      import
      type(c_ptr), value :: labels
    end subroutine
  end interface

  ! zarr/dataset.h
  interface
    integer(c_int32_t) function zarr_dataset_create(store, path, schema, out) bind(c)
      import
      type(c_ptr), value :: store, schema
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_open_or_create(store, path, schema, out) bind(c)
      import
      type(c_ptr), value :: store, schema
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_open(store, path, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_add(dataset, schema, replace) bind(c)
      import
      type(c_ptr), value :: dataset, schema
      integer(c_int32_t), value :: replace
    end function
    integer(c_int32_t) function zarr_dataset_refresh(dataset) bind(c)
      import
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_dataset_close(dataset) bind(c)
      import
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_dataset_dimensions(dataset, out) bind(c)
      import
      type(c_ptr), value :: dataset
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_coordinates(dataset, out) bind(c)
      import
      type(c_ptr), value :: dataset
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_variables(dataset, out) bind(c)
      import
      type(c_ptr), value :: dataset
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_dimension(dataset, name, length, chunk, grows) bind(c)
      import
      type(c_ptr), value :: dataset
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(out) :: length, chunk
      integer(c_int32_t), intent(out) :: grows
    end function
    integer(c_int32_t) function zarr_dataset_variable_dimensions(dataset, name, out) bind(c)
      import
      type(c_ptr), value :: dataset
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: out
    end function
    type(c_ptr) function zarr_dataset_attrs(dataset) bind(c)
      import
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_dataset_array(dataset, name, out) bind(c)
      import
      type(c_ptr), value :: dataset
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_shape(dataset, name, labels, rank, shape) bind(c)
      import
      type(c_ptr), value :: dataset, labels
      character(kind=c_char), intent(in), optional :: name(*)
      integer(c_int32_t), intent(out) :: rank
      integer(c_int64_t), intent(out) :: shape(*)
    end function
    integer(c_int32_t) function zarr_dataset_positions(dataset, dimension, labels, count, out) bind(c)
      import
      type(c_ptr), value :: dataset, labels
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(out) :: out(*)
    end function
    integer(c_int32_t) function zarr_dataset_read(dataset, name, labels, memory_type, buffer, bytes) bind(c)
      import
      type(c_ptr), value :: dataset, labels, buffer
      character(kind=c_char), intent(in), optional :: name(*)
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_dataset_write(dataset, name, labels, memory_type, buffer, bytes) &
        bind(c)
      import
      type(c_ptr), value :: dataset, labels, buffer
      character(kind=c_char), intent(in), optional :: name(*)
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
    integer(c_int32_t) function zarr_dataset_read_strings(dataset, name, labels, out) bind(c)
      import
      type(c_ptr), value :: dataset, labels
      character(kind=c_char), intent(in), optional :: name(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_write_strings(dataset, name, labels, count, values) bind(c)
      import
      type(c_ptr), value :: dataset, labels
      character(kind=c_char), intent(in), optional :: name(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: values(*)
    end function
  end interface

  ! zarr/steps.h
  interface
    integer(c_int32_t) function zarr_dataset_steps(dataset, out) bind(c)
      import
      type(c_ptr), value :: dataset
      integer(c_int64_t), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_dataset_set_growing(dataset, dimension) bind(c)
      import
      type(c_ptr), value :: dataset
      character(kind=c_char), intent(in) :: dimension(*)
    end function
    integer(c_int32_t) function zarr_dataset_begin_steps(dataset, count, memory_type, labels) bind(c)
      import
      type(c_ptr), value :: dataset, labels
      integer(c_size_t), value :: count
      integer(c_int32_t), value :: memory_type
    end function
    integer(c_int32_t) function zarr_dataset_begin_steps_strings(dataset, count, labels) bind(c)
      import
      type(c_ptr), value :: dataset
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: labels(*)
    end function
    integer(c_int32_t) function zarr_dataset_commit(dataset) bind(c)
      import
      type(c_ptr), value :: dataset
    end function
    integer(c_int32_t) function zarr_dataset_truncate(dataset, steps) bind(c)
      import
      type(c_ptr), value :: dataset
      integer(c_int64_t), value :: steps
    end function
    integer(c_int32_t) function zarr_dataset_append(dataset, source) bind(c)
      import
      type(c_ptr), value :: dataset, source
    end function
  end interface

  ! zarr/copy.h
  interface
    integer(c_int32_t) function zarr_copy_new(source, path, out) bind(c)
      import
      type(c_ptr), value :: source
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_copy_set_target(copy, target, path) bind(c)
      import
      type(c_ptr), value :: copy, target
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int32_t) function zarr_copy_set_target_url(copy, url, options, path) bind(c)
      import
      type(c_ptr), value :: copy, options
      character(kind=c_char), intent(in) :: url(*), path(*)
    end function
    integer(c_int32_t) function zarr_copy_set(copy, key, value) bind(c)
      import
      type(c_ptr), value :: copy
      character(kind=c_char), intent(in) :: key(*), value(*)
    end function
    integer(c_int32_t) function zarr_copy_set_dimension_chunk(copy, dimension, length) bind(c)
      import
      type(c_ptr), value :: copy
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_int64_t), value :: length
    end function
    integer(c_int32_t) function zarr_copy_set_dimension_shard(copy, dimension, length) bind(c)
      import
      type(c_ptr), value :: copy
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_int64_t), value :: length
    end function
    integer(c_int32_t) function zarr_copy_set_dimension_region(copy, dimension, start, stop) bind(c)
      import
      type(c_ptr), value :: copy
      character(kind=c_char), intent(in) :: dimension(*)
      integer(c_int64_t), value :: start, stop
    end function
    integer(c_int32_t) function zarr_copy_set_chunks(copy, rank, chunks) bind(c)
      import
      type(c_ptr), value :: copy
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: chunks(*)
    end function
    integer(c_int32_t) function zarr_copy_set_shards(copy, rank, shards) bind(c)
      import
      type(c_ptr), value :: copy
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: shards(*)
    end function
    integer(c_int32_t) function zarr_copy_set_region(copy, rank, start, stop) bind(c)
      import
      type(c_ptr), value :: copy
      integer(c_int32_t), value :: rank
      integer(c_int64_t), intent(in) :: start(*), stop(*)
    end function
    integer(c_int32_t) function zarr_copy_add_variable(copy, name) bind(c)
      import
      type(c_ptr), value :: copy
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function zarr_copy_plan(copy, out) bind(c)
      import
      type(c_ptr), value :: copy
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_copy_run(copy) bind(c)
      import
      type(c_ptr), value :: copy
    end function
    subroutine zarr_copy_free(copy) bind(c)
      import
      type(c_ptr), value :: copy
    end subroutine
  end interface

  ! zarr/time.h
  interface
    integer(c_int32_t) function zarr_time_from_date(units, calendar, date, out) bind(c)
      import
      character(kind=c_char), intent(in) :: units(*), calendar(*), date(*)
      real(c_double), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_time_to_date(units, calendar, time, out) bind(c)
      import
      character(kind=c_char), intent(in) :: units(*), calendar(*)
      real(c_double), value :: time
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_time_from_parts(units, calendar, parts, out) bind(c)
      import
      character(kind=c_char), intent(in) :: units(*), calendar(*)
      integer(c_int32_t), intent(in) :: parts(*)
      real(c_double), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_time_to_parts(units, calendar, time, out) bind(c)
      import
      character(kind=c_char), intent(in) :: units(*), calendar(*)
      real(c_double), value :: time
      integer(c_int32_t), intent(out) :: out(*)
    end function
  end interface

  ! zarr/ragged.h
  interface
    integer(c_int32_t) function zarr_ragged_create(store, path, fields, names, types, like, out) bind(c)
      import
      type(c_ptr), value :: store, like
      character(kind=c_char), intent(in) :: path(*)
      integer(c_size_t), value :: fields
      type(c_ptr), intent(in), optional :: names(*)
      integer(c_int32_t), intent(in) :: types(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_ragged_open(store, path, out) bind(c)
      import
      type(c_ptr), value :: store
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_ragged_refresh(ragged) bind(c)
      import
      type(c_ptr), value :: ragged
    end function
    integer(c_int32_t) function zarr_ragged_truncate(ragged, rows) bind(c)
      import
      type(c_ptr), value :: ragged
      integer(c_int64_t), value :: rows
    end function
    integer(c_int32_t) function zarr_ragged_close(ragged) bind(c)
      import
      type(c_ptr), value :: ragged
    end function
    integer(c_int32_t) function zarr_ragged_rows(ragged, out) bind(c)
      import
      type(c_ptr), value :: ragged
      integer(c_int64_t), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_ragged_fields(ragged, out) bind(c)
      import
      type(c_ptr), value :: ragged
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int32_t) function zarr_ragged_dtype(ragged, field, out) bind(c)
      import
      type(c_ptr), value :: ragged
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int32_t), intent(out) :: out
    end function
    type(c_ptr) function zarr_ragged_attrs(ragged) bind(c)
      import
      type(c_ptr), value :: ragged
    end function
    integer(c_int32_t) function zarr_ragged_append(ragged, rows, offsets, fields, memory_types, buffers, &
        bytes) bind(c)
      import
      type(c_ptr), value :: ragged
      integer(c_int64_t), value :: rows
      integer(c_int64_t), intent(in) :: offsets(*)
      integer(c_size_t), value :: fields
      integer(c_int32_t), intent(in) :: memory_types(*)
      type(c_ptr), intent(in) :: buffers(*)
      integer(c_size_t), intent(in) :: bytes(*)
    end function
    integer(c_int32_t) function zarr_ragged_offsets(ragged, field, first, count, out) bind(c)
      import
      type(c_ptr), value :: ragged
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int64_t), value :: first, count
      integer(c_int64_t), intent(out) :: out(*)
    end function
    integer(c_int32_t) function zarr_ragged_read(ragged, field, first, count, memory_type, buffer, bytes) &
        bind(c)
      import
      type(c_ptr), value :: ragged, buffer
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int64_t), value :: first, count
      integer(c_int32_t), value :: memory_type
      integer(c_size_t), value :: bytes
    end function
  end interface
end module
