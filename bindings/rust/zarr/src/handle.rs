//! Ownership of the library's handles.

use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use crate::error::check;
use crate::{Result, sys};

/// A type of handle that its user must release.
pub(crate) trait Resource {
    /// # Safety
    /// `raw` is live, and nothing uses it during or after the call.
    unsafe fn release(raw: *mut Self) -> sys::zarr_status;
}

/// A handle that is live for as long as this value is.
pub(crate) struct Handle<T: Resource>(NonNull<T>);

// SAFETY: the library ties no handle to the thread that made it.
unsafe impl<T: Resource> Send for Handle<T> {}
// SAFETY: any number of threads may use a handle at once. Only its release must be alone, and that takes
// the value or `&mut`.
unsafe impl<T: Resource> Sync for Handle<T> {}

impl<T: Resource> Handle<T> {
    /// # Safety
    /// `raw` is a handle that the library has just given to the caller to release.
    pub(crate) unsafe fn take(raw: *mut T) -> Self {
        Self(NonNull::new(raw).expect("a call that succeeds gives a handle"))
    }

    pub(crate) fn raw(&self) -> *mut T {
        self.0.as_ptr()
    }

    /// A builder's step: gives the handle back if `setter` succeeds.
    pub(crate) fn changed(self, setter: impl FnOnce(&Self) -> Result<()>) -> Result<Self> {
        setter(&self).map(|()| self)
    }

    pub(crate) fn close(self) -> Result<()> {
        let this = ManuallyDrop::new(self);
        // SAFETY: the handle is live and ours, and `drop` will not release it again.
        check(unsafe { T::release(this.raw()) })
    }
}

impl<T: Resource> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and nothing borrows it any longer.
        unsafe { T::release(self.raw()) };
    }
}

impl<T: Resource> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
