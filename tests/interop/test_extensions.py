"""The registry's small types, packbits and reshape, and numcodecs' json2."""

import json

import libzarr
import numpy as np
import pytest
from interop.refusal import refusal
from numpy.testing import assert_array_equal

ml_dtypes = pytest.importorskip("ml_dtypes")

INTEGERS = ["int2", "int4", "uint2", "uint4"]
REALS = [
    "float4_e2m1fn",
    "float6_e2m3fn",
    "float6_e3m2fn",
    "float8_e3m4",
    "float8_e4m3",
    "float8_e4m3b11fnuz",
]
REALS += ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"]
NOT_IN_TENSORSTORE = {"uint2", "uint4", "float6_e2m3fn", "float6_e3m2fn", "float8_e4m3", "float8_e8m0fnu"}
BYTES = {"name": "bytes", "configuration": {"endian": "little"}}


def bits_of(name):
    return int(name.removeprefix("u").removeprefix("int").removeprefix("float")[0])


def all_values(name):
    """In the order of their codes."""
    values = np.arange(1 << bits_of(name), dtype="u1").view(getattr(ml_dtypes, name))
    return values.astype("f4" if name in REALS else "u1" if name[0] == "u" else "i1")


def stored(path, data_type, shape, codecs, chunk=None, fill=1):
    """An array of one chunk, as the specification has it."""
    document = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": shape,
        "data_type": data_type,
        "fill_value": fill,
        "codecs": codecs,
    }
    document["chunk_grid"] = {"name": "regular", "configuration": {"chunk_shape": shape}}
    document["chunk_key_encoding"] = {"name": "v2"}
    path.mkdir(exist_ok=True)
    (path / "zarr.json").write_text(json.dumps(document))
    if chunk is not None:
        chunk_file(path, shape).write_bytes(chunk)
    return libzarr.open(path, "r+")[""]


def chunk_file(path, shape):
    return path / ".".join("0" * len(shape))


def codec(name, **settings):
    return {"name": name, "configuration": settings}


def packed(codes, bits):
    lowest_first = (np.asarray(codes, "u8").reshape(-1, 1) >> np.arange(bits, dtype="u8")) & 1
    return np.packbits(lowest_first.astype("u1"), bitorder="little").tobytes()


@pytest.mark.parametrize("name", INTEGERS + REALS)
def test_every_code_has_its_value_whatever_the_spare_bits_are(tmp_path, name):
    array = stored(tmp_path, name, [256], [BYTES], bytes(range(256)))
    found, wanted = array[...], np.resize(all_values(name), 256)
    assert_array_equal(found, wanted, strict=True)
    assert found[found == 0].tobytes() == wanted[found == 0].tobytes()


@pytest.mark.parametrize("name", REALS)
def test_values_round_as_in_ml_dtypes(tmp_path, name):
    exact = np.unique(all_values(name)[np.isfinite(all_values(name))]).astype("f8")
    # ml_dtypes rounds float32's subnormal numbers up, if it makes powers of two of them.
    steps = exact[1:] if name == "float8_e8m0fnu" else exact
    between = [steps[:-1] + share * np.diff(steps) for share in (0.49, 0.5, 0.51)]
    values = np.concatenate([all_values(name), *between]).astype("f4")
    array = stored(tmp_path, name, [len(values)], [BYTES])
    array[...] = values
    wanted = values.astype(getattr(ml_dtypes, name))
    codes = np.frombuffer(chunk_file(tmp_path, [0]).read_bytes(), "u1")
    assert_array_equal(codes[~np.isnan(values)], wanted.view("u1")[~np.isnan(values)])
    assert_array_equal(array[...], wanted.astype("f4"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("int4", 8),
        ("int2", -3),
        ("uint4", 16),
        ("float8_e4m3", 248),
        ("float8_e4m3fn", np.inf),
        ("float4_e2m1fn", np.nan),
        ("float8_e8m0fnu", 0),
    ],
)
def test_a_value_that_does_not_fit_is_refused_before_anything_is_written(tmp_path, name, value):
    with libzarr.open(tmp_path, "w") as store:
        array = store.create_array("a", shape=4, chunks=1, dtype=name, fill_value=1)
        with refusal("OUT_OF_RANGE", name):
            array[...] = [2 if name != "int2" else -2] * 3 + [value]
        assert_array_equal(array[...], 1)
        with pytest.raises(libzarr.ZarrError, match=name):
            store.create_array("b", shape=4, dtype=name, fill_value=value)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("name", sorted({*INTEGERS, *REALS} - NOT_IN_TENSORSTORE))
