//! Integers, text and lists on their way into and out of the library.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::{Bound, Range, RangeBounds};
use std::path::Path;
use std::{ptr, slice};

use crate::buffer::with_room;
use crate::handle::Handle;
use crate::{Error, ErrorKind, Result, WHOLE, sys};

/// An index, length, axis or rank as the C integer that carries it.
pub(crate) fn int<T: TryFrom<usize>>(value: usize) -> Result<T> {
    T::try_from(value).map_err(|_| Error::invalid(format!("{value} is too large for an index or a length")))
}

/// A length along an axis, which may be [`WHOLE`].
pub(crate) fn block_length(value: usize) -> Result<i64> {
    if value == WHOLE { Ok(-1) } else { int(value) }
}

/// The shape of chunks or shards.
pub(crate) fn block_shape(values: &[usize]) -> Result<Vec<i64>> {
    values.iter().map(|&value| block_length(value)).collect()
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

pub(crate) fn path_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::invalid(format!("the path {path:?} is not UTF-8")))
}

pub(crate) fn or_null(text: &Option<CString>) -> *const c_char {
    text.as_deref().map_or(ptr::null(), CStr::as_ptr)
}

/// A list of C strings. `as_ptr()` points to `len()` of them.
pub(crate) struct CTexts {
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

/// # Safety
/// `raw` is a C string that the library has just given to the caller, for `zarr_free`.
pub(crate) unsafe fn take_text(raw: *mut c_char) -> Result<String> {
    // SAFETY: the string is ours, and is copied before it is freed.
    unsafe {
        let text = utf8(CStr::from_ptr(raw).to_bytes());
        sys::zarr_free(raw.cast());
        text
    }
}

/// # Safety
/// `raw` is `length` bytes that the library has just given to the caller, for `zarr_free`.
pub(crate) unsafe fn take_bytes(raw: *mut c_void, length: usize) -> Result<Vec<u8>> {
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

impl Handle<sys::zarr_names> {
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        // SAFETY: below the count each entry is a C string, which is copied while the list lives.
        unsafe {
            (0..sys::zarr_names_count(self.raw()))
                .map(|index| utf8(CStr::from_ptr(sys::zarr_names_at(self.raw(), index)).to_bytes()))
                .collect()
        }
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
