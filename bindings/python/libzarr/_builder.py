"""From the keyword arguments of create_array() to a zarr_builder."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import c_void_p
from typing import Any, TypedDict

from numpy.typing import DTypeLike

from ._constants import ZARR_BYTES, ZARR_STORED, ZARR_STRING
from ._dtypes import ElementType, type_name
from ._library import lib
from ._marshal import c_texts, check_settings, int32, int64s, json_text, made, text
from ._strings import string_bytes


class ArraySettings(TypedDict, total=False):
    """What a new array takes besides its shape and type. Except for `fill_value`, None is the default."""

    chunks: Sequence[int] | int | None  # -1 takes a whole axis
    shards: Sequence[int] | int | None
    chunk_lengths: Mapping[int, Sequence[int]] | None  # by axis, for a rectilinear grid
    codec: str | None  # such as "zstd:3" or "shuffle+zlib:4+crc32c"
    fill_value: Any  # None records none
    dimension_names: Sequence[str | None] | None
    format: int | None
    key_style: str | None  # "c/0/0", "c.0.0", "0.0" or "0/0"
    attrs: Mapping[str, Any] | None


def _set_fill_value(builder: c_void_p, element: ElementType, value: object) -> None:
    if value is None:
        lib.zarr_builder_set_fill_value(builder, ZARR_STORED, None, 0)
        return
    memory = element.to_memory(value)
    if memory.dtype.kind == "O":
        code, data = ZARR_STRING if element.is_unicode else ZARR_BYTES, string_bytes(memory[()])
    else:
        code, data = element.memory_type(memory.dtype), memory.tobytes()
    lib.zarr_builder_set_fill_value(builder, code, data, len(data))


@contextmanager
def build(shape: Sequence[int] | int, dtype: DTypeLike, settings: ArraySettings) -> Iterator[c_void_p]:
    check_settings(settings, ArraySettings)
    name = type_name(dtype)
    with made(lib.zarr_builder_new, lib.zarr_builder_free, ZARR_STORED, *int64s(shape)) as builder:
        lib.zarr_builder_set_data_type(builder, text(name))
        if (chunks := settings.get("chunks")) is not None:
            lib.zarr_builder_set_chunks(builder, *int64s(chunks))
        if (shards := settings.get("shards")) is not None:
            lib.zarr_builder_set_shards(builder, *int64s(shards))
        for axis, lengths in (settings.get("chunk_lengths") or {}).items():
            lib.zarr_builder_set_chunk_lengths(builder, int32(axis), *int64s(lengths))
        if (codec := settings.get("codec")) is not None:
            lib.zarr_builder_set_codec(builder, text(codec))
        if "fill_value" in settings:
            _set_fill_value(builder, ElementType(name), settings["fill_value"])
        if (names := settings.get("dimension_names")) is not None:
            listed = [names] if isinstance(names, str) else names
            lib.zarr_builder_set_dimension_names(builder, *c_texts(each or "" for each in listed))
        if (version := settings.get("format")) is not None:
            lib.zarr_builder_set_format(builder, int32(version))
        if (key_style := settings.get("key_style")) is not None:
            lib.zarr_builder_set_key_style(builder, text(key_style))
        if (attrs := settings.get("attrs")) is not None:
            lib.zarr_builder_set_attrs_json(builder, json_text(dict(attrs)))
        yield builder
