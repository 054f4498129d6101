"""Size and speed of the codecs that a user would choose between, on the climate field."""

from __future__ import annotations

import math
import os
import tempfile
import time
import warnings
from pathlib import Path

import libzarr
import numpy as np
import zarr

from .data import Values, make_data
from .tables import print_table
from .workloads import LZ4

KEPT_BITS = 12
CODECS = [
    "none",
    "blosc:cname=lz4",
    "blosc",
    "blosc:5",
    "zstd",
    "gzip",
    "shuffle+zlib:1",
    f"bitround:keepbits={KEPT_BITS}+blosc",
]


def time_once(path: Path, codec: str, values: Values) -> tuple[float, float]:
    """The seconds to write, and to read."""
    start = time.perf_counter()
    with libzarr.open(path, "w") as store:
        settings = {"shape": values.shape, "dtype": values.dtype, "chunks": LZ4.chunks, "codec": codec}
        store.create_array("", **settings)[...] = values
    written = time.perf_counter()
    with libzarr.open(path) as store:
        ours = store.array()[...]
    seconds = written - start, time.perf_counter() - written
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Numcodecs codecs are not in the Zarr version 3")
        theirs = zarr.open_array(path, mode="r")[...]
    error = 2.0 ** -(KEPT_BITS + 1) if "bitround" in codec else 0
    if not np.array_equal(ours, theirs) or not np.allclose(ours, values, rtol=error, atol=0):
        raise SystemExit(f"{path} holds wrong values")
    return seconds


def row(codec: str, values: Values, folder: str | None, rounds: int) -> dict[str, str]:
    best = [math.inf] * 2
    for _ in range(rounds):
        with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
            os.sync()  # so that no writeback competes
            best = list(map(min, best, time_once(Path(scratch, "store.zarr"), codec, values)))
            stored = sum(file.stat().st_size for file in Path(scratch).rglob("*") if file.is_file())
    return {
        "Codec": f"`{codec}`" + " (the default)" * (codec == "blosc"),
        "Stored, % of raw": f"{100 * stored / values.nbytes:.0f}",
        "Write, MB/s": f"{values.nbytes / best[0] / 1e6:.0f}",
        "Read, MB/s": f"{values.nbytes / best[1] / 1e6:.0f}",
    }


def main(folder: str | None, rounds: int) -> None:
    values = make_data("climate")[:100]
    print_table(row(codec, values, folder, rounds) for codec in CODECS)
    cores = len(os.sched_getaffinity(0))
    print(f"\n{len(values)} steps of climate in chunks of {LZ4.chunks}; {cores} cores; best of {rounds}")
