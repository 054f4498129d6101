"""The libraries take turns at a workload, each in a process of its own."""

from __future__ import annotations

import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from .data import make_data
from .workloads import WORKLOADS

PEERS = ("TensorStore", "zarr-python")
FLOOR = "floor"


class Runner:
    """A worker process, and the best that it has done."""

    def __init__(self, stack: ExitStack, library: str, *arguments: object) -> None:
        python = os.environ["ZARR_TENSORSTORE_PYTHON"] if library == "TensorStore" else sys.executable
        command = [python, "-m", "bench.worker", json.dumps([library, *arguments], default=str)]
        pipe = subprocess.PIPE
        self.process = stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
        self.library = library
        self.version = self.ask("version")
        self.seconds = math.inf
        self.peak_bytes = 0
        self.largest_file_bytes = 0  # of those that it wrote

    def ask(self, request: str) -> Any:
        assert self.process.stdin and self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit(f"{self.process.args!r} failed"))

    def measure(self) -> None:
        seconds, peak_bytes = self.ask("measure")
        self.seconds = min(self.seconds, seconds)
        self.peak_bytes = max(self.peak_bytes, peak_bytes)


def data_file(name: str, scratch: Path) -> Path:
    file = scratch / f"{name}.npy"
    if not file.exists():
        np.save(file, make_data(name))
    return file


def race(
    name: str, libraries: Sequence[str], scratch: Path, rounds: int, times: int = 1
) -> dict[str, Runner]:
    """The best runner of each library that can do the workload, on the data repeated `times` times."""
    workload = WORKLOADS[name]
    data = data_file(workload.layout.data, scratch)
    folder = scratch / "stores"
    with ExitStack() as stack:

        def start(library: str, cache_bytes: int) -> Runner:
            return Runner(stack, library, name, cache_bytes, data, times, folder)

        def lay_out() -> None:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            referee.ask("prepare")
            os.sync()  # so that no writeback competes with the timed runs

        referee = start(next(filter(workload.suits, PEERS)), 0)  # writes the input, and checks the output
        able = filter(workload.suits, libraries)
        runners = [start(library, cache) for library in able for cache in workload.caches(library)]
        lay_out()
        for number in range(rounds):
            first = number % len(runners)
            for runner in runners[first:] + runners[:first]:
                runner.measure()
                if workload.task.changes_store:
                    runner.largest_file_bytes = referee.ask("check")
                    lay_out()
    shutil.rmtree(folder)
    return {runner.library: runner for runner in sorted(runners, key=lambda runner: -runner.seconds)}
