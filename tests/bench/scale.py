"""Time and memory at ten times the size, beside the memory that a call may take."""

from __future__ import annotations

import math
import os
import tempfile
from pathlib import Path

import numpy as np

from .race import data_file, race
from .tables import mebibytes, print_table
from .workloads import WORKLOADS

NAMES = [f"{verb} {layout}" for layout in ("lz4", "tiles", "shards", "small") for verb in ("write", "read")]
TIMES = 10
THREADS = len(os.sched_getaffinity(0))


def row(name: str, scratch: Path, rounds: int) -> dict[str, str]:
    layout = WORKLOADS[name].layout
    small, large = (race(name, ["libzarr"], scratch, rounds, times)["libzarr"] for times in (1, TIMES))
    values = np.load(data_file(layout.data, scratch), mmap_mode="r")
    shard_bytes = large.largest_file_bytes if layout.shards else 0
    bound = THREADS * (3 * math.prod(layout.chunks) * values.itemsize + shard_bytes)
    return {
        "Ten times the size": name,
        "GB": f"{TIMES * values.nbytes / 1e9:.2g}",
        "1x, s": f"{small.seconds:.3g}",
        "10x, s": f"{large.seconds:.3g}",
        "Time per byte, 10x / 1x": f"{large.seconds / small.seconds / TIMES:.2f}",
        "Peak MiB, 1x": mebibytes(small.peak_bytes),
        "Peak MiB, 10x": mebibytes(large.peak_bytes),
        "Bound, MiB": f"{bound / 2**20:.3g}",
    }


def main(folder: str | None, rounds: int) -> None:
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        print_table(row(name, Path(scratch), rounds) for name in NAMES)
    bound = "three chunks, and the stored bytes of a shard that it writes"
    print(f"\nThe bound gives each of {THREADS} threads {bound}; best of {rounds}")
