# The part of include/zarr/*.h that the package uses. A test compares it with the headers.

const zarr_status = Int32
const zarr_dtype = Int32
const zarr_kind = Int32

abstract type zarr_array <: Opaque end
abstract type zarr_attrs <: Opaque end
abstract type zarr_builder <: Opaque end
abstract type zarr_copy <: Opaque end
abstract type zarr_dataset <: Opaque end
abstract type zarr_group <: Opaque end
abstract type zarr_labels <: Opaque end
abstract type zarr_names <: Opaque end
abstract type zarr_options <: Opaque end
abstract type zarr_ragged <: Opaque end
abstract type zarr_schema <: Opaque end
abstract type zarr_selection <: Opaque end
abstract type zarr_store <: Opaque end
abstract type zarr_strings <: Opaque end

const ZARR_MAX_RANK = 32
const ZARR_STORED = 0
const ZARR_BOOL = 1
const ZARR_INT8 = 2
const ZARR_INT16 = 3
const ZARR_INT32 = 4
const ZARR_INT64 = 5
const ZARR_UINT8 = 6
const ZARR_UINT16 = 7
const ZARR_UINT32 = 8
const ZARR_UINT64 = 9
const ZARR_FLOAT16 = 10
const ZARR_BFLOAT16 = 11
const ZARR_FLOAT32 = 12
const ZARR_FLOAT64 = 13
const ZARR_COMPLEX64 = 14
const ZARR_COMPLEX128 = 15
const ZARR_STRING = 18
const ZARR_BYTES = 19
const ZARR_KIND_ABSENT = 0
const ZARR_KIND_ARRAY = 1
const ZARR_KIND_GROUP = 2
const ZARR_GROWING = -1
const ZARR_OK = 0
const ZARR_DATE_PARTS = 7

