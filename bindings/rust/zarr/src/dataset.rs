//! Datasets: opening and describing them, and moving values by label.

use std::fmt;
use std::time::Duration;

use crate::buffer::{Source, collect, fill};
use crate::error::check;
use crate::handle::Handle;
use crate::labels::Chosen;
use crate::marshal::{c_text, measure_then, or_null, size, sizes};
use crate::values::duration_text;
use crate::{
    Array, Attributes, DataType, Element, Error, ErrorKind, Labels, Result, Schema, Store, capi, sys,
};

/// A group whose arrays share named dimensions, as xarray and netCDF have them.
///
/// It sees the variables, labels and steps that were there when it was opened or refreshed, and its own
/// changes. One `Dataset` at a time may add variables or steps.
///
/// ```
/// use zarr::{DataType, Dataset, Extent, Labels, Schema};
///
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let mut schema = Schema::new()?;
/// schema.add_dimension("time", Extent::growing())?;
/// schema.add_time("time", "days since 2000-01-01", "noleap")?;
/// schema.add_variable("rain", DataType::Float32, &["time"])?;
///
/// let run = Dataset::open_or_create(&store, "", &schema)?;
/// for day in run.steps()?..3 {
///     run.begin_step(day)?;
///     run.write_step("rain", &[0.5 * day as f32])?;
///     run.commit()?;
/// }
/// assert_eq!(run.read::<f32>("rain", &Labels::all().at("time", "2000-01-03"))?, [1.0]);
/// run.close()?;
/// # Ok::<(), zarr::Error>(())
/// ```
pub struct Dataset(pub(crate) Handle<sys::zarr_dataset>);

/// One dimension of a dataset.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Dimension {
    /// Its length, with any open steps.
    pub length: usize,
    /// Its chunk length, unless the data variables differ in that.
    pub chunk: Option<usize>,
    /// Whether it is the one that grows.
    pub grows: bool,
}

impl Dataset {
    /// Opens a dataset, whoever wrote it, and changes nothing.
    pub fn open(store: &Store, path: &str) -> Result<Self> {
        capi::dataset_open(&store.0, path).map(Self)
    }

    /// Creates all that `schema` declares in the group at `path`, which may exist, and consolidated metadata.
    pub fn create(store: &Store, path: &str, schema: &Schema) -> Result<Self> {
        capi::dataset_create(&store.0, path, &schema.0).map(Self)
    }

    /// For a run that may be resumed: creates what is missing, and keeps what is there if it suits `schema`.
    pub fn open_or_create(store: &Store, path: &str, schema: &Schema) -> Result<Self> {
        capi::dataset_open_or_create(&store.0, path, &schema.0).map(Self)
    }

    /// Adds what `schema` declares, which may use this dataset's dimensions.
    pub fn add(&self, schema: &Schema) -> Result<()> {
        capi::dataset_add(&self.0, &schema.0, 0)
    }

    /// As [`add`](Self::add), but a variable that is already there is replaced, and its values deleted.
    pub fn add_or_replace(&self, schema: &Schema) -> Result<()> {
        capi::dataset_add(&self.0, &schema.0, 1)
    }

    /// The names of the dimensions, sorted.
    pub fn dimensions(&self) -> Result<Vec<String>> {
        capi::dataset_dimensions(&self.0)
    }

    /// The names of the coordinates, sorted.
    pub fn coordinates(&self) -> Result<Vec<String>> {
        capi::dataset_coordinates(&self.0)
    }

    /// The names of the data variables, sorted.
    pub fn variables(&self) -> Result<Vec<String>> {
        capi::dataset_variables(&self.0)
    }

    /// Describes a dimension.
    pub fn dimension(&self, name: &str) -> Result<Dimension> {
        let (length, chunk, grows) = capi::dataset_dimension(&self.0, name)?;
        let chunk = (chunk > 0).then(|| size(chunk)).transpose()?;
        Ok(Dimension { length: size(length)?, chunk, grows: grows != 0 })
    }

    /// A variable's dimensions, in the order of its axes.
    pub fn variable_dimensions(&self, name: &str) -> Result<Vec<String>> {
        capi::dataset_variable_dimensions(&self.0, name)
    }

