"""Forcing: a variable that is read at the model's time."""

from collections.abc import Sequence
from ctypes import byref, c_int32, c_int64
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._constants import ZARR_MAX_RANK
from ._indexing import Shape
from ._library import lib
from ._marshal import Handle
from ._transfer import check_out, strided


class Forcing:
    """A variable at any time among its steps, from Dataset.forcing(). The next step is fetched ahead.

    `shape` is that of what read() gives. It lacks the time, and each axis that one label selects along.
    """

    def __init__(self, handle: Handle, selected: Shape, is_single: Sequence[bool]) -> None:
        self._handle = handle
        rank, lengths = c_int32(), (c_int64 * ZARR_MAX_RANK)()
        lib.zarr_forcing_shape(handle.pointer, byref(rank), lengths)
        # Of neighbouring axes with the same length, any may stand for the time.
        axes, timeless = range(len(selected)), tuple(lengths[: rank.value])
        time = min(
            (i for i in axes if selected[:i] + selected[i + 1 :] == timeless), key=is_single.__getitem__
        )
        self.shape: Shape = tuple(selected[i] for i in axes if i != time and not is_single[i])

    def read(
        self, time: float, *, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """The values at `time`, as float64 or float32, with NaN where missing. `out` may have any strides."""
        if out is None:
            out = np.empty(self.shape, np.float64 if dtype is None else dtype)
        else:
            check_out(out, self.shape, dtype)
        lib.zarr_forcing_read_strided(self._handle.pointer, float(time), *strided(out))
        return out

    def close(self) -> None:
        self._handle.close()

    def __enter__(self) -> "Forcing":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
