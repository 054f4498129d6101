"""Time statistics: a sample beside a bare C loop, and zarrctl resample beside cdo and xarray."""

from __future__ import annotations

import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import libzarr
import numpy as np
import xarray as xr

from bindings import programs

from .data import make_data
from .rechunk import measure
from .tables import print_table

SOURCE = Path(__file__).parent / "programs/sampling.c"
Rows = Iterator[dict[str, str]]

# Its time leaves out its imports.
WITH_XARRAY = """
import sys, time
import dask, xarray, zarr
start = time.perf_counter()
data = xarray.open_zarr(sys.argv[1], chunks={"time": int(sys.argv[3])})
data.resample(time="MS").mean().chunk(time=1).to_zarr(sys.argv[2])
print(time.perf_counter() - start)
"""


def samples(scratch: Path) -> Rows:
    environment = os.environ | programs.variables(Path(os.environ["ZARR_PREFIX"]), scratch)
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "zarr"], env=environment, text=True)
    for name, optimisation in [("portable", ["-O3"]), ("native", ["-O3", "-march=native"])]:
        command = [os.environ.get("CC", "cc"), *optimisation, str(SOURCE), *shlex.split(flags), "-lm"]
        subprocess.run([*command, "-o", str(scratch / name)], check=True)

    def run(program: str, *arguments: object) -> list[float]:
        settings = [f"{key}={environment[key]}" for key in ["LD_LIBRARY_PATH"] if key in environment]
        figures: list[float] = json.loads(
            measure("env", *settings, scratch / program, scratch / "run.zarr", *arguments)[2]
        )
        return figures

    for shape, form, years in [
        ((1, 48, 96), "plain", 1),
        ((1, 180, 360), "plain", 1),
        ((1, 180, 360), "plain", 10),
        ((1, 180, 360), "halo", 1),
        ((1, 180, 360), "land", 1),
        ((20, 180, 360), "plain", 0.2),
    ]:
        hours = round(years * 8760)
        (ours, portable, peak_kib), (again, native, _) = (
            run(name, *shape, form, hours) for name in ["portable", "native"]
        )
        notes = {"plain": "", "halo": ", with halos", "land": ", 30% missing"}
        yield {
            "A sample for a mean": " x ".join(str(length) for length in shape if length > 1) + notes[form],
            "Steps": f"{hours:,}",
            "libzarr, µs": f"{ours:.3g}",
            "Time / a loop's at -O3": f"{ours / portable:.2f}",
            "with -march=native": f"{again / native:.2f}",
            "Peak MiB": f"{peak_kib / 1024:.0f}",
        }


def size_in_mib(path: Path) -> str:
    return f"{sum(file.stat().st_size for file in [path, *path.rglob('*')] if file.is_file()) / 2**20:.0f}"


def write_days(path: Path, gigabytes: float) -> None:
    base = make_data("climate")
    schema = {
        "dimensions": {"time": {"grows": True, "shard": False}, "lat": 361, "lon": 720},
        "coordinates": {
            "time": {"type": "float64", "attributes": {"units": "days since 2001-01-01"}},
            "lat": {"type": "float64", "values": np.linspace(-90, 90, 361).tolist()},
            "lon": {"type": "float64", "values": (np.arange(720) / 2).tolist()},
        },
        "variables": {"tas": {"type": "float32", "dimensions": ["time", "lat", "lon"]}},
    }
    with libzarr.open(path, "w") as store, store.create_dataset("", schema) as dataset:
        for day in range(math.ceil(gigabytes * 1e9 / base[0].nbytes)):
            dataset.begin_step(day + 0.5)
            dataset.write("tas", base[day % len(base)])
            dataset.commit()


def resampling(scratch: Path, rounds: int, gigabytes: float) -> Rows:
    zarrctl = Path(os.environ["ZARR_PREFIX"], "bin/zarrctl")
    cdo = Path(os.environ["ZARR_NETCDF_TOOLS"], "bin/cdo")
    store, file = scratch / "days.zarr", scratch / "days.nc"
    write_days(store, gigabytes)
    measure(zarrctl, "copy", store, file, "--codec", "zlib:1")
    results = scratch / "results"
    into_store, into_file = results / "months.zarr", results / "months.nc"
    monthly = ["--every", "month", "--method", "mean"]
    contenders: dict[str, tuple[Path, Path, list[object]]] = {
        "zarrctl resample": (store, into_store, [zarrctl, "resample", store, into_store, *monthly]),
        "the same, of the netCDF file": (file, into_store, [zarrctl, "resample", file, into_store, *monthly]),
        "cdo": (
            file,
            into_file,
            [cdo, "-s", "-P", len(os.sched_getaffinity(0)), "-z", "zip_1", "monmean", file, into_file],
        ),
        "xarray with dask": (
            store,
            into_store,
            [sys.executable, "-Wignore", "-c", WITH_XARRAY, store, into_store, 1],
        ),
        "the same, in dask chunks of 32 days": (
            store,
            into_store,
            [sys.executable, "-Wignore", "-c", WITH_XARRAY, store, into_store, 32],
        ),
    }
    best = dict.fromkeys(contenders, (math.inf, 0.0))
    first = None
    for _ in range(rounds):
        for name, (_, result, command) in contenders.items():
            results.mkdir()
            os.sync()  # so that no writeback competes
            seconds, peak_mib, printed = measure(*command)
            best[name] = min(best[name], (float(printed or seconds), peak_mib))
            means = xr.load_dataset(result, engine="zarr" if result.is_dir() else "netcdf4").tas.values
            first = means if first is None else first
            np.testing.assert_allclose(means, first, rtol=1e-5, atol=1e-4)
            shutil.rmtree(results)
    for name, (seconds, peak_mib) in best.items():
        yield {
            f"Monthly means of {gigabytes:g} GB": name,
            "Source, MiB": size_in_mib(contenders[name][0]),
            "Seconds": f"{seconds:.3g}",
            "Time / libzarr's": f"{seconds / best['zarrctl resample'][0]:.1f}",
            "Peak MiB": f"{peak_mib:.0f}",
        }


def main(folder: str | None, rounds: int, gigabytes: float) -> None:
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        print_table(samples(Path(scratch)))
        print()
        print_table(resampling(Path(scratch), rounds, gigabytes))
