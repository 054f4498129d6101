//! Time stepping: begin a step, write it, and commit.

use std::ptr;

use crate::error::check;
use crate::marshal::{int, size};
use crate::values::{Label, List};
use crate::{Dataset, Result, Scalar, capi, sys};

/// # Steps
///
/// Readers see committed steps only, and a killed writer loses none of them.
impl Dataset {
    /// The number of committed steps, which is where a resumed run goes on.
    pub fn steps(&self) -> Result<usize> {
        size(capi::dataset_steps(&self.0)?)
    }

    /// The committed steps that a crash of the node has taken, and that `steps` no longer counts.
    pub fn lost_steps(&self) -> Result<usize> {
        size(capi::dataset_lost_steps(&self.0)?)
    }

    /// Chooses the dimension that grows, in a dataset from elsewhere where that is not its time.
    pub fn set_growing(&self, dimension: &str) -> Result<()> {
        capi::dataset_set_growing(&self.0, dimension)
    }

    /// Begins a step at a time, a date such as `"2000-01-31 12:00"`, or another label. What is not written
    /// before the commit holds the variable's missing value, or without one its fill value.
    pub fn begin_step(&self, label: impl Scalar) -> Result<()> {
        self.begin_steps(&[label])
    }

    /// Begins one step for each label. They are then written together.
    pub fn begin_steps<T: Scalar>(&self, labels: &[T]) -> Result<()> {
        match T::list_of(labels) {
            List::Numbers(numbers) => capi::dataset_begin_steps(&self.0, numbers),
            List::Texts(texts) => capi::dataset_begin_steps_strings(&self.0, &texts),
        }
    }

    /// Begins `count` steps along a dimension that has no coordinate.
    pub fn begin_unlabelled_steps(&self, count: usize) -> Result<()> {
        // SAFETY: the handle is live, and the labels may be NULL.
        check(unsafe { sys::zarr_dataset_begin_steps(self.0.raw(), count, sys::ZARR_STORED, ptr::null()) })
    }

    /// Shows the open steps, and changed attributes, to readers. After a failure it may be tried again.
    pub fn commit(&self) -> Result<()> {
        capi::dataset_commit(&self.0)
    }

    /// Keeps the first `steps` committed steps and drops all others, to go on from an earlier restart.
    pub fn truncate(&self, steps: usize) -> Result<()> {
        capi::dataset_truncate(&self.0, int(steps)?)
    }

    /// Keeps the steps that had ended by a date, a duration, or a time in the units of their coordinate.
    pub fn truncate_after(&self, time: impl Scalar) -> Result<()> {
        let time = Label::new(&time)?;
        // SAFETY: the handle and the time outlive the call.
        check(unsafe { sys::zarr_dataset_truncate_after_label(self.0.raw(), time.code(), time.data()) })
    }

    /// Appends and commits the steps of a dataset with the same variables and other coordinates.
    pub fn append(&self, source: &Dataset) -> Result<()> {
        capi::dataset_append(&self.0, &source.0)
    }
}
