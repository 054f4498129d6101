"""Stores, groups, attributes, raw keys and the lifetime of handles."""

import copy
import math
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import libzarr
import numpy as np
import pytest


def test_nodes_are_listed_moved_and_deleted(store):
    assert list(store) == []
    group = store.create_group("a/b", format=2, attrs={"n": 1})
    group.create_array("x", shape=1, dtype="i1")
    assert (list(store), store[""].walk(), list(group)) == (["a"], ["a", "a/b", "a/b/x"], ["x"])
    assert (store["a/b"].attrs, group["x"].format, group.format) == ({"n": 1}, 2, 2)
    group.move("x", "c/y")
    assert "x" not in group
    assert isinstance(store["/a/b/c/y"], libzarr.Array)
    del group["c"]
    assert store.group("a").walk() == ["b"]


def test_open_or_create_keeps_what_is_there(store):
    store.open_or_create_group("g").open_or_create_array("a", shape=2, dtype="i4")[:] = 5
    assert store.open_or_create_group("g").open_or_create_array("a", shape=9, dtype="i4")[:].tolist() == [
        5,
        5,
    ]


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        (lambda store: store["absent"], "ZARR_NOT_FOUND", "absent"),
        (lambda store: store.array("g"), "ZARR_WRONG_KIND", "group"),
        (lambda store: store.create_group("g"), "ZARR_EXISTS", "g"),
        (lambda store: store.raw.update({"../x": b""}), "ZARR_INVALID_ARGUMENT", r"\.\."),
        (lambda store: libzarr.open(store.url, thread=1), "ZARR_INVALID_ARGUMENT", '"threads"'),
        (lambda store: libzarr.open(store.url).create_group("h"), "ZARR_READ_ONLY", "mode"),
    ],
)
def test_an_error_has_its_status_and_message(tmp_path, call, status, message):
    store = libzarr.open(tmp_path, "w")
    store.create_group("g")
    with pytest.raises(libzarr.ZarrError, match=message) as caught:
        call(store)
    assert caught.value.status == status
    assert isinstance(caught.value, KeyError) == (status == "ZARR_NOT_FOUND")
    again = pickle.loads(pickle.dumps(caught.value))  # as from a worker process
    assert (again.status, str(again)) == (status, str(caught.value))


def test_a_path_is_not_cut_at_a_nul(store):
    store.create_group("a")
    with pytest.raises(ValueError, match="NUL"):
        del store["a\0b"]
    assert "a" in store


def test_options_take_python_values():
    store = libzarr.open("memory://", "w", store_fill_chunks=True, threads=2, cache_bytes="1M")
    array = store.create_array("", shape=1, dtype="i1")
    array[:] = 0
    assert array.grid.stored() == ["c/0"]


@pytest.mark.parametrize("version", [2, 3])
def test_attributes_are_a_mapping(store, version):
    attrs = store.create_array("", shape=1, dtype="i1", format=version).attrs
    attrs["scale"] = np.float32(2)
    attrs.update({"list": np.arange(2), "line\n": None}, big=2**70, nan=math.nan)
    assert math.isnan(attrs.pop("nan"))
    assert store[""].attrs == {"scale": 2.0, "list": [0, 1], "line\n": None, "big": 2**70}
    assert isinstance(attrs["scale"], float)
    assert (len(attrs), "big" in attrs, 1 in attrs, attrs.get("absent", 7)) == (4, True, False, 7)
    with pytest.raises(KeyError):
        del attrs["absent"]
    attrs.replace({"only": "é"})
    assert attrs.asdict() == {"only": "é"}
    attrs.clear()
    assert not attrs


def test_raw_keys_are_a_mapping(store):
    store.raw.update({"a/b": b"\0\1", "a/empty": b"", "c": bytearray(b"x")})
    del store.raw["c"]
    assert dict(store.raw) == {"a/b": b"\0\1", "a/empty": b""}
    assert (store.raw.below("a"), "c" in store.raw) == (["a/b", "a/empty"], False)


def test_an_array_outlives_its_store():
    with libzarr.open("memory://", "w") as store:
        array = store.create_array("a", shape=1, dtype="i1")
    array[0] = 1
    assert array[0] == 1
    with pytest.raises(ValueError, match="closed"):
        store["a"]


def test_nothing_reaches_a_closed_array(store):
    with store.create_array("a", shape=1, dtype="i1") as array:
        attrs, grid, points = array.attrs, array.grid, array.vindex
    array.close()
    for use in (lambda: array[0], attrs.asdict, grid.stored, lambda: points[[0]]):
        with pytest.raises(ValueError, match="closed"):
            use()
    assert repr(array) == "<libzarr.Array 'a'>"


