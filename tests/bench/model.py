"""A model's output, as programs/time_loop.c writes it: beside netCDF-4, and as a run grows."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bindings import programs

from .tables import mebibytes, print_table

SOURCE = Path(__file__).parent / "programs/time_loop.c"
Rows = Iterator[dict[str, str]]


class Cost(NamedTuple):
    seconds: float  # from create to close
    ms_per_step: float  # in the loop alone
    peak_bytes: int  # beyond the input
    written_bytes: int
    stored_bytes: int
    files_and_folders: int


class TimeLoop:
    """The program, built in `scratch`. It runs with default options, and fails if it stored wrong values."""

    def __init__(self, scratch: Path, rounds: int) -> None:
        self.scratch, self.rounds = scratch, rounds
        self.environment = os.environ | programs.variables(Path(os.environ["ZARR_PREFIX"]), scratch)
        self.environment.pop("ZARR_OPTIONS", None)
        flags = self.output_of("pkg-config", "--cflags", "--libs", "zarr")
        flags += self.output_of("nc-config", "--cflags", "--libs")
        self.output_of(
            os.environ.get("CC", "cc"), "-O2", SOURCE, *shlex.split(flags), "-lm", "-o", "time_loop"
        )

    def output_of(self, *command: str | Path) -> str:
        return subprocess.check_output(command, cwd=self.scratch, env=self.environment, text=True)

    def once(self, run: str) -> Cost:
        """The writer `preloaded` is `netcdf` under zarrctl run, whose options may follow it."""
        writer, *settings = run.split()
        start, name = ["./time_loop", writer], "out"
        if writer == "preloaded":
            options = [word for word in settings if word.startswith("--")]
            settings = settings[len(options) :]
            zarrctl = os.path.join(os.environ["ZARR_PREFIX"], "bin/zarrctl")
            start, name = [zarrctl, "run", *options, "./time_loop", "netcdf"], "out.zarr"
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            os.sync()  # so that no writeback competes
            return Cost(**json.loads(self.output_of(*start, Path(folder, name), *settings)))

    def best(self, *runs: str) -> list[Cost]:
        """Each run is a writer and its settings. They take turns, and the fastest round of each counts."""
        rounds = [[self.once(run) for run in runs] for _ in range(self.rounds)]
        return [min(costs) for costs in zip(*rounds, strict=True)]


def beside_netcdf(loop: TimeLoop) -> Rows:
    for grid, their_codec, our_codec in [
        ("small", "none", "none"),
        ("small", "deflate", "default"),
        ("large", "none", "none"),
        ("large", "deflate", "default"),
        ("large", "deflate", "shuffle+zlib:1"),
    ]:
        theirs, ours = loop.best(
            f"netcdf grid={grid} codec={their_codec}", f"libzarr grid={grid} codec={our_codec}"
        )
        yield {
            "Grid": grid,
            "netCDF / libzarr": f"{their_codec} / {our_codec}",
            "netCDF, s": f"{theirs.seconds:.3g}",
            "libzarr, s": f"{ours.seconds:.3g}",
            "Ratio": f"{theirs.seconds / ours.seconds:.2f}",
            "MiB stored by each": f"{mebibytes(theirs.stored_bytes)} / {mebibytes(ours.stored_bytes)}",
            "libzarr's files and folders": str(ours.files_and_folders),
        }


def preloaded(loop: TimeLoop) -> Rows:
    scalars = "grid=station fields=40 steps=3000"
    for model, settings, options in [
        ("small grid", "grid=small codec=none", ""),
        ("small grid, deflate", "grid=small codec=deflate", ""),
        ("the same, stored with blosc", "grid=small codec=deflate", "--codec=blosc"),
        ("large grid", "grid=large codec=none", ""),
        ("large grid, deflate", "grid=large codec=deflate", ""),
        ("the same, stored with blosc", "grid=large codec=deflate", "--codec=blosc"),
        ("small grid, never synced", "grid=small codec=none sync=0", ""),
        ("41 scalars, never synced", f"{scalars} sync=0", ""),
        ("41 scalars, synced", "grid=station fields=40 steps=300", ""),
    ]:
        theirs, ours = loop.best(f"netcdf {settings}", f"preloaded {options} {settings}")
        yield {
            "The netCDF program": model,
            "netCDF-4, s": f"{theirs.seconds:.3g}",
            "Preloaded, s": f"{ours.seconds:.3g}",
            "Ratio": f"{theirs.seconds / ours.seconds:.2f}",
            "MiB stored by each": f"{mebibytes(theirs.stored_bytes)} / {mebibytes(ours.stored_bytes)}",
            "Files and folders": str(ours.files_and_folders),
        }


def growth(loop: TimeLoop) -> Rows:
    sizes = [(40, 120), (40, 1200), (400, 120)]
    costs = loop.best(*(f"libzarr grid=small fields={fields} steps={steps}" for fields, steps in sizes))
    for (fields, steps), cost in zip(sizes, costs, strict=True):
        yield {
            "The small grid": f"{fields} fields, {steps:,} steps",
            "ms per step": f"{cost.ms_per_step:.3g}",
            "Over the first row's": f"{cost.ms_per_step / costs[0].ms_per_step:.2f}",
            "Peak MiB": mebibytes(cost.peak_bytes),
            "Files and folders": str(cost.files_and_folders),
        }


def pieces(loop: TimeLoop) -> Rows:
    ways = {"whole": "whole", "levels": "level by level", "tiles": "in 4 x 4 tiles"}
    costs = loop.best(*(f"libzarr grid=large fields=0 pieces={way}" for way in ways))
    for way, cost in zip(ways.values(), costs, strict=True):
        yield {
            "Three fields of 20 x 180 x 360, written": way,
            "ms per step": f"{cost.ms_per_step:.3g}",
            "Over the first row's": f"{cost.ms_per_step / costs[0].ms_per_step:.2f}",
            "Peak MiB": mebibytes(cost.peak_bytes),
        }


def idle(loop: TimeLoop) -> Rows:
    counts = [0, 1000]
    costs = loop.best(*(f"libzarr grid=station steps=100 idle={count}" for count in counts))
    for count, cost in zip(counts, costs, strict=True):
        yield {
            "A station's 10 series": f"beside {count:,} idle variables in other groups",
            "ms per commit": f"{cost.ms_per_step:.3g}",
        }


def appends(loop: TimeLoop) -> Rows:
    steps = 300
    for name, run in {
        "a station's 10 series": "libzarr grid=station",
        "a ragged row of 1 to 20 values": "ragged",
        "a row of 20 values, to a plain array": "append",
    }.items():
        short, long = loop.best(f"{run} steps={steps}", f"{run} steps={10 * steps}")
        yield {
            f"Appended {steps} / {10 * steps:,} times": name,
            "ms per step": " / ".join(f"{cost.ms_per_step:.3g}" for cost in (short, long)),
            "KiB written per step": (
                f"{short.written_bytes / steps / 1024:.3g} / {long.written_bytes / (10 * steps) / 1024:.3g}"
            ),
            "Bytes written over bytes stored": " / ".join(
                f"{cost.written_bytes / cost.stored_bytes:.1f}" for cost in (short, long)
            ),
        }


TABLES: dict[str, Callable[[TimeLoop], Rows]] = {
    "model netcdf": beside_netcdf,
    "model preloaded": preloaded,
    "model growth": growth,
    "model pieces": pieces,
    "model idle": idle,
    "model appends": appends,
}


def main(table: str, folder: str | None, rounds: int) -> None:
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        loop = TimeLoop(Path(scratch), rounds)
        print_table(TABLES[table](loop))
        has_peer = TABLES[table] in (beside_netcdf, preloaded)
        peer = f"{loop.output_of('nc-config', '--version').strip()}; " if has_peer else ""
    print(f"\n{peer}{len(os.sched_getaffinity(0))} cores; best of {rounds}")
