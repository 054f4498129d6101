//! Ragged arrays: rows of varying length.

use std::ops::{Index, Range, RangeBounds};
use std::ptr;

use crate::buffer::{Numbers, Sink, collect, fill, zeros};
use crate::error::check;
use crate::handle::Handle;
use crate::marshal::{CTexts, c_text, int, ints, size, sizes, span};
use crate::{ArrayBuilder, Attributes, DataType, Error, Number, Result, Store, capi, sys};

/// Rows of varying length, with one or several fields, stored as awkward's `from_buffers` takes them.
///
/// One `Ragged` at a time may append. Where there is only one field, its name may be `""`.
///
/// ```
/// use zarr::{Column, DataType, Ragged};
///
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let fields = [("mass", DataType::Float64), ("count", DataType::UInt32)];
/// let spectra = Ragged::create(&store, "spectra", &fields)?;
/// spectra.push(&[Column::new(&[12.0, 16.0]), Column::new(&[7, 1])])?;
/// spectra.append(&[0, 0, 1], &[Column::new(&[14.0]), Column::new(&[3])])?;
/// let counts = spectra.read::<u32>("count", ..)?;
/// assert_eq!(counts.iter().collect::<Vec<_>>(), [&[7, 1][..], &[], &[3]]);
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Debug)]
pub struct Ragged(Handle<sys::zarr_ragged>);

/// The values of one field, to append. The fields of one call may differ in type.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a>(Numbers<'a>);

impl<'a> Column<'a> {
    /// Borrows `values`.
    pub fn new<T: Number>(values: &'a [T]) -> Self {
        Self(Numbers::new(values))
    }
}

impl Ragged {
    /// Opens a ragged array.
    pub fn open(store: &Store, path: &str) -> Result<Self> {
        capi::ragged_open(&store.0, path).map(Self)
    }

    /// Creates one without rows. Each field has a name, and a type of number other than bfloat16.
    pub fn create(store: &Store, path: &str, fields: &[(&str, DataType)]) -> Result<Self> {
        Self::create_from(store, path, fields, None)
    }

    /// As [`create`](Self::create), with the format and codec of `like` and, if its rank is 1, its chunks and
    /// shards.
    pub fn create_like(
        store: &Store,
        path: &str,
        fields: &[(&str, DataType)],
        like: &ArrayBuilder,
    ) -> Result<Self> {
        Self::create_from(store, path, fields, Some(like))
    }

    /// The number of rows.
    pub fn rows(&self) -> Result<usize> {
        size(capi::ragged_rows(&self.0)?)
    }

    /// The names of the fields, in their order.
    pub fn fields(&self) -> Result<Vec<String>> {
        capi::ragged_fields(&self.0)
    }

    /// A field's type.
    pub fn data_type(&self, field: &str) -> Result<DataType> {
        DataType::from_code(capi::ragged_dtype(&self.0, field)?)
    }

