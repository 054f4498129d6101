"""The attributes of an array or a group."""

import json
from collections.abc import Iterator, MutableMapping
from typing import Any

from ._calls import Pointer, tracked
from ._library import lib
from ._marshal import Function, Handle, get_text, json_text, text


class Attributes(MutableMapping[str, Any]):
    """JSON values by name. Each change is stored at once; a value that was read is a copy."""

    def __init__(self, node: Handle, borrow: Function) -> None:
        self._node = node
        self._borrow = borrow

    def _call(self, function: Function, *arguments: object) -> None:
        # The node owns the attributes, so it must stay open from the one call to the end of the other.
        tracked(lambda node: function(Pointer(self._borrow(node)), *arguments), self._node.pointer)

    def asdict(self) -> dict[str, Any]:
        """A copy of all attributes."""
        values: dict[str, Any] = json.loads(get_text(self._call, lib.zarr_attrs_get_json, None))
        return values

    def replace(self, values: dict[str, Any]) -> None:
        """Replaces all attributes, in one write."""
        self._call(lib.zarr_attrs_set_json, None, json_text(values))

    def update(self, other: Any = (), /, **more: Any) -> None:
        """Sets several attributes, in one write."""
        self._call(lib.zarr_attrs_merge_json, json_text(dict(other, **more)))

    def clear(self) -> None:
        self.replace({})

    def __getitem__(self, key: str) -> Any:
        if not isinstance(key, str) or not key.isprintable():  # a C string cannot hold every JSON key
            return self.asdict()[key]
        return json.loads(get_text(self._call, lib.zarr_attrs_get_json, text(key)))

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._call(lib.zarr_attrs_erase, text(key))

    def __iter__(self) -> Iterator[str]:
        return iter(self.asdict())

    def __len__(self) -> int:
        return len(self.asdict())

    def __repr__(self) -> str:
        return f"<libzarr.Attributes {self.asdict()}>"
