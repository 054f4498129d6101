"""Arrays."""

import json
import math
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _advanced, _indexing, _transfer
from ._attrs import Attributes
from ._chunks import ChunkGrid
from ._dtypes import ElementType, element_type
from ._indexing import Indexer, Shape
from ._library import lib
from ._location import Location, for_pickle
from ._marshal import (
    Handle,
    get_int32,
    get_int64,
    get_names,
    get_shape,
    get_text,
    int32,
    int64,
    int64s,
    json_text,
    text,
)
from ._progress import Progress
from ._strings import get_strings, pack_strings

# For each axis an int or, in a rectilinear grid, perhaps a tuple of them.
Blocks = tuple[Any, ...]


class Indexed:
    """Reading and writing an array's elements by one kind of index."""

    def __init__(self, handle: Handle, rank: int, element: ElementType, indexer: Indexer) -> None:
        self._handle = handle
        self._rank = rank
        self._element = element
        self._indexer = indexer

    def _lengths(self) -> Shape:
        # Never cached: another handle may resize the array.
        return get_shape(lib.zarr_array_shape, self._rank, self._handle.pointer)

    def read(
        self,
        key: Any = ...,
        *,
        dtype: DTypeLike | None = None,
        out: NDArray[Any] | None = None,
        progress: Progress | None = None,
    ) -> NDArray[Any]:
        """Reads the selected elements, converted to `dtype`, or into `out` with any strides.

        `progress(done, total)` is told of finished chunks, and cancels the call by raising.
        """
        selection = self._indexer(key, self._lengths())
        return _transfer.read(self._handle.pointer, self._element, selection, dtype, out, progress)

    def write(self, key: Any, value: object, *, progress: Progress | None = None) -> None:
        """Writes the selected elements. A value that does not fit the array's type is an error."""
        selection = self._indexer(key, self._lengths())
        _transfer.write(self._handle.pointer, self._element, selection, value, progress)

    def __getitem__(self, key: Any) -> Any:
        values = self.read(key)
        if values.ndim or any(item is Ellipsis for item in (key if isinstance(key, tuple) else (key,))):
            return values
        return values[()]

    def __setitem__(self, key: Any, value: object) -> None:
        self.write(key, value)


