"""Every codec, in both formats and both directions."""

import libzarr
import numpy as np
import pytest
from interop.exchange import exchange, stored_chunks
from interop.specs import BIG_ENDIAN, COMPRESSORS, blosc, sharding, transpose
from interop.support import for_each_peer, in_formats
from interop.values import assert_same, smooth_values


def case(*codecs, type="float32", **more):
    return {"codecs": codecs, "type": type, "fill": 0, **more}


ZSTD = ("zstd", {"level": 3})
GZIP = ("gzip", {"level": 5})
CRC32C = ("crc32c", {})
SHUFFLE = ("shuffle", {"elementsize": 4})
BLOSC_NAMES = ("blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd")
LOSSY = {"fixedscaleoffset", "quantize", "bitround", "astype", "scale_offset"}

BOTH = {
    "none": case(),
    "big": case(BIG_ENDIAN),
    "fortran": case(transpose(2, 1, 0)),
    "fortran+big+zstd": case(transpose(2, 1, 0), BIG_ENDIAN, ZSTD),
    **{f"blosc-{name}-{shuffle}": case(blosc(name, shuffle)) for name in BLOSC_NAMES for shuffle in range(3)},
    "blosc-level-0": case(blosc("lz4", 1, clevel=0)),
    "zstd": case(ZSTD),
    "zstd-negative": case(("zstd", {"level": -5})),
    "zstd-checksum": case(("zstd", {"level": 1, "checksum": True})),
    "gzip": case(GZIP),
    "gzip-0": case(("gzip", {"level": 0})),
    "zlib": case(("zlib", {"level": 9})),
    "lz4": case(("lz4", {"acceleration": 2})),
    "bz2": case(("bz2", {"level": 2})),
    "lzma": case(("lzma", {"preset": 1})),
    "lzma-alone": case(("lzma", {"format": 2, "preset": 0})),
    "lzma-sha256": case(("lzma", {"check": 10, "preset": 0})),
    "lzma-raw": case(("lzma", {"format": 3, "filters": [{"id": 3, "dist": 4}, {"id": 33, "preset": 1}]})),
    "lzma-branches": case(("lzma", {"format": 3, "filters": [{"id": 4}, {"id": 33, "preset": 1}]})),
    "crc32c": case(CRC32C),
    "crc32": case(("crc32", {})),
    "crc32-end": case(("crc32", {"location": "end"})),
    "adler32": case(("adler32", {})),
    "adler32-end": case(("adler32", {"location": "end"})),
    "fletcher32": case(("fletcher32", {})),
    "fletcher32-odd": case(("fletcher32", {}), type="uint8", chunks=(5, 3, 3)),
    "fletcher32-long": case(("fletcher32", {}), shape=(90, 40, 7), chunks=(80, 40, 7)),
    "shuffle": case(SHUFFLE),
    "shuffle-2-of-8": case(("shuffle", {"elementsize": 2}), type="float64"),
    "shuffle+zlib+fletcher32": case(SHUFFLE, ("zlib", {"level": 4}), ("fletcher32", {})),
    "gzip+crc32c": case(GZIP, CRC32C),
    "delta": case(("delta", {"dtype": "<i4"}), type="int32"),
    "delta-wrapping": case(("delta", {"dtype": "|u1"}), type="uint8"),
    "delta-narrower": case(("delta", {"dtype": "<i8", "astype": "<i2"}), type="int64"),
    "delta+blosc": case(("delta", {"dtype": "<i2"}), blosc("zstd", 1), type="int16"),
    "fixedscaleoffset": case(
        ("fixedscaleoffset", {"offset": 50, "scale": 100, "dtype": "<f4", "astype": "<i2"}),
    ),
    "fixedscaleoffset-f8": case(
        ("fixedscaleoffset", {"offset": 0, "scale": 2.3, "dtype": "<f8", "astype": "|u1"}), type="float64"
    ),
    "quantize": case(("quantize", {"digits": 1, "dtype": "<f4"})),
    "quantize-f8": case(("quantize", {"digits": 3, "dtype": "<f8"}), type="float64"),
    "quantize-f2": case(("quantize", {"digits": 1, "dtype": "<f2"}), type="float16"),
    "bitround": case(("bitround", {"keepbits": 7})),
    "bitround-f2": case(("bitround", {"keepbits": 6}), type="float16"),
    "bitround-f8+zstd": case(("bitround", {"keepbits": 20}), ZSTD, type="float64"),
    "astype": case(("astype", {"encode_dtype": "<f4", "decode_dtype": "<f8"}), type="float64"),
    "astype-wider": case(("astype", {"encode_dtype": "<f8", "decode_dtype": "<f4"})),
    "astype-integer": case(("astype", {"encode_dtype": "|u1", "decode_dtype": "<f4"})),
    "delta-fortran": case(transpose(2, 1, 0), ("delta", {"dtype": "<i4"}), type="int32"),
    "fixedscaleoffset+delta+shuffle+zlib": case(
        ("fixedscaleoffset", {"offset": 0, "scale": 10, "dtype": "<f4", "astype": "<i4"}),
        ("delta", {"dtype": "<i4"}),
        SHUFFLE,
        ("zlib", {"level": 1}),
    ),
    "delta-real": case(("delta", {"dtype": "<f4"})),
    "packbits": case(("packbits", {}), type="bool"),
    "packbits-padded": case(("packbits", {}), type="bool", chunks=(5, 3, 3)),
}

