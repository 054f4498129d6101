//! Integers, text and lists on their way into and out of the library.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::{Bound, Range, RangeBounds};
use std::path::Path;
use std::{ptr, slice};

use zarr_sys as sys;

use crate::buffer::with_room;
use crate::builder::WHOLE;
use crate::error::{Error, ErrorKind, Result, check};
use crate::handle::Handle;

/// An index, length, axis or rank as the C integer that carries it.
pub(crate) fn int<T: TryFrom<usize>>(value: usize) -> Result<T> {
    T::try_from(value).map_err(|_| Error::invalid(format!("{value} is too large for an index or a length")))
}

/// A length along an axis, which may be [`WHOLE`].
pub(crate) fn block_length(value: usize) -> Result<i64> {
    if value == WHOLE { Ok(-1) } else { int(value) }
}

pub(crate) fn size(value: impl Into<i64>) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(|_| Error::new(ErrorKind::Limit, format!("{value} does not fit a usize")))
}

pub(crate) fn ints(values: &[usize]) -> Result<Vec<i64>> {
    values.iter().map(|&value| int(value)).collect()
}

pub(crate) fn sizes(values: &[i64]) -> Result<Vec<usize>> {
    values.iter().map(|&value| size(value)).collect()
}

/// The positions of `range` along something of `length`. The library checks that they are there.
pub(crate) fn span(range: impl RangeBounds<usize>, length: usize) -> Result<Range<usize>> {
    // What saturates is too large for `int`.
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => length,
    };
    if start > end {
        return Err(Error::invalid(format!("the range starts at {start} but ends at {end}")));
    }
    Ok(start..end)
}

/// One value for each axis. `as_ptr()` points to `rank()` of them.
#[derive(Clone, Debug)]
pub(crate) struct Axes(Vec<i64>);

impl Axes {
    pub(crate) fn new(values: &[usize]) -> Result<Self> {
        Self::from_ints(ints(values)?)
    }

    /// The shape of chunks or shards.
    pub(crate) fn of_block(values: &[usize]) -> Result<Self> {
        Self::from_ints(values.iter().map(|&value| block_length(value)).collect::<Result<_>>()?)
    }

    pub(crate) fn from_ints(values: Vec<i64>) -> Result<Self> {
        int::<i32>(values.len())?;
        Ok(Self(values))
    }

    pub(crate) fn rank(&self) -> i32 {
        self.0.len() as i32
    }

    pub(crate) fn as_ptr(&self) -> *const i64 {
        self.0.as_ptr()
    }
}

/// The library takes one rank for two lists, and would read past the end of a shorter one.
pub(crate) fn require_same_rank(names: &str, first: usize, second: usize) -> Result<()> {
    if first != second {
        return Err(Error::invalid(format!("{names} differ in length: {first} and {second}")));
    }
    Ok(())
}

pub(crate) fn c_text(text: &str) -> Result<CString> {
    // The text may be a secret, so the message does not show it.
    CString::new(text).map_err(|error| {
        Error::invalid(format!("a text argument has a NUL at byte {}", error.nul_position()))
    })
}

pub(crate) fn c_path(path: &Path) -> Result<CString> {
    c_text(path.to_str().ok_or_else(|| Error::invalid(format!("the path {path:?} is not UTF-8")))?)
}

pub(crate) fn c_text_or_none(text: Option<&str>) -> Result<Option<CString>> {
    text.map(c_text).transpose()
}

pub(crate) fn or_null(text: &Option<CString>) -> *const c_char {
    text.as_deref().map_or(ptr::null(), CStr::as_ptr)
}

/// A list of C strings. `as_ptr()` points to `len()` of them.
#[derive(Debug)]
pub struct CTexts {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl CTexts {
    pub(crate) fn new(texts: &[impl AsRef<str>]) -> Result<Self> {
        let owners = texts.iter().map(|text| c_text(text.as_ref())).collect::<Result<Vec<_>>>()?;
        Ok(Self { pointers: owners.iter().map(|text| text.as_ptr()).collect(), _owners: owners })
    }

