"""Zarr v2 and v3 arrays for NumPy, through the libzarr C library."""

from ._array import Array
from ._attrs import Attributes
from ._builder import ArraySettings
from ._chunks import ChunkGrid
from ._hierarchy import Group, Store, open
from ._keys import RawKeys
from ._library import ZarrError, lib

__version__: str = lib.zarr_version().decode()

__all__ = [
    "Array",
    "ArraySettings",
    "Attributes",
    "ChunkGrid",
    "Group",
    "RawKeys",
    "Store",
    "ZarrError",
    "open",
]
