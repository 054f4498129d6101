//! Selecting from a dataset by the values of its coordinates.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::buffer::Strides;
use crate::error::check;
use crate::handle::Handle;
use crate::marshal::{c_text, int, ints, require_same_rank, span};
use crate::values::{Label, List};
use crate::{Result, Scalar, Values, capi, sys};

/// The library's form of [`Labels`].
pub(crate) type Chosen = Handle<sys::zarr_labels>;

/// One choice for each dimension that is named; the others are taken whole. Each stays an axis.
///
/// It is checked when used, and serves any number of calls and variables: a dimension that a variable lacks
/// is ignored. Naming a dimension again replaces its choice.
///
/// ```
/// let winter_tropics = zarr::Labels::all()
///     .between_text("time", "2000-12", "2001-02")
///     .between("lat", -23.5, 23.5)
///     .nearest("lon", [10.0, 190.0], 1.0)
///     .at("member", "control");
/// ```
#[derive(Debug)]
#[must_use]
pub struct Labels {
    choices: Result<Chosen>,
    /// Kept here since the library cannot take one back when the dimension is named again.
    tolerances: BTreeMap<String, Result<Label>>,
    /// Kept here since the size of an element is not yet known.
    layout: Option<(Vec<usize>, Strides)>,
}

impl Labels {
    /// Selects everything.
    pub fn all() -> Self {
        Self { choices: capi::labels_new(), tolerances: BTreeMap::new(), layout: None }
    }

    /// Selects one label or a list of them, in that order: numbers, strings, durations, or dates such as
    /// `"2000-01-31 12:00"` on a CF time. A label that is not there is an error.
    pub fn at(self, dimension: &str, labels: impl Values) -> Self {
        self.choose(dimension, |chosen| match labels.list() {
            List::Numbers(numbers) => capi::labels_set_numbers(chosen, dimension, numbers),
            List::Texts(texts) => capi::labels_set_strings(chosen, dimension, &texts),
        })
    }

    /// As [`at`](Self::at), but each finds the nearest label within `tolerance`: a duration, or a number in
    /// the coordinate's units, which may be infinite.
    pub fn nearest(self, dimension: &str, labels: impl Values, tolerance: impl Scalar) -> Self {
        let mut chosen = self.at(dimension, labels);
        chosen.tolerances.insert(dimension.to_owned(), Label::new(&tolerance));
        chosen
    }

    /// Selects all labels from `first` to `last`, both included, in that direction whichever way the axis
    /// runs. The ends need not be labels, and may be infinite.
    pub fn between(self, dimension: &str, first: impl Scalar, last: impl Scalar) -> Self {
        self.choose(dimension, |chosen| {
            let (name, first, last) = (c_text(dimension)?, Label::new(&first)?, Label::new(&last)?);
            // SAFETY: the handle, the name and both ends outlive the call.
            check(unsafe {
                sys::zarr_labels_set_between(
                    chosen.raw(),
                    name.as_ptr(),
                    first.code(),
                    first.data(),
                    last.code(),
                    last.data(),
                )
            })
        })
    }

    /// As [`between`](Self::between), for strings, or for dates, where `"2000-02"` stands for that whole
    /// month. `None` leaves an end open.
    pub fn between_text<'a>(
        self,
        dimension: &str,
        first: impl Into<Option<&'a str>>,
        last: impl Into<Option<&'a str>>,
    ) -> Self {
        let (first, last) = (first.into(), last.into());
        self.choose(dimension, |chosen| capi::labels_set_string_range(chosen, dimension, first, last))
    }

    /// Selects one position.
    pub fn position(self, dimension: &str, position: usize) -> Self {
        self.stepped(dimension, position, 1, 1)
    }

    /// Selects a range of positions.
    pub fn positions(self, dimension: &str, range: Range<usize>) -> Self {
        match span(range, 0) {
            Ok(range) => self.stepped(dimension, range.start, range.len(), 1),
            Err(error) => self.change(|_| Err(error)),
        }
    }

    /// Selects the `count` positions `start`, `start + step`, and so on. `step` may be negative.
    pub fn stepped(self, dimension: &str, start: usize, count: usize, step: isize) -> Self {
        self.choose(dimension, |chosen| {
            capi::labels_set_positions(chosen, dimension, int(start)?, int(count)?, step as i64)
        })
    }

    /// Moves values as they are stored: not packed, and not masked.
    pub fn raw(self) -> Self {
        self.change(|chosen| capi::labels_set_raw(chosen, 1))
    }

    /// Describes the caller's buffer, for a field with halo cells, and to have its shape checked. `shape` is
    /// that of the selection, apart from axes of length 1. The rest is as for
    /// [`Selection::memory_strides`](crate::Selection::memory_strides).
    pub fn memory_layout(mut self, shape: &[usize], strides: &[isize], offset: usize) -> Self {
        self.layout = Some((shape.to_vec(), Strides { strides: strides.to_vec(), offset }));
        self
    }

    /// The library's form of the choices, without the memory layout.
    pub(crate) fn to_handle(&self) -> Result<Chosen> {
        let handle = self.copy_choices()?;
        for (dimension, tolerance) in &self.tolerances {
            let (name, most) = (c_text(dimension)?, tolerance.as_ref().map_err(Clone::clone)?);
            // SAFETY: the handle, the name and the tolerance outlive the call.
            check(unsafe {
                sys::zarr_labels_set_tolerance(handle.raw(), name.as_ptr(), most.code(), most.data())
            })?;
        }
        Ok(handle)
    }

    /// Adds any memory layout to `handle`, for elements of `element_bytes`. Without that it is refused.
    pub(crate) fn lay_out(&self, handle: &Chosen, element_bytes: Option<usize>) -> Result<()> {
        let Some((shape, strides)) = &self.layout else { return Ok(()) };
        require_same_rank("shape and strides", shape.len(), strides.strides.len())?;
        let (strides, offset) = strides.in_bytes(element_bytes.ok_or_else(Strides::refusal)?)?;
        capi::labels_set_memory_layout(handle, &ints(shape)?, &strides, offset)
    }

    fn copy_choices(&self) -> Result<Chosen> {
        capi::labels_copy(self.choices.as_ref().map_err(Clone::clone)?)
    }

    /// Replaces the choice along `dimension`, and with it any tolerance.
    fn choose(mut self, dimension: &str, setter: impl FnOnce(&Chosen) -> Result<()>) -> Self {
        self.tolerances.remove(dimension);
        self.change(setter)
    }

    /// Calls `setter`, unless something has failed.
    fn change(self, setter: impl FnOnce(&Chosen) -> Result<()>) -> Self {
        Self { choices: self.choices.and_then(|handle| handle.changed(setter)), ..self }
    }
}

impl Clone for Labels {
    fn clone(&self) -> Self {
        Self {
            choices: self.copy_choices(),
            tolerances: self.tolerances.clone(),
            layout: self.layout.clone(),
        }
    }
}

impl Default for Labels {
    fn default() -> Self {
        Self::all()
    }
}