    /// The group's attributes.
    pub fn attrs(&self) -> Attributes<'_> {
        // SAFETY: the ragged array owns them, and stays borrowed while they are in use.
        unsafe { Attributes::new(sys::zarr_ragged_attrs(self.0.raw())) }
    }

    /// Appends one row, from a column of the same length for each field. Many rows are faster together.
    pub fn push(&self, columns: &[Column<'_>]) -> Result<()> {
        self.append(&[0, columns.first().map_or(0, |column| column.0.count())], columns)
    }

    /// Appends rows, from a column for each field. Row `i` is `offsets[i]..offsets[i + 1]` of each column, so
    /// the offsets rise from 0 to the length of the columns.
    pub fn append(&self, offsets: &[usize], columns: &[Column<'_>]) -> Result<()> {
        let rows =
            offsets.len().checked_sub(1).ok_or_else(|| Error::invalid("the offsets must start with 0"))?;
        let (ragged, rows, offsets, fields) = (self.0.raw(), int(rows)?, ints(offsets)?, columns.len());
        let (codes, data, bytes): (Vec<_>, Vec<_>, Vec<_>) =
            columns.iter().map(|column| column.0.source().parts()).collect();
        // SAFETY: the handle is live, there are `rows + 1` offsets, the three lists have an entry for each
        // column, and each buffer comes with its size, which the library checks the offsets against.
        check(unsafe {
            let (codes, data, bytes) = (codes.as_ptr(), data.as_ptr(), bytes.as_ptr());
            sys::zarr_ragged_append(ragged, rows, offsets.as_ptr(), fields, codes, data, bytes)
        })
    }

    /// Keeps the first `rows` rows, to go on from an earlier restart.
    pub fn truncate(&self, rows: usize) -> Result<()> {
        capi::ragged_truncate(&self.0, int(rows)?)
    }

    /// The offsets of `rows`, from 0 to the number of their values.
    pub fn offsets(&self, field: &str, rows: impl RangeBounds<usize>) -> Result<Vec<usize>> {
        let (field, rows) = (c_text(field)?, self.span(rows)?);
        let (first, count, mut offsets) = (int(rows.start)?, int(rows.len())?, zeros(rows.len() + 1)?);
        // SAFETY: the handle and the name outlive the call, and there is room for `count + 1` offsets.
        check(unsafe {
            sys::zarr_ragged_offsets(self.0.raw(), field.as_ptr(), first, count, offsets.as_mut_ptr())
        })?;
        sizes(&offsets)
    }

    /// Reads one field of `rows`, and no chunk that they do not touch.
    pub fn read<T: Number>(&self, field: &str, rows: impl RangeBounds<usize>) -> Result<Rows<T>> {
        let rows = self.span(rows)?;
        let offsets = self.offsets(field, rows.clone())?;
        // SAFETY: rows have no strides, so a read that succeeds has written all.
        let values = unsafe { collect(&offsets[rows.len()..], |to| self.read_to(field, rows, to)) }?;
        Ok(Rows { offsets, values })
    }

    /// Reads the values of `rows`, one row after the other, into a buffer that holds exactly those.
    pub fn read_into<T: Number>(
        &self,
        field: &str,
        rows: impl RangeBounds<usize>,
        buffer: &mut [T],
    ) -> Result<()> {
        let rows = self.span(rows)?;
        fill(buffer, |to| self.read_to(field, rows, to))
    }

    /// Reads the metadata again, to follow a writer.
    pub fn refresh(&self) -> Result<()> {
        capi::ragged_refresh(&self.0)
    }

    /// Flushes and reports the result.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }

    fn create_from(
        store: &Store,
        path: &str,
        fields: &[(&str, DataType)],
        like: Option<&ArrayBuilder>,
    ) -> Result<Self> {
        let (names, codes): (Vec<_>, Vec<_>) = fields.iter().map(|&(name, kind)| (name, kind.code())).unzip();
        let (path, names, mut out) = (c_text(path)?, CTexts::new(&names)?, ptr::null_mut());
        let like = like.map(ArrayBuilder::handle).transpose()?.map_or(ptr::null_mut(), Handle::raw);
        // SAFETY: the store, the string and any builder outlive the call, both lists have an entry for each
        // field, and the call gives a handle that is ours.
        unsafe {
            let (store, path, names, codes) = (store.0.raw(), path.as_ptr(), names.as_ptr(), codes.as_ptr());
            check(sys::zarr_ragged_create(store, path, fields.len(), names, codes, like, &mut out))?;
            Ok(Self(Handle::take(out)))
        }
    }

    /// Checked here, so that no room is made for rows that are not there.
    fn span(&self, rows: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let length = self.rows()?;
        let rows = span(rows, length)?;
        if rows.end > length {
            return Err(Error::invalid(format!("the rows {rows:?} are past the end: there are {length}")));
        }
        Ok(rows)
    }

    fn read_to(&self, field: &str, rows: Range<usize>, to: Sink<'_>) -> Result<()> {
        capi::ragged_read(&self.0, field, int(rows.start)?, int(rows.len())?, to)
    }
}

/// One field of several rows, in one buffer. `rows[i]` is a slice.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<T> {
    offsets: Vec<usize>,
    values: Vec<T>,
}

impl<T> Rows<T> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One row, or `None` past the last.
    pub fn get(&self, row: usize) -> Option<&[T]> {
        (row < self.len()).then(|| &self[row])
    }

    /// The rows in their order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator {
        (0..self.len()).map(|row| &self[row])
    }

    /// Row `i` is `offsets[i]..offsets[i + 1]` of the values.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The values of all rows.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The offsets and the values.
    pub fn into_parts(self) -> (Vec<usize>, Vec<T>) {
        (self.offsets, self.values)
    }
}

impl<T> Index<usize> for Rows<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.values[self.offsets[row]..self.offsets[row + 1]]
    }
}
