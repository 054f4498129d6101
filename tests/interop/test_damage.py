"""Under default settings a flipped bit is an error or harmless, and the peers read what makes it so."""

import struct

import libzarr
import numpy as np
import pytest
from interop.specs import Spec
from interop.values import assert_same, smooth_values

FORMATS = pytest.mark.parametrize("version", [2, 3])
NOISE = np.random.default_rng(0).integers(0, 256, 600_000, "u1")
SMALL = {
    "one value": np.array([7], "u1"),
    "tiny": np.array([1.5, 2.5, -3], "f8"),
    "noise": NOISE[:132].view("u4"),
    "byte planes": np.arange(256, dtype="i2") % 5,
    "booleans": np.arange(300) % 7 == 0,
    "short strings": np.array(["a", "", "bc"], object),
    "strings": np.array(["station"] * 30 + ["x"], object),
}


def create(store, values, **settings):
    dtype = "string" if values.dtype == object else values.dtype
    array = store.create_array("v", shape=values.shape, dtype=dtype, **settings)
    array[...] = values
    return array


def chunk_files(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return [file for file in files if file.name != "zarr.json" and not file.name.startswith(".")]


def flips(file, bits=None):
    """Yields while each bit in turn is flipped."""
    sound = file.read_bytes()
    with file.open("r+b", buffering=0) as opened:
        for bit in bits or range(8 * len(sound)):
            opened.seek(bit // 8)
            opened.write(bytes([sound[bit // 8] ^ 1 << bit % 8]))
            yield bit
            opened.seek(bit // 8)
            opened.write(sound[bit // 8 : bit // 8 + 1])


def attempt(array, key=...):
    try:
        return array[key]
    except libzarr.ZarrError:
        return None


def has_errors(store):
    return any(row["severity"] == "error" for row in libzarr.verify(store))


def without_checksum(store):
    return {row["path"]: row["without_checksum"] for row in libzarr.verify(store) if row["kind"] == "checked"}


@FORMATS
@pytest.mark.parametrize("name", SMALL)
def test_no_flip_is_read_or_stored_again(tmp_path, version, name):
    values = SMALL[name]
    with libzarr.open(tmp_path, "w") as store:
        array = create(store, values, format=version)
        (file,) = chunk_files(tmp_path)
        for bit in flips(file):
            assert attempt(array) is None, bit
            assert attempt(array, -1) is None, bit
            if bit % 31 == 0 or 8 <= bit < 24:
                assert has_errors(store), bit
            if bit % 31 == 0 and values.size > 1:
                with pytest.raises(libzarr.ZarrError):
                    array[:1] = values[:1]
        assert_same(array[...], values)


@pytest.mark.parametrize("at_once", [False, True])
def test_no_flip_in_a_bare_index_leads_to_another_chunk(tmp_path, zarr, at_once):
    # The chunks have 64 bytes each, so side by side their offsets would differ in single bits.
    values = NOISE[: 6 * 24].reshape(6, 24)
    with libzarr.open(tmp_path, "w") as store:
        array = store.create_array("v", shape=(0, 24), dtype="u1", chunks=(1, 24), shards=(8, 24))
        for rows in [values] if at_once else values[:, None]:
            array.append(rows)
    assert_same(zarr.open_array(tmp_path / "v", mode="r")[...], values)
    (file,) = chunk_files(tmp_path)
    assert struct.unpack_from("<12Q", file.read_bytes())[1::2] == (64,) * 6
    for bit in flips(file, range(8 * 8 * 16)):
        with libzarr.open(tmp_path) as store:
            assert (attempt(store["v"]) is None) == (bit < 6 * 8 * 16), bit
            assert bit % 31 != 0 or has_errors(store), bit


@FORMATS
def test_all_that_is_written_by_default_has_checksums(tmp_path, version):
    with libzarr.open(tmp_path / "a.zarr", "w") as store:
        schema = libzarr.Schema(format=version)
        schema.add_dimension("t", None)
        schema.add_dimension("x", 3)
        schema.add_variable("v", "float32", ("t", "x"))
        schema.add_variable("n", "int8", "t")
        with store.create_dataset("", schema) as dataset:
            dataset.begin_step()
            dataset.write("v", [[1, 2, 3]])
            dataset.write("n", [4])
            dataset.commit()
        with store.create_ragged("rows", "int64") as ragged:
            ragged.extend([[1, 2], [3]])
    libzarr.copy(tmp_path / "a.zarr", tmp_path / "b.zarr", format=5 - version, chunks={"x": 2})
    for name in "a.zarr", "b.zarr":
        rows = [row for row in libzarr.verify(tmp_path / name) if row["kind"] == "checked"]
        assert [(row["chunks"] > 0, row["without_checksum"]) for row in rows] == [(True, 0)] * 4


@pytest.mark.parametrize(
    ("library", "version"),
    [("zarr3", 2), ("zarr3", 3), ("zarr2", 2), ("tensorstore", 2), ("tensorstore", 3)],
)
def test_the_peers_read_chunks_with_checksums(tmp_path, request, library, version):
    peer = request.getfixturevalue(library)
    large = {"long noise": NOISE, "wide noise": NOISE.view("u8"), "field": smooth_values("f4", (200_003,))}
    for name, values in (SMALL | large).items():
        is_text = values.dtype == object
        if is_text and library == "tensorstore":
            continue
        with libzarr.open(tmp_path / name, "w") as store:
            create(store, values, format=version)
        spec = Spec(
            version, "string" if is_text else values.dtype.name, shape=values.shape, chunks=values.shape
        )
        assert_same(peer.read(str(tmp_path / name / "v"), spec), values, name)


@pytest.mark.parametrize("shards", [None, 200])
@pytest.mark.parametrize(
    ("codec", "is_guarded"),
    [
        *(
            (codec, True)
            for codec in ("blosc:5", "blosc:shuffle=2", "zstd:checksum=true", "gzip", "bz2", "lzma")
        ),
        *((codec, True) for codec in ("crc32c", "zstd+crc32c", "fletcher32+lz4")),
        *(
            (codec, False)
            for codec in ("none", "zstd", "lz4", "blosc:cname=lz4", "lzma:check=0", "lzma:format=2")
        ),
    ],
)
def test_verify_tells_which_codecs_guard_a_chunk(tmp_path, codec, is_guarded, shards):
    with libzarr.open(tmp_path, "w") as store:
        create(store, np.arange(400), chunks=100, shards=shards, codec=codec)
        assert without_checksum(store) == {"v": 0 if is_guarded else 400 // (shards or 100)}


def test_verify_goes_by_what_is_stored_and_a_copy_can_add_checksums(tmp_path, zarr):
    with libzarr.open(tmp_path / "a.zarr", "w") as store:
        create(store, np.arange(400), chunks=100)
    zarr.open_array(tmp_path / "a.zarr/v", mode="r+")[150] = 0
    assert without_checksum(tmp_path / "a.zarr") == {"v": 1}
    libzarr.copy(tmp_path / "a.zarr", tmp_path / "b.zarr", codec="blosc")
    assert without_checksum(tmp_path / "b.zarr") == {"v": 0}


@pytest.mark.parametrize("bit", [9, 8 * 10])  # the compressor's version, and the size of a block
def test_verify_finds_in_another_writers_chunk_what_only_c_blosc_refuses(tmp_path, zarr, bit):
    values = np.arange(1000, dtype="u1") % 3
    theirs = zarr.create_array(
        tmp_path, shape=1000, dtype="u1", compressors=zarr.codecs.BloscCodec(shuffle="shuffle")
    )
    theirs[...] = values
    assert not has_errors(tmp_path)
    for _ in flips(tmp_path / "c/0", [bit]):
        with pytest.raises(RuntimeError):
            theirs[...]
        assert_same(libzarr.open(tmp_path).array()[...], values)
        assert has_errors(tmp_path)
