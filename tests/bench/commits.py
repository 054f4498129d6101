"""What a step of many variables costs with its commit, early and late in a run, beside xarray's append."""

from __future__ import annotations

import statistics
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import libzarr
import numpy as np
import xarray
from numpy.typing import NDArray

from .tables import print_table

NAMES = [f"v{number:03}" for number in range(200)]
GRID = {"lat": 18, "lon": 36}  # small, so that the commit is what counts
DIMENSIONS = ("time", *GRID)
START = np.datetime64("2000-01-01", "ns")
NOISE = np.random.default_rng(3).normal(280, 10, (len(NAMES), *GRID.values())).astype(np.float32)


def fields(step: int) -> NDArray[Any]:
    return NOISE + np.float32(step)


def date(step: int) -> np.datetime64:
    return START + np.timedelta64(step, "D")


def create(path: Path) -> None:
    schema = libzarr.Schema()
    schema.add_dimension("time", None)
    schema.add_time("time", "days since 2000-01-01")
    for name, length in GRID.items():
        schema.add_dimension(name, length)
    for name in NAMES:
        schema.add_variable(name, "float32", DIMENSIONS, attrs={"units": "K"})
    with libzarr.open(path, "w") as store:
        store.create_dataset("", schema).close()


def time_libzarr(path: Path, steps: range) -> list[float]:
    seconds = []
    with libzarr.open(path, "r+") as store, store.dataset() as dataset:
        for step in steps:
            values = fields(step)
            start = time.perf_counter()
            dataset.begin_step(float(step))
            for name, field in zip(NAMES, values, strict=True):
                dataset.write(name, field)
            dataset.commit()
            seconds.append(time.perf_counter() - start)
    return seconds


def time_xarray(path: Path, steps: range) -> list[float]:
    seconds = []
    for step in steps:
        variables = {name: (DIMENSIONS, field[None]) for name, field in zip(NAMES, fields(step), strict=True)}
        dataset = xarray.Dataset(variables, {"time": [date(step)]})
        start = time.perf_counter()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Consolidated metadata is currently not part")
            dataset.to_zarr(path, append_dim="time")
        seconds.append(time.perf_counter() - start)
    return seconds


def check(path: Path, steps: int, sample: list[int]) -> None:
    """All through libzarr, and a sample through xarray, which would need minutes for all."""
    with libzarr.open(path) as store, store.dataset() as dataset:
        right = all(np.array_equal(dataset.read(NAMES, time=step), fields(step)) for step in range(steps))
    shown = xarray.open_zarr(path)
    right &= np.array_equal(shown.time, [date(step) for step in range(steps)])
    right &= all(np.array_equal(shown[NAMES].isel(time=step).to_dataarray(), fields(step)) for step in sample)
    if not right:
        raise SystemExit(f"{path} holds wrong values")


def main(folder: str | None = None, steps: int = 500, ours: int = 20, theirs: int = 3) -> None:
    """At each end of the run, libzarr is timed on `ours` steps, and then xarray on `theirs`."""
    late = steps - ours - theirs
    rows = []
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        path = Path(scratch, "run.zarr")
        create(path)
        done = 0
        for first in (0, late):
            our_seconds = time_libzarr(path, range(done, first + ours))[-ours:]
            done = first + ours + theirs
            their_seconds = time_xarray(path, range(first + ours, done))
            rows.append((first, statistics.median(our_seconds), statistics.median(their_seconds)))
        check(path, steps, [0, ours, late, steps - 1])

    cells = [
        [f"after {first} steps", f"{1000 * our:.1f}", f"{1000 * their:.0f}", f"{their / our:.0f}"]
        for first, our, their in rows
    ]
    (_, our_early, their_early), (_, our_late, their_late) = rows
    cells.append(["late / early", f"{our_late / our_early:.2f}", f"{their_late / their_early:.2f}", ""])
    heads = [
        f"A step of {len(NAMES)} variables and its commit",
        "libzarr, ms",
        "xarray's append, ms",
        "Ratio",
    ]
    print_table(dict(zip(heads, row, strict=True)) for row in cells)
    print(f"\nxarray {xarray.__version__}; medians of {ours} steps for libzarr and {theirs} for xarray")
