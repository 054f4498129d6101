//! What the loaded library is, and what it can do.

use std::ffi::CStr;

use crate::{Result, capi, sys};

/// The version of the loaded library, such as `"0.1.0"`.
pub fn version() -> &'static str {
    // SAFETY: the text is a constant of the library, which is never unloaded.
    unsafe { CStr::from_ptr(sys::zarr_version()) }.to_str().expect("a version is ASCII")
}

/// The codecs of this build, sorted, by their names in format 3.
///
/// ```
/// assert!(zarr::codecs()?.iter().any(|name| name == "zstd"));
/// # Ok::<(), zarr::Error>(())
/// ```
pub fn codecs() -> Result<Vec<String>> {
    capi::features_codecs()
}

/// The kinds of store in this build, sorted: `"file"`, `"memory"`, `"zip"`, and remote ones like `"s3"`.
pub fn stores() -> Result<Vec<String>> {
    capi::features_stores()
}
