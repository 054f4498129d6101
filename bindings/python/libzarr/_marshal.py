"""Passing plain values to the C library, and taking over what it returns."""

import json
import operator
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import Array, byref, c_char, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from struct import error as StructError
from struct import pack
from typing import Any, SupportsIndex

import numpy as np

from ._calls import Pointer, check_closable, withdraw
from ._library import CLOSED, lib

Function = Callable[..., Any]


def text(value: str) -> bytes:
    if "\0" in value:
        raise ValueError(f"a text holds a NUL character at position {value.index(chr(0))}")
    return value.encode(errors="surrogateescape")


def c_texts(values: Iterable[str]) -> tuple[int, "Array[c_char_p]"]:
    """The count and an array of C strings."""
    items = [text(value) for value in values]
    return len(items), (c_char_p * len(items))(*items)


def check_settings(settings: Mapping[str, object], declared: type) -> None:
    """Refuses a keyword that the TypedDict `declared` lacks."""
    known = declared.__annotations__
    if unknown := settings.keys() - known.keys():
        raise TypeError(f"unknown setting {min(unknown)!r}; the settings are {', '.join(known)}")


def _fitted(value: SupportsIndex, bits: int) -> int:
    """Checks a number, which ctypes would wrap around without a word."""
    number = operator.index(value)
    if not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise OverflowError(f"{number} does not fit in {bits} bits")
    return number


def int64(value: SupportsIndex) -> int:
    return _fitted(value, 64)


def int32(value: SupportsIndex) -> int:
    return _fitted(value, 32)


def int64s(values: Iterable[SupportsIndex] | SupportsIndex) -> tuple[int, bytes]:
    """The count and the packed values. A single number counts as one."""
    items = list(values) if isinstance(values, Iterable) else [values]
    numbers = [operator.index(item) for item in items]
    try:
        return len(numbers), pack(f"{len(numbers)}q", *numbers)
    except StructError:
        raise OverflowError(f"{numbers} do not all fit in 64 bits") from None


def _plain(value: object) -> object:
    # tolist() would give the bare ticks of a time in nanoseconds.
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be stored as JSON")


def json_text(value: object) -> bytes:
    return json.dumps(value, default=_plain).encode()


def bytes_at(address: int | None, size: int) -> bytes:
    # string_at() stops at 2 GiB.
    return (c_char * size).from_address(address).raw if address and size else b""


@contextmanager
def made(create: Function, release: Function, *arguments: object) -> Iterator[c_void_p]:
    """What `create` returns through its last argument, for the length of a `with` block."""
    pointer = c_void_p()
    create(*arguments, byref(pointer))
    try:
        yield pointer
    finally:
        release(pointer)


def get_int32(function: Function, *arguments: object) -> int:
    out = c_int32()
    function(*arguments, byref(out))
    return out.value


def get_int64(function: Function, *arguments: object) -> int:
    out = c_int64()
    function(*arguments, byref(out))
    return out.value


def get_shape(function: Function, rank: int, *arguments: object) -> tuple[int, ...]:
    out = (c_int64 * rank)()
    function(*arguments, rank, out)
    return tuple(out[:])


def get_text(function: Function, *arguments: object) -> str:
    out = c_char_p()
    function(*arguments, byref(out))
    try:
        return (out.value or b"").decode(errors="surrogateescape")
    finally:
        lib.zarr_free(out)


def get_names(function: Function, *arguments: object) -> list[str]:
    with made(function, lib.zarr_names_free, *arguments) as names:
        count = lib.zarr_names_count(names)
        return [lib.zarr_names_at(names, i).decode(errors="surrogateescape") for i in range(count)]


def get_bytes(function: Function, *arguments: object) -> bytes:
    out, size = c_void_p(), c_size_t()
    function(*arguments, byref(out), byref(size))
    try:
        return bytes_at(out.value, size.value)
    finally:
        lib.zarr_free(out)


class Handle:
    """Owns an object of the library. It is closed by close(), when collected, or at exit."""

    def __init__(self, create: Function | int, close: Function, *arguments: object) -> None:
        """`create` may instead be the address of an object that exists."""
        if isinstance(create, int):
            self._pointer = pointer = Pointer(create)
        else:
            self._pointer = pointer = Pointer()
            create(*arguments, byref(pointer))
        self._close = weakref.finalize(self, lambda: close(withdraw(pointer)))

    @property
    def pointer(self) -> c_void_p:
        if not self._pointer:
            raise ValueError(CLOSED)
        return self._pointer

    @property
    def is_open(self) -> bool:
        return bool(self._pointer)

    def close(self) -> None:
        """Waits for the calls that other threads are making with it."""
        check_closable(self._pointer)
        self._close()

    def __reduce__(self) -> str:
        raise TypeError(
            "a schema, or a view such as attrs or oindex, cannot be pickled or copied; a store or a node can"
        )
