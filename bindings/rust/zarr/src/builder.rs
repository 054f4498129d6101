//! Describing a new array.

use std::ptr;

use crate::buffer::Source;
use crate::error::check;
use crate::handle::Handle;
use crate::marshal::{block_shape, int, ints};
use crate::{Array, Element, Format, Result, Store, TypeSpec, capi, sys};

/// As the length of a chunk or a shard: the whole axis.
pub const WHOLE: usize = usize::MAX;

/// The description of a new array. It can create any number of them, and reports its first bad setting then.
///
/// ```
/// use zarr::{ArrayBuilder, DataType, WHOLE};
///
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let rain = ArrayBuilder::new(DataType::Int16, &[365, 18, 36])
///     .chunks(&[1, WHOLE, WHOLE])
///     .shards(&[30, WHOLE, WHOLE])
///     .codec("zstd:3")
///     .fill_value(-999)
///     .dimension_names(&["time", "lat", "lon"])
///     .create(&store, "rain")?;
/// assert_eq!(rain.shards()?, Some(vec![30, 18, 36]));
/// # Ok::<(), zarr::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct ArrayBuilder(Result<Handle<sys::zarr_builder>>);

impl ArrayBuilder {
    /// Starts with the defaults: format 3, chunks of up to 4 MiB, and blosc with zstd.
    pub fn new(data_type: impl TypeSpec, shape: &[usize]) -> Self {
        let (code, name) = data_type.code_and_name();
        let builder = Self(ints(shape).and_then(|shape| capi::builder_new(code, &shape)));
        let Some(name) = name else { return builder };
        builder.set(|builder| capi::builder_set_data_type(builder, name))
    }

    /// Sets the shape of the blocks that are coded on their own. A length may be [`WHOLE`].
    pub fn chunks(self, shape: &[usize]) -> Self {
        self.set(|builder| capi::builder_set_chunks(builder, &block_shape(shape)?))
    }

    /// Packs chunks into stored objects of this shape, a multiple of the chunks. Format 3 only.
    pub fn shards(self, shape: &[usize]) -> Self {
        self.set(|builder| capi::builder_set_shards(builder, &block_shape(shape)?))
    }

    /// Gives the stored chunks along `axis` lengths of their own, which must cover it. Format 3 only.
    pub fn chunk_lengths(self, axis: usize, lengths: &[usize]) -> Self {
        self.set(|builder| capi::builder_set_chunk_lengths(builder, int(axis)?, &ints(lengths)?))
    }

    /// Sets the codecs, such as `"none"`, `"zstd:3"` or `"shuffle+zlib:4+crc32c"`.
    pub fn codec(self, codec: &str) -> Self {
        self.set(|builder| capi::builder_set_codec(builder, codec))
    }

    /// Sets what unwritten elements read as. The default is NaN for reals, not-a-time for times, else none.
    pub fn fill_value(self, value: impl Element) -> Self {
        self.set(|builder| capi::builder_set_fill_value(builder, Source::new(&[value])))
    }

    /// Sets the fill value from the bytes of one element, as the array has it.
    pub fn fill_raw(self, element: &[u8]) -> Self {
        self.set(|builder| capi::builder_set_fill_value(builder, Source::raw(element)))
    }

    /// Sets the fill value of an array of strings or byte strings.
    pub fn fill_string(self, value: impl AsRef<[u8]>) -> Self {
        self.set(|builder| capi::builder_set_fill_value(builder, Source::string(value.as_ref())))
    }

    /// Sets no fill value: format 2 records null, and zeros are read.
    pub fn no_fill_value(self) -> Self {
        self.set(|builder| {
            // SAFETY: the handle is live, and the value may be NULL.
            check(unsafe {
                sys::zarr_builder_set_fill_value(builder.raw(), sys::ZARR_STORED, ptr::null(), 0)
            })
        })
    }

    /// Names the axes, as xarray needs. In format 3, `""` leaves an axis unnamed.
    pub fn dimension_names(self, names: &[impl AsRef<str>]) -> Self {
        self.set(|builder| capi::builder_set_dimension_names(builder, names))
    }

    /// Sets the format.
    pub fn format(self, format: Format) -> Self {
        self.set(|builder| capi::builder_set_format(builder, format.code()))
    }

    /// Sets how chunk keys look, by the key of chunk (0, 0): `"c/0/0"`, `"c.0.0"`, `"0.0"` or `"0/0"`.
    pub fn key_style(self, example: &str) -> Self {
        self.set(|builder| capi::builder_set_key_style(builder, example))
    }

    /// Sets the first attributes, from a JSON object.
    pub fn attrs_json(self, json: &str) -> Self {
        self.set(|builder| capi::builder_set_attrs_json(builder, json))
    }

    /// Creates an array, and the groups above it as needed. After a failure the store is unchanged.
    pub fn create(&self, store: &Store, path: &str) -> Result<Array> {
        capi::array_create(&store.0, path, self.handle()?).map(Array)
    }

    /// Opens the array if it exists with this type and rank, and otherwise creates it. Many processes may do
    /// so at once.
    pub fn open_or_create(&self, store: &Store, path: &str) -> Result<Array> {
        capi::array_open_or_create(&store.0, path, self.handle()?).map(Array)
    }

    pub(crate) fn handle(&self) -> Result<&Handle<sys::zarr_builder>> {
        self.0.as_ref().map_err(Clone::clone)
    }

    /// Calls `setter`, unless something has failed.
    fn set(self, setter: impl FnOnce(&Handle<sys::zarr_builder>) -> Result<()>) -> Self {
        Self(self.0.and_then(|handle| handle.changed(setter)))
    }
}
