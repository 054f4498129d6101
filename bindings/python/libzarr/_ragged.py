"""Ragged arrays: rows of varying length."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from ctypes import c_int32, c_size_t, c_void_p
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._attrs import Attributes
from ._builder import ArraySettings, build
from ._dtypes import as_array, number_code, number_type
from ._library import lib
from ._location import Location, for_pickle
from ._marshal import Handle, c_texts, get_int32, get_int64, get_names, int64, text

_ROWS_PER_READ = 1024  # while iterating


class Rows(NamedTuple):
    """One field of several rows. Row i is `values[offsets[i] : offsets[i + 1]]`."""

    offsets: NDArray[np.int64]
    values: NDArray[Any]


def create(
    place: tuple[object, bytes], fields: Mapping[str, DTypeLike] | DTypeLike, settings: ArraySettings
) -> Handle:
    given: list[Any] = list(fields.values()) if isinstance(fields, Mapping) else [fields]
    names = c_texts(fields)[1] if isinstance(fields, Mapping) else None
    types = (c_int32 * len(given))(*(number_code(np.dtype(each).newbyteorder("=")) for each in given))
    has_lengths = settings.get("chunks") is not None or settings.get("shards") is not None
    with build((0,) if has_lengths else (), "int64", settings) as like:
        return Handle(lib.zarr_ragged_create, lib.zarr_ragged_close, *place, len(given), names, types, like)


def _joined(rows: list[NDArray[Any]]) -> NDArray[Any]:
    if len({row.dtype for row in rows}) == 1:
        return np.concatenate(rows)
    # The common type of the rows may be a real that rounds large integers.
    return as_array([value for row in rows for value in row.tolist()])


class Ragged:
    """Rows of varying length. A row is an array, or with named fields a dict of arrays."""

    def __init__(self, handle: Handle, path: str, location: Location | None) -> None:
        self._handle = handle
        self._location = location
        self.path = path

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._handle, lib.zarr_ragged_attrs)

    @property
    def fields(self) -> dict[str, np.dtype[Any]]:
        """The type of each field. One without a name is ""."""
        return {name: self._type(name) for name in get_names(lib.zarr_ragged_fields, self._handle.pointer)}

    def read(
        self, field: str = "", start: int = 0, stop: int | None = None, *, dtype: DTypeLike | None = None
    ) -> Rows:
        """Reads one field of the rows `start:stop` into one buffer."""
        span = range(len(self))[start:stop]
        place = self._handle.pointer, text(field), span.start, len(span)
        offsets = np.empty(len(span) + 1, np.int64)
        lib.zarr_ragged_offsets(*place, offsets.ctypes.data)
        values = np.empty(offsets[-1], self._type(field) if dtype is None else dtype)
        lib.zarr_ragged_read(*place, number_code(values.dtype), values.ctypes.data, values.nbytes)
        return Rows(offsets, values)

    def append(self, row: Mapping[str, ArrayLike] | ArrayLike) -> None:
        """Appends one row. extend() is faster for many."""
        self.extend([row])

    def extend(self, rows: Iterable[Mapping[str, ArrayLike] | ArrayLike]) -> None:
        """Appends rows. Within a row all fields have the same length."""
        fields = self.fields
        table = [self._columns(row, fields) for row in rows]
        for row in table:
            if len(lengths := set(map(len, row))) > 1:
                raise ValueError(f"the fields of a row differ in length: {sorted(lengths)}")
        joined = [_joined([row[i] for row in table if row[i].size]) for i in range(len(fields))]
        self._append(np.array([0, *accumulate(len(row[0]) for row in table)], np.int64), joined)

    def extend_flat(self, offsets: ArrayLike, values: Mapping[str, ArrayLike] | ArrayLike) -> None:
        """Appends rows that lie one after the other in `values`, as read() gives them."""
        bounds = np.asarray(offsets)
        if bounds.ndim != 1 or not bounds.size:
            raise ValueError("the offsets must be a flat list that starts at 0")
        bounds = bounds.astype(np.int64, order="C", casting="same_kind", copy=False)
        self._append(bounds, self._columns(values, self.fields))

    def truncate(self, rows: int) -> None:
        """Keeps the first rows, to go on from an earlier restart."""
        lib.zarr_ragged_truncate(self._handle.pointer, int64(rows))

    def refresh(self) -> None:
        """Reads the metadata again, to follow a writer."""
        lib.zarr_ragged_refresh(self._handle.pointer)

    def close(self) -> None:
        """Finishes what is pending."""
        self._handle.close()

    @overload
    def __getitem__(self, key: slice) -> list[Any]: ...
    @overload
    def __getitem__(self, key: int) -> Any: ...
    def __getitem__(self, key: int | slice) -> Any:
        rows = range(len(self))
        if not isinstance(key, slice):
            if not -len(rows) <= operator.index(key) < len(rows):
                raise IndexError(f"row {key} is out of bounds for {len(rows)} rows")
            return self._rows(rows[key], rows[key] + 1)[0]
        span = rows[key]
        return self._rows(span.start, span.stop) if span.step == 1 else [self[i] for i in span]

    def __len__(self) -> int:
        return get_int64(lib.zarr_ragged_rows, self._handle.pointer)

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _ROWS_PER_READ):
            yield from self._rows(start, start + _ROWS_PER_READ)

    def __enter__(self) -> "Ragged":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (for_pickle(self._location, self._handle), self.path)

    def __repr__(self) -> str:
        try:
            return f"<libzarr.Ragged {self.path!r} {len(self)} rows {list(self.fields)}>"
        except (ValueError, KeyError):  # closed or deleted
            return f"<libzarr.Ragged {self.path!r}>"

    def _type(self, field: str) -> np.dtype[Any]:
        dtype = number_type(get_int32(lib.zarr_ragged_dtype, self._handle.pointer, text(field)))
        assert dtype is not None  # the library opens only lists of numbers
        return dtype

    def _rows(self, start: int, stop: int) -> list[Any]:
        columns = {}
        for field in self.fields:
            offsets, values = self.read(field, start, stop)
            columns[field] = [values[begin:end] for begin, end in pairwise(offsets.tolist())]
        if list(columns) == [""]:
            return columns[""]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    @staticmethod
    def _columns(given: Any, fields: Mapping[str, object]) -> list[NDArray[Any]]:
        named = given if isinstance(given, Mapping) else {next(iter(fields)): given}
        if named.keys() != fields.keys():
            raise ValueError(f"expected the fields {list(fields)}, not {list(named)}")
        columns = [as_array(named[field]) for field in fields]
        if any(column.ndim != 1 for column in columns):
            raise ValueError("the values of a field must be a flat list")
        return columns

    def _append(self, offsets: NDArray[np.int64], columns: list[NDArray[Any]]) -> None:
        columns = [np.ascontiguousarray(column) for column in columns]
        count = len(columns)
        lib.zarr_ragged_append(
            self._handle.pointer,
            len(offsets) - 1,
            offsets.ctypes.data,
            count,
            (c_int32 * count)(*(number_code(column.dtype) for column in columns)),
            (c_void_p * count)(*(column.ctypes.data for column in columns)),
            (c_size_t * count)(*(column.nbytes for column in columns)),
        )


def _reopen(location: Location, path: str) -> Ragged:
    store = location.open()
    return Ragged(
        Handle(lib.zarr_ragged_open, lib.zarr_ragged_close, store.pointer, text(path)), path, location
    )
