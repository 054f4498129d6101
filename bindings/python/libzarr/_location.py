"""Where a store lies and how it was opened, which is what a pickle holds in place of a handle."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_void_p
from dataclasses import dataclass
from urllib.parse import quote, unquote

from ._credentials import FetchCredentials, set_credentials
from ._library import lib
from ._marshal import Handle, made, text

OptionValue = str | int | bool | os.PathLike[str] | Sequence[str] | None

_FILE_OPTIONS = ("ca_bundle", "credentials_file", "join_file")
# A worker may end without closing anything, so what it writes must not wait in memory.
_UNBUFFERED = (("write_buffer_bytes", "0"), ("background_bytes", "0"))


def _split(url: str) -> tuple[str, str]:
    """The scheme, "" for a plain path, and the rest."""
    match = re.fullmatch(r"([^/]*?)://(.*)", url, re.DOTALL)
    return (match[1].lower(), match[2]) if match else ("", url)


def _absolute(path: str) -> str:
    path = os.path.expanduser(path)
    # Not abspath(), which would take ".." back across a symbolic link.
    return path if not path or os.path.isabs(path) else os.path.join(os.getcwd(), path)


def _anchored(url: str) -> str:
    scheme, rest = _split(url)
    if scheme == "file" and not rest.startswith(("/", "localhost/")):
        return f"file://{quote(os.fsencode(_absolute(unquote(rest, errors='surrogateescape'))))}"
    return url if scheme else _absolute(url)


def spell(options: dict[str, OptionValue]) -> tuple[tuple[str, str], ...]:
    """As zarr_options_set() takes them. A list sets its key once for each item, and None not at all."""
    return tuple(
        (key, str(item).lower() if isinstance(item, bool) else str(item))
        for key, value in sorted(options.items())
        for item in (value if isinstance(value, list | tuple) else [value])
        if item is not None
    )


@dataclass(frozen=True, repr=False)  # a repr would show secrets
class Location:
    url: str
    mode: str
    options: tuple[tuple[str, str], ...]
    credentials: FetchCredentials | None
    memory: tuple[int, str] | None = None  # the process, and a mark that tells this store from others

    @contextmanager
    def c_options(self) -> Iterator[c_void_p]:
        with made(lib.zarr_options_new, lib.zarr_options_free) as options:
            for key, value in self.options:
                lib.zarr_options_set(options, text(key), text(value))
            if self.credentials is not None:
                set_credentials(options, self.credentials)
            yield options

    def open(self) -> Handle:
        if self.memory and self.memory[0] != os.getpid():
            raise ValueError(f"{self.url} is in the memory of another process; use a folder to share a store")
        with self.c_options() as options:
            return Handle(lib.zarr_store_open, lib.zarr_store_close, text(self.url), text(self.mode), options)

    def again(self) -> "Location":
        """How to open the same store later, from any working directory, and erase nothing."""
        scheme = _split(self.url)[0]
        mode = self.mode
        if mode not in ("r", "r+"):
            mode = "r+" if scheme in ("", "file", "memory") else "a"  # an empty bucket is not there yet
        options = tuple((k, _absolute(v) if k in _FILE_OPTIONS else v) for k, v in self.options)
        return Location(
            _anchored(self.url),
            mode,
            (*(option for option in options if option[0] not in dict(_UNBUFFERED)), *_UNBUFFERED),
            self.credentials,
            (os.getpid(), uuid.uuid4().hex) if scheme == "memory" else None,
        )

    def token(self) -> str:
        """The same for the same store, in any process."""
        return hashlib.sha256(ascii((self.url, self.mode, self.options, self.memory)).encode()).hexdigest()


def for_pickle(location: Location | None, handle: Handle) -> Location:
    """Refuses now what a worker could not open, or could not write without loss."""
    if not handle.is_open:
        raise ValueError("cannot pickle a store or node that is closed")
    if location is None:
        raise TypeError("cannot pickle a store that libzarr.open() did not open, or its nodes")
    scheme, rest = _split(location.url)
    if scheme == "memory" and not rest:
        raise TypeError(
            'cannot pickle or copy what lies in "memory://", since nothing else can open that store; '
            "use a folder"
        )
    if scheme in ("", "file") and location.mode != "r":
        path = unquote(rest.removeprefix("localhost"), errors="surrogateescape") if scheme else rest
        path = os.path.expanduser(path)
        if os.path.isfile(path) or (path.lower().endswith(".zip") and not os.path.isdir(path)):
            raise TypeError(
                f"cannot pickle or copy what lies in {path} while it is open for writing, since a zip "
                'archive has one writer; close it, and open it in mode "r"'
            )
    return location
