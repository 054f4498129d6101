//! Calling a closure from the library, without letting a panic unwind through C.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, ptr};

use zarr_sys as sys;

use crate::error::{Result, check};
use crate::handle::Handle;

type Report<'a> = dyn FnMut(u64, u64) -> ControlFlow<()> + Send + 'a;

#[derive(Clone)]
pub(crate) struct Progress<'a>(Arc<Mutex<Report<'a>>>);

/// The state of one call into the library.
struct Call<'a> {
    progress: Progress<'a>,
    panic: Cell<Option<Box<dyn Any + Send>>>,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(report: impl FnMut(u64, u64) -> ControlFlow<()> + Send + 'a) -> Self {
        Self(Arc::new(Mutex::new(report)))
    }

    /// Runs `body` with reports from `selection`. A panic in one cancels the call, and then goes on.
    pub(crate) fn during<T>(
        &self,
        selection: Handle<sys::zarr_selection>,
        body: impl FnOnce(&Handle<sys::zarr_selection>) -> Result<T>,
    ) -> Result<T> {
        let call = Call { progress: self.clone(), panic: Cell::new(None) };
        let user = ptr::from_ref(&call).cast_mut().cast();
        // SAFETY: the handle is live, and only `body` can still use it, which `call` outlives.
        check(unsafe { sys::zarr_selection_set_progress(selection.raw(), Some(report), user, None) })?;
        let result = body(&selection);
        match call.panic.take() {
            Some(payload) => panic::resume_unwind(payload),
            None => result,
        }
    }
}

unsafe extern "C" fn report(
    user: *mut c_void,
    done: i64,
    total: i64,
    _: *mut sys::zarr_call,
) -> sys::zarr_status {
    // SAFETY: `user` is the `Call` on the stack of `during`, and reports come on that same thread.
    let call = unsafe { &*user.cast::<Call<'_>>() };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut report = call.progress.0.lock().unwrap_or_else(PoisonError::into_inner);
        report(done.unsigned_abs(), total.unsigned_abs())
    }));
    match outcome {
        Ok(ControlFlow::Continue(())) => return sys::ZARR_OK,
        Ok(ControlFlow::Break(())) => {}
        Err(payload) => call.panic.set(Some(payload)),
    }
    sys::ZARR_CANCELLED
}

impl fmt::Debug for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
