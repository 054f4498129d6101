"""Each library doing a workload at its best, from open to close, without fsync."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .workloads import Key

WRITE_BUFFER_BYTES = 64 << 20  # room for the one chunk that the steps fill


class Library(Protocol):
    def version(self) -> str: ...
    def write(self, path: str, metadata: dict[str, Any], values: NDArray[Any]) -> None: ...
    def write_steps(
        self, path: str, metadata: dict[str, Any], values: NDArray[Any], cache_bytes: int
    ) -> None: ...
    def read(self, path: str, keys: Sequence[Key], cache_bytes: int) -> list[NDArray[Any]]: ...


class Libzarr:
    def __init__(self) -> None:
        import libzarr

        self.libzarr = libzarr

    def version(self) -> str:
        return self.libzarr.__version__

    def write(self, path: str, metadata: dict[str, Any], values: NDArray[Any]) -> None:
        with (
            self.libzarr.open(path, "w") as store,
            store.create_array_json("", json.dumps(metadata)) as array,
        ):
            array[...] = values

    def write_steps(
        self, path: str, metadata: dict[str, Any], values: NDArray[Any], cache_bytes: int
    ) -> None:
        with (
            self.libzarr.open(path, "w", write_buffer_bytes=WRITE_BUFFER_BYTES) as store,
            store.create_array_json("", json.dumps(metadata)) as array,
        ):
            for step, field in enumerate(values):
                array[step] = field

    def read(self, path: str, keys: Sequence[Key], cache_bytes: int) -> list[NDArray[Any]]:
        with self.libzarr.open(path, "r", cache_bytes=cache_bytes) as store, store.array("") as array:
            return [array[key] for key in keys]


class TensorStore:
    def __init__(self) -> None:
        import tensorstore

        self.ts = tensorstore

    def version(self) -> str:
        from importlib.metadata import version

        return version("tensorstore")

    def _open(self, path: str, cache_bytes: int, **spec: Any) -> Any:
        context = {"file_io_sync": False, "cache_pool": {"total_bytes_limit": cache_bytes}}
        kvstore = {"driver": "file", "path": path}
        return self.ts.open({"driver": "zarr3", "kvstore": kvstore, "context": context, **spec}).result()

    def write(self, path: str, metadata: dict[str, Any], values: NDArray[Any]) -> None:
        array = self._open(path, 0, metadata=metadata, create=True)
        array.write(values, can_reference_source_data_indefinitely=True).result()

    def write_steps(
        self, path: str, metadata: dict[str, Any], values: NDArray[Any], cache_bytes: int
    ) -> None:
        array = self._open(path, cache_bytes, metadata=metadata, create=True)
        with self.ts.Transaction() as transaction:  # gathers the steps, and encodes each chunk once
            pending = array.with_transaction(transaction)
            for step, field in enumerate(values):
                pending[step].write(field, can_reference_source_data_indefinitely=True).result()

    def read(self, path: str, keys: Sequence[Key], cache_bytes: int) -> list[NDArray[Any]]:
        array = self._open(path, cache_bytes, recheck_cached_data=False)
        results = []
        for key in keys:
            # Into a NumPy array, as libzarr reads: up to twice as fast as read().
            part = array[key]
            results.append(np.empty(part.shape, part.dtype.numpy_dtype))
            self.ts.array(results[-1], copy=False, write=True).write(part).result()
        return results


class ZarrPython:
    def __init__(self) -> None:
        import zarr

        self.zarr = zarr

    def version(self) -> str:
        return str(self.zarr.__version__)

    def _create(self, path: str, metadata: dict[str, Any]) -> Any:
        Path(path).mkdir()
        Path(path, "zarr.json").write_text(json.dumps(metadata))
        return self.zarr.open_array(path, mode="r+")

    def write(self, path: str, metadata: dict[str, Any], values: NDArray[Any]) -> None:
        self._create(path, metadata)[...] = values

    def write_steps(
        self, path: str, metadata: dict[str, Any], values: NDArray[Any], cache_bytes: int
    ) -> None:
        array = self._create(path, metadata)  # it has no write buffer
        for step, field in enumerate(values):
            array[step] = field

    def read(self, path: str, keys: Sequence[Key], cache_bytes: int) -> list[NDArray[Any]]:
        array = self.zarr.open_array(path, mode="r")  # it has no cache of decoded chunks
        return [np.asarray(array[key or ...]) for key in keys]


LIBRARIES: dict[str, type[Library]] = {
    "libzarr": Libzarr,
    "TensorStore": TensorStore,
    "zarr-python": ZarrPython,
}
