//! Declaring datasets.

use std::ffi::{CString, c_char};

use zarr_sys as sys;

use crate::attributes::Attributes;
use crate::buffer::Source;
use crate::builder::ArrayBuilder;
use crate::data_type::TypeSpec;
use crate::element::Number;
use crate::error::{Result, check};
use crate::group::Format;
use crate::handle::Handle;
use crate::marshal::{Axes, CTexts, block_length, c_text, int};
use crate::values::{List, Values};

/// The length of a dimension, and how variables are cut along it. A `usize` is a fixed length.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[must_use]
pub struct Extent {
    length: Option<usize>,
    chunk: Option<usize>,
    shard: Option<usize>,
}

impl Extent {
    /// A dimension that keeps this length.
    pub const fn fixed(length: usize) -> Self {
        Self { length: Some(length), ..Self::growing() }
    }

    /// The one dimension that starts empty, and gets longer with each step.
    pub const fn growing() -> Self {
        Self { length: None, chunk: None, shard: None }
    }

    /// Sets the chunk length, which may be [`WHOLE`](crate::WHOLE). The default is one step, and otherwise as
    /// much as fits in 4 MiB.
    pub const fn chunk(self, length: usize) -> Self {
        Self { chunk: Some(length), ..self }
    }

    /// Packs the chunks of data variables into shards of this length, a multiple of the chunk length.
    pub const fn shard(self, length: usize) -> Self {
        Self { shard: Some(length), ..self }
    }
}

impl From<usize> for Extent {
    fn from(length: usize) -> Self {
        Self::fixed(length)
    }
}

/// The dimensions, coordinates and variables of a [`Dataset`](crate::Dataset).
///
/// A name may be a path such as `"ocean/salinity"`, whose groups are then declared too. Each call checks its
/// own arguments; whether all suits each other is checked when a dataset is created.
///
/// ```
/// use zarr::{DataType, Extent, Schema};
///
/// let mut schema = Schema::new()?;
/// schema.root().attr("Conventions", "CF-1.11")?;
/// schema.add_dimension("time", Extent::growing().chunk(10))?;
/// schema.add_dimension("depth", 3)?;
/// schema.add_time("time", "days since 2001-01-01", "noleap")?;
/// schema.add_coordinate("depth", DataType::Float32, &["depth"])?.values([5, 50, 500])?;
/// schema.add_variable("salinity", DataType::Float32, &["time", "depth"])?.keep_bits(12)?;
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Debug)]
pub struct Schema(Handle<sys::zarr_schema>);

type Declare = unsafe extern "C" fn(
    *mut sys::zarr_schema,
    *const c_char,
    sys::zarr_dtype,
    i32,
    *const *const c_char,
) -> sys::zarr_status;

impl Schema {
    /// Starts an empty schema.
    pub fn new() -> Result<Self> {
        // SAFETY: the call gives a handle that is ours.
        unsafe { Handle::new(|out| sys::zarr_schema_new(out)) }.map(Self)
    }

    /// Starts from JSON, as the manual's page on datasets describes it. More can be declared afterwards.
    pub fn from_json(json: &str) -> Result<Self> {
        let json = c_text(json)?;
        // SAFETY: the string outlives the call, which gives a handle that is ours.
        unsafe { Handle::new(|out| sys::zarr_schema_from_json(json.as_ptr(), out)) }.map(Self)
    }

