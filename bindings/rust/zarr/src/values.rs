//! Numbers or strings, alone or in a list, as attributes and labels have them.

use std::slice;

use crate::Number;
use crate::buffer::Numbers;

/// A [`Number`] or a string. The trait is sealed.
pub trait Scalar: sealed::Scalar {}

/// One [`Scalar`], or a slice, array or vector of them. The trait is sealed.
pub trait Values: sealed::Values {}

#[derive(Debug)]
pub enum List<'a> {
    Numbers(Numbers<'a>),
    Texts(Vec<&'a str>),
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
                List::Texts(values.iter().map(AsRef::as_ref).collect())
            }
        }
    )*};
}

texts!(&str, String, &String);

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