@declare begin
    # array.h
    zarr_array_create(store::Ptr{zarr_store}, path::Cstring, builder::Ptr{zarr_builder},
        out::Ptr{Ptr{zarr_array}})::zarr_status
    zarr_array_create_json(store::Ptr{zarr_store}, path::Cstring, metadata::Cstring,
        out::Ptr{Ptr{zarr_array}})::zarr_status
    zarr_array_open(store::Ptr{zarr_store}, path::Cstring, out::Ptr{Ptr{zarr_array}})::zarr_status
    zarr_array_open_or_create(store::Ptr{zarr_store}, path::Cstring, builder::Ptr{zarr_builder},
        out::Ptr{Ptr{zarr_array}})::zarr_status
    zarr_array_refresh(array::Ptr{zarr_array})::zarr_status
    zarr_array_flush(array::Ptr{zarr_array})::zarr_status
    zarr_array_close(array::Ptr{zarr_array})::zarr_status
    zarr_array_resize(array::Ptr{zarr_array}, rank::Int32, shape::Ptr{Int64})::zarr_status
    zarr_array_rank(array::Ptr{zarr_array}, out::Ptr{Int32})::zarr_status
    zarr_array_shape(array::Ptr{zarr_array}, rank::Int32, out::Ptr{Int64})::zarr_status
    zarr_array_chunks(array::Ptr{zarr_array}, rank::Int32, out::Ptr{Int64})::zarr_status
    zarr_array_shards(array::Ptr{zarr_array}, rank::Int32, out::Ptr{Int64})::zarr_status
    zarr_array_data_type(array::Ptr{zarr_array}, out::Ptr{Ptr{UInt8}})::zarr_status
    zarr_array_codec(array::Ptr{zarr_array}, out::Ptr{Ptr{UInt8}})::zarr_status
    zarr_array_has_fill_value(array::Ptr{zarr_array}, out::Ptr{Int32})::zarr_status
    zarr_array_fill_value(array::Ptr{zarr_array}, memory_type::zarr_dtype, buffer::Ptr{Cvoid},
        bytes::Csize_t)::zarr_status
    zarr_array_dimension_names(array::Ptr{zarr_array}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_array_format(array::Ptr{zarr_array}, out::Ptr{Int32})::zarr_status
    zarr_array_metadata_json(array::Ptr{zarr_array}, out::Ptr{Ptr{UInt8}})::zarr_status
    zarr_array_storage(array::Ptr{zarr_array}, stored_chunks::Ptr{Int64}, stored_bytes::Ptr{Int64})::zarr_status
    zarr_array_attrs(array::Ptr{zarr_array})::Ptr{zarr_attrs}

    # attrs.h
    zarr_attrs_erase(attrs::Ptr{zarr_attrs}, key::Cstring)::zarr_status
    zarr_attrs_get_json(attrs::Ptr{zarr_attrs}, key::Cstring, out::Ptr{Ptr{UInt8}})::zarr_status
    zarr_attrs_set_json(attrs::Ptr{zarr_attrs}, key::Cstring, json::Cstring)::zarr_status
    zarr_attrs_merge_json(attrs::Ptr{zarr_attrs}, json::Cstring)::zarr_status

    # builder.h
    zarr_builder_new(type::zarr_dtype, rank::Int32, shape::Ptr{Int64}, out::Ptr{Ptr{zarr_builder}})::zarr_status
    zarr_builder_set_data_type(builder::Ptr{zarr_builder}, name::Cstring)::zarr_status
    zarr_builder_set_chunks(builder::Ptr{zarr_builder}, rank::Int32, chunks::Ptr{Int64})::zarr_status
    zarr_builder_set_shards(builder::Ptr{zarr_builder}, rank::Int32, shards::Ptr{Int64})::zarr_status
    zarr_builder_set_chunk_lengths(builder::Ptr{zarr_builder}, axis::Int32, count::Csize_t,
        lengths::Ptr{Int64})::zarr_status
    zarr_builder_set_codec(builder::Ptr{zarr_builder}, codec::Cstring)::zarr_status
    zarr_builder_set_fill_value(builder::Ptr{zarr_builder}, memory_type::zarr_dtype, value::Ptr{Cvoid},
        bytes::Csize_t)::zarr_status
    zarr_builder_set_dimension_names(builder::Ptr{zarr_builder}, rank::Int32, names::Ptr{Cstring})::zarr_status
    zarr_builder_set_format(builder::Ptr{zarr_builder}, format::Int32)::zarr_status
    zarr_builder_set_key_style(builder::Ptr{zarr_builder}, example::Cstring)::zarr_status
    zarr_builder_set_attrs_json(builder::Ptr{zarr_builder}, json::Cstring)::zarr_status
    zarr_builder_free(builder::Ptr{zarr_builder})::Cvoid

    # chunk.h
    zarr_array_grid_shape(array::Ptr{zarr_array}, rank::Int32, out::Ptr{Int64})::zarr_status
    zarr_array_stored_chunks(array::Ptr{zarr_array}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_array_chunk_box(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64}, start::Ptr{Int64},
        shape::Ptr{Int64})::zarr_status
    zarr_array_chunk_key(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64}, out::Ptr{Ptr{UInt8}})::zarr_status
    zarr_array_chunk_index(array::Ptr{zarr_array}, key::Cstring, rank::Int32, out::Ptr{Int64})::zarr_status
    zarr_array_read_chunk(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64}, memory_type::zarr_dtype,
        buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status
    zarr_array_read_chunk_strings(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64},
        out::Ptr{Ptr{zarr_strings}})::zarr_status
    zarr_array_write_chunk(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64}, memory_type::zarr_dtype,
        buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status
    zarr_array_write_chunk_strings(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64}, count::Csize_t,
        offsets::Ptr{Int64}, data::Ptr{UInt8})::zarr_status
    zarr_array_read_encoded(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64}, out::Ptr{Ptr{Cvoid}},
        out_bytes::Ptr{Csize_t})::zarr_status
    zarr_array_write_encoded(array::Ptr{zarr_array}, rank::Int32, index::Ptr{Int64}, encoded::Ptr{Cvoid},
        bytes::Csize_t)::zarr_status

    # common.h
    zarr_version()::Cstring
    zarr_free(memory::Ptr{Cvoid})::Cvoid

    # copy.h
    zarr_copy_new(source::Ptr{zarr_store}, path::Cstring, out::Ptr{Ptr{zarr_copy}})::zarr_status
    zarr_copy_set_target(copy::Ptr{zarr_copy}, target::Ptr{zarr_store}, path::Cstring)::zarr_status
    zarr_copy_set_target_url(copy::Ptr{zarr_copy}, url::Cstring, options::Ptr{zarr_options},
        path::Cstring)::zarr_status
    zarr_copy_set(copy::Ptr{zarr_copy}, key::Cstring, value::Cstring)::zarr_status
    zarr_copy_set_dimension_chunk(copy::Ptr{zarr_copy}, dimension::Cstring, length::Int64)::zarr_status
    zarr_copy_set_dimension_shard(copy::Ptr{zarr_copy}, dimension::Cstring, length::Int64)::zarr_status
    zarr_copy_set_dimension_region(copy::Ptr{zarr_copy}, dimension::Cstring, start::Int64, stop::Int64)::zarr_status
    zarr_copy_set_chunks(copy::Ptr{zarr_copy}, rank::Int32, chunks::Ptr{Int64})::zarr_status
    zarr_copy_set_shards(copy::Ptr{zarr_copy}, rank::Int32, shards::Ptr{Int64})::zarr_status
    zarr_copy_set_region(copy::Ptr{zarr_copy}, rank::Int32, start::Ptr{Int64}, stop::Ptr{Int64})::zarr_status
    zarr_copy_add_variable(copy::Ptr{zarr_copy}, name::Cstring)::zarr_status
    zarr_copy_plan(copy::Ptr{zarr_copy}, out::Ptr{Ptr{UInt8}})::zarr_status
    zarr_copy_run(copy::Ptr{zarr_copy})::zarr_status
    zarr_copy_free(copy::Ptr{zarr_copy})::Cvoid

    # dataset.h
    zarr_dataset_create(store::Ptr{zarr_store}, path::Cstring, schema::Ptr{zarr_schema},
        out::Ptr{Ptr{zarr_dataset}})::zarr_status
    zarr_dataset_open_or_create(store::Ptr{zarr_store}, path::Cstring, schema::Ptr{zarr_schema},
        out::Ptr{Ptr{zarr_dataset}})::zarr_status
    zarr_dataset_open(store::Ptr{zarr_store}, path::Cstring, out::Ptr{Ptr{zarr_dataset}})::zarr_status
    zarr_dataset_add(dataset::Ptr{zarr_dataset}, schema::Ptr{zarr_schema}, replace::Int32)::zarr_status
    zarr_dataset_refresh(dataset::Ptr{zarr_dataset})::zarr_status
    zarr_dataset_close(dataset::Ptr{zarr_dataset})::zarr_status
    zarr_dataset_dimensions(dataset::Ptr{zarr_dataset}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_dataset_coordinates(dataset::Ptr{zarr_dataset}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_dataset_variables(dataset::Ptr{zarr_dataset}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_dataset_dimension(dataset::Ptr{zarr_dataset}, name::Cstring, length::Ptr{Int64}, chunk::Ptr{Int64},
        grows::Ptr{Int32})::zarr_status
    zarr_dataset_variable_dimensions(dataset::Ptr{zarr_dataset}, name::Cstring, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_dataset_dtype(dataset::Ptr{zarr_dataset}, name::Cstring, out::Ptr{zarr_dtype})::zarr_status
    zarr_dataset_attrs(dataset::Ptr{zarr_dataset})::Ptr{zarr_attrs}
    zarr_dataset_array(dataset::Ptr{zarr_dataset}, name::Cstring, out::Ptr{Ptr{zarr_array}})::zarr_status
    zarr_dataset_shape(dataset::Ptr{zarr_dataset}, name::Cstring, labels::Ptr{zarr_labels}, rank::Ptr{Int32},
        shape::Ptr{Int64})::zarr_status
    zarr_dataset_positions(dataset::Ptr{zarr_dataset}, dimension::Cstring, labels::Ptr{zarr_labels}, count::Csize_t,
        out::Ptr{Int64})::zarr_status
    zarr_dataset_read(dataset::Ptr{zarr_dataset}, name::Cstring, labels::Ptr{zarr_labels}, memory_type::zarr_dtype,
        buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status
    zarr_dataset_write(dataset::Ptr{zarr_dataset}, name::Cstring, labels::Ptr{zarr_labels}, memory_type::zarr_dtype,
        buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status
    zarr_dataset_read_strings(dataset::Ptr{zarr_dataset}, name::Cstring, labels::Ptr{zarr_labels},
        out::Ptr{Ptr{zarr_strings}})::zarr_status
    zarr_dataset_write_strings(dataset::Ptr{zarr_dataset}, name::Cstring, labels::Ptr{zarr_labels}, count::Csize_t,
        values::Ptr{Cstring})::zarr_status

    # features.h
    zarr_features_codecs(out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_features_stores(out::Ptr{Ptr{zarr_names}})::zarr_status

    # group.h
    zarr_group_create(store::Ptr{zarr_store}, path::Cstring, format::Int32, out::Ptr{Ptr{zarr_group}})::zarr_status
    zarr_group_open(store::Ptr{zarr_store}, path::Cstring, out::Ptr{Ptr{zarr_group}})::zarr_status
    zarr_group_open_or_create(store::Ptr{zarr_store}, path::Cstring, format::Int32,
        out::Ptr{Ptr{zarr_group}})::zarr_status
    zarr_group_list(group::Ptr{zarr_group}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_group_walk(group::Ptr{zarr_group}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_group_format(group::Ptr{zarr_group}, out::Ptr{Int32})::zarr_status
    zarr_group_attrs(group::Ptr{zarr_group})::Ptr{zarr_attrs}
    zarr_group_refresh(group::Ptr{zarr_group})::zarr_status
    zarr_group_close(group::Ptr{zarr_group})::zarr_status

    # keys.h
    zarr_store_get(store::Ptr{zarr_store}, key::Cstring, out::Ptr{Ptr{Cvoid}}, out_bytes::Ptr{Csize_t})::zarr_status
    zarr_store_put(store::Ptr{zarr_store}, key::Cstring, value::Ptr{Cvoid}, bytes::Csize_t)::zarr_status
    zarr_store_erase(store::Ptr{zarr_store}, key::Cstring)::zarr_status
    zarr_store_list(store::Ptr{zarr_store}, folder::Cstring, out::Ptr{Ptr{zarr_names}})::zarr_status

    # labels.h
    zarr_labels_new(out::Ptr{Ptr{zarr_labels}})::zarr_status
    zarr_labels_set_numbers(labels::Ptr{zarr_labels}, dimension::Cstring, count::Csize_t, memory_type::zarr_dtype,
        values::Ptr{Cvoid})::zarr_status
    zarr_labels_set_strings(labels::Ptr{zarr_labels}, dimension::Cstring, count::Csize_t,
        values::Ptr{Cstring})::zarr_status
    zarr_labels_set_range(labels::Ptr{zarr_labels}, dimension::Cstring, first::Cdouble, last::Cdouble)::zarr_status
    zarr_labels_set_string_range(labels::Ptr{zarr_labels}, dimension::Cstring, first::Cstring,
        last::Cstring)::zarr_status
    zarr_labels_set_positions(labels::Ptr{zarr_labels}, dimension::Cstring, start::Int64, count::Int64,
        step::Int64)::zarr_status
    zarr_labels_set_nearest(labels::Ptr{zarr_labels}, dimension::Cstring, tolerance::Cdouble)::zarr_status
    zarr_labels_set_raw(labels::Ptr{zarr_labels}, raw::Int32)::zarr_status
    zarr_labels_set_memory_layout(labels::Ptr{zarr_labels}, rank::Int32, shape::Ptr{Int64}, stride_bytes::Ptr{Int64},
        offset_bytes::Int64)::zarr_status
    zarr_labels_free(labels::Ptr{zarr_labels})::Cvoid

    # names.h
    zarr_names_count(names::Ptr{zarr_names})::Csize_t
    zarr_names_at(names::Ptr{zarr_names}, index::Csize_t)::Cstring
    zarr_names_free(names::Ptr{zarr_names})::Cvoid

    # node.h
    zarr_node_kind(store::Ptr{zarr_store}, path::Cstring, out::Ptr{zarr_kind})::zarr_status
    zarr_node_delete(store::Ptr{zarr_store}, path::Cstring)::zarr_status
    zarr_node_move(store::Ptr{zarr_store}, from::Cstring, to::Cstring)::zarr_status
    zarr_node_consolidate(store::Ptr{zarr_store}, path::Cstring)::zarr_status

    # options.h
    zarr_options_new(out::Ptr{Ptr{zarr_options}})::zarr_status
    zarr_options_set(options::Ptr{zarr_options}, key::Cstring, value::Cstring)::zarr_status
    zarr_options_free(options::Ptr{zarr_options})::Cvoid

    # ragged.h
    zarr_ragged_create(store::Ptr{zarr_store}, path::Cstring, fields::Csize_t, names::Ptr{Cstring},
        types::Ptr{zarr_dtype}, like::Ptr{zarr_builder}, out::Ptr{Ptr{zarr_ragged}})::zarr_status
    zarr_ragged_open(store::Ptr{zarr_store}, path::Cstring, out::Ptr{Ptr{zarr_ragged}})::zarr_status
    zarr_ragged_refresh(ragged::Ptr{zarr_ragged})::zarr_status
    zarr_ragged_close(ragged::Ptr{zarr_ragged})::zarr_status
    zarr_ragged_rows(ragged::Ptr{zarr_ragged}, out::Ptr{Int64})::zarr_status
    zarr_ragged_fields(ragged::Ptr{zarr_ragged}, out::Ptr{Ptr{zarr_names}})::zarr_status
    zarr_ragged_dtype(ragged::Ptr{zarr_ragged}, field::Cstring, out::Ptr{zarr_dtype})::zarr_status
    zarr_ragged_attrs(ragged::Ptr{zarr_ragged})::Ptr{zarr_attrs}
    zarr_ragged_append(ragged::Ptr{zarr_ragged}, rows::Int64, offsets::Ptr{Int64}, fields::Csize_t,
        memory_types::Ptr{zarr_dtype}, buffers::Ptr{Ptr{Cvoid}}, bytes::Ptr{Csize_t})::zarr_status
    zarr_ragged_truncate(ragged::Ptr{zarr_ragged}, rows::Int64)::zarr_status
    zarr_ragged_offsets(ragged::Ptr{zarr_ragged}, field::Cstring, first::Int64, count::Int64,
        out::Ptr{Int64})::zarr_status
    zarr_ragged_read(ragged::Ptr{zarr_ragged}, field::Cstring, first::Int64, count::Int64, memory_type::zarr_dtype,
        buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status

    # schema.h
    zarr_schema_new(out::Ptr{Ptr{zarr_schema}})::zarr_status
    zarr_schema_from_json(json::Cstring, out::Ptr{Ptr{zarr_schema}})::zarr_status
    zarr_schema_set_format(schema::Ptr{zarr_schema}, format::Int32)::zarr_status
    zarr_schema_add_group(schema::Ptr{zarr_schema}, name::Cstring)::zarr_status
    zarr_schema_add_dimension(schema::Ptr{zarr_schema}, name::Cstring, length::Int64, chunk::Int64)::zarr_status
    zarr_schema_set_shard_length(schema::Ptr{zarr_schema}, dimension::Cstring, length::Int64)::zarr_status
    zarr_schema_add_variable(schema::Ptr{zarr_schema}, name::Cstring, type::zarr_dtype, rank::Int32,
        dimensions::Ptr{Cstring})::zarr_status
    zarr_schema_add_coordinate(schema::Ptr{zarr_schema}, name::Cstring, type::zarr_dtype, rank::Int32,
        dimensions::Ptr{Cstring})::zarr_status
    zarr_schema_add_time(schema::Ptr{zarr_schema}, dimension::Cstring, units::Cstring, calendar::Cstring)::zarr_status
    zarr_schema_set_data_type(schema::Ptr{zarr_schema}, name::Cstring, type::Cstring)::zarr_status
    zarr_schema_set_values(schema::Ptr{zarr_schema}, name::Cstring, memory_type::zarr_dtype, buffer::Ptr{Cvoid},
        bytes::Csize_t)::zarr_status
    zarr_schema_set_strings(schema::Ptr{zarr_schema}, name::Cstring, count::Csize_t, values::Ptr{Cstring})::zarr_status
    zarr_schema_set_values_shape(schema::Ptr{zarr_schema}, name::Cstring, rank::Int32, shape::Ptr{Int64})::zarr_status
    zarr_schema_set_chunks(schema::Ptr{zarr_schema}, name::Cstring, rank::Int32, chunks::Ptr{Int64})::zarr_status
    zarr_schema_set_shards(schema::Ptr{zarr_schema}, name::Cstring, rank::Int32, shards::Ptr{Int64})::zarr_status
    zarr_schema_set_codec(schema::Ptr{zarr_schema}, name::Cstring, codec::Cstring)::zarr_status
    zarr_schema_set_keep_bits(schema::Ptr{zarr_schema}, name::Cstring, bits::Int32)::zarr_status
    zarr_schema_set_missing_value(schema::Ptr{zarr_schema}, name::Cstring, memory_type::zarr_dtype,
        value::Ptr{Cvoid})::zarr_status
    zarr_schema_set_fill_value(schema::Ptr{zarr_schema}, name::Cstring, memory_type::zarr_dtype,
        value::Ptr{Cvoid})::zarr_status
    zarr_schema_attrs(schema::Ptr{zarr_schema}, name::Cstring, out::Ptr{Ptr{zarr_attrs}})::zarr_status
    zarr_schema_free(schema::Ptr{zarr_schema})::Cvoid

    # selection.h
    zarr_selection_new(rank::Int32, out::Ptr{Ptr{zarr_selection}})::zarr_status
    zarr_selection_set_range(selection::Ptr{zarr_selection}, axis::Int32, start::Int64, count::Int64,
        step::Int64)::zarr_status
    zarr_selection_set_indices(selection::Ptr{zarr_selection}, axis::Int32, count::Csize_t,
        indices::Ptr{Int64})::zarr_status
    zarr_selection_set_points(selection::Ptr{zarr_selection}, count::Csize_t, coordinates::Ptr{Int64})::zarr_status
    zarr_selection_set_memory_strides(selection::Ptr{zarr_selection}, rank::Int32, stride_bytes::Ptr{Int64},
        offset_bytes::Int64)::zarr_status
    zarr_selection_free(selection::Ptr{zarr_selection})::Cvoid
    zarr_array_read_selection(array::Ptr{zarr_array}, selection::Ptr{zarr_selection}, memory_type::zarr_dtype,
        buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status
    zarr_array_write_selection(array::Ptr{zarr_array}, selection::Ptr{zarr_selection}, memory_type::zarr_dtype,
        buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status
    zarr_array_append_strided(array::Ptr{zarr_array}, axis::Int32, length::Int64, rank::Int32, stride_bytes::Ptr{Int64},
        offset_bytes::Int64, memory_type::zarr_dtype, buffer::Ptr{Cvoid}, bytes::Csize_t)::zarr_status

    # status.h
    zarr_last_error()::Cstring
    zarr_status_name(status::zarr_status)::Cstring

    # steps.h
    zarr_dataset_steps(dataset::Ptr{zarr_dataset}, out::Ptr{Int64})::zarr_status
    zarr_dataset_set_growing(dataset::Ptr{zarr_dataset}, dimension::Cstring)::zarr_status
    zarr_dataset_begin_steps(dataset::Ptr{zarr_dataset}, count::Csize_t, memory_type::zarr_dtype,
        labels::Ptr{Cvoid})::zarr_status
    zarr_dataset_begin_steps_strings(dataset::Ptr{zarr_dataset}, count::Csize_t, labels::Ptr{Cstring})::zarr_status
    zarr_dataset_commit(dataset::Ptr{zarr_dataset})::zarr_status
    zarr_dataset_truncate(dataset::Ptr{zarr_dataset}, steps::Int64)::zarr_status
    zarr_dataset_append(dataset::Ptr{zarr_dataset}, source::Ptr{zarr_dataset})::zarr_status

    # store.h
    zarr_store_open(url::Cstring, mode::Cstring, options::Ptr{zarr_options}, out::Ptr{Ptr{zarr_store}})::zarr_status
    zarr_store_name(store::Ptr{zarr_store}, out::Ptr{Ptr{UInt8}})::zarr_status
    zarr_store_flush(store::Ptr{zarr_store})::zarr_status
    zarr_store_close(store::Ptr{zarr_store})::zarr_status

    # strings.h
    zarr_strings_count(strings::Ptr{zarr_strings})::Csize_t
    zarr_strings_offsets(strings::Ptr{zarr_strings})::Ptr{Int64}
    zarr_strings_data(strings::Ptr{zarr_strings})::Ptr{UInt8}
    zarr_strings_free(strings::Ptr{zarr_strings})::Cvoid
    zarr_array_read_strings(array::Ptr{zarr_array}, selection::Ptr{zarr_selection},
        out::Ptr{Ptr{zarr_strings}})::zarr_status
    zarr_array_write_strings(array::Ptr{zarr_array}, selection::Ptr{zarr_selection}, count::Csize_t,
        offsets::Ptr{Int64}, data::Ptr{UInt8})::zarr_status
    zarr_array_append_strings(array::Ptr{zarr_array}, axis::Int32, length::Int64, count::Csize_t, offsets::Ptr{Int64},
        data::Ptr{UInt8})::zarr_status
    zarr_array_fill_string(array::Ptr{zarr_array}, out::Ptr{Ptr{zarr_strings}})::zarr_status

    # time.h
    zarr_time_from_date(units::Cstring, calendar::Cstring, date::Cstring, out::Ptr{Cdouble})::zarr_status
    zarr_time_to_parts(units::Cstring, calendar::Cstring, time::Cdouble, out::Ptr{Int32})::zarr_status
end
