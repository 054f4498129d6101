"""Stores and groups: the two things that hold nodes."""

import os
from collections.abc import Iterator, Mapping, Sequence
from ctypes import c_void_p
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import DTypeLike

from . import _ragged
from ._array import Array
from ._attrs import Attributes
from ._builder import ArraySettings, build
from ._constants import ZARR_KIND_ABSENT, ZARR_KIND_GROUP
from ._credentials import FetchCredentials
from ._dataset import Dataset
from ._dates import DateLike, date_text
from ._keys import RawKeys
from ._library import lib
from ._location import Location, OptionValue, for_pickle, spell
from ._marshal import Function, Handle, c_texts, get_int32, get_names, get_text, int32, json_text, text
from ._ragged import Ragged
from ._schema import SchemaLike, schema_handle

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BATCH = 512
_Self = TypeVar("_Self", bound="_Container")


class _Container:
    """Nodes by their path from here."""

    def __init__(self, handle: Handle, store: Handle, path: str, location: Location | None) -> None:
        self._handle = handle
        self._store = store
        self._location = location
        self.path = path

    def _full(self, path: str) -> str:
        return "/".join(filter(None, (self.path, path.strip("/"))))

    def _at(self, path: str) -> tuple[object, bytes]:
        return self._store.pointer, text(self._full(path))

    def _array(self, function: Function, path: str, *arguments: object) -> Array:
        handle = Handle(function, lib.zarr_array_close, *self._at(path), *arguments)
        return Array(
            handle, self._full(path), self._location, from_metadata=function is lib.zarr_array_open_metadata
        )

    def _group(self, function: Function, path: str, *arguments: object) -> "Group":
        handle = Handle(function, lib.zarr_group_close, *self._at(path), *arguments)
        return Group(handle, self._store, self._full(path), self._location)

    def _dataset(self, function: Function, path: str, *arguments: object) -> Dataset:
        handle = Handle(function, lib.zarr_dataset_close, *self._at(path), *arguments)
        return Dataset(handle, self._full(path), self._location)

    def _for_pickle(self) -> Location:
        location = for_pickle(self._location, self._handle)
        if self._store.is_open:
            lib.zarr_store_flush_chunks(self._store.pointer)
        return location

    def array(self, path: str = "") -> Array:
        """Opens a node that must be an array."""
        return self._array(lib.zarr_array_open, path)

    def arrays(self) -> Iterator[Array]:
        """The members that are arrays, sorted. Many are opened at once; a damaged one ends the iteration."""
        paths = [self._full(name) for name in self]
        for start in range(0, len(paths), _BATCH):
            batch = paths[start : start + _BATCH]
            addresses = (c_void_p * len(batch))()
            lib.zarr_array_open_many(self._store.pointer, *c_texts(batch), addresses)
            handles = [Handle(address, lib.zarr_array_close) if address else None for address in addresses]
            for path, handle in zip(batch, handles, strict=True):
                if handle:
                    yield Array(handle, path, self._location)

    def group(self, path: str = "") -> "Group":
        """Opens a node that must be a group."""
        return self._group(lib.zarr_group_open, path)

    def dataset(self, path: str = "") -> Dataset:
        """Opens a group as a dataset, whoever wrote it."""
        return self._dataset(lib.zarr_dataset_open, path)

    def ragged(self, path: str = "") -> Ragged:
        """Opens a group that holds a ragged array."""
        handle = Handle(lib.zarr_ragged_open, lib.zarr_ragged_close, *self._at(path))
        return Ragged(handle, self._full(path), self._location)

    def array_from_metadata(
        self, path: str, metadata: Mapping[str, Any], attrs: Mapping[str, Any] | None = None
    ) -> Array:
        """Opens an array from another process's `Array.metadata`, and in format 2 its attributes."""
        attributes = None if attrs is None else json_text(dict(attrs))
        return self._array(lib.zarr_array_open_metadata, path, json_text(dict(metadata)), attributes)

    def group_from_metadata(self, path: str, format: int, attrs: Mapping[str, Any] | None = None) -> "Group":
        """Opens a group without reading its metadata from the store."""
        attributes = None if attrs is None else json_text(dict(attrs))
        return self._group(lib.zarr_group_open_metadata, path, int32(format), attributes)

    def create_array(
        self, path: str, *, shape: Sequence[int] | int, dtype: DTypeLike, **settings: "Unpack[ArraySettings]"
    ) -> Array:
        """Creates an array, and the groups above it. The types str and bytes have any length."""
        with build(shape, dtype, settings) as builder:
            return self._array(lib.zarr_array_create, path, builder)

    def open_or_create_array(
        self, path: str, *, shape: Sequence[int] | int, dtype: DTypeLike, **settings: "Unpack[ArraySettings]"
    ) -> Array:
        """Opens the array, which must have this type and rank, or creates it."""
        with build(shape, dtype, settings) as builder:
            return self._array(lib.zarr_array_open_or_create, path, builder)

    def create_array_json(self, path: str, metadata: Mapping[str, Any] | str) -> Array:
        """Creates an array from a zarr.json or .zarray document."""
        document = text(metadata) if isinstance(metadata, str) else json_text(dict(metadata))
        return self._array(lib.zarr_array_create_json, path, document)

    def create_group(
        self, path: str = "", *, format: int | None = None, attrs: Mapping[str, Any] | None = None
    ) -> "Group":
        """Creates a group, and those above it. The default format is theirs, and otherwise 3."""
        document = json_text(dict(attrs)) if attrs else None  # first, so that a bad value creates nothing
        group = self._group(lib.zarr_group_create, path, int32(format or 0))
        if document:
            lib.zarr_attrs_merge_json(lib.zarr_group_attrs(group._handle.pointer), document)
        return group

    def open_or_create_group(self, path: str = "", *, format: int | None = None) -> "Group":
        return self._group(lib.zarr_group_open_or_create, path, int32(format or 0))

    def create_dataset(self, path: str, schema: SchemaLike) -> Dataset:
        """Creates all that `schema` declares, or nothing if any of it is wrong or already there."""
        declared = schema_handle(schema)
        return self._dataset(lib.zarr_dataset_create, path, declared.pointer)

    def open_or_create_dataset(self, path: str, schema: SchemaLike) -> Dataset:
        """For a run that may be resumed: creates what is missing. What is there must agree with `schema`."""
        declared = schema_handle(schema)
        return self._dataset(lib.zarr_dataset_open_or_create, path, declared.pointer)

    def create_ragged(
        self,
        path: str,
        fields: Mapping[str, DTypeLike] | DTypeLike,
        *,
        chunk: int | None = None,
        shard: int | None = None,
        codec: str | None = None,
        format: int | None = None,
    ) -> Ragged:
        """Creates a ragged array without rows, from one type of number or from a type for each field."""
        settings = ArraySettings(chunks=chunk, shards=shard, codec=codec, format=format)
        return Ragged(_ragged.create(self._at(path), fields, settings), self._full(path), self._location)

    def move(self, source: str, target: str) -> None:
        """Moves a node and all below it."""
        lib.zarr_node_move(*self._at(source), text(self._full(target)))

    def consolidate(self, path: str = "") -> None:
        """Writes consolidated metadata for a group. From then on each flush or close keeps it fresh."""
        lib.zarr_node_consolidate(*self._at(path))

    def close(self) -> None:
        """Finishes what is pending. Open arrays keep working."""
        self._handle.close()

    def __getitem__(self, path: str) -> Any:
        """The Array or Group at `path`. array() and group() tell a type checker which."""
        is_group = get_int32(lib.zarr_node_kind, *self._at(path)) == ZARR_KIND_GROUP
        return self.group(path) if is_group else self.array(path)

    def __iter__(self) -> Iterator[str]:
        raise NotImplementedError

    def __contains__(self, path: str) -> bool:
        return get_int32(lib.zarr_node_kind, *self._at(path)) != ZARR_KIND_ABSENT

    def __delitem__(self, path: str) -> None:
        lib.zarr_node_delete(*self._at(path))

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