    /// A type that holds a variable's values as xarray shows them: a real if it is packed or masked.
    pub fn data_type(&self, name: &str) -> Result<DataType> {
        DataType::from_code(capi::dataset_dtype(&self.0, name)?)
    }

    /// Opens a variable or a coordinate as an array, for its type, attributes and stored values.
    pub fn array(&self, name: &str) -> Result<Array> {
        capi::dataset_array(&self.0, name).map(Array)
    }

    /// The group's attributes. xarray sees a change after the next commit, flush or close.
    pub fn attrs(&self) -> Attributes<'_> {
        // SAFETY: the dataset owns them, and stays borrowed while they are in use.
        unsafe { Attributes::new(sys::zarr_dataset_attrs(self.0.raw())) }
    }

    /// Reads the metadata again, to follow a writer. Not possible while steps are open.
    pub fn refresh(&self) -> Result<()> {
        capi::dataset_refresh(&self.0)
    }

    /// Flushes and reports the result. Steps that were not committed are dropped, which is an error.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }
}

/// # Values by label
///
/// Reads unpack values, and into reals give NaN for missing ones; writes do the reverse. `variables` is one
/// name, or a list of names with the same dimensions, which become a first axis.
impl Dataset {
    /// The shape of what `labels` select.
    pub fn shape(&self, variables: impl Variables, labels: &Labels) -> Result<Vec<usize>> {
        let (name, chosen) = target(&variables, labels)?;
        self.chosen_shape(name, &chosen)
    }

    /// The positions that `labels` select along a dimension that has a coordinate.
    pub fn positions(&self, dimension: &str, labels: &Labels) -> Result<Vec<usize>> {
        let chosen = labels.to_handle()?;
        let count = || Ok(self.chosen_shape(Some(dimension), &chosen)?.first().copied().unwrap_or(0));
        sizes(&measure_then(count, |&count| capi::dataset_positions(&self.0, dimension, &chosen, count))?)
    }

    /// Reads what `labels` select, in the order asked for. They may not have a memory layout.
    pub fn read<T: Element>(&self, variables: impl Variables, labels: &Labels) -> Result<Vec<T>> {
        let (name, chosen) = target(&variables, labels)?;
        labels.lay_out(&chosen, None)?;
        measure_then(
            || self.chosen_shape(name, &chosen),
            // SAFETY: a layout was just refused, so a read that succeeds has written all.
            |shape| unsafe { collect(shape, |to| capi::dataset_read(&self.0, name, &chosen, to)) },
        )
    }

    /// Reads into `buffer`, which may be partly written after a failure.
    pub fn read_into<T: Element>(
        &self,
        variables: impl Variables,
        labels: &Labels,
        buffer: &mut [T],
    ) -> Result<()> {
        let (name, chosen) = target(&variables, labels)?;
        labels.lay_out(&chosen, Some(size_of::<T>()))?;
        fill(buffer, |to| capi::dataset_read(&self.0, name, &chosen, to))
    }

    /// Reads all values.
    pub fn read_all<T: Element>(&self, variables: impl Variables) -> Result<Vec<T>> {
        self.read(variables, &Labels::all())
    }

    /// Writes what `labels` select. Unless they select along the growing dimension, the values of a variable
    /// that has it belong to the steps that were begun last.
    pub fn write<T: Element>(&self, variables: impl Variables, labels: &Labels, values: &[T]) -> Result<()> {
        let (name, chosen) = target(&variables, labels)?;
        labels.lay_out(&chosen, Some(size_of::<T>()))?;
        capi::dataset_write(&self.0, name, &chosen, Source::new(values))
    }

    /// Writes all values of the steps that were begun last: [`write`](Self::write) with [`Labels::all`].
    pub fn write_step<T: Element>(&self, variables: impl Variables, values: &[T]) -> Result<()> {
        self.write(variables, &Labels::all(), values)
    }

    /// Reads a variable of strings, or the dates of a CF time. `labels` may not have a memory layout.
    pub fn read_strings(&self, name: &str, labels: &Labels) -> Result<Vec<String>> {
        let chosen = labels.to_handle()?;
        labels.lay_out(&chosen, None)?;
        capi::dataset_read_strings(&self.0, name, &chosen)?.texts()
    }

