"""From Python's numbers, strings and dates to the two forms that datasets take."""

from ctypes import Array, c_char_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dates import Date, date_text, is_date
from ._dtypes import as_array
from ._marshal import c_texts


def as_values(given: object) -> NDArray[Any]:
    """An array of numbers in the machine's byte order, or one of strings and dates."""
    if isinstance(given, Date):  # a tuple, which NumPy would take apart
        given = given.isoformat()
    elif isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple):
        given = [as_values(item) for item in given]
    elif isinstance(given, np.ma.MaskedArray) and given.mask.any() and given.dtype.kind in "biufc":
        given = np.where(given.mask, np.nan, given.data)  # netCDF4 gives missing values as a mask
    return as_array(given)


def is_text(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "OSUTM"


def label_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, str) or is_date(value):
        return date_text(value)
    raise TypeError(f"expected a string or a date, not {type(value).__name__}")


def as_texts(values: NDArray[Any]) -> tuple[int, "Array[c_char_p]"]:
    """The count and the C strings, in C order."""
    return c_texts(map(label_text, values.flat))