def test_exchange_with_tensorstore(tmp_path, worker, name, version):
    values = all_values(name)
    wanted = np.concatenate([values, np.ones_like(values)])
    worker.call("interop.peer_extensions", "write_small", str(tmp_path / "theirs"), version, name, values)
    assert_array_equal(libzarr.open(tmp_path / "theirs")[""][...], wanted, strict=True)
    dtype = getattr(ml_dtypes, name)
    with libzarr.open(tmp_path / "ours", "w") as store:
        array = store.create_array(
            "", shape=wanted.shape, chunks=values.shape, dtype=dtype, fill_value=1, format=version
        )
        array[: len(values)] = values.astype(dtype)
    if (name, version) == ("float4_e2m1fn", 2):
        return  # TensorStore wants this one fill value in base64.
    assert_array_equal(
        worker.call("interop.peer_extensions", "read_small", str(tmp_path / "ours"), version), wanted
    )


@pytest.mark.parametrize(
    ("fill", "value"),
    [("0x7c", np.nan), ("NaN", np.nan), ("-Infinity", -np.inf), ("0x3c", 1.5), (0.1, 0.1015625)],
)
def test_fill_values(tmp_path, fill, value):
    assert_array_equal(stored(tmp_path, "float8_e4m3", [2], [BYTES], fill=fill)[...], value)


@pytest.mark.parametrize("part", ["float16", "bfloat16", "float8_e5m2", "float4_e2m1fn"])
@pytest.mark.parametrize("endian", ["little", "big"])
def test_complex_numbers_are_two_parts(tmp_path, part, endian):
    values = np.array([1.5 - 2j, -0.5 + 6j, 3], "c8")
    parts = values.view("f4").astype(getattr(ml_dtypes, part, part))
    codes = parts.view(f"u{parts.itemsize}").astype(f"{'<' if endian == 'little' else '>'}u{parts.itemsize}")
    array = stored(tmp_path, f"complex_{part}", [3], [codec("bytes", endian=endian)], codes.tobytes(), [0, 1])
    assert_array_equal(array[...], values, strict=True)
    array[...] = values[::-1]
    assert chunk_file(tmp_path, [0]).read_bytes() == codes.reshape(3, 2)[::-1].tobytes()


@pytest.mark.parametrize(
    ("data_type", "rules", "values", "wanted"),
    [
        ("int4", {"out_of_range": "clamp"}, [2.5, 9, -20], [2, 7, -8]),
        ("int4", {"out_of_range": "wrap"}, [3.5, 9, -10], [4, -7, 6]),
        (
            "float4_e2m1fn",
            {"out_of_range": "clamp", "rounding": "towards-zero"},
            [2.9, 9, -0.9],
            [2, 6, -0.5],
        ),
        ("float8_e4m3", {"out_of_range": "clamp"}, [1.0625, 300, 1.07], [1, np.inf, 1.125]),
    ],
)
def test_cast_value_into_a_small_type(tmp_path, data_type, rules, values, wanted):
    array = stored(tmp_path, "float64", [3], [codec("cast_value", data_type=data_type, **rules), BYTES])
    array[...] = values
    assert_array_equal(array[...], wanted)
    assert (
        chunk_file(tmp_path, [0]).read_bytes()
        == np.array(wanted).astype(getattr(ml_dtypes, data_type)).tobytes()
    )


