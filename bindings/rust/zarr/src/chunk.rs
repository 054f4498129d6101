//! One stored chunk at a time.

use std::fmt;

use zarr_sys as sys;

use crate::array::Array;
use crate::buffer::{Sink, Source, collect, collect_raw, fill};
use crate::element::Element;
use crate::error::{Result, check};
use crate::marshal::{Axes, c_text, get, get_bytes, get_names, get_text, size, sizes};
use crate::strings::{Packed, Strings};

/// # Chunks
///
/// In a sharded array, a stored chunk is a shard.
impl Array {
    /// The number of chunks along each axis.
    pub fn grid_shape(&self) -> Result<Vec<usize>> {
        // SAFETY: the handle is live, and `out` has room for `rank` values.
        sizes(&self.for_each_axis(|rank, out| unsafe { sys::zarr_array_grid_shape(self.raw(), rank, out) })?)
    }

    /// The number of chunks in the grid, stored or not.
    pub fn chunk_count(&self) -> Result<usize> {
        // SAFETY: the handle and `out` outlive the call.
        size(get(|out| unsafe { sys::zarr_array_chunk_count(self.raw(), out) })?)
    }

    /// The keys of the chunks that are stored, in grid order.
    pub fn stored_chunks(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live, and the call gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_array_stored_chunks(self.raw(), out)) }
    }

    /// The chunk at `index` in the grid, stored or not.
    pub fn chunk(&self, index: &[usize]) -> Result<Chunk<'_>> {
        let axes = Axes::new(index)?;
        let (mut start, mut shape) = (vec![0; index.len()], vec![0; index.len()]);
        // SAFETY: the handle is live, and all three lists have the rank.
        check(unsafe {
            sys::zarr_array_chunk_box(
                self.raw(),
                axes.rank(),
                axes.as_ptr(),
                start.as_mut_ptr(),
                shape.as_mut_ptr(),
            )
        })?;
        Ok(Chunk { array: self, axes, index: index.to_vec(), start: sizes(&start)?, shape: sizes(&shape)? })
    }

    /// The chunk with a key such as `"1.0"` or `"c/1/0"`. Every spelling is accepted for every array.
    pub fn chunk_by_key(&self, key: &str) -> Result<Chunk<'_>> {
        let key = c_text(key)?;
        // SAFETY: the handle and the key outlive the call, and `out` has room for `rank` values.
        let index = self.for_each_axis(|rank, out| unsafe {
            sys::zarr_array_chunk_index(self.raw(), key.as_ptr(), rank, out)
        })?;
        self.chunk(&sizes(&index)?)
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
    axes: Axes,
    index: Vec<usize>,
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
        let (array, rank, index) = self.place();
        // SAFETY: the place is valid, and the call gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_array_chunk_key(array, rank, index, out)) }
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
        self.write_from(Source::new(values))
    }

    /// Reads its elements as [`Array::read_raw`] does.
    pub fn read_raw(&self) -> Result<Vec<u8>> {
        // SAFETY: a chunk has no strides, so a read that succeeds has written all.
        unsafe { collect_raw(&self.shape, self.array.element_bytes()?, |to| self.read_to(to)) }
    }

    /// Writes its elements as [`Array::write_raw`] does.
    pub fn write_raw(&self, bytes: &[u8]) -> Result<()> {
        self.write_from(Source::raw(bytes))
    }

    /// Reads its elements as text.
    pub fn read_strings(&self) -> Result<Vec<String>> {
        self.strings()?.into_texts()
    }

    /// Reads its elements as byte strings.
    pub fn read_byte_strings(&self) -> Result<Vec<Vec<u8>>> {
        self.strings().map(Strings::into_bytes)
    }

    /// Writes its strings or byte strings.
    pub fn write_strings(&self, values: &[impl AsRef<[u8]>]) -> Result<()> {
        let ((array, rank, index), from) = (self.place(), Packed::new(values));
        // SAFETY: the place is valid, and the offsets lie within the data.
        check(unsafe {
            sys::zarr_array_write_chunk_strings(array, rank, index, from.count(), from.offsets(), from.data())
        })
    }

    /// Reads its stored bytes, whatever the codec. An absent chunk is
    /// [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
    pub fn read_encoded(&self) -> Result<Vec<u8>> {
        let (array, rank, index) = self.place();
        // SAFETY: the place is valid, and the call gives memory that is ours.
        unsafe { get_bytes(|out, bytes| sys::zarr_array_read_encoded(array, rank, index, out, bytes)) }
    }

    /// Replaces its stored bytes, atomically and without checking them.
    pub fn write_encoded(&self, encoded: &[u8]) -> Result<()> {
        let (array, rank, index) = self.place();
        // SAFETY: the place is valid, and the slice comes with its length.
        check(unsafe {
            sys::zarr_array_write_encoded(array, rank, index, encoded.as_ptr().cast(), encoded.len())
        })
    }

    /// A handle, a rank and that many indices, all valid while `self` is borrowed.
    fn place(&self) -> (*mut sys::zarr_array, i32, *const i64) {
        (self.array.raw(), self.axes.rank(), self.axes.as_ptr())
    }

    fn read_to(&self, to: Sink) -> Result<()> {
        let (array, rank, index) = self.place();
        // SAFETY: the place is valid, and the buffer comes with its size.
        check(unsafe { sys::zarr_array_read_chunk(array, rank, index, to.code, to.data, to.bytes) })
    }

    fn write_from(&self, from: Source<'_>) -> Result<()> {
        let (array, rank, index) = self.place();
        // SAFETY: the place is valid, and the buffer comes with its size.
        check(unsafe { sys::zarr_array_write_chunk(array, rank, index, from.code, from.data, from.bytes) })
    }

    fn strings(&self) -> Result<Strings> {
        let (array, rank, index) = self.place();
        // SAFETY: the place is valid, and the call gives strings that are ours.
        unsafe { Strings::new(|out| sys::zarr_array_read_chunk_strings(array, rank, index, out)) }
    }
}

impl fmt::Debug for Chunk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunk").field("array", self.array).field("index", &self.index).finish_non_exhaustive()
    }
}
