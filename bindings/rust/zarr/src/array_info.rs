//! What an array tells about itself.

use zarr_sys as sys;

use crate::array::Array;
use crate::buffer::{Sink, collect, collect_raw};
use crate::data_type::DataType;
use crate::element::Element;
use crate::error::{Result, check};
use crate::group::Format;
use crate::marshal::{get, get_ints, get_names, get_text, size, sizes};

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
        // SAFETY: the handle and `out` outlive the call.
        size(get(|out| unsafe { sys::zarr_array_rank(self.raw(), out) })?)
    }

    /// The length of each axis.
    pub fn shape(&self) -> Result<Vec<usize>> {
        // SAFETY: the handle is live, and `out` has room for `rank` values.
        sizes(&self.for_each_axis(|rank, out| unsafe { sys::zarr_array_shape(self.raw(), rank, out) })?)
    }

    /// The shape of the blocks that are coded on their own: in a sharded array, the inner chunks. A length
    /// may be [`IRREGULAR`].
    pub fn chunks(&self) -> Result<Vec<usize>> {
        // SAFETY: the handle is live, and `out` has room for `rank` values.
        lengths(&self.for_each_axis(|rank, out| unsafe { sys::zarr_array_chunks(self.raw(), rank, out) })?)
    }

    /// The shape of the shards, if there are any. A length may be [`IRREGULAR`].
    pub fn shards(&self) -> Result<Option<Vec<usize>>> {
        // SAFETY: the handle is live, and `out` has room for `rank` values.
        let shape =
            self.for_each_axis(|rank, out| unsafe { sys::zarr_array_shards(self.raw(), rank, out) })?;
        if shape.iter().all(|&length| length == 0) {
            return Ok(None);
        }
        lengths(&shape).map(Some)
    }

    /// The type of the elements.
    pub fn data_type(&self) -> Result<DataType> {
        // SAFETY: the handle and `out` outlive the call.
        DataType::from_code(get(|out| unsafe { sys::zarr_array_dtype(self.raw(), out) })?)
    }

    /// The type in full, with its unit, width or fields, as a [`TypeSpec`](crate::TypeSpec).
    pub fn type_name(&self) -> Result<String> {
        // SAFETY: the handle is live, and the call gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_array_data_type(self.raw(), out)) }
    }

    /// The size of one element; 0 for strings and bytes of any length.
    pub fn element_bytes(&self) -> Result<usize> {
        // SAFETY: the handle and `out` outlive the call.
        get(|out| unsafe { sys::zarr_array_element_bytes(self.raw(), out) })
    }

    /// The fields of a struct in their order; none for another type.
    pub fn fields(&self) -> Result<Vec<Field>> {
        // SAFETY: the handle is live, and the call gives a list that is ours.
        let names = unsafe { get_names(|out| sys::zarr_array_field_names(self.raw(), out)) }?;
        let describe = |(index, name)| {
            let (mut code, mut offset_bytes, mut value_bytes, mut count) = (0, 0, 0, 0);
            // SAFETY: the handle and the four results outlive the call.
            check(unsafe {
                sys::zarr_array_field(
                    self.raw(),
                    index,
                    &mut code,
                    &mut offset_bytes,
                    &mut value_bytes,
                    &mut count,
                )
            })?;
            Ok(Field { name, data_type: DataType::from_code(code)?, offset_bytes, value_bytes, count })
        };
        names.into_iter().enumerate().map(describe).collect()
    }

    /// The codecs of a chunk, as [`ArrayBuilder::codec`](crate::ArrayBuilder::codec) takes them.
    pub fn codec(&self) -> Result<String> {
        // SAFETY: the handle is live, and the call gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_array_codec(self.raw(), out)) }
    }

    /// Whether the array records a fill value, and not null.
    pub fn has_fill_value(&self) -> Result<bool> {
        // SAFETY: the handle and `out` outlive the call.
        Ok(get(|out| unsafe { sys::zarr_array_has_fill_value(self.raw(), out) })? != 0)
    }

    /// What unwritten elements read as.
    pub fn fill_value<T: Element>(&self) -> Result<T> {
        // SAFETY: the call writes exactly one element or fails.
        Ok(unsafe { collect(&[1], |to| self.read_fill_value(to)) }?[0])
    }

    /// The bytes of the fill value, as [`read_raw`](Self::read_raw) gives an element.
    pub fn fill_raw(&self) -> Result<Vec<u8>> {
        // SAFETY: the call writes exactly one element or fails.
        unsafe { collect_raw(&[1], self.element_bytes()?, |to| self.read_fill_value(to)) }
    }

    /// One name for each axis; `""` where it has none.
    pub fn dimension_names(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live, and the call gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_array_dimension_names(self.raw(), out)) }
    }

    /// The array's format.
    pub fn format(&self) -> Result<Format> {
        // SAFETY: the handle and `out` outlive the call.
        Format::from_code(get(|out| unsafe { sys::zarr_array_format(self.raw(), out) })?)
    }

    /// The `zarr.json` or `.zarray` document.
    pub fn metadata_json(&self) -> Result<String> {
        // SAFETY: the handle is live, and the call gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_array_metadata_json(self.raw(), out)) }
    }

    /// The bytes that all elements take in memory; 0 for strings and bytes of any length.
    pub fn memory_bytes(&self) -> Result<u64> {
        // SAFETY: the handle and `out` outlive the call.
        get(|out| unsafe { sys::zarr_array_memory_bytes(self.raw(), out) }).map(i64::unsigned_abs)
    }

    /// Counts the stored chunks and their bytes, by listing the store.
    pub fn storage(&self) -> Result<Storage> {
        let (mut chunks, mut bytes) = (0, 0);
        // SAFETY: the handle and both results outlive the call.
        check(unsafe { sys::zarr_array_storage(self.raw(), &mut chunks, &mut bytes) })?;
        Ok(Storage { chunks: chunks.unsigned_abs(), bytes: bytes.unsigned_abs() })
    }

    /// Counts the elements that lie in stored chunks, which is what a compression ratio is about.
    pub fn stored_elements(&self) -> Result<u64> {
        // SAFETY: the handle and `out` outlive the call.
        get(|out| unsafe { sys::zarr_array_stored_elements(self.raw(), out) }).map(i64::unsigned_abs)
    }

    /// Gives `call` a rank and room for that many values. The library refuses a rank that is stale.
    pub(crate) fn for_each_axis(
        &self,
        call: impl FnOnce(i32, *mut i64) -> sys::zarr_status,
    ) -> Result<Vec<i64>> {
        let rank = self.rank()?;
        get_ints(rank, |out| call(rank as i32, out))
    }

    fn read_fill_value(&self, to: Sink) -> Result<()> {
        // SAFETY: the handle is live, and the buffer comes with its size.
        check(unsafe { sys::zarr_array_fill_value(self.raw(), to.code, to.data, to.bytes) })
    }
}
