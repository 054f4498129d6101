"""What the jobs on a whole hierarchy are given: an open store or group, or a URL; and settings."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_void_p
from typing import Any

from ._hierarchy import Group, Store
from ._location import Location, spell
from ._marshal import Function, text

Place = Store | Group | str | os.PathLike[str]
Options = Mapping[str, Any] | None  # the keywords of libzarr.open()


def located(place: Place, options: Options, mode: str = "r") -> Store | Group | Location:
    if isinstance(place, Store | Group):
        if options:
            raise ValueError("options are for a URL; an open store has its own")
        return place
    if not isinstance(place, str | os.PathLike):
        kind = type(place).__name__
        raise TypeError(f"expected a Store, a Group or a URL, not {kind}; name a node by its store and path")
    rest = dict(options or {})
    credentials = rest.pop("credentials", None)
    return Location(os.fspath(place), mode, spell(rest), credentials)


@contextmanager
def opened(
    place: Place, path: str, options: Options = None, mode: str = "r"
) -> Iterator[tuple[object, bytes]]:
    """The store and the path from its root, as C takes them. A URL is opened in `mode`."""
    found = located(place, options, mode)
    if isinstance(found, Location):
        with Store(found.open(), found.url) as store:
            yield store._at(path)
    else:
        yield found._at(path)


def apply_settings(set_one: Function, handle: c_void_p, settings: Mapping[str, Any]) -> None:
    """None is the default, and a list sets its key once for each item."""
    for key, value in spell({key: value for key, value in settings.items() if value is not None}):
        set_one(handle, text(key), text(value))
