"""The workloads."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .data import Layout
from .libraries import Key, Lists, Points
from .tasks import OpenMembers, Read, ReadZip, Task, Update, Write, WriteSteps

CACHE_BYTES = 256 << 20


@dataclass(frozen=True)
class Workload:
    layout: Layout
    task: Task
    cache_bytes: int = 0  # 0 leaves it to the library

    def suits(self, library: str) -> bool:
        if library == "floor":
            return self.layout in WITH_FLOOR and (self.task in (Write(), Read()) or self.layout == SHARDS)
        return not (library == "TensorStore" and self.layout.data == "labels")  # it has no strings in Zarr

    def caches(self, library: str) -> list[int]:
        """A cache may help TensorStore with several reads or hinder it, so it is timed both ways."""
        if library == "TensorStore" and isinstance(self.task, Read) and len(self.task.keys) > 1:
            return sorted({self.cache_bytes, CACHE_BYTES})
        return [self.cache_bytes]


LZ4 = Layout("climate", (4, 361, 720), "lz4")
TILES = Layout("climate", (20, 64, 64), "lz4")
SHARDS = Layout("volume", (64, 64, 64), "zstd", shards=(256, 256, 256))
RAW, ZSTD, GZIP = replace(LZ4, codec="none"), replace(LZ4, codec="zstd"), Layout("short", LZ4.chunks, "gzip")
FORCING = replace(ZSTD, chunks=(38, 46, 180))  # as xarray and zarr-python choose them for this shape
STEP_BY_STEP = tuple((step,) for step in range(300))
WITH_FLOOR = (RAW, LZ4, ZSTD, GZIP, SHARDS)


def _both_ways(name: str, layout: Layout) -> dict[str, Workload]:
    return {
        f"write {name}": Workload(layout, Write()),
        f"read {name}": Workload(layout, Read()),
    }


def _inner_chunks(corners: Iterable[Iterable[int]]) -> tuple[Key, ...]:
    return tuple(tuple(slice(int(start), int(start) + 64) for start in corner) for corner in corners)


def _parts() -> dict[str, Workload]:
    random = np.random.default_rng(2)
    series = tuple((slice(None), y, x) for y, x in [(30, 100), (180, 360), (333, 700)])
    rows = tuple((int(row),) for row in random.integers(0, 200_000, 3000))
    subchunks = _inner_chunks(64 * random.integers(0, 8, (256, 3)))
    lists = Lists([slice(None), *(np.sort(random.choice(n, n // 3, replace=False)) for n in (361, 720))])
    points = Points(random.integers(0, n, 100_000) for n in (300, 361, 720))
    one_in_each_shard = _inner_chunks(itertools.product((64, 384), repeat=3))
    return {
        "steps": Workload(Layout("short", (40, 361, 720), "lz4"), WriteSteps()),
        "series": Workload(LZ4, Read(series)),
        "map": Workload(replace(LZ4, chunks=(100, 361, 720)), Read(((17,), (150,), (283,)))),
        "rows": Workload(Layout("features", (512, 128), "lz4"), Read(rows), CACHE_BYTES),
        "subchunks": Workload(SHARDS, Read(subchunks)),
        "index lists": Workload(TILES, Read((lists,))),
        "points": Workload(TILES, Read((points,))),
        "update shards": Workload(replace(SHARDS, codec="lz4"), Update(one_in_each_shard)),
    }


def _others() -> dict[str, Workload]:
    chunk_by_chunk = tuple((slice(step, step + 4),) for step in range(0, 300, 4))
    return {
        "read converted": Workload(replace(LZ4, data="doubles"), Read(dtype="float32")),
        **_both_ways("order F", replace(LZ4, order="F")),
        **_both_ways("strings", Layout("labels", (100_000,), "lz4")),
        "read zip": Workload(LZ4, ReadZip()),
        "open arrays": Workload(Layout("patch", (32, 32), "lz4"), OpenMembers(5000)),
        "chunk by chunk": Workload(replace(ZSTD, chunks=(1, 361, 720)), Read(STEP_BY_STEP)),
        "forcing": Workload(FORCING, Read(STEP_BY_STEP[:114])),
        "forcing, tuned": Workload(FORCING, Read(STEP_BY_STEP[:114]), CACHE_BYTES),
        "two callers": Workload(LZ4, Read(chunk_by_chunk, callers=2)),
    }


WHOLE = {
    **_both_ways("raw", RAW),
    **_both_ways("lz4", LZ4),
    **_both_ways("zstd", ZSTD),
    **_both_ways("gzip", GZIP),
    **_both_ways("tiles", TILES),
    **_both_ways("shards", SHARDS),
    **_both_ways("small", Layout("short", (1, 32, 32), "lz4")),
}
WORKLOADS = WHOLE | _parts() | _others()
# Those whose ratios are summed up in one number.
MAIN = [*WHOLE, "steps", "series", "map", "rows", "subchunks"]
