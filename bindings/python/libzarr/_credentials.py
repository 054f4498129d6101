"""Credentials that the application fetches for remote stores."""

import itertools
from collections.abc import Callable, Mapping
from ctypes import c_void_p
from typing import Any

from ._constants import ZARR_DENIED, ZARR_OK
from ._library import lib
from ._marshal import int64, text
from ._signatures import zarr_credentials_fn, zarr_destroy_fn

# From a store's URL to the keys of zarr_credentials_set(), and perhaps "lifetime_seconds".
FetchCredentials = Callable[[str], Mapping[str, Any]]

_in_use: dict[int, FetchCredentials] = {}
_numbers = itertools.count(1)


def _fill_in(credentials: int, given: Mapping[str, Any]) -> None:
    for key, value in given.items():
        if key == "lifetime_seconds":
            lib.zarr_credentials_set_lifetime(credentials, int64(int(value)))
        elif isinstance(value, str) and "\0" not in value:
            lib.zarr_credentials_set(credentials, text(key), text(value))
        else:
            raise TypeError(f"{key} must be a string without NUL")  # and the message must not show it


def _answer(user: int, url: bytes, credentials: int, call: int) -> int:
    try:
        _fill_in(credentials, _in_use[user](url.decode(errors="surrogateescape")))
    except BaseException as error:  # it cannot pass through C, and this may be a thread of the library
        lib.zarr_call_set_message(call, f"{type(error).__name__}: {error}".encode(errors="replace"))
        return ZARR_DENIED
    return ZARR_OK


_fetch = zarr_credentials_fn(_answer)
_destroy = zarr_destroy_fn(_in_use.pop)


def set_credentials(options: c_void_p, fetch: FetchCredentials) -> None:
    if not callable(fetch):
        raise TypeError(f"credentials must be a function of the URL, not a {type(fetch).__name__}")
    number = next(_numbers)
    _in_use[number] = fetch
    lib.zarr_options_set_credentials(options, _fetch, number, _destroy)
