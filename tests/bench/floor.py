"""programs/floor.c, in the shape of a library. It does whole reads and writes, and reads single chunks."""

from __future__ import annotations

import ctypes
import json
import os
import shlex
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .data import Values
from .libraries import Key, Member

SOURCE = Path(__file__).parent / "programs/floor.c"
CODECS = ["bytes", "blosc", "zstd", "gzip"]  # as the C file numbers them


class BareArray:
    def __init__(self, path: str) -> None:
        metadata = json.loads(Path(path, "zarr.json").read_text())
        self.shape, self.dtype = metadata["shape"], np.dtype(metadata["data_type"])
        self.file = self.chunk = metadata["chunk_grid"]["configuration"]["chunk_shape"]
        codec = metadata["codecs"][-1]
        if codec["name"] == "sharding_indexed":
            self.chunk, codec = codec["configuration"]["chunk_shape"], codec["configuration"]["codecs"][-1]
        layout = (*self.shape, *self.file, *self.chunk, self.dtype.itemsize, CODECS.index(codec["name"]))
        self.arguments = os.fsencode(path), struct.pack("11q", *layout)

    def numbers(self, box: Key) -> tuple[int, int]:
        """That of the file, and that of the chunk in it."""
        file = chunk = 0
        for along, length, in_file, in_chunk in zip(box, self.shape, self.file, self.chunk, strict=True):
            file = file * (length // in_file) + along.start // in_file
            chunk = chunk * (in_file // in_chunk) + along.start % in_file // in_chunk
        return file, chunk


class Floor:
    def __init__(self) -> None:
        query = ["pkg-config", "--cflags", "--libs", "blosc", "libzstd", "libdeflate"]
        flags = shlex.split(subprocess.check_output(query, text=True))
        with tempfile.TemporaryDirectory() as folder:
            built = f"{folder}/floor.so"
            compiler = [os.environ.get("CC", "cc"), "-O2", "-fopenmp", "-fPIC", "-shared"]
            subprocess.run([*compiler, str(SOURCE), *flags, "-o", built], check=True)
            self.c = ctypes.CDLL(built)

    def version(self) -> str:
        return ""

    def create(self, path: str, metadata: dict[str, Any], gather: bool) -> AbstractContextManager[Any]:
        Path(path).mkdir()
        Path(path, "zarr.json").write_text(json.dumps(metadata))
        return self.open(path, "r+", 0)

    @contextmanager
    def open(self, path: str, mode: str, cache_bytes: int) -> Iterator[BareArray]:
        yield BareArray(path)

    def read(self, array: BareArray, key: Key, dtype: str | None) -> Values:
        values = np.empty(array.chunk if key else array.shape, array.dtype)
        if key:
            self.c.floor_read_chunk(*array.arguments, *map(ctypes.c_int64, array.numbers(key)), values.ctypes)
        else:
            self.c.floor_read(*array.arguments, values.ctypes)
        return values

    def write(self, array: BareArray, key: Key, values: Values) -> None:
        self.c.floor_write(*array.arguments, values.ctypes)

    def members(self, path: str) -> list[Member]:
        raise NotImplementedError
