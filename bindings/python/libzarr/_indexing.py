"""From NumPy's index expressions to the positions that they select."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]


class Selection(NamedTuple):
    axes: list[range | NDArray[np.int64]]  # empty for points
    counts: Shape  # the shape as the library sees it: one length for each axis, or the number of points
    shape: Shape  # the shape as NumPy would give it
    is_box: bool
    points: NDArray[np.int64] | None = None  # one row for each
    order: Shape | None = None  # the axes of `shape` in the library's order, if that may be another


Indexer = Callable[[Any, Shape], Selection]


def _expand(key: Any, rank: int) -> list[Any]:
    """One item for each axis, besides any None."""
    items = list(key) if isinstance(key, tuple) else [key]
    missing, ellipsis = rank, None
    for place, item in enumerate(items):
        if item is Ellipsis:
            if ellipsis is not None:
                raise IndexError("an index can only have a single ellipsis")
            ellipsis = place
        elif item is not None:
            missing -= 1
    if missing < 0:
        raise IndexError(f"too many indices: the array has {rank} axes, but {rank - missing} were indexed")
    place = len(items) if ellipsis is None else ellipsis
    items[place : place + 1] = [slice(None)] * missing
    return items


def _out_of_bounds(index: int, axis: int, length: int) -> IndexError:
    return IndexError(f"index {index} is out of bounds for axis {axis} with length {length}")


def as_positions(item: Any, axis: int, length: int) -> NDArray[np.int64]:
    given = np.asarray(item)
    if given.dtype.kind == "b":
        if given.shape != (length,):
            raise IndexError(f"a mask of shape {given.shape} does not suit axis {axis} with length {length}")
        return np.flatnonzero(given).astype(np.int64)
    if given.size and given.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers or booleans, not {given.dtype}")
    for extreme in (int(given.min()), int(given.max())) if given.size else ():
        if not -length <= extreme < length:
            raise _out_of_bounds(extreme, axis, length)
    positions = given.astype(np.int64, order="C")
    positions[positions < 0] += length
    return positions


def as_integer(item: Any) -> int | None:
    try:
        return None if isinstance(item, bool | np.bool_) else operator.index(item)
    except TypeError:
        return None


def as_span(item: slice, length: int) -> range:
    span = range(*item.indices(length))
    if len(span) < 2:  # the step may be too large for C, and an empty range may start at -1
        return range(span[0], span[0] + 1) if span else range(0)
    return span


def _by_axis(key: Any, lengths: Shape, allow_lists: bool) -> Selection:
    axes: list[range | NDArray[np.int64]] = []
    shape = []
    is_box = True
    for item in _expand(key, len(lengths)):
        if item is None:
            shape.append(1)
            continue
        axis = len(axes)
        length = lengths[axis]
        if isinstance(item, slice):
            span = as_span(item, length)
            is_box = is_box and span.step == 1
            axes.append(span)
            shape.append(len(span))
        elif (index := as_integer(item)) is not None:
            if not -length <= index < length:
                raise _out_of_bounds(index, axis, length)
            axes.append(range(index % length, index % length + 1))
        elif allow_lists:
            positions = as_positions(item, axis, length)
            if positions.ndim != 1:
                raise IndexError(f"the indices for axis {axis} must be a flat list")
            is_box = False
            axes.append(positions)
            shape.append(len(positions))
        else:
            raise IndexError(f"an index must be an integer or a slice, not {type(item).__name__}")
    return Selection(axes, tuple(map(len, axes)), tuple(shape), is_box)


def plain_box(items: tuple[Any, ...], lengths: Shape) -> Selection | None:
    """The short way for the usual index: Python's own integers within bounds, and slices without a step."""
    axes: list[range | NDArray[np.int64]] = []
    shape = []
    for item, length in zip(items, lengths, strict=False):
        if type(item) is int and 0 <= item < length:
            axes.append(range(item, item + 1))
        elif type(item) is slice and item.step is None:
            axes.append(span := range(length)[item])
            shape.append(len(span))
        else:
            return None
    if len(items) > len(lengths):
        return None
    rest = lengths[len(items) :]
    axes += map(range, rest)
    return Selection(axes, tuple(map(len, axes)), (*shape, *rest), True)


def basic(key: Any, lengths: Shape) -> Selection:
    return _by_axis(key, lengths, False)


def outer(key: Any, lengths: Shape) -> Selection:
    return _by_axis(key, lengths, True)


def points(key: Any, lengths: Shape) -> Selection:
    items = key if isinstance(key, tuple) else (key,)
    if len(items) == 1 and lengths and (mask := np.asarray(items[0])).dtype.kind == "b":
        if mask.shape != lengths:
            raise IndexError(f"a mask of shape {mask.shape} does not suit an array of shape {lengths}")
        items = np.nonzero(mask)
    if len(items) != len(lengths) or not lengths:
        raise IndexError(f"points need coordinates for each of the {len(lengths)} axes, not {len(items)}")
    columns = np.broadcast_arrays(*(as_positions(item, i, lengths[i]) for i, item in enumerate(items)))
    rows = np.stack([column.ravel() for column in columns], axis=1)
    return Selection([], (len(rows),), columns[0].shape, False, rows)