ONLY_V2 = {
    "blosc-auto-shuffle": case(blosc("lz4", -1)),
    "blosc-auto-shuffle-u1": case(blosc("lz4", -1), type="uint8"),
    "delta-big": case(BIG_ENDIAN, ("delta", {"dtype": ">i4"}), type="int32"),
    # In format 3 zarr-python cannot read this back.
    "quantize-narrower": case(("quantize", {"digits": 2, "dtype": "<f8", "astype": "<f4"}), type="float64"),
}

ONLY_V3 = {
    "transpose": case(transpose(1, 2, 0)),
    "transpose-twice": case(transpose(1, 2, 0), transpose(0, 2, 1)),
    "zstd+gzip": case(ZSTD, GZIP),
    "crc32c+blosc": case(CRC32C, blosc("lz4", 1)),
    "scale_offset": case(("scale_offset", {"offset": 5, "scale": 0.1})),
    "scale_offset-integer": case(("scale_offset", {"offset": 50, "scale": 3}), type="int16"),
    "shards": case(sharding((3, 2, 2), ZSTD)),
    "shards-raw": case(sharding((3, 2, 2))),
    "shards-index-first": case(sharding((3, 2, 2), blosc("lz4", 1), index="start")),
    "shards-unchecked-index": case(sharding((2, 4, 1), GZIP, checksum=False)),
    "shards-of-transposed": case(sharding((3, 2, 4), transpose(2, 0, 1), BIG_ENDIAN, CRC32C)),
    "shards-of-bitround": case(sharding((3, 2, 4), ("bitround", {"keepbits": 7}), ZSTD)),
    "shards-nested": case(sharding((6, 2, 4), sharding((3, 1, 2), ZSTD, index="start"))),
    "rounded-shards": case(("bitround", {"keepbits": 7}), sharding((3, 2, 4), ZSTD)),
    "rounded+transposed": case(("bitround", {"keepbits": 7}), transpose(1, 2, 0)),
    "transposed-shards": case(transpose(1, 0, 2), sharding((2, 2, 2), ZSTD)),
    "compressed-shards": case(sharding((3, 2, 2)), GZIP),
}


def is_lossy(spec):
    return bool(spec.codec_names() & LOSSY) or ("delta" in spec.codec_names() and spec.dtype.kind == "f")


