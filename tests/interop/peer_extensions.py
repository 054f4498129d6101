"""What only the worker's peers have: TensorStore's small types, and zarr-python 2's arrays of objects."""

from typing import Any

import numcodecs
import numpy as np
import tensorstore as ts
import zarr


def _place(path: str, version: int) -> dict[str, Any]:
    return {"driver": "zarr" if version == 2 else "zarr3", "kvstore": f"file://{path}/"}


def write_small(path: str, version: int, name: str, values: Any) -> None:
    """Leaves one more chunk than the values take unwritten. It holds 1."""
    dtype = getattr(ts, name)
    layout = ts.ChunkLayout(chunk_shape=[len(values)])
    settings = {"dtype": dtype, "shape": [2 * len(values)], "chunk_layout": layout, "fill_value": 1}
    array = ts.open(_place(path, version), create=True, **settings).result()
    array[: len(values)].write(values.astype(dtype.numpy_dtype)).result()


def read_small(path: str, version: int) -> Any:
    return ts.open(_place(path, version)).result().read().result().astype("f4")


def write_json(path: str, values: Any, chunks: tuple[int, ...]) -> None:
    codec = {"object_codec": numcodecs.JSON()} if values.dtype == object else {"filters": [numcodecs.JSON()]}
    zarr.array(np.asarray(values), store=path, chunks=chunks, dtype=values.dtype, **codec)
