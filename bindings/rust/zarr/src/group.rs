//! Groups: nodes that hold other nodes.

use crate::handle::Handle;
use crate::{Attributes, Error, ErrorKind, Result, Store, capi, sys};

/// A version of the Zarr format. Unless told, a new node has that of the groups above it, or else 3.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Format {
    /// Zarr v2.
    V2,
    /// Zarr v3.
    V3,
}

const INHERITED: i32 = 0;

impl Format {
    pub(crate) fn code(self) -> i32 {
        match self {
            Self::V2 => 2,
            Self::V3 => 3,
        }
    }

    pub(crate) fn from_code(code: i32) -> Result<Self> {
        match code {
            2 => Ok(Self::V2),
            3 => Ok(Self::V3),
            _ => {
                Err(Error::new(ErrorKind::Unsupported, format!("format {code} is newer than the crate zarr")))
            }
        }
    }
}

/// A node that holds other nodes.
///
/// ```
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// zarr::Group::create(&store, "ocean/deep")?;
/// let root = zarr::Group::open(&store, "")?;
/// assert_eq!(root.members()?, ["ocean"]);
/// assert_eq!(root.walk()?, ["ocean", "ocean/deep"]);
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Debug)]
pub struct Group(Handle<sys::zarr_group>);

impl Group {
    /// Opens a group.
    pub fn open(store: &Store, path: &str) -> Result<Self> {
        capi::group_open(&store.0, path).map(Self)
    }

    /// Creates a group, and the groups above it as needed.
    pub fn create(store: &Store, path: &str) -> Result<Self> {
        capi::group_create(&store.0, path, INHERITED).map(Self)
    }

    /// As [`create`](Self::create), in a format that must be that of any groups above.
    pub fn create_with_format(store: &Store, path: &str, format: Format) -> Result<Self> {
        capi::group_create(&store.0, path, format.code()).map(Self)
    }

    /// Opens the group if it exists, and otherwise creates it. Many processes may do so at once.
    pub fn open_or_create(store: &Store, path: &str) -> Result<Self> {
        capi::group_open_or_create(&store.0, path, INHERITED).map(Self)
    }

    /// As [`open_or_create`](Self::open_or_create), with the format for a new group.
    pub fn open_or_create_with_format(store: &Store, path: &str, format: Format) -> Result<Self> {
        capi::group_open_or_create(&store.0, path, format.code()).map(Self)
    }

    /// Opens a group from its format and its attributes as JSON, without reading the store.
    pub fn open_metadata(store: &Store, path: &str, format: Format, attrs: Option<&str>) -> Result<Self> {
        capi::group_open_metadata(&store.0, path, format.code(), attrs).map(Self)
    }

    /// The names of the members, sorted.
    pub fn members(&self) -> Result<Vec<String>> {
        capi::group_list(&self.0)
    }

    /// The nodes at any depth, as paths from this group, each before its members.
    pub fn walk(&self) -> Result<Vec<String>> {
        capi::group_walk(&self.0)
    }

    /// The group's format.
    pub fn format(&self) -> Result<Format> {
        Format::from_code(capi::group_format(&self.0)?)
    }

    /// The group's attributes.
    pub fn attrs(&self) -> Attributes<'_> {
        // SAFETY: the group owns them, and stays borrowed while they are in use.
        unsafe { Attributes::new(sys::zarr_group_attrs(self.0.raw())) }
    }

    /// Reads the metadata again, to see what another process changed.
    pub fn refresh(&self) -> Result<()> {
        capi::group_refresh(&self.0)
    }

    /// Closes the group. As the last object of its store it flushes the store and reports the result.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }
}
