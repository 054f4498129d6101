//! Copying an array or a hierarchy.

use std::fmt::Display;
use std::ops::{ControlFlow, RangeBounds};
use std::path::Path;

use crate::handle::Handle;
use crate::marshal::{block_length, block_shape, int, ints, path_text, require_same_rank, span};
use crate::progress::Progress;
use crate::{Format, Mode, Options, Result, Store, WHOLE, capi, sys};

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
    /// Send only what differs from the nodes that are there.
    Update,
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
        Self { handle: capi::copy_new(&source.0, path), progress: None }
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
        self.change(|copy| capi::copy_set_target(copy, &target.0, path))
    }

    /// Puts the copy at `path` in the store at `location`, which is created only once the copy is checked.
    pub fn to_url(self, location: impl AsRef<Path>, path: &str) -> Self {
        self.to_url_with(location, path, &Options::new())
    }

    /// As [`to_url`](Self::to_url), with settings for that store.
    pub fn to_url_with(self, location: impl AsRef<Path>, path: &str, options: &Options) -> Self {
        self.change(|copy| {
            capi::copy_set_target_url(copy, path_text(location.as_ref())?, &options.to_handle()?, path)
        })
    }

    /// Sets the length of the chunks along a dimension, in every array that has it. It may be [`WHOLE`].
    pub fn chunk(self, dimension: &str, length: usize) -> Self {
        self.change(|copy| capi::copy_set_dimension_chunk(copy, dimension, block_length(length)?))
    }

    /// As [`chunk`](Self::chunk), for the shards.
    pub fn shard(self, dimension: &str, length: usize) -> Self {
        self.change(|copy| capi::copy_set_dimension_shard(copy, dimension, block_length(length)?))
    }

    /// Copies only these positions along a dimension.
    pub fn range(self, dimension: &str, range: impl RangeBounds<usize>) -> Self {
        self.change(|copy| {
            let range = span(range, WHOLE)?;
            capi::copy_set_dimension_region(copy, dimension, int(range.start)?, stop(range.end)?)
        })
    }

    /// Sets the chunks of every array with this many axes. A length by name wins.
    pub fn chunks(self, shape: &[usize]) -> Self {
        self.change(|copy| capi::copy_set_chunks(copy, &block_shape(shape)?))
    }

    /// As [`chunks`](Self::chunks), for the shards.
    pub fn shards(self, shape: &[usize]) -> Self {
        self.change(|copy| capi::copy_set_shards(copy, &block_shape(shape)?))
    }

    /// Copies only a box of every array with this many axes. A count of [`WHOLE`] runs to the end.
    pub fn region(self, start: &[usize], count: &[usize]) -> Self {
        self.change(|copy| {
            require_same_rank("start and count", start.len(), count.len())?;
            let stops = start.iter().zip(count).map(|(start, &count)| stop(start.saturating_add(count)));
            capi::copy_set_region(copy, &ints(start)?, &stops.collect::<Result<Vec<_>>>()?)
        })
    }

    /// Copies only the nodes that are added so, with the coordinates that they use.
    pub fn variable(self, name: &str) -> Self {
        self.change(|copy| capi::copy_add_variable(copy, name))
    }

    /// Copies only the part with these labels, such as `"time=2024-02,lat=0..60"`.
    pub fn select(self, labels: &str) -> Self {
        self.set("select", labels)
    }

    /// Sets the codecs, such as `"zstd:3"`.
    pub fn codec(self, codec: &str) -> Self {
        self.set("codec", codec)
    }

    /// Rounds reals to this many bits of mantissa. In a hierarchy, coordinates are never rounded.
    pub fn keep_bits(self, bits: u8) -> Self {
        self.set("keep_bits", bits)
    }

    /// Sets the format, and translates xarray's conventions.
    pub fn format(self, format: Format) -> Self {
        self.set("format", format.code())
    }

    /// With `false`, arrays lose their shards.
    pub fn keep_shards(self, keep: bool) -> Self {
        self.set("keep_shards", keep)
    }

    /// Sets what happens to a node that is in the way.
    pub fn if_exists(self, choice: IfExists) -> Self {
        let word = match choice {
            IfExists::Fail => "fail",
            IfExists::Replace => "replace",
            IfExists::Skip => "skip",
            IfExists::Update => "update",
        };
        self.set("if_exists", word)
    }

    /// With `true`, goes on with an interrupted copy of the same source and layout, if there is one.
    pub fn resume(self, resume: bool) -> Self {
        self.set("resume", resume)
    }

    /// Bounds the memory of all threads together, in bytes or as a size such as `"256M"`.
    pub fn max_memory(self, size: impl Display) -> Self {
        self.set("max_memory", size)
    }

    /// Sets the local folder for the temporary store.
    pub fn temporary(self, folder: impl AsRef<Path>) -> Self {
        self.change(|copy| capi::copy_set(copy, "temporary", path_text(folder.as_ref())?))
    }

    /// With `true`, adds the source's steps to the target, all or nothing.
    pub fn append(self, append: bool) -> Self {
        self.set("append", append)
    }

    /// With `true`, creates the groups and arrays, but copies no values.
    pub fn metadata_only(self, only: bool) -> Self {
        self.set("metadata_only", only)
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
        capi::copy_plan(self.handle.as_ref().map_err(Clone::clone)?)
    }

    /// Copies, and flushes the target. An interrupted copy does not open until it is [resumed](Self::resume).
    pub fn run(self) -> Result<()> {
        match self.progress {
            Some(progress) => progress.during(self.handle?, sys::zarr_copy_set_progress, capi::copy_run),
            None => capi::copy_run(&self.handle?),
        }
    }

    fn set(self, key: &str, value: impl Display) -> Self {
        self.change(|copy| capi::copy_set(copy, key, &value.to_string()))
    }

    /// Calls `setter`, unless something has failed.
    fn change(self, setter: impl FnOnce(&Handle<sys::zarr_copy>) -> Result<()>) -> Self {
        Self { handle: self.handle.and_then(|handle| handle.changed(setter)), ..self }
    }
}

fn stop(end: usize) -> Result<i64> {
    if end == WHOLE { Ok(i64::MAX) } else { int(end) }
}
