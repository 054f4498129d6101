//! Datasets: opening and describing them, and moving values by label.

use std::ffi::CString;
use std::fmt;

use zarr_sys as sys;

use crate::array::Array;
use crate::attributes::Attributes;
use crate::buffer::{Sink, Source, collect, fill};
use crate::data_type::DataType;
use crate::element::Element;
use crate::error::{Result, check};
use crate::handle::Handle;
use crate::labels::Labels;
use crate::marshal::{CTexts, c_text, get, get_ints, get_names, measure_then, or_null, size, sizes};
use crate::schema::Schema;
use crate::store::Store;
use crate::strings::Strings;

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
pub struct Dataset(Handle<sys::zarr_dataset>);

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
        let path = c_text(path)?;
        // SAFETY: the store and the string outlive the call, which gives a handle that is ours.
        unsafe { Handle::new(|out| sys::zarr_dataset_open(store.raw(), path.as_ptr(), out)) }.map(Self)
    }

    /// Creates all that `schema` declares in the group at `path`, which may exist, and consolidated metadata.
    pub fn create(store: &Store, path: &str, schema: &Schema) -> Result<Self> {
        let path = c_text(path)?;
        // SAFETY: the store, the string and the schema outlive the call, which gives a handle that is ours.
        unsafe { Handle::new(|out| sys::zarr_dataset_create(store.raw(), path.as_ptr(), schema.raw(), out)) }
            .map(Self)
    }

    /// For a run that may be resumed: creates what is missing, and keeps what is there if it suits `schema`.
    pub fn open_or_create(store: &Store, path: &str, schema: &Schema) -> Result<Self> {
        let path = c_text(path)?;
        // SAFETY: the store, the string and the schema outlive the call, which gives a handle that is ours.
        unsafe {
            Handle::new(|out| sys::zarr_dataset_open_or_create(store.raw(), path.as_ptr(), schema.raw(), out))
        }
        .map(Self)
    }

    /// Adds what `schema` declares, which may use this dataset's dimensions.
    pub fn add(&self, schema: &Schema) -> Result<()> {
        // SAFETY: both handles are live.
        check(unsafe { sys::zarr_dataset_add(self.raw(), schema.raw(), 0) })
    }

    /// As [`add`](Self::add), but a variable that is already there is replaced, and its values deleted.
    pub fn add_or_replace(&self, schema: &Schema) -> Result<()> {
        // SAFETY: both handles are live.
        check(unsafe { sys::zarr_dataset_add(self.raw(), schema.raw(), 1) })
    }

    /// The names of the dimensions, sorted.
    pub fn dimensions(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live, and the call gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_dataset_dimensions(self.raw(), out)) }
    }

    /// The names of the coordinates, sorted.
    pub fn coordinates(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live, and the call gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_dataset_coordinates(self.raw(), out)) }
    }

    /// The names of the data variables, sorted.
    pub fn variables(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live, and the call gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_dataset_variables(self.raw(), out)) }
    }

    /// Describes a dimension.
    pub fn dimension(&self, name: &str) -> Result<Dimension> {
        let (name, mut length, mut chunk, mut grows) = (c_text(name)?, 0, 0, 0);
        // SAFETY: the handle, the name and the three results outlive the call.
        check(unsafe {
            sys::zarr_dataset_dimension(self.raw(), name.as_ptr(), &mut length, &mut chunk, &mut grows)
        })?;
        let chunk = (chunk > 0).then(|| size(chunk)).transpose()?;
        Ok(Dimension { length: size(length)?, chunk, grows: grows != 0 })
    }

    /// A variable's dimensions, in the order of its axes.
    pub fn variable_dimensions(&self, name: &str) -> Result<Vec<String>> {
        let name = c_text(name)?;
        // SAFETY: the handle and the name outlive the call, which gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_dataset_variable_dimensions(self.raw(), name.as_ptr(), out)) }
    }

    /// A type that holds a variable's values as xarray shows them: a real if it is packed or masked.
    pub fn data_type(&self, name: &str) -> Result<DataType> {
        let name = c_text(name)?;
        // SAFETY: the handle, the name and `out` outlive the call.
        DataType::from_code(get(|out| unsafe { sys::zarr_dataset_dtype(self.raw(), name.as_ptr(), out) })?)
    }

    /// Opens a variable or a coordinate as an array, for its type, attributes and stored values.
    pub fn array(&self, name: &str) -> Result<Array> {
        let name = c_text(name)?;
        // SAFETY: the handle and the name outlive the call, which gives a handle that is ours and that keeps
        // alive what it needs.
        unsafe { Handle::new(|out| sys::zarr_dataset_array(self.raw(), name.as_ptr(), out)) }.map(Array)
    }

    /// The group's attributes. xarray sees a change after the next commit, flush or close.
    pub fn attrs(&self) -> Attributes<'_> {
        // SAFETY: the dataset owns them, and stays borrowed while they are in use.
        unsafe { Attributes::new(sys::zarr_dataset_attrs(self.raw())) }
    }

    /// Reads the metadata again, to follow a writer. Not possible while steps are open.
    pub fn refresh(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_dataset_refresh(self.raw()) })
    }

    /// Flushes and reports the result. Steps that were not committed are dropped, which is an error.
    pub fn close(self) -> Result<()> {
        self.0.close()
    }

    pub(crate) fn raw(&self) -> *mut sys::zarr_dataset {
        self.0.raw()
    }
}

/// # Values by label
///
/// Reads unpack values, and into reals give NaN for missing ones; writes do the reverse. `variables` is one
/// name, or a list of names with the same dimensions, which become a first axis.
impl Dataset {
    /// The shape of what `labels` select.
    pub fn shape(&self, variables: impl Variables, labels: &Labels) -> Result<Vec<usize>> {
        Target::new(self, variables, labels)?.shape()
    }

