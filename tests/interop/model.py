"""Building and running programs/model.c, and checking what it wrote."""

import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from environment import plain_environment
from interop.values import assert_same
from libzarr._library import lib

_SOURCES = Path(__file__).parent / "programs"
_HEADERS = Path(__file__).parents[2] / "include"


@dataclass(frozen=True)
class Setup:
    """How a model stores its output."""

    format: int
    chunk: int = 1
    shard: int | None = None
    buffer: bool = False
    background: bool = False
    calendar: str = "standard"

    def __str__(self) -> str:
        words = [f"v{self.format}", f"chunk{self.chunk}", self.shard and f"shard{self.shard}"]
        return "-".join(filter(None, [*words, self.buffer and "buffer", self.background and "background"]))

    def schema(self) -> dict[str, Any]:
        time = {"units": "days since 2000-01-01", "calendar": self.calendar, "bounds": "time_bounds"}
        steps = {"grows": True, "chunk": self.chunk} | ({"shard": self.shard} if self.shard else {})
        ocean = {
            "dimensions": {"depth": 2},
            "variables": {
                "salinity": {"type": "int32", "dimensions": ["time", "depth"], "missing_value": -1}
            },
        }
        return {
            "format": self.format,
            "dimensions": {"time": steps, "cell": {"length": 12, "chunk": 8}, "side": 2},
            "coordinates": {
                "time": {"type": "float64", "attributes": time},
                "cell": {"type": "int32", "values": list(range(1, 13))},
            },
            "variables": {
                "time_bounds": {"type": "float64", "dimensions": ["time", "side"]},
                "temperature": {"type": "float32", "dimensions": ["time", "cell"]},
            },
            "groups": {"ocean": ocean},
        }


SETUPS = [
    Setup(version, chunk, shard, buffer, background, "noleap" if buffer != background else "standard")
    for version, chunk, shard in [(2, 1, None), (2, 3, None), (3, 1, None), (3, 3, None), (3, 2, 4)]
    for buffer, background in itertools.product([False, True], repeat=2)
]


@dataclass
class Outcome:
    status: int
    errors: str
    lines: list[str]

    def last(self, *events: str) -> int | None:
        """The number of steps in the last report of one of these events."""
        numbers = [int(line.split()[1]) for line in self.lines if line.split()[0] in events]
        return numbers[-1] if numbers else None

    def changes_before(self, event: str) -> int:
        """How many changes kill_at_change.c had counted by the last report of this event."""
        place = max(i for i, line in enumerate(self.lines) if line.split()[0] == event)
        return self.lines[:place].count("change")


class Programs:
    """The model and the libraries to preload, built in `folder`."""

    def __init__(self, folder: Path) -> None:
        compiler = shlex.split(os.environ.get("CC", "cc"))
        if sys.platform != "linux" or not shutil.which(compiler[0]):
            pytest.skip("the model needs a C compiler, and Linux's LD_PRELOAD")
        self._folder = folder
        library = [f"-l:{lib._name}"]
        if os.sep in lib._name:
            path = Path(lib._name).absolute()
            library = [str(path), f"-Wl,-rpath,{path.parent}"]
        shared = ["-shared", "-fPIC", "-ldl"]
        for name, flags in {
            "model": [f"-I{_HEADERS}", *library, "-Wl,--allow-shlib-undefined"],
            "kill_at_change": shared,
            "no_locks": shared,
            "local_locks": shared,
            "simulated_nfs": shared,
            "overlay": shared,
        }.items():
            command = [*compiler, str(_SOURCES / f"{name}.c"), "-o", str(folder / name), *flags]
            subprocess.run(command, env=plain_environment(), check=True)

    def preloading(self, *names: str) -> dict[str, str]:
        """An environment with these libraries, after any sanitizer's, which must come first."""
        libraries = [os.environ.get("LD_PRELOAD"), *(str(self._folder / name) for name in names)]
        return os.environ | {"LD_PRELOAD": ":".join(filter(None, libraries))}

    def run(
        self,
        path: Path,
        setup: Setup,
        *,
        run: int,
        steps: int,
        restart: int | None = None,
        kill_at: int | None = None,
        locks: bool = True,
    ) -> Outcome:
        """Runs the model until it has `steps`, from the last committed one or from `restart`."""
        environment = self.preloading("kill_at_change", *([] if locks else ["no_locks"]))
        environment["ZARR_OPTIONS"] = (
            f"write_buffer_bytes={setup.buffer << 20},background_bytes={setup.background << 20}"
        )
        if kill_at is not None:
            environment["KILL_AT_CHANGE"] = str(kill_at)
        numbers = [run, steps, 2 if setup.background else 0, *([] if restart is None else [restart])]
        command = [self._folder / "model", path, json.dumps(setup.schema()), *map(str, numbers)]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        return Outcome(result.returncode, result.stderr, result.stdout.splitlines())


def expected_output(runs: Sequence[int]) -> dict[str, Any]:
    """The variables, if step i comes from run `runs[i]`."""
    run, step = np.array(runs, int)[:, None], np.arange(len(runs))[:, None]
    field = 10000.0 * run + 100 * step + np.arange(12)
    return {
        "time": step[:, 0] + 0.5,
        "time_bounds": step + np.array([0.0, 1.0]),
        "temperature": field.astype("float32"),
        "ocean/salinity": np.where((run + step) % 2 == 0, field[:, :2], np.nan),
    }


def assert_output(tree: Any, runs: Sequence[int]) -> None:
    """xarray's `tree` holds exactly the steps of `runs`, each of them whole."""
    expected = expected_output(runs)
    assert tree["cell"].values.tolist() == list(range(1, 13))
    for name in ("temperature", "ocean/salinity"):
        assert_same(tree[name], expected[name], name)
    for name in ("time", "time_bounds") if runs else ():
        dates = tree[name].values
        origin = np.datetime64("2000-01-01") if dates.dtype.kind == "M" else type(dates.flat[0])(2000, 1, 1)
        assert_same((dates - origin).astype("m8[s]") / np.timedelta64(1, "D"), expected[name], name)
