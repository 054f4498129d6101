"""Times libzarr beside TensorStore and zarr-python, and prints Markdown tables."""

from __future__ import annotations

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import commits, languages, mpi, rechunk, remote
from .libraries import LIBRARIES
from .workloads import WORKLOADS, make_data

PEER_CACHE_BYTES = 256 << 20

# Benchmarks that print a table of their own. Each is given the command line's options.
OTHER_TABLES: dict[str, Callable[[argparse.Namespace], None]] = {
    "commits": lambda options: commits.main(options.folder),
    # The differences are small, so this takes more rounds.
    "languages": lambda options: languages.main(options.folder, 7 * options.rounds),
    "mpi": lambda options: mpi.main(options.folder, options.rounds),
    "rechunk": lambda options: rechunk.main(options.folder, options.rounds, options.gigabytes),
    "remote": lambda options: remote.main(options.rounds),
}


class Runner:
    """A worker process, and the best that it has done."""

    def __init__(self, stack: ExitStack, library: str, workload: str, data_file: Path) -> None:
        python = os.environ["ZARR_TENSORSTORE_PYTHON"] if library == "TensorStore" else sys.executable
        command = [python, "-m", "bench.worker", library, workload, str(data_file)]
        pipe = subprocess.PIPE
        self.process = stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
        self.name = f"{library} {self.ask('version')}"
        self.seconds = math.inf
        self.peak_bytes = 0

    def ask(self, *request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit(f"{self.process.args!r} failed"))

    def measure(self, path: Path, cache_bytes: int) -> None:
        seconds, peak_bytes = self.ask("measure", str(path), cache_bytes)
        self.seconds = min(self.seconds, seconds)
        self.peak_bytes = max(self.peak_bytes, peak_bytes)


@dataclass
class Result:
    ours: Runner
    peers: list[Runner]

    @property
    def ratio(self) -> float:
        return min(peer.seconds for peer in self.peers) / self.ours.seconds


def run_workload(name: str, scratch: Path, rounds: int) -> Result:
    workload = WORKLOADS[name]
    data_file = scratch / f"{workload.layout.data}.npy"
    if not data_file.exists():
        np.save(data_file, make_data(workload.layout.data))
    path = scratch / "store.zarr"
    with ExitStack() as stack:
        runners = {library: Runner(stack, library, name, data_file) for library in LIBRARIES}
        tensorstore = runners["TensorStore"]
        helper = Runner(stack, "TensorStore", name, data_file)  # untimed: writes the input, checks the output
        contenders = [(runner, workload.cache_bytes) for runner in runners.values()]
        if not workload.is_whole and not workload.cache_bytes:
            # A cache may help it or hinder it, so it is timed both ways.
            runners["cached"] = Runner(stack, "TensorStore", name, data_file)
            contenders.append((runners["cached"], PEER_CACHE_BYTES))
        if workload.keys:
            helper.ask("write", str(path))
        os.sync()  # so that no writeback competes with the timed runs
        for number in range(rounds):
            first = number % len(contenders)
            for runner, cache_bytes in contenders[first:] + contenders[:first]:
                runner.measure(path, cache_bytes)
                if not workload.keys:
                    helper.ask("check", str(path))
                    shutil.rmtree(path)
    shutil.rmtree(path, ignore_errors=True)
    best = min(tensorstore, runners.get("cached", tensorstore), key=lambda runner: runner.seconds)
    return Result(runners["libzarr"], [best, runners["zarr-python"]])


def print_workloads(names: list[str], folder: str | None, rounds: int) -> None:
    print("| Workload | libzarr, s | TensorStore, s | zarr-python, s | Ratio | Peak MiB of each |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    results = {}
    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        for name in names:
            result = results[name] = run_workload(name, Path(scratch), rounds)
            runners = [result.ours, *result.peers]
            seconds = " | ".join(f"{runner.seconds:.3g}" for runner in runners)
            memory = " / ".join(f"{runner.peak_bytes / 2**20:.0f}" for runner in runners)
            print(f"| {name} | {seconds} | {result.ratio:.2f} | {memory} |", flush=True)
    if whole := [result.ratio for name, result in results.items() if WORKLOADS[name].is_whole]:
        mean = statistics.geometric_mean(whole)
        print(f"\nGeometric mean of the {len(whole)} whole reads and writes: {mean:.2f}")
    cores = len(os.sched_getaffinity(0))
    print(f"\n{', '.join(runner.name for runner in runners)}; {cores} cores; best of {rounds}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the workloads whose names hold one of these")
    parser.add_argument("--rounds", type=int, default=3, help="interleaved runs, of which the best counts")
    parser.add_argument("--folder", help="where to put the stores; by default the temporary folder")
    parser.add_argument(
        "--gigabytes", type=float, default=1, help="what to rechunk; 20 times that must fit the disk"
    )
    options = parser.parse_args()
    known = [*WORKLOADS, *OTHER_TABLES]
    chosen = [name for name in known if any(word in name for word in options.words or [""])]
    if not chosen or options.rounds < 1 or not options.gigabytes > 0:
        parser.error(f"nothing to run; the workloads are {', '.join(known)}")

    if workloads := [name for name in chosen if name in WORKLOADS]:
        print_workloads(workloads, options.folder, options.rounds)
    for name in chosen:
        if name in OTHER_TABLES:
            print()
            OTHER_TABLES[name](options)


if __name__ == "__main__":
    main()
