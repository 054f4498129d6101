//! One stored chunk at a time.

use std::fmt;

use crate::buffer::{Sink, Source, collect, collect_raw, fill};
use crate::error::check;
use crate::marshal::{int, ints, size, sizes};
use crate::{Array, Element, Result, capi, sys};

/// # Chunks
///
/// In a sharded array, a stored chunk is a shard.
impl Array {
    /// The number of chunks along each axis.
    pub fn grid_shape(&self) -> Result<Vec<usize>> {
        sizes(&capi::array_grid_shape(&self.0, self.rank()?)?)
    }

    /// The number of chunks in the grid, stored or not.
    pub fn chunk_count(&self) -> Result<usize> {
        size(capi::array_chunk_count(&self.0)?)
    }

    /// The keys of the chunks that are stored, in grid order.
    pub fn stored_chunks(&self) -> Result<Vec<String>> {
        capi::array_stored_chunks(&self.0)
    }

    /// The chunk at `index` in the grid, stored or not.
    pub fn chunk(&self, index: &[usize]) -> Result<Chunk<'_>> {
        let (array, rank, c_index) = (self.0.raw(), int(index.len())?, ints(index)?);
        let (mut start, mut shape) = (vec![0; index.len()], vec![0; index.len()]);
        // SAFETY: the handle is live, and all three lists have the rank.
        check(unsafe {
            sys::zarr_array_chunk_box(array, rank, c_index.as_ptr(), start.as_mut_ptr(), shape.as_mut_ptr())
        })?;
        Ok(Chunk {
            array: self,
            index: index.to_vec(),
            c_index,
            start: sizes(&start)?,
            shape: sizes(&shape)?,
        })
    }

    /// The chunk with a key such as `"1.0"` or `"c/1/0"`. Every spelling is accepted for every array.
    pub fn chunk_by_key(&self, key: &str) -> Result<Chunk<'_>> {
        self.chunk(&sizes(&capi::array_chunk_index(&self.0, key, self.rank()?)?)?)
    }
}

/// A place in an array's grid. Decoded, a chunk has its full shape, even where it passes the array's edge.
///
/// ```
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let builder = zarr::ArrayBuilder::new(zarr::DataType::UInt8, &[5]).chunks(&[3]).codec("none");
/// let array = builder.create(&store, "")?;
/// array.write_all(&[1, 2, 3, 4, 5])?;
/// let last = array.chunk_by_key("c/1")?;
/// assert_eq!((last.start(), last.shape()), (&[3][..], &[3][..]));
/// assert_eq!(last.read::<f64>()?, [4.0, 5.0, 0.0]);
/// assert_eq!(last.read_encoded()?, [4, 5, 0]);
/// # Ok::<(), zarr::Error>(())
/// ```
pub struct Chunk<'a> {
    array: &'a Array,
    index: Vec<usize>,
    /// The index as the library takes it.
    c_index: Vec<i64>,
    start: Vec<usize>,
    shape: Vec<usize>,
}

impl Chunk<'_> {
    /// Its index in the grid.
    pub fn index(&self) -> &[usize] {
        &self.index
    }

    /// Where it begins in the array.
    pub fn start(&self) -> &[usize] {
        &self.start
    }

    /// Its full shape.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its key within the array, as the array spells it.
    pub fn key(&self) -> Result<String> {
        capi::array_chunk_key(&self.array.0, &self.c_index)
    }

    /// Reads its elements.
    pub fn read<T: Element>(&self) -> Result<Vec<T>> {
        // SAFETY: a chunk has no strides, so a read that succeeds has written all.
        unsafe { collect(&self.shape, |to| self.read_to(to)) }
    }

    /// Reads its elements into `buffer`, which may be partly written after a failure.
    pub fn read_into<T: Element>(&self, buffer: &mut [T]) -> Result<()> {
        fill(buffer, |to| self.read_to(to))
    }

    /// Writes its elements. Those past the array's edge are stored as the fill value.
    pub fn write<T: Element>(&self, values: &[T]) -> Result<()> {
        capi::array_write_chunk(&self.array.0, &self.c_index, Source::new(values))
    }

    /// Reads its elements as [`Array::read_raw`] does.
    pub fn read_raw(&self) -> Result<Vec<u8>> {
        // SAFETY: a chunk has no strides, so a read that succeeds has written all.
        unsafe { collect_raw(&self.shape, self.array.element_bytes()?, |to| self.read_to(to)) }
    }

    /// Writes its elements as [`Array::write_raw`] does.
    pub fn write_raw(&self, bytes: &[u8]) -> Result<()> {
        capi::array_write_chunk(&self.array.0, &self.c_index, Source::raw(bytes))
    }

    /// Reads its elements as text.
    pub fn read_strings(&self) -> Result<Vec<String>> {
        capi::array_read_chunk_strings(&self.array.0, &self.c_index)?.texts()
    }

    /// Reads its elements as byte strings.
    pub fn read_byte_strings(&self) -> Result<Vec<Vec<u8>>> {
        Ok(capi::array_read_chunk_strings(&self.array.0, &self.c_index)?.byte_strings())
    }

    /// Writes its strings or byte strings.
    pub fn write_strings(&self, values: &[impl AsRef<[u8]>]) -> Result<()> {
        capi::array_write_chunk_strings(&self.array.0, &self.c_index, values)
    }

    /// Reads its stored bytes, whatever the codec. An absent chunk is
    /// [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
    pub fn read_encoded(&self) -> Result<Vec<u8>> {
        capi::array_read_encoded(&self.array.0, &self.c_index)
    }

    /// Replaces its stored bytes, atomically and without checking them.
    pub fn write_encoded(&self, encoded: &[u8]) -> Result<()> {
        capi::array_write_encoded(&self.array.0, &self.c_index, encoded)
    }

    fn read_to(&self, to: Sink<'_>) -> Result<()> {
        capi::array_read_chunk(&self.array.0, &self.c_index, to)
    }
}

impl fmt::Debug for Chunk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunk").field("array", self.array).field("index", &self.index).finish_non_exhaustive()
    }
}
