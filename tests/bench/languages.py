"""Times one large read through each binding, beside the same read in C."""

from __future__ import annotations

import json
import math
import os
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import libzarr
import numpy as np

from bindings import programs

from .workloads import WORKLOADS, make_data

READERS = Path(__file__).with_name("readers")
# NumPy alone asks for huge pages, which would hide what its binding costs.
SAME_PAGES = {"NUMPY_MADVISE_HUGEPAGE": "0"}


def write_store(path: Path) -> float:
    """Gives the sum of the values, which is exact: they are multiples of 1/256."""
    layout = WORKLOADS["read lz4"].layout
    values = make_data(layout.data)
    metadata = json.dumps(layout.metadata(values))
    with libzarr.open(path, "w") as store, store.create_array_json("", metadata) as array:
        array[...] = values
    os.sync()
    return float(values.sum(dtype=np.float64))


def main(folder: str | None, rounds: int) -> None:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder)))
        store = scratch / "store.zarr"
        environment = os.environ | programs.variables(Path(os.environ["ZARR_PREFIX"]), scratch) | SAME_PAGES
        commands = {
            name: [
                *programs.build(READERS / f"read{suffix}", scratch, environment, optimise=True),
                str(store),
            ]
            for suffix, name in programs.LANGUAGES.items()
        }
        commands["C++, into a new std::vector"] = [*commands["C++"], "vector"]
        expected = write_store(store)
        pipe = subprocess.PIPE
        readers = [
            (name, stack.enter_context(subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe)))
            for name, command in commands.items()
        ]
        best = dict.fromkeys(commands, math.inf)
        for number in range(rounds):
            first = number % len(readers)
            for name, reader in readers[first:] + readers[:first]:
                os.write(reader.stdin.fileno(), b"\n")
                seconds, total = map(float, reader.stdout.readline().split() or [math.nan] * 2)
                if total != expected:
                    raise SystemExit(f"{name} failed, or read wrong values")
                best[name] = min(best[name], seconds)

    print("| Read lz4, through | s | Time / C's |\n| --- | ---: | ---: |")
    for name, seconds in best.items():
        print(f"| {name} | {seconds:.3g} | {seconds / best['C']:.2f} |")
    print(f"\nBest of {rounds}")