@for_each_peer(in_formats(BOTH) | in_formats(ONLY_V2, (2,)) | in_formats(ONLY_V3, (3,)))
def test_codec_agrees_with_the_peer(tmp_path, peer, spec):
    values = smooth_values(spec.dtype, spec.shape)
    expected = exchange(tmp_path, peer, spec, values, lossy=is_lossy(spec))
    part = np.s_[2:11, 3, ::-2]
    assert_same(libzarr.open(tmp_path / "theirs").array()[part], expected[part])
    if not spec.codec_names() & {*COMPRESSORS, "sharding_indexed"}:
        # Such chunks have only one encoding. The first has no padding.
        key = "0.0.0" if spec.format == 2 else "c/0/0/0"
        assert stored_chunks(tmp_path / "ours")[key] == stored_chunks(tmp_path / "theirs")[key]


@for_each_peer(
    in_formats({name: BOTH[name] for name in ("quantize", "bitround", "bitround-f2", "astype-wider")})
)
def test_special_reals_pass_through_a_filter(tmp_path, peer, spec):
    values = np.resize(np.array([np.nan, np.inf, -np.inf, -0.0, 1.234], spec.dtype), spec.shape)
    exchange(tmp_path, peer, spec, values, lossy=True)


# Several blocks of any size that blosc picks, and a short last one with no multiple of 8 elements.
LARGE = {"shape": (331, 1013), "chunks": (307, 1013)}
BLOCKS = {
    f"{name}-{shuffle}-{type}": case(blosc(name, shuffle, blocksize, clevel=1), type=type, **LARGE)
    for name, shuffle, type, blocksize in [
        *((name, shuffle, "float32", 16384) for name in BLOSC_NAMES for shuffle in range(3)),
        *((name, 1, type, 0) for name in ("lz4", "zstd") for type in ("uint8", "int16", "float64")),
        *((name, 2, type, 5000) for name in ("lz4", "zstd") for type in ("uint8", "complex128")),
    ]
}
PARTS = [np.s_[0, 0], np.s_[306, -1], np.s_[150], np.s_[:, 500], np.s_[40:310, 7:900:13], np.s_[300:307]]


@for_each_peer(in_formats(BLOCKS))
def test_parts_of_many_blosc_blocks(tmp_path, peer, spec):
    values = smooth_values(spec.dtype, spec.shape)
    values[100:180] = 1  # blocks that shrink to almost nothing
    noise = np.random.default_rng(1).integers(0, 256, values[200:290].view("u1").shape, "u1")
    values[200:290].view("u1")[...] = noise  # and blocks that do not shrink at all
    exchange(tmp_path, peer, spec, values)
    for side in ("ours", "theirs"):
        array = libzarr.open(tmp_path / side).array()
        for part in PARTS:
            assert_same(array[part], values[part], f"{side} {part}")


DEFAULTS = ["blosc", "zstd", "gzip", "zlib", "lz4", "bz2", "lzma", "shuffle", "delta", "crc32c", "crc32"]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("codec", [None, *DEFAULTS])
def test_a_bare_codec_name_is_stored_with_the_settings_that_zarr_python_needs(tmp_path, zarr, codec, version):
    values = smooth_values("int32", (500, 300))
    store = libzarr.open(tmp_path, "w")
    store.create_array("", shape=values.shape, dtype="int32", codec=codec, format=version)[...] = values
    assert_same(zarr.open_array(tmp_path, mode="r")[...], values)


@for_each_peer(in_formats({"defaults": {"shape": (700, 900), "chunks": (700, 900)}}))
def test_an_array_with_all_defaults_is_read(tmp_path, peer, spec):
    values = smooth_values(spec.dtype, spec.shape)
    store = libzarr.open(tmp_path, "w")
    store.create_array("", shape=spec.shape, dtype=spec.type, format=spec.format)[...] = values
    assert_same(peer.read(str(tmp_path), spec), values)
