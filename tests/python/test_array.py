"""Creating, describing and resizing arrays, and their chunks one at a time."""

import libzarr
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_every_setting_has_its_property(store):
    store.create_array(
        "g/a",
        shape=(10, 8),
        dtype="int16",
        chunks=(2, -1),
        shards=(4, -1),
        codec="gzip:4+crc32c",
        fill_value=-9,
        dimension_names=("y", None),
        format=3,
        key_style="c.0.0",
        attrs={"units": "m"},
    )
    array = store["g"]["a"]
    assert (array.path, array.shape, array.ndim, array.size, array.nbytes) == ("g/a", (10, 8), 2, 80, 160)
    assert (array.chunks, array.shards, array.codec) == ((2, 8), (4, 8), "gzip:level=4+crc32c")
    assert (array.fill_value, array.dimension_names, array.format) == (-9, ("y", None), 3)
    assert (array.grid.key((1, 0)), array.attrs) == ("c.1.0", {"units": "m"})
    assert repr(array) == "<libzarr.Array 'g/a' (10, 8) int16>"
    assert store.create_array_json("copy", array.metadata).metadata == array.metadata


def test_the_defaults(store):
    array = store.create_array("", shape=4, dtype="float32")
    assert (array.format, array.shards, array.chunks) == (3, None, (4,))
    assert array.codec.startswith("blosc")
    assert np.isnan(array.fill_value)


def test_a_fill_value_of_none_is_null(store):
    array = store.create_array("", shape=1, dtype="float32", fill_value=None, format=2)
    assert (array.fill_value, array.metadata["fill_value"], array[0]) == (None, None, 0)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"chunk": 2}, TypeError, "unknown setting 'chunk'"),
        ({"chunks": 2.5}, TypeError, "float"),
        ({"chunks": 2**63}, OverflowError, "64 bits"),
        ({"format": 2**32 + 2}, OverflowError, "32 bits"),
        ({"chunks": (1, 1)}, libzarr.ZarrError, "rank"),
        ({"codec": "nonsense"}, libzarr.ZarrError, "nonsense"),
        ({"fill_value": 300}, libzarr.ZarrError, "300"),
        ({"attrs": {"a": object()}}, TypeError, "JSON"),
    ],
)
def test_a_bad_setting_creates_nothing(store, settings, error, message):
    with pytest.raises(error, match=message):
        store.create_array("a", shape=4, dtype="int8", **settings)
    assert not store.raw


def test_every_handle_sees_a_resize_or_append(store):
    array = store.create_array("", shape=(2, 2), dtype="int32", chunks=(3, 3), fill_value=-1)
    other = store.array()
    array[...] = 1
    array.resize((1, 2))
    array.resize((2, 2))
    array.append(np.arange(4).reshape(2, 2).T, axis=-1)
    assert other[...].tolist() == [[1, 1, 0, 2], [-1, -1, 1, 3]]
    with pytest.raises(ValueError, match="cannot append"):
        array.append(np.zeros((4, 1)))
    with pytest.raises(ValueError, match="no axis 2"):
        array.append(np.zeros((1, 4)), axis=2)


def test_strings_are_appended(store):
    array = store.create_array("", shape=0, dtype=str)
    array.append(["a", "é"])
    assert array[:].tolist() == ["a", "é"]


def test_refresh_follows_another_writer(tmp_path):
    array = libzarr.open(tmp_path, "w").create_array("", shape=2, dtype="int8", fill_value=3)
    document = tmp_path / "zarr.json"
    document.write_text(document.read_text().replace('"int8"', '"uint8"'))
    array.refresh()
    assert_array_equal(array[:], np.full(2, 3, "uint8"), strict=True)


def test_chunks_by_index_and_by_key(store):
    array = store.create_array(
        "", shape=(5, 3), dtype="<i2", chunks=(1, 2), codec="none", chunk_lengths={0: [1, 4]}
    )
    grid = array.grid
    assert (grid.shape, grid.size, grid.index("1.1"), grid.box("c/1/1")) == (
        (2, 2),
        4,
        (1, 1),
        ((1, 2), (4, 2)),
    )
    grid.write((0, 0), [[1, 2]])
    assert grid.read_encoded("c/0/0") == b"\1\0\2\0"
    grid.write_encoded((0, 1), b"\3\0\0\0")
    assert_array_equal(grid.read((0, 1), dtype="f4"), np.array([[3, 0]], "f4"), strict=True)
    assert array[0].tolist() == [1, 2, 3]
    assert (grid.stored(), grid.stored_bytes()) == (["c/0/0", "c/0/1"], 8)
    with pytest.raises(KeyError):
        grid.read_encoded((1, 1))


def test_chunks_of_strings(store):
    array = store.create_array("", shape=3, dtype=str, chunks=2)
    array.grid.write((1,), ["é", "past the edge"])
    assert array.grid.read("c/1").tolist() == ["é", ""]


def test_stored_elements_stop_at_the_edge(store):
    array = store.create_array("", shape=5, dtype="int8", chunks=2)
    array[3:] = 1
    assert array.grid.stored_elements() == 3
