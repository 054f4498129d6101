"""A writer in a process of its own, which a test can pause. Orders and reports are lines of JSON."""

import json
import os
import select
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import libzarr
import numpy as np

CELLS = 256
VARIABLES = ("field", "sharded", "series")
PATIENCE_SECONDS = 30  # for a job that hangs


def schema(codec: str | None = None) -> dict[str, Any]:
    """The field and the series have the default layout. The small shards span several chunks of a step."""
    grid = {"type": "float32", "dimensions": ["time", "cell"]}
    return {
        "dimensions": {"time": {"grows": True}, "cell": CELLS},
        "coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}}},
        "variables": {
            "field": grid,
            "sharded": grid | {"chunks": [1, CELLS // 2], "shards": [4, CELLS]},
            "series": {"type": "float32", "dimensions": ["time"]},
        },
    } | ({"codec": codec} if codec else {})


def step_values(name: str, job: int, step: int) -> Any:
    """They differ for each variable, job and step, and so does their compressed size."""
    mark = 100_000 * job + step + 1
    if name == "series":
        return np.float32(mark)
    random = np.random.default_rng([VARIABLES.index(name), job, step])
    values = np.full(CELLS, mark, "float32")
    noisy = random.integers(1, CELLS)
    values[:noisy] = random.random(noisy)
    return values


def write_step(dataset: libzarr.Dataset, job: int, step: int) -> None:
    dataset.begin_step(float(step))
    for name in VARIABLES:
        dataset.write(name, step_values(name, job, step))
    dataset.commit()


def row_values(kind: str, mark: int) -> list[int]:
    return [mark] * (3 if kind == "array" else 1 + mark % 5)


@dataclass
class Outcome:
    """What a job has reported."""

    stored: list[int] = field(default_factory=list)  # each step, or mark of a row, whose call succeeded
    errors: list[tuple[str, str]] = field(default_factory=list)  # status and message


class Job:
    """The test's side. Starting Python is slow, so one process does many runs, one after the other."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "interop.job"],
            cwd=Path(__file__).parents[1],
            env={**environment, "PYTHONPATH": str(Path(libzarr.__file__).parents[1])},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.pid = self._process.pid
        self._unanswered = 0

    def order(self, method: str, *arguments: Any) -> None:
        """Has a method of _Writer called, and does not wait for it."""
        self._process.stdin.write(json.dumps([method, *arguments]).encode() + b"\n")
        self._unanswered += 1

    def wait(self) -> Outcome:
        """Waits for all orders, and tells what they did."""
        outcome = Outcome()
        while self._unanswered:
            assert select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0], "the job hangs"
            line = self._process.stdout.readline()
            assert line, "the job died"
            stored, errors = json.loads(line)
            outcome.stored += stored
            outcome.errors += map(tuple, errors)
            self._unanswered -= 1
        return outcome

    def do(self, method: str, *arguments: Any) -> Outcome:
        self.order(method, *arguments)
        return self.wait()

    def pause(self) -> None:
        self._process.send_signal(signal.SIGSTOP)
        os.waitpid(self.pid, os.WUNTRACED)

    def resume(self) -> None:
        self._process.send_signal(signal.SIGCONT)

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_exception: object) -> None:
        self._process.kill()
        self._process.communicate()


class _Writer:
    """The job's side."""

    def __init__(self) -> None:
        self.outcome = Outcome()
        self._handles = ExitStack()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except libzarr.ZarrError as error:
            self.outcome.errors.append((error.status, error.message))
            self._has_failed = True

    def open(self, url: str, options: dict[str, str], job: int, what: str | dict[str, Any]) -> None:
        """Opens the "array" or the "ragged" array at `url`, or the dataset of a schema."""
        self._job, self._kind, self._out, self._has_failed = job, what, None, False
        with self._reporting():
            store = self._handles.enter_context(libzarr.open(url, "a", **options))
            if isinstance(what, str):
                self._out = self._handles.enter_context(getattr(store, what)("rows"))
                self._next = 1000 * job
            else:
                self._out = self._handles.enter_context(store.open_or_create_dataset("", what))
                self._next = self._out.steps

    def step(self, count: int) -> None:
        """The time loop of docs/datasets.md, which ends for good at its first error."""
        for _ in range(count):
            if self._has_failed:
                return
            with self._reporting():
                write_step(self._out, self._job, self._next)
                self.outcome.stored.append(self._next)
                self._next += 1

    def step_until_next_order(self) -> None:
        while not select.select([sys.stdin], [], [], 0.001)[0]:
            self.step(1)

    def append(self, count: int) -> None:
        """After an error it goes on with the next row."""
        if self._out is None:
            return
        for _ in range(count):
            self._next += 1
            with self._reporting():
                row = row_values(self._kind, self._next)
                self._out.append([row] if self._kind == "array" else row)
                self.outcome.stored.append(self._next)

    def close(self) -> None:
        try:
            self._handles.close()
        except libzarr.ZarrError as error:
            if not self._has_failed:  # or it only says that the failed step was dropped
                self.outcome.errors.append((error.status, error.message))


def _serve() -> None:
    writer = _Writer()
    # Without a buffer, so that select() sees each order that was not read yet.
    for line in sys.stdin.buffer.raw:
        method, *arguments = json.loads(line)
        writer.outcome = Outcome()
        getattr(writer, method)(*arguments)
        print(json.dumps([writer.outcome.stored, writer.outcome.errors]), flush=True)


if __name__ == "__main__":
    _serve()
