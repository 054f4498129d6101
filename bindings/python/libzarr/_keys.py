"""The raw keys of a store."""

from collections.abc import Iterator, MutableMapping

from ._library import lib
from ._marshal import Handle, get_bytes, get_names, text


class RawKeys(MutableMapping[str, bytes]):
    """Stored bytes by key, such as "temperature/c/0/0". Deleting an absent key is no error."""

    def __init__(self, store: Handle) -> None:
        self._store = store

    def below(self, folder: str) -> list[str]:
        """Every key at any depth below `folder`, sorted and in full."""
        return get_names(lib.zarr_store_list, self._store.pointer, text(folder))

    def __getitem__(self, key: str) -> bytes:
        return get_bytes(lib.zarr_store_get, self._store.pointer, text(key))

    def __setitem__(self, key: str, value: bytes) -> None:
        data = value if isinstance(value, bytes) else memoryview(value).tobytes()
        lib.zarr_store_put(self._store.pointer, text(key), data, len(data))

    def __delitem__(self, key: str) -> None:
        lib.zarr_store_erase(self._store.pointer, text(key))

    def __iter__(self) -> Iterator[str]:
        return iter(self.below(""))

    def __len__(self) -> int:
        return len(self.below(""))
