"""Between NumPy arrays of str or bytes and the library's offsets into one buffer."""

from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import lib
from ._marshal import Function, bytes_at, made

_BATCH = 8192  # strings, whose temporaries stay in the processor's cache


def string_bytes(value: object) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, bytes):
        return bytes(value)
    raise TypeError(f"expected str or bytes, not {type(value).__name__}")


def _pack_joined(items: list[Any]) -> tuple[NDArray[np.int64], bytes] | None:
    """Encodes all at once, with NUL between them. None unless all are str, and without NUL."""
    try:
        joined = "\0".join(items).encode()
    except (TypeError, UnicodeError):
        return None
    gaps = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0)
    if len(gaps) != len(items) - 1:
        return None
    data = joined.replace(b"\0", b"")
    return np.concatenate([[0], gaps - np.arange(len(gaps)), [len(data)]], dtype=np.int64), data


def _pack_each(items: list[Any]) -> tuple[NDArray[np.int64], bytes]:
    encoded = list(map(string_bytes, items))
    return np.fromiter(accumulate(map(len, encoded), initial=0), np.int64), b"".join(encoded)


def pack_strings(values: NDArray[Any]) -> tuple[int, bytes, bytes]:
    """The count, the offsets and the data, in C order."""
    items = values.ravel().tolist()
    offsets, data = _pack_joined(items) or _pack_each(items)
    return len(items), offsets.tobytes(), data


def _unpack(offsets: NDArray[np.int64], data: bytes, is_unicode: bool) -> list[str] | list[bytes]:
    if b"\0" in data or len(offsets) < 100:
        items = [data[begin:end] for begin, end in pairwise(offsets.tolist())]
        return list(map(bytes.decode, items)) if is_unicode else items
    # With NUL between them, Python decodes and cuts them all in one go.
    is_text = np.ones(len(data) + len(offsets) - 2, bool)
    is_text[offsets[1:-1] + np.arange(len(offsets) - 2)] = False
    joined = np.zeros(len(is_text), np.uint8)
    joined[is_text] = np.frombuffer(data, np.uint8)
    return joined.tobytes().decode().split("\0") if is_unicode else joined.tobytes().split(b"\0")


def get_strings(is_unicode: bool, function: Function, *arguments: object) -> NDArray[Any]:
    with made(function, lib.zarr_strings_free, *arguments) as strings:
        count = lib.zarr_strings_count(strings)
        offsets = np.frombuffer(bytes_at(lib.zarr_strings_offsets(strings), 8 * (count + 1)), np.int64)
        data = lib.zarr_strings_data(strings) or 0

        def batch(first: int) -> list[str] | list[bytes]:
            some = offsets[first : first + _BATCH + 1]
            begin, end = int(some[0]), int(some[-1])
            return _unpack(some - begin, bytes_at(data + begin, end - begin), is_unicode)

        return np.fromiter(chain.from_iterable(map(batch, range(0, count, _BATCH))), object, count)
