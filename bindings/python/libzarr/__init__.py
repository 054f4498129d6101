"""Zarr v2 and v3 arrays for NumPy, through the libzarr C library."""

from . import _library
from ._array import Array
from ._attrs import Attributes
from ._builder import ArraySettings
from ._chunks import ChunkGrid
from ._copy import CopySettings, copy
from ._dataset import Dataset, Dimension
from ._dates import CFTime, Date
from ._features import available_codecs, available_stores
from ._forcing import Forcing
from ._hierarchy import Group, Store, open
from ._inspection import diff, stats, tune, verify
from ._keys import RawKeys
from ._labels import Nearest, Positions
from ._library import NotFoundError, ZarrError
from ._ragged import Ragged, Rows
from ._schema import GroupSettings, Schema, VariableSettings

__version__: str = _library.lib.zarr_version().decode()

__all__ = [
    "Array",
    "ArraySettings",
    "Attributes",
    "CFTime",
    "ChunkGrid",
    "CopySettings",
    "Dataset",
    "Date",
    "Dimension",
    "Forcing",
    "Group",
    "GroupSettings",
    "Nearest",
    "NotFoundError",
    "Positions",
    "Ragged",
    "RawKeys",
    "Rows",
    "Schema",
    "Store",
    "VariableSettings",
    "ZarrError",
    "available_codecs",
    "available_stores",
    "copy",
    "diff",
    "open",
    "stats",
    "tune",
    "verify",
]
