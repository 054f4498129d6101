"""Declaring datasets."""

import json
import os
from collections.abc import Mapping, Sequence
from ctypes import byref, c_void_p
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import DTypeLike

from ._constants import ZARR_GROWING, ZARR_STORED
from ._dates import date_text, is_date
from ._dtypes import number_code, type_name
from ._library import lib
from ._marshal import Function, Handle, c_texts, check_settings, int32, int64, int64s, json_text, text
from ._values import DurationLike, as_texts, as_values, duration_text, is_text, may_be_rounded, with_missing

if TYPE_CHECKING:
    from typing_extensions import Unpack


class GroupSettings(TypedDict, total=False):
    """What a group of a schema takes. The codec and the bits are defaults for the variables below."""

    codec: str | None  # such as "zstd:3"
    keep_bits: int | None  # of the mantissa, for lossy compression
    attrs: Mapping[str, Any] | None


class VariableSettings(GroupSettings, total=False):
    """What a variable or coordinate takes besides its type and dimensions. None is the default."""

    values: Any  # numbers, strings, dates or durations; only without a growing dimension
    chunks: Sequence[int] | int | None  # -1 takes a whole fixed axis
    shards: Sequence[int] | int | None
    missing_value: complex | np.generic | None  # as stored; it reads as NaN
    fill_value: complex | np.generic | None  # what unwritten elements hold


def _as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, DurationLike):
        return duration_text(value)
    if is_date(value):
        return date_text(value)
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "OMm":
        return value.tolist()
    if isinstance(value, np.ndarray) and not value.ndim:
        return _as_json(value[()])
    if isinstance(value, list | tuple | range | np.ndarray):
        return [_as_json(item) for item in value]
    return type_name(value) if isinstance(value, np.dtype | type) else value