    /// Sets the format.
    pub fn set_format(&mut self, format: Format) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::zarr_schema_set_format(self.raw(), format.code()) })
    }

    /// The dataset's own group.
    pub fn root(&mut self) -> DeclaredGroup<'_> {
        DeclaredGroup(Declared { schema: self, name: CString::default() })
    }

    /// Declares a group, or finds one that is declared. It sees the dimensions of the groups above it.
    pub fn add_group(&mut self, name: &str) -> Result<DeclaredGroup<'_>> {
        let name = c_text(name)?;
        // SAFETY: the handle and the name outlive the call.
        check(unsafe { sys::zarr_schema_add_group(self.raw(), name.as_ptr()) })?;
        Ok(DeclaredGroup(Declared { schema: self, name }))
    }

    /// Declares a dimension.
    pub fn add_dimension(&mut self, name: &str, extent: impl Into<Extent>) -> Result<()> {
        let (name, extent) = (c_text(name)?, extent.into());
        let length = extent.length.map_or(Ok(sys::ZARR_GROWING), int)?;
        let chunk = extent.chunk.map_or(Ok(0), block_length)?;
        let shard = extent.shard.map(block_length).transpose()?;
        // SAFETY: the handle and the name outlive the call.
        check(unsafe { sys::zarr_schema_add_dimension(self.raw(), name.as_ptr(), length, chunk) })?;
        let Some(shard) = shard else { return Ok(()) };
        // SAFETY: the handle and the name outlive the call.
        check(unsafe { sys::zarr_schema_set_shard_length(self.raw(), name.as_ptr(), shard) })
    }

    /// Declares a data variable.
    pub fn add_variable(
        &mut self,
        name: &str,
        data_type: impl TypeSpec,
        dimensions: &[&str],
    ) -> Result<DeclaredVariable<'_>> {
        self.declare(sys::zarr_schema_add_variable, name, data_type, dimensions)
    }

    /// Declares a coordinate. One that is named after its only dimension holds that dimension's labels.
    pub fn add_coordinate(
        &mut self,
        name: &str,
        data_type: impl TypeSpec,
        dimensions: &[&str],
    ) -> Result<DeclaredVariable<'_>> {
        self.declare(sys::zarr_schema_add_coordinate, name, data_type, dimensions)
    }

    /// Declares the float64 coordinate of `dimension` as CF time, with the arguments of
    /// [`CfTime::new`](crate::CfTime::new).
    pub fn add_time(&mut self, dimension: &str, units: &str, calendar: &str) -> Result<DeclaredVariable<'_>> {
        let (name, units, calendar) = (c_text(dimension)?, c_text(units)?, c_text(calendar)?);
        // SAFETY: the handle and the strings outlive the call.
        check(unsafe {
            sys::zarr_schema_add_time(self.raw(), name.as_ptr(), units.as_ptr(), calendar.as_ptr())
        })?;
        Ok(DeclaredVariable(Declared { schema: self, name }))
    }

    /// Finds a variable or coordinate that is declared, such as one from JSON.
    pub fn variable(&mut self, name: &str) -> Result<DeclaredVariable<'_>> {
        let declared = Declared { schema: self, name: c_text(name)? };
        declared.attrs()?; // fails for an unknown name
        Ok(DeclaredVariable(declared))
    }

    pub(crate) fn raw(&self) -> *mut sys::zarr_schema {
        self.0.raw()
    }

    fn declare(
        &mut self,
        add: Declare,
        name: &str,
        data_type: impl TypeSpec,
        dimensions: &[&str],
    ) -> Result<DeclaredVariable<'_>> {
        let (code, type_name) = data_type.code_and_name();
        if let Some(type_name) = type_name {
            // A variable cannot be taken back, so a bad name must fail before it is declared.
            ArrayBuilder::new(type_name, &[]).raw()?;
        }
        let (name, type_name) = (c_text(name)?, type_name.map(c_text).transpose()?);
        let (rank, dimensions) = (int(dimensions.len())?, CTexts::new(dimensions)?);
        // SAFETY: both functions take a live handle, a name, a type, and `rank` names.
        check(unsafe { add(self.raw(), name.as_ptr(), code, rank, dimensions.as_ptr()) })?;
        if let Some(type_name) = type_name {
            // SAFETY: the handle and both strings outlive the call.
            check(unsafe { sys::zarr_schema_set_data_type(self.raw(), name.as_ptr(), type_name.as_ptr()) })?;
        }
        Ok(DeclaredVariable(Declared { schema: self, name }))
    }
}

/// What groups and variables have in common.
#[derive(Debug)]
struct Declared<'a> {
    schema: &'a Schema,
    name: CString,
}

impl<'a> Declared<'a> {
    /// Calls `setter` with the live handle and the name.
    fn set(
        &self,
        setter: impl FnOnce(*mut sys::zarr_schema, *const c_char) -> sys::zarr_status,
    ) -> Result<()> {
        check(setter(self.schema.raw(), self.name.as_ptr()))
    }

    fn attrs(&self) -> Result<Attributes<'a>> {
        let mut attrs = std::ptr::null_mut();
        // SAFETY: the handle, the name and the result outlive the call.
        self.set(|raw, name| unsafe { sys::zarr_schema_attrs(raw, name, &mut attrs) })?;
        // SAFETY: the schema owns them, and stays borrowed for `'a`.
        Ok(unsafe { Attributes::new(attrs) })
    }

    fn codec(&self, codec: &str) -> Result<()> {
        let codec = c_text(codec)?;
        // SAFETY: the handle and both strings outlive the call.
        self.set(|raw, name| unsafe { sys::zarr_schema_set_codec(raw, name, codec.as_ptr()) })
    }

    fn keep_bits(&self, bits: u8) -> Result<()> {
        // SAFETY: the handle and the name outlive the call.
        self.set(|raw, name| unsafe { sys::zarr_schema_set_keep_bits(raw, name, bits.into()) })
    }
}

/// A group in a [`Schema`].
#[derive(Debug)]
pub struct DeclaredGroup<'a>(Declared<'a>);

