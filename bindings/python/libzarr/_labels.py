"""From the labels that select along each dimension to a zarr_labels."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _indexing
from ._dtypes import number_code
from ._library import lib
from ._marshal import made, text
from ._values import DurationLike, as_texts, as_values, c_label, is_text

Labels = Mapping[str, Any]
# The length of a dimension, or None if it plays no part.
LengthOf = Callable[[str], int | None]


@dataclass(frozen=True)
class Nearest:
    """Selects the label nearest to a number, date or duration, or to each in a list.

    `tolerance` is the greatest distance: a number in the coordinate's units, or a duration.
    """

    labels: Any
    tolerance: float | DurationLike | str = math.inf


@dataclass(frozen=True)
class Positions:
    """Selects by position in place of label, with an integer or a slice as NumPy takes them."""

    key: int | slice


def is_single(label: Any) -> bool:
    """Whether it names one label rather than a list or a range, so that the axis is dropped."""
    if isinstance(label, Positions):
        return not isinstance(label.key, slice)
    if isinstance(label, Nearest):
        return is_single(label.labels)
    return not isinstance(label, slice) and not as_values(label).ndim


def _set_list(place: tuple[c_void_p, bytes], labels: object) -> None:
    values = np.ascontiguousarray(as_values(labels))
    if values.ndim != 1:
        raise ValueError(f"the labels of {place[1].decode()!r} must be a flat list")
    if is_text(values):
        lib.zarr_labels_set_strings(*place, *as_texts(values))
    else:
        lib.zarr_labels_set_numbers(*place, values.size, number_code(values.dtype), values.ctypes.data)


def _set_range(place: tuple[c_void_p, bytes], span: slice) -> None:
    if span.step is not None:
        raise ValueError("a range of labels has no step; use Positions for that")
    if span.start is not None or span.stop is not None:
        lib.zarr_labels_set_between(*place, *c_label(span.start), *c_label(span.stop))


def _set_positions(place: tuple[c_void_p, bytes], key: int | slice, length: int | None) -> None:
    if length is None:  # still named, so that the library can refuse an unknown dimension
        lib.zarr_labels_set_positions(*place, 0, 0, 1)
        return
    span = _indexing.basic((key,), (length,)).axes[0]
    assert isinstance(span, range)
    lib.zarr_labels_set_positions(*place, span.start, len(span), span.step)


@contextmanager
def c_labels(labels: Labels, length_of: LengthOf, raw: bool = False) -> Iterator[c_void_p]:
    with made(lib.zarr_labels_new, lib.zarr_labels_free) as handle:
        for dimension, label in labels.items():
            place = handle, text(dimension)
            if isinstance(label, slice):
                _set_range(place, label)
            elif isinstance(label, Positions):
                _set_positions(place, label.key, length_of(dimension))
            elif isinstance(label, Nearest):
                _set_list(place, label.labels)
                lib.zarr_labels_set_tolerance(*place, *c_label(label.tolerance))
            else:
                _set_list(place, label)
        if raw:
            lib.zarr_labels_set_raw(handle, 1)
        yield handle
