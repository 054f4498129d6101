"""Opening stores with xarray's defaults, where any warning is an error."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

pytest.importorskip("zarr", minversion="3.2", reason="zarr-python 3 is not installed")
cftime = pytest.importorskip("cftime")
xr = pytest.importorskip("xarray")

in_both_formats = pytest.mark.parametrize("version", [2, 3])

CALENDARS = ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"]


@contextmanager
def warnings_as_errors() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


def load(path: Path, **options: Any) -> Any:
    with warnings_as_errors():
        return xr.open_zarr(path, **options).load()


def load_tree(path: Path, **options: Any) -> Any:
    with warnings_as_errors():
        return xr.open_datatree(path, engine="zarr", **options).load()
