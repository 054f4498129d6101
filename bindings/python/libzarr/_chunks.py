"""One stored chunk at a time."""

from collections.abc import Sequence
from ctypes import byref, c_int64
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._dtypes import ElementType
from ._indexing import Shape
from ._library import lib
from ._marshal import Handle, get_bytes, get_int64, get_names, get_shape, get_text, int64s, text
from ._strings import get_strings, pack_strings
from ._transfer import broadcast

Chunk = Sequence[int] | str


class ChunkGrid:
    """The stored chunks of an array; its shards, if it has any.

    A chunk is named by its index in the grid, such as (1, 0), or by its key, such as "c/1/0".
    """

    def __init__(self, array: Handle, rank: int, element: ElementType) -> None:
        self._array = array
        self._rank = rank
        self._element = element

    def _locate(self, chunk: Chunk) -> tuple[object, int, bytes]:
        return self._array.pointer, *int64s(self.index(chunk) if isinstance(chunk, str) else chunk)

    @property
    def shape(self) -> Shape:
        """The number of chunks along each axis."""
        return get_shape(lib.zarr_array_grid_shape, self._rank, self._array.pointer)

    @property
    def size(self) -> int:
        """The number of chunks, stored or not."""
        return get_int64(lib.zarr_array_chunk_count, self._array.pointer)

    def stored(self) -> list[str]:
        """The keys of the chunks that are stored, in grid order."""
        return get_names(lib.zarr_array_stored_chunks, self._array.pointer)

    def stored_bytes(self) -> int:
        """The size of all stored chunks."""
        size = c_int64()
        lib.zarr_array_storage(self._array.pointer, None, byref(size))
        return size.value

    def stored_elements(self) -> int:
        """How many of the array's elements lie in stored chunks, for a compression ratio."""
        return get_int64(lib.zarr_array_stored_elements, self._array.pointer)

    def key(self, chunk: Chunk) -> str:
        """The key of a chunk, as this array spells it."""
        return get_text(lib.zarr_array_chunk_key, *self._locate(chunk))

    def index(self, key: str) -> Shape:
        """The index of a chunk, from its key in any spelling."""
        return get_shape(lib.zarr_array_chunk_index, self._rank, self._array.pointer, text(key))

    def box(self, chunk: Chunk) -> tuple[Shape, Shape]:
        """Where a chunk begins, and its full shape, which may pass the array's edge."""
        start, shape = (c_int64 * self._rank)(), (c_int64 * self._rank)()
        lib.zarr_array_chunk_box(*self._locate(chunk), start, shape)
        return tuple(start), tuple(shape)

    def read(self, chunk: Chunk, *, dtype: DTypeLike | None = None) -> NDArray[Any]:
        """The elements of a chunk, in its full shape."""
        element, place = self._element, self._locate(chunk)
        out = np.empty(self.box(chunk)[1], element.dtype if dtype is None else dtype)
        if out.dtype.kind in "OT":
            out[...] = get_strings(element.is_unicode, lib.zarr_array_read_chunk_strings, *place).reshape(
                out.shape
            )
        else:
            lib.zarr_array_read_chunk(*place, element.memory_type(out.dtype), out.ctypes.data, out.nbytes)
        return out

    def write(self, chunk: Chunk, value: object) -> None:
        """Replaces the elements of a chunk by values of its full shape."""
        values = np.ascontiguousarray(broadcast(self._element.to_memory(value), self.box(chunk)[1]))
        if values.dtype.kind == "O":
            lib.zarr_array_write_chunk_strings(*self._locate(chunk), *pack_strings(values))
        else:
            code = self._element.memory_type(values.dtype)
            lib.zarr_array_write_chunk(*self._locate(chunk), code, values.ctypes.data, values.nbytes)

    def read_encoded(self, chunk: Chunk) -> bytes:
        """The stored bytes of a chunk, whatever the codec."""
        return get_bytes(lib.zarr_array_read_encoded, *self._locate(chunk))

    def write_encoded(self, chunk: Chunk, encoded: bytes) -> None:
        """Replaces the stored bytes of a chunk, without checking them."""
        data = encoded if isinstance(encoded, bytes) else memoryview(encoded).tobytes()
        lib.zarr_array_write_encoded(*self._locate(chunk), data, len(data))
