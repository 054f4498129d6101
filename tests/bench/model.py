"""The output of the Fortran model in docs/examples, beside netCDF-4 from Fortran."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import xarray
from bindings.headers import ROOT

from bindings import programs

from .tables import print_table

TARGET = 3
DEFAULT_CODEC = -1
# libzarr's level of deflate, and netCDF's.
CASES = {
    "deflate 1 on both sides": (1, 1),
    "deflate 4 on both sides": (4, 4),
    "our defaults, and deflate 1": (DEFAULT_CODEC, 1),
    "uncompressed on both sides": (0, 0),
}


class Writer(NamedTuple):
    library: str
    level: int
    options: str = ""


class Cost(NamedTuple):
    seconds: float
    stored_bytes: int


class Model:
    """Runs the model once. The writers are then timed on its fields, without its arithmetic."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.year = scratch, scratch / "year.zarr"
        self.environment = os.environ | programs.variables(Path(os.environ["ZARR_PREFIX"]), scratch)
        model = programs.build(ROOT / "docs/examples/model.f90", scratch, self.environment, optimise=True)
        self.output_of(*model, self.year)
        self.expected = xarray.load_dataset(self.year, engine="zarr")
        flags = self.output_of("pkg-config", "--cflags", "--libs", "zarr-fortran")
        flags += self.output_of("nf-config", "--fflags", "--flibs")
        source = Path(__file__).parent / "programs/model_output.f90"
        self.output_of(os.environ.get("FC", "gfortran"), "-O2", source, *shlex.split(flags), "-o", "output")

    def output_of(self, *command: object, options: str = "") -> str:
        environment = self.environment | {"ZARR_OPTIONS": options}
        return subprocess.check_output(list(map(str, command)), cwd=self.scratch, env=environment, text=True)

    def cost(self, writer: Writer) -> Cost:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            os.sync()  # so that no writeback competes
            path = Path(folder, "out")
            arguments = writer.library, writer.level, self.year, path
            seconds = float(self.output_of("./output", *arguments, options=writer.options))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Numcodecs codecs are not in the Zarr version 3")
                written = xarray.load_dataset(path, engine="netcdf4" if path.is_file() else "zarr")
            if not written.equals(self.expected):
                raise SystemExit(f"{writer} wrote wrong values")
            return Cost(seconds, sum(f.stat().st_size for f in Path(folder).rglob("*") if f.is_file()))


def row(model: Model, case: str, rounds: int) -> dict[str, str]:
    our_level, their_level = CASES[case]
    writers = [
        Writer("libzarr", our_level),
        Writer("libzarr", our_level, "background_bytes=64M"),
        Writer("netcdf", their_level),
    ]
    costs = [[model.cost(writer) for writer in writers] for _ in range(rounds)]
    ours, behind, theirs = map(min, zip(*costs, strict=True))
    return {
        "The model's year": case,
        "libzarr, s": f"{ours.seconds:.3g}",
        "in the background, s": f"{behind.seconds:.3g}",
        "netCDF-4, s": f"{theirs.seconds:.3g}",
        "Ratios": f"{theirs.seconds / ours.seconds:.2f} / {theirs.seconds / behind.seconds:.2f}",
        "Target": str(TARGET) if their_level else "-",
        "MiB stored by each": f"{ours.stored_bytes / 2**20:.0f} / {theirs.stored_bytes / 2**20:.0f}",
    }


def main(folder: str | None, rounds: int) -> None:
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        model = Model(Path(scratch))
        print_table(row(model, case, rounds) for case in CASES)
        netcdf = model.output_of("nc-config", "--version").strip()
    cores = len(os.sched_getaffinity(0))
    print(f"\n365 steps of two fields of 180 x 360 float32; {netcdf}; {cores} cores; best of {rounds}")
