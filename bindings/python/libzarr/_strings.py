"""Between NumPy arrays of str or bytes and the library's offsets into one buffer."""

from itertools import accumulate, pairwise
from struct import pack, unpack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import lib
from ._marshal import Function, bytes_at, made


def string_bytes(value: object) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, bytes):
        return bytes(value)
    raise TypeError(f"expected str or bytes, not {type(value).__name__}")


def pack_strings(values: NDArray[Any]) -> tuple[int, bytes, bytes]:
    """The count, the offsets and the data, in C order."""
    items = [string_bytes(value) for value in values.flat]
    offsets = pack(f"{len(items) + 1}q", 0, *accumulate(map(len, items)))
    return len(items), offsets, b"".join(items)


def get_strings(is_unicode: bool, function: Function, *arguments: object) -> NDArray[Any]:
    with made(function, lib.zarr_strings_free, *arguments) as strings:
        count = lib.zarr_strings_count(strings)
        offsets = unpack(f"{count + 1}q", bytes_at(lib.zarr_strings_offsets(strings), 8 * (count + 1)))
        data = bytes_at(lib.zarr_strings_data(strings), offsets[-1])
    items = (data[begin:end] for begin, end in pairwise(offsets))
    return np.fromiter(map(bytes.decode, items) if is_unicode else items, dtype=object, count=count)
