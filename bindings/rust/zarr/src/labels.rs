//! Selecting from a dataset by the values of its coordinates.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::ops::Range;

use zarr_sys as sys;

use crate::buffer::Strides;
use crate::error::{Result, check};
use crate::handle::Handle;
use crate::marshal::{Axes, c_text, c_text_or_none, int, or_null, require_same_rank, span};
use crate::values::{List, Values};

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
    choices: Result<Handle<sys::zarr_labels>>,
    /// Kept here since the library cannot take one back when the dimension is named again.
    tolerances: BTreeMap<String, f64>,
    /// Kept here since the size of an element is not yet known.
    layout: Option<(Vec<usize>, Strides)>,
}

impl Labels {
    /// Selects everything.
    pub fn all() -> Self {
        // SAFETY: the call gives a handle that is ours.
        let choices = unsafe { Handle::new(|out| sys::zarr_labels_new(out)) };
        Self { choices, tolerances: BTreeMap::new(), layout: None }
    }

    /// Selects one label or a list of them, in that order: numbers, strings, or dates such as
    /// `"2000-01-31 12:00"` on a CF time. A label that is not there is an error.
    pub fn at(self, dimension: &str, labels: impl Values) -> Self {
        // SAFETY: the handle and the name outlive the call, and the list comes with its length.
        self.choose(dimension, labels.list(), |raw, name, list| unsafe {
            match list {
                List::Numbers(n) => sys::zarr_labels_set_numbers(raw, name, n.count, n.code, n.data),
                List::Texts(t) => sys::zarr_labels_set_strings(raw, name, t.len(), t.as_ptr()),
            }
        })
    }

    /// As [`at`](Self::at), but each number or date finds the nearest label within `tolerance`, which is in
    /// the coordinate's units and may be infinite.
    pub fn nearest(self, dimension: &str, labels: impl Values, tolerance: f64) -> Self {
        let mut chosen = self.at(dimension, labels);
        chosen.tolerances.insert(dimension.to_owned(), tolerance);
        chosen
    }

    /// Selects all labels from `first` to `last`, both included, in that direction whichever way the axis
    /// runs. The ends need not be labels, and may be infinite.
    pub fn between(self, dimension: &str, first: f64, last: f64) -> Self {
        // SAFETY: the handle and the name outlive the call.
        self.choose(dimension, Ok(()), |raw, name, ()| unsafe {
            sys::zarr_labels_set_range(raw, name, first, last)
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
        let ends = c_text_or_none(first.into()).and_then(|first| Ok((first, c_text_or_none(last.into())?)));
        // SAFETY: the handle and the strings outlive the call, and an end may be NULL.
        self.choose(dimension, ends, |raw, name, (first, last)| unsafe {
            sys::zarr_labels_set_string_range(raw, name, or_null(first), or_null(last))
        })
    }

    /// Selects one position.
    pub fn position(self, dimension: &str, position: usize) -> Self {
        self.stepped(dimension, position, 1, 1)
    }

    /// Selects a range of positions.
    pub fn positions(self, dimension: &str, range: Range<usize>) -> Self {
        match span(range, 0) {
            Ok(range) => self.stepped(dimension, range.start, range.len(), 1),
            Err(error) => Self { choices: self.choices.and(Err(error)), ..self },
        }
    }

    /// Selects the `count` positions `start`, `start + step`, and so on. `step` may be negative.
    pub fn stepped(self, dimension: &str, start: usize, count: usize, step: isize) -> Self {
        let arguments = int(start).and_then(|start| Ok((start, int(count)?)));
        // SAFETY: the handle and the name outlive the call.
        self.choose(dimension, arguments, |raw, name, &(start, count)| unsafe {
            sys::zarr_labels_set_positions(raw, name, start, count, step as i64)
        })
    }

    /// Moves values as they are stored: not packed, and not masked.
    pub fn raw(self) -> Self {
        let choices = self.choices.and_then(|handle| {
            // SAFETY: the handle is live.
            check(unsafe { sys::zarr_labels_set_raw(handle.raw(), 1) }).map(|()| handle)
        });
        Self { choices, ..self }
    }

    /// Describes the caller's buffer, for a field with halo cells, and to have its shape checked. `shape` is
    /// that of the selection, apart from axes of length 1. The rest is as for
    /// [`Selection::memory_strides`](crate::Selection::memory_strides).
    pub fn memory_layout(mut self, shape: &[usize], strides: &[isize], offset: usize) -> Self {
        self.layout = Some((shape.to_vec(), Strides { strides: strides.to_vec(), offset }));
        self
    }

    /// The library's form of the choices, without the memory layout.
    pub(crate) fn to_handle(&self) -> Result<Handle<sys::zarr_labels>> {
        let handle = self.copy_choices()?;
        for (dimension, &tolerance) in &self.tolerances {
            let name = c_text(dimension)?;
            // SAFETY: the handle and the name outlive the call.
            check(unsafe { sys::zarr_labels_set_nearest(handle.raw(), name.as_ptr(), tolerance) })?;
        }
        Ok(handle)
    }

    /// Adds any memory layout to `handle`, for elements of `element_bytes`. Without that it is refused.
    pub(crate) fn lay_out(
        &self,
        handle: &Handle<sys::zarr_labels>,
        element_bytes: Option<usize>,
    ) -> Result<()> {
        let Some((shape, strides)) = &self.layout else { return Ok(()) };
        require_same_rank("shape and strides", shape.len(), strides.strides.len())?;
        let (strides, offset) = strides.in_bytes(element_bytes.ok_or_else(Strides::refusal)?)?;
        let shape = Axes::new(shape)?;
        // SAFETY: the handle is live, and both lists have the rank.
        check(unsafe {
            sys::zarr_labels_set_memory_layout(
                handle.raw(),
                shape.rank(),
                shape.as_ptr(),
                strides.as_ptr(),
                offset,
            )
        })
    }

    fn copy_choices(&self) -> Result<Handle<sys::zarr_labels>> {
        let choices = self.choices.as_ref().map_err(Clone::clone)?;
        // SAFETY: the handle is live, and the call gives another that is ours.
        unsafe { Handle::new(|out| sys::zarr_labels_copy(choices.raw(), out)) }
    }

    /// Calls `setter` with the live handle and the dimension's name, unless something has failed.
    fn choose<A>(
        mut self,
        dimension: &str,
        arguments: Result<A>,
        setter: impl FnOnce(*mut sys::zarr_labels, *const c_char, &A) -> sys::zarr_status,
    ) -> Self {
        self.tolerances.remove(dimension);
        let choices = self.choices.and_then(|handle| {
            let name = c_text(dimension)?;
            check(setter(handle.raw(), name.as_ptr(), &arguments?)).map(|()| handle)
        });
        Self { choices, ..self }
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
