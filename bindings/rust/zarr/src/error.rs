//! Failures.

use std::ffi::CStr;
use std::{fmt, io};

use crate::sys;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its message names the store, the key and the cause.
///
/// ```
/// let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let error = zarr::Array::open(&store, "wind").unwrap_err();
/// assert_eq!(error.kind(), zarr::ErrorKind::NotFound);
/// assert!(error.to_string().contains("wind"));
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// One kind for each thing that a caller might do about a failure.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call is wrong; nothing was changed.
    InvalidArgument,
    /// No such store, node, key, chunk, attribute or label.
    NotFound,
    /// Something is in the way.
    Exists,
    /// The node or attribute is there, but of another kind.
    WrongKind,
    /// The store is not open for writing.
    ReadOnly,
    /// The system refused access.
    Denied,
    /// The store failed; trying again may help.
    Io,
    /// Stored bytes or metadata are damaged.
    Corrupt,
    /// This build or this store cannot do it.
    Unsupported,
    /// A value does not fit the type that it must become.
    OutOfRange,
    /// Past a stated limit, such as the size of a chunk.
    Limit,
    /// Memory ran out.
    NoMemory,
    /// A progress callback asked to stop.
    Cancelled,
    /// A fault in libzarr.
    Internal,
    /// A kind from a library that is newer than this crate. A later crate may give it a name, so match it
    /// only with `_`.
    #[doc(hidden)]
    Uncategorized,
}

impl Error {
    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind {
            ErrorKind::InvalidArgument => io::ErrorKind::InvalidInput,
            ErrorKind::NotFound => io::ErrorKind::NotFound,
            ErrorKind::Exists => io::ErrorKind::AlreadyExists,
            ErrorKind::ReadOnly | ErrorKind::Denied => io::ErrorKind::PermissionDenied,
            ErrorKind::Corrupt => io::ErrorKind::InvalidData,
            ErrorKind::Unsupported => io::ErrorKind::Unsupported,
            ErrorKind::NoMemory => io::ErrorKind::OutOfMemory,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

/// Turns the status of this thread's latest call into a result.
pub(crate) fn check(status: sys::zarr_status) -> Result<()> {
    let kind = match status {
        sys::ZARR_OK => return Ok(()),
        sys::ZARR_INVALID_ARGUMENT => ErrorKind::InvalidArgument,
        sys::ZARR_NOT_FOUND => ErrorKind::NotFound,
        sys::ZARR_EXISTS => ErrorKind::Exists,
        sys::ZARR_WRONG_KIND => ErrorKind::WrongKind,
        sys::ZARR_READ_ONLY => ErrorKind::ReadOnly,
        sys::ZARR_DENIED => ErrorKind::Denied,
        sys::ZARR_IO => ErrorKind::Io,
        sys::ZARR_CORRUPT => ErrorKind::Corrupt,
        sys::ZARR_UNSUPPORTED => ErrorKind::Unsupported,
        sys::ZARR_OUT_OF_RANGE => ErrorKind::OutOfRange,
        sys::ZARR_LIMIT => ErrorKind::Limit,
        sys::ZARR_NO_MEMORY => ErrorKind::NoMemory,
        sys::ZARR_CANCELLED => ErrorKind::Cancelled,
        sys::ZARR_INTERNAL => ErrorKind::Internal,
        _ => ErrorKind::Uncategorized,
    };
    // SAFETY: the text is never NULL, and stays until this thread's next failure, after it is copied.
    let message = unsafe { CStr::from_ptr(sys::zarr_last_error()) };
    Err(Error::new(kind, message.to_string_lossy()))
}
