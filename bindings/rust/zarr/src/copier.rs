//! Copying an array or a hierarchy.

use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::ops::{ControlFlow, RangeBounds};
use std::path::Path;

use zarr_sys as sys;

use crate::builder::WHOLE;
use crate::error::{Result, check};
use crate::group::Format;
use crate::handle::Handle;
use crate::marshal::{Axes, block_length, c_path, c_text, get_text, int, require_same_rank, span};
use crate::options::Options;
use crate::progress::Progress;
use crate::store::{Mode, Store};

/// What a copy does about a node that is in its way.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum IfExists {
    /// Fail with [`ErrorKind::Exists`](crate::ErrorKind::Exists), and change nothing.
    #[default]
    Fail,
    /// Keep the old node until the new one is whole.
    Replace,
    /// Leave the nodes that are there alone, and copy the others.
    Skip,
}

/// The description of a copy, perhaps into other chunks, codecs or another format.
///
/// What is not set stays as it is, and the first bad setting is reported by [`plan`](Self::plan) or
/// [`run`](Self::run). It keeps its stores alive. The lifetime is that of what a progress callback borrows.
#[derive(Debug)]
#[must_use]
pub struct Copier<'a> {
    handle: Result<Handle<sys::zarr_copy>>,
    progress: Option<Progress<'a>>,
}

impl<'a> Copier<'a> {
    /// Starts a copy of the node at `path` and all below it.
    pub fn new(source: &Store, path: &str) -> Self {
        // SAFETY: the store and the string outlive the call, which gives a handle that is ours.
        let handle = c_text(path).and_then(|path| unsafe {
            Handle::new(|out| sys::zarr_copy_new(source.raw(), path.as_ptr(), out))
        });
        Self { handle, progress: None }
    }

    /// As [`new`](Self::new), from the store at `location`.
    pub fn from_url(location: impl AsRef<Path>, path: &str) -> Self {
        match Store::open(location, Mode::Read) {
            Ok(source) => Self::new(&source, path),
            Err(error) => Self { handle: Err(error), progress: None },
        }
    }

    /// Puts the copy at `path` in an open store.
    pub fn to(self, target: &Store, path: &str) -> Self {
        // SAFETY: the handle, the store and the string outlive the call.
        self.change(c_text(path), |raw, path| unsafe {
            sys::zarr_copy_set_target(raw, target.raw(), path.as_ptr())
        })
    }

    /// Puts the copy at `path` in the store at `location`, which is created only once the copy is checked.
    pub fn to_url(self, location: impl AsRef<Path>, path: &str) -> Self {
        self.to_url_with(location, path, &Options::new())
    }

    /// As [`to_url`](Self::to_url), with settings for that store.
    pub fn to_url_with(self, location: impl AsRef<Path>, path: &str, options: &Options) -> Self {
        let arguments =
            c_path(location.as_ref()).and_then(|url| Ok((url, options.to_handle()?, c_text(path)?)));
        // SAFETY: the handle, the options and both strings outlive the call.
        self.change(arguments, |raw, (url, options, path)| unsafe {
            sys::zarr_copy_set_target_url(raw, url.as_ptr(), options.raw(), path.as_ptr())
        })
    }

    /// Sets the length of the chunks along a dimension, in every array that has it. It may be [`WHOLE`].
    pub fn chunk(self, dimension: &str, length: usize) -> Self {
        // SAFETY: the handle and the string outlive the call.
        self.change(named(dimension, block_length(length)), |raw, (name, length)| unsafe {
            sys::zarr_copy_set_dimension_chunk(raw, name.as_ptr(), *length)
        })
    }

    /// As [`chunk`](Self::chunk), for the shards.
    pub fn shard(self, dimension: &str, length: usize) -> Self {
        // SAFETY: the handle and the string outlive the call.
        self.change(named(dimension, block_length(length)), |raw, (name, length)| unsafe {
            sys::zarr_copy_set_dimension_shard(raw, name.as_ptr(), *length)
        })
    }

    /// Copies only these positions along a dimension.
    pub fn range(self, dimension: &str, range: impl RangeBounds<usize>) -> Self {
        let ends = span(range, WHOLE).and_then(|range| Ok((int(range.start)?, stop(range.end)?)));
        // SAFETY: the handle and the string outlive the call.
        self.change(named(dimension, ends), |raw, (name, (start, stop))| unsafe {
            sys::zarr_copy_set_dimension_region(raw, name.as_ptr(), *start, *stop)
        })
    }

    /// Sets the chunks of every array with this many axes. A length by name wins.
    pub fn chunks(self, shape: &[usize]) -> Self {
        // SAFETY: the handle is live, and the shape comes with its rank.
        self.change(Axes::of_block(shape), |raw, shape| unsafe {
            sys::zarr_copy_set_chunks(raw, shape.rank(), shape.as_ptr())
        })
    }

    /// As [`chunks`](Self::chunks), for the shards.
    pub fn shards(self, shape: &[usize]) -> Self {
        // SAFETY: the handle is live, and the shape comes with its rank.
        self.change(Axes::of_block(shape), |raw, shape| unsafe {
            sys::zarr_copy_set_shards(raw, shape.rank(), shape.as_ptr())
        })
    }

