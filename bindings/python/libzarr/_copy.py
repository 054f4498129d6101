"""Copying an array or a hierarchy, perhaps into other chunks, codecs or another format."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_void_p
from typing import TYPE_CHECKING, Literal, TypedDict, cast

from ._library import lib
from ._location import Location
from ._marshal import Function, check_settings, get_names, get_text, int64, int64s, made, text
from ._places import Options, Place, apply_settings, located, opened
from ._progress import Progress, reporting, unwatched

if TYPE_CHECKING:
    from typing_extensions import Unpack

Lengths = Mapping[str, int] | Sequence[int] | int
Region = Mapping[str, slice] | Sequence[slice] | slice
Files = Sequence[str | os.PathLike[str]]

_END = 2**63 - 1


class CopySettings(TypedDict, total=False):
    """The keys of zarr_copy_set(). None is the default."""

    select: str | None  # such as "time=2024-02,lat=0..60"
    codec: str | None
    keep_bits: int | None
    absolute_error: float | None
    relative_error: float | None
    format: int | None
    split: str | Sequence[str] | None  # "variable", "year" or both
    keep_shards: bool | None
    if_exists: Literal["fail", "replace", "skip", "update"] | None
    append: bool | None
    resume: bool | None
    max_memory: int | str | None  # bytes, or a size such as "256M"
    temporary: str | os.PathLike[str] | None
    metadata_only: bool | None


def _set_target(handle: c_void_p, target: Place, path: str, options: Options) -> None:
    found = located(target, options)
    if isinstance(found, Location):
        with found.c_options() as c_options:
            lib.zarr_copy_set_target_url(handle, text(found.url), c_options, text(path))
    else:
        lib.zarr_copy_set_target(handle, *found._at(path))


def _set_lengths(handle: c_void_p, lengths: Lengths | None, by_name: Function, by_position: Function) -> None:
    if isinstance(lengths, Mapping):
        for dimension, length in lengths.items():
            by_name(handle, text(dimension), int64(length))
    elif lengths is not None:
        by_position(handle, *int64s(lengths))


def _ends(part: object) -> tuple[int, int]:
    if not isinstance(part, slice) or part.step not in (None, 1):
        raise ValueError(f"a region is made of slices without a step, not {part!r}")
    return int64(0 if part.start is None else part.start), int64(_END if part.stop is None else part.stop)


def _set_region(handle: c_void_p, region: Region | None) -> None:
    if isinstance(region, Mapping):
        for dimension, part in region.items():
            lib.zarr_copy_set_dimension_region(handle, text(dimension), *_ends(part))
    elif region is not None:
        ends = [_ends(part) for part in (region if isinstance(region, Iterable) else [region])]
        rank, starts = int64s(start for start, _ in ends)
        lib.zarr_copy_set_region(handle, rank, starts, int64s(stop for _, stop in ends)[1])


def _add_variables(handle: c_void_p, variables: Iterable[str] | str) -> None:
    names = [variables] if isinstance(variables, str) else list(variables)
    if not names:
        raise ValueError("variables is empty; None copies all")
    for name in names:
        lib.zarr_copy_add_variable(handle, text(name))


def copy(
    source: Place | Files,
    target: Place,
    *,
    source_path: str = "",
    target_path: str = "",
    chunks: Lengths | None = None,
    shards: Lengths | None = None,
    region: Region | None = None,
    variables: Iterable[str] | str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    source_options: Options = None,
    target_options: Options = None,
    **settings: "Unpack[CopySettings]",
) -> str | None:
    """Copies the node at `source_path`, and all below it, to `target_path`. What is not set stays as it is.

    `source` and `target` are each a Store, a Group, or a URL whose options are the keywords of open().
    `chunks`, `shards` and `region` go by dimension name, as in `chunks={"time": -1}` for a whole axis or
    `region={"time": slice(365)}`, or by position. `dry_run` changes nothing, and returns the plan.

    `source` may also be a netCDF file, or a pattern or list of them, which are joined. A `target` that ends
    in .nc is written as one. What does not carry over as it is gives a warning.

    `progress(done, total)` is told of the bytes moved, and cancels by raising, as Ctrl-C does. The target
    then does not open, and the same call with `resume=True` finishes it.
    """
    check_settings(settings, CopySettings)
    if isinstance(source, list | tuple) and source:
        source_options = {**(source_options or {}), "join_file": source[1:]}
        source = source[0]
    if isinstance(split := settings.get("split"), list | tuple):
        settings["split"] = ",".join(split)
    with (
        opened(cast(Place, source), source_path, source_options) as start,
        made(lib.zarr_copy_new, lib.zarr_copy_free, *start) as handle,
    ):
        _set_target(handle, target, target_path, target_options)
        _set_lengths(handle, chunks, lib.zarr_copy_set_dimension_chunk, lib.zarr_copy_set_chunks)
        _set_lengths(handle, shards, lib.zarr_copy_set_dimension_shard, lib.zarr_copy_set_shards)
        _set_region(handle, region)
        if variables is not None:
            _add_variables(handle, variables)
        apply_settings(lib.zarr_copy_set, handle, settings)
        if dry_run:
            return get_text(lib.zarr_copy_plan, handle)
        with reporting(lib.zarr_copy_set_progress, handle, unwatched if progress is None else progress):
            lib.zarr_copy_run(handle)
        for note in get_names(lib.zarr_copy_notes, handle):
            warnings.warn(note, stacklevel=2)
        return None
