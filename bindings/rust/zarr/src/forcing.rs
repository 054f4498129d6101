//! Forcing: a variable that is read at the model's time.

use crate::buffer::{Strides, collect, fill};
use crate::error::check;
use crate::handle::Handle;
use crate::marshal::{ints, size, sizes};
use crate::{Dataset, Labels, Number, Result, capi, sys};

/// How a [`Forcing`] finds the values for a time.
#[derive(Clone, Copy, Debug)]
pub struct ForcingSettings<'a> {
    /// `"linear"`, the default, to interpolate between two steps, or `"nearest"`.
    pub method: &'a str,
    /// For a climatology, the period after which its steps repeat, such as `"year"`.
    pub cycle: Option<&'a str>,
    /// The units of the model's time, if they are not the variable's.
    pub units: Option<&'a str>,
    /// The model's calendar, if it is not the variable's.
    pub calendar: Option<&'a str>,
}

impl Default for ForcingSettings<'_> {
    fn default() -> Self {
        Self { method: "linear", cycle: None, units: None, calendar: None }
    }
}

/// A variable at any time among its steps. Another thread fetches the next step ahead.
///
/// Values are read as `f32` or `f64`. They are unpacked, and NaN where they are missing.
#[derive(Debug)]
pub struct Forcing(Handle<sys::zarr_forcing>);

impl Forcing {
    /// Opens what `labels` select of a variable with a CF time. The dataset may be closed afterwards.
    pub fn open(
        dataset: &Dataset,
        name: &str,
        labels: &Labels,
        settings: ForcingSettings<'_>,
    ) -> Result<Self> {
        let chosen = labels.to_handle()?;
        labels.lay_out(&chosen, None)?;
        let ForcingSettings { method, cycle, units, calendar } = settings;
        capi::forcing_open(&dataset.0, name, &chosen, method, cycle, units, calendar).map(Self)
    }

    /// The shape of what a read gives, which lacks the time.
    pub fn shape(&self) -> Result<Vec<usize>> {
        let (mut rank, mut shape) = (0, [0; sys::ZARR_MAX_RANK as usize]);
        // SAFETY: the handle is live, and there is room for the highest rank.
        check(unsafe { sys::zarr_forcing_shape(self.0.raw(), &mut rank, shape.as_mut_ptr()) })?;
        sizes(&shape[..size(rank)?])
    }

    /// Reads the values at `time`.
    pub fn read<T: Number>(&self, time: f64) -> Result<Vec<T>> {
        // SAFETY: this read takes no strides, so if it succeeds it has written all.
        unsafe { collect(&self.shape()?, |to| capi::forcing_read(&self.0, time, to)) }
    }

    /// Reads the values at `time` into `buffer`.
    pub fn read_into<T: Number>(&self, time: f64, buffer: &mut [T]) -> Result<()> {
        fill(buffer, |to| capi::forcing_read(&self.0, time, to))
    }

    /// As [`read_into`](Self::read_into), for a field with halo cells. The last three arguments are those of
    /// [`Labels::memory_layout`].
    pub fn read_strided<T: Number>(
        &self,
        time: f64,
        buffer: &mut [T],
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<()> {
        let (strides, offset) = Strides { strides: strides.to_vec(), offset }.in_bytes(size_of::<T>())?;
        fill(buffer, |to| capi::forcing_read_strided(&self.0, time, &ints(shape)?, &strides, offset, to))
    }

    /// Waits for the step that is being fetched, and releases the variable.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }
}
