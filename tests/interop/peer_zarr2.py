"""zarr-python 2.18 as a peer. It runs in the worker."""

from typing import Any

import numcodecs
import numpy as np
import zarr
from interop.specs import Spec

assert zarr.__version__.startswith("2."), f"expected zarr 2.18 but found {zarr.__version__}"


def write(path: str, spec: Spec, key: Any, values: Any) -> None:
    filters, compressor = spec.v2_codecs()
    codecs = [numcodecs.get_codec(codec) for codec in filters]
    array = zarr.create(
        spec.shape,
        store=path,
        chunks=spec.chunks or True,
        dtype=spec.stored_dtype,
        fill_value=None if spec.fill is None else spec.fill_element,
        object_codec=codecs.pop(0) if spec.is_variable else None,
        filters=codecs or None,
        compressor=compressor and numcodecs.get_codec(compressor),
        order=spec.order,
        dimension_separator=spec.separator,
    )
    if values.size:
        array[key] = values


def read(path: str, spec: Spec) -> Any:
    return np.asarray(zarr.open_array(path, mode="r")[...], dtype=object if spec.is_variable else None)


def write_tree(path: str, attrs: dict[str, Any], arrays: dict[str, Any]) -> None:
    store = zarr.ZipStore(path, mode="w") if path.endswith(".zip") else zarr.DirectoryStore(path)
    root = zarr.group(store)
    root.attrs.put(attrs)
    for name, values in arrays.items():
        root.array(name, values, chunks=4).attrs.put(attrs)
    zarr.consolidate_metadata(store)
    store.close()


def read_tree(path: str) -> dict[str, tuple[dict[str, Any], Any]]:
    """The attributes and values of each node, by the consolidated metadata alone."""
    nodes = {}

    def visit(node: Any) -> None:
        nodes[node.path] = node.attrs.asdict(), node[...] if isinstance(node, zarr.Array) else None

    root = zarr.open_consolidated(zarr.ZipStore(path, mode="r") if path.endswith(".zip") else path, mode="r")
    visit(root)
    root.visitvalues(visit)
    return nodes
