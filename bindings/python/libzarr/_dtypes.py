"""Between NumPy's types and the library's."""

import importlib
import json
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

STORED, STRING, BYTES = 0, 18, 19

# The values of zarr_dtype, from 1.
_NUMBERS = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)
_CODES = {np.dtype(name): code for code, name in enumerate(_NUMBERS, 1) if name != "bfloat16"}
_BFLOAT16 = _NUMBERS.index("bfloat16") + 1


def _number_code(dtype: np.dtype[Any]) -> int:
    return _CODES.get(dtype) or (_BFLOAT16 if dtype.name == "bfloat16" else STORED)


def number_code(dtype: np.dtype[Any]) -> int:
    """The zarr_dtype for a buffer that must hold numbers."""
    if (code := _number_code(dtype)) == STORED:
        raise TypeError(f"expected numbers in the machine's byte order, not {dtype}")
    return code


def number_type(code: int) -> np.dtype[Any] | None:
    """The NumPy type for a zarr_dtype, if that is a number."""
    return _numpy_type(_NUMBERS[code - 1]) if 0 < code <= len(_NUMBERS) else None


def in_native_order(values: NDArray[Any]) -> NDArray[Any]:
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def _describe(dtype: np.dtype[Any]) -> object:
    if dtype.names is None:
        return "bfloat16" if dtype.name == "bfloat16" else dtype.str
    fields = [(name, dtype[name]) for name in dtype.names]
    return [[name, _describe(field.base), *([field.shape] if field.shape else [])] for name, field in fields]


def type_name(dtype: DTypeLike) -> str:
    """The name that zarr_builder_set_data_type() takes."""
    if isinstance(dtype, str) and dtype in ("string", "bytes", "bfloat16"):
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
        if code == STORED and dtype != self.dtype:
            raise TypeError(f"cannot convert between {self.name} and {dtype}")
        return code

    def to_memory(self, value: object) -> NDArray[Any]:
        """`value` as the library can take it. Strings that must be packed first have the type object."""
        kind = self.dtype.kind
        if kind in "OSU":
            if isinstance(value, np.ndarray) and value.dtype == self.dtype:
                return np.asarray(value)
            return np.asarray(value, dtype=object)  # NumPy would cut what is too long for a fixed width
        if self.code == STORED or (kind in "iu" and isinstance(value, list | tuple)):
            # Left to itself, NumPy makes reals of a list with both 1 and 2**63.
            return np.asarray(value, dtype=self.dtype)
        return in_native_order(np.asarray(value))
