//! Encoding and decoding a chunk without a store.

use std::ffi::{CString, c_char};
use std::ptr;

use zarr_sys as sys;

use crate::buffer::{Source, fill};
use crate::element::Element;
use crate::error::{Result, check};
use crate::marshal::{Axes, c_text, get_bytes};
use crate::strings::{Packed, Strings};

/// Codes chunks as an array with a given `zarr.json` or `.zarray` document would. The document is checked
/// when used.
///
/// ```
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let array = zarr::ArrayBuilder::new(zarr::DataType::Int16, &[3]).create(&store, "")?;
/// let coder = zarr::ChunkCoder::new(&array.metadata_json()?)?;
/// array.chunk(&[0])?.write_encoded(&coder.encode(&[7, 8, 9])?)?;
/// assert_eq!(array.read_all::<i16>()?, [7, 8, 9]);
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ChunkCoder {
    metadata: CString,
    index: Option<Axes>,
}

impl ChunkCoder {
    /// Codes chunks with the shape of the first.
    pub fn new(metadata: &str) -> Result<Self> {
        Ok(Self { metadata: c_text(metadata)?, index: None })
    }

    /// Codes the chunk at `index`, for a grid whose chunks differ in shape.
    pub fn for_chunk(metadata: &str, index: &[usize]) -> Result<Self> {
        Ok(Self { metadata: c_text(metadata)?, index: Some(Axes::new(index)?) })
    }

    /// Encodes the elements of a chunk.
    pub fn encode<T: Element>(&self, values: &[T]) -> Result<Vec<u8>> {
        let ((metadata, rank, index), from) = (self.place(), Source::new(values));
        // SAFETY: the place is valid, the buffer comes with its size, and the call gives memory that is ours.
        unsafe {
            get_bytes(|out, bytes| {
                sys::zarr_chunk_encode(metadata, rank, index, from.code, from.data, from.bytes, out, bytes)
            })
        }
    }

    /// Decodes a chunk into `buffer`, which holds exactly its elements.
    pub fn decode_into<T: Element>(&self, encoded: &[u8], buffer: &mut [T]) -> Result<()> {
        let ((metadata, rank, index), from) = (self.place(), Source::raw(encoded));
        fill(buffer, |to| {
            // SAFETY: the place is valid, and both buffers come with their sizes.
            check(unsafe {
                sys::zarr_chunk_decode(
                    metadata, rank, index, from.data, from.bytes, to.code, to.data, to.bytes,
                )
            })
        })
    }

    /// Encodes a chunk of strings or byte strings.
    pub fn encode_strings(&self, values: &[impl AsRef<[u8]>]) -> Result<Vec<u8>> {
        let ((metadata, rank, index), from) = (self.place(), Packed::new(values));
        let (count, offsets, data) = (from.count(), from.offsets(), from.data());
        // SAFETY: the place is valid, the offsets lie within the data, and the result is ours.
        unsafe {
            get_bytes(|out, bytes| {
                sys::zarr_chunk_encode_strings(metadata, rank, index, count, offsets, data, out, bytes)
            })
        }
    }

    /// Decodes a chunk of text.
    pub fn decode_strings(&self, encoded: &[u8]) -> Result<Vec<String>> {
        self.strings(encoded)?.into_texts()
    }

    /// Decodes a chunk of byte strings.
    pub fn decode_byte_strings(&self, encoded: &[u8]) -> Result<Vec<Vec<u8>>> {
        self.strings(encoded).map(Strings::into_bytes)
    }

    /// A C string, a rank, and that many indices or NULL, all valid while `self` is borrowed.
    fn place(&self) -> (*const c_char, i32, *const i64) {
        let (rank, index) =
            self.index.as_ref().map_or((0, ptr::null()), |index| (index.rank(), index.as_ptr()));
        (self.metadata.as_ptr(), rank, index)
    }

    fn strings(&self, encoded: &[u8]) -> Result<Strings> {
        let ((metadata, rank, index), from) = (self.place(), Source::raw(encoded));
        // SAFETY: the place is valid, the buffer comes with its size, and the result is ours.
        unsafe {
            Strings::new(|out| {
                sys::zarr_chunk_decode_strings(metadata, rank, index, from.data, from.bytes, out)
            })
        }
    }
}
