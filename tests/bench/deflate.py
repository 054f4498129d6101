"""Deflate beside netCDF's: on real and made-up fields, and in imports and exports beside nccopy."""

from __future__ import annotations

import math
import os
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import libzarr
import netCDF4
import numpy as np
import zarr

from .data import Values, make_data
from .tables import mebibytes, print_table

Rows = Iterator[dict[str, str]]

FIELD_BYTES = 64 << 20
# In conda-forge's iris-sample-data.
REAL_FIELDS = {
    "air temperature, a climate model": ("A1B_north_america.nc", "air_temperature"),
    "potential temperature, a weather model": ("hybrid_height.nc", "air_potential_temperature"),
    "sea temperature, an ocean model": ("nemo_1m_20150101-20150201_grid-T.nc", "tos"),
    "sea temperature, an analysis": ("ostia_monthly.nc", "surface_temperature"),
    "brightness, a satellite": ("toa_brightness_stereographic.nc", "data"),
}


def fields() -> Iterator[tuple[str, Values]]:
    for name, (file_name, variable) in REAL_FIELDS.items():
        with netCDF4.Dataset(next(Path(os.environ["ZARR_SAMPLE_DATA"]).rglob(file_name))) as file:
            file.set_auto_maskandscale(False)
            yield name, file[variable][...]
    yield "climate, made up", make_data("short")[0]


def stored_bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def race(rounds: int, writers: dict[Path, Callable[[Path], object]]) -> list[float]:
    """The best time of each. They take turns, and what they wrote last stays."""
    best = dict.fromkeys(writers, math.inf)
    for _ in range(rounds):
        for path, write in writers.items():
            remove(path)
            os.sync()  # so that no writeback competes
            start = time.perf_counter()
            write(path)
            best[path] = min(best[path], time.perf_counter() - start)
    return list(best.values())


def require_values(path: Path, steps: int, expected: Callable[[int], Values]) -> None:
    """As zarr-python or netCDF4 reads them."""

    def holds(array: zarr.Array | netCDF4.Variable) -> bool:
        return array.shape[0] == steps and all(np.array_equal(array[i], expected(i)) for i in range(steps))

    if path.is_dir():
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Numcodecs codecs are not in the Zarr version 3")
            is_right = holds(zarr.open_array(path / "field", mode="r"))
    else:
        with netCDF4.Dataset(path) as file:
            file.set_auto_maskandscale(False)
            is_right = holds(file["field"])
    if not is_right:
        raise SystemExit(f"{path} holds wrong values")


def write_netcdf(path: Path, steps: int, values_at: Callable[[int], Values], level: int) -> None:
    """Each step is a chunk."""
    first = values_at(0)
    with netCDF4.Dataset(path, "w") as file:
        axes = [file.createDimension(f"axis{i}", length) for i, length in enumerate((None, *first.shape))]
        variable = file.createVariable(
            "field", first.dtype, axes, compression="zlib", complevel=level, chunksizes=(1, *first.shape)
        )
        variable.set_auto_maskandscale(False)
        for step in range(steps):
            variable[step] = values_at(step)


def field_row(scratch: Path, rounds: int, name: str, field: Values, level: int) -> dict[str, str]:
    steps = FIELD_BYTES // field.nbytes
    values = np.stack([field] * steps)

    def write_store(path: Path) -> None:
        with libzarr.open(path, "w") as store:
            store.create_array(
                "field",
                shape=values.shape,
                dtype=values.dtype,
                chunks=(1, *field.shape),
                codec=f"shuffle+zlib:{level}",
            )[...] = values

    file, store = scratch / "field.nc", scratch / "field.zarr"
    theirs, ours = race(
        rounds, {file: lambda path: write_netcdf(path, steps, lambda _: field, level), store: write_store}
    )
    require_values(store, steps, lambda _: field)
    return {
        "Field": name,
        "Level": str(level),
        "netCDF, MB/s": f"{values.nbytes / theirs / 1e6:.0f}",
        "libzarr, MB/s": f"{values.nbytes / ours / 1e6:.0f}",
        "Ratio": f"{theirs / ours:.1f}",
        "Stored, % of raw": f"{100 * stored_bytes(store) / values.nbytes:.0f}",
        "Size over netCDF's": f"{stored_bytes(store) / stored_bytes(file):.3f}",
    }


def fields_table(folder: str | None, rounds: int) -> None:
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        print_table(
            field_row(Path(scratch), rounds, name, field, level)
            for name, field in fields()
            for level in (1, 4)
        )
    print(
        f"\nEach chunk is the whole field, repeated up to {mebibytes(FIELD_BYTES)} MiB; "
        f"netCDF {netCDF4.__netcdf4libversion__}; {len(os.sched_getaffinity(0))} cores; best of {rounds}"
    )


def copy_rows(scratch: Path, rounds: int, gigabytes: float, name: str, maps: Values) -> Rows:
    steps = math.ceil(gigabytes * 1e9 / maps[0].nbytes)
    source, copied, store, exported = (scratch / file for file in ("in.nc", "copy.nc", "in.zarr", "out.nc"))
    zarrctl = Path(os.environ["ZARR_PREFIX"], "bin/zarrctl")

    def values_at(step: int) -> Values:
        return np.asarray(maps[step % len(maps)])

    def command(*words: str | Path) -> Callable[[Path], object]:
        return lambda target: subprocess.run([*words, target], check=True)

    write_netcdf(source, steps, values_at, 1)
    theirs, *ours = race(
        rounds,
        {
            copied: command("nccopy", "-d1", "-s", source),
            store: command(zarrctl, "copy", "--codec", "shuffle+zlib:1", source),
            exported: command(zarrctl, "copy", "--codec", "zlib:1", store),
        },
    )
    for job, target, seconds in zip(["import", "export"], [store, exported], ours, strict=True):
        require_values(target, steps, values_at)
        yield {
            f"{gigabytes:g} GB, with shuffle and deflate 1": f"{job}: {name}",
            "nccopy, s": f"{theirs:.3g}",
            "zarrctl copy, s": f"{seconds:.3g}",
            "Ratio": f"{theirs / seconds:.1f}",
            "MiB stored by each": f"{mebibytes(stored_bytes(copied))} / {mebibytes(stored_bytes(target))}",
        }


def copies_table(folder: str | None, rounds: int, gigabytes: float) -> None:
    real = "sea temperature, an ocean model"
    sources = {real: dict(fields())[real], "climate, made up": make_data("short")}
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        print_table(
            row
            for name, maps in sources.items()
            for row in copy_rows(Path(scratch), rounds, gigabytes, name, maps)
        )
    print(f"\nEach chunk is one map; {len(os.sched_getaffinity(0))} cores; best of {rounds}")