    /// Writes a variable of strings, or the dates of a CF time. `labels` may not have a memory layout.
    pub fn write_strings(&self, name: &str, labels: &Labels, values: &[impl AsRef<str>]) -> Result<()> {
        let chosen = labels.to_handle()?;
        labels.lay_out(&chosen, None)?;
        capi::dataset_write_strings(&self.0, name, &chosen, values)
    }

    /// Reads a variable of durations. A missing or negative one is an error, since `Duration` has none;
    /// [`read_strings`](Self::read_strings) gives those too. `labels` may not have a memory layout.
    pub fn read_durations(&self, name: &str, labels: &Labels) -> Result<Vec<Duration>> {
        let chosen = labels.to_handle()?;
        labels.lay_out(&chosen, None)?;
        let count = || Ok(self.chosen_shape(Some(name), &chosen)?.into_iter().fold(1, usize::saturating_mul));
        let ticks = measure_then(count, |&count| {
            capi::dataset_read_durations(&self.0, name, &chosen, "1 ns", count)
        })?;
        let refusal =
            |_| Error::new(ErrorKind::OutOfRange, format!("{name}: a duration is missing or negative"));
        ticks
            .into_iter()
            .map(|count| u64::try_from(count).map(Duration::from_nanos).map_err(refusal))
            .collect()
    }

    /// Writes a variable of durations, which must hold each exactly. `labels` may not have a memory layout.
    pub fn write_durations(&self, name: &str, labels: &Labels, values: &[Duration]) -> Result<()> {
        self.write_strings(name, labels, &values.iter().map(duration_text).collect::<Vec<_>>())
    }

    fn chosen_shape(&self, name: Option<&str>, labels: &Chosen) -> Result<Vec<usize>> {
        let name = name.map(c_text).transpose()?;
        let (mut rank, mut shape) = (0, [0; sys::ZARR_MAX_RANK as usize]);
        // SAFETY: the handles and any name outlive the call, and there is room for the highest rank.
        check(unsafe {
            sys::zarr_dataset_shape(self.0.raw(), or_null(&name), labels.raw(), &mut rank, shape.as_mut_ptr())
        })?;
        sizes(&shape[..size(rank)?])
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Dataset");
        if let (Ok(dimensions), Ok(variables)) = (self.dimensions(), self.variables()) {
            out.field("dimensions", &dimensions).field("variables", &variables);
        }
        out.finish_non_exhaustive()
    }
}

/// Variables and labels as the library takes them: several variables are a label, and have no name.
fn target<'a>(variables: &'a impl Variables, labels: &Labels) -> Result<(Option<&'a str>, Chosen)> {
    match variables.names() {
        sealed::Names::One(name) => Ok((Some(name), labels.to_handle()?)),
        sealed::Names::Several(names) => Ok((None, labels.clone().at("variable", names).to_handle()?)),
    }
}

/// The name of a variable, or a slice, array or vector of names. The trait is sealed.
pub trait Variables: sealed::Variables {}

mod sealed {
    #[derive(Debug)]
    pub enum Names<'a> {
        One(&'a str),
        Several(Vec<&'a str>),
    }

    pub trait Variables {
        fn names(&self) -> Names<'_>;
    }
}

macro_rules! one_name {
    ($($type:ty),*) => {$(
        impl Variables for $type {}
        impl sealed::Variables for $type {
            fn names(&self) -> sealed::Names<'_> {
                sealed::Names::One(self)
            }
        }
    )*};
}

macro_rules! several_names {
    ($($type:ty $(where $length:ident)?),*) => {$(
        impl<S: AsRef<str> $(, const $length: usize)?> Variables for $type {}
        impl<S: AsRef<str> $(, const $length: usize)?> sealed::Variables for $type {
            fn names(&self) -> sealed::Names<'_> {
                sealed::Names::Several(self.iter().map(S::as_ref).collect())
            }
        }
    )*};
}

one_name!(&str, String, &String);
several_names!(&[S], Vec<S>, &Vec<S>, [S; N] where N, &[S; N] where N);
