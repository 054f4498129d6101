"""Every data type and its fill values, in both formats and both directions."""

import json

import libzarr
import numpy as np
import pytest
from interop.exchange import exchange
from interop.specs import BIG_ENDIAN, Spec, blosc, sharding, transpose
from interop.support import for_each_peer, in_formats
from interop.values import assert_same, random_values

pytest.importorskip("ml_dtypes")

RECORD = [("id", "<i2"), ("depth", "<f8"), ("ok", "?")]
NESTED = [("at", [("x", "<f4"), ("y", "<f4")]), ("name", "<U2"), ("when", "<M8[s]")]

# Each type with the fill values to try.
FILLS = {
    "bool": [False, True],
    **{f"int{bits}": [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": [0, 2**bits - 1] for bits in (8, 16, 32, 64)},
    "float16": [np.nan, 0.1],
    "bfloat16": [np.nan, 1.5],
    "float32": [np.nan, np.inf, -np.inf, -0.0, 0.1, 1e20],
    "float64": [np.nan, 0.1, 5e-324, 1.7976931348623157e308],
    "complex64": [complex(np.nan, np.nan), 1.5 - 0.1j],
    "complex128": [complex(-np.inf, 5e-324), 0j],
    "datetime64[s]": [np.datetime64("NaT", "s"), np.datetime64("2001-02-03T04:05:06")],
    "datetime64[ns]": [np.datetime64(1, "ns")],
    "timedelta64[10ms]": [np.timedelta64("NaT", "10ms"), np.timedelta64(-7, "10ms")],
    "string": ["", "n/a é"],
    "bytes": [b"", b"\0\xff"],
    "S5": [b"", b"ab"],
    "U3": ["", "é雪"],
    "V3": [b"\0\0\0", b"\1\0\xff"],
}
CASES = {
    f"{type}-{i}": {"type": type, "fill": fill} for type in FILLS for i, fill in enumerate(FILLS[type])
} | {
    "record": {"type": RECORD, "fill": (-1, np.nan, True)},
    "nested": {"type": NESTED, "fill": ((1.5, 2), "é", 9)},
}
SMALL = {"shape": (9, 5), "chunks": (4, 3)}
WRITTEN = np.s_[1:7, 0:4]  # leaves parts of chunks, and whole chunks, unwritten

WIDE = ["int16", "uint64", "float16", "float64", "complex64", "complex128", "datetime64[s]", "U3"]
CHAINS = {
    **{f"{type}-big": {"type": type, "codecs": (BIG_ENDIAN,), "fill": FILLS[type][-1]} for type in WIDE},
    "record-big": CASES["record"] | {"codecs": (BIG_ENDIAN,)},
    **{
        f"{type}-{name}": {"type": type, "codecs": codecs, "fill": FILLS[type][0]}
        for type in ("string", "bytes", "S5", "U3")
        for name, codecs in {"blosc": (blosc("lz4", 1),), "fortran": (transpose(1, 0),)}.items()
    },
}
ONLY_V2 = {"shaped-field": {"type": [("id", "<i2"), ("box", "<f4", (2, 3))], "fill": (1, 2.5)}}
ONLY_V3 = {
    "string-shards": {"type": "string", "fill": "?", "codecs": (sharding((2, 3), ("zstd", {"level": 1})),)},
}


def small(cases):
    return {name: settings | SMALL for name, settings in cases.items()}


@for_each_peer(
    in_formats(small(CASES | CHAINS)) | in_formats(small(ONLY_V2), (2,)) | in_formats(small(ONLY_V3), (3,))
)
def test_values_and_fill_value_agree_with_the_peer(tmp_path, peer, spec):
    values = random_values(np.random.default_rng(0), spec.dtype, (6, 4), text=spec.type == "string")
    exchange(tmp_path, peer, spec, values, WRITTEN)
    theirs = libzarr.open(tmp_path / "theirs").array()
    assert theirs.dtype == spec.dtype
    assert_same(theirs.fill_value, spec.fill_element)


@for_each_peer(
    in_formats({type: {"type": type} | SMALL for type in ("int16", "float32", "string", "bytes")}, (2,))
)
def test_with_a_null_fill_value_chunks_of_zeros_are_stored(tmp_path, peer, spec):
    exchange(tmp_path, peer, spec, np.full(spec.shape, spec.fill_element, spec.dtype))
    ours = libzarr.open(tmp_path / "ours").array()
    assert ours.fill_value is None
    assert len(ours.grid.stored()) == ours.grid.size


@for_each_peer({"bytes": Spec(2, "bytes", (blosc("lz4", 1),), **SMALL)})
def test_bytes_without_a_fill_value(tmp_path, peer, spec):
    exchange(tmp_path, peer, spec, random_values(np.random.default_rng(0), object, spec.shape, text=False))


@pytest.mark.parametrize("type", ["datetime64[s]", "timedelta64[ms]"])
def test_times_that_zarr_python_leaves_out_under_a_null_fill_value_read_as_nat(tmp_path, zarr3, type):
    values = np.array(["NaT", "NaT", 0, 0], type)
    zarr3.write(str(tmp_path), Spec(2, type, shape=(4,), chunks=(2,)), ..., values)
    array = libzarr.open(tmp_path).array()
    assert array.grid.stored() == ["1"]
    assert_same(array[...], values)


SPELLINGS = [
    (3, "float32", "0x7fc00001", np.uint32(0x7FC00001).view("f4")),
    (3, "float32", "0x3f800000", np.float32(1)),
    (3, "float64", "0xfff8000000000000", np.uint64(0xFFF8 << 48).view("f8")),
    (3, "float16", "0x3c00", np.float16(1)),
    (3, "float32", 7, np.float32(7)),
    (3, "float64", "-Infinity", np.float64("-inf")),
    (3, "complex64", ["0x3f800000", "NaN"], np.complex64(complex(1, np.nan))),
    (2, "float32", "Infinity", np.float32("inf")),
    (2, "float64", -9999, np.float64(-9999)),
    (2, "complex128", [1, "-Infinity"], np.complex128(complex(1, -np.inf))),
]


@pytest.mark.parametrize(("version", "type", "spelling", "element"), SPELLINGS)
def test_a_fill_value_keeps_its_bits_through_libzarr(tmp_path, tensorstore, version, type, spelling, element):
    spec = Spec(version, type, shape=(2,), chunks=(2,))
    document = spec.document() | {"fill_value": spelling}
    (tmp_path / "given").mkdir()
    (tmp_path / "given" / (".zarray" if version == 2 else "zarr.json")).write_text(json.dumps(document))
    libzarr.open(tmp_path / "rewritten", "w").create_array_json("", document)
    for name in ("given", "rewritten"):
        assert_same(libzarr.open(tmp_path / name).array()[...], np.full(2, element), name)
        assert_same(tensorstore.read(str(tmp_path / name), spec), np.full(2, element), name)
