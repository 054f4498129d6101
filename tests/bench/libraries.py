"""The few things that the tasks ask of a library, each done in that library's fastest way, without fsync."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from .data import Shape, Values

WRITE_BUFFER_BYTES = 64 << 20  # room for the one chunk that the steps fill


class Lists(tuple[Any, ...]):
    """A slice or a list of positions for each axis, which select every combination."""


class Points(tuple[Any, ...]):
    """The coordinates of points along each axis."""


Key = tuple[Any, ...]  # integers and slices, unless it is one of the two above


class Member(NamedTuple):
    name: str
    shape: Shape
    dtype: np.dtype[Any]


class Library(Protocol):
    def version(self) -> str: ...

    def create(self, path: str, metadata: dict[str, Any], gather: bool) -> AbstractContextManager[Any]:
        """With `gather`, writes to parts of a chunk may wait for each other."""

    def open(self, path: str, mode: str, cache_bytes: int) -> AbstractContextManager[Any]: ...

    def read(self, array: Any, key: Key, dtype: str | None) -> Values: ...

    def write(self, array: Any, key: Key, values: Values) -> None:
        """It need not be finished before the array is closed."""

    def members(self, path: str) -> list[Member]:
        """Lists a group, and opens each array in it."""


def _indexer(array: Any, key: Key) -> Any:
    return array.oindex if isinstance(key, Lists) else array.vindex if isinstance(key, Points) else array


class Libzarr:
    def __init__(self) -> None:
        import libzarr

        self.libzarr = libzarr

    def version(self) -> str:
        return self.libzarr.__version__

    @contextmanager
    def create(self, path: str, metadata: dict[str, Any], gather: bool) -> Iterator[Any]:
        with (
            self.libzarr.open(path, "w", write_buffer_bytes=WRITE_BUFFER_BYTES if gather else 0) as store,
            store.create_array_json("", metadata) as array,
        ):
            yield array

    @contextmanager
    def open(self, path: str, mode: str, cache_bytes: int) -> Iterator[Any]:
        options: dict[str, Any] = {"cache_bytes": cache_bytes} if cache_bytes else {}
        with self.libzarr.open(path, mode, **options) as store, store.array("") as array:
            yield array

    def read(self, array: Any, key: Key, dtype: str | None) -> Values:
        values: Values = array.read(key, dtype=dtype) if dtype else _indexer(array, key)[key]
        return values

    def write(self, array: Any, key: Key, values: Values) -> None:
        array[key] = values

    def members(self, path: str) -> list[Member]:
        with self.libzarr.open(path) as store:
            return [Member(array.path, array.shape, array.dtype) for array in store.arrays()]


class TensorStore:
    def __init__(self) -> None:
        import tensorstore

        self.ts = tensorstore
        self.writes: list[Any] = []

    def version(self) -> str:
        from importlib.metadata import version

        return version("tensorstore")

    def _open(self, path: str, cache_bytes: int, **spec: Any) -> Any:
        context = {"file_io_sync": False, "cache_pool": {"total_bytes_limit": cache_bytes}}
        kvstore: dict[str, Any] = {"driver": "file", "path": path}
        if path.endswith(".zip"):
            kvstore = {"driver": "zip", "base": kvstore}
        return self.ts.open({"driver": "zarr3", "kvstore": kvstore, "context": context, **spec}).result()

    def _finish_writes(self) -> None:
        while self.writes:
            self.writes.pop().result()

    @contextmanager
    def create(self, path: str, metadata: dict[str, Any], gather: bool) -> Iterator[Any]:
        array = self._open(path, 0, metadata=metadata, create=True)
        with self.ts.Transaction() as transaction:  # which encodes each chunk once
            yield array.with_transaction(transaction) if gather else array
            self._finish_writes()

    @contextmanager
    def open(self, path: str, mode: str, cache_bytes: int) -> Iterator[Any]:
        yield self._open(path, cache_bytes, recheck_cached_data=mode != "r")
        self._finish_writes()

    def read(self, array: Any, key: Key, dtype: str | None) -> Values:
        part = _indexer(array, key)[tuple(key)]
        if dtype:
            part = part.astype(dtype)
        # Into a NumPy array, as libzarr reads: up to twice as fast as read().
        values = np.empty(part.shape, part.dtype.numpy_dtype)
        self.ts.array(values, copy=False, write=True).write(part).result()
        return values

    def write(self, array: Any, key: Key, values: Values) -> None:
        self.writes.append(array[key].write(values, can_reference_source_data_indefinitely=True).commit)

    def members(self, path: str) -> list[Member]:
        # It knows no groups, and would list every chunk. So this reads the folder, and opens all at once.
        folder = self.ts.KvStore.open({"driver": "file", "path": path + "/"}).result()
        names = sorted(entry.name for entry in os.scandir(path) if entry.is_dir())
        spec = self.ts.Spec({"driver": "zarr3"})
        opening = [self.ts.open(spec, kvstore=folder / f"{name}/", read=True) for name in names]
        arrays = zip(names, (future.result() for future in opening), strict=True)
        return [Member(name, array.shape, array.dtype.numpy_dtype) for name, array in arrays]


class ZarrPython:
    """It has neither a write buffer nor a cache of decoded chunks."""

    def __init__(self) -> None:
        import zarr
        import zarr.buffer.cpu

        self.zarr = zarr

    def version(self) -> str:
        return str(self.zarr.__version__)

    def create(self, path: str, metadata: dict[str, Any], gather: bool) -> AbstractContextManager[Any]:
        Path(path).mkdir()
        Path(path, "zarr.json").write_text(json.dumps(metadata))
        return self.open(path, "r+", 0)

    @contextmanager
    def open(self, path: str, mode: Any, cache_bytes: int) -> Iterator[Any]:
        if path.endswith(".zip"):
            with self.zarr.storage.ZipStore(path, mode=mode) as store:
                yield self.zarr.open_array(store, mode=mode)
        else:
            yield self.zarr.open_array(path, mode=mode)

    def read(self, array: Any, key: Key, dtype: str | None) -> Values:
        if not dtype:
            return np.asarray(_indexer(array, key)[tuple(key) or ...])
        # Converts chunk by chunk, which is faster than astype() on the whole.
        values = np.empty(np.broadcast_to(0, array.shape)[key].shape, dtype)
        array.get_basic_selection(key or ..., out=self.zarr.buffer.cpu.NDBuffer.from_numpy_array(values))
        return values

    def write(self, array: Any, key: Key, values: Values) -> None:
        array[key or ...] = values

    def members(self, path: str) -> list[Member]:
        arrays = self.zarr.open_group(path, mode="r").arrays()
        return [Member(name, array.shape, array.dtype) for name, array in arrays]