@pytest.mark.parametrize("padding", ["none", "first_byte", "last_byte"])
@pytest.mark.parametrize(
    ("data_type", "settings", "values", "codes", "bits"),
    [
        ("bool", {}, [True, False, True, True, False], [1, 0, 1, 1, 0], 1),
        ("int2", {}, [-2, 1, -1], [2, 1, 3], 2),
        ("uint4", {}, [15, 0, 9], [15, 0, 9], 4),
        ("int4", {"last_bit": 2}, [-4, 3, -1], [4, 3, 7], 3),
        ("float6_e2m3fn", {}, [1, -7.5, 0.125], [8, 63, 1], 6),
        ("complex_float4_e2m1fn", {}, [1 - 6j, 0.5j], [2, 15, 0, 1], 4),
        ("int16", {"first_bit": 2, "last_bit": 11}, [-2048, 2044, -4], [512, 511, 1023], 10),
        ("uint64", {"first_bit": 1}, [2**64 - 2, 2, 6], [2**63 - 1, 1, 3], 63),
        ("float32", {"first_bit": 20, "last_bit": None}, [1, -1.5], [0x3F8, 0xBFC], 12),
    ],
)
def test_packbits(tmp_path, padding, data_type, settings, values, codes, bits):
    count = bytes([-len(codes) * bits % 8])
    chunk = count * (padding == "first_byte") + packed(codes, bits) + count * (padding == "last_byte")
    codecs = [codec("packbits", padding_encoding=padding, **settings)]
    array = stored(tmp_path, data_type, [len(values)], codecs, chunk, fill=0)
    assert array[...].tolist() == values
    file = chunk_file(tmp_path, [0])
    file.write_bytes(chunk[:-1])
    with refusal("CORRUPT"):
        array[...]
    array[...] = values
    assert file.read_bytes() == chunk


def test_a_small_type_is_appended_and_updated(tmp_path):
    variables = {"v": {"type": "float8_e5m2", "dimensions": ["time", "x"]}}
    schema = {"dimensions": {"time": {"grows": True}, "x": 2}, "variables": variables}
    with libzarr.open(tmp_path / "source", "w") as store, store.create_dataset("", schema) as out:
        out.begin_step()
        out.write("v", [1.1, np.nan])
        out.commit()
    for _ in range(2):
        libzarr.copy(tmp_path / "source", tmp_path / "archive", append=True)
    libzarr.copy(tmp_path / "archive", tmp_path / "source", if_exists="update")
    assert_array_equal(libzarr.open(tmp_path / "source")["v"][...], [[1, np.nan]] * 2)


def test_an_export_widens_small_types(tmp_path):
    netcdf = pytest.importorskip("netCDF4")
    variables = {
        name: {"type": name, "dimensions": ["x"], "values": [1, -2]} for name in ("int4", "float8_e5m2")
    }
    with libzarr.open(tmp_path / "store", "w") as store:
        store.create_dataset("", {"dimensions": {"x": 2}, "variables": variables}).close()
    libzarr.copy(tmp_path / "store", tmp_path / "file.nc")
    with netcdf.Dataset(tmp_path / "file.nc") as file:
        assert [(file[name].dtype, file[name][:].tolist()) for name in variables] == [
            ("i1", [1, -2]),
            ("f4", [1, -2]),
        ]


def test_packbits_refuses_to_drop_bits(tmp_path):
    array = stored(tmp_path, "int16", [2], [codec("packbits", last_bit=3)], fill=0)
    with refusal("OUT_OF_RANGE", "0 to 3"):
        array[...] = [7, 8]


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [([[0, 1], [2]], (6, 4)), ([-1, 2], (12, 2)), ([[0], 3, [], [2]], (2, 3, 1, 4)), ([24], (24,))],
)
def test_reshape_before_a_transpose(tmp_path, shape, lengths):
    values = np.arange(24, dtype="i2").reshape(2, 3, 4)
    chunk = values.reshape(lengths).T.tobytes()
    codecs = [codec("reshape", shape=shape), codec("transpose", order=list(range(len(shape)))[::-1]), BYTES]
    array = stored(tmp_path, "int16", [2, 3, 4], codecs, chunk)
    assert_array_equal(array[1, ::2, 1:], values[1, ::2, 1:])
    array[0, 1] = values[0, 1] = -1
    assert chunk_file(tmp_path, values.shape).read_bytes() == values.reshape(lengths).T.tobytes()


