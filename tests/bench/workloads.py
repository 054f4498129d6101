"""The data and the workloads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
Key = tuple[int | slice, ...]


def make_data(name: str) -> NDArray[Any]:
    random = np.random.default_rng(1)
    if name == "features":
        return random.standard_normal((200_000, 128), np.float32)
    if name == "volume":
        wave = np.sin(np.linspace(0, 6, 512))
        plane = 2000 + 800 * np.outer(wave, wave[::-1])
        slabs = [
            (plane + 500 * z).astype(np.uint16) + random.integers(0, 4, plane.shape, np.uint16) for z in wave
        ]
        return np.stack(slabs)
    latitude, longitude = np.ogrid[-np.pi / 2 : np.pi / 2 : 361j, 0 : 2 * np.pi : 720j]
    field = np.empty((40 if name == "short" else 300, 361, 720), np.float32)
    for step in range(len(field)):
        smooth = 250 + 45 * np.cos(latitude) + 8 * np.cos(latitude) * np.sin(3 * longitude + step / 20)
        field[step] = np.round((smooth + random.normal(0, 0.5, smooth.shape)) * 256) / 256
    return field


@dataclass(frozen=True)
class Layout:
    data: str
    chunks: Shape
    codec: str
    shards: Shape | None = None

    def metadata(self, values: NDArray[Any]) -> dict[str, Any]:
        """The zarr.json that every library is given."""
        lz4 = {"cname": "lz4", "clevel": 1, "shuffle": "shuffle", "typesize": values.itemsize, "blocksize": 0}
        compressors = {
            "none": [],
            "lz4": [{"name": "blosc", "configuration": lz4}],
            "zstd": [{"name": "zstd", "configuration": {"level": 3, "checksum": False}}],
            "gzip": [{"name": "gzip", "configuration": {"level": 5}}],
        }
        little = {"name": "bytes", "configuration": {"endian": "little"}}
        codecs: list[Any] = [little, *compressors[self.codec]]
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
            "data_type": values.dtype.name,
            "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": self.shards or self.chunks}},
            "chunk_key_encoding": {"name": "default"},
            "fill_value": 0,
            "codecs": codecs,
        }


@dataclass(frozen=True)
class Workload:
    layout: Layout
    keys: tuple[Key, ...] = ((),)  # one read for each; none for a write of everything
    cache_bytes: int = 0
    by_step: bool = False  # writes with one call for each index of the first axis

    @property
    def is_whole(self) -> bool:
        return self.keys in ((), ((),)) and not self.by_step


def _all_workloads() -> dict[str, Workload]:
    layouts = {
        "raw": Layout("climate", (4, 361, 720), "none"),
        "lz4": Layout("climate", (4, 361, 720), "lz4"),
        "zstd": Layout("climate", (4, 361, 720), "zstd"),
        "gzip": Layout("short", (4, 361, 720), "gzip"),
        "tiles": Layout("climate", (20, 64, 64), "lz4"),
        "shards": Layout("volume", (64, 64, 64), "zstd", shards=(256, 256, 256)),
        "small": Layout("short", (1, 32, 32), "lz4"),
    }
    workloads = {}
    for name, layout in layouts.items():
        workloads[f"write {name}"] = Workload(layout, ())
        workloads[f"read {name}"] = Workload(layout)
    random = np.random.default_rng(2)
    points = tuple((slice(None), y, x) for y, x in [(30, 100), (180, 360), (333, 700)])
    rows = tuple((int(row),) for row in random.integers(0, 200_000, 3000))
    corners = 64 * random.integers(0, 8, (256, 3))
    boxes = tuple(tuple(slice(int(start), int(start) + 64) for start in corner) for corner in corners)
    return workloads | {
        "steps": Workload(Layout("short", (40, 361, 720), "lz4"), (), by_step=True),
        "series": Workload(layouts["lz4"], points),
        "map": Workload(Layout("climate", (100, 361, 720), "lz4"), ((17,), (150,), (283,))),
        "rows": Workload(Layout("features", (512, 128), "lz4"), rows, cache_bytes=256 << 20),
        "subchunks": Workload(layouts["shards"], boxes),
    }


WORKLOADS = _all_workloads()
