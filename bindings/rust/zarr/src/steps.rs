//! Time stepping: begin a step, write it, and commit.

use std::ptr;

use zarr_sys as sys;

use crate::dataset::Dataset;
use crate::error::{Result, check};
use crate::marshal::{c_text, get, int, size};
use crate::values::{List, Scalar};

/// # Steps
///
/// Readers see committed steps only, and a killed writer loses none of them.
impl Dataset {
    /// The number of committed steps, which is where a resumed run goes on.
    pub fn steps(&self) -> Result<usize> {
        // SAFETY: the handle and `out` outlive the call.
        size(get(|out| unsafe { sys::zarr_dataset_steps(self.raw(), out) })?)
    }

    /// Chooses the dimension that grows, in a dataset from elsewhere where that is not its time.
    pub fn set_growing(&self, dimension: &str) -> Result<()> {
        let dimension = c_text(dimension)?;
        // SAFETY: the handle and the name outlive the call.
        check(unsafe { sys::zarr_dataset_set_growing(self.raw(), dimension.as_ptr()) })
    }

    /// Begins a step at a time, a date such as `"2000-01-31 12:00"`, or another label. A variable that is not
    /// written before the commit holds its fill value there.
    pub fn begin_step(&self, label: impl Scalar) -> Result<()> {
        self.begin_steps(&[label])
    }

    /// Begins one step for each label. They are then written together.
    pub fn begin_steps<T: Scalar>(&self, labels: &[T]) -> Result<()> {
        let list = T::list_of(labels)?;
        // SAFETY: the handle is live, and the list comes with its length.
        check(unsafe {
            match &list {
                List::Numbers(n) => sys::zarr_dataset_begin_steps(self.raw(), n.count, n.code, n.data),
                List::Texts(t) => sys::zarr_dataset_begin_steps_strings(self.raw(), t.len(), t.as_ptr()),
            }
        })
    }

    /// Begins `count` steps along a dimension that has no coordinate.
    pub fn begin_unlabelled_steps(&self, count: usize) -> Result<()> {
        // SAFETY: the handle is live, and the labels may be NULL.
        check(unsafe { sys::zarr_dataset_begin_steps(self.raw(), count, sys::ZARR_STORED, ptr::null()) })
    }

    /// Shows the open steps, and changed attributes, to readers. After a failure it may be tried again.
    pub fn commit(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_dataset_commit(self.raw()) })
    }

    /// Keeps the first `steps` committed steps and drops all others, to go on from an earlier restart.
    pub fn truncate(&self, steps: usize) -> Result<()> {
        let steps = int(steps)?;
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_dataset_truncate(self.raw(), steps) })
    }

    /// Appends and commits the steps of a dataset with the same variables and other coordinates.
    pub fn append(&self, source: &Dataset) -> Result<()> {
        // SAFETY: both handles are live.
        check(unsafe { sys::zarr_dataset_append(self.raw(), source.raw()) })
    }
}