class Schema:
    """Dimensions, coordinates and variables, in any number of groups. A name may be a path.

    It starts empty, or from a JSON schema as text or as a mapping. A mapping may also hold NumPy's
    arrays and types, dates and durations.
    """

    def __init__(
        self,
        declared: Mapping[str, Any] | str | None = None,
        *,
        format: int | None = None,
        **settings: "Unpack[GroupSettings]",
    ) -> None:
        check_settings(settings, GroupSettings)
        if declared is None:
            self._handle = Handle(lib.zarr_schema_new, lib.zarr_schema_free)
        else:
            document = declared if isinstance(declared, str) else json.dumps(_as_json(declared))
            self._handle = Handle(lib.zarr_schema_from_json, lib.zarr_schema_free, text(document))
        if format is not None:
            lib.zarr_schema_set_format(self._handle.pointer, int32(format))
        self._set("", settings)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> "Schema":
        """Starts from the JSON schema in a local file."""
        schema = cls()
        schema._handle = Handle(lib.zarr_schema_from_file, lib.zarr_schema_free, text(os.fspath(path)))
        return schema

    def add_group(self, name: str, **settings: "Unpack[GroupSettings]") -> None:
        """Declares a group, which sees the dimensions of the groups above it."""
        check_settings(settings, GroupSettings)
        lib.zarr_schema_add_group(*self._at(name))
        self._set(name, settings)

    def add_dimension(
        self, name: str, length: int | None, *, chunk: int | None = None, shard: int | None = None
    ) -> None:
        """Declares a dimension. With the length None it grows. A chunk length of -1 takes all of it."""
        declared = ZARR_GROWING if length is None else int64(length)
        lib.zarr_schema_add_dimension(*self._at(name), declared, int64(chunk or 0))
        if shard is not None:
            lib.zarr_schema_set_shard_length(*self._at(name), int64(shard))

    def add_time(
        self, dimension: str, units: str, calendar: str = "standard", **settings: "Unpack[VariableSettings]"
    ) -> None:
        """Declares the float64 coordinate of a dimension, with units such as "days since 1850-01-01"."""
        check_settings(settings, VariableSettings)
        lib.zarr_schema_add_time(*self._at(dimension), text(units), text(calendar))
        self._set(dimension, settings)

    def add_coordinate(
        self,
        name: str,
        dtype: DTypeLike,
        dimensions: Sequence[str] | str | None = None,
        **settings: "Unpack[VariableSettings]",
    ) -> None:
        """Declares a coordinate: by default the labels of the dimension with its name. () is a scalar."""
        own = name.rpartition("/")[2]
        self._add(
            lib.zarr_schema_add_coordinate, name, dtype, own if dimensions is None else dimensions, settings
        )

    def add_variable(
        self,
        name: str,
        dtype: DTypeLike,
        dimensions: Sequence[str] | str = (),
        **settings: "Unpack[VariableSettings]",
    ) -> None:
        """Declares a data variable. The attributes "scale_factor" and "add_offset" pack it."""
        self._add(lib.zarr_schema_add_variable, name, dtype, dimensions, settings)

    def add_field(
        self,
        name: str,
        dtype: DTypeLike,
        dimensions: Sequence[str] | str = (),
        **settings: "Unpack[VariableSettings]",
    ) -> None:
        """Declares what the model samples, without the time. Its settings pass on to its statistics."""
        self._add(lib.zarr_schema_add_field, name, dtype, dimensions, settings)

    def add_stream(self, name: str, every: str, **settings: "Unpack[GroupSettings]") -> None:
        """Declares a group that gets one step for each period, such as "day" or "6 hours"."""
        check_settings(settings, GroupSettings)
        lib.zarr_schema_add_stream(*self._at(name), text(every))
        self._set(name, settings)

    def add_statistic(
        self,
        name: str,
        source: str,
        method: str,
        *,
        least_valid: float | None = None,
        **settings: "Unpack[VariableSettings]",
    ) -> None:
        """Declares a variable of a stream, such as "day/tasmax", from a field or another stream's statistic.

        `method` is "mean", "minimum", "maximum", "sum", "standard_deviation" or "point". A cell is missing
        if less than the fraction `least_valid` of its samples are valid.
        """
        check_settings(settings, VariableSettings)
        lib.zarr_schema_add_statistic(*self._at(name), text(source), text(method))
        if least_valid is not None:
            lib.zarr_schema_set_least_valid(*self._at(name), float(least_valid))
        self._set(name, settings)

    def _at(self, name: str) -> tuple[c_void_p, bytes]:
        return self._handle.pointer, text(name)

    def _add(
        self,
        function: Function,
        name: str,
        dtype: DTypeLike,
        dimensions: Sequence[str] | str,
        settings: Mapping[str, Any],
    ) -> None:
        check_settings(settings, VariableSettings)
        data_type = text(type_name(dtype))
        function(
            *self._at(name),
            ZARR_STORED,
            *c_texts([dimensions] if isinstance(dimensions, str) else dimensions),
        )
        lib.zarr_schema_set_data_type(*self._at(name), data_type)
        self._set(name, settings)

    def _set(self, name: str, settings: Mapping[str, Any]) -> None:
        place = self._at(name)
        if (attrs := settings.get("attrs")) is not None:
            borrowed = c_void_p()
            lib.zarr_schema_attrs(*place, byref(borrowed))
            lib.zarr_attrs_merge_json(borrowed, json_text(dict(attrs)))
        if (codec := settings.get("codec")) is not None:
            lib.zarr_schema_set_codec(*place, text(codec))
        if (bits := settings.get("keep_bits")) is not None:
            lib.zarr_schema_set_keep_bits(*place, int32(bits))
        for key, function in (("chunks", lib.zarr_schema_set_chunks), ("shards", lib.zarr_schema_set_shards)):
            if (lengths := settings.get(key)) is not None:
                function(*place, *int64s(lengths))
        for key, function in (
            ("missing_value", lib.zarr_schema_set_missing_value),
            ("fill_value", lib.zarr_schema_set_fill_value),
        ):
            if (given := settings.get(key)) is not None:
                number = as_values(given).reshape(())
                function(*place, number_code(number.dtype), number.ctypes.data)
        if (given := settings.get("values")) is not None:
            values = np.asarray(as_values(given), order="C")
            attrs = settings.get("attrs") or {}
            missing = settings.get("missing_value", attrs.get("_FillValue", attrs.get("missing_value")))
            is_packed = "scale_factor" in attrs or "add_offset" in attrs
            if isinstance(missing, int | np.integer) and not is_packed and may_be_rounded(given, values):
                values = np.asarray(with_missing(given, values, int(missing)), order="C")
            if is_text(values):
                lib.zarr_schema_set_strings(*place, *as_texts(values))
            else:
                lib.zarr_schema_set_values(
                    *place, number_code(values.dtype), values.ctypes.data, values.nbytes
                )
            lib.zarr_schema_set_values_shape(*place, *int64s(values.shape))


SchemaLike = Schema | Mapping[str, Any] | str


def schema_handle(schema: SchemaLike) -> Handle:
    """Keep it for as long as its pointer is in use."""
    return (schema if isinstance(schema, Schema) else Schema(schema))._handle
