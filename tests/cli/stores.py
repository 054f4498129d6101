"""Writes stores by hand, so that the tests do not depend on the library's writer."""

import itertools
import json
import struct
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

LITTLE = {"name": "bytes", "configuration": {"endian": "little"}}


def put(path: Path, content: Any) -> None:
    """Writes bytes as they are, and anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def v2_group(path: Path) -> None:
    put(path / ".zgroup", {"zarr_format": 2})


def v2_array(path: Path, values: Any, chunks: Sequence[int] | None = None, **metadata: Any) -> None:
    chunks = chunks or [max(length, 1) for length in values.shape]
    document = {
        "zarr_format": 2,
        "shape": values.shape,
        "chunks": chunks,
        "dtype": values.dtype.descr if values.dtype.names else values.dtype.str,
        "fill_value": None,
        "order": "C",
        "compressor": None,
        "filters": None,
    }
    put(path / ".zarray", document | metadata)
    counts = [-(-length // chunk) for length, chunk in zip(values.shape, chunks, strict=True)]
    for index in itertools.product(*map(range, counts)):
        part = values[(*(slice(i * n, (i + 1) * n) for i, n in zip(index, chunks, strict=True)), ...)]
        padded: Any = np.zeros(chunks, values.dtype)
        padded[(*map(slice, part.shape), ...)] = part
        put(path / (".".join(map(str, index)) or "0"), padded.tobytes())


def v3_group(path: Path, **metadata: Any) -> None:
    put(path / "zarr.json", {"zarr_format": 3, "node_type": "group"} | metadata)


def v3_metadata(
    path: Path, data_type: Any, shape: Sequence[int], chunks: Sequence[int], **metadata: Any
) -> None:
    document = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": shape,
        "data_type": data_type,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": chunks}},
        "chunk_key_encoding": {"name": "default"},
        "fill_value": 0,
        "codecs": [LITTLE],
    }
    put(path / "zarr.json", document | metadata)


def v3_strings(path: Path, items: Sequence[str] | Sequence[bytes], chunk: int | None = None) -> None:
    """A vector of strings or byte strings of any length."""
    chunk = chunk or len(items)
    data_type, codec = ("string", "vlen-utf8") if isinstance(items[0], str) else ("bytes", "vlen-bytes")
    v3_metadata(path, data_type, [len(items)], [chunk], fill_value="", codecs=[{"name": codec}])
    encoded = [item.encode() if isinstance(item, str) else item for item in items] + [b""] * chunk
    for index, first in enumerate(range(0, len(items), chunk)):
        cells = (struct.pack("<I", len(item)) + item for item in encoded[first : first + chunk])
        put(path / "c" / str(index), struct.pack("<I", chunk) + b"".join(cells))


def zipped(folder: Path) -> Path:
    path = folder.with_suffix(".zip")
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                archive.write(file, file.relative_to(folder))
    return path
