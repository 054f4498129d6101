"""Parallel output beside parallel HDF5, and the planner alone for many ranks."""

from __future__ import annotations

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .tables import mebibytes, print_table

STEPS, LEVELS, LATS, LONS = 8, 16, 721, 1440
CODECS = {"uncompressed": 0, "shuffle and deflate 1": 1, "shuffle and deflate 4": 4}
LIBRARIES = ["libzarr", "hdf5"]


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def plan(build: Path, side: int) -> dict[str, Any]:
    """The costs for `side` x `side` ranks."""
    return dict(json.loads(output_of(build / "bin/bench_mpi_planner", side, side)))


def time_write(build: Path, folder: str | None, ranks: int, library: str, level: int) -> tuple[float, int]:
    """The seconds, and the bytes stored. The program checks the values."""
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        os.sync()  # so that no writeback competes
        command = [build / "bin/bench_mpi_write", library, Path(scratch, "out"), level, STEPS, LEVELS]
        seconds = float(output_of(os.environ.get("ZARR_MPIEXEC", "mpiexec"), "-n", ranks, *command))
        return seconds, sum(path.stat().st_size for path in Path(scratch).rglob("*") if path.is_file())


def write_rows(build: Path, folder: str | None, rounds: int, cores: int) -> Iterator[dict[str, str]]:
    # MPI spins while HDF5 waits, so more ranks than cores would be unfair to it.
    ranks = min(max(cores, 2), 64)
    for name, level in CODECS.items():
        best = dict.fromkeys(LIBRARIES, (math.inf, 0))
        for number in range(rounds):
            for library in LIBRARIES[:: (-1) ** number]:
                best[library] = min(best[library], time_write(build, folder, ranks, library, level))
        (ours, our_bytes), (theirs, their_bytes) = best.values()
        yield {
            "Parallel write": name,
            "Ranks": str(ranks),
            "libzarr, s": f"{ours:.3g}",
            "HDF5, s": f"{theirs:.3g}",
            "Ratio": f"{theirs / ours:.2f}",
            "MiB stored by each": f"{mebibytes(our_bytes)} / {mebibytes(their_bytes)}",
        }


def plan_rows(build: Path) -> Iterator[dict[str, str]]:
    for side in (10, 32, 100, 200):
        cost = plan(build, side)
        yield {
            "Planner, ranks": str(side**2),
            "Mean ms": f"{1000 * cost['mean_seconds']:.3f}",
            "Most KiB": f"{cost['bytes'] / 1024:.0f}",
            "Most messages": str(cost["messages"]),
            "Most streams a step": str(cost["streams"]),
            "Chunks owned": "{} to {}".format(*cost["chunks"]),
        }


def main(folder: str | None = None, rounds: int = 3) -> None:
    build = Path(os.environ["ZARR_BUILD"])
    make = ["cmake", "--build", str(build), "--target", "bench_mpi_write", "bench_mpi_planner"]
    if subprocess.run(make, stdout=sys.stderr, check=False).returncode != 0:
        raise SystemExit("the table mpi needs MPI and parallel HDF5: install mpich and libhdf5-mpich-dev")
    cores = len(os.sched_getaffinity(0))
    print_table(write_rows(build, folder, rounds, cores))
    print(f"\n{STEPS} steps of {LEVELS} x {LATS} x {LONS} float32; {cores} cores; best of {rounds}\n")
    print_table(plan_rows(build))
    print("\nFor each rank, on 90 x 6672 x 13344 cells in chunks of 16 x 256 x 256")
