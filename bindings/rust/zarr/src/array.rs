//! Opening, resizing and closing arrays.

use std::fmt;

use zarr_sys as sys;

use crate::attributes::Attributes;
use crate::error::{Result, check};
use crate::handle::Handle;
use crate::marshal::{Axes, c_text, c_text_or_none, int, or_null};
use crate::store::Store;

/// An array in a store. [`ArrayBuilder`](crate::ArrayBuilder) creates one.
///
/// It follows every change that this process makes. It sees the chunks that other processes write, but their
/// changes of shape and attributes only after [`refresh`](Self::refresh). Threads and processes that write
/// different elements lose nothing, even in one chunk:
///
/// ```
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let array = zarr::ArrayBuilder::new(zarr::DataType::Int32, &[2, 2]).create(&store, "")?;
/// std::thread::scope(|scope| {
///     let other = scope.spawn(|| array.write(&[1, 0], &[1, 2], &[3, 4]));
///     array.write(&[0, 0], &[1, 2], &[1, 2])?;
///     other.join().unwrap()
/// })?;
/// assert_eq!(array.read_all::<i32>()?, [1, 2, 3, 4]);
/// # Ok::<(), zarr::Error>(())
/// ```
pub struct Array(pub(crate) Handle<sys::zarr_array>);

impl Array {
    /// Opens an array. One with an unknown codec opens too; only its values cannot be read or written.
    pub fn open(store: &Store, path: &str) -> Result<Self> {
        let path = c_text(path)?;
        // SAFETY: the store and the string outlive the call, which gives a handle that is ours.
        unsafe { Handle::new(|out| sys::zarr_array_open(store.raw(), path.as_ptr(), out)) }.map(Self)
    }

    /// Creates an array from a `zarr.json` or `.zarray` document.
    pub fn create_json(store: &Store, path: &str, metadata: &str) -> Result<Self> {
        let (path, metadata) = (c_text(path)?, c_text(metadata)?);
        // SAFETY: the store and the strings outlive the call, which gives a handle that is ours.
        unsafe {
            Handle::new(|out| sys::zarr_array_create_json(store.raw(), path.as_ptr(), metadata.as_ptr(), out))
        }
        .map(Self)
    }

    /// Opens an array from what [`metadata_json`](Self::metadata_json) gave elsewhere, without reading the
    /// store. Format 2 keeps attributes apart, so `attrs` may give them as JSON.
    pub fn open_metadata(store: &Store, path: &str, metadata: &str, attrs: Option<&str>) -> Result<Self> {
        let (path, metadata, attrs) = (c_text(path)?, c_text(metadata)?, c_text_or_none(attrs)?);
        // SAFETY: the store and the strings outlive the call, which gives a handle that is ours.
        unsafe {
            Handle::new(|out| {
                sys::zarr_array_open_metadata(
                    store.raw(),
                    path.as_ptr(),
                    metadata.as_ptr(),
                    or_null(&attrs),
                    out,
                )
            })
        }
        .map(Self)
    }

    /// The array's attributes.
    pub fn attrs(&self) -> Attributes<'_> {
        // SAFETY: the array owns them, and stays borrowed while they are in use.
        unsafe { Attributes::new(sys::zarr_array_attrs(self.raw())) }
    }

    /// Changes the shape. Shrinking erases what is cut off. One process at a time may do so.
    pub fn resize(&self, shape: &[usize]) -> Result<()> {
        let shape = Axes::new(shape)?;
        // SAFETY: the handle is live, and the shape comes with its rank.
        check(unsafe { sys::zarr_array_resize(self.raw(), shape.rank(), shape.as_ptr()) })
    }

    /// Takes `axis` to have `length`, whatever is stored, to write into steps that another process has begun
    /// and will commit. `None` ends that.
    pub fn assume_length(&self, axis: usize, length: Option<usize>) -> Result<()> {
        let (axis, length) = (int(axis)?, length.map_or(Ok(-1), int)?);
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_array_assume_length(self.raw(), axis, length) })
    }

    /// Reads the metadata again and forgets cached chunks, to follow a writer in another process.
    pub fn refresh(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_array_refresh(self.raw()) })
    }

    /// Stores the values that wait in the write buffer or the background, and touches no metadata.
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_array_flush(self.raw()) })
    }

    /// Flushes and reports the result. As the last object of its store it flushes the store too.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }

    pub(crate) fn raw(&self) -> *mut sys::zarr_array {
        self.0.raw()
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Array");
        if let (Ok(name), Ok(shape)) = (self.type_name(), self.shape()) {
            out.field("type", &name).field("shape", &shape);
        }
        out.finish_non_exhaustive()
    }
}