    /// The positions that `labels` select along a dimension that has a coordinate.
    pub fn positions(&self, dimension: &str, labels: &Labels) -> Result<Vec<usize>> {
        let target = Target::new(self, dimension, labels)?;
        let (name, labels) = (or_null(&target.name), target.labels.raw());
        let fetch = |&count: &usize| {
            // SAFETY: the handles and the name outlive the call, and `out` has room for `count` values.
            get_ints(count, |out| unsafe {
                sys::zarr_dataset_positions(self.raw(), name, labels, count, out)
            })
        };
        sizes(&measure_then(|| Ok(target.shape()?.first().copied().unwrap_or(0)), fetch)?)
    }

    /// Reads what `labels` select, in the order asked for. They may not have a memory layout.
    pub fn read<T: Element>(&self, variables: impl Variables, labels: &Labels) -> Result<Vec<T>> {
        let target = Target::new(self, variables, labels)?;
        labels.lay_out(&target.labels, None)?;
        // SAFETY: a layout was just refused, so a read that succeeds has written all.
        measure_then(|| target.shape(), |shape| unsafe { collect(shape, |to| target.read(to)) })
    }

    /// Reads into `buffer`, which may be partly written after a failure.
    pub fn read_into<T: Element>(
        &self,
        variables: impl Variables,
        labels: &Labels,
        buffer: &mut [T],
    ) -> Result<()> {
        let target = Target::new(self, variables, labels)?;
        labels.lay_out(&target.labels, Some(size_of::<T>()))?;
        fill(buffer, |to| target.read(to))
    }

    /// Reads all values.
    pub fn read_all<T: Element>(&self, variables: impl Variables) -> Result<Vec<T>> {
        self.read(variables, &Labels::all())
    }

    /// Writes what `labels` select. Unless they select along the growing dimension, the values of a variable
    /// that has it belong to the steps that were begun last.
    pub fn write<T: Element>(&self, variables: impl Variables, labels: &Labels, values: &[T]) -> Result<()> {
        let (target, from) = (Target::new(self, variables, labels)?, Source::new(values));
        labels.lay_out(&target.labels, Some(size_of::<T>()))?;
        let (name, labels) = (or_null(&target.name), target.labels.raw());
        // SAFETY: the handles and any name outlive the call, and the buffer comes with its size, which bounds
        // any strides.
        check(unsafe { sys::zarr_dataset_write(self.raw(), name, labels, from.code, from.data, from.bytes) })
    }

    /// Writes all values of the steps that were begun last: [`write`](Self::write) with [`Labels::all`].
    pub fn write_step<T: Element>(&self, variables: impl Variables, values: &[T]) -> Result<()> {
        self.write(variables, &Labels::all(), values)
    }

    /// Reads a variable of strings, or the dates of a CF time. `labels` may not have a memory layout.
    pub fn read_strings(&self, name: &str, labels: &Labels) -> Result<Vec<String>> {
        let (name, chosen) = (c_text(name)?, labels.to_handle()?);
        labels.lay_out(&chosen, None)?;
        // SAFETY: the handles and the name outlive the call, which gives strings that are ours.
        unsafe {
            Strings::new(|out| sys::zarr_dataset_read_strings(self.raw(), name.as_ptr(), chosen.raw(), out))
        }?
        .into_texts()
    }

    /// Writes a variable of strings, or the dates of a CF time. `labels` may not have a memory layout.
    pub fn write_strings(&self, name: &str, labels: &Labels, values: &[impl AsRef<str>]) -> Result<()> {
        let (name, chosen, values) = (c_text(name)?, labels.to_handle()?, CTexts::new(values)?);
        labels.lay_out(&chosen, None)?;
        // SAFETY: the handles and the name outlive the call, and the list comes with its length.
        check(unsafe {
            sys::zarr_dataset_write_strings(
                self.raw(),
                name.as_ptr(),
                chosen.raw(),
                values.len(),
                values.as_ptr(),
            )
        })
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
struct Target<'a> {
    dataset: &'a Dataset,
    name: Option<CString>,
    labels: Handle<sys::zarr_labels>,
}

impl<'a> Target<'a> {
    fn new(dataset: &'a Dataset, variables: impl Variables, labels: &Labels) -> Result<Self> {
        let (name, labels) = match variables.names() {
            sealed::Names::One(name) => (Some(c_text(name)?), labels.to_handle()?),
            sealed::Names::Several(names) => (None, labels.clone().at("variable", names).to_handle()?),
        };
        Ok(Self { dataset, name, labels })
    }

    fn shape(&self) -> Result<Vec<usize>> {
        let (dataset, name, labels) = (self.dataset.raw(), or_null(&self.name), self.labels.raw());
        let mut shape = [0; sys::ZARR_MAX_RANK as usize];
        // SAFETY: the handles and any name outlive the call, and there is room for the highest rank.
        let rank =
            get(|rank| unsafe { sys::zarr_dataset_shape(dataset, name, labels, rank, shape.as_mut_ptr()) })?;
        sizes(&shape[..size(rank)?])
    }

    fn read(&self, to: Sink) -> Result<()> {
        let (dataset, name, labels) = (self.dataset.raw(), or_null(&self.name), self.labels.raw());
        // SAFETY: the handles and any name outlive the call, and the buffer comes with its size, which bounds
        // any strides.
        check(unsafe { sys::zarr_dataset_read(dataset, name, labels, to.code, to.data, to.bytes) })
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
