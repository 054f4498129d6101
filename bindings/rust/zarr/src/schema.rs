//! Declaring datasets.

use std::path::Path;

use crate::error::check;
use crate::handle::Handle;
use crate::marshal::{block_length, block_shape, c_text, int, ints, path_text};
use crate::values::List;
use crate::{ArrayBuilder, Attributes, Format, Number, Result, TypeSpec, Values, capi, sys};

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
pub struct Schema(pub(crate) Handle<sys::zarr_schema>);

impl Schema {
    /// Starts an empty schema.
    pub fn new() -> Result<Self> {
        capi::schema_new().map(Self)
    }

    /// Starts from JSON, as the manual's page on datasets describes it. More can be declared afterwards.
    pub fn from_json(json: &str) -> Result<Self> {
        capi::schema_from_json(json).map(Self)
    }

    /// Starts from the JSON in a local file, so that a model's output can be changed without compiling.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        capi::schema_from_file(path_text(path.as_ref())?).map(Self)
    }

    /// Sets the format.
    pub fn set_format(&mut self, format: Format) -> Result<()> {
        capi::schema_set_format(&self.0, format.code())
    }

    /// The dataset's own group.
    pub fn root(&mut self) -> DeclaredGroup<'_> {
        DeclaredGroup { schema: &self.0, name: String::new() }
    }

    /// Declares a group, or finds one that is declared. It sees the dimensions of the groups above it.
    pub fn add_group(&mut self, name: &str) -> Result<DeclaredGroup<'_>> {
        capi::schema_add_group(&self.0, name)?;
        Ok(DeclaredGroup { schema: &self.0, name: name.to_owned() })
    }

    /// Declares a dimension.
    pub fn add_dimension(&mut self, name: &str, extent: impl Into<Extent>) -> Result<()> {
        let extent = extent.into();
        let length = extent.length.map_or(Ok(sys::ZARR_GROWING), int)?;
        let chunk = extent.chunk.map_or(Ok(0), block_length)?;
        let shard = extent.shard.map(block_length).transpose()?;
        capi::schema_add_dimension(&self.0, name, length, chunk)?;
        let Some(shard) = shard else { return Ok(()) };
        capi::schema_set_shard_length(&self.0, name, shard)
    }

    /// Declares a data variable.
    pub fn add_variable(
        &mut self,
        name: &str,
        data_type: impl TypeSpec,
        dimensions: &[&str],
    ) -> Result<DeclaredVariable<'_>> {
        self.declare(capi::schema_add_variable, name, data_type, dimensions)
    }

    /// Declares a coordinate. One that is named after its only dimension holds that dimension's labels.
    pub fn add_coordinate(
        &mut self,
        name: &str,
        data_type: impl TypeSpec,
        dimensions: &[&str],
    ) -> Result<DeclaredVariable<'_>> {
        self.declare(capi::schema_add_coordinate, name, data_type, dimensions)
    }

    /// Declares the float64 coordinate of `dimension` as CF time, with the arguments of
    /// [`CfTime::new`](crate::CfTime::new).
    pub fn add_time(&mut self, dimension: &str, units: &str, calendar: &str) -> Result<DeclaredVariable<'_>> {
        capi::schema_add_time(&self.0, dimension, units, calendar)?;
        Ok(DeclaredVariable { schema: &self.0, name: dimension.to_owned() })
    }

    /// Declares what the model [samples](crate::Dataset::sample). Its dimensions leave out the time, and it is
    /// not stored itself. Its attributes and settings pass on to its statistics.
    pub fn add_field(
        &mut self,
        name: &str,
        data_type: impl TypeSpec,
        dimensions: &[&str],
    ) -> Result<DeclaredVariable<'_>> {
        self.declare(capi::schema_add_field, name, data_type, dimensions)
    }

    /// Declares a stream: a group that gets one step for each period, such as `"day"` or `"6 hours"`.
    pub fn add_stream(&mut self, name: &str, every: &str) -> Result<DeclaredGroup<'_>> {
        capi::schema_add_stream(&self.0, name, every)?;
        Ok(DeclaredGroup { schema: &self.0, name: name.to_owned() })
    }

    /// Declares a variable of a stream, such as `"day/tasmax"`, from a field or another stream's statistic.
    /// `method` is `"mean"`, `"minimum"`, `"maximum"`, `"sum"`, `"standard_deviation"` or `"point"`.
    pub fn add_statistic(&mut self, name: &str, source: &str, method: &str) -> Result<DeclaredVariable<'_>> {
        capi::schema_add_statistic(&self.0, name, source, method)?;
        Ok(DeclaredVariable { schema: &self.0, name: name.to_owned() })
    }

    /// Finds a variable or coordinate that is declared, such as one from JSON.
    pub fn variable(&mut self, name: &str) -> Result<DeclaredVariable<'_>> {
        declared_attrs(&self.0, name)?; // fails for an unknown name
        Ok(DeclaredVariable { schema: &self.0, name: name.to_owned() })
    }

    fn declare<'d>(
        &mut self,
        add: impl FnOnce(&Handle<sys::zarr_schema>, &str, sys::zarr_dtype, &[&'d str]) -> Result<()>,
        name: &str,
        data_type: impl TypeSpec,
        dimensions: &[&'d str],
    ) -> Result<DeclaredVariable<'_>> {
        let (code, type_name) = data_type.code_and_name();
        if let Some(type_name) = type_name {
            // A variable cannot be taken back, so a bad name must fail before it is declared.
            ArrayBuilder::new(type_name, &[]).handle()?;
        }
        add(&self.0, name, code, dimensions)?;
        if let Some(type_name) = type_name {
            capi::schema_set_data_type(&self.0, name, type_name)?;
        }
        Ok(DeclaredVariable { schema: &self.0, name: name.to_owned() })
    }
}