def test_a_handle_is_not_duplicated(store):
    with pytest.raises(TypeError, match="cannot be pickled or copied"):
        copy.deepcopy(store.raw)


@pytest.mark.parametrize("finish", ["flush", "close", "drop"])
def test_a_zip_is_written_by(tmp_path, finish):
    store = libzarr.open(tmp_path / "a.zip", "w")
    store.create_group("g")
    if finish == "drop":
        del store
    else:
        getattr(store, finish)()
    assert list(libzarr.open(tmp_path / "a.zip")) == ["g"]


def test_threads_share_an_array(store):
    array = store.create_array("", shape=(64, 8), dtype="i4", chunks=(16, 8))

    def write_and_read(row):
        array[row] = row
        return array[row, -1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_read, range(64))) == list(range(64))
    assert array[:, 0].tolist() == list(range(64))


def test_closing_waits_for_the_calls_of_other_threads(store):
    array = store.create_array("", shape=4, dtype="i4", chunks=1, fill_value=7)
    closer = threading.Thread(target=array.close)

    def close_meanwhile(_done, _total):
        if closer.ident is None:
            closer.start()
            closer.join(0.05)
        assert closer.is_alive()

    assert array.read(progress=close_meanwhile).tolist() == [7] * 4
    closer.join()
    with pytest.raises(ValueError, match="closed"):
        array[0]


def test_a_call_that_loses_the_race_with_close_is_refused(store):
    array = store.create_array("", shape=1, dtype="i4")

    class ClosesWhenConverted:
        def __array__(self, dtype=None, copy=None):
            array.close()
            return np.ones(1)

    with pytest.raises(ValueError, match="closed"):
        array[:] = ClosesWhenConverted()


def test_a_progress_function_cannot_close_its_array(store):
    array = store.create_array("", shape=1, dtype="i4")
    with pytest.raises(RuntimeError, match="progress"):
        array.read(progress=lambda done, total: array.close())
    assert array[0] == 0


def test_one_dimension_name_needs_no_list(store):
    assert store.create_array("", shape=1, dtype="i4", dimension_names="time").dimension_names == ("time",)


def test_arrays_gives_the_members_that_are_arrays(tmp_path):
    with libzarr.open(tmp_path / "s.zarr", "w") as store:
        assert list(store.arrays()) == []
        for number in range(600):
            store.create_array(f"g/a{number:03}", shape=number, dtype="i2")
        store.create_array("g/a300x/deeper", shape=1, dtype="i2")
        found = [(array.path, array.shape) for array in store.group("g").arrays()]
        assert found == [(f"g/a{number:03}", (number,)) for number in range(600)]


def test_an_option_of_none_is_the_default():
    assert "" not in libzarr.open("memory://", "w", threads=None, profile=None)


@pytest.mark.parametrize("path", ["a/c", "a/c/0"])
def test_a_folder_of_chunks_is_no_node_to_delete(tmp_path, path):
    store = libzarr.open(tmp_path, "w")
    store.create_array("a", shape=(2, 2), dtype="i1", chunks=(1, 1))[...] = 7
    with pytest.raises(libzarr.NotFoundError):
        del store[path]
    assert store["a"][...].tolist() == [[7, 7], [7, 7]]


def test_a_refused_delete_keeps_buffered_writes(tmp_path):
    with libzarr.open(tmp_path / "outside", "w") as outside:
        outside.create_array("a", shape=4, dtype="i1", chunks=4)
    with libzarr.open(tmp_path / "s", "w", write_buffer_bytes="1M") as store:
        store.create_group("")
        (tmp_path / "s/g").symlink_to(tmp_path / "outside")
        array = store["g/a"]
        array[:2] = 9
        with pytest.raises(libzarr.ZarrError, match="symbolic link"):
            del store["g/a"]
    assert libzarr.open(tmp_path / "outside")["a"][:].tolist() == [9, 9, 0, 0]


def test_a_move_takes_pending_changes_into_nested_consolidated_metadata(tmp_path):
    with libzarr.open(tmp_path, "w") as store:
        array = store.create_array("g/h/a", shape=4, dtype="i1")
        store.consolidate("g/h")
        store.flush()
        array.resize((9,))
        store.move("g", "k")
    assert libzarr.open(tmp_path / "k/h", consolidated=True)["a"].shape == (9,)


def test_a_resize_stores_no_shape_that_would_not_open(store):
    array = store.create_array("", shape=10, dtype="i1", chunk_lengths={0: [4, 6]})
    with pytest.raises(libzarr.ZarrError):
        array.resize((2**63 - 1,))
    assert store[""].shape == (10,)
