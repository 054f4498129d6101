//! Ownership of the library's handles.

use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use zarr_sys as sys;

use crate::error::{Result, check};

/// A type of handle that its user must release.
pub(crate) trait Resource {
    /// # Safety
    /// `raw` is live, and nothing uses it during or after the call.
    unsafe fn release(raw: *mut Self) -> sys::zarr_status;
}

macro_rules! resources {
    ($($type:ident: |$raw:ident| $release:expr;)*) => {$(
        impl Resource for sys::$type {
            unsafe fn release($raw: *mut Self) -> sys::zarr_status {
                // SAFETY: the caller gives up a live handle, and this is the function for its type.
                unsafe { $release }
            }
        }
    )*};
    ($($type:ident: $free:ident;)*) => {
        resources! { $($type: |raw| { sys::$free(raw); sys::ZARR_OK };)* }
    };
}

resources! {
    zarr_array: |raw| sys::zarr_array_close(raw);
    zarr_dataset: |raw| sys::zarr_dataset_close(raw);
    zarr_group: |raw| sys::zarr_group_close(raw);
    zarr_ragged: |raw| sys::zarr_ragged_close(raw);
    zarr_store: |raw| sys::zarr_store_close(raw);
}

resources! {
    zarr_builder: zarr_builder_free;
    zarr_copy: zarr_copy_free;
    zarr_labels: zarr_labels_free;
    zarr_names: zarr_names_free;
    zarr_options: zarr_options_free;
    zarr_schema: zarr_schema_free;
    zarr_selection: zarr_selection_free;
    zarr_strings: zarr_strings_free;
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
    /// If `make` succeeds, it has stored a handle that the caller owns through its argument.
    pub(crate) unsafe fn new(make: impl FnOnce(*mut *mut T) -> sys::zarr_status) -> Result<Self> {
        let mut raw = ptr::null_mut();
        check(make(&mut raw))?;
        Ok(Self(NonNull::new(raw).expect("a call that succeeds gives a handle")))
    }

    pub(crate) fn raw(&self) -> *mut T {
        self.0.as_ptr()
    }

    /// A builder's step: calls `setter` with the live handle, unless the arguments have failed.
    pub(crate) fn changed<A>(
        self,
        arguments: Result<A>,
        setter: impl FnOnce(*mut T, &A) -> sys::zarr_status,
    ) -> Result<Self> {
        check(setter(self.raw(), &arguments?)).map(|()| self)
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
