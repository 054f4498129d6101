"""Chunks that are large enough to be worked on in windows and tiles, and by several threads."""

import libzarr
import numpy as np
import pytest
from interop import ours
from interop.specs import BIG_ENDIAN, Spec, blosc, transpose
from interop.values import assert_same

CODECS = {
    "raw": (),
    "big-endian": (BIG_ENDIAN,),
    "lz4": (blosc("lz4", 1, clevel=1),),
    "odd blocks": (blosc("lz4", 0, blocksize=70001, clevel=1),),
    "bit shuffle": (blosc("lz4", 2, clevel=1),),
    "blosclz": (blosc("blosclz", 1),),
    "zstd": (("zstd", {"level": -5}),),
    "reversed": (transpose(2, 1, 0), blosc("lz4", 1, clevel=1)),
    "rolled": (transpose(1, 2, 0),),
}
TYPES = ["uint8", "int16", "float32", "float64", "complex128"]


def random_key(random, shape):
    def along(length):
        begin, end = np.sort(random.integers(0, length, 2)) + np.array([0, 1])
        choices = [slice(None), slice(None), slice(begin, end), slice(begin % 3, None, 1 + end % 3)]
        choices += [slice(None, None, -1), random.permutation(length)[: length // 2 + 1]]
        return choices[random.integers(len(choices))]

    key = tuple(map(along, shape))
    return key, np.ix_(*(np.arange(length)[item] for length, item in zip(shape, key, strict=True)))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("name", CODECS)
def test_any_part_is_read_and_written_as_zarr_python_has_it(tmp_path, zarr3, name, dtype):
    random = np.random.default_rng([list(CODECS).index(name), TYPES.index(dtype)])
    short, middle = int(random.choice([3, 4, 19, 64])), int(random.integers(40, 200))
    shape = (short, middle, (3 << 20) // (short * middle * np.dtype(dtype).itemsize))
    spec, path = Spec(3, dtype, CODECS[name], shape, shape), str(tmp_path / "a.zarr")
    values = random.integers(0, 100, shape).astype(dtype)
    zarr3.write(path, spec, ..., values)

    with libzarr.open(path, "r+", threads=int(random.choice([1, 2, 5]))) as store:
        array = store.array()
        assert_same(array[...], values)
        for _ in range(4):
            key, positions = random_key(random, shape)
            out = np.empty(
                values[positions].shape, random.choice([dtype, "float32"]), random.choice(["C", "F"])
            )
            np.testing.assert_array_equal(array.oindex.read(key, out=out), values[positions], str(key))
            values[positions] = array.oindex[key] = out + 1
    assert_same(zarr3.read(path, spec), values)


@pytest.mark.parametrize("codec", [blosc("zlib", 1), blosc("blosclz", 1), blosc("zstd", 2, clevel=1)])
def test_one_huge_chunk_is_encoded_by_several_threads_for_any_reader(tmp_path, zarr3, tensorstore, codec):
    shape = (17, 500, 501)
    spec, path = Spec(3, "int32", (codec,), shape, shape), str(tmp_path / "a.zarr")
    values = np.arange(np.prod(shape), dtype="int32").reshape(shape) // 7
    with libzarr.open(path, "w", threads=3) as store:
        ours.create(store, spec)[...] = values
    assert_same(zarr3.read(path, spec), values)
    assert_same(tensorstore.read(path, spec), values)


@pytest.mark.parametrize("index_location", ["start", "end"])
def test_updates_of_a_large_shard_keep_its_other_inner_chunks(tmp_path, index_location):
    zarr = pytest.importorskip("zarr")
    random = np.random.default_rng(1)
    values = random.integers(1, 2**31, (24, 32768), np.int32)
    shards = {"shape": values.shape, "index_location": index_location}
    theirs = zarr.create_array(tmp_path, data=values, chunks=(1, 32768), shards=shards, fill_value=0)
    ours = libzarr.open(tmp_path, "r+").array()
    # Inner chunks shrink, vanish, come back and grow, also at both ends of the file.
    for key in [np.s_[0], np.s_[23], np.s_[7, 5:9000], np.s_[3:12:4], np.s_[22:]]:
        for new in (7, 0, random.integers(1, 2**31, values[key].shape, np.int32)):
            ours[key] = values[key] = new
            assert np.array_equal(theirs[...], values)
    assert (tmp_path / "c/0/0").stat().st_size < 1.3 * values.nbytes


@pytest.mark.parametrize(
    "index", [{"index_location": "start", "checksum": False}, {"index_location": "end", "checksum": True}]
)
def test_a_large_shard_is_the_same_whether_stored_in_parts_or_whole(tmp_path, index):
    zarr = pytest.importorskip("zarr")
    values = np.random.default_rng(1).integers(1, 2**31, (128, 16384), np.int32)
    values[:9] = values[60:80:3] = 0
    little = {"name": "bytes", "configuration": {"endian": "little"}}
    sharding = {
        "chunk_shape": [1, 16384],
        "codecs": [little],
        "index_codecs": [little, *[{"name": "crc32c"}] * index["checksum"]],
        "index_location": index["index_location"],
    }
    folder, memory = libzarr.open(tmp_path, "w", threads=3), libzarr.open("memory://", "w")
    metadata = memory.create_array("plain", shape=values.shape, dtype="i4", chunks=values.shape).metadata
    metadata["codecs"] = [{"name": "sharding_indexed", "configuration": sharding}]
    for store in (folder, memory):
        store.create_array_json("v", metadata)[...] = values
    assert folder.raw["v/c/0/0"] == memory.raw["v/c/0/0"]
    assert np.array_equal(zarr.open_array(tmp_path / "v")[...], values)
    folder["v"][...] = 0
    assert [file.name for file in (tmp_path / "v").rglob("*") if file.is_file()] == ["zarr.json"]
