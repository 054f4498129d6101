//! The attributes of a node, or of what a schema declares.

use std::fmt;
use std::marker::PhantomData;

use crate::buffer::collect;
use crate::error::check;
use crate::marshal::{c_text, measure_then};
use crate::values::List;
use crate::{DataType, Number, Result, Values, capi, sys};

/// Attributes, borrowed from their owner. Each change is stored before it returns.
///
/// ```
/// # let store = zarr::Store::open("memory://", zarr::Mode::Replace)?;
/// let group = zarr::Group::create(&store, "")?;
/// let attrs = group.attrs();
/// attrs.set("title", "Control run")?;
/// attrs.set("levels", [1000, 850, 500])?;
/// attrs.set_json("grid", r#"{"kind": "gaussian"}"#)?;
/// assert_eq!(attrs.get::<String>("title")?, "Control run");
/// assert_eq!(attrs.get::<Vec<f64>>("levels")?, [1000.0, 850.0, 500.0]);
/// # Ok::<(), zarr::Error>(())
/// ```
///
/// They cannot outlive the owner:
///
/// ```compile_fail,E0505
/// fn keys(group: zarr::Group) -> zarr::Result<Vec<String>> {
///     let attrs = group.attrs();
///     group.close()?;
///     attrs.keys()
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Attributes<'a> {
    raw: *mut sys::zarr_attrs,
    owner: PhantomData<&'a ()>,
}

// SAFETY: this is a shared borrow of a handle, which any number of threads may use at once.
unsafe impl Send for Attributes<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Attributes<'_> {}

/// How to get an attribute.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct AttributeInfo {
    /// `String`, `Bool`, `Int64`, `UInt64` or `Float64` for such a value or a flat list of them. Anything
    /// else has none, and needs [`Attributes::get_json`].
    pub data_type: Option<DataType>,
    /// The length of a list, and otherwise 1.
    pub count: usize,
}

impl Attributes<'_> {
    /// # Safety
    /// `raw` stays live for the lifetime of the result.
    pub(crate) unsafe fn new(raw: *mut sys::zarr_attrs) -> Self {
        Self { raw, owner: PhantomData }
    }

    pub(crate) fn raw(&self) -> *mut sys::zarr_attrs {
        self.raw
    }

    /// The keys, in their stored order.
    pub fn keys(&self) -> Result<Vec<String>> {
        capi::attrs_keys(self)
    }

    /// Whether there is such a key.
    pub fn contains(&self, key: &str) -> Result<bool> {
        Ok(self.keys()?.iter().any(|each| each == key))
    }

    /// Tells the type and the length of a value.
    pub fn describe(&self, key: &str) -> Result<AttributeInfo> {
        let (code, count) = capi::attrs_describe(self, key)?;
        let data_type = (code != sys::ZARR_STORED).then(|| DataType::from_code(code)).transpose()?;
        Ok(AttributeInfo { data_type, count })
    }

    /// Gets a number, a `String`, or a `Vec` of either. One value and a list of one count as the same.
    ///
    /// An absent key is `NotFound`, a value of another kind `WrongKind`, and a number that does not fit
    /// `OutOfRange`.
    pub fn get<T: FromAttribute>(&self, key: &str) -> Result<T> {
        T::get(self, key)
    }

    /// Sets a number, a string, or a list of either. JSON has no complex numbers, so those are refused.
    pub fn set<V: Values>(&self, key: &str, value: V) -> Result<()> {
        match (value.list(), V::IS_LIST) {
            (List::Numbers(numbers), true) => capi::attrs_set_numbers(self, key, numbers),
            (List::Texts(texts), true) => capi::attrs_set_strings(self, key, &texts),
            (List::Texts(one), false) => capi::attrs_set_string(self, key, &one[0]),
            (List::Numbers(one), false) => {
                let (key, (_, code, data)) = (c_text(key)?, one.parts());
                // SAFETY: the handle and the key outlive the call, and what is no list is one number.
                check(unsafe { sys::zarr_attrs_set_number(self.raw, key.as_ptr(), code, data) })
            }
        }
    }

    /// Removes a key. An absent key is no error.
    pub fn remove(&self, key: &str) -> Result<()> {
        capi::attrs_erase(self, key)
    }

    /// Gets any value as JSON. NaN and Infinity are bare, as Python writes them.
    pub fn get_json(&self, key: &str) -> Result<String> {
        capi::attrs_get_json(self, Some(key))
    }

    /// Sets any value from JSON.
    pub fn set_json(&self, key: &str, json: &str) -> Result<()> {
        capi::attrs_set_json(self, Some(key), json)
    }

    /// All attributes as one JSON object.
    pub fn to_json(&self) -> Result<String> {
        capi::attrs_get_json(self, None)
    }

    /// Sets every key of a JSON object in one write, and keeps the other attributes.
    pub fn merge_json(&self, json: &str) -> Result<()> {
        capi::attrs_merge_json(self, json)
    }

    /// Replaces all attributes by a JSON object.
    pub fn replace_json(&self, json: &str) -> Result<()> {
        capi::attrs_set_json(self, None, json)
    }
}

impl fmt::Debug for Attributes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Attributes({})", self.to_json().as_deref().unwrap_or(".."))
    }
}

/// What [`Attributes::get`] gives: a [`Number`], a `String`, or a `Vec` of either. The trait is sealed.
pub trait FromAttribute: sealed::FromAttribute {}

mod sealed {
    use super::{Attributes, Result};

    pub trait FromAttribute: Sized {
        fn get(attrs: &Attributes<'_>, key: &str) -> Result<Self>;
    }
}

impl<T: Number> FromAttribute for T {}
impl<T: Number> sealed::FromAttribute for T {
    fn get(attrs: &Attributes<'_>, key: &str) -> Result<Self> {
        let key = c_text(key)?;
        // SAFETY: the handle and the key outlive the call, which on success has written one `T`.
        let one = unsafe {
            collect(&[1], |to| {
                let (code, data, _) = to.parts();
                check(sys::zarr_attrs_get_number(attrs.raw, key.as_ptr(), code, data))
            })
        }?;
        Ok(one[0])
    }
}

impl<T: Number> FromAttribute for Vec<T> {}
impl<T: Number> sealed::FromAttribute for Vec<T> {
    fn get(attrs: &Attributes<'_>, key: &str) -> Result<Self> {
        let name = c_text(key)?;
        measure_then(
            || Ok(attrs.describe(key)?.count),
            // SAFETY: the handle and the key outlive the call, which writes exactly `count` of `T` or fails.
            |&count| unsafe {
                collect(&[count], |to| {
                    let (code, data, _) = to.parts();
                    check(sys::zarr_attrs_get_numbers(attrs.raw, name.as_ptr(), count, code, data))
                })
            },
        )
    }
}

impl FromAttribute for String {}
impl sealed::FromAttribute for String {
    fn get(attrs: &Attributes<'_>, key: &str) -> Result<Self> {
        capi::attrs_get_string(attrs, key)
    }
}

impl FromAttribute for Vec<String> {}
impl sealed::FromAttribute for Vec<String> {
    fn get(attrs: &Attributes<'_>, key: &str) -> Result<Self> {
        capi::attrs_get_strings(attrs, key)
    }
}
