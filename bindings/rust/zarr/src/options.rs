//! Settings for opening a store.

use std::fmt;

use crate::handle::Handle;
use crate::{Result, capi, sys};

/// Settings for [`Store::open_with`](crate::Store::open_with), which checks them.
///
/// The keys are those of `<zarr/options.h>`, such as `threads`, `cache_bytes`, `write_buffer_bytes`, `fsync`
/// and `endpoint`. The environment variable `ZARR_OPTIONS` changes their defaults.
///
/// ```
/// let options = zarr::Options::new().set("threads", 4).set("cache_bytes", "64M").set("fsync", true);
/// let store = zarr::Store::open_with("memory://", zarr::Mode::Replace, &options)?;
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Options(Vec<(String, String)>);

impl Options {
    /// No settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one option. Sizes may end in K, M, G or T.
    pub fn set(mut self, key: &str, value: impl fmt::Display) -> Self {
        self.0.push((key.to_owned(), value.to_string()));
        self
    }

    pub(crate) fn to_handle(&self) -> Result<Handle<sys::zarr_options>> {
        let handle = capi::options_new()?;
        for (key, value) in &self.0 {
            capi::options_set(&handle, key, value)?;
        }
        Ok(handle)
    }
}

/// Shows only the keys, since a value may be a credential.
impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Options").field(&self.0.iter().map(|(key, _)| key).collect::<Vec<_>>()).finish()
    }
}
