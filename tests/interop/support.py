"""What each peer lacks. A case that needs one of these features is not made for that peer."""

from collections.abc import Mapping
from typing import Any

import pytest
from interop.specs import Spec

_NUMCODECS = {"shuffle", "delta", "fixedscaleoffset", "quantize", "bitround", "astype", "packbits"}
_NUMCODECS |= {"lz4", "lzma", "crc32", "adler32", "fletcher32"}
_NUMPY_TYPES = {"string", "bytes", "fixed utf32", "time"}

LACKS = {
    ("zarr3", 2): {"bfloat16", "snappy", "field with a shape"},
    ("zarr3", 3): {"bfloat16", "snappy"},
    # crc32c needs a package that zarr 2.18 does not bring.
    ("zarr2", 2): {"bfloat16", "snappy", "crc32c", "fill value -0.0", "fill value of bytes"},
    ("tensorstore", 2): {*_NUMCODECS, *_NUMPY_TYPES, "crc32c", "zstd checksum", "filters", "nested struct"},
    ("tensorstore", 3): {
        *_NUMCODECS,
        *_NUMPY_TYPES,
        *(
            "zlib",
            "bz2",
            "scale_offset",
            "fixed bytes",
            "raw",
            "struct",
            "rectilinear",
            "codec after sharding",
        ),
    },
}

_KINDS = {"S": "fixed bytes", "U": "fixed utf32", "M": "time", "m": "time", "V": "raw"}


def features(spec: Spec) -> set[str]:
    found = spec.codec_names() - {"bytes"}
    if spec.type in ("string", "bytes", "bfloat16"):
        found.add(spec.type)
    elif names := spec.dtype.names:
        found.add("struct")
        found |= {"nested struct" for name in names if spec.dtype[name].names}
        found |= {"field with a shape" for name in names if spec.dtype[name].shape}
    elif spec.dtype.kind in _KINDS:
        found.add(_KINDS[spec.dtype.kind])
    if isinstance(spec.fill, float) and str(spec.fill) == "-0.0":
        found.add("fill value -0.0")
    if spec.type == "bytes" and spec.fill is not None:
        found.add("fill value of bytes")
    if spec.format == 2 and spec.v2_codecs()[0]:
        found.add("filters")
    if any(isinstance(lengths, list) for lengths in spec.chunks):
        found.add("rectilinear")
    for name, settings in spec.codecs:
        if name == "blosc" and settings["cname"] == "snappy":
            found.add("snappy")
        if name == "zstd" and settings.get("checksum"):
            found.add("zstd checksum")
    if "sharding_indexed" in dict(spec.codecs) and spec.codecs[-1][0] != "sharding_indexed":
        found.add("codec after sharding")
    return found


def for_each_peer(specs: Mapping[str, Spec]) -> Any:
    """Runs a test with each `spec`, and each `peer` that supports it."""
    cases = [
        pytest.param(peer, spec, id=f"{name}-{peer}")
        for name, spec in specs.items()
        for (peer, version), lacks in LACKS.items()
        if version == spec.format and not features(spec) & lacks
    ]
    untested = [name for name, spec in specs.items() if not any(c.values[1] is spec for c in cases)]
    assert not untested, f"no peer supports {untested}"
    return pytest.mark.parametrize(("peer", "spec"), cases, indirect=["peer"])


def in_formats(cases: Mapping[str, Mapping[str, Any]], formats: tuple[int, ...] = (2, 3)) -> dict[str, Spec]:
    return {f"{name}-v{v}": Spec(v, **settings) for name, settings in cases.items() for v in formats}
