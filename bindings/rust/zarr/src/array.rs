//! Opening, resizing and closing arrays.

use std::fmt;

use crate::handle::Handle;
use crate::marshal::{int, ints};
use crate::{Attributes, Result, Store, capi, sys};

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
        capi::array_open(&store.0, path).map(Self)
    }

    /// Creates an array from a `zarr.json` or `.zarray` document.
    pub fn create_json(store: &Store, path: &str, metadata: &str) -> Result<Self> {
        capi::array_create_json(&store.0, path, metadata).map(Self)
    }

    /// Opens an array from what [`metadata_json`](Self::metadata_json) gave elsewhere, without reading the
    /// store. Format 2 keeps attributes apart, so `attrs` may give them as JSON.
    pub fn open_metadata(store: &Store, path: &str, metadata: &str, attrs: Option<&str>) -> Result<Self> {
        capi::array_open_metadata(&store.0, path, metadata, attrs).map(Self)
    }

    /// The array's attributes.
    pub fn attrs(&self) -> Attributes<'_> {
        // SAFETY: the array owns them, and stays borrowed while they are in use.
        unsafe { Attributes::new(sys::zarr_array_attrs(self.0.raw())) }
    }

    /// Changes the shape. Shrinking erases what is cut off. One process at a time may do so.
    pub fn resize(&self, shape: &[usize]) -> Result<()> {
        capi::array_resize(&self.0, &ints(shape)?)
    }

    /// Takes `axis` to have `length`, whatever is stored, to write into steps that another process has begun
    /// and will commit. `None` ends that.
    pub fn assume_length(&self, axis: usize, length: Option<usize>) -> Result<()> {
        capi::array_assume_length(&self.0, int(axis)?, length.map_or(Ok(-1), int)?)
    }

    /// Reads the metadata again and forgets cached chunks, to follow a writer in another process.
    pub fn refresh(&self) -> Result<()> {
        capi::array_refresh(&self.0)
    }

    /// Stores the values that wait in the write buffer or the background, and touches no metadata.
    pub fn flush(&self) -> Result<()> {
        capi::array_flush(&self.0)
    }

    /// Flushes and reports the result. As the last object of its store it flushes the store too.
    pub fn close(self) -> Result<()> {
        self.0.close()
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