impl<'a> DeclaredGroup<'a> {
    /// Its attributes.
    pub fn attrs(&self) -> Result<Attributes<'a>> {
        self.0.attrs()
    }

    /// Sets one attribute.
    pub fn attr(self, key: &str, value: impl Values) -> Result<Self> {
        self.attrs()?.set(key, value).map(|()| self)
    }

    /// Sets the default codecs of all variables in and below it.
    pub fn codec(self, codec: &str) -> Result<Self> {
        self.0.codec(codec).map(|()| self)
    }

    /// Sets the default of [`DeclaredVariable::keep_bits`] for the real data variables in and below it.
    pub fn keep_bits(self, bits: u8) -> Result<Self> {
        self.0.keep_bits(bits).map(|()| self)
    }
}

/// A variable or a coordinate in a [`Schema`].
#[derive(Debug)]
pub struct DeclaredVariable<'a>(Declared<'a>);

impl<'a> DeclaredVariable<'a> {
    /// Its attributes.
    pub fn attrs(&self) -> Result<Attributes<'a>> {
        self.0.attrs()
    }

    /// Sets one attribute. `scale_factor` and `add_offset` pack the variable.
    pub fn attr(self, key: &str, value: impl Values) -> Result<Self> {
        self.attrs()?.set(key, value).map(|()| self)
    }

    /// Sets the codecs, as [`ArrayBuilder::codec`](crate::ArrayBuilder::codec) does.
    pub fn codec(self, codec: &str) -> Result<Self> {
        self.0.codec(codec).map(|()| self)
    }

    /// Makes compression lossy: rounds reals to `bits` bits of mantissa.
    pub fn keep_bits(self, bits: u8) -> Result<Self> {
        self.0.keep_bits(bits).map(|()| self)
    }

    /// Gives all values of one that does not grow: numbers, strings, or the dates of a CF time.
    pub fn values(self, values: impl Values) -> Result<Self> {
        let list = values.list()?;
        // SAFETY: the handle and the name outlive the call, and the list comes with its size.
        self.set(|raw, name| unsafe {
            match &list {
                List::Numbers(n) => sys::zarr_schema_set_values(raw, name, n.code, n.data, n.bytes),
                List::Texts(t) => sys::zarr_schema_set_strings(raw, name, t.len(), t.as_ptr()),
            }
        })
    }

    /// Tells the shape of the values that were given, so that a transposed buffer is refused.
    pub fn values_shape(self, shape: &[usize]) -> Result<Self> {
        let shape = Axes::new(shape)?;
        // SAFETY: the handle and the name outlive the call, and the shape comes with its rank.
        self.set(|raw, name| unsafe {
            sys::zarr_schema_set_values_shape(raw, name, shape.rank(), shape.as_ptr())
        })
    }

    /// Gives it chunks other than its dimensions'. A length may be [`WHOLE`](crate::WHOLE).
    pub fn chunks(self, shape: &[usize]) -> Result<Self> {
        let shape = Axes::of_block(shape)?;
        // SAFETY: the handle and the name outlive the call, and the shape comes with its rank.
        self.set(|raw, name| unsafe { sys::zarr_schema_set_chunks(raw, name, shape.rank(), shape.as_ptr()) })
    }

    /// Gives it shards other than its dimensions'. A length may be [`WHOLE`](crate::WHOLE).
    pub fn shards(self, shape: &[usize]) -> Result<Self> {
        let shape = Axes::of_block(shape)?;
        // SAFETY: the handle and the name outlive the call, and the shape comes with its rank.
        self.set(|raw, name| unsafe { sys::zarr_schema_set_shards(raw, name, shape.rank(), shape.as_ptr()) })
    }

    /// Sets the stored value that stands for missing data. The default is NaN for reals, and else none.
    pub fn missing_value(self, value: impl Number) -> Result<Self> {
        let one = [value];
        let from = Source::new(&one);
        // SAFETY: the handle and the name outlive the call, which reads one number of this type.
        self.set(|raw, name| unsafe { sys::zarr_schema_set_missing_value(raw, name, from.code, from.data) })
    }

    /// Sets what unwritten elements hold. The default is the missing value, and without one 0.
    pub fn fill_value(self, value: impl Number) -> Result<Self> {
        let one = [value];
        let from = Source::new(&one);
        // SAFETY: the handle and the name outlive the call, which reads one number of this type.
        self.set(|raw, name| unsafe { sys::zarr_schema_set_fill_value(raw, name, from.code, from.data) })
    }

    fn set(
        self,
        setter: impl FnOnce(*mut sys::zarr_schema, *const c_char) -> sys::zarr_status,
    ) -> Result<Self> {
        self.0.set(setter).map(|()| self)
    }
}
