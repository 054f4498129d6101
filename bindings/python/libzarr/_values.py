"""From Python's numbers, strings, dates and durations to the two forms that datasets take."""

from ctypes import Array, c_char_p
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._constants import ZARR_STRING
from ._dates import Date, date_text, is_date
from ._dtypes import as_array, c_number
from ._marshal import c_texts, text

DurationLike = timedelta | np.timedelta64


def as_values(given: object) -> NDArray[Any]:
    """An array of numbers in the machine's byte order, or one of strings, dates and durations."""
    if isinstance(given, Date):  # a tuple, which NumPy would take apart
        given = given.isoformat()
    elif isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple):
        given = [as_values(item) for item in given]
    elif isinstance(given, np.ma.MaskedArray) and given.mask.any() and given.dtype.kind in "biufc":
        given = np.where(given.mask, np.nan, given.data)  # netCDF4 gives missing values as a mask
    return as_array(given)


def may_be_rounded(given: object, values: NDArray[Any]) -> bool:
    """Whether `as_values` has made reals of large integers, because some of them are masked or NaN."""
    is_masked = isinstance(given, np.ma.MaskedArray) and given.dtype.kind in "iu"
    if values.dtype != np.float64 or not (is_masked or isinstance(given, list | tuple)):
        return False
    return bool((abs(values) >= 2**53).any() and np.isnan(values).any())


def with_missing(given: object, values: NDArray[Any], missing: int) -> NDArray[Any]:
    """The exact numbers of `given`, and `missing` where `values` has NaN."""
    items = np.array(given, dtype=object)
    items[np.isnan(values)] = missing
    return as_array(items)


def duration_text(duration: DurationLike) -> str:
    # pandas has nanoseconds, which NumPy would drop.
    exact: Any = getattr(duration, "to_timedelta64", lambda: np.timedelta64(duration))()
    unit, scale = np.datetime_data(exact.dtype)
    return "NaT" if np.isnat(exact) else f"{int(exact.astype(np.int64)) * scale} {unit}"


def is_text(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "OSUTMm"


def label_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, DurationLike):
        return duration_text(value)
    if isinstance(value, str) or is_date(value):
        return date_text(value)
    raise TypeError(f"expected a string, a date or a duration, not {type(value).__name__}")


def c_label(label: object) -> tuple[int, bytes | None]:
    """The type and the bytes of one label, or NULL for None."""
    if label is None:
        return ZARR_STRING, None
    value = as_values(label).reshape(())
    if is_text(value):
        return ZARR_STRING, text(label_text(value[()]))
    return c_number(value)


def as_texts(values: NDArray[Any]) -> tuple[int, "Array[c_char_p]"]:
    """The count and the C strings, in C order."""
    return c_texts(map(label_text, values.flat))
