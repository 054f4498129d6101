"""Finding and loading the C library, and turning its statuses into exceptions."""

import ctypes
import functools
import os
import sys
from collections.abc import Callable, Iterator

from ._calls import Pointer, tracked
from ._signatures import CHECKED, PLAIN

_FILE = "libzarr.1.dylib" if sys.platform == "darwin" else "libzarr.so.1"
_REMEDY = (
    "Build and install it from the libzarr sources with `cmake -B build -DBUILD_TESTING=OFF && "
    f"cmake --build build && cmake --install build`, or set ZARR_LIBRARY to the path of {_FILE}."
)
CLOSED = "the store, node or dataset is closed"


class ZarrError(Exception):
    """A failure in the library. `status` is its name in the C API, such as "ZARR_NOT_FOUND"."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return self.message


class NotFoundError(ZarrError, KeyError):
    """ZARR_NOT_FOUND, which is also what a mapping must raise."""


def _candidates() -> Iterator[str]:
    if chosen := os.environ.get("ZARR_LIBRARY"):
        yield chosen  # and nothing else: another copy would hide a mistyped path
        return
    yield os.path.join(sys.prefix, "lib", _FILE)
    yield _FILE  # the loader's own search
    for prefix in (os.path.expanduser("~/.local"), "/usr/local"):
        yield os.path.join(prefix, "lib", _FILE)


def _find() -> ctypes.CDLL:
    failures = []
    for candidate in _candidates():
        try:
            return ctypes.CDLL(candidate)
        except OSError as error:
            failures.append(f"  {error}")
    raise ImportError("\n".join(["cannot load the C library libzarr:", *failures, _REMEDY]))


def _checked(function: Callable[..., int]) -> Callable[..., int]:
    def call(*arguments: object) -> int:
        if status := tracked(function, *arguments):
            name = lib.zarr_status_name(status).decode()
            if name == "ZARR_INVALID_ARGUMENT" and any(type(a) is Pointer and not a for a in arguments):
                raise ValueError(CLOSED)
            kind = NotFoundError if name == "ZARR_NOT_FOUND" else ZarrError
            raise kind(name, lib.zarr_last_error().decode(errors="replace"))
        return 0

    return functools.wraps(function)(call)


def _load() -> ctypes.CDLL:
    library = _find()
    for name, (result, *arguments) in (PLAIN | CHECKED).items():
        function = getattr(library, name, None)
        if function is None:
            raise ImportError(f"{library._name} is too old or not libzarr: it lacks {name}. {_REMEDY}")
        function.restype = result
        function.argtypes = arguments
        if name in CHECKED:
            setattr(library, name, _checked(function))
    return library


lib = _load()