class Array(Indexed):
    """An array in a store. It is indexed as in NumPy. A pickle of it holds its place, not its values."""

    def __init__(
        self,
        handle: Handle,
        path: str,
        location: Location | None,
        *,
        from_metadata: bool = False,
        may_lead: bool = False,
    ) -> None:
        self.path = path
        self._location = location
        self._from_metadata = from_metadata  # which the store may not have
        self._may_lead = may_lead  # its shape may have steps that are not committed
        self._bind(handle)

    def _bind(self, handle: Handle) -> None:
        rank = get_int32(lib.zarr_array_rank, handle.pointer)
        element = element_type(get_text(lib.zarr_array_data_type, handle.pointer))
        super().__init__(handle, rank, element, _advanced.as_numpy)

    @property
    def oindex(self) -> Indexed:
        """Takes a list or a mask for each axis, and selects every combination where NumPy would pair them."""
        return Indexed(self._handle, self._rank, self._element, _indexing.outer)

    @property
    def vindex(self) -> Indexed:
        """Selects points, by their coordinates along each axis or by one mask of the array's shape."""
        return Indexed(self._handle, self._rank, self._element, _indexing.points)

    @property
    def grid(self) -> ChunkGrid:
        """The stored chunks, one at a time."""
        return ChunkGrid(self._handle, self._rank, self._element)

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._handle, lib.zarr_array_attrs)

    @property
    def ndim(self) -> int:
        return self._rank

    @property
    def shape(self) -> Shape:
        return self._lengths()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The size of all elements in memory; 0 for strings and bytes of any length."""
        return get_int64(lib.zarr_array_memory_bytes, self._handle.pointer)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type that reads give: in native byte order, and object for strings and bytes of any length."""
        return self._element.dtype

    @property
    def data_type(self) -> str:
        """The library's name for the type, such as "float32" or "string"."""
        return self._element.name

    @property
    def chunks(self) -> Blocks:
        """The shape of the blocks that are coded on their own. An axis where they differ lists them."""
        return self._spelled_out(get_shape(lib.zarr_array_chunks, self._rank, self._handle.pointer))

    @property
    def shards(self) -> Blocks | None:
        """The shape of the shards, if there are any. An axis where they differ lists each length."""
        shards = get_shape(lib.zarr_array_shards, self._rank, self._handle.pointer)
        return self._spelled_out(shards) if any(shards) else None

    def _spelled_out(self, blocks: Shape) -> Blocks:
        return tuple(
            length if length > 0 else self._lengths_along(axis) for axis, length in enumerate(blocks)
        )

    def _lengths_along(self, axis: int) -> Shape:
        """As dask has them: the last one stops at the array's edge."""
        grid, end = self.grid, self.shape[axis]
        if not grid.size:
            return (end,)
        places = ([i if each == axis else 0 for each in range(self._rank)] for i in range(grid.shape[axis]))
        return tuple(min(shape[axis], end - start[axis]) for start, shape in map(grid.box, places))

    @property
    def codec(self) -> str:
        """The codecs of a chunk, as create_array() takes them."""
        return get_text(lib.zarr_array_codec, self._handle.pointer)

    @property
    def fill_value(self) -> Any:
        """What unwritten elements read as, or None if the array records null."""
        array, element = self._handle.pointer, self._element
        if not get_int32(lib.zarr_array_has_fill_value, array):
            return None
        if element.is_variable:
            return get_strings(element.is_unicode, lib.zarr_array_fill_string, array)[0]
        value = np.empty((), element.dtype)
        lib.zarr_array_fill_value(array, element.code, value.ctypes.data, value.nbytes)
        return value[()]

    @property
    def dimension_names(self) -> tuple[str | None, ...]:
        return tuple(name or None for name in get_names(lib.zarr_array_dimension_names, self._handle.pointer))

    @property
    def format(self) -> int:
        """The Zarr format: 2 or 3."""
        return get_int32(lib.zarr_array_format, self._handle.pointer)

    @property
    def metadata(self) -> dict[str, Any]:
        """A copy of the zarr.json or .zarray document."""
        document: dict[str, Any] = json.loads(get_text(lib.zarr_array_metadata_json, self._handle.pointer))
        return document

    def resize(self, shape: Sequence[int] | int) -> None:
        """Changes the shape. What is cut off is erased, so growing again shows the fill value."""
        lib.zarr_array_resize(self._handle.pointer, *int64s(shape))

    def append(self, value: object, axis: int = 0) -> None:
        """Adds values at the end of `axis`. Along the other axes they have the array's lengths."""
        values, shape = self._element.to_memory(value), self.shape
        if not -self._rank <= axis < self._rank:
            raise ValueError(f"there is no axis {axis} among {self._rank}")
        axis %= self._rank
        if values.ndim != self._rank or any(values.shape[i] != n for i, n in enumerate(shape) if i != axis):
            raise ValueError(f"cannot append the shape {values.shape} to {shape} along axis {axis}")
        place = (self._handle.pointer, axis, values.shape[axis])
        if values.dtype.kind == "O":
            lib.zarr_array_append_strings(*place, *pack_strings(values))
        else:
            values = np.ascontiguousarray(values)
            code = self._element.memory_type(values.dtype)
            lib.zarr_array_append(*place, code, values.ctypes.data, values.nbytes)

    def assume_length(self, axis: int, length: int | None) -> None:
        """Takes `axis` to have `length`, to write into steps that another process will commit.

        The stored length stays. None returns to the stored length.
        """
        lib.zarr_array_assume_length(
            self._handle.pointer, int32(axis), -1 if length is None else int64(length)
        )
        self._may_lead = True

    def flush(self) -> None:
        """Stores what waits in the write buffer or the background, and touches no metadata."""
        lib.zarr_array_flush(self._handle.pointer)

    def refresh(self) -> None:
        """Reads the metadata again, to follow a writer in another process."""
        lib.zarr_array_refresh(self._handle.pointer)
        self._from_metadata = False
        self._bind(self._handle)

    def close(self) -> None:
        """Finishes what is pending."""
        self._handle.close()

    def __enter__(self) -> "Array":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a stored array cannot be viewed without a copy")
        values = self.read()
        return values if dtype is None else values.astype(dtype, copy=False)

    def __reduce__(self) -> tuple[Any, ...]:
        location = for_pickle(self._location, self._handle)
        self.flush()
        documents = (
            (json_text(self.metadata), json_text(self.attrs.asdict())) if self._from_metadata else None
        )
        return _reopen, (location, self.path, documents, self.shape if self._may_lead else None)

    def __dask_tokenize__(self) -> tuple[object, ...]:
        store = self._location.token() if self._location else uuid.uuid4().hex
        return "libzarr.Array", store, self.path, self.shape, json.dumps(self.metadata)

    def __len__(self) -> int:
        if not self._rank:
            raise TypeError("a scalar array has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        try:
            return f"<libzarr.Array {self.path!r} {self.shape} {self.data_type}>"
        except (ValueError, KeyError):  # closed or deleted
            return f"<libzarr.Array {self.path!r}>"


def _reopen(
    location: Location, path: str, documents: tuple[bytes, bytes] | None, shape: Shape | None
) -> Array:
    store = location.open()
    function = lib.zarr_array_open_metadata if documents else lib.zarr_array_open
    handle = Handle(function, lib.zarr_array_close, store.pointer, text(path), *(documents or ()))
    array = Array(handle, path, location, from_metadata=bool(documents))
    # Or a slice of an open step would be cut to nothing, and a write to it be lost without a word.
    for axis, (length, stored) in enumerate(zip(shape or (), array.shape, strict=False)):
        if length > stored:
            array.assume_length(axis, length)
    return array
