"""Builds a program of one file, in any of the languages, against an installed libzarr."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from bindings.headers import ROOT

LANGUAGES = {".c": "C", ".f90": "Fortran", ".cpp": "C++", ".rs": "Rust", ".jl": "Julia", ".py": "Python"}
COMPILERS = {".c": ("CC", "cc"), ".f90": ("FC", "gfortran"), ".cpp": ("CXX", "c++")}


def variables(prefix: Path, folder: Path) -> dict[str, str]:
    """What the programs need in their environment. They write nowhere but in `folder`."""
    return {
        "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig"),
        "LD_LIBRARY_PATH": str(prefix / "lib"),
        "ZARR_LIBRARY": str(prefix / "lib/libzarr.so"),
        "PYTHONPATH": str(ROOT / "bindings/python"),
        "JULIA_DEPOT_PATH": f"{folder / 'depot'}:",  # the empty entry keeps Julia's own compiled packages
    }


def build(source: Path, folder: Path, environment: dict[str, str], optimise: bool) -> list[str]:
    """Gives the command that runs the program."""

    def run(*command: str | Path) -> str:
        return subprocess.run(
            command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    level = "-O2" if optimise else "-O0"
    if source.suffix == ".py":
        return [sys.executable, str(source)]
    if source.suffix == ".jl":
        project = f"--project={ROOT / 'bindings/julia'}"
        # For a short run, compiling the package and the program takes far longer than interpreting them.
        interpreted = [] if optimise else ["--compile=min", "--pkgimages=existing"]
        return [os.environ["ZARR_JULIA"], "--startup-file=no", level, *interpreted, project, str(source)]
    if source.suffix == ".rs":
        (folder / "Cargo.toml").write_text(
            '[package]\nname = "program"\nedition = "2024"\n'
            f'[[bin]]\nname = "program"\npath = {json.dumps(str(source))}\n'
            f"[dependencies]\nzarr.path = {json.dumps(str(ROOT / 'bindings/rust/zarr'))}\n[workspace]\n"
        )
        profile = ["--release"] if optimise else []
        run(os.environ["ZARR_CARGO"], "build", "--quiet", "--offline", "--target-dir=target", *profile)
        return [str(folder / "target" / ("release" if optimise else "debug") / "program")]
    package = "zarr-fortran" if source.suffix == ".f90" else "zarr"
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", package))
    program = folder / source.name.replace(".", "_")
    run(os.environ.get(*COMPILERS[source.suffix]), level, "-Wall", "-Werror", source, *flags, "-o", program)
    return [str(program)]
