"""The values that are timed, and how they are laid out in a store."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Shape = tuple[int, ...]
Values = NDArray[Any]


def _climate(steps: int, dtype: DTypeLike, rounded: bool) -> Values:
    random = np.random.default_rng(1)
    latitude, longitude = np.ogrid[-np.pi / 2 : np.pi / 2 : 361j, 0 : 2 * np.pi : 720j]
    field = np.empty((steps, 361, 720), dtype)
    for step in range(steps):
        smooth = 250 + 45 * np.cos(latitude) + 8 * np.cos(latitude) * np.sin(3 * longitude + step / 20)
        noisy = smooth + random.normal(0, 0.5, smooth.shape)
        field[step] = np.round(noisy * 256) / 256 if rounded else noisy
    return field


def _volume() -> Values:
    random = np.random.default_rng(1)
    wave = np.sin(np.linspace(0, 6, 512))
    plane = 2000 + 800 * np.outer(wave, wave[::-1])
    return np.stack(
        [(plane + 500 * z).astype(np.uint16) + random.integers(0, 4, plane.shape, np.uint16) for z in wave]
    )


def _labels() -> Values:
    random = np.random.default_rng(1)
    towns = ["Oslo", "Lima", "Nairobi", "Reykjavík", "Buenos Aires", "Ulaanbaatar", "Wellington", "Perth"]
    choices, numbers = random.integers(0, len(towns), 10**6), random.integers(0, 10**7, 10**6)
    return np.array([f"{towns[i]}-{n}" for i, n in zip(choices, numbers, strict=True)], object)


_MAKERS: dict[str, Callable[[], Values]] = {
    "climate": lambda: _climate(300, np.float32, rounded=True),
    "short": lambda: _climate(40, np.float32, rounded=True),
    "doubles": lambda: _climate(150, np.float64, rounded=False),
    "volume": _volume,
    "features": lambda: np.random.default_rng(1).standard_normal((200_000, 128), np.float32),
    "labels": _labels,
    "patch": lambda: _climate(1, np.float32, rounded=True)[0, :32, :32].copy(),
}


def make_data(name: str) -> Values:
    return _MAKERS[name]()


@dataclass(frozen=True)
class Layout:
    data: str
    chunks: Shape
    codec: str
    shards: Shape | None = None
    order: str = "C"

    def metadata(self, values: Values) -> dict[str, Any]:
        """The zarr.json that every library is given."""
        is_text = values.dtype.kind == "O"
        width = 1 if is_text else values.itemsize
        lz4 = {"cname": "lz4", "clevel": 1, "shuffle": "shuffle", "typesize": width, "blocksize": 0}
        compressors = {
            "none": [],
            "lz4": [{"name": "blosc", "configuration": lz4}],
            "zstd": [{"name": "zstd", "configuration": {"level": 3, "checksum": False}}],
            "gzip": [{"name": "gzip", "configuration": {"level": 5}}],
        }
        little = {"name": "bytes", "configuration": {"endian": "little"}}
        text = {"name": "vlen-utf8", "configuration": {}}
        codecs: list[Any] = [text if is_text else little, *compressors[self.codec]]
        if self.order == "F":
            codecs.insert(0, {"name": "transpose", "configuration": {"order": [*range(values.ndim)][::-1]}})
        if self.shards:
            inner = {
                "chunk_shape": self.chunks,
                "codecs": codecs,
                "index_codecs": [little, {"name": "crc32c"}],
            }
            codecs = [{"name": "sharding_indexed", "configuration": inner}]
        return {
            "zarr_format": 3,
            "node_type": "array",
            "shape": values.shape,
            "data_type": "string" if is_text else values.dtype.name,
            "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": self.shards or self.chunks}},
            "chunk_key_encoding": {"name": "default"},
            "fill_value": "" if is_text else 0,
            "codecs": codecs,
        }
