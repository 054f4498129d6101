//! The Rust types that a buffer can hold.

use crate::{DataType, sys};

/// What a buffer can hold: a [`Number`], or `[u8; N]`.
///
/// `[u8; N]` is one element of `N` bytes as the array has it, in the machine's byte order and never
/// converted. It serves structs and raw types, whose size is known when the program is written; for others
/// see [`Array::read_raw`](crate::Array::read_raw).
///
/// The trait is sealed:
///
/// ```compile_fail
/// #[derive(Clone, Copy)]
/// struct Kelvin(f32);
/// impl zarr::Element for Kelvin {}
/// ```
pub trait Element: sealed::Element + Copy + Send + Sync + 'static {}

/// `bool`, an integer, a real or a [`Complex`].
///
/// The library converts these to and from any array of numbers or times. A fraction is cut off on the way
/// to an integer, and a value that does not fit is [`ErrorKind::OutOfRange`](crate::ErrorKind::OutOfRange).
pub trait Number: Element {
    /// The stored type that needs no conversion.
    const DATA_TYPE: DataType;
}

pub(crate) mod sealed {
    /// # Safety
    /// The type has no padding, and is laid out as the library lays out `CODE`. Unless that is
    /// `ZARR_BOOL`, any bytes are a valid value.
    pub unsafe trait Element {
        const CODE: zarr_sys::zarr_dtype;
    }
}

/// A complex number, laid out as in C and as `num_complex::Complex`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

impl<T> Complex<T> {
    /// The number `re + im i`.
    pub const fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
}

/// The bits of an IEEE half-precision real. To compute with the values, read and write `f32`.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[repr(transparent)]
pub struct F16Bits(pub u16);

/// The bits of a bfloat16. To compute with the values, read and write `f32`.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[repr(transparent)]
pub struct Bf16Bits(pub u16);

macro_rules! numbers {
    ($($(#[$only:meta])? $type:ty: $stored:ident,)*) => {$(
        $(#[$only])?
        const _: () = {
            // SAFETY: the table pairs each type with the code of the same layout. All are primitives, or
            // one or two of a kind, so none has padding, and only `bool` has invalid bytes.
            unsafe impl sealed::Element for $type {
                const CODE: sys::zarr_dtype = DataType::$stored.code();
            }
            impl Element for $type {}
            impl Number for $type {
                const DATA_TYPE: DataType = DataType::$stored;
            }
        };
    )*};
}

numbers! {
    bool: Bool,
    i8: Int8,
    i16: Int16,
    i32: Int32,
    i64: Int64,
    u8: UInt8,
    u16: UInt16,
    u32: UInt32,
    u64: UInt64,
    #[cfg(target_pointer_width = "32")] isize: Int32,
    #[cfg(target_pointer_width = "64")] isize: Int64,
    #[cfg(target_pointer_width = "32")] usize: UInt32,
    #[cfg(target_pointer_width = "64")] usize: UInt64,
    F16Bits: Float16,
    Bf16Bits: BFloat16,
    f32: Float32,
    f64: Float64,
    Complex<f32>: Complex64,
    Complex<f64>: Complex128,
}

// SAFETY: these are plain bytes. Every call that takes an `Element` which is no `Number` is also told the
// size of the buffer, so a wrong `N` cannot lead it astray.
unsafe impl<const N: usize> sealed::Element for [u8; N] {
    const CODE: sys::zarr_dtype = sys::ZARR_STORED;
}
impl<const N: usize> Element for [u8; N] {}
