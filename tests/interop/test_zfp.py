"""The codecs zfp and zfpy, against zfp's own Python module, to which numcodecs' ZFPY passes its chunks."""

import json
import subprocess
from pathlib import Path

import libzarr
import numpy as np
import pytest
from interop.refusal import refusal
from interop.worker import Worker
from numpy.testing import assert_array_equal

SYSTEM_PYTHON = Path("/usr/bin/python3")
MODES = {
    "reversible": {},
    "fixed_accuracy": {"tolerance": 0.01},
    "fixed_rate": {"rate": 10.5},
    "fixed_precision": {"precision": 20},
}
ZFPY_MODES = {"reversible": 4, "fixed_accuracy": 4, "fixed_rate": 2, "fixed_precision": 3}


@pytest.fixture(scope="module", autouse=True)
def needs_zfp():
    try:
        libzarr.open("memory://", "w").create_array("", shape=1, dtype="f4", codec="zfp")[0] = 1
    except libzarr.ZarrError as error:
        if error.status != "ZARR_UNSUPPORTED":
            raise
        pytest.skip("this build has no zfp")


@pytest.fixture(scope="module")
def zfpy():
    if not SYSTEM_PYTHON.exists() or subprocess.run([SYSTEM_PYTHON, "-c", "import zfpy"]).returncode:
        pytest.skip("Debian's python3-zfpy is not installed")
    worker = Worker(str(SYSTEM_PYTHON))

    def exchange(values, mode, header):
        """Its stream, and the values that it reads from that."""
        arguments = values.tobytes(), values.dtype.str, values.shape, mode
        decoded = worker.call(
            "interop.peer_zfpy", "decompress", worker.call("interop.peer_zfpy", "compress", *arguments, True)
        )
        stream = worker.call("interop.peer_zfpy", "compress", *arguments, header)
        return stream, np.frombuffer(decoded, values.dtype).reshape(values.shape)

    yield exchange
    worker.close()


def field(shape, dtype="f4"):
    return (280 + 20 * np.sin(np.arange(np.prod(shape)) / 7)).reshape(shape).astype(dtype)


def create(path, shape, dtype, codec, version=3, **settings):
    with libzarr.open(path, "w") as store:
        store.create_array(
            "",
            shape=shape,
            chunks=settings.pop("chunks", shape),
            dtype=dtype,
            codec=codec,
            format=version,
            **settings,
        )
    return libzarr.open(path, "r+")[""]


def shorthand(name, mode):
    return name + "".join(f":{key}={value}" for key, value in mode.items())


def only_chunk(path):
    (chunk,) = (one for one in path.rglob("0*") if one.is_file())
    return chunk


@pytest.mark.parametrize(("name", "version"), [("zfp", 3), ("zfpy", 3), ("zfpy", 2)])
@pytest.mark.parametrize("mode", MODES)
def test_streams_are_those_of_the_peer(tmp_path, zfpy, name, version, mode):
    cases = [((37,), "f4"), ((9, 10), "f8"), ((5, 6, 7), "f4"), ((2, 5, 3, 6), "f8")]
    for shape, dtype in cases + [((9, 10), "i4"), ((9, 10), "i8")] * (mode == "reversible"):
        values = field(shape, dtype)
        stream, decoded = zfpy(values, MODES[mode], name == "zfpy")
        array = create(tmp_path, shape, dtype, shorthand(name, MODES[mode]), version)
        array[...] = values
        assert only_chunk(tmp_path).read_bytes() == stream + bytes(-len(stream) % 8)
        only_chunk(tmp_path).write_bytes(stream)
        assert_array_equal(array[...], decoded, strict=True)

    document = json.loads((tmp_path / (".zarray" if version == 2 else "zarr.json")).read_text())
    settings = {"mode": mode if name == "zfp" else ZFPY_MODES[mode], **MODES[mode]}
    if version == 2:
        assert (document["filters"], document["compressor"]) == (None, {"id": "zfpy", **settings})
    else:
        assert document["codecs"] == [
            {"name": "zfp" if name == "zfp" else "numcodecs.zfpy", "configuration": settings}
        ]


def test_metadata_as_numcodecs_writes_it_and_a_copy_in_the_other_format(tmp_path, zfpy):
    values = field((6, 7))
    stream, decoded = zfpy(values, {"tolerance": 0.5}, True)
    codec = {
        "id": "zfpy",
        "mode": 4,
        "compression_kwargs": {"tolerance": 0.5},
        "tolerance": 0.5,
        "rate": -1,
        "precision": -1,
    }
    document = {
        "zarr_format": 2,
        "shape": [6, 7],
        "chunks": [6, 7],
        "dtype": "<f4",
        "fill_value": 0.0,
        "order": "C",
    }
    source = tmp_path / "source"
    source.mkdir()
    (source / ".zarray").write_text(
        json.dumps(document | {"filters": [{"id": "bitround", "keepbits": 23}], "compressor": codec})
    )
    (source / "0.0").write_bytes(stream)
    assert_array_equal(libzarr.open(source)[""][...], decoded)
    libzarr.copy(source, tmp_path / "same", format=3)
    assert only_chunk(tmp_path / "same").read_bytes() == stream
    # Other blocks would add an error of their own.
    libzarr.copy(source, tmp_path / "rechunked", chunks=(5, 3))
    assert_array_equal(libzarr.open(tmp_path / "rechunked")[""][...], decoded)


def test_a_rate_as_zarrs_takes_it_is_read(tmp_path, zfpy):
    values = field((12, 12))
    stream, decoded = zfpy(values, {"rate": 8}, False)
    array = create(tmp_path, values.shape, "f4", "zfp:rate=2")
    array[...] = values
    only_chunk(tmp_path).write_bytes(stream)
    assert_array_equal(array[...], decoded)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "u4", "u8", "f2"])
