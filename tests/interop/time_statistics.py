"""Made-up weather in any calendar, and its statistics as xarray and cdo compute them."""

import os
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from environment import plain_environment
from interop.strict_xarray import cftime, xr

UNITS = "hours since 2000-01-01"
THREE_CALENDARS = ["standard", "noleap", "360_day"]
# The names that xarray and cdo have for each.
METHODS = {
    "mean": ("mean", "mean"),
    "minimum": ("min", "min"),
    "maximum": ("max", "max"),
    "sum": ("sum", "sum"),
    "standard_deviation": ("std", "std"),
}
PERIODS = {"day": ("1D", "day"), "month": ("MS", "mon"), "season": ("QS-DEC", "seas"), "year": ("YS", "year")}


def weather(calendar: str, hours: Any) -> Any:
    """One cell is always missing, one for the first 40 days, and a tenth of the others."""
    chance = np.random.default_rng(0)
    tas = chance.normal(280, 9, (len(hours), 3, 4)).astype("f4")
    tas[chance.random(tas.shape) < 0.1] = tas[:, 0, 0] = tas[hours < 40 * 24, 2, 1] = np.nan
    data = xr.Dataset(
        {"tas": (("time", "lat", "lon"), tas, {"units": "K"})},
        {
            "time": cftime.num2date(hours, UNITS, calendar),
            "lat": ("lat", [-30.0, 0, 30], {"units": "degrees_north"}),
            "lon": ("lon", [0.0, 90, 180, 270], {"units": "degrees_east"}),
        },
    )
    data.time.encoding = {"units": UNITS, "calendar": calendar, "dtype": "f8"}
    data.tas.encoding = {"_FillValue": np.float32(1e20)}
    return data


def by_xarray(values: Any, every: str, method: str) -> Any:
    # Unlike cdo, xarray would give 0 as the sum of nothing.
    options = {"min_count": 1} if method == "sum" else {}
    periods = values.astype("f8").resample(time=PERIODS[every][0])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        return getattr(periods, METHODS[method][0])(**options)


def by_cdo(file: Path, *steps: tuple[str, str]) -> Any:
    """Applies each period and method in turn."""
    prefix = os.environ.get("ZARR_NETCDF_TOOLS")
    if not prefix:
        pytest.skip("ZARR_NETCDF_TOOLS is not set")
    pytest.importorskip("netCDF4", reason="netCDF4-python is not installed")
    operators = [f"-{PERIODS[every][1]}{METHODS[method][1]}" for every, method in reversed(steps)]
    result = file.with_suffix(".cdo.nc")
    command = [f"{prefix}/bin/cdo", "-s", "-O", "--double", *operators, str(file), str(result)]
    subprocess.run(command, env=plain_environment(), check=True)
    return xr.load_dataset(result, decode_times=False).tas


def assert_close(ours: Any, theirs: Any) -> None:
    """To the rounding of a float32."""
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours, theirs, rtol=2e-7, equal_nan=True)
