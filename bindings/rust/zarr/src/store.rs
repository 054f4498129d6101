//! Stores, their nodes and their raw keys.

use std::ffi::CStr;
use std::path::Path;

use zarr_sys as sys;

use crate::error::{Error, ErrorKind, Result, check};
use crate::handle::Handle;
use crate::marshal::{c_path, c_text, get, get_bytes, get_names, get_text};
use crate::options::Options;

/// How to open a store.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Mode {
    /// Only read (`"r"`).
    Read,
    /// Read and write a store that exists (`"r+"`).
    ReadWrite,
    /// Read and write, and create the store if it is absent (`"a"`).
    OpenOrCreate,
    /// Start empty, erasing a store that is there (`"w"`). Files that are no Zarr store are refused.
    Replace,
    /// Start empty, and fail if anything is there (`"w-"`).
    CreateNew,
}

impl Mode {
    fn text(self) -> &'static CStr {
        match self {
            Self::Read => c"r",
            Self::ReadWrite => c"r+",
            Self::OpenOrCreate => c"a",
            Self::Replace => c"w",
            Self::CreateNew => c"w-",
        }
    }
}

/// What a node is.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum NodeKind {
    /// An [`Array`](crate::Array).
    Array,
    /// A [`Group`](crate::Group), which may also be a dataset or a ragged array.
    Group,
}

/// A place that holds a hierarchy of groups and arrays.
///
/// ```
/// use zarr::{Group, Mode, NodeKind, Store};
///
/// let store = Store::open("memory://", Mode::Replace)?;
/// Group::create(&store, "draft")?;
/// store.move_node("draft", "runs/first")?;
/// assert_eq!(store.node_kind("runs/first")?, Some(NodeKind::Group));
/// assert_eq!(store.keys("runs/first")?, ["runs/first/zarr.json"]);
/// store.close()?;
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Debug)]
pub struct Store(Handle<sys::zarr_store>);

impl Store {
    /// Opens a store, and creates no root node.
    ///
    /// `location` is a folder, a path that ends in `.zip`, `memory://`, or a `file://`, `s3://`, `gs://`,
    /// `az://`, `http://` or `https://` URL. It must be UTF-8.
    pub fn open(location: impl AsRef<Path>, mode: Mode) -> Result<Self> {
        Self::open_with(location, mode, &Options::new())
    }

    /// As [`open`](Self::open), with settings.
    pub fn open_with(location: impl AsRef<Path>, mode: Mode, options: &Options) -> Result<Self> {
        let url = c_path(location.as_ref())?;
        let options = options.to_handle()?;
        // SAFETY: the strings and the options outlive the call, which gives a handle that is ours.
        unsafe {
            Handle::new(|out| sys::zarr_store_open(url.as_ptr(), mode.text().as_ptr(), options.raw(), out))
        }
        .map(Self)
    }

    /// Finishes all that is pending: buffered writes, consolidated metadata and a zip archive.
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_store_flush(self.raw()) })
    }

    /// The URL without any login or query.
    pub fn name(&self) -> Result<String> {
        // SAFETY: the handle is live.
        unsafe { get_text(|out| sys::zarr_store_name(self.raw(), out)) }
    }

    /// Stores the values that wait in the write buffer or the background, and touches no metadata.
    pub fn flush_chunks(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_store_flush_chunks(self.raw()) })
    }

    /// Flushes and reports the result. Open nodes keep working, and the last of them flushes again.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }

    pub(crate) fn raw(&self) -> *mut sys::zarr_store {
        self.0.raw()
    }
}

/// # Nodes
impl Store {
    /// What is at `path`, if anything.
    pub fn node_kind(&self, path: &str) -> Result<Option<NodeKind>> {
        let path = c_text(path)?;
        // SAFETY: the handle, the string and `out` outlive the call.
        match get(|out| unsafe { sys::zarr_node_kind(self.raw(), path.as_ptr(), out) })? {
            sys::ZARR_KIND_ABSENT => Ok(None),
            sys::ZARR_KIND_ARRAY => Ok(Some(NodeKind::Array)),
            sys::ZARR_KIND_GROUP => Ok(Some(NodeKind::Group)),
            _ => Err(Error::new(ErrorKind::Unsupported, "this kind of node is newer than the crate zarr")),
        }
    }

    /// Deletes a node and all below it. Objects that are open on it then fail with [`ErrorKind::NotFound`].
    pub fn delete_node(&self, path: &str) -> Result<()> {
        let path = c_text(path)?;
        // SAFETY: the handle and the string outlive the call.
        check(unsafe { sys::zarr_node_delete(self.raw(), path.as_ptr()) })
    }

    /// Moves a node and all below it, creating the groups above `to` as needed.
    pub fn move_node(&self, from: &str, to: &str) -> Result<()> {
        let (from, to) = (c_text(from)?, c_text(to)?);
        // SAFETY: the handle and both strings outlive the call.
        check(unsafe { sys::zarr_node_move(self.raw(), from.as_ptr(), to.as_ptr()) })
    }

    /// Writes consolidated metadata for the group at `path`. Each later flush keeps it fresh.
    pub fn consolidate(&self, path: &str) -> Result<()> {
        let path = c_text(path)?;
        // SAFETY: the handle and the string outlive the call.
        check(unsafe { sys::zarr_node_consolidate(self.raw(), path.as_ptr()) })
    }
}

/// # Raw keys
///
/// A key such as `"temperature/c/0/0"` lies below the level of arrays and groups.
impl Store {
    /// Reads the value of a key. An absent key is [`ErrorKind::NotFound`].
    pub fn get(&self, key: &str) -> Result<Vec<u8>> {
        let key = c_text(key)?;
        // SAFETY: the handle and the string outlive the call, which gives memory that is ours.
        unsafe { get_bytes(|out, bytes| sys::zarr_store_get(self.raw(), key.as_ptr(), out, bytes)) }
    }

    /// Replaces the value of a key, atomically.
    pub fn put(&self, key: &str, value: impl AsRef<[u8]>) -> Result<()> {
        let (key, value) = (c_text(key)?, value.as_ref());
        // SAFETY: the handle and the string outlive the call, and the slice comes with its length.
        check(unsafe { sys::zarr_store_put(self.raw(), key.as_ptr(), value.as_ptr().cast(), value.len()) })
    }

    /// Removes a key. An absent key is no error.
    pub fn erase(&self, key: &str) -> Result<()> {
        let key = c_text(key)?;
        // SAFETY: the handle and the string outlive the call.
        check(unsafe { sys::zarr_store_erase(self.raw(), key.as_ptr()) })
    }

    /// Every key at any depth below `folder`, sorted and in full; `""` is the whole store.
    pub fn keys(&self, folder: &str) -> Result<Vec<String>> {
        let folder = c_text(folder)?;
        // SAFETY: the handle and the string outlive the call, which gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_store_list(self.raw(), folder.as_ptr(), out)) }
    }
}
