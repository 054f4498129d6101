//! Reading, writing and appending elements of a fixed size.

use zarr_sys as sys;

use crate::array::Array;
use crate::buffer::{Sink, Source, Strides, collect, collect_raw, fill};
use crate::element::Element;
use crate::error::{Result, check};
use crate::handle::Handle;
use crate::marshal::{Axes, int, require_same_rank};
use crate::selection::Selection;

fn to_box(start: &[usize], count: &[usize]) -> Result<(Axes, Axes)> {
    require_same_rank("start and count", start.len(), count.len())?;
    Ok((Axes::new(start)?, Axes::new(count)?))
}

/// # Boxes
///
/// A box begins at `start` and spans `count`, and a buffer holds exactly its elements. Numbers are converted
/// to and from the array's type. Chunks that were never written read as the fill value.
impl Array {
    /// Reads a box.
    pub fn read<T: Element>(&self, start: &[usize], count: &[usize]) -> Result<Vec<T>> {
        // SAFETY: a box has no strides, so a read that succeeds has written all.
        unsafe { collect(count, |to| self.read_box(start, count, to)) }
    }

    /// Reads a box into `buffer`, which may be partly written after a failure.
    pub fn read_into<T: Element>(&self, start: &[usize], count: &[usize], buffer: &mut [T]) -> Result<()> {
        fill(buffer, |to| self.read_box(start, count, to))
    }

    /// Reads the whole array.
    pub fn read_all<T: Element>(&self) -> Result<Vec<T>> {
        let shape = self.shape()?;
        self.read(&vec![0; shape.len()], &shape)
    }

    /// Writes a box. After a wrong argument or a value that does not fit, nothing was written. After another
    /// failure each chunk is old or new, never torn.
    pub fn write<T: Element>(&self, start: &[usize], count: &[usize], values: &[T]) -> Result<()> {
        let ((start, count), from) = (to_box(start, count)?, Source::new(values));
        // SAFETY: the handle is live, both lists have the rank, and the buffer comes with its size.
        check(unsafe {
            sys::zarr_array_write(
                self.raw(),
                start.rank(),
                start.as_ptr(),
                count.as_ptr(),
                from.code,
                from.data,
                from.bytes,
            )
        })
    }

    /// Writes the whole array.
    pub fn write_all<T: Element>(&self, values: &[T]) -> Result<()> {
        let shape = self.shape()?;
        self.write(&vec![0; shape.len()], &shape, values)
    }

    /// Adds `length` positions at the end of `axis`. `values` have the array's shape, but `length` along
    /// `axis`. Readers never see the new part unwritten.
    pub fn append<T: Element>(&self, axis: usize, length: usize, values: &[T]) -> Result<()> {
        self.append_from(axis, length, Source::new(values))
    }

    /// As [`append`](Self::append), from a buffer that is laid out as for [`Selection::memory_strides`].
    pub fn append_strided<T: Element>(
        &self,
        axis: usize,
        length: usize,
        strides: &[isize],
        offset: usize,
        values: &[T],
    ) -> Result<()> {
        let (strides, offset) = Strides { strides: strides.to_vec(), offset }.in_bytes(size_of::<T>())?;
        let (axis, length, from) = (int(axis)?, int(length)?, Source::new(values));
        // SAFETY: the handle is live, the strides come with their rank, and the buffer with its size, which
        // the library checks them against.
        check(unsafe {
            sys::zarr_array_append_strided(
                self.raw(),
                axis,
                length,
                strides.rank(),
                strides.as_ptr(),
                offset,
                from.code,
                from.data,
                from.bytes,
            )
        })
    }

    fn read_box(&self, start: &[usize], count: &[usize], to: Sink) -> Result<()> {
        let (start, count) = to_box(start, count)?;
        // SAFETY: the handle is live, both lists have the rank, and the buffer comes with its size.
        check(unsafe {
            sys::zarr_array_read(
                self.raw(),
                start.rank(),
                start.as_ptr(),
                count.as_ptr(),
                to.code,
                to.data,
                to.bytes,
            )
        })
    }

    fn append_from(&self, axis: usize, length: usize, from: Source<'_>) -> Result<()> {
        let (axis, length) = (int(axis)?, int(length)?);
        // SAFETY: the handle is live, and the buffer comes with its size.
        check(unsafe { sys::zarr_array_append(self.raw(), axis, length, from.code, from.data, from.bytes) })
    }
}

/// # Selections
impl Array {
    /// Reads a selection that has no memory strides. [`Selection::shape`] tells the shape of the result.
    pub fn read_selection<T: Element>(&self, selection: &Selection<'_>) -> Result<Vec<T>> {
        // SAFETY: `run` refuses strides here, so a read that succeeds has written all.
        selection.run(self, None, |raw, shape| unsafe { collect(shape, |to| self.read_selected(raw, to)) })
    }

    /// Reads a selection into `buffer`, which may be partly written after a failure.
    pub fn read_selection_into<T: Element>(&self, selection: &Selection<'_>, buffer: &mut [T]) -> Result<()> {
        selection.run(self, Some(size_of::<T>()), |raw, _| fill(buffer, |to| self.read_selected(raw, to)))
    }

    /// Writes a selection.
    pub fn write_selection<T: Element>(&self, selection: &Selection<'_>, values: &[T]) -> Result<()> {
        self.write_selected(selection, size_of::<T>(), Source::new(values))
    }

    fn read_selected(&self, selection: &Handle<sys::zarr_selection>, to: Sink) -> Result<()> {
        // SAFETY: both handles are live, and the buffer comes with its size, which bounds any strides.
        check(unsafe {
            sys::zarr_array_read_selection(self.raw(), selection.raw(), to.code, to.data, to.bytes)
        })
    }

    fn write_selected(
        &self,
        selection: &Selection<'_>,
        element_bytes: usize,
        from: Source<'_>,
    ) -> Result<()> {
        selection.run(self, Some(element_bytes), |selection, _| {
            // SAFETY: both handles are live, and the buffer comes with its size, which bounds any strides.
            check(unsafe {
                sys::zarr_array_write_selection(self.raw(), selection.raw(), from.code, from.data, from.bytes)
            })
        })
    }
}

/// # Elements as bytes
///
/// These move elements of any type of fixed size as the array has them, in the machine's byte order:
/// [`element_bytes`](Self::element_bytes) for each. [`fields`](Self::fields) tells the layout of a struct.
impl Array {
    /// Reads a selection that has no memory strides.
    pub fn read_raw(&self, selection: &Selection<'_>) -> Result<Vec<u8>> {
        let element_bytes = self.element_bytes()?;
        // SAFETY: `run` refuses strides here, so a read that succeeds has written all.
        selection.run(self, None, |raw, shape| unsafe {
            collect_raw(shape, element_bytes, |to| self.read_selected(raw, to))
        })
    }

    /// Writes a selection.
    pub fn write_raw(&self, selection: &Selection<'_>, bytes: &[u8]) -> Result<()> {
        self.write_selected(selection, self.element_bytes()?, Source::raw(bytes))
    }

    /// As [`append`](Self::append).
    pub fn append_raw(&self, axis: usize, length: usize, bytes: &[u8]) -> Result<()> {
        self.append_from(axis, length, Source::raw(bytes))
    }
}
