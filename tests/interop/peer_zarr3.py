"""zarr-python 3 as a peer. It runs in the tests' own process."""

from typing import Any

import numcodecs
import numpy as np
import zarr
from interop.specs import Spec
from zarr.dtype import VariableLengthBytes

zarr.config.set({"array.rectilinear_chunks": True})


def create(store: Any, spec: Spec) -> Any:
    if spec.format == 2:
        filters, compressor = spec.v2_codecs()
        filters = [numcodecs.get_codec(codec) for codec in filters]
        layout = {"filters": filters or None, "compressors": compressor, "order": spec.order}
    else:
        filters, serializer, compressors = spec.v3_stages()
        layout = {"filters": filters, "serializer": serializer, "compressors": compressors}
    dtype = str if spec.type == "string" else VariableLengthBytes() if spec.is_variable else spec.stored_dtype
    return zarr.create_array(
        store,
        shape=spec.shape,
        chunks=spec.chunks,
        dtype=dtype,
        fill_value=None if spec.fill is None and spec.format == 2 else spec.fill_element,
        zarr_format=spec.format,
        chunk_key_encoding=spec.key_encoding,
        **layout,
    )


def write(path: str, spec: Spec, key: Any, values: Any) -> None:
    array = create(path, spec)
    if values.size:
        array[key] = values


def read(path: str, spec: Spec) -> Any:
    return np.asarray(zarr.open_array(path, mode="r")[...], dtype=object if spec.is_variable else None)