    pub(crate) fn len(&self) -> usize {
        self.pointers.len()
    }

    pub(crate) fn as_ptr(&self) -> *const *const c_char {
        self.pointers.as_ptr()
    }
}

pub(crate) fn utf8(bytes: &[u8]) -> Result<String> {
    std::str::from_utf8(bytes).map(str::to_owned).map_err(|_| {
        let start = bytes[..bytes.len().min(60)].escape_ascii();
        Error::new(ErrorKind::OutOfRange, format!("\"{start}\" is not UTF-8, so it cannot be a String"))
    })
}

/// Runs a call that gives one number.
pub(crate) fn get<T: Default>(call: impl FnOnce(*mut T) -> sys::zarr_status) -> Result<T> {
    let mut value = T::default();
    check(call(&mut value))?;
    Ok(value)
}

/// Runs a call that fills room for `count` integers.
pub(crate) fn get_ints(count: usize, call: impl FnOnce(*mut i64) -> sys::zarr_status) -> Result<Vec<i64>> {
    let mut values = with_room(count)?;
    values.resize(count, 0);
    check(call(values.as_mut_ptr()))?;
    Ok(values)
}

/// # Safety
/// If `call` succeeds, it has stored a C string for `zarr_free` through its argument.
pub(crate) unsafe fn get_text(call: impl FnOnce(*mut *mut c_char) -> sys::zarr_status) -> Result<String> {
    let mut raw = ptr::null_mut();
    check(call(&mut raw))?;
    // SAFETY: the string is ours, and is copied before it is freed.
    unsafe {
        let text = utf8(CStr::from_ptr(raw).to_bytes());
        sys::zarr_free(raw.cast());
        text
    }
}

/// # Safety
/// If `call` succeeds, it has stored memory for `zarr_free`, and its size, through its arguments.
pub(crate) unsafe fn get_bytes(
    call: impl FnOnce(*mut *mut c_void, *mut usize) -> sys::zarr_status,
) -> Result<Vec<u8>> {
    let (mut raw, mut length) = (ptr::null_mut(), 0);
    check(call(&mut raw, &mut length))?;
    // SAFETY: the memory is ours, holds `length` bytes, and is copied before it is freed.
    unsafe {
        let bytes = if length == 0 { &[] } else { slice::from_raw_parts(raw.cast::<u8>(), length) };
        let copy = with_room(length).map(|mut copy| {
            copy.extend_from_slice(bytes);
            copy
        });
        sys::zarr_free(raw);
        copy
    }
}

/// # Safety
/// As for [`Handle::new`].
pub(crate) unsafe fn get_names(
    call: impl FnOnce(*mut *mut sys::zarr_names) -> sys::zarr_status,
) -> Result<Vec<String>> {
    // SAFETY: the caller vouches for the list. Below its count each entry is a C string, which is copied
    // while the list lives.
    unsafe {
        let names = Handle::new(call)?;
        (0..sys::zarr_names_count(names.raw()))
            .map(|index| utf8(CStr::from_ptr(sys::zarr_names_at(names.raw(), index)).to_bytes()))
            .collect()
    }
}

/// Fetches something whose size must be asked for first. Another thread may change it in between; the
/// library then refuses the stale size, and this starts again.
pub(crate) fn measure_then<Size: PartialEq, T>(
    measure: impl Fn() -> Result<Size>,
    fetch: impl Fn(&Size) -> Result<T>,
) -> Result<T> {
    // The size may also have changed back, so one refusal of an unchanged size proves nothing.
    const REFUSALS: usize = 8;
    let mut size = measure()?;
    let mut refusals = 0;
    loop {
        match fetch(&size) {
            Err(error) if error.kind() == ErrorKind::InvalidArgument && refusals < REFUSALS => {
                let now = measure()?;
                refusals = if now == size { refusals + 1 } else { 0 };
                size = now;
            }
            result => return result,
        }
    }
}
