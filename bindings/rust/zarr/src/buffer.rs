//! Lending memory to the library, to read from or to write into.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::slice;

use crate::marshal::int;
use crate::{Element, Error, ErrorKind, Number, Result, sys};

/// Memory that the library may read: `bytes` at `data`, for as long as `'a`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source<'a> {
    code: sys::zarr_dtype,
    data: *const c_void,
    bytes: usize,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: this is a shared borrow of a slice of `Element`s, which are `Sync`.
unsafe impl Send for Source<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Source<'_> {}

impl<'a> Source<'a> {
    pub(crate) fn new<T: Element>(values: &'a [T]) -> Self {
        Self { code: T::CODE, data: values.as_ptr().cast(), bytes: size_of_val(values), borrow: PhantomData }
    }

    /// Elements as the array has them.
    pub(crate) fn raw(bytes: &'a [u8]) -> Self {
        Self { code: sys::ZARR_STORED, ..Self::new(bytes) }
    }

    /// One string or byte string.
    pub(crate) fn string(bytes: &'a [u8]) -> Self {
        Self { code: sys::ZARR_STRING, ..Self::new(bytes) }
    }

    pub(crate) fn parts(self) -> (sys::zarr_dtype, *const c_void, usize) {
        (self.code, self.data, self.bytes)
    }
}

/// A source of `count` numbers. The library knows their size from their code, so it needs only the count.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a> {
    source: Source<'a>,
    count: usize,
}

impl<'a> Numbers<'a> {
    pub(crate) fn new<T: Number>(values: &'a [T]) -> Self {
        Self { source: Source::new(values), count: values.len() }
    }

    pub(crate) fn source(self) -> Source<'a> {
        self.source
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    pub(crate) fn parts(self) -> (usize, sys::zarr_dtype, *const c_void) {
        (self.count, self.source.code, self.source.data)
    }
}

/// Memory that the library may write: `bytes` at `data`, until the closure that got this returns.
pub(crate) struct Sink<'a> {
    code: sys::zarr_dtype,
    data: *mut c_void,
    bytes: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

impl Sink<'_> {
    fn new<T: Element>(data: *mut T, count: usize) -> Self {
        Self { code: T::CODE, data: data.cast(), bytes: count * size_of::<T>(), borrow: PhantomData }
    }

    pub(crate) fn parts(self) -> (sys::zarr_dtype, *mut c_void, usize) {
        (self.code, self.data, self.bytes)
    }
}

/// When dropped, makes valid values of initialised memory that the library wrote. A stored boolean may be
/// any byte, while a `bool` other than 0 or 1 is undefined behaviour.
struct Validate<T: Element>(*mut T, usize);

impl<T: Element> Drop for Validate<T> {
    fn drop(&mut self) {
        if T::CODE == sys::ZARR_BOOL {
            // SAFETY: both users hold these initialised one-byte elements exclusively.
            for byte in unsafe { slice::from_raw_parts_mut(self.0.cast::<u8>(), self.1) } {
                *byte = u8::from(*byte != 0);
            }
        }
    }
}

/// Lets `read` write into `buffer`, which holds valid values afterwards even if that fails or panics.
pub(crate) fn fill<T: Element>(buffer: &mut [T], read: impl FnOnce(Sink<'_>) -> Result<()>) -> Result<()> {
    let memory = Validate(buffer.as_mut_ptr(), buffer.len());
    read(Sink::new(memory.0, memory.1))
}

/// Lets `read` write the elements of `shape` into new memory, which is not cleared first.
///
/// # Safety
/// If `read` succeeds, it has written every byte. The library's reads do so unless they are given strides,
/// since they refuse a size other than the exact one.
pub(crate) unsafe fn collect<T: Element>(
    shape: &[usize],
    read: impl FnOnce(Sink<'_>) -> Result<()>,
) -> Result<Vec<T>> {
    let count = element_count(shape)?;
    let mut values = with_room::<T>(count)?;
    read(Sink::new(values.as_mut_ptr(), count))?;
    drop(Validate(values.as_mut_ptr(), count));
    // SAFETY: there is room for `count` elements, which are now written and valid.
    unsafe { values.set_len(count) };
    Ok(values)
}

/// As [`collect`], for elements of `element_bytes` as the array has them.
///
/// # Safety
/// As for [`collect`].
pub(crate) unsafe fn collect_raw(
    shape: &[usize],
    element_bytes: usize,
    read: impl FnOnce(Sink<'_>) -> Result<()>,
) -> Result<Vec<u8>> {
    // SAFETY: the caller vouches for `read`.
    unsafe { collect::<[u8; 1]>(&[element_count(shape)?, element_bytes], read) }.map(Vec::into_flattened)
}

fn element_count(shape: &[usize]) -> Result<usize> {
    if shape.contains(&0) {
        return Ok(0);
    }
    let count = shape.iter().try_fold(1_usize, |count, &length| count.checked_mul(length));
    count.ok_or_else(|| Error::new(ErrorKind::Limit, format!("the shape {shape:?} is too large for memory")))
}

/// Sizes come from stored metadata, so one that is too large must be an error and not an abort.
pub(crate) fn with_room<T>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|_| {
        let message = format!("no memory for {count} elements of {} bytes", size_of::<T>());
        Error::new(ErrorKind::NoMemory, message)
    })?;
    Ok(values)
}

/// Room for `count` integers that the library fills in.
pub(crate) fn zeros(count: usize) -> Result<Vec<i64>> {
    let mut values = with_room(count)?;
    values.resize(count, 0);
    Ok(values)
}

/// Where elements lie in a buffer, counted in elements.
#[derive(Clone, Debug)]
pub(crate) struct Strides {
    pub(crate) strides: Vec<isize>,
    pub(crate) offset: usize,
}

impl Strides {
    /// The strides and the offset for elements of `element_bytes`.
    pub(crate) fn in_bytes(&self, element_bytes: usize) -> Result<(Vec<i64>, i64)> {
        let unit: i64 = int(element_bytes)?;
        let scale = |elements: i64| {
            let message =
                || Error::invalid(format!("a stride or offset of {elements} elements is too large"));
            elements.checked_mul(unit).ok_or_else(message)
        };
        let strides = self.strides.iter().map(|&stride| scale(stride as i64)).collect::<Result<_>>()?;
        Ok((strides, scale(int(self.offset)?)?))
    }

    /// Strides may skip elements, which would stay uninitialised in a new buffer.
    pub(crate) fn refusal() -> Error {
        Error::invalid("memory strides describe a buffer of the caller's, so they cannot be used here")
    }
}
