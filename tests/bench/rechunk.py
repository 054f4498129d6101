"""Turning maps into time series within a budget of memory: zarrctl copy beside rechunker."""

from __future__ import annotations

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import libzarr
import numpy as np
import zarr
from numpy.typing import NDArray

from .data import make_data
from .tables import print_table

BUDGET_MIB = 256
SIDE = 10  # of a target chunk, in points
CORES = len(os.sched_getaffinity(0))

# A process starts with its parent's peak of resident memory, so a small parent must come between.
MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
printed = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE, text=True).stdout
seconds = time.perf_counter() - start
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, printed]))
"""


@dataclass
class Run:
    seconds: float
    peak_mib: float
    name: str


@dataclass
class Maps:
    """Any number of steps from a few. Each lap is moved east, so that no series repeats itself."""

    base: NDArray[Any]
    steps: int
    path: Path

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.steps, *self.base.shape[1:])

    def laps(self, rows: slice = slice(None)) -> Iterator[tuple[slice, NDArray[Any]]]:
        for lap, first in enumerate(range(0, self.steps, len(self.base))):
            values = np.roll(self.base[: self.steps - first, rows], (SIDE + 1) * lap, axis=2)
            yield slice(first, first + len(values)), values

    def write(self) -> None:
        with libzarr.open(self.path, "w") as store:
            array = store.create_array(
                "",
                shape=self.shape,
                dtype="float32",
                chunks=(1, -1, -1),
                codec="blosc:cname=lz4,clevel=1",
                dimension_names=("time", "lat", "lon"),
                format=2,  # rechunker reads no other
            )
            for steps, values in self.laps():
                array[steps] = values

    def check(self, target: Path) -> None:
        series, maps = zarr.open_array(target, mode="r"), zarr.open_array(self.path, mode="r")
        wanted = (self.shape, (self.steps, SIDE, SIDE), maps.compressors)
        if (series.shape, series.chunks, series.compressors) != wanted:
            raise SystemExit(f"{target} has another shape, other chunks or another codec")
        for row in range(0, self.shape[1], SIDE):
            rows = slice(row, row + SIDE)
            band = np.asarray(series[:, rows])
            if not all(np.array_equal(band[steps], values) for steps, values in self.laps(rows)):
                raise SystemExit(f"{target} holds wrong values")


def measure(*command: object) -> tuple[float, float, str]:
    """The seconds, the peak of resident memory in MiB, and what it printed."""
    answer = subprocess.check_output([sys.executable, "-I", "-S", "-c", MEASURE, *map(str, command)])
    seconds, peak_kib, printed = json.loads(answer)
    return seconds, peak_kib / 1024, printed


def with_libzarr(source: Path, target: Path) -> Run:
    zarrctl = Path(os.environ["ZARR_PREFIX"], "bin/zarrctl")
    options = ["--chunks", f"time=-1,lat={SIDE},lon={SIDE}", "--max-memory", f"{BUDGET_MIB}M"]
    seconds, peak_mib, _ = measure(zarrctl, "copy", source, target, *options)
    return Run(seconds, peak_mib, f"libzarr {libzarr.__version__}")


def with_rechunker(worker_mib: int) -> Callable[[Path, Path], Run]:
    def run(source: Path, target: Path) -> Run:
        script = Path(__file__).with_name("with_rechunker.py")
        python = os.environ["ZARR_RECHUNKER_PYTHON"]
        _, peak_mib, printed = measure(python, "-I", script, source, target, SIDE, worker_mib << 20, CORES)
        seconds, name = json.loads(printed)
        return Run(seconds, peak_mib, name)

    return run


def race(maps: Maps, contenders: list[Callable[[Path, Path], Run]], rounds: int) -> list[Run]:
    """The best time and the highest peak of each."""
    maps.write()
    target = maps.path.with_name("series.zarr")
    runs: list[list[Run]] = [[] for _ in contenders]
    for number in range(rounds):
        for turn in range(len(contenders)):
            index = (number + turn) % len(contenders)
            os.sync()  # so that no writeback competes with the timed run
            runs[index].append(contenders[index](maps.path, target))
            if number == 0:
                maps.check(target)
            shutil.rmtree(target)
    shutil.rmtree(maps.path)
    return [Run(min(r.seconds for r in each), max(r.peak_mib for r in each), each[0].name) for each in runs]


def main(folder: str | None = None, rounds: int = 3, gigabytes: float = 1) -> None:
    base = make_data("climate")
    steps = math.ceil(gigabytes * 1e9 / base[0].nbytes)
    # Its budget is for each thread, and ours for all together.
    peers = [with_rechunker(BUDGET_MIB // CORES), with_rechunker(BUDGET_MIB)]
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        path = Path(scratch, "maps.zarr")
        ours, *theirs = race(Maps(base, steps, path), [with_libzarr, *peers], rounds)
        (large,) = race(Maps(base, 10 * steps, path), [with_libzarr], rounds)

    size = steps * base[0].nbytes / 1e9
    rows = [
        [
            f"{size:.3g} GB{note}",
            f"{ours.seconds:.3g}",
            f"{peer.seconds:.3g}",
            f"{peer.seconds / ours.seconds:.1f}",
            f"{ours.peak_mib:.0f} / {peer.peak_mib:.0f}",
        ]
        for note, peer in zip(["", ", if each of rechunker's threads gets all of that"], theirs, strict=True)
    ]
    rows.append([f"{10 * size:.3g} GB", f"{large.seconds:.3g}", "", "", f"{large.peak_mib:.0f}"])
    slower, larger = large.seconds / 10 / ours.seconds, large.peak_mib / ours.peak_mib
    rows.append(["large / small: time per byte, and memory", f"{slower:.2f}", "", "", f"{larger:.2f}"])
    heads = [f"Maps to series in {BUDGET_MIB} MiB", "libzarr, s", "rechunker, s", "Ratio", "Peak MiB of each"]
    print_table(dict(zip(heads, row, strict=True)) for row in rows)
    print(f"\n{ours.name}, {theirs[0].name}; {CORES} cores; best of {rounds}")
