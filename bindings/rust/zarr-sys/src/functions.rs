//! The functions, by header.

use core::ffi::{c_char, c_void};

use crate::types::*;

// zarr/array.h
unsafe extern "C" {
    pub fn zarr_array_create(
        store: *mut zarr_store,
        path: *const c_char,
        builder: *const zarr_builder,
        out: *mut *mut zarr_array,
    ) -> zarr_status;
    pub fn zarr_array_create_json(
        store: *mut zarr_store,
        path: *const c_char,
        metadata: *const c_char,
        out: *mut *mut zarr_array,
    ) -> zarr_status;
    pub fn zarr_array_open(
        store: *mut zarr_store,
        path: *const c_char,
        out: *mut *mut zarr_array,
    ) -> zarr_status;
    pub fn zarr_array_open_many(
        store: *mut zarr_store,
        count: usize,
        paths: *const *const c_char,
        out: *mut *mut zarr_array,
    ) -> zarr_status;
    pub fn zarr_array_open_or_create(
        store: *mut zarr_store,
        path: *const c_char,
        builder: *const zarr_builder,
        out: *mut *mut zarr_array,
    ) -> zarr_status;
    pub fn zarr_array_refresh(array: *mut zarr_array) -> zarr_status;
    pub fn zarr_array_flush(array: *mut zarr_array) -> zarr_status;
    pub fn zarr_array_close(array: *mut zarr_array) -> zarr_status;
    pub fn zarr_array_read(
        array: *mut zarr_array,
        rank: i32,
        start: *const i64,
        count: *const i64,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_write(
        array: *mut zarr_array,
        rank: i32,
        start: *const i64,
        count: *const i64,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_resize(array: *mut zarr_array, rank: i32, shape: *const i64) -> zarr_status;
    pub fn zarr_array_append(
        array: *mut zarr_array,
        axis: i32,
        length: i64,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_rank(array: *mut zarr_array, out: *mut i32) -> zarr_status;
    pub fn zarr_array_shape(array: *mut zarr_array, rank: i32, out: *mut i64) -> zarr_status;
    pub fn zarr_array_chunks(array: *mut zarr_array, rank: i32, out: *mut i64) -> zarr_status;
    pub fn zarr_array_shards(array: *mut zarr_array, rank: i32, out: *mut i64) -> zarr_status;
    pub fn zarr_array_dtype(array: *mut zarr_array, out: *mut zarr_dtype) -> zarr_status;
    pub fn zarr_array_element_bytes(array: *mut zarr_array, out: *mut usize) -> zarr_status;
    pub fn zarr_array_data_type(array: *mut zarr_array, out: *mut *mut c_char) -> zarr_status;
    pub fn zarr_array_field_names(array: *mut zarr_array, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_array_field(
        array: *mut zarr_array,
        index: usize,
        dtype: *mut zarr_dtype,
        offset_bytes: *mut usize,
        value_bytes: *mut usize,
        count: *mut usize,
    ) -> zarr_status;
    pub fn zarr_array_codec(array: *mut zarr_array, out: *mut *mut c_char) -> zarr_status;
    pub fn zarr_array_has_fill_value(array: *mut zarr_array, out: *mut i32) -> zarr_status;
    pub fn zarr_array_fill_value(
        array: *mut zarr_array,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_dimension_names(array: *mut zarr_array, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_array_format(array: *mut zarr_array, out: *mut i32) -> zarr_status;
    pub fn zarr_array_metadata_json(array: *mut zarr_array, out: *mut *mut c_char) -> zarr_status;
    pub fn zarr_array_memory_bytes(array: *mut zarr_array, out: *mut i64) -> zarr_status;
    pub fn zarr_array_storage(
        array: *mut zarr_array,
        stored_chunks: *mut i64,
        stored_bytes: *mut i64,
    ) -> zarr_status;
    pub fn zarr_array_stored_elements(array: *mut zarr_array, out: *mut i64) -> zarr_status;
    pub fn zarr_array_attrs(array: *mut zarr_array) -> *mut zarr_attrs;
}

// zarr/attrs.h
unsafe extern "C" {
    pub fn zarr_attrs_keys(attrs: *mut zarr_attrs, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_attrs_describe(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        dtype: *mut zarr_dtype,
        count: *mut usize,
    ) -> zarr_status;
    pub fn zarr_attrs_erase(attrs: *mut zarr_attrs, key: *const c_char) -> zarr_status;
    pub fn zarr_attrs_get_string(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        out: *mut *mut c_char,
    ) -> zarr_status;
    pub fn zarr_attrs_set_string(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        value: *const c_char,
    ) -> zarr_status;
    pub fn zarr_attrs_get_strings(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        out: *mut *mut zarr_names,
    ) -> zarr_status;
    pub fn zarr_attrs_set_strings(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        count: usize,
        values: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_attrs_get_number(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        dtype: zarr_dtype,
        out: *mut c_void,
    ) -> zarr_status;
    pub fn zarr_attrs_set_number(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        dtype: zarr_dtype,
        value: *const c_void,
    ) -> zarr_status;
    pub fn zarr_attrs_get_numbers(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        count: usize,
        dtype: zarr_dtype,
        out: *mut c_void,
    ) -> zarr_status;
    pub fn zarr_attrs_set_numbers(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        count: usize,
        dtype: zarr_dtype,
        values: *const c_void,
    ) -> zarr_status;
    pub fn zarr_attrs_get_json(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        out: *mut *mut c_char,
    ) -> zarr_status;
    pub fn zarr_attrs_set_json(
        attrs: *mut zarr_attrs,
        key: *const c_char,
        json: *const c_char,
    ) -> zarr_status;
    pub fn zarr_attrs_merge_json(attrs: *mut zarr_attrs, json: *const c_char) -> zarr_status;
}

// zarr/builder.h
unsafe extern "C" {
    pub fn zarr_builder_new(
        dtype: zarr_dtype,
        rank: i32,
        shape: *const i64,
        out: *mut *mut zarr_builder,
    ) -> zarr_status;
    pub fn zarr_builder_set_data_type(builder: *mut zarr_builder, name: *const c_char) -> zarr_status;
    pub fn zarr_builder_set_chunks(builder: *mut zarr_builder, rank: i32, chunks: *const i64) -> zarr_status;
    pub fn zarr_builder_set_shards(builder: *mut zarr_builder, rank: i32, shards: *const i64) -> zarr_status;
    pub fn zarr_builder_set_chunk_lengths(
        builder: *mut zarr_builder,
        axis: i32,
        count: usize,
        lengths: *const i64,
    ) -> zarr_status;
    pub fn zarr_builder_set_codec(builder: *mut zarr_builder, codec: *const c_char) -> zarr_status;
    pub fn zarr_builder_set_fill_value(
        builder: *mut zarr_builder,
        memory_type: zarr_dtype,
        value: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_builder_set_dimension_names(
        builder: *mut zarr_builder,
        rank: i32,
        names: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_builder_set_format(builder: *mut zarr_builder, format: i32) -> zarr_status;
    pub fn zarr_builder_set_key_style(builder: *mut zarr_builder, example: *const c_char) -> zarr_status;
    pub fn zarr_builder_set_attrs_json(builder: *mut zarr_builder, json: *const c_char) -> zarr_status;
    pub fn zarr_builder_free(builder: *mut zarr_builder);
}

// zarr/callback.h
unsafe extern "C" {
    pub fn zarr_call_set_message(call: *mut zarr_call, message: *const c_char);
    pub fn zarr_call_append(call: *mut zarr_call, data: *const c_void, bytes: usize) -> zarr_status;
}

// zarr/chunk.h
unsafe extern "C" {
    pub fn zarr_array_grid_shape(array: *mut zarr_array, rank: i32, out: *mut i64) -> zarr_status;
    pub fn zarr_array_chunk_count(array: *mut zarr_array, out: *mut i64) -> zarr_status;
    pub fn zarr_array_stored_chunks(array: *mut zarr_array, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_array_chunk_box(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        start: *mut i64,
        shape: *mut i64,
    ) -> zarr_status;
    pub fn zarr_array_chunk_key(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        out: *mut *mut c_char,
    ) -> zarr_status;
    pub fn zarr_array_chunk_index(
        array: *mut zarr_array,
        key: *const c_char,
        rank: i32,
        out: *mut i64,
    ) -> zarr_status;
    pub fn zarr_array_read_chunk(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_read_chunk_by_key(
        array: *mut zarr_array,
        key: *const c_char,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_read_chunk_strings(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        out: *mut *mut zarr_strings,
    ) -> zarr_status;
    pub fn zarr_array_write_chunk(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_write_chunk_by_key(
        array: *mut zarr_array,
        key: *const c_char,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_write_chunk_strings(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        count: usize,
        offsets: *const i64,
        data: *const c_char,
    ) -> zarr_status;
    pub fn zarr_array_read_encoded(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        out: *mut *mut c_void,
        out_bytes: *mut usize,
    ) -> zarr_status;
    pub fn zarr_array_read_encoded_by_key(
        array: *mut zarr_array,
        key: *const c_char,
        out: *mut *mut c_void,
        out_bytes: *mut usize,
    ) -> zarr_status;
    pub fn zarr_array_write_encoded(
        array: *mut zarr_array,
        rank: i32,
        index: *const i64,
        encoded: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_write_encoded_by_key(
        array: *mut zarr_array,
        key: *const c_char,
        encoded: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_chunk_encode(
        metadata: *const c_char,
        rank: i32,
        index: *const i64,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
        out: *mut *mut c_void,
        out_bytes: *mut usize,
    ) -> zarr_status;
    pub fn zarr_chunk_encode_strings(
        metadata: *const c_char,
        rank: i32,
        index: *const i64,
        count: usize,
        offsets: *const i64,
        data: *const c_char,
        out: *mut *mut c_void,
        out_bytes: *mut usize,
    ) -> zarr_status;
    pub fn zarr_chunk_decode(
        metadata: *const c_char,
        rank: i32,
        index: *const i64,
        encoded: *const c_void,
        encoded_bytes: usize,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_chunk_decode_strings(
        metadata: *const c_char,
        rank: i32,
        index: *const i64,
        encoded: *const c_void,
        encoded_bytes: usize,
        out: *mut *mut zarr_strings,
    ) -> zarr_status;
}

// zarr/collective.h
unsafe extern "C" {
    pub fn zarr_set_last_error(status: zarr_status, message: *const c_char) -> zarr_status;
    pub fn zarr_options_share_cores(
        options: *const zarr_options,
        sharers: i32,
        out: *mut *mut zarr_options,
    ) -> zarr_status;
    pub fn zarr_array_follow(array: *mut zarr_array, metadata: *const c_char) -> zarr_status;
    pub fn zarr_array_release(array: *mut zarr_array) -> zarr_status;
    pub fn zarr_array_location(
        array: *mut zarr_array,
        store: *mut *mut c_char,
        path: *mut *mut c_char,
        is_private: *mut i32,
    ) -> zarr_status;
    pub fn zarr_array_pack(
        array: *mut zarr_array,
        raw: i32,
        count: usize,
        memory_type: zarr_dtype,
        values: *const c_void,
        stored: *mut c_void,
        is_copy: *mut i32,
    ) -> zarr_status;
    pub fn zarr_array_unpack(
        array: *mut zarr_array,
        raw: i32,
        count: usize,
        stored: *const c_void,
        memory_type: zarr_dtype,
        values: *mut c_void,
        is_copy: *mut i32,
    ) -> zarr_status;
    pub fn zarr_array_write_boxes(
        array: *mut zarr_array,
        sharers: i32,
        count: usize,
        boxes: *const i64,
        buffers: *const *const c_void,
    ) -> zarr_status;
    pub fn zarr_array_read_boxes(
        array: *mut zarr_array,
        sharers: i32,
        to_update: i32,
        count: usize,
        boxes: *const i64,
        buffers: *const *mut c_void,
    ) -> zarr_status;
    pub fn zarr_dataset_state(
        dataset: *mut zarr_dataset,
        with_metadata: i32,
        out: *mut *mut c_char,
    ) -> zarr_status;
    pub fn zarr_dataset_open_state(
        store: *mut zarr_store,
        path: *const c_char,
        state: *const c_char,
        out: *mut *mut zarr_dataset,
    ) -> zarr_status;
    pub fn zarr_dataset_follow(dataset: *mut zarr_dataset, state: *const c_char) -> zarr_status;
    pub fn zarr_dataset_step_axis(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        axis: *mut i32,
        first: *mut i64,
        count: *mut i64,
    ) -> zarr_status;
}

// zarr/common.h
unsafe extern "C" {
    pub fn zarr_version() -> *const c_char;
    pub fn zarr_free(memory: *mut c_void);
    pub fn zarr_memory_prepare(memory: *mut c_void, bytes: usize);
}

// zarr/copy.h
unsafe extern "C" {
    pub fn zarr_copy_new(
        source: *mut zarr_store,
        path: *const c_char,
        out: *mut *mut zarr_copy,
    ) -> zarr_status;
    pub fn zarr_copy_set_target(
        copy: *mut zarr_copy,
        target: *mut zarr_store,
        path: *const c_char,
    ) -> zarr_status;
    pub fn zarr_copy_set_target_url(
        copy: *mut zarr_copy,
        url: *const c_char,
        options: *const zarr_options,
        path: *const c_char,
    ) -> zarr_status;
    pub fn zarr_copy_set(copy: *mut zarr_copy, key: *const c_char, value: *const c_char) -> zarr_status;
    pub fn zarr_copy_set_dimension_chunk(
        copy: *mut zarr_copy,
        dimension: *const c_char,
        length: i64,
    ) -> zarr_status;
    pub fn zarr_copy_set_dimension_shard(
        copy: *mut zarr_copy,
        dimension: *const c_char,
        length: i64,
    ) -> zarr_status;
    pub fn zarr_copy_set_dimension_region(
        copy: *mut zarr_copy,
        dimension: *const c_char,
        start: i64,
        stop: i64,
    ) -> zarr_status;
    pub fn zarr_copy_set_chunks(copy: *mut zarr_copy, rank: i32, chunks: *const i64) -> zarr_status;
    pub fn zarr_copy_set_shards(copy: *mut zarr_copy, rank: i32, shards: *const i64) -> zarr_status;
    pub fn zarr_copy_set_region(
        copy: *mut zarr_copy,
        rank: i32,
        start: *const i64,
        stop: *const i64,
    ) -> zarr_status;
    pub fn zarr_copy_add_variable(copy: *mut zarr_copy, name: *const c_char) -> zarr_status;
    pub fn zarr_copy_set_progress(
        copy: *mut zarr_copy,
        progress: zarr_progress_fn,
        user: *mut c_void,
        destroy: zarr_destroy_fn,
    ) -> zarr_status;
    pub fn zarr_copy_set_workers(
        copy: *mut zarr_copy,
        worker: i32,
        workers: i32,
        gather: zarr_gather_fn,
        user: *mut c_void,
        destroy: zarr_destroy_fn,
    ) -> zarr_status;
    pub fn zarr_copy_plan(copy: *const zarr_copy, out: *mut *mut c_char) -> zarr_status;
    pub fn zarr_copy_run(copy: *const zarr_copy) -> zarr_status;
    pub fn zarr_copy_free(copy: *mut zarr_copy);
}

// zarr/credentials.h
unsafe extern "C" {
    pub fn zarr_credentials_set(
        credentials: *mut zarr_credentials,
        key: *const c_char,
        value: *const c_char,
    ) -> zarr_status;
    pub fn zarr_credentials_set_lifetime(credentials: *mut zarr_credentials, seconds: i64) -> zarr_status;
    pub fn zarr_options_set_credentials(
        options: *mut zarr_options,
        fetch: zarr_credentials_fn,
        user: *mut c_void,
        destroy: zarr_destroy_fn,
    ) -> zarr_status;
}

// zarr/custom_codec.h
unsafe extern "C" {
    pub fn zarr_codec_register(
        name: *const c_char,
        encode: zarr_codec_fn,
        decode: zarr_codec_fn,
        any_thread: i32,
        user: *mut c_void,
        destroy: zarr_destroy_fn,
    ) -> zarr_status;
    pub fn zarr_codec_unregister(name: *const c_char) -> zarr_status;
}

// zarr/custom_store.h
unsafe extern "C" {
    pub fn zarr_call_add_key(call: *mut zarr_call, key: *const c_char, bytes: i64) -> zarr_status;
    pub fn zarr_backend_new(
        name: *const c_char,
        user: *mut c_void,
        destroy: zarr_destroy_fn,
        out: *mut *mut zarr_backend,
    ) -> zarr_status;
    pub fn zarr_backend_set_get(backend: *mut zarr_backend, get: zarr_get_fn) -> zarr_status;
    pub fn zarr_backend_set_ranges(
        backend: *mut zarr_backend,
        open: zarr_open_fn,
        read: zarr_read_fn,
        release: zarr_release_fn,
    ) -> zarr_status;
    pub fn zarr_backend_set_write(
        backend: *mut zarr_backend,
        put: zarr_put_fn,
        erase: zarr_key_fn,
    ) -> zarr_status;
    pub fn zarr_backend_set_list(backend: *mut zarr_backend, list: zarr_list_fn) -> zarr_status;
    pub fn zarr_backend_set_lock(
        backend: *mut zarr_backend,
        lock: zarr_key_fn,
        unlock: zarr_key_fn,
    ) -> zarr_status;
    pub fn zarr_backend_set_concurrency(backend: *mut zarr_backend, requests: i32) -> zarr_status;
    pub fn zarr_backend_free(backend: *mut zarr_backend);
    pub fn zarr_store_open_backend(
        backend: *const zarr_backend,
        mode: *const c_char,
        options: *const zarr_options,
        out: *mut *mut zarr_store,
    ) -> zarr_status;
}

// zarr/dataset.h
unsafe extern "C" {
    pub fn zarr_dataset_create(
        store: *mut zarr_store,
        path: *const c_char,
        schema: *const zarr_schema,
        out: *mut *mut zarr_dataset,
    ) -> zarr_status;
    pub fn zarr_dataset_open_or_create(
        store: *mut zarr_store,
        path: *const c_char,
        schema: *const zarr_schema,
        out: *mut *mut zarr_dataset,
    ) -> zarr_status;
    pub fn zarr_dataset_open(
        store: *mut zarr_store,
        path: *const c_char,
        out: *mut *mut zarr_dataset,
    ) -> zarr_status;
    pub fn zarr_dataset_add(
        dataset: *mut zarr_dataset,
        schema: *const zarr_schema,
        replace: i32,
    ) -> zarr_status;
    pub fn zarr_dataset_refresh(dataset: *mut zarr_dataset) -> zarr_status;
    pub fn zarr_dataset_flush(dataset: *mut zarr_dataset) -> zarr_status;
    pub fn zarr_dataset_close(dataset: *mut zarr_dataset) -> zarr_status;
    pub fn zarr_dataset_dimensions(dataset: *mut zarr_dataset, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_dataset_coordinates(dataset: *mut zarr_dataset, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_dataset_variables(dataset: *mut zarr_dataset, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_dataset_dimension(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        length: *mut i64,
        chunk: *mut i64,
        grows: *mut i32,
    ) -> zarr_status;
    pub fn zarr_dataset_variable_dimensions(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        out: *mut *mut zarr_names,
    ) -> zarr_status;
    pub fn zarr_dataset_dtype(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        out: *mut zarr_dtype,
    ) -> zarr_status;
    pub fn zarr_dataset_attrs(dataset: *mut zarr_dataset) -> *mut zarr_attrs;
    pub fn zarr_dataset_array(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        out: *mut *mut zarr_array,
    ) -> zarr_status;
    pub fn zarr_dataset_shape(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        labels: *const zarr_labels,
        rank: *mut i32,
        shape: *mut i64,
    ) -> zarr_status;
    pub fn zarr_dataset_positions(
        dataset: *mut zarr_dataset,
        dimension: *const c_char,
        labels: *const zarr_labels,
        count: usize,
        out: *mut i64,
    ) -> zarr_status;
    pub fn zarr_dataset_read(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        labels: *const zarr_labels,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_dataset_write(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        labels: *const zarr_labels,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_dataset_read_strings(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        labels: *const zarr_labels,
        out: *mut *mut zarr_strings,
    ) -> zarr_status;
    pub fn zarr_dataset_write_strings(
        dataset: *mut zarr_dataset,
        name: *const c_char,
        labels: *const zarr_labels,
        count: usize,
        values: *const *const c_char,
    ) -> zarr_status;
}

// zarr/dtype.h
unsafe extern "C" {
    pub fn zarr_dtype_bytes(dtype: zarr_dtype) -> usize;
}

// zarr/features.h
unsafe extern "C" {
    pub fn zarr_features_codecs(out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_features_stores(out: *mut *mut zarr_names) -> zarr_status;
}

// zarr/group.h
unsafe extern "C" {
    pub fn zarr_group_create(
        store: *mut zarr_store,
        path: *const c_char,
        format: i32,
        out: *mut *mut zarr_group,
    ) -> zarr_status;
    pub fn zarr_group_open(
        store: *mut zarr_store,
        path: *const c_char,
        out: *mut *mut zarr_group,
    ) -> zarr_status;
    pub fn zarr_group_open_or_create(
        store: *mut zarr_store,
        path: *const c_char,
        format: i32,
        out: *mut *mut zarr_group,
    ) -> zarr_status;
    pub fn zarr_group_list(group: *mut zarr_group, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_group_walk(group: *mut zarr_group, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_group_format(group: *mut zarr_group, out: *mut i32) -> zarr_status;
    pub fn zarr_group_attrs(group: *mut zarr_group) -> *mut zarr_attrs;
    pub fn zarr_group_refresh(group: *mut zarr_group) -> zarr_status;
    pub fn zarr_group_close(group: *mut zarr_group) -> zarr_status;
}

// zarr/inspection.h
unsafe extern "C" {
    pub fn zarr_inspection_new(
        store: *mut zarr_store,
        path: *const c_char,
        out: *mut *mut zarr_inspection,
    ) -> zarr_status;
    pub fn zarr_inspection_set(
        inspection: *mut zarr_inspection,
        key: *const c_char,
        value: *const c_char,
    ) -> zarr_status;
    pub fn zarr_inspection_set_progress(
        inspection: *mut zarr_inspection,
        progress: zarr_progress_fn,
        user: *mut c_void,
        destroy: zarr_destroy_fn,
    ) -> zarr_status;
    pub fn zarr_inspection_verify(
        inspection: *const zarr_inspection,
        out: *mut *mut zarr_report,
    ) -> zarr_status;
    pub fn zarr_inspection_diff(
        inspection: *const zarr_inspection,
        other: *mut zarr_store,
        path: *const c_char,
        out: *mut *mut zarr_report,
    ) -> zarr_status;
    pub fn zarr_inspection_stats(
        inspection: *const zarr_inspection,
        out: *mut *mut zarr_report,
    ) -> zarr_status;
    pub fn zarr_inspection_tune(
        inspection: *const zarr_inspection,
        out: *mut *mut zarr_report,
    ) -> zarr_status;
    pub fn zarr_inspection_free(inspection: *mut zarr_inspection);
}

// zarr/keys.h
unsafe extern "C" {
    pub fn zarr_store_get(
        store: *mut zarr_store,
        key: *const c_char,
        out: *mut *mut c_void,
        out_bytes: *mut usize,
    ) -> zarr_status;
    pub fn zarr_store_put(
        store: *mut zarr_store,
        key: *const c_char,
        value: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_store_erase(store: *mut zarr_store, key: *const c_char) -> zarr_status;
    pub fn zarr_store_list(
        store: *mut zarr_store,
        folder: *const c_char,
        out: *mut *mut zarr_names,
    ) -> zarr_status;
}

// zarr/labels.h
unsafe extern "C" {
    pub fn zarr_labels_new(out: *mut *mut zarr_labels) -> zarr_status;
    pub fn zarr_labels_set_numbers(
        labels: *mut zarr_labels,
        dimension: *const c_char,
        count: usize,
        memory_type: zarr_dtype,
        values: *const c_void,
    ) -> zarr_status;
    pub fn zarr_labels_set_strings(
        labels: *mut zarr_labels,
        dimension: *const c_char,
        count: usize,
        values: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_labels_set_range(
        labels: *mut zarr_labels,
        dimension: *const c_char,
        first: f64,
        last: f64,
    ) -> zarr_status;
    pub fn zarr_labels_set_string_range(
        labels: *mut zarr_labels,
        dimension: *const c_char,
        first: *const c_char,
        last: *const c_char,
    ) -> zarr_status;
    pub fn zarr_labels_set_positions(
        labels: *mut zarr_labels,
        dimension: *const c_char,
        start: i64,
        count: i64,
        step: i64,
    ) -> zarr_status;
    pub fn zarr_labels_set_nearest(
        labels: *mut zarr_labels,
        dimension: *const c_char,
        tolerance: f64,
    ) -> zarr_status;
    pub fn zarr_labels_set_raw(labels: *mut zarr_labels, raw: i32) -> zarr_status;
    pub fn zarr_labels_set_memory_layout(
        labels: *mut zarr_labels,
        rank: i32,
        shape: *const i64,
        stride_bytes: *const i64,
        offset_bytes: i64,
    ) -> zarr_status;
    pub fn zarr_labels_copy(labels: *const zarr_labels, out: *mut *mut zarr_labels) -> zarr_status;
    pub fn zarr_labels_free(labels: *mut zarr_labels);
}

// zarr/names.h
unsafe extern "C" {
    pub fn zarr_names_count(names: *const zarr_names) -> usize;
    pub fn zarr_names_at(names: *const zarr_names, index: usize) -> *const c_char;
    pub fn zarr_names_free(names: *mut zarr_names);
}

// zarr/node.h
unsafe extern "C" {
    pub fn zarr_node_kind(store: *mut zarr_store, path: *const c_char, out: *mut zarr_kind) -> zarr_status;
    pub fn zarr_node_delete(store: *mut zarr_store, path: *const c_char) -> zarr_status;
    pub fn zarr_node_move(store: *mut zarr_store, from: *const c_char, to: *const c_char) -> zarr_status;
    pub fn zarr_node_consolidate(store: *mut zarr_store, path: *const c_char) -> zarr_status;
}

// zarr/options.h
unsafe extern "C" {
    pub fn zarr_options_new(out: *mut *mut zarr_options) -> zarr_status;
    pub fn zarr_options_set(
        options: *mut zarr_options,
        key: *const c_char,
        value: *const c_char,
    ) -> zarr_status;
    pub fn zarr_options_free(options: *mut zarr_options);
}

// zarr/parallel.h
unsafe extern "C" {
    pub fn zarr_array_open_metadata(
        store: *mut zarr_store,
        path: *const c_char,
        metadata: *const c_char,
        attrs: *const c_char,
        out: *mut *mut zarr_array,
    ) -> zarr_status;
    pub fn zarr_group_open_metadata(
        store: *mut zarr_store,
        path: *const c_char,
        format: i32,
        attrs: *const c_char,
        out: *mut *mut zarr_group,
    ) -> zarr_status;
    pub fn zarr_array_assume_length(array: *mut zarr_array, axis: i32, length: i64) -> zarr_status;
}

// zarr/ragged.h
unsafe extern "C" {
    pub fn zarr_ragged_create(
        store: *mut zarr_store,
        path: *const c_char,
        fields: usize,
        names: *const *const c_char,
        types: *const zarr_dtype,
        like: *const zarr_builder,
        out: *mut *mut zarr_ragged,
    ) -> zarr_status;
    pub fn zarr_ragged_open(
        store: *mut zarr_store,
        path: *const c_char,
        out: *mut *mut zarr_ragged,
    ) -> zarr_status;
    pub fn zarr_ragged_refresh(ragged: *mut zarr_ragged) -> zarr_status;
    pub fn zarr_ragged_close(ragged: *mut zarr_ragged) -> zarr_status;
    pub fn zarr_ragged_rows(ragged: *mut zarr_ragged, out: *mut i64) -> zarr_status;
    pub fn zarr_ragged_fields(ragged: *mut zarr_ragged, out: *mut *mut zarr_names) -> zarr_status;
    pub fn zarr_ragged_dtype(
        ragged: *mut zarr_ragged,
        field: *const c_char,
        out: *mut zarr_dtype,
    ) -> zarr_status;
    pub fn zarr_ragged_attrs(ragged: *mut zarr_ragged) -> *mut zarr_attrs;
    pub fn zarr_ragged_append(
        ragged: *mut zarr_ragged,
        rows: i64,
        offsets: *const i64,
        fields: usize,
        memory_types: *const zarr_dtype,
        buffers: *const *const c_void,
        bytes: *const usize,
    ) -> zarr_status;
    pub fn zarr_ragged_truncate(ragged: *mut zarr_ragged, rows: i64) -> zarr_status;
    pub fn zarr_ragged_offsets(
        ragged: *mut zarr_ragged,
        field: *const c_char,
        first: i64,
        count: i64,
        out: *mut i64,
    ) -> zarr_status;
    pub fn zarr_ragged_read(
        ragged: *mut zarr_ragged,
        field: *const c_char,
        first: i64,
        count: i64,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
}

// zarr/report.h
unsafe extern "C" {
    pub fn zarr_report_count(report: *const zarr_report) -> usize;
    pub fn zarr_report_fields(
        report: *const zarr_report,
        row: usize,
        out: *mut *mut zarr_names,
    ) -> zarr_status;
    pub fn zarr_report_text(report: *const zarr_report, row: usize, field: *const c_char) -> *const c_char;
    pub fn zarr_report_integer(
        report: *const zarr_report,
        row: usize,
        field: *const c_char,
        out: *mut i64,
    ) -> zarr_status;
    pub fn zarr_report_real(
        report: *const zarr_report,
        row: usize,
        field: *const c_char,
        out: *mut f64,
    ) -> zarr_status;
    pub fn zarr_report_free(report: *mut zarr_report);
}

// zarr/schema.h
unsafe extern "C" {
    pub fn zarr_schema_new(out: *mut *mut zarr_schema) -> zarr_status;
    pub fn zarr_schema_from_json(json: *const c_char, out: *mut *mut zarr_schema) -> zarr_status;
    pub fn zarr_schema_set_format(schema: *mut zarr_schema, format: i32) -> zarr_status;
    pub fn zarr_schema_add_group(schema: *mut zarr_schema, name: *const c_char) -> zarr_status;
    pub fn zarr_schema_add_dimension(
        schema: *mut zarr_schema,
        name: *const c_char,
        length: i64,
        chunk: i64,
    ) -> zarr_status;
    pub fn zarr_schema_set_shard_length(
        schema: *mut zarr_schema,
        dimension: *const c_char,
        length: i64,
    ) -> zarr_status;
    pub fn zarr_schema_add_variable(
        schema: *mut zarr_schema,
        name: *const c_char,
        dtype: zarr_dtype,
        rank: i32,
        dimensions: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_schema_add_coordinate(
        schema: *mut zarr_schema,
        name: *const c_char,
        dtype: zarr_dtype,
        rank: i32,
        dimensions: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_schema_add_axis(
        schema: *mut zarr_schema,
        name: *const c_char,
        length: i64,
        chunk: i64,
        dtype: zarr_dtype,
        labels: *const c_void,
    ) -> zarr_status;
    pub fn zarr_schema_add_axis_strings(
        schema: *mut zarr_schema,
        name: *const c_char,
        length: i64,
        chunk: i64,
        labels: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_schema_add_time(
        schema: *mut zarr_schema,
        dimension: *const c_char,
        units: *const c_char,
        calendar: *const c_char,
    ) -> zarr_status;
    pub fn zarr_schema_set_data_type(
        schema: *mut zarr_schema,
        name: *const c_char,
        dtype: *const c_char,
    ) -> zarr_status;
    pub fn zarr_schema_set_values(
        schema: *mut zarr_schema,
        name: *const c_char,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_schema_set_strings(
        schema: *mut zarr_schema,
        name: *const c_char,
        count: usize,
        values: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_schema_set_values_shape(
        schema: *mut zarr_schema,
        name: *const c_char,
        rank: i32,
        shape: *const i64,
    ) -> zarr_status;
    pub fn zarr_schema_set_chunks(
        schema: *mut zarr_schema,
        name: *const c_char,
        rank: i32,
        chunks: *const i64,
    ) -> zarr_status;
    pub fn zarr_schema_set_shards(
        schema: *mut zarr_schema,
        name: *const c_char,
        rank: i32,
        shards: *const i64,
    ) -> zarr_status;
    pub fn zarr_schema_set_codec(
        schema: *mut zarr_schema,
        name: *const c_char,
        codec: *const c_char,
    ) -> zarr_status;
    pub fn zarr_schema_set_keep_bits(schema: *mut zarr_schema, name: *const c_char, bits: i32)
    -> zarr_status;
    pub fn zarr_schema_set_missing_value(
        schema: *mut zarr_schema,
        name: *const c_char,
        memory_type: zarr_dtype,
        value: *const c_void,
    ) -> zarr_status;
    pub fn zarr_schema_set_fill_value(
        schema: *mut zarr_schema,
        name: *const c_char,
        memory_type: zarr_dtype,
        value: *const c_void,
    ) -> zarr_status;
    pub fn zarr_schema_attrs(
        schema: *mut zarr_schema,
        name: *const c_char,
        out: *mut *mut zarr_attrs,
    ) -> zarr_status;
    pub fn zarr_schema_free(schema: *mut zarr_schema);
}

// zarr/selection.h
unsafe extern "C" {
    pub fn zarr_selection_new(rank: i32, out: *mut *mut zarr_selection) -> zarr_status;
    pub fn zarr_selection_set_range(
        selection: *mut zarr_selection,
        axis: i32,
        start: i64,
        count: i64,
        step: i64,
    ) -> zarr_status;
    pub fn zarr_selection_set_indices(
        selection: *mut zarr_selection,
        axis: i32,
        count: usize,
        indices: *const i64,
    ) -> zarr_status;
    pub fn zarr_selection_set_points(
        selection: *mut zarr_selection,
        count: usize,
        coordinates: *const i64,
    ) -> zarr_status;
    pub fn zarr_selection_set_memory_strides(
        selection: *mut zarr_selection,
        rank: i32,
        stride_bytes: *const i64,
        offset_bytes: i64,
    ) -> zarr_status;
    pub fn zarr_selection_set_progress(
        selection: *mut zarr_selection,
        progress: zarr_progress_fn,
        user: *mut c_void,
        destroy: zarr_destroy_fn,
    ) -> zarr_status;
    pub fn zarr_selection_free(selection: *mut zarr_selection);
    pub fn zarr_array_read_selection(
        array: *mut zarr_array,
        selection: *const zarr_selection,
        memory_type: zarr_dtype,
        buffer: *mut c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_write_selection(
        array: *mut zarr_array,
        selection: *const zarr_selection,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
    pub fn zarr_array_append_strided(
        array: *mut zarr_array,
        axis: i32,
        length: i64,
        rank: i32,
        stride_bytes: *const i64,
        offset_bytes: i64,
        memory_type: zarr_dtype,
        buffer: *const c_void,
        bytes: usize,
    ) -> zarr_status;
}

// zarr/status.h
unsafe extern "C" {
    pub fn zarr_last_error() -> *const c_char;
    pub fn zarr_status_name(status: zarr_status) -> *const c_char;
}

// zarr/steps.h
unsafe extern "C" {
    pub fn zarr_dataset_steps(dataset: *mut zarr_dataset, out: *mut i64) -> zarr_status;
    pub fn zarr_dataset_set_growing(dataset: *mut zarr_dataset, dimension: *const c_char) -> zarr_status;
    pub fn zarr_dataset_begin_step(dataset: *mut zarr_dataset, time: f64) -> zarr_status;
    pub fn zarr_dataset_begin_steps(
        dataset: *mut zarr_dataset,
        count: usize,
        memory_type: zarr_dtype,
        labels: *const c_void,
    ) -> zarr_status;
    pub fn zarr_dataset_begin_steps_strings(
        dataset: *mut zarr_dataset,
        count: usize,
        labels: *const *const c_char,
    ) -> zarr_status;
    pub fn zarr_dataset_commit(dataset: *mut zarr_dataset) -> zarr_status;
    pub fn zarr_dataset_truncate(dataset: *mut zarr_dataset, steps: i64) -> zarr_status;
    pub fn zarr_dataset_append(dataset: *mut zarr_dataset, source: *mut zarr_dataset) -> zarr_status;
}

// zarr/store.h
unsafe extern "C" {
    pub fn zarr_store_open(
        url: *const c_char,
        mode: *const c_char,
        options: *const zarr_options,
        out: *mut *mut zarr_store,
    ) -> zarr_status;
    pub fn zarr_store_name(store: *mut zarr_store, out: *mut *mut c_char) -> zarr_status;
    pub fn zarr_store_flush(store: *mut zarr_store) -> zarr_status;
    pub fn zarr_store_flush_chunks(store: *mut zarr_store) -> zarr_status;
    pub fn zarr_store_close(store: *mut zarr_store) -> zarr_status;
}

// zarr/strings.h
unsafe extern "C" {
    pub fn zarr_strings_count(strings: *const zarr_strings) -> usize;
    pub fn zarr_strings_offsets(strings: *const zarr_strings) -> *const i64;
    pub fn zarr_strings_data(strings: *const zarr_strings) -> *const c_char;
    pub fn zarr_strings_free(strings: *mut zarr_strings);
    pub fn zarr_array_read_strings(
        array: *mut zarr_array,
        selection: *const zarr_selection,
        out: *mut *mut zarr_strings,
    ) -> zarr_status;
    pub fn zarr_array_write_strings(
        array: *mut zarr_array,
        selection: *const zarr_selection,
        count: usize,
        offsets: *const i64,
        data: *const c_char,
    ) -> zarr_status;
    pub fn zarr_array_append_strings(
        array: *mut zarr_array,
        axis: i32,
        length: i64,
        count: usize,
        offsets: *const i64,
        data: *const c_char,
    ) -> zarr_status;
    pub fn zarr_array_fill_string(array: *mut zarr_array, out: *mut *mut zarr_strings) -> zarr_status;
}

// zarr/time.h
unsafe extern "C" {
    pub fn zarr_time_from_date(
        units: *const c_char,
        calendar: *const c_char,
        date: *const c_char,
        out: *mut f64,
    ) -> zarr_status;
    pub fn zarr_time_to_date(
        units: *const c_char,
        calendar: *const c_char,
        time: f64,
        out: *mut *mut c_char,
    ) -> zarr_status;
    pub fn zarr_time_from_parts(
        units: *const c_char,
        calendar: *const c_char,
        parts: *const i32,
        out: *mut f64,
    ) -> zarr_status;
    pub fn zarr_time_to_parts(
        units: *const c_char,
        calendar: *const c_char,
        time: f64,
        out: *mut i32,
    ) -> zarr_status;
}
