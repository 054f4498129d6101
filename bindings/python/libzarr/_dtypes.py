"""Between NumPy's types and the library's."""

import importlib
import json
import re
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _constants
from ._constants import ZARR_BFLOAT16, ZARR_STORED

_NUMBERS = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)
_NAMES: dict[int, str] = {getattr(_constants, f"ZARR_{name.upper()}"): name for name in _NUMBERS}
_CODES = {np.dtype(name): code for code, name in _NAMES.items() if code != ZARR_BFLOAT16}
_USER_DEFINED = 2  # a dtype's isbuiltin, as for those of ml_dtypes


def _ordinary_name(name: str) -> str | None:
    """What a small type, such as float8_e4m3 or int4, is read as. None for any other."""
    if re.fullmatch(r"u?int[24]", name):
        return name[:-1] + "8"
    if re.fullmatch(r"complex_(b?float16|float[468]_\w+)", name):
        return "complex64"
    return "float32" if re.fullmatch(r"float[468]_\w+", name) else None


def _number_code(dtype: np.dtype[Any]) -> int:
    return _CODES.get(dtype) or (ZARR_BFLOAT16 if dtype.name == "bfloat16" else ZARR_STORED)


def number_code(dtype: np.dtype[Any]) -> int:
    """The zarr_dtype for a buffer that must hold numbers."""
    if (code := _number_code(dtype)) == ZARR_STORED:
        raise TypeError(f"expected numbers in the machine's byte order, not {dtype}")
    return code


def number_type(code: int) -> np.dtype[Any] | None:
    """The NumPy type for a zarr_dtype, if that is a number."""
    return _numpy_type(_NAMES[code]) if code in _NAMES else None


def _unrounded(items: NDArray[Any]) -> NDArray[Any] | None:
    """Python's numbers as 64-bit integers if those hold them all, and otherwise as reals."""
    # NumPy's durations count as integers.
    if not items.size or not all(
        isinstance(i, Real) and not isinstance(i, np.timedelta64) for i in items.flat
    ):
        return None
    if all(isinstance(item, Integral) or float(item).is_integer() for item in items.flat):
        whole = [int(item) for item in items.flat]
        for limits in np.iinfo(np.int64), np.iinfo(np.uint64):
            if limits.min <= min(whole) and max(whole) <= limits.max:
                return np.array(whole, limits.dtype).reshape(items.shape)
    return items.astype(np.float64)


def as_array(value: object) -> NDArray[Any]:
    """In the machine's byte order, and with no number changed: converting is left to the library."""
    values = np.asarray(value)
    # Left to itself, NumPy makes reals of a list with both 1 and 2**63, and an object of 10**30.
    is_listed = isinstance(value, list | tuple | range)
    if values.dtype.kind == "O" or (
        is_listed and values.dtype == np.float64 and (abs(values) >= 2**53).any()
    ):
        exact = _unrounded(np.asarray(value, dtype=object))
        return values if exact is None else exact
    if values.dtype.isbuiltin == _USER_DEFINED and (ordinary := _ordinary_name(values.dtype.name)):
        return values.astype(ordinary)
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def c_number(value: object) -> tuple[int, bytes]:
    """The zarr_dtype and the bytes of one number."""
    number = as_array(value).reshape(())
    return number_code(number.dtype), number.tobytes()


def _as_times(value: object, dtype: np.dtype[Any]) -> NDArray[Any]:
    given = np.asarray(value)
    if given.dtype.kind in "OSU":
        with suppress(ValueError):  # counts of ticks have no unit of their own
            given = np.asarray(value, dtype=dtype.char)
    if given.dtype.kind in "mM" and given.dtype.kind != dtype.kind:
        raise TypeError(f"cannot convert between {dtype} and {given.dtype}")
    times = given.astype(dtype, copy=False)
    if given.dtype.kind == dtype.kind and given.dtype != dtype and np.can_cast(given.dtype, dtype):
        # An older NumPy wraps around on the way to a finer unit.
        wrapped = given[(times.astype(given.dtype) != given) & ~np.isnat(given)]
        if wrapped.size:
            raise OverflowError(f"the value {wrapped[0]} does not fit {dtype}")
    return times


def _describe(dtype: np.dtype[Any]) -> object:
    if dtype.names is None:
        return dtype.name if dtype.name == "bfloat16" or _ordinary_name(dtype.name) else dtype.str
    fields = [(name, dtype[name]) for name in dtype.names]
    return [[name, _describe(field.base), *([field.shape] if field.shape else [])] for name, field in fields]


def type_name(dtype: DTypeLike) -> str:
    """The name that zarr_builder_set_data_type() takes."""
    if isinstance(dtype, str) and (dtype in ("string", "bytes", "bfloat16") or _ordinary_name(dtype)):
        return dtype
    given = np.dtype(dtype)
    if given.kind in "OT" or (given.kind in "US" and given.itemsize == 0):
        return "bytes" if given.kind == "S" else "string"
    description = _describe(given)
    return description if isinstance(description, str) else json.dumps(description)


def _numpy_type(description: str | list[Any], in_struct: bool = False) -> np.dtype[Any]:
    if isinstance(description, list):
        return np.dtype([(f[0], _numpy_type(f[1], True), *map(tuple, f[2:])) for f in description])
    if description == "bfloat16":
        try:
            scalar: type[np.generic] = importlib.import_module("ml_dtypes").bfloat16
        except ImportError:
            # float32 holds every value, but the fields of a struct are not converted.
            return np.dtype("V2" if in_struct else "float32")
        return np.dtype(scalar)
    if ordinary := _ordinary_name(description):
        return np.dtype(ordinary)
    return np.dtype(object if description in ("string", "bytes") else description).newbyteorder("=")


class ElementType:
    """An array's type: how its elements look in NumPy, and how values are handed to the library."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.dtype = _numpy_type(json.loads(name) if name.startswith("[") else name)
        self.code = _number_code(self.dtype)
        self.is_variable = name in ("string", "bytes")
        self.is_unicode = name == "string" or self.dtype.kind == "U"

    def memory_type(self, dtype: np.dtype[Any]) -> int:
        """The zarr_dtype for a buffer of `dtype`."""
        code = _number_code(dtype)
        if code == ZARR_STORED and dtype != self.dtype:
            raise TypeError(f"cannot convert between {self.name} and {dtype}")
        return code

    def to_memory(self, value: object) -> NDArray[Any]:
        """`value` as the library can take it. Strings that must be packed first have the type object."""
        kind = self.dtype.kind
        if kind in "OSU":
            if isinstance(value, np.ndarray) and value.dtype == self.dtype:
                return np.asarray(value)
            return np.asarray(value, dtype=object)  # NumPy would cut what is too long for a fixed width
        if kind in "mM":
            return _as_times(value, self.dtype)
        if self.code == ZARR_STORED:
            return np.asarray(value, dtype=self.dtype)
        values = as_array(value)
        if values.dtype.kind == "O":
            raise TypeError(f"cannot convert between {self.name} and objects that are not real numbers")
        return values


_NUMBER_TYPES = {dtype.name: ElementType(dtype.name) for dtype in _CODES}


def element_type(name: str) -> ElementType:
    return _NUMBER_TYPES.get(name) or ElementType(name)
