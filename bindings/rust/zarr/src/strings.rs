//! Arrays of strings and byte strings.

use std::ffi::c_char;
use std::slice;

use crate::handle::Handle;
use crate::marshal::{int, utf8};
use crate::{Array, Result, Selection, capi, sys};

/// Strings for the library: `count() + 1` offsets that rise from 0 to the length of the data.
pub(crate) struct Packed {
    offsets: Vec<i64>,
    data: Vec<u8>,
}

impl Packed {
    pub(crate) fn new(values: &[impl AsRef<[u8]>]) -> Self {
        let (mut offsets, mut data) = (Vec::with_capacity(values.len() + 1), Vec::new());
        offsets.push(0);
        for value in values {
            data.extend_from_slice(value.as_ref());
            offsets.push(data.len() as i64);
        }
        Self { offsets, data }
    }

    pub(crate) fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(crate) fn offsets(&self) -> *const i64 {
        self.offsets.as_ptr()
    }

    pub(crate) fn data(&self) -> *const c_char {
        self.data.as_ptr().cast()
    }
}

/// Strings from the library.
impl Handle<sys::zarr_strings> {
    pub(crate) fn texts(&self) -> Result<Vec<String>> {
        self.iter().map(utf8).collect()
    }

    pub(crate) fn byte_strings(&self) -> Vec<Vec<u8>> {
        self.iter().map(<[u8]>::to_vec).collect()
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let raw = self.raw();
        // SAFETY: the handle, which stays borrowed, owns count + 1 offsets, and data up to the last of them.
        let (offsets, data) = unsafe {
            let offsets =
                slice::from_raw_parts(sys::zarr_strings_offsets(raw), sys::zarr_strings_count(raw) + 1);
            let data: &[u8] = match offsets[offsets.len() - 1] {
                0 => &[],
                bytes => slice::from_raw_parts(sys::zarr_strings_data(raw).cast(), bytes as usize),
            };
            (offsets, data)
        };
        offsets.windows(2).map(move |ends| &data[ends[0] as usize..ends[1] as usize])
    }
}

/// # Strings
///
/// These serve strings and byte strings, of any length or of a fixed width, whose padding is dropped. A write
/// takes `&str`, `String`, `&[u8]` or `Vec<u8>`. Memory strides are refused.
///
/// ```
/// use zarr::{ArrayBuilder, DataType, Selection};
///
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let stations = ArrayBuilder::new(DataType::String, &[2]).create(&store, "stations")?;
/// stations.write_strings(&Selection::all(), &["Tromsø", "Lima"])?;
/// stations.append_strings(0, 1, &["Perth"])?;
/// assert_eq!(stations.read_strings(&Selection::all().range(0, 1..))?, ["Lima", "Perth"]);
/// # Ok::<(), zarr::Error>(())
/// ```
impl Array {
    /// Reads text. Bytes that are not UTF-8 are [`ErrorKind::OutOfRange`](crate::ErrorKind::OutOfRange).
    pub fn read_strings(&self, selection: &Selection<'_>) -> Result<Vec<String>> {
        selection.run(self, None, |chosen, _| capi::array_read_strings(&self.0, chosen))?.texts()
    }

    /// Reads byte strings, or the UTF-8 of text.
    pub fn read_byte_strings(&self, selection: &Selection<'_>) -> Result<Vec<Vec<u8>>> {
        Ok(selection.run(self, None, |chosen, _| capi::array_read_strings(&self.0, chosen))?.byte_strings())
    }

    /// Writes one string for each selected element. If one is too long for a fixed width, none is written.
    pub fn write_strings(&self, selection: &Selection<'_>, values: &[impl AsRef<[u8]>]) -> Result<()> {
        selection.run(self, None, |chosen, _| capi::array_write_strings(&self.0, chosen, values))
    }

    /// As [`append`](Self::append).
    pub fn append_strings(&self, axis: usize, length: usize, values: &[impl AsRef<[u8]>]) -> Result<()> {
        capi::array_append_strings(&self.0, int(axis)?, int(length)?, values)
    }

    /// The fill value as text.
    pub fn fill_string(&self) -> Result<String> {
        utf8(&self.fill_byte_string()?)
    }

    /// The fill value as a byte string.
    pub fn fill_byte_string(&self) -> Result<Vec<u8>> {
        Ok(capi::array_fill_string(&self.0)?.byte_strings().concat())
    }
}
