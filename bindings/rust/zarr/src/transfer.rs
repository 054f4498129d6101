//! Reading, writing and appending elements of a fixed size.

use crate::buffer::{Sink, Source, Strides, collect, collect_raw, fill};
use crate::marshal::{int, ints};
use crate::{Array, Element, Result, Selection, capi};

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
        capi::array_write(&self.0, &ints(start)?, &ints(count)?, Source::new(values))
    }

    /// Writes the whole array.
    pub fn write_all<T: Element>(&self, values: &[T]) -> Result<()> {
        let shape = self.shape()?;
        self.write(&vec![0; shape.len()], &shape, values)
    }

    /// Adds `length` positions at the end of `axis`. `values` have the array's shape, but `length` along
    /// `axis`. Readers never see the new part unwritten.
    pub fn append<T: Element>(&self, axis: usize, length: usize, values: &[T]) -> Result<()> {
        capi::array_append(&self.0, int(axis)?, int(length)?, Source::new(values))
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
        capi::array_append_strided(&self.0, int(axis)?, int(length)?, &strides, offset, Source::new(values))
    }

    fn read_box(&self, start: &[usize], count: &[usize], to: Sink<'_>) -> Result<()> {
        capi::array_read(&self.0, &ints(start)?, &ints(count)?, to)
    }
}

/// # Selections
impl Array {
    /// Reads a selection that has no memory strides. [`Selection::shape`] tells the shape of the result.
    pub fn read_selection<T: Element>(&self, selection: &Selection<'_>) -> Result<Vec<T>> {
        // SAFETY: `run` refuses strides here, so a read that succeeds has written all.
        selection.run(self, None, |chosen, shape| unsafe {
            collect(shape, |to| capi::array_read_selection(&self.0, chosen, to))
        })
    }

    /// Reads a selection into `buffer`, which may be partly written after a failure.
    pub fn read_selection_into<T: Element>(&self, selection: &Selection<'_>, buffer: &mut [T]) -> Result<()> {
        selection.run(self, Some(size_of::<T>()), |chosen, _| {
            fill(buffer, |to| capi::array_read_selection(&self.0, chosen, to))
        })
    }

    /// Writes a selection.
    pub fn write_selection<T: Element>(&self, selection: &Selection<'_>, values: &[T]) -> Result<()> {
        selection.run(self, Some(size_of::<T>()), |chosen, _| {
            capi::array_write_selection(&self.0, chosen, Source::new(values))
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
        selection.run(self, None, |chosen, shape| unsafe {
            collect_raw(shape, element_bytes, |to| capi::array_read_selection(&self.0, chosen, to))
        })
    }

    /// Writes a selection.
    pub fn write_raw(&self, selection: &Selection<'_>, bytes: &[u8]) -> Result<()> {
        selection.run(self, Some(self.element_bytes()?), |chosen, _| {
            capi::array_write_selection(&self.0, chosen, Source::raw(bytes))
        })
    }

    /// As [`append`](Self::append).
    pub fn append_raw(&self, axis: usize, length: usize, bytes: &[u8]) -> Result<()> {
        capi::array_append(&self.0, int(axis)?, int(length)?, Source::raw(bytes))
    }
}
