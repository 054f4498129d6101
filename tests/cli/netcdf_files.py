"""netCDF files that other programs write, and what xarray sees in them."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from interop.strict_xarray import warnings_as_errors, xr

netcdf4 = pytest.importorskip("netCDF4", reason="netCDF4-python is not installed")


def ncgen(path: Path, cdl: str | bytes, kind: str = "nc4") -> Path:
    if shutil.which("ncgen") is None:
        pytest.skip("ncgen is not installed")
    body = cdl.encode() if isinstance(cdl, str) else cdl
    subprocess.run(["ncgen", "-k", kind, "-o", path], input=b"netcdf x {" + body + b"}", check=True)
    return path


def load(path: Path, **options: Any) -> Any:
    """The whole tree, where any warning is an error."""
    engine = "zarr" if path.is_dir() else "netcdf4"
    with warnings_as_errors(), xr.open_datatree(path, engine=engine, **options) as tree:
        return tree.load()


def assert_same(one: Path, other: Path, **options: Any) -> None:
    xr.testing.assert_identical(load(one, **options), load(other, **options))


def weather(first_day: int = 0, days: int = 6) -> Any:
    """With missing values, time bounds, and coordinates of three kinds."""
    day = np.arange(first_day, first_day + days)
    start = np.datetime64("2001-01-01", "ns") + day * np.timedelta64(1, "D")
    tas = (250 + day[:, None, None] + np.arange(20).reshape(4, 5) / 8).astype("f4")
    tas[:, 1, 2] = np.nan
    data = xr.Dataset(
        {
            "tas": (("time", "lat", "lon"), tas, {"units": "K", "long_name": "Température"}),
            "count": (("lat", "time"), (np.arange(4)[:, None] * day).astype("i2")),
            "land": (("lat", "lon"), np.arange(20).reshape(4, 5) % 3 == 0),
            "time_bnds": (("time", "nv"), np.stack([start, start + np.timedelta64(1, "D")], axis=1)),
        },
        {
            "time": ("time", start + np.timedelta64(12, "h"), {"bounds": "time_bnds"}),
            "lat": [-30.0, 0, 30, 60],
            "lon": np.arange(5, dtype="i4"),
            "height": 2.0,
            "zone": ("lat", ["south", "équateur", "", "north"]),
        },
        {"title": "A run", "levels": np.array([1, 2], "i2"), "ratio": 2.0},
    )
    data.time.encoding = {"units": "hours since 2001-01-01", "dtype": "i4"}
    data.time_bnds.encoding = {"dtype": "i4"}
    return data
