"""Where a job on a whole hierarchy begins: in an open store or group, or at a URL."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ._hierarchy import Group, Store
from ._location import Location, spell

Place = Store | Group | str | os.PathLike[str]
Options = Mapping[str, Any] | None  # the keywords of libzarr.open()


def located(place: Place, options: Options) -> Store | Group | Location:
    if isinstance(place, Store | Group):
        if options:
            raise ValueError("options are for a URL; an open store has its own")
        return place
    if not isinstance(place, str | os.PathLike):
        kind = type(place).__name__
        raise TypeError(f"expected a Store, a Group or a URL, not {kind}; name a node by its store and path")
    rest = dict(options or {})
    credentials = rest.pop("credentials", None)
    return Location(os.fspath(place), "r", spell(rest), credentials)


@contextmanager
def opened(place: Place, path: str, options: Options) -> Iterator[tuple[object, bytes]]:
    """The store and the path from its root, as C takes them. A URL is opened for reading."""
    found = located(place, options)
    if isinstance(found, Location):
        with Store(found.open(), found.url) as store:
            yield store._at(path)
    else:
        yield found._at(path)
