"""What the loaded library was built with."""

from ._library import lib
from ._marshal import get_names


def available_codecs() -> list[str]:
    """The codecs, sorted, by their names in format 3, such as "zstd" and "numcodecs.lz4"."""
    return get_names(lib.zarr_features_codecs)


def available_stores() -> list[str]:
    """The kinds of store, sorted, such as "file", "s3" and "zip"."""
    return get_names(lib.zarr_features_stores)
