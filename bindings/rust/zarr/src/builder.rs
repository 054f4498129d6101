//! Describing a new array.

use std::ptr;

use zarr_sys as sys;

use crate::array::Array;
use crate::buffer::Source;
use crate::data_type::TypeSpec;
use crate::element::Element;
use crate::error::Result;
use crate::group::Format;
use crate::handle::Handle;
use crate::marshal::{Axes, CTexts, c_text, int, ints};
use crate::store::Store;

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
        // SAFETY: the shape comes with its rank, and the call gives a handle that is ours.
        let builder = Self(Axes::new(shape).and_then(|shape| unsafe {
            Handle::new(|out| sys::zarr_builder_new(code, shape.rank(), shape.as_ptr(), out))
        }));
        let Some(name) = name else { return builder };
        // SAFETY: the handle and the string outlive the call.
        builder.set(c_text(name), |raw, name| unsafe { sys::zarr_builder_set_data_type(raw, name.as_ptr()) })
    }

    /// Sets the shape of the blocks that are coded on their own. A length may be [`WHOLE`].
    pub fn chunks(self, shape: &[usize]) -> Self {
        // SAFETY: the handle is live, and the shape comes with its rank.
        self.set(Axes::of_block(shape), |raw, shape| unsafe {
            sys::zarr_builder_set_chunks(raw, shape.rank(), shape.as_ptr())
        })
    }

    /// Packs chunks into stored objects of this shape, a multiple of the chunks. Format 3 only.
    pub fn shards(self, shape: &[usize]) -> Self {
        // SAFETY: the handle is live, and the shape comes with its rank.
        self.set(Axes::of_block(shape), |raw, shape| unsafe {
            sys::zarr_builder_set_shards(raw, shape.rank(), shape.as_ptr())
        })
    }

    /// Gives the stored chunks along `axis` lengths of their own, which must cover it. Format 3 only.
    pub fn chunk_lengths(self, axis: usize, lengths: &[usize]) -> Self {
        let arguments = int(axis).and_then(|axis| Ok((axis, ints(lengths)?)));
        // SAFETY: the handle is live, and the list comes with its length.
        self.set(arguments, |raw, (axis, lengths)| unsafe {
            sys::zarr_builder_set_chunk_lengths(raw, *axis, lengths.len(), lengths.as_ptr())
        })
    }

    /// Sets the codecs, such as `"none"`, `"zstd:3"` or `"shuffle+zlib:4+crc32c"`.
    pub fn codec(self, codec: &str) -> Self {
        // SAFETY: the handle and the string outlive the call.
        self.set(c_text(codec), |raw, codec| unsafe { sys::zarr_builder_set_codec(raw, codec.as_ptr()) })
    }

    /// Sets what unwritten elements read as. The default is NaN for reals, not-a-time for times, else none.
    pub fn fill_value(self, value: impl Element) -> Self {
        self.fill(Source::new(&[value]))
    }

    /// Sets the fill value from the bytes of one element, as the array has it.
    pub fn fill_raw(self, element: &[u8]) -> Self {
        self.fill(Source::raw(element))
    }

    /// Sets the fill value of an array of strings or byte strings.
    pub fn fill_string(self, value: impl AsRef<[u8]>) -> Self {
        let mut text = Source::raw(value.as_ref());
        text.code = sys::ZARR_STRING;
        self.fill(text)
    }

    /// Sets no fill value: format 2 records null, and zeros are read.
    pub fn no_fill_value(self) -> Self {
        // SAFETY: the handle is live, and the value may be NULL.
        self.set(Ok(()), |raw, ()| unsafe {
            sys::zarr_builder_set_fill_value(raw, sys::ZARR_STORED, ptr::null(), 0)
        })
    }

    /// Names the axes, as xarray needs. In format 3, `""` leaves an axis unnamed.
    pub fn dimension_names(self, names: &[impl AsRef<str>]) -> Self {
        let arguments = int(names.len()).and_then(|rank| Ok((rank, CTexts::new(names)?)));
        // SAFETY: the handle is live, and there are `rank` names.
        self.set(arguments, |raw, (rank, names)| unsafe {
            sys::zarr_builder_set_dimension_names(raw, *rank, names.as_ptr())
        })
    }

    /// Sets the format.
    pub fn format(self, format: Format) -> Self {
        // SAFETY: the handle is live.
        self.set(Ok(format.code()), |raw, code| unsafe { sys::zarr_builder_set_format(raw, *code) })
    }

    /// Sets how chunk keys look, by the key of chunk (0, 0): `"c/0/0"`, `"c.0.0"`, `"0.0"` or `"0/0"`.
    pub fn key_style(self, example: &str) -> Self {
        // SAFETY: the handle and the string outlive the call.
        self.set(c_text(example), |raw, text| unsafe { sys::zarr_builder_set_key_style(raw, text.as_ptr()) })
    }

    /// Sets the first attributes, from a JSON object.
    pub fn attrs_json(self, json: &str) -> Self {
        // SAFETY: the handle and the string outlive the call.
        self.set(c_text(json), |raw, json| unsafe { sys::zarr_builder_set_attrs_json(raw, json.as_ptr()) })
    }

    /// Creates an array, and the groups above it as needed. After a failure the store is unchanged.
    pub fn create(&self, store: &Store, path: &str) -> Result<Array> {
        let (builder, path) = (self.raw()?, c_text(path)?);
        // SAFETY: the store, the builder and the string outlive the call, which gives a handle that is ours.
        unsafe { Handle::new(|out| sys::zarr_array_create(store.raw(), path.as_ptr(), builder, out)) }
            .map(Array)
    }

    /// Opens the array if it exists with this type and rank, and otherwise creates it. Many processes may do
    /// so at once.
    pub fn open_or_create(&self, store: &Store, path: &str) -> Result<Array> {
        let (builder, path) = (self.raw()?, c_text(path)?);
        // SAFETY: the store, the builder and the string outlive the call, which gives a handle that is ours.
        unsafe { Handle::new(|out| sys::zarr_array_open_or_create(store.raw(), path.as_ptr(), builder, out)) }
            .map(Array)
    }

    pub(crate) fn raw(&self) -> Result<*mut sys::zarr_builder> {
        self.0.as_ref().map(Handle::raw).map_err(Clone::clone)
    }

    fn fill(self, value: Source<'_>) -> Self {
        // SAFETY: the handle is live, and the value comes with its size.
        self.set(Ok(value), |raw, value| unsafe {
            sys::zarr_builder_set_fill_value(raw, value.code, value.data, value.bytes)
        })
    }

    /// Calls `setter` with the live handle, unless something has failed.
    fn set<A>(
        self,
        arguments: Result<A>,
        setter: impl FnOnce(*mut sys::zarr_builder, &A) -> sys::zarr_status,
    ) -> Self {
        Self(self.0.and_then(|handle| handle.changed(arguments, setter)))
    }
}
