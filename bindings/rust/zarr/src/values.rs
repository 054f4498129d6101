//! Numbers, strings or durations, alone or in a list, as attributes and labels have them.

use std::borrow::Cow;
use std::ffi::c_void;
use std::slice;
use std::time::Duration;

use crate::buffer::Numbers;
use crate::marshal::c_text;
use crate::{Number, Result, sys};

/// A [`Number`], a string or a [`Duration`]. The trait is sealed.
pub trait Scalar: sealed::Scalar {}

/// One [`Scalar`], or a slice, array or vector of them. The trait is sealed.
pub trait Values: sealed::Values {}

#[derive(Debug)]
pub enum List<'a> {
    Numbers(Numbers<'a>),
    Texts(Vec<Cow<'a, str>>),
}

pub(crate) mod sealed {
    use super::List;

    pub trait Scalar: Sized {
        fn list_of(values: &[Self]) -> List<'_>;
    }

    pub trait Values {
        const IS_LIST: bool;
        fn list(&self) -> List<'_>;
    }
}

impl<T: Number> Scalar for T {}
impl<T: Number> sealed::Scalar for T {
    fn list_of(values: &[Self]) -> List<'_> {
        List::Numbers(Numbers::new(values))
    }
}

macro_rules! texts {
    ($($type:ty),*) => {$(
        impl Scalar for $type {}
        impl sealed::Scalar for $type {
            fn list_of(values: &[Self]) -> List<'_> {
                List::Texts(values.iter().map(|text| Cow::Borrowed(text.as_ref())).collect())
            }
        }
    )*};
}

texts!(&str, String, &String);

pub(crate) fn duration_text(duration: &Duration) -> String {
    format!("{} ns", duration.as_nanos())
}

impl Scalar for Duration {}
impl sealed::Scalar for Duration {
    fn list_of(values: &[Self]) -> List<'_> {
        List::Texts(values.iter().map(|duration| duration_text(duration).into()).collect())
    }
}

/// One label that outlives the call that gave it.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    code: sys::zarr_dtype,
    bytes: Vec<u8>,
}

impl Label {
    pub(crate) fn new<T: Scalar>(label: &T) -> Result<Self> {
        Ok(match T::list_of(slice::from_ref(label)) {
            List::Texts(one) => {
                Self { code: sys::ZARR_STRING, bytes: c_text(&one[0])?.to_bytes_with_nul().to_vec() }
            }
            List::Numbers(one) => {
                let (_, code, data) = one.parts();
                // SAFETY: `data` is the number `label`, which has no padding.
                Self { code, bytes: unsafe { slice::from_raw_parts(data.cast(), size_of::<T>()) }.to_vec() }
            }
        })
    }

    pub(crate) fn code(&self) -> sys::zarr_dtype {
        self.code
    }

    /// One number of `code`, or a C string, for as long as `self` lives.
    pub(crate) fn data(&self) -> *const c_void {
        self.bytes.as_ptr().cast()
    }
}

impl<T: Scalar> Values for T {}
impl<T: Scalar> sealed::Values for T {
    const IS_LIST: bool = false;
    fn list(&self) -> List<'_> {
        T::list_of(slice::from_ref(self))
    }
}

macro_rules! lists {
    ($($type:ty $(where $length:ident)?),*) => {$(
        impl<T: Scalar $(, const $length: usize)?> Values for $type {}
        impl<T: Scalar $(, const $length: usize)?> sealed::Values for $type {
            const IS_LIST: bool = true;
            fn list(&self) -> List<'_> {
                T::list_of(&self[..])
            }
        }
    )*};
}

lists!(&[T], Vec<T>, &Vec<T>, [T; N] where N, &[T; N] where N);
