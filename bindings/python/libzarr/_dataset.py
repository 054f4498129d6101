"""Datasets: groups whose arrays share named dimensions."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from ctypes import byref, c_int32, c_int64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._array import Array
from ._attrs import Attributes
from ._constants import ZARR_MAX_RANK, ZARR_STORED
from ._dates import DateLike
from ._dtypes import number_code, number_type
from ._forcing import Forcing
from ._indexing import Shape
from ._labels import Labels, c_labels, is_single
from ._library import ZarrError, lib
from ._location import Location, for_pickle
from ._marshal import Function, Handle, get_int32, get_int64, get_names, int32, int64, int64s, text
from ._schema import SchemaLike, schema_handle
from ._strings import get_strings
from ._transfer import check_out, extent, strided
from ._values import (
    DurationLike,
    as_texts,
    as_values,
    c_label,
    duration_text,
    is_text,
    may_be_rounded,
    with_missing,
)

Names = str | Sequence[str]


@dataclass(frozen=True)
class Dimension:
    length: int  # with any open steps
    chunk: int | None  # None if the data variables differ in it
    grows: bool


def _listed(names: Names) -> Sequence[str]:
    if not names:
        raise ValueError("no variable is named")
    return [names] if isinstance(names, str) else names


class Dataset:
    """Variables on named dimensions. `dataset[name]` is one of them as an Array, with its stored values.

    Reads and writes select by dimension, in a mapping or as keywords: a label, a list of labels, a slice
    with both ends included, Nearest or Positions. A label is a number, a string, a date or a duration.
    Only the mapping serves a dimension that is named like a parameter, such as "raw".
    """

    def __init__(self, handle: Handle, path: str, location: Location | None) -> None:
        self._handle = handle
        self._location = location
        self.path = path

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._handle, lib.zarr_dataset_attrs)

    @property
    def dimensions(self) -> dict[str, Dimension]:
        names = get_names(lib.zarr_dataset_dimensions, self._handle.pointer)
        return {name: self._dimension(name) for name in names}

    @property
    def coordinates(self) -> list[str]:
        return get_names(lib.zarr_dataset_coordinates, self._handle.pointer)

    @property
    def variables(self) -> list[str]:
        """The names of the data variables."""
        return get_names(lib.zarr_dataset_variables, self._handle.pointer)

    @property
    def steps(self) -> int:
        """The number of committed steps, which is where a resumed run goes on."""
        return get_int64(lib.zarr_dataset_steps, self._handle.pointer)

    @property
    def lost_steps(self) -> int:
        """The committed steps that a crash of the node has taken, and that `steps` no longer counts."""
        return get_int64(lib.zarr_dataset_lost_steps, self._handle.pointer)

    def add(self, schema: SchemaLike, *, replace: bool = False) -> None:
        """Adds what `schema` declares, which may use this dataset's dimensions."""
        declared = schema_handle(schema)
        lib.zarr_dataset_add(self._handle.pointer, declared.pointer, replace)

    def positions(self, dimension: str, labels: Any) -> NDArray[np.int64]:
        """Where the selected labels lie along a dimension that has a coordinate."""
        with self._labels(dimension, {dimension: labels}) as chosen:
            out = np.empty(self._shape(text(dimension), chosen), np.int64)
            lib.zarr_dataset_positions(
                self._handle.pointer, text(dimension), chosen, out.size, out.ctypes.data
            )
        return out

    def read(
        self,
        names: Names,
        /,
        labels: Labels | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: NDArray[Any] | None = None,
        raw: bool = False,
        **more_labels: Any,
    ) -> NDArray[Any]:
        """Reads a variable, or several as a first axis, in the order asked for. One label drops its axis.

        Values are unpacked, and NaN where missing; `raw` gives them as stored. With
        `dtype=str` a CF time gives dates, and with a timedelta64 type, numbers with units such as "hours"
        give durations. `out` may have any strides.
        """
        labels = {**(labels or {}), **more_labels}
        name = text(names) if isinstance(names, str) else None
        with self._labels(names, labels, raw) as chosen:
            shape = self._without_single(names, labels, self._shape(name, chosen))
            if out is None:
                wanted = self._default_type(names, raw) if dtype is None else np.dtype(dtype)
                out = np.empty(shape, object if wanted.kind in "SU" else wanted)
            else:
                check_out(out, shape, dtype)
                wanted = out.dtype
            if wanted.kind in "OTSU":
                place = self._handle.pointer, name, chosen
                strings = get_strings(wanted.kind != "S", lib.zarr_dataset_read_strings, *place)
                if out.dtype.kind in "SU" and strings.astype(wanted.kind).itemsize > out.itemsize:
                    raise ValueError(f"out has the type {out.dtype}, which is too narrow for these strings")
                out[...] = strings.reshape(shape)
            elif wanted.kind == "m" and wanted != self._stored_type(names):
                out[...] = self._read_durations(names, chosen, wanted).reshape(shape)
            else:
                self._move(lib.zarr_dataset_read, names, chosen, out)
        return out

    def write(
        self,
        names: Names,
        values: object,
        /,
        labels: Labels | None = None,
        *,
        raw: bool = False,
        **more_labels: Any,
    ) -> None:
        """The reverse of read(). Without labels on the growing dimension, writes the steps begun last.

        `values` have the selection's shape, apart from axes of length 1, or are flat.
        """
        memory = as_values(values)
        if may_be_rounded(values, memory) and (missing := self._missing_integer(names)) is not None:
            memory = with_missing(values, memory, missing)
        with self._labels(names, {**(labels or {}), **more_labels}, raw) as chosen:
            if is_text(memory) and not self._takes_ticks(names, memory.dtype):
                name = text(names) if isinstance(names, str) else None
                lib.zarr_labels_set_memory_layout(chosen, *int64s(memory.shape), int64s(memory.strides)[1], 0)
                lib.zarr_dataset_write_strings(self._handle.pointer, name, chosen, *as_texts(memory))
            else:
                self._move(lib.zarr_dataset_write, names, chosen, memory)

    def set_growing(self, dimension: str) -> None:
        """Chooses the dimension that grows, in a dataset from elsewhere where that is not its time."""
        lib.zarr_dataset_set_growing(self._handle.pointer, text(dimension))

    def begin_step(self, label: float | DateLike | DurationLike | None = None) -> None:
        """Begins a step at a time, date, duration or other label; at none without a coordinate."""
        if label is None:
            lib.zarr_dataset_begin_steps(self._handle.pointer, 1, ZARR_STORED, None)
        elif isinstance(label, float):
            lib.zarr_dataset_begin_step(self._handle.pointer, label)
        else:
            self.begin_steps([label])

    def begin_steps(
        self, labels: Sequence[Any] | NDArray[Any] | None = None, *, count: int | None = None
    ) -> None:
        """Begins steps that are written together: one for each label, or `count` without a coordinate."""
        if (labels is None) == (count is None):
            raise TypeError("give either the labels of the steps or their count")
        if count is not None:
            if not 0 <= count < 2**63:
                raise ValueError(f"cannot begin {count} steps")
            lib.zarr_dataset_begin_steps(self._handle.pointer, count, ZARR_STORED, None)
        elif is_text(values := np.ascontiguousarray(as_values(labels))):
            lib.zarr_dataset_begin_steps_strings(self._handle.pointer, *as_texts(values))
        else:
            code = number_code(values.dtype)
            lib.zarr_dataset_begin_steps(self._handle.pointer, values.size, code, values.ctypes.data)

    def commit(self) -> None:
        """Shows the open steps to readers."""
        lib.zarr_dataset_commit(self._handle.pointer)

    def truncate(self, steps: int) -> None:
        """Keeps the first `steps` committed steps, and drops all others, open ones too."""
        lib.zarr_dataset_truncate(self._handle.pointer, int64(steps))

    def truncate_after(self, time: float | DateLike | DurationLike) -> None:
        """Keeps the steps that had ended by a date, a duration, or a time in their coordinate's units."""
        lib.zarr_dataset_truncate_after_label(self._handle.pointer, *c_label(time))

    def append(self, source: "Dataset") -> None:
        """Appends and commits the steps of a dataset with the same variables and other coordinates."""
        lib.zarr_dataset_append(self._handle.pointer, source._handle.pointer)

    def advance(self, time: float, step: float | None = None) -> None:
        """Begins the model's step at `time`, and stores each period of the streams that has ended by then.

        Both are in the schema's units. Give the step's length if it differs from the last one's. The first
        call starts the run, or resumes it from the checkpoint that was made just before `time`.
        """
        lib.zarr_dataset_advance(self._handle.pointer, float(time), float(step or 0))

    def sample(self, name: str, values: object) -> None:
        """Gives a field's values in this step to its statistics. Those that are NaN or masked are skipped."""
        memory = as_values(values)
        lib.zarr_dataset_sample_strided(self._handle.pointer, text(name), *strided(memory))

    def checkpoint(self, keep: int | None = None) -> None:
        """Stores the unfinished periods' sums, to resume from. Only the latest `keep` stay, or all."""
        lib.zarr_dataset_checkpoint(self._handle.pointer, int32(keep or 0))

    @property
    def checkpoints(self) -> list[str]:
        """The dates at which a run can resume, from the earliest."""
        return get_names(lib.zarr_dataset_checkpoints, self._handle.pointer)

    def end_periods(self) -> None:
        """Ends a run for good, and stores the unfinished periods with bounds that cover what was sampled."""
        lib.zarr_dataset_end_periods(self._handle.pointer)

    def forcing(
        self,
        name: str,
        /,
        labels: Labels | None = None,
        *,
        method: str = "linear",
        cycle: str | None = None,
        units: str | None = None,
        calendar: str | None = None,
        **more_labels: Any,
    ) -> Forcing:
        """Opens a variable, or the part that labels select, to be read at the model's time.

        `method` is "linear" or "nearest". `cycle`, such as "year", makes the steps repeat. `units` and
        `calendar` are those of the model's time, and by default the variable's.
        """
        labels = {**(labels or {}), **more_labels}
        optional = [None if each is None else text(each) for each in (cycle, units, calendar)]
        with self._labels(name, labels) as chosen:
            place = self._handle.pointer, text(name), chosen
            handle = Handle(lib.zarr_forcing_open, lib.zarr_forcing_close, *place, text(method), *optional)
            selected = self._shape(text(name), chosen)
        single = [axis in labels and is_single(labels[axis]) for axis in self._axes(name)]
        return Forcing(handle, selected, single)

    def refresh(self) -> None:
        """Reads the metadata again, to follow a writer."""
        lib.zarr_dataset_refresh(self._handle.pointer)

    def close(self) -> None:
        """Finishes what is pending. Steps that were not committed are dropped, which is an error."""
        self._handle.close()

    def __getitem__(self, name: str) -> Array:
        handle = Handle(lib.zarr_dataset_array, lib.zarr_array_close, self._handle.pointer, text(name))
        return Array(handle, f"{self.path}/{name}".strip("/"), self._location, may_lead=True)

    def __contains__(self, name: str) -> bool:
        try:
            self._shown_code(name)
        except KeyError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.coordinates + self.variables))

    def __enter__(self) -> "Dataset":
        return self

    def __exit__(self, _kind: object, exception: BaseException | None, _traceback: object) -> None:
        try:
            self.close()
        except ZarrError as error:
            # The exception is why a step is still open, so it must not be hidden by that.
            if exception is None or error.status != "ZARR_INVALID_ARGUMENT":
                raise

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (for_pickle(self._location, self._handle), self.path)

    def __repr__(self) -> str:
        try:
            lengths = ", ".join(f"{name}: {each.length}" for name, each in self.dimensions.items())
            return f"<libzarr.Dataset {self.path!r} ({lengths}) {self.variables}>"
        except (ValueError, KeyError):  # closed or deleted
            return f"<libzarr.Dataset {self.path!r}>"

    def _dimension(self, name: str) -> Dimension:
        length, chunk, grows = c_int64(), c_int64(), c_int32()
        lib.zarr_dataset_dimension(
            self._handle.pointer, text(name), byref(length), byref(chunk), byref(grows)
        )
        return Dimension(length.value, chunk.value or None, bool(grows.value))

    def _axes(self, names: Names) -> list[str]:
        return get_names(lib.zarr_dataset_variable_dimensions, self._handle.pointer, text(_listed(names)[0]))

    def _length(self, names: Names, dimension: str) -> int | None:
        shape = self._shape(text(_listed(names)[0]), None)
        return dict(zip(self._axes(names), shape, strict=True)).get(dimension)

    def _labels(self, names: Names, labels: Labels, raw: bool = False) -> AbstractContextManager[c_void_p]:
        if not isinstance(names, str):
            labels = {**labels, "variable": list(_listed(names))}
        return c_labels(labels, lambda dimension: self._length(names, dimension), raw)

    def _shape(self, name: bytes | None, chosen: c_void_p | None) -> Shape:
        rank, shape = c_int32(), (c_int64 * ZARR_MAX_RANK)()
        lib.zarr_dataset_shape(self._handle.pointer, name, chosen, byref(rank), shape)
        return tuple(shape[: rank.value])

    def _without_single(self, names: Names, labels: Labels, shape: Shape) -> Shape:
        single = {dimension for dimension, label in labels.items() if is_single(label)}
        if not single:
            return shape
        axes = [*([] if isinstance(names, str) else [None]), *self._axes(names)]
        return tuple(n for axis, n in zip(axes, shape, strict=True) if axis not in single)

    def _shown_code(self, name: str) -> int:
        return get_int32(lib.zarr_dataset_dtype, self._handle.pointer, text(name))

    def _stored_type(self, names: Names) -> np.dtype[Any]:
        return self._default_type(names, raw=True)

    def _default_type(self, names: Names, raw: bool) -> np.dtype[Any]:
        types = []
        for name in _listed(names):
            if raw or (dtype := number_type(self._shown_code(name))) is None:
                with self[name] as array:
                    dtype = np.dtype(object) if array.dtype.kind in "SU" else array.dtype
            types.append(dtype)
        return np.result_type(*types)

    def _takes_ticks(self, names: Names, dtype: np.dtype[Any]) -> bool:
        if dtype.kind == "M":
            return self._stored_type(names).kind == "M"
        return dtype.kind == "m" and dtype == self._stored_type(names)

    def _missing_integer(self, names: Names) -> int | None:
        """The missing value of one variable of integers that is not packed."""
        if not isinstance(names, str):
            return None
        with self[names] as array:
            attrs = dict(array.attrs)
            if array.dtype.kind not in "iu" or "scale_factor" in attrs or "add_offset" in attrs:
                return None
            missing = attrs.get("_FillValue", attrs.get("missing_value"))
            if missing is None and number_type(self._shown_code(names)) != array.dtype:
                return int(array.fill_value)  # format 2 has it there
            return missing if isinstance(missing, int) else None

    def _read_durations(self, names: Names, chosen: c_void_p, dtype: np.dtype[Any]) -> NDArray[Any]:
        unit = text(duration_text(np.ones(1, np.int64).astype(dtype)[0]))
        if not isinstance(names, str):
            raise TypeError("durations are converted for one variable at a time")
        ticks = np.empty(self._shape(text(names), chosen), np.int64)
        place = self._handle.pointer, text(names), chosen
        lib.zarr_dataset_read_durations(*place, unit, ticks.size, ticks.ctypes.data)
        return ticks.view(dtype.newbyteorder("="))

    def _move(self, function: Function, names: Names, chosen: c_void_p, memory: NDArray[Any]) -> None:
        is_as_stored = memory.dtype.kind in "mMV" and memory.dtype == self._stored_type(names)
        code = ZARR_STORED if is_as_stored else number_code(memory.dtype)
        before, size = extent(memory)
        lib.zarr_labels_set_memory_layout(chosen, *int64s(memory.shape), int64s(memory.strides)[1], before)
        name = text(names) if isinstance(names, str) else None
        function(self._handle.pointer, name, chosen, code, memory.ctypes.data - before, size)


def _reopen(location: Location, path: str) -> Dataset:
    store = location.open()
    return Dataset(
        Handle(lib.zarr_dataset_open, lib.zarr_dataset_close, store.pointer, text(path)), path, location
    )
