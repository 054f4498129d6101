//! The constants.

use crate::types::{zarr_dtype, zarr_kind, zarr_status};

pub const ZARR_MAX_RANK: i32 = 32;

pub const ZARR_STORED: zarr_dtype = 0;
pub const ZARR_BOOL: zarr_dtype = 1;
pub const ZARR_INT8: zarr_dtype = 2;
pub const ZARR_INT16: zarr_dtype = 3;
pub const ZARR_INT32: zarr_dtype = 4;
pub const ZARR_INT64: zarr_dtype = 5;
pub const ZARR_UINT8: zarr_dtype = 6;
pub const ZARR_UINT16: zarr_dtype = 7;
pub const ZARR_UINT32: zarr_dtype = 8;
pub const ZARR_UINT64: zarr_dtype = 9;
pub const ZARR_FLOAT16: zarr_dtype = 10;
pub const ZARR_BFLOAT16: zarr_dtype = 11;
pub const ZARR_FLOAT32: zarr_dtype = 12;
pub const ZARR_FLOAT64: zarr_dtype = 13;
pub const ZARR_COMPLEX64: zarr_dtype = 14;
pub const ZARR_COMPLEX128: zarr_dtype = 15;
pub const ZARR_DATETIME64: zarr_dtype = 16;
pub const ZARR_TIMEDELTA64: zarr_dtype = 17;
pub const ZARR_STRING: zarr_dtype = 18;
pub const ZARR_BYTES: zarr_dtype = 19;
pub const ZARR_FIXED_BYTES: zarr_dtype = 20;
pub const ZARR_FIXED_UTF32: zarr_dtype = 21;
pub const ZARR_RAW: zarr_dtype = 22;
pub const ZARR_STRUCT: zarr_dtype = 23;

pub const ZARR_KIND_ABSENT: zarr_kind = 0;
pub const ZARR_KIND_ARRAY: zarr_kind = 1;
pub const ZARR_KIND_GROUP: zarr_kind = 2;

pub const ZARR_GROWING: i64 = -1;

pub const ZARR_IRREGULAR: i64 = -2;

pub const ZARR_OK: zarr_status = 0;
pub const ZARR_INVALID_ARGUMENT: zarr_status = 1;
pub const ZARR_NOT_FOUND: zarr_status = 2;
pub const ZARR_EXISTS: zarr_status = 3;
pub const ZARR_WRONG_KIND: zarr_status = 4;
pub const ZARR_READ_ONLY: zarr_status = 5;
pub const ZARR_DENIED: zarr_status = 6;
pub const ZARR_IO: zarr_status = 7;
pub const ZARR_CORRUPT: zarr_status = 8;
pub const ZARR_UNSUPPORTED: zarr_status = 9;
pub const ZARR_OUT_OF_RANGE: zarr_status = 10;
pub const ZARR_LIMIT: zarr_status = 11;
pub const ZARR_NO_MEMORY: zarr_status = 12;
pub const ZARR_CANCELLED: zarr_status = 13;
pub const ZARR_INTERNAL: zarr_status = 14;

pub const ZARR_DATE_PARTS: usize = 7;