def test_other_types_are_promoted_as_the_specification_says(tmp_path, zfpy, dtype):
    values = (field((5, 6)) - (280 if dtype[0] != "u" else 200)).astype(dtype)
    bits = 8 * values.itemsize
    if dtype == "f2" or bits >= 32:
        promoted = values.astype("f4" if dtype == "f2" else f"i{values.itemsize}")
    else:
        promoted = (values.astype("i4") - (1 << (bits - 1) if dtype[0] == "u" else 0)) << (31 - bits)
    array = create(tmp_path, values.shape, dtype, "zfp")
    array[...] = values
    stream, _ = zfpy(promoted, {}, False)
    assert only_chunk(tmp_path).read_bytes() == stream + bytes(-len(stream) % 8)
    assert_array_equal(array[...], values, strict=True)


@pytest.mark.parametrize("codec", ["zfp", "zfpy", "zfp:tolerance=0.001", "zfpy:rate=12", "zfp:rate=12"])
def test_a_short_or_long_chunk_is_an_error(tmp_path, codec):
    array = create(tmp_path, (5, 9), "f4", codec)
    array[...] = field((5, 9))
    chunk = only_chunk(tmp_path)
    stream = chunk.read_bytes()
    for damaged in [*(stream[:end] for end in range(len(stream.rstrip(b"\0")))), stream + bytes(8)]:
        chunk.write_bytes(damaged)
        with refusal("CORRUPT", "c/0/0"):
            array[...]


@pytest.mark.parametrize("other", [field((5, 10)), field((5, 9), "f8"), field((5, 9), "i4")])
def test_a_header_of_another_size_or_type_is_an_error(tmp_path, zfpy, other):
    array = create(tmp_path, (5, 9), "f4", "zfpy")
    array[...] = 1
    only_chunk(tmp_path).write_bytes(zfpy(other, {}, True)[0])
    with refusal("CORRUPT", "another type or size"):
        array[...]


@pytest.mark.parametrize("value", [np.nan, np.inf, -999, 1e20, 9.969209968386869e36])
def test_a_lossy_mode_refuses_what_it_would_spoil(tmp_path, value):
    values = field((8, 8))
    values[3, 3] = value
    array = create(tmp_path, (8, 8), "f4", "zfp:tolerance=0.01", attrs={"missing_value": -999})
    with refusal("OUT_OF_RANGE", "tolerance" if value == 1e20 else "reversible"):
        array[...] = values
    array = create(tmp_path, (8, 8), "f4", "zfp", attrs={"missing_value": -999})
    array[...] = values
    assert_array_equal(array[...], values)


@pytest.mark.parametrize("fill", [0, -9999, 1e20])
@pytest.mark.parametrize("settings", [{}, {"shards": (16, 16)}], ids=str)
def test_the_fill_value_does_not_spoil_the_edge(tmp_path, fill, settings):
    array = create(tmp_path, (10, 10), "f4", "zfp:rate=2", chunks=(8, 8), fill_value=fill, **settings)
    array[...] = 300
    assert_array_equal(array[...], 300)


def test_a_lossy_mode_refuses_what_it_would_change_in_meaning(tmp_path):
    with refusal("OUT_OF_RANGE", "reversible"):
        create(tmp_path, (4, 4), "f4", "zfp:rate=8", fill_value=1e20)[0] = 1.5
    values = field((8, 8))
    with refusal("OUT_OF_RANGE", "valid range"):
        create(tmp_path, (8, 8), "f4", "zfp:rate=4", attrs={"valid_min": 280})[...] = values.clip(280)
    with refusal("OUT_OF_RANGE", "integers"):
        create(tmp_path, (4,), "i4", "zfp:tolerance=0")[...] = [0, 1, 8, 27]


@pytest.mark.parametrize("settings", [{}, {"shards": (8, 4)}], ids=str)
def test_a_lossy_chunk_is_only_replaced_whole(tmp_path, settings):
    values = field((7, 4))
    array = create(tmp_path, (7, 4), "f4", "zfp:tolerance=0.01", chunks=(4, 4), **settings)
    array[...] = 1
    array[4:] = values[4:]
    with refusal("UNSUPPORTED", "write all of it"):
        array[5] = 2
    assert_array_equal(array[:4], 1)
    assert np.abs(array[4:] - values[4:]).max() <= 0.01


def test_a_copy_keeps_the_tolerance_at_edges_and_in_shards_and_spares_the_rest(tmp_path):
    values = field((7, 10))
    schema = {
        "dimensions": {"y": 7, "x": 10},
        "coordinates": {"x": {"type": "float32", "values": values[0].tolist()}},
        "variables": {
            "t": {"type": "float32", "dimensions": ["y", "x"], "values": values.tolist()},
            "name": {"type": "string", "values": "a"},
        },
    }
    with libzarr.open(tmp_path / "source", "w") as store:
        store.create_dataset("", schema).close()
    libzarr.copy(
        tmp_path / "source", tmp_path / "copy", codec="zfp:tolerance=0.1", chunks={"x": 4}, shards={"x": 8}
    )
    copy = libzarr.open(tmp_path / "copy")
    assert 0 < np.abs(copy["t"][...] - values).max() <= 0.1
    assert_array_equal(copy["x"][...], values[0])
    assert copy["name"][...] == "a"
    assert copy["x"].codec.startswith("blosc")
    libzarr.copy(tmp_path / "source", tmp_path / "rounded", codec="zfp", relative_error=0.01)
    assert libzarr.open(tmp_path / "rounded")["t"].attrs["quantization_nsb"] == 6
