"""What the tests of remote stores share."""

import functools
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import libzarr
import numpy as np
import pytest
from remote.servers import BUCKET
from remote.stage import Request, Response, Stage, forward


@dataclass
class Place:
    """A fresh folder of a bucket, on a server of this test run."""

    scheme: str
    port: int
    credentials: dict[str, str]
    base: str = ""  # the path of the endpoint
    folder: str = field(default_factory=lambda: uuid.uuid4().hex)
    bucket: str = BUCKET

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.bucket}/{self.folder}"

    @property
    def endpoint(self) -> str:
        return f"http://127.0.0.1:{self.port}{self.base}"

    @property
    def options(self) -> dict[str, str]:
        return {"endpoint": self.endpoint} | self.credentials

    def open(self, mode: str = "r", **options: object) -> libzarr.Store:
        return libzarr.open(self.url, mode, **self.options | options)

    def without_credentials(self) -> "Place":
        return replace(self, credentials={})

    def forward(self, request: Request) -> Response:
        return forward(self.port, request)

    def behind(self, proxy: Stage) -> "Place":
        return replace(self, port=proxy.server_port)


@contextmanager
def fails(status: str, *words: str, hiding: str = "\0") -> Iterator[None]:
    with pytest.raises(libzarr.ZarrError) as caught:
        yield
    assert caught.value.status == f"ZARR_{status}", caught.value.message
    for word in words:
        assert word in caught.value.message
    assert hiding not in caught.value.message


@functools.cache
def noise(*shape: int) -> np.ndarray:
    """Never the fill value, and hardly compressible."""
    return np.random.default_rng(1).integers(1, 2**31, shape, np.int32)


def backdate(path: Path) -> None:
    """A web server's file is read in parts only once its date can show a change."""
    for file in [path, *path.rglob("*")]:
        os.utime(file, (time.time() - 60,) * 2)


def write_array(store: libzarr.Store, values: np.ndarray, path: str = "", **settings: object) -> None:
    with store, store.create_array(path, shape=values.shape, dtype=values.dtype, **settings) as array:
        array[...] = values
