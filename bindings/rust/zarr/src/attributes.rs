//! The attributes of a node, or of what a schema declares.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::{fmt, ptr};

use zarr_sys as sys;

use crate::buffer::collect;
use crate::data_type::DataType;
use crate::element::Number;
use crate::error::{Result, check};
use crate::marshal::{c_text, get_names, get_text, measure_then};
use crate::values::{List, Values};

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

    /// The keys, in their stored order.
    pub fn keys(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live, and the call gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_attrs_keys(self.raw, out)) }
    }

    /// Whether there is such a key.
    pub fn contains(&self, key: &str) -> Result<bool> {
        Ok(self.keys()?.iter().any(|each| each == key))
    }

    /// Tells the type and the length of a value.
    pub fn describe(&self, key: &str) -> Result<AttributeInfo> {
        self.info(&c_text(key)?)
    }

    /// Gets a number, a `String`, or a `Vec` of either. One value and a list of one count as the same.
    ///
    /// An absent key is `NotFound`, a value of another kind `WrongKind`, and a number that does not fit
    /// `OutOfRange`.
    pub fn get<T: FromAttribute>(&self, key: &str) -> Result<T> {
        T::get(self, &c_text(key)?)
    }

    /// Sets a number, a string, or a list of either. JSON has no complex numbers, so those are refused.
    pub fn set<V: Values>(&self, key: &str, value: V) -> Result<()> {
        let (raw, key, list) = (self.raw, c_text(key)?, value.list()?);
        // SAFETY: the handle, the key and the list outlive the call. A list comes with its length, and what
        // is no list has exactly one entry.
        check(unsafe {
            match (&list, V::IS_LIST) {
                (List::Numbers(n), false) => sys::zarr_attrs_set_number(raw, key.as_ptr(), n.code, n.data),
                (List::Numbers(n), true) => {
                    sys::zarr_attrs_set_numbers(raw, key.as_ptr(), n.count, n.code, n.data)
                }
                (List::Texts(t), false) => sys::zarr_attrs_set_string(raw, key.as_ptr(), *t.as_ptr()),
                (List::Texts(t), true) => sys::zarr_attrs_set_strings(raw, key.as_ptr(), t.len(), t.as_ptr()),
            }
        })
    }

    /// Removes a key. An absent key is no error.
    pub fn remove(&self, key: &str) -> Result<()> {
        let key = c_text(key)?;
        // SAFETY: the handle and the key outlive the call.
        check(unsafe { sys::zarr_attrs_erase(self.raw, key.as_ptr()) })
    }

    /// Gets any value as JSON. NaN and Infinity are bare, as Python writes them.
    pub fn get_json(&self, key: &str) -> Result<String> {
        let key = c_text(key)?;
        // SAFETY: the handle and the key outlive the call, which gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_attrs_get_json(self.raw, key.as_ptr(), out)) }
    }

    /// Sets any value from JSON.
    pub fn set_json(&self, key: &str, json: &str) -> Result<()> {
        let (key, json) = (c_text(key)?, c_text(json)?);
        // SAFETY: the handle and both strings outlive the call.
        check(unsafe { sys::zarr_attrs_set_json(self.raw, key.as_ptr(), json.as_ptr()) })
    }

    /// All attributes as one JSON object.
    pub fn to_json(&self) -> Result<String> {
        // SAFETY: the handle is live, the key may be NULL, and the call gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_attrs_get_json(self.raw, ptr::null(), out)) }
    }

    /// Sets every key of a JSON object in one write, and keeps the other attributes.
    pub fn merge_json(&self, json: &str) -> Result<()> {
        let json = c_text(json)?;
        // SAFETY: the handle and the string outlive the call.
        check(unsafe { sys::zarr_attrs_merge_json(self.raw, json.as_ptr()) })
    }

    /// Replaces all attributes by a JSON object.
    pub fn replace_json(&self, json: &str) -> Result<()> {
        let json = c_text(json)?;
        // SAFETY: the handle and the string outlive the call, and the key may be NULL.
        check(unsafe { sys::zarr_attrs_set_json(self.raw, ptr::null(), json.as_ptr()) })
    }

    fn info(&self, key: &CStr) -> Result<AttributeInfo> {
        let (mut code, mut count) = (sys::ZARR_STORED, 0);
        // SAFETY: the handle, the key and both results outlive the call.
        check(unsafe { sys::zarr_attrs_describe(self.raw, key.as_ptr(), &mut code, &mut count) })?;
        let data_type = (code != sys::ZARR_STORED).then(|| DataType::from_code(code)).transpose()?;
        Ok(AttributeInfo { data_type, count })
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
    use super::{Attributes, CStr, Result};

    pub trait FromAttribute: Sized {
        fn get(attrs: &Attributes<'_>, key: &CStr) -> Result<Self>;
    }
}

impl<T: Number> FromAttribute for T {}
impl<T: Number> sealed::FromAttribute for T {
    fn get(attrs: &Attributes<'_>, key: &CStr) -> Result<Self> {
        // SAFETY: the handle and the key outlive the call, which on success has written one `T`.
        let one = unsafe {
            collect(&[1], |to| check(sys::zarr_attrs_get_number(attrs.raw, key.as_ptr(), to.code, to.data)))
        }?;
        Ok(one[0])
    }
}

impl<T: Number> FromAttribute for Vec<T> {}
impl<T: Number> sealed::FromAttribute for Vec<T> {
    fn get(attrs: &Attributes<'_>, key: &CStr) -> Result<Self> {
        measure_then(
            || Ok(attrs.info(key)?.count),
            // SAFETY: the handle and the key outlive the call, which writes exactly `count` of `T` or fails.
            |&count| unsafe {
                collect(&[count], |to| {
                    check(sys::zarr_attrs_get_numbers(attrs.raw, key.as_ptr(), count, to.code, to.data))
                })
            },
        )
    }
}

impl FromAttribute for String {}
impl sealed::FromAttribute for String {
    fn get(attrs: &Attributes<'_>, key: &CStr) -> Result<Self> {
        // SAFETY: the handle and the key outlive the call, which gives a string that is ours.
        unsafe { get_text(|out| sys::zarr_attrs_get_string(attrs.raw, key.as_ptr(), out)) }
    }
}

impl FromAttribute for Vec<String> {}
impl sealed::FromAttribute for Vec<String> {
    fn get(attrs: &Attributes<'_>, key: &CStr) -> Result<Self> {
        // SAFETY: the handle and the key outlive the call, which gives a list that is ours.
        unsafe { get_names(|out| sys::zarr_attrs_get_strings(attrs.raw, key.as_ptr(), out)) }
    }
}
