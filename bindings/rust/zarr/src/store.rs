//! Stores, their nodes and their raw keys.

use std::path::Path;

use crate::handle::Handle;
use crate::marshal::path_text;
use crate::{Error, ErrorKind, Options, Result, capi, sys};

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
    fn text(self) -> &'static str {
        match self {
            Self::Read => "r",
            Self::ReadWrite => "r+",
            Self::OpenOrCreate => "a",
            Self::Replace => "w",
            Self::CreateNew => "w-",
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
pub struct Store(pub(crate) Handle<sys::zarr_store>);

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
        capi::store_open(path_text(location.as_ref())?, mode.text(), &options.to_handle()?).map(Self)
    }

    /// Finishes all that is pending: buffered writes, consolidated metadata and a zip archive.
    pub fn flush(&self) -> Result<()> {
        capi::store_flush(&self.0)
    }

    /// Flushes and, with the option `all_or_nothing`, puts the new store in the old one's place.
    pub fn commit(&self) -> Result<()> {
        capi::store_commit(&self.0)
    }

    /// Cuts every growing time axis back to the steps that had ended by a date such as `"2000-03-01"`.
    pub fn truncate_after(&self, date: &str) -> Result<()> {
        capi::store_truncate_after(&self.0, date)
    }

    /// The URL without any login or query.
    pub fn name(&self) -> Result<String> {
        capi::store_name(&self.0)
    }

    /// Stores the values that wait in the write buffer or the background, and touches no metadata.
    pub fn flush_chunks(&self) -> Result<()> {
        capi::store_flush_chunks(&self.0)
    }

    /// Flushes and reports the result. Open nodes keep working, and the last of them flushes again.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }
}

/// # Nodes
impl Store {
    /// What is at `path`, if anything.
    pub fn node_kind(&self, path: &str) -> Result<Option<NodeKind>> {
        match capi::node_kind(&self.0, path)? {
            sys::ZARR_KIND_ABSENT => Ok(None),
            sys::ZARR_KIND_ARRAY => Ok(Some(NodeKind::Array)),
            sys::ZARR_KIND_GROUP => Ok(Some(NodeKind::Group)),
            _ => Err(Error::new(ErrorKind::Unsupported, "this kind of node is newer than the crate zarr")),
        }
    }

    /// Deletes a node and all below it. Objects that are open on it then fail with [`ErrorKind::NotFound`].
    pub fn delete_node(&self, path: &str) -> Result<()> {
        capi::node_delete(&self.0, path)
    }

    /// Moves a node and all below it, creating the groups above `to` as needed.
    pub fn move_node(&self, from: &str, to: &str) -> Result<()> {
        capi::node_move(&self.0, from, to)
    }

    /// Writes consolidated metadata for the group at `path`. Each later flush keeps it fresh.
    pub fn consolidate(&self, path: &str) -> Result<()> {
        capi::node_consolidate(&self.0, path)
    }
}

/// # Raw keys
///
/// A key such as `"temperature/c/0/0"` lies below the level of arrays and groups.
impl Store {
    /// Reads the value of a key. An absent key is [`ErrorKind::NotFound`].
    pub fn get(&self, key: &str) -> Result<Vec<u8>> {
        capi::store_get(&self.0, key)
    }

    /// Replaces the value of a key, atomically.
    pub fn put(&self, key: &str, value: impl AsRef<[u8]>) -> Result<()> {
        capi::store_put(&self.0, key, value.as_ref())
    }

    /// Removes a key. An absent key is no error.
    pub fn erase(&self, key: &str) -> Result<()> {
        capi::store_erase(&self.0, key)
    }

    /// Every key at any depth below `folder`, sorted and in full; `""` is the whole store.
    pub fn keys(&self, folder: &str) -> Result<Vec<String>> {
        capi::store_list(&self.0, folder)
    }
}