/// The attributes of a group or a variable that `schema` declares.
fn declared_attrs<'a>(schema: &'a Handle<sys::zarr_schema>, name: &str) -> Result<Attributes<'a>> {
    let (name, mut attrs) = (c_text(name)?, std::ptr::null_mut());
    // SAFETY: the handle, the name and the result outlive the call.
    check(unsafe { sys::zarr_schema_attrs(schema.raw(), name.as_ptr(), &mut attrs) })?;
    // SAFETY: the schema owns them, and stays borrowed for `'a`.
    Ok(unsafe { Attributes::new(attrs) })
}

/// A group in a [`Schema`].
#[derive(Debug)]
pub struct DeclaredGroup<'a> {
    schema: &'a Handle<sys::zarr_schema>,
    name: String,
}

impl<'a> DeclaredGroup<'a> {
    /// Its attributes.
    pub fn attrs(&self) -> Result<Attributes<'a>> {
        declared_attrs(self.schema, &self.name)
    }

    /// Sets one attribute.
    pub fn attr(self, key: &str, value: impl Values) -> Result<Self> {
        self.attrs()?.set(key, value).map(|()| self)
    }

    /// Sets the default codecs of all variables in and below it.
    pub fn codec(self, codec: &str) -> Result<Self> {
        capi::schema_set_codec(self.schema, &self.name, codec).map(|()| self)
    }

    /// Sets the default of [`DeclaredVariable::keep_bits`] for the real data variables in and below it.
    pub fn keep_bits(self, bits: u8) -> Result<Self> {
        capi::schema_set_keep_bits(self.schema, &self.name, bits.into()).map(|()| self)
    }
}

/// A variable or a coordinate in a [`Schema`].
#[derive(Debug)]
pub struct DeclaredVariable<'a> {
    schema: &'a Handle<sys::zarr_schema>,
    name: String,
}

impl<'a> DeclaredVariable<'a> {
    /// Its attributes.
    pub fn attrs(&self) -> Result<Attributes<'a>> {
        declared_attrs(self.schema, &self.name)
    }

    /// Sets one attribute. `scale_factor` and `add_offset` pack the variable.
    pub fn attr(self, key: &str, value: impl Values) -> Result<Self> {
        self.attrs()?.set(key, value).map(|()| self)
    }

    /// Sets the codecs, as [`ArrayBuilder::codec`](crate::ArrayBuilder::codec) does.
    pub fn codec(self, codec: &str) -> Result<Self> {
        capi::schema_set_codec(self.schema, &self.name, codec).map(|()| self)
    }

    /// Makes compression lossy: rounds reals to `bits` bits of mantissa.
    pub fn keep_bits(self, bits: u8) -> Result<Self> {
        capi::schema_set_keep_bits(self.schema, &self.name, bits.into()).map(|()| self)
    }

    /// Gives all values of one that does not grow: numbers, strings, durations, or the dates of a CF time.
    pub fn values(self, values: impl Values) -> Result<Self> {
        match values.list() {
            List::Numbers(numbers) => capi::schema_set_values(self.schema, &self.name, numbers.source())?,
            List::Texts(texts) => capi::schema_set_strings(self.schema, &self.name, &texts)?,
        }
        Ok(self)
    }

    /// Tells the shape of the values that were given, so that a transposed buffer is refused.
    pub fn values_shape(self, shape: &[usize]) -> Result<Self> {
        capi::schema_set_values_shape(self.schema, &self.name, &ints(shape)?).map(|()| self)
    }

    /// Gives it chunks other than its dimensions'. A length may be [`WHOLE`](crate::WHOLE).
    pub fn chunks(self, shape: &[usize]) -> Result<Self> {
        capi::schema_set_chunks(self.schema, &self.name, &block_shape(shape)?).map(|()| self)
    }

    /// Gives it shards other than its dimensions'. A length may be [`WHOLE`](crate::WHOLE).
    pub fn shards(self, shape: &[usize]) -> Result<Self> {
        capi::schema_set_shards(self.schema, &self.name, &block_shape(shape)?).map(|()| self)
    }

    /// Sets the stored value that stands for missing data. The default is NaN for reals, and else none.
    pub fn missing_value(self, value: impl Number) -> Result<Self> {
        capi::schema_set_missing_value(self.schema, &self.name, value).map(|()| self)
    }

    /// Makes a statistic missing in the cells where less than `fraction` of a period's samples are valid.
    pub fn least_valid(self, fraction: f64) -> Result<Self> {
        capi::schema_set_least_valid(self.schema, &self.name, fraction).map(|()| self)
    }

    /// Sets what unwritten elements hold. The default is the missing value, and without one 0.
    pub fn fill_value(self, value: impl Number) -> Result<Self> {
        capi::schema_set_fill_value(self.schema, &self.name, value).map(|()| self)
    }
}