@pytest.mark.parametrize(
    "shape", [[[1], [0], -1], [-1, -1], [5, -1], [0], [[3], -1], [2, [0], -1], [[0, 2], -1], [2**62, 2**62]]
)
def test_reshape_refuses_what_its_specification_does(tmp_path, shape):
    with pytest.raises(libzarr.ZarrError, match="shape"):
        stored(tmp_path, "int16", [2, 3, 4], [codec("reshape", shape=shape), BYTES])[...]


def test_reshape_of_strings_before_a_shard(tmp_path):
    shard = codec(
        "sharding_indexed",
        chunk_shape=[2],
        codecs=[codec("vlen-utf8"), codec("gzip", level=1)],
        index_codecs=[BYTES],
    )
    array = stored(tmp_path, "string", [2, 3], [codec("reshape", shape=[-1]), shard], fill="")
    array[0] = ["a", "bc", "d"]
    array[1, 1] = "é"
    assert array[...].tolist() == [["a", "bc", "d"], ["", "é", ""]]


@pytest.mark.parametrize(
    "settings",
    [{}, {"format": 2}, {"chunks": (3, 2)}, {"shards": (4, 4), "chunks": (2, 2)}, {"codec": "zstd"}],
    ids=str,
)
def test_copies_keep_the_type_and_the_values(tmp_path, settings):
    values = all_values("float4_e2m1fn").reshape(4, 4)
    codecs = [codec("reshape", shape=[[0, 1]]), codec("packbits")]
    stored(tmp_path / "source", "float4_e2m1fn", [4, 4], codecs, packed(range(16), 4))
    libzarr.copy(tmp_path / "source", tmp_path / "copy", **settings)
    assert_array_equal(libzarr.open(tmp_path / "copy")[""][...], values)
    assert (
        "float4_e2m1fn"
        in (tmp_path / "copy" / (".zarray" if "format" in settings else "zarr.json")).read_text()
    )


@pytest.mark.parametrize(
    ("values", "wanted"),
    [
        (np.array([["a", "é😀", ""], ['"', "b", "c"]], object), None),
        (
            np.array([[None, 1.5, True], [{"a": [1]}, "x", 7]], object),
            [["", "1.5", "true"], ['{"a":[1]}', "x", "7"]],
        ),
        (np.array([[1.5, np.inf, -2], [0, 1e300, 3]]), None),
    ],
    ids=["strings", "objects", "numbers"],
)
def test_json2_is_read_and_copied(tmp_path, worker, values, wanted):
    source = tmp_path / "source"
    worker.call("interop.peer_extensions", "write_json", str(source), values, (2, 2))
    wanted = wanted or values.tolist()
    array = libzarr.open(source, "r+")[""]
    assert array[...].tolist() == wanted
    with refusal("UNSUPPORTED", "only read"):
        array[0, 0] = wanted[0][1]
    for number, settings in enumerate([{}, {"format": 3}, {"chunks": (1, 3)}]):
        libzarr.copy(source, tmp_path / str(number), **settings)
        assert libzarr.open(tmp_path / str(number))[""][...].tolist() == wanted


@pytest.mark.parametrize(
    "chunk", ['["a","|O",[1]]', '["a","|O",[2]]', '["a","b","|O",[2,1]]', '["a","b","|O",[2', "[]", "7"]
)
def test_a_damaged_chunk_of_json2_is_an_error(tmp_path, chunk):
    document = {"zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "|O", "filters": [{"id": "json2"}]}
    (tmp_path / ".zarray").write_text(json.dumps(document))
    (tmp_path / "0").write_text(chunk)
    with refusal("CORRUPT", "json2"):
        libzarr.open(tmp_path)[""][...]
