"""Times one large read through each binding, beside the same read in C."""

from __future__ import annotations

import math
import os
import random
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import libzarr
import numpy as np

from bindings import programs

from .data import make_data
from .tables import print_table
from .workloads import LZ4

READERS = Path(__file__).with_name("readers")


def write_store(path: Path) -> float:
    """Gives the sum of the values, which is exact: they are multiples of 1/256."""
    values = make_data(LZ4.data)
    with libzarr.open(path, "w") as store, store.create_array_json("", LZ4.metadata(values)) as array:
        array[...] = values
    os.sync()
    return float(values.sum(dtype=np.float64))


def race(
    commands: dict[str, list[str]], environment: dict[str, str], expected: float, rounds: int
) -> dict[str, float]:
    best = dict.fromkeys(commands, math.inf)
    with ExitStack() as stack:
        pipe = subprocess.PIPE
        readers = [
            (name, stack.enter_context(subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe)))
            for name, command in commands.items()
        ]
        for number in range(rounds):
            # In a new order each time, since a reader gets the pages that the one before it freed.
            for name, reader in random.Random(number).sample(readers, len(readers)):
                os.write(reader.stdin.fileno(), b"\n")
                seconds, total = map(float, reader.stdout.readline().split() or [math.nan] * 2)
                if total != expected:
                    raise SystemExit(f"{name} failed, or read wrong values")
                best[name] = min(best[name], seconds)
    return best


def main(folder: str | None, rounds: int) -> None:
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as name:
        scratch, store = Path(name), Path(name, "store.zarr")
        environment = os.environ | programs.variables(Path(os.environ["ZARR_PREFIX"]), scratch)
        commands = {}
        for suffix, language in programs.LANGUAGES.items():
            program = programs.build(READERS / f"read{suffix}", scratch, environment, optimise=True)
            commands[language] = [*program, str(store)]
        commands["C++, into a std::vector"] = [*commands["C++"], "vector"]
        expected = write_store(store)
        best = race(commands, environment, expected, rounds)

    print_table(
        {
            "Read lz4, through": language,
            "Seconds": f"{seconds:.3g}",
            "Time / C's": f"{seconds / best['C']:.2f}",
        }
        for language, seconds in best.items()
    )
    print(f"\nBest of {rounds}")
