//! Choosing more than a box: steps, index lists and points.

use std::collections::BTreeMap;
use std::ops::{Bound, ControlFlow, RangeBounds};

use crate::buffer::Strides;
use crate::error::check;
use crate::handle::Handle;
use crate::marshal::{int, ints, require_same_rank, span};
use crate::progress::Progress;
use crate::{Array, Error, Result, capi, sys};

/// Which elements of an array to move. It is checked when used, and serves any number of calls and arrays.
///
/// Axes that are not named are taken whole, and choices on several axes select every combination. Naming an
/// axis again replaces its choice. The lifetime is that of what a progress callback borrows.
///
/// ```
/// use zarr::Selection;
///
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let array = zarr::ArrayBuilder::new(zarr::DataType::Int32, &[3, 4]).create(&store, "")?;
/// array.write_all(&[0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23])?;
/// let corners = Selection::all().indices(0, &[2, 0]).stepped(1, 3, 2, -3);
/// assert_eq!(array.read_selection::<i32>(&corners)?, [23, 20, 3, 0]);
/// assert_eq!(array.read_selection::<i32>(&Selection::points(&[[1, 2], [0, 1]]))?, [12, 1]);
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Selection<'a> {
    picks: BTreeMap<usize, Pick>,
    points: Option<Points>,
    /// The rank that the array must have, if the arguments tell.
    rank: Option<Result<usize>>,
    strides: Option<Strides>,
    progress: Option<Progress<'a>>,
}

#[derive(Clone, Debug)]
enum Pick {
    Range(Bound<usize>, Bound<usize>),
    Stepped { start: usize, count: usize, step: isize },
    Indices(Vec<usize>),
}

#[derive(Clone, Debug)]
struct Points {
    count: usize,
    coordinates: Vec<usize>,
}

impl<'a> Selection<'a> {
    /// Selects the whole array.
    pub fn all() -> Self {
        Self::default()
    }

    /// Selects the box that begins at `start` and spans `count`.
    pub fn block(start: &[usize], count: &[usize]) -> Self {
        let rank = require_same_rank("start and count", start.len(), count.len()).map(|()| start.len());
        let picks = start.iter().zip(count).map(|(&start, &count)| Pick::Stepped { start, count, step: 1 });
        Self { picks: picks.enumerate().collect(), rank: Some(rank), ..Self::all() }
    }

    /// Selects single elements by their coordinates. The result has one axis, and no axis can be named.
    pub fn points(points: &[impl AsRef<[usize]>]) -> Self {
        let (mut coordinates, mut rank) = (Vec::new(), None::<Result<usize>>);
        for point in points.iter().map(AsRef::as_ref) {
            let before = rank.unwrap_or(Ok(point.len()));
            rank =
                Some(before.and_then(|rank| require_same_rank("points", rank, point.len()).map(|()| rank)));
            coordinates.extend_from_slice(point);
        }
        Self { points: Some(Points { count: points.len(), coordinates }), rank, ..Self::all() }
    }

    /// Along `axis`, selects one position. The axis stays, with length 1.
    pub fn index(self, axis: usize, index: usize) -> Self {
        self.stepped(axis, index, 1, 1)
    }

    /// Along `axis`, selects a range such as `2..5` or `10..`.
    pub fn range(self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        self.pick(axis, Pick::Range(range.start_bound().cloned(), range.end_bound().cloned()))
    }

    /// Along `axis`, selects the `count` positions `start`, `start + step`, and so on, up or down.
    pub fn stepped(self, axis: usize, start: usize, count: usize, step: isize) -> Self {
        self.pick(axis, Pick::Stepped { start, count, step })
    }

    /// Along `axis`, selects positions in the order given. They may repeat; a write then keeps the last.
    pub fn indices(self, axis: usize, indices: &[usize]) -> Self {
        self.pick(axis, Pick::Indices(indices.to_vec()))
    }

    /// Lays the elements out in the caller's buffer with a stride for each axis of the result, in place of C
    /// order: for a field with halo cells, or with its axes in another order.
    ///
    /// Both arguments count elements. The first lies at `offset`, and the buffer may be larger than they
    /// need. A stride may be negative, and in a write also 0, which repeats a value.
    pub fn memory_strides(mut self, strides: &[isize], offset: usize) -> Self {
        self.strides = Some(Strides { strides: strides.to_vec(), offset });
        self
    }