    /// Copies only a box of every array with this many axes. A count of [`WHOLE`] runs to the end.
    pub fn region(self, start: &[usize], count: &[usize]) -> Self {
        let arguments = require_same_rank("start and count", start.len(), count.len()).and_then(|()| {
            let stops = start.iter().zip(count).map(|(start, &count)| stop(start.saturating_add(count)));
            Ok((Axes::new(start)?, Axes::from_ints(stops.collect::<Result<_>>()?)?))
        });
        // SAFETY: the handle is live, and both lists have the rank.
        self.change(arguments, |raw, (start, stop)| unsafe {
            sys::zarr_copy_set_region(raw, start.rank(), start.as_ptr(), stop.as_ptr())
        })
    }

    /// Copies only the nodes that are added so, with the coordinates that they use.
    pub fn variable(self, name: &str) -> Self {
        // SAFETY: the handle and the string outlive the call.
        self.change(c_text(name), |raw, name| unsafe { sys::zarr_copy_add_variable(raw, name.as_ptr()) })
    }

    /// Sets the codecs, such as `"zstd:3"`.
    pub fn codec(self, codec: &str) -> Self {
        self.set(c"codec", c_text(codec))
    }

    /// Rounds reals to this many bits of mantissa. In a hierarchy, coordinates are never rounded.
    pub fn keep_bits(self, bits: u8) -> Self {
        self.set(c"keep_bits", shown(bits))
    }

    /// Sets the format, and translates xarray's conventions.
    pub fn format(self, format: Format) -> Self {
        self.set(c"format", shown(format.code()))
    }

    /// With `false`, arrays lose their shards.
    pub fn keep_shards(self, keep: bool) -> Self {
        self.set(c"keep_shards", shown(keep))
    }

    /// Sets what happens to a node that is in the way.
    pub fn if_exists(self, choice: IfExists) -> Self {
        let word = match choice {
            IfExists::Fail => "fail",
            IfExists::Replace => "replace",
            IfExists::Skip => "skip",
        };
        self.set(c"if_exists", c_text(word))
    }

    /// With `true`, goes on with an interrupted copy of the same source and layout, if there is one.
    pub fn resume(self, resume: bool) -> Self {
        self.set(c"resume", shown(resume))
    }

    /// Bounds the memory of all threads together, in bytes or as a size such as `"256M"`.
    pub fn max_memory(self, size: impl Display) -> Self {
        self.set(c"max_memory", shown(size))
    }

    /// Sets the local folder for the temporary store.
    pub fn temporary(self, folder: impl AsRef<Path>) -> Self {
        self.set(c"temporary", c_path(folder.as_ref()))
    }

    /// With `true`, creates the groups and arrays, but copies no values.
    pub fn metadata_only(self, only: bool) -> Self {
        self.set(c"metadata_only", shown(only))
    }

    /// Calls `report(done, total)` with the bytes moved, on the caller's thread.
    ///
    /// [`ControlFlow::Break`] ends the run with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled). A
    /// panic ends it too, and then goes on in the caller.
    pub fn on_progress(mut self, report: impl FnMut(u64, u64) -> ControlFlow<()> + Send + 'a) -> Self {
        self.progress = Some(Progress::new(report));
        self
    }

    /// Checks the copy, changes nothing, and describes for people what a run would do.
    pub fn plan(&self) -> Result<String> {
        let handle = self.handle.as_ref().map_err(Clone::clone)?;
        // SAFETY: the handle is live, and the call gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_copy_plan(handle.raw(), out)) }
    }

    /// Copies, and flushes the target. An interrupted copy does not open until it is [resumed](Self::resume).
    pub fn run(self) -> Result<()> {
        // SAFETY: the handle is live.
        let run = |handle: &Handle<sys::zarr_copy>| check(unsafe { sys::zarr_copy_run(handle.raw()) });
        match self.progress {
            Some(progress) => progress.during(self.handle?, sys::zarr_copy_set_progress, run),
            None => run(&self.handle?),
        }
    }

    fn set(self, key: &CStr, value: Result<CString>) -> Self {
        // SAFETY: the handle and both strings outlive the call.
        self.change(value, |raw, value| unsafe { sys::zarr_copy_set(raw, key.as_ptr(), value.as_ptr()) })
    }

    fn change<A>(
        self,
        arguments: Result<A>,
        setter: impl FnOnce(*mut sys::zarr_copy, &A) -> sys::zarr_status,
    ) -> Self {
        Self { handle: self.handle.and_then(|handle| handle.changed(arguments, setter)), ..self }
    }
}

fn named<T>(dimension: &str, value: Result<T>) -> Result<(CString, T)> {
    Ok((c_text(dimension)?, value?))
}

fn shown(value: impl Display) -> Result<CString> {
    c_text(&value.to_string())
}

fn stop(end: usize) -> Result<i64> {
    if end == WHOLE { Ok(i64::MAX) } else { int(end) }
}
