//! The types of an array's elements.

use crate::{Error, ErrorKind, Result, sys};

macro_rules! data_types {
    ($($(#[$doc:meta])* $name:ident = $code:ident,)*) => {
        /// The type of stored elements. Those from [`Datetime64`](Self::Datetime64) on, apart from
        /// strings and bytes, have a unit, a width or fields, so they are created by name: see [`TypeSpec`].
        #[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
        #[non_exhaustive]
        pub enum DataType {
            $($(#[$doc])* $name,)*
        }

        impl DataType {
            pub(crate) const fn code(self) -> sys::zarr_dtype {
                match self {
                    $(Self::$name => sys::$code,)*
                }
            }

            pub(crate) fn from_code(code: sys::zarr_dtype) -> Result<Self> {
                match code {
                    $(sys::$code => Ok(Self::$name),)*
                    _ => Err(Error::new(
                        ErrorKind::Unsupported,
                        format!("the element type {code} is newer than the crate zarr; update the crate"),
                    )),
                }
            }
        }
    };
}

data_types! {
    /// `bool`.
    Bool = ZARR_BOOL,
    /// `i8`.
    Int8 = ZARR_INT8,
    /// `i16`.
    Int16 = ZARR_INT16,
    /// `i32`.
    Int32 = ZARR_INT32,
    /// `i64`.
    Int64 = ZARR_INT64,
    /// `u8`.
    UInt8 = ZARR_UINT8,
    /// `u16`.
    UInt16 = ZARR_UINT16,
    /// `u32`.
    UInt32 = ZARR_UINT32,
    /// `u64`.
    UInt64 = ZARR_UINT64,
    /// IEEE half precision: `f32`, or [`F16Bits`](crate::F16Bits).
    Float16 = ZARR_FLOAT16,
    /// The upper half of an `f32`: `f32`, or [`Bf16Bits`](crate::Bf16Bits).
    BFloat16 = ZARR_BFLOAT16,
    /// `f32`.
    Float32 = ZARR_FLOAT32,
    /// `f64`.
    Float64 = ZARR_FLOAT64,
    /// [`Complex<f32>`](crate::Complex).
    Complex64 = ZARR_COMPLEX64,
    /// [`Complex<f64>`](crate::Complex).
    Complex128 = ZARR_COMPLEX128,
    /// `i64` ticks since 1970; `i64::MIN` is not-a-time.
    Datetime64 = ZARR_DATETIME64,
    /// `i64` ticks.
    Timedelta64 = ZARR_TIMEDELTA64,
    /// UTF-8 of any length.
    String = ZARR_STRING,
    /// Bytes of any length.
    Bytes = ZARR_BYTES,
    /// Bytes, padded with zeros to a fixed width.
    FixedBytes = ZARR_FIXED_BYTES,
    /// Code points, padded with zeros to a fixed width.
    FixedUtf32 = ZARR_FIXED_UTF32,
    /// Opaque bytes of a fixed width.
    Raw = ZARR_RAW,
    /// Named fields, packed without padding.
    Struct = ZARR_STRUCT,
}

/// A [`DataType`], or a type's name: `"float32"`, `"datetime64[s]"`, `"timedelta64[10ms]"`, `"S8"` (fixed
/// bytes), `"U8"` (fixed UTF-32), `"V8"` (raw), a NumPy code such as `"<i2"`, or the fields of a struct as
/// in `[["id", "<i2"], ["depth", "<f8"]]`.
pub trait TypeSpec: sealed::TypeSpec {}

pub(crate) mod sealed {
    pub trait TypeSpec {
        /// The code to declare with, and a name to set afterwards.
        fn code_and_name(&self) -> (zarr_sys::zarr_dtype, Option<&str>);
    }
}

impl TypeSpec for DataType {}
impl sealed::TypeSpec for DataType {
    fn code_and_name(&self) -> (sys::zarr_dtype, Option<&str>) {
        (self.code(), None)
    }
}

impl<S: AsRef<str> + ?Sized> TypeSpec for &S {}
impl<S: AsRef<str> + ?Sized> sealed::TypeSpec for &S {
    fn code_and_name(&self) -> (sys::zarr_dtype, Option<&str>) {
        (sys::ZARR_STORED, Some(S::as_ref(self)))
    }
}