    /// Calls `report(done, total)` as stored chunks are finished, on the thread that reads or writes.
    ///
    /// [`ControlFlow::Break`] ends the call with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled). A
    /// panic ends it too, and then goes on in the caller. A write leaves each chunk old or new.
    pub fn on_progress(mut self, report: impl FnMut(u64, u64) -> ControlFlow<()> + Send + 'a) -> Self {
        self.progress = Some(Progress::new(report));
        self
    }

    /// The shape of what this selects of `array`. Only a read or a write checks that the positions are there.
    pub fn shape(&self, array: &Array) -> Result<Vec<usize>> {
        self.resolve(array).map(|(_, shape)| shape)
    }

    /// Runs `body` with the library's form of this, and the shape of the result. Memory strides count
    /// elements of `element_bytes`, and without that they are refused.
    pub(crate) fn run<T>(
        &self,
        array: &Array,
        element_bytes: Option<usize>,
        body: impl FnOnce(&Handle<sys::zarr_selection>, &[usize]) -> Result<T>,
    ) -> Result<T> {
        let (handle, shape) = self.resolve(array)?;
        if let Some(strides) = &self.strides {
            let (strides, offset) = strides.in_bytes(element_bytes.ok_or_else(Strides::refusal)?)?;
            capi::selection_set_memory_strides(&handle, &strides, offset)?;
        }
        match &self.progress {
            Some(progress) => {
                progress.during(handle, sys::zarr_selection_set_progress, |handle| body(handle, &shape))
            }
            None => body(&handle, &shape),
        }
    }

    fn pick(mut self, axis: usize, pick: Pick) -> Self {
        self.picks.insert(axis, pick);
        self
    }

    fn resolve(&self, array: &Array) -> Result<(Handle<sys::zarr_selection>, Vec<usize>)> {
        let mut shape = array.shape()?;
        let rank = shape.len();
        if let Some(given) = self.rank.clone().transpose()?.filter(|&given| given != rank) {
            return Err(Error::invalid(format!("the selection has {given} axes, but the array has {rank}")));
        }
        if let Some(axis) = self.picks.keys().find(|&&axis| axis >= rank) {
            return Err(Error::invalid(format!("there is no axis {axis} in an array of rank {rank}")));
        }
        let handle = capi::selection_new(rank as i32)?;
        if let Some(points) = &self.points {
            if !self.picks.is_empty() {
                return Err(Error::invalid("a selection of points cannot also choose along an axis"));
            }
            let coordinates = ints(&points.coordinates)?;
            // SAFETY: the handle is live, and each of the points has `rank` coordinates, as checked above.
            check(unsafe {
                sys::zarr_selection_set_points(handle.raw(), points.count, coordinates.as_ptr())
            })?;
            return Ok((handle, vec![points.count]));
        }
        // Whole axes are spelled out, so that the result has this shape even if the array grows meanwhile.
        let whole = Pick::Range(Bound::Unbounded, Bound::Unbounded);
        for (axis, length) in shape.iter_mut().enumerate() {
            *length = self.picks.get(&axis).unwrap_or(&whole).apply(&handle, axis as i32, *length)?;
        }
        Ok((handle, shape))
    }
}

impl Pick {
    /// Sets this for an axis of `length`, and returns the number of positions.
    fn apply(&self, selection: &Handle<sys::zarr_selection>, axis: i32, length: usize) -> Result<usize> {
        match *self {
            Self::Range(start, end) => {
                let range = span((start, end), length)?;
                Self::Stepped { start: range.start, count: range.len(), step: 1 }
                    .apply(selection, axis, length)
            }
            Self::Stepped { start, count, step } => {
                capi::selection_set_range(selection, axis, int(start)?, int(count)?, step as i64)?;
                Ok(count)
            }
            Self::Indices(ref indices) => {
                capi::selection_set_indices(selection, axis, &ints(indices)?)?;
                Ok(indices.len())
            }
        }
    }
}
