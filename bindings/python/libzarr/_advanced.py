"""NumPy's own rules for index arrays and masks, which it calls advanced indexing."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._indexing import Selection, Shape, as_integer, as_positions, as_span, basic, plain_box

Along = range | NDArray[np.int64]


def _is_basic(item: Any) -> bool:
    return item is None or item is Ellipsis or isinstance(item, slice) or as_integer(item) is not None


def _is_mask(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind == "b"


def _axes_taken(item: Any) -> int:
    return 0 if item is None or item is Ellipsis else item.ndim if _is_mask(item) else 1


def _resolve(items: list[Any], lengths: Shape) -> tuple[list[Along], list[int | None], Shape, int]:
    """What is selected along each axis; the axis behind each slice in order, or None for a new one; the
    shape to which the index arrays broadcast; and where among the slices that shape goes."""
    spare = len(lengths) - sum(map(_axes_taken, items))
    ellipses = sum(item is Ellipsis for item in items)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis")
    if spare < 0:
        raise IndexError(
            f"too many indices: the array has {len(lengths)} axes, but {len(lengths) - spare} were indexed"
        )
    axes: list[Along] = []
    sliced: list[int | None] = []
    shapes: list[Shape] = []
    advanced: list[int] = []  # places among the items
    place = 0
    for at, item in enumerate(items if ellipses else [*items, Ellipsis]):
        axis = len(axes)
        if item is None:
            sliced.append(None)
        elif item is Ellipsis or isinstance(item, slice):
            for each in [slice(None)] * spare if item is Ellipsis else [item]:
                sliced.append(len(axes))
                axes.append(as_span(each, lengths[len(axes)]))
        else:
            advanced.append(at)
            place = len(sliced)
            if _is_mask(item):
                if item.shape != (covered := lengths[axis : axis + item.ndim]):
                    raise IndexError(
                        f"a mask of shape {item.shape} does not suit the lengths {covered} from axis {axis}"
                    )
                axes += [each.astype(np.int64, order="C") for each in (item.nonzero() if item.ndim else ())]
                shapes.append((int(np.count_nonzero(item)),))
            else:
                axes.append(positions := as_positions(item, axis, lengths[axis]))
                shapes.append(positions.shape)
    try:
        joint = np.broadcast_shapes(*shapes)
    except ValueError:
        raise IndexError(f"index arrays of the shapes {shapes} cannot be broadcast together") from None
    are_adjacent = advanced[-1] - advanced[0] == len(advanced) - 1
    return axes, sliced, joint, place if are_adjacent else 0


def as_numpy(key: Any, lengths: Shape) -> Selection:
    items = key if isinstance(key, tuple) else (key,)
    if box := plain_box(items, lengths):
        return box
    if all(map(_is_basic, items)):
        return basic(key, lengths)
    axes, sliced, joint, place = _resolve(
        [each if _is_basic(each) else np.asarray(each) for each in items], lengths
    )
    around = [1 if axis is None else len(axes[axis]) for axis in sliced]
    shape = (*around[:place], *joint, *around[place:])
    if not math.prod(shape):
        return Selection([], (0,), shape, False, np.empty((0, len(lengths)), np.int64))

    # For each axis of the array, the axes of the result along which its position varies.
    varies: list[list[int]] = []
    for axis, along in enumerate(axes):
        if isinstance(along, range):
            at = sliced.index(axis)
            varies.append([at if at < place else at + len(joint)])
        else:
            first = place + len(joint) - along.ndim
            varies.append([first + i for i, length in enumerate(along.shape) if length != 1])
    order = [each for group in varies for each in group]
    if len(set(order)) == len(order):  # every combination, which the library takes as one list per axis
        flat = [along if isinstance(along, range) else along.ravel() for along in axes]
        order += [each for each in range(len(shape)) if each not in order]
        return Selection(flat, tuple(map(len, flat)), shape, False, None, tuple(order))

    rows = np.empty((*shape, len(lengths)), np.int64)
    for axis, (along, group) in enumerate(zip(axes, varies, strict=True)):
        column = np.arange(along.start, along.stop, along.step) if isinstance(along, range) else along
        rows[..., axis] = column.reshape([n if i in group else 1 for i, n in enumerate(shape)])
    return Selection([], (math.prod(shape),), shape, False, rows.reshape(-1, len(lengths)))
