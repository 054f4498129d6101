//! Calling a closure from the library, without letting a panic unwind through C.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, ptr};

use crate::error::check;
use crate::handle::{Handle, Resource};
use crate::{Result, sys};

type Report<'a> = dyn FnMut(u64, u64) -> ControlFlow<()> + Send + 'a;

/// The function that gives a type of handle its callback.
type Setter<H> = unsafe extern "C" fn(
    *mut H,
    sys::zarr_progress_fn,
    *mut c_void,
    sys::zarr_destroy_fn,
) -> sys::zarr_status;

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

    /// Runs `body` with reports from `handle`. A panic in one cancels the call, and then goes on.
    pub(crate) fn during<H: Resource, T>(
        &self,
        handle: Handle<H>,
        set_progress: Setter<H>,
        body: impl FnOnce(&Handle<H>) -> Result<T>,
    ) -> Result<T> {
        let call = Call { progress: self.clone(), panic: Cell::new(None) };
        let user = ptr::from_ref(&call).cast_mut().cast();
        // SAFETY: the handle is live, and only `body` can still use it, which `call` outlives.
        check(unsafe { set_progress(handle.raw(), Some(report), user, None) })?;
        let result = body(&handle);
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