class Group(_Container):
    """A group. Iterating gives the names of its members, sorted."""

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._handle, lib.zarr_group_attrs)

    @property
    def format(self) -> int:
        """The Zarr format: 2 or 3."""
        return get_int32(lib.zarr_group_format, self._handle.pointer)

    def walk(self) -> list[str]:
        """The paths of all nodes at any depth below, each before its members."""
        return get_names(lib.zarr_group_walk, self._handle.pointer)

    def refresh(self) -> None:
        """Reads the metadata again, to see what another process changed."""
        lib.zarr_group_refresh(self._handle.pointer)

    def __iter__(self) -> Iterator[str]:
        return iter(get_names(lib.zarr_group_list, self._handle.pointer))

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen_group, (self._for_pickle(), self.path)

    def __repr__(self) -> str:
        return f"<libzarr.Group {self.path!r}>"


class Store(_Container):
    """A place that holds a hierarchy. `store[""]` is its root; iterating gives the root's members."""

    def __init__(self, handle: Handle, url: str, location: Location | None = None) -> None:
        super().__init__(handle, handle, "", location)
        self.url = url
        self._name = get_text(lib.zarr_store_name, handle.pointer)

    @property
    def raw(self) -> RawKeys:
        """The stored bytes by key, below the level of arrays and groups."""
        return RawKeys(self._store)

    def flush(self) -> None:
        """Finishes buffered and background writes, refreshes consolidated metadata, writes a zip archive."""
        lib.zarr_store_flush(self._store.pointer)

    def commit(self) -> None:
        """Flushes and, with the option all_or_nothing, puts the new store in the old one's place."""
        lib.zarr_store_commit(self._store.pointer)

    def truncate_after(self, date: DateLike) -> None:
        """Cuts every growing time axis back to the steps that had ended by `date`."""
        lib.zarr_store_truncate_after(self._store.pointer, text(date_text(date)))

    def flush_chunks(self) -> None:
        """Stores what waits in the write buffer or the background, and touches no metadata."""
        lib.zarr_store_flush_chunks(self._store.pointer)

    def __iter__(self) -> Iterator[str]:
        return iter(self.group()) if "" in self else iter(())

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen_store, (self._for_pickle(),)

    def __repr__(self) -> str:
        return f"<libzarr.Store {self._name!r}>"


def _reopen_store(location: Location) -> Store:
    return Store(location.open(), location.url, location)


def _reopen_group(location: Location, path: str) -> Group:
    return _reopen_store(location).group(path)


def open(
    url: str | os.PathLike[str],
    mode: str = "r",
    *,
    credentials: FetchCredentials | None = None,
    **options: OptionValue,
) -> Store:
    """Opens a folder, a path ending in ".zip", "memory://", or an s3://, gs://, az:// or http(s):// URL.

    `mode` is "r", "r+" (must exist), "a" (create if absent), "w" (replace) or "w-" (fail if present).
    The options are those of zarr_options_set(), such as `threads=4` or `cache_bytes="256M"`; `header` may
    be a list. A remote store calls `credentials(url)`, on any thread, whenever it needs new ones: that
    returns the keys of zarr_credentials_set(), and perhaps "lifetime_seconds".
    """
    location = Location(os.fspath(url), mode, spell(options), credentials)
    return Store(location.open(), location.url, location.again())
