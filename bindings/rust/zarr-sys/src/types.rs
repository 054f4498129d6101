//! The codes, handles and callbacks.

use core::ffi::{c_char, c_void};
use core::marker::{PhantomData, PhantomPinned};

pub type zarr_dtype = i32;
pub type zarr_kind = i32;
pub type zarr_status = i32;

macro_rules! opaque {
    ($($name:ident,)*) => {$(
        #[derive(Debug)]
        #[repr(C)]
        pub struct $name {
            _data: [u8; 0],
            _marker: PhantomData<(*mut u8, PhantomPinned)>,
        }
    )*};
}

opaque! {
    zarr_array,
    zarr_attrs,
    zarr_backend,
    zarr_builder,
    zarr_call,
    zarr_copy,
    zarr_credentials,
    zarr_dataset,
    zarr_group,
    zarr_inspection,
    zarr_labels,
    zarr_names,
    zarr_options,
    zarr_ragged,
    zarr_report,
    zarr_schema,
    zarr_selection,
    zarr_store,
    zarr_strings,
}

pub type zarr_destroy_fn = Option<unsafe extern "C" fn(user: *mut c_void)>;
pub type zarr_credentials_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        url: *const c_char,
        credentials: *mut zarr_credentials,
        call: *mut zarr_call,
    ) -> zarr_status,
>;
pub type zarr_codec_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        configuration: *const c_char,
        element_bytes: usize,
        input: *const c_void,
        bytes: usize,
        call: *mut zarr_call,
    ) -> zarr_status,
>;
pub type zarr_get_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, key: *const c_char, call: *mut zarr_call) -> zarr_status>;
pub type zarr_open_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        key: *const c_char,
        value: *mut *mut c_void,
        bytes: *mut u64,
        call: *mut zarr_call,
    ) -> zarr_status,
>;
pub type zarr_read_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        value: *mut c_void,
        offset: u64,
        buffer: *mut c_void,
        bytes: usize,
        call: *mut zarr_call,
    ) -> zarr_status,
>;
pub type zarr_release_fn = Option<unsafe extern "C" fn(user: *mut c_void, value: *mut c_void)>;
pub type zarr_put_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        key: *const c_char,
        value: *const c_void,
        bytes: usize,
        call: *mut zarr_call,
    ) -> zarr_status,
>;
pub type zarr_key_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, key: *const c_char, call: *mut zarr_call) -> zarr_status>;
pub type zarr_list_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, prefix: *const c_char, call: *mut zarr_call) -> zarr_status,
>;
pub type zarr_progress_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, done: i64, total: i64, call: *mut zarr_call) -> zarr_status,
>;
pub type zarr_gather_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        data: *const c_void,
        bytes: usize,
        call: *mut zarr_call,
    ) -> zarr_status,
>;
