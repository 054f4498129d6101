//! What an array tells about itself.

use crate::buffer::{collect, collect_raw};
use crate::marshal::{size, sizes};
use crate::{Array, DataType, Element, Format, Result, capi, sys};

/// As the length of a chunk or a shard: those along this axis differ. [`Chunk::shape`](crate::Chunk::shape)
/// tells each.
pub const IRREGULAR: usize = 0;

fn lengths(shape: &[i64]) -> Result<Vec<usize>> {
    shape
        .iter()
        .map(|&length| if length == sys::ZARR_IRREGULAR { Ok(IRREGULAR) } else { size(length) })
        .collect()
}

/// One field of a struct.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its name; a nested one is `"outer.inner"`.
    pub name: String,
    /// The type of its values.
    pub data_type: DataType,
    /// Where it begins in an element.
    pub offset_bytes: usize,
    /// The size of one value.
    pub value_bytes: usize,
    /// How many values follow each other: 1 unless the field has a shape.
    pub count: usize,
}

/// What an array takes in its store.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Storage {
    /// The chunks (shards, if sharded) that are stored.
    pub chunks: u64,
    /// Their size.
    pub bytes: u64,
}

/// # Metadata
impl Array {
    /// The number of axes.
    pub fn rank(&self) -> Result<usize> {
        size(capi::array_rank(&self.0)?)
    }

    /// The length of each axis.
    pub fn shape(&self) -> Result<Vec<usize>> {
        sizes(&capi::array_shape(&self.0, self.rank()?)?)
    }

    /// The shape of the blocks that are coded on their own: in a sharded array, the inner chunks. A length
    /// may be [`IRREGULAR`].
    pub fn chunks(&self) -> Result<Vec<usize>> {
        lengths(&capi::array_chunks(&self.0, self.rank()?)?)
    }

    /// The shape of the shards, if there are any. A length may be [`IRREGULAR`].
    pub fn shards(&self) -> Result<Option<Vec<usize>>> {
        let shape = capi::array_shards(&self.0, self.rank()?)?;
        if shape.iter().all(|&length| length == 0) {
            return Ok(None);
        }
        lengths(&shape).map(Some)
    }

    /// The type of the elements.
    pub fn data_type(&self) -> Result<DataType> {
        DataType::from_code(capi::array_dtype(&self.0)?)
    }

    /// The type in full, with its unit, width or fields, as a [`TypeSpec`](crate::TypeSpec).
    pub fn type_name(&self) -> Result<String> {
        capi::array_data_type(&self.0)
    }

    /// The size of one element; 0 for strings and bytes of any length.
    pub fn element_bytes(&self) -> Result<usize> {
        capi::array_element_bytes(&self.0)
    }

    /// The fields of a struct in their order; none for another type.
    pub fn fields(&self) -> Result<Vec<Field>> {
        let describe = |(index, name)| {
            let (code, offset_bytes, value_bytes, count) = capi::array_field(&self.0, index)?;
            Ok(Field { name, data_type: DataType::from_code(code)?, offset_bytes, value_bytes, count })
        };
        capi::array_field_names(&self.0)?.into_iter().enumerate().map(describe).collect()
    }

    /// The codecs of a chunk, as [`ArrayBuilder::codec`](crate::ArrayBuilder::codec) takes them.
    pub fn codec(&self) -> Result<String> {
        capi::array_codec(&self.0)
    }

    /// Whether the array records a fill value, and not null.
    pub fn has_fill_value(&self) -> Result<bool> {
        Ok(capi::array_has_fill_value(&self.0)? != 0)
    }

    /// What unwritten elements read as.
    pub fn fill_value<T: Element>(&self) -> Result<T> {
        // SAFETY: the call writes exactly one element or fails.
        Ok(unsafe { collect(&[1], |to| capi::array_fill_value(&self.0, to)) }?[0])
    }

    /// The bytes of the fill value, as [`read_raw`](Self::read_raw) gives an element.
    pub fn fill_raw(&self) -> Result<Vec<u8>> {
        // SAFETY: the call writes exactly one element or fails.
        unsafe { collect_raw(&[1], self.element_bytes()?, |to| capi::array_fill_value(&self.0, to)) }
    }

    /// One name for each axis; `""` where it has none.
    pub fn dimension_names(&self) -> Result<Vec<String>> {
        capi::array_dimension_names(&self.0)
    }

    /// The array's format.
    pub fn format(&self) -> Result<Format> {
        Format::from_code(capi::array_format(&self.0)?)
    }

    /// The `zarr.json` or `.zarray` document.
    pub fn metadata_json(&self) -> Result<String> {
        capi::array_metadata_json(&self.0)
    }

    /// The bytes that all elements take in memory; 0 for strings and bytes of any length.
    pub fn memory_bytes(&self) -> Result<u64> {
        capi::array_memory_bytes(&self.0).map(i64::unsigned_abs)
    }

    /// Counts the stored chunks and their bytes, by listing the store.
    pub fn storage(&self) -> Result<Storage> {
        let (chunks, bytes) = capi::array_storage(&self.0)?;
        Ok(Storage { chunks: chunks.unsigned_abs(), bytes: bytes.unsigned_abs() })
    }

    /// Counts the elements that lie in stored chunks, which is what a compression ratio is about.
    pub fn stored_elements(&self) -> Result<u64> {
        capi::array_stored_elements(&self.0).map(i64::unsigned_abs)
    }
}
