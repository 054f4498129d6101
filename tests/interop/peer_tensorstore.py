"""TensorStore as a peer. It runs in the worker."""

from typing import Any

import numpy as np
import tensorstore as ts
from interop.specs import Spec

_CONTEXT = ts.Context({"file_io_sync": False})


def _open(path: str, spec: Spec, field: str | None, **more: Any) -> Any:
    kvstore = {"driver": "zip", "base": f"file://{path}"} if path.endswith(".zip") else f"file://{path}/"
    request = {"driver": "zarr" if spec.format == 2 else "zarr3", "kvstore": kvstore, **more}
    return ts.open(request | ({"field": field} if field else {}), context=_CONTEXT).result()


def _as_stored(values: Any, array: Any) -> Any:
    """A view of the same memory. TensorStore sees fixed bytes as one more axis, of single bytes."""
    if array.dtype not in (ts.char, ts.byte):
        return ts.array(values, copy=False, write=True)
    return ts.array(values[..., None].view("S1" if array.dtype == ts.char else "V1"), copy=False, write=True)


def write(path: str, spec: Spec, key: Any, values: Any) -> None:
    for field in spec.dtype.names or [None]:
        array = _open(path, spec, field, metadata=spec.document(), create=True, open=True)
        if values.size:
            array[key].write(_as_stored(np.array(values[field] if field else values), array)).result()


def read(path: str, spec: Spec) -> Any:
    values = np.empty(spec.shape, spec.dtype)
    for field in spec.dtype.names or [None]:
        array = _open(path, spec, field)
        part = np.array(values[field]) if field else values
        _as_stored(part, array).write(array).result()
        if field:
            values[field] = part
    return values


def read_labels(path: str, spec: Spec) -> tuple[str, ...]:
    return tuple(_open(path, spec, None).domain.labels)


def read_steps(path: str, places: list[float]) -> dict[int, Any]:
    """Opens an array of format 3 anew, and reads steps: the place 0 is the first, and 1 is the last."""
    array = ts.open({"driver": "zarr3", "kvstore": f"file://{path}/"}, context=_CONTEXT).result()
    steps = [round(place * (array.shape[0] - 1)) for place in places]
    return {step: array[step].read().result() for step in steps}
