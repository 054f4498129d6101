//! Encoding and decoding a chunk without a store.

use crate::buffer::{Source, fill};
use crate::marshal::{c_text, ints};
use crate::{Element, Result, capi};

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
    metadata: String,
    index: Option<Vec<i64>>,
}

impl ChunkCoder {
    /// Codes chunks with the shape of the first.
    pub fn new(metadata: &str) -> Result<Self> {
        c_text(metadata)?; // so that a NUL fails here
        Ok(Self { metadata: metadata.to_owned(), index: None })
    }

    /// Codes the chunk at `index`, for a grid whose chunks differ in shape.
    pub fn for_chunk(metadata: &str, index: &[usize]) -> Result<Self> {
        Ok(Self { index: Some(ints(index)?), ..Self::new(metadata)? })
    }

    /// Encodes the elements of a chunk.
    pub fn encode<T: Element>(&self, values: &[T]) -> Result<Vec<u8>> {
        capi::chunk_encode(&self.metadata, self.index.as_deref(), Source::new(values))
    }

    /// Decodes a chunk into `buffer`, which holds exactly its elements.
    pub fn decode_into<T: Element>(&self, encoded: &[u8], buffer: &mut [T]) -> Result<()> {
        fill(buffer, |to| capi::chunk_decode(&self.metadata, self.index.as_deref(), encoded, to))
    }

    /// Encodes a chunk of strings or byte strings.
    pub fn encode_strings(&self, values: &[impl AsRef<[u8]>]) -> Result<Vec<u8>> {
        capi::chunk_encode_strings(&self.metadata, self.index.as_deref(), values)
    }

    /// Decodes a chunk of text.
    pub fn decode_strings(&self, encoded: &[u8]) -> Result<Vec<String>> {
        capi::chunk_decode_strings(&self.metadata, self.index.as_deref(), encoded)?.texts()
    }

    /// Decodes a chunk of byte strings.
    pub fn decode_byte_strings(&self, encoded: &[u8]) -> Result<Vec<Vec<u8>>> {
        Ok(capi::chunk_decode_strings(&self.metadata, self.index.as_deref(), encoded)?.byte_strings())
    }
}
