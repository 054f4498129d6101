"""Moving selected elements between an array and NumPy's memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from struct import pack
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._dtypes import ElementType, number_code
from ._indexing import Selection, Shape
from ._library import lib
from ._marshal import Function, int64s, made
from ._progress import Progress, reporting
from ._strings import get_strings, pack_strings


@contextmanager
def _c_selection(selection: Selection, progress: Progress | None) -> Iterator[c_void_p]:
    points = selection.points
    rank = len(selection.axes) if points is None else points.shape[1]
    with made(lib.zarr_selection_new, lib.zarr_selection_free, rank) as handle:
        if points is not None:
            lib.zarr_selection_set_points(handle, len(points), points.ctypes.data)
        for axis, along in enumerate(selection.axes):
            if isinstance(along, range):
                lib.zarr_selection_set_range(handle, axis, along.start, len(along), along.step)
            else:
                lib.zarr_selection_set_indices(handle, axis, len(along), along.ctypes.data)
        with reporting(lib.zarr_selection_set_progress, handle, progress):
            yield handle


def extent(memory: NDArray[Any]) -> tuple[int, int]:
    """How many bytes of the buffer lie before the first element, and how many there are in all."""
    if memory.flags.c_contiguous:
        return 0, memory.nbytes
    reaches = [(n - 1) * stride for n, stride in zip(memory.shape, memory.strides, strict=True)]
    return -sum(reach for reach in reaches if reach < 0), sum(map(abs, reaches)) + memory.itemsize


def strided(memory: NDArray[Any]) -> tuple[int, bytes, bytes, int, int, int, int]:
    """The last arguments of a call that takes numbers with their shape and strides."""
    before, size = extent(memory)
    layout = *int64s(memory.shape), int64s(memory.strides)[1], before
    return *layout, number_code(memory.dtype), memory.ctypes.data - before, size


def _move(
    functions: tuple[Function, Function],
    array: c_void_p,
    selection: Selection,
    code: int,
    memory: NDArray[Any],
    progress: Progress | None,
) -> None:
    move_box, move_selection = functions
    contiguous = memory.flags.c_contiguous
    if contiguous and selection.is_box and progress is None:
        rank = len(selection.counts)
        start = pack(f"{rank}q", *[along.start for along in selection.axes])  # type: ignore[union-attr]
        count = pack(f"{rank}q", *selection.counts)
        move_box(array, rank, start, count, code, memory.ctypes.data, memory.nbytes)
        return
    with _c_selection(selection, progress) as handle:
        before, size = 0, memory.nbytes
        if not contiguous:
            memory = memory.reshape(selection.counts)
            before, size = extent(memory)
            lib.zarr_selection_set_memory_strides(handle, *int64s(memory.strides), before)
        move_selection(array, handle, code, memory.ctypes.data - before, size)


_READ = (lib.zarr_array_read, lib.zarr_array_read_selection)
_WRITE = (lib.zarr_array_write, lib.zarr_array_write_selection)


def _is_void(selection: Selection) -> bool:
    """A scalar array indexed by False. The library has no empty selection without an axis."""
    return selection.points is not None and not selection.points.shape[1]


def check_out(out: NDArray[Any], shape: Shape, dtype: DTypeLike | None) -> None:
    if out.shape != shape:
        raise ValueError(f"out has the shape {out.shape}, but the selection has {shape}")
    if dtype is not None and out.dtype != np.dtype(dtype):
        raise ValueError(f"out has the type {out.dtype}, but dtype is {np.dtype(dtype)}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def _read_strings(
    array: c_void_p, element: ElementType, selection: Selection, progress: Progress | None
) -> NDArray[Any]:
    with _c_selection(selection, progress) as handle:
        return get_strings(element.is_unicode, lib.zarr_array_read_strings, array, handle)


def read(
    array: c_void_p,
    element: ElementType,
    selection: Selection,
    dtype: DTypeLike | None,
    out: NDArray[Any] | None,
    progress: Progress | None,
) -> NDArray[Any]:
    if out is None:
        if (
            dtype is None
            and element.dtype.kind == "O"
            and selection.order is None
            and not _is_void(selection)
        ):
            return _read_strings(array, element, selection, progress).reshape(selection.shape)
        out = np.empty(selection.shape, element.dtype if dtype is None else dtype)
    else:
        check_out(out, selection.shape, dtype)
    if _is_void(selection):
        return out
    view = out if selection.order is None else out.transpose(selection.order)
    if out.dtype.kind in "OT":
        view[...] = _read_strings(array, element, selection, progress).reshape(view.shape)
        return out
    code = element.code if out.dtype is element.dtype else element.memory_type(out.dtype)
    # This copies where several axes are one to the library, and no single stride describes them.
    memory = view if view.flags.c_contiguous else view.reshape(selection.counts)
    _move(_READ, array, selection, code, memory, progress)
    if memory is not view and not np.may_share_memory(memory, view):
        view[...] = memory.reshape(view.shape)
    return out


def broadcast(values: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """As in an assignment, which also drops leading axes of length 1."""
    if values.shape == shape:
        return values
    extra = values.ndim - len(shape)
    fits = extra > 0 and values.shape[:extra] == (1,) * extra
    try:
        return np.broadcast_to(values.reshape(values.shape[extra:]) if fits else values, shape)
    except ValueError:
        raise ValueError(f"cannot broadcast values of shape {values.shape} to {shape}") from None


def write(
    array: c_void_p, element: ElementType, selection: Selection, value: object, progress: Progress | None
) -> None:
    values = broadcast(element.to_memory(value), selection.shape)
    if _is_void(selection):
        return
    if selection.order is not None:
        values = values.transpose(selection.order)
    if values.dtype.kind == "O":
        with _c_selection(selection, progress) as handle:
            lib.zarr_array_write_strings(array, handle, *pack_strings(values))
    else:
        _move(_WRITE, array, selection, element.memory_type(values.dtype), values, progress)
