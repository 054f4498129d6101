"""What is timed, told once for all libraries, and what must come of it."""

from __future__ import annotations

import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from .data import Layout, Values
from .libraries import Key, Library, Lists


@dataclass(frozen=True)
class Job:
    """A library, and what it works on."""

    library: Library
    folder: Path
    layout: Layout
    values: Values
    cache_bytes: int

    @property
    def path(self) -> str:
        return str(self.folder / "store.zarr")

    def write_all(self, path: str) -> None:
        with self.library.create(path, self.layout.metadata(self.values), gather=False) as array:
            self.library.write(array, (), self.values)

    def store_holds(self, expected: Values) -> bool:
        with self.library.open(self.path, "r", 0) as array:
            return same_values(self.library.read(array, (), None), expected)


def same_values(a: Values, b: Values) -> bool:
    """In slabs, since a large temporary could stay resident and count in the next peak."""
    step = max(1, (1 << 20) // a[:1].nbytes)
    slabs = (slice(start, start + step) for start in range(0, len(a), step))
    return a.shape == b.shape and all(np.array_equal(a[slab], b[slab].astype(a.dtype)) for slab in slabs)


class Task:
    """Only run() is timed. A peer does prepare() and left_right()."""

    changes_store: ClassVar[bool] = False

    def prepare(self, job: Job) -> None:
        pass

    def run(self, job: Job) -> list[Any]:
        raise NotImplementedError

    def gave_right(self, job: Job, results: list[Any]) -> bool:
        return not results

    def left_right(self, job: Job) -> bool:
        """Asked only of a task that changes the store."""
        return job.store_holds(job.values)


@dataclass(frozen=True)
class Write(Task):
    changes_store = True

    def run(self, job: Job) -> list[Any]:
        job.write_all(job.path)
        return []


class WriteSteps(Task):
    """One call for each index of the first axis."""

    changes_store = True

    def run(self, job: Job) -> list[Any]:
        with job.library.create(job.path, job.layout.metadata(job.values), gather=True) as array:
            for step, field in enumerate(job.values):
                job.library.write(array, (step,), field)
        return []


@dataclass(frozen=True)
class Update(Task):
    """Turns each box upside down, with one call for each."""

    boxes: tuple[Key, ...]
    changes_store = True

    def prepare(self, job: Job) -> None:
        job.write_all(job.path)

    def run(self, job: Job) -> list[Any]:
        with job.library.open(job.path, "r+", 0) as array:
            for box in self.boxes:
                job.library.write(array, box, job.values[box][::-1].copy())
        return []

    def left_right(self, job: Job) -> bool:
        expected = job.values.copy()
        for box in self.boxes:
            expected[box] = job.values[box][::-1]
        return job.store_holds(expected)


@dataclass(frozen=True)
class Read(Task):
    """One call for each key, shared among the callers' threads."""

    keys: tuple[Key, ...] = ((),)
    dtype: str | None = None
    callers: int = 1

    def prepare(self, job: Job) -> None:
        job.write_all(job.path)

    def source(self, job: Job) -> str:
        return job.path

    def run(self, job: Job) -> list[Any]:
        with job.library.open(self.source(job), "r", job.cache_bytes) as array:
            if self.callers == 1:
                return [job.library.read(array, key, self.dtype) for key in self.keys]
            with ThreadPoolExecutor(self.callers) as callers:
                return list(callers.map(lambda key: job.library.read(array, key, self.dtype), self.keys))

    def gave_right(self, job: Job, results: list[Any]) -> bool:
        def expected(key: Key) -> Values:
            if isinstance(key, Lists):
                key = np.ix_(*(np.arange(n)[along] for n, along in zip(job.values.shape, key, strict=True)))
            values: Values = job.values[key]
            return values

        dtype = np.dtype(self.dtype or job.values.dtype)
        return all(
            (result.dtype == dtype or dtype.kind == "O") and same_values(result, expected(key))
            for key, result in zip(self.keys, results, strict=True)
        )


class ReadZip(Read):
    def prepare(self, job: Job) -> None:
        job.write_all(job.path)
        with zipfile.ZipFile(self.source(job), "w") as archive:  # not deflated, as zarr-python writes one
            for file in sorted(filter(Path.is_file, Path(job.path).rglob("*"))):
                archive.write(file, file.relative_to(job.path))
        shutil.rmtree(job.path)

    def source(self, job: Job) -> str:
        return job.path + ".zip"


@dataclass(frozen=True)
class OpenMembers(Task):
    """Lists a group without consolidated metadata, and asks each array for its shape and type.

    The arrays differ in their attributes, as a dataset's variables do.
    """

    count: int

    def names(self) -> list[str]:
        return [f"array{number:05}" for number in range(self.count)]

    def prepare(self, job: Job) -> None:
        first, *others = (Path(job.path, name) for name in self.names())
        job.write_all(str(first))
        metadata = json.loads((first / "zarr.json").read_text())
        for other in others:
            shutil.copytree(first, other)
            metadata["attributes"] = {"long_name": f"the {other.name}", "units": "K"}
            (other / "zarr.json").write_text(json.dumps(metadata, separators=(",", ":")))
        Path(job.path, "zarr.json").write_text(json.dumps({"zarr_format": 3, "node_type": "group"}))

    def run(self, job: Job) -> list[Any]:
        return job.library.members(job.path)

    def gave_right(self, job: Job, results: list[Any]) -> bool:
        return sorted(results) == [(name, job.values.shape, job.values.dtype) for name in self.names()]
