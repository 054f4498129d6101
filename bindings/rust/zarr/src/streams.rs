//! Time statistics: the model samples its fields, and streams store their means, extremes and sums.

use crate::buffer::{Source, Strides};
use crate::marshal::{int, ints};
use crate::{Dataset, Number, Result, capi};

/// # Time statistics
///
/// These need a dataset that was made from a [`Schema`](crate::Schema) with streams. Times are in its units.
impl Dataset {
    /// Begins the model's step at `time`, and stores each period that has ended by then. The first call starts
    /// the run, or resumes it from the checkpoint that was made just before `time`.
    pub fn advance(&self, time: f64) -> Result<()> {
        self.advance_with_step(time, 0.0)
    }

    /// As [`advance`](Self::advance), with the length of the step that begins, for when steps are uneven.
    pub fn advance_with_step(&self, time: f64, step: f64) -> Result<()> {
        capi::dataset_advance(&self.0, time, step)
    }

    /// Gives a field's values in this step to its statistics. Those that are NaN or missing are skipped.
    pub fn sample<T: Number>(&self, field: &str, values: &[T]) -> Result<()> {
        capi::dataset_sample(&self.0, field, Source::new(values))
    }

    /// As [`sample`](Self::sample), for a field with halo cells. The last three arguments are those of
    /// [`Labels::memory_layout`](crate::Labels::memory_layout).
    pub fn sample_strided<T: Number>(
        &self,
        field: &str,
        values: &[T],
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<()> {
        let (strides, offset) = Strides { strides: strides.to_vec(), offset }.in_bytes(size_of::<T>())?;
        capi::dataset_sample_strided(&self.0, field, &ints(shape)?, &strides, offset, Source::new(values))
    }

    /// Stores the sums of the unfinished periods, so that a run can resume with the next step. Call it before the
    /// model writes its own restart file. With `keep`, only so many of the latest checkpoints stay.
    pub fn checkpoint(&self, keep: Option<usize>) -> Result<()> {
        capi::dataset_checkpoint(&self.0, int(keep.unwrap_or(0))?)
    }

    /// The dates at which a run can resume, from the earliest.
    pub fn checkpoints(&self) -> Result<Vec<String>> {
        capi::dataset_checkpoints(&self.0)
    }

    /// Ends a run for good, and stores the unfinished periods with bounds that cover what was sampled.
    pub fn end_periods(&self) -> Result<()> {
        capi::dataset_end_periods(&self.0)
    }
}
