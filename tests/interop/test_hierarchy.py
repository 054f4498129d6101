"""Groups, attributes, dimension names and consolidated metadata, in folders and in zip archives."""

import json
import math

import libzarr
import numpy as np
import pytest
from interop.specs import Spec
from interop.values import assert_same

ATTRS = {
    "text": 'é 雪 🌍 "quoted" \\ \n \0',
    "numbers": [0, -1, 2.0, 0.1, 1e-300, 2**64 - 1, -(2**63), 10**30],
    "special": [math.nan, math.inf, -math.inf],
    "nested": {"empty": {}, "none": None, "list": [[], [True, False]]},
    "": "an empty key",
}
ARRAYS = {"top": np.arange(10), "a/b/deep": np.linspace(0, 1, 6), "a/é name": np.arange(5, dtype="u1")}
NODES = ["a", "a/b", "a/b/deep", "a/é name", "top"]

both_formats = pytest.mark.parametrize("version", [2, 3])
both_stores = pytest.mark.parametrize("name", ["tree.zarr", "tree.zip"])


def spelled(attrs):
    """As text, so that NaN equals NaN and 2.0 differs from 2."""
    return json.dumps(dict(attrs), sort_keys=True)


def write_tree(path, version):
    with libzarr.open(path, "w") as store:
        store.create_group(format=version, attrs=ATTRS)
        for name, values in ARRAYS.items():
            store.create_array(name, shape=values.shape, dtype=values.dtype, chunks=4, attrs=ATTRS)[:] = (
                values
            )
        store.consolidate()


def check_tree(path, consolidated):
    with libzarr.open(path, consolidated=consolidated) as store:
        assert store.group().walk() == NODES
        assert spelled(store.group().attrs) == spelled(ATTRS)
        for name, values in ARRAYS.items():
            assert_same(store[name][...], values)
            assert spelled(store[name].attrs) == spelled(ATTRS)


def peer_store(zarr, path, mode):
    return zarr.storage.ZipStore(path, mode=mode) if path.suffix == ".zip" else zarr.storage.LocalStore(path)


@both_formats
@both_stores
@pytest.mark.parametrize("consolidated", [False, True])
def test_zarr_python_reads_our_tree(tmp_path, zarr, version, name, consolidated):
    write_tree(tmp_path / name, version)
    with peer_store(zarr, tmp_path / name, "r") as store:
        root = zarr.open_group(store, mode="r", use_consolidated=consolidated)
        assert root.metadata.zarr_format == version
        assert sorted(path for path, _ in root.members(max_depth=None)) == NODES
        assert spelled(root.attrs) == spelled(ATTRS)
        for path, values in ARRAYS.items():
            assert_same(root[path][...], values)
            assert spelled(root[path].attrs) == spelled(ATTRS)


@both_formats
@both_stores
@pytest.mark.parametrize("consolidated", [False, True])
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_we_read_the_tree_of_zarr_python(tmp_path, zarr, version, name, consolidated):
    with peer_store(zarr, tmp_path / name, "w") as store:
        root = zarr.create_group(store, zarr_format=version)
        root.attrs.update(ATTRS)  # in a zip, a second entry of the same name
        for path, values in ARRAYS.items():
            root.create_array(path, data=values, chunks=(4,), attributes=ATTRS)
        zarr.consolidate_metadata(store)
    check_tree(tmp_path / name, consolidated)


@both_stores
def test_zarr_2_reads_our_tree(tmp_path, zarr2, name):
    write_tree(tmp_path / name, 2)
    nodes = zarr2.read_tree(str(tmp_path / name))
    assert sorted(nodes) == ["", *NODES]
    assert spelled(nodes[""][0]) == spelled(ATTRS)
    for path, values in ARRAYS.items():
        assert spelled(nodes[path][0]) == spelled(ATTRS)
        assert_same(nodes[path][1], values)


@both_stores
@pytest.mark.parametrize("consolidated", [False, True])
def test_we_read_the_tree_of_zarr_2(tmp_path, zarr2, name, consolidated):
    zarr2.write_tree(str(tmp_path / name), ATTRS, ARRAYS)
    check_tree(tmp_path / name, consolidated)


@both_formats
@pytest.mark.parametrize("author", ["libzarr", "zarr-python"])
def test_every_consolidated_copy_is_kept_fresh(tmp_path, zarr, version, author):
    write_tree(tmp_path, version)
    for group in ("a", ""):
        if author == "libzarr":
            libzarr.open(tmp_path, "r+").consolidate(group)
        else:
            zarr.consolidate_metadata(tmp_path / group)
    with libzarr.open(tmp_path, "r+") as store:
        store["a/b/deep"].append([2.0])
        store["a/b"].attrs["new"] = 1
        store.group().attrs["title"] = "changed"
        store.create_array("a/c/added", shape=3, dtype="i2", fill_value=5)
        store.move("top", "a/moved")
        del store["a/é name"]
    root = zarr.open_group(tmp_path, mode="r", use_consolidated=True)
    assert list(root) == ["a"]
    assert root.attrs["title"] == "changed"
    for group in (root["a"], zarr.open_group(tmp_path / "a", mode="r", use_consolidated=True)):
        assert sorted(dict(group.members(max_depth=None))) == ["b", "b/deep", "c", "c/added", "moved"]
        assert group["b/deep"].shape == (7,)
        assert dict(group["b"].attrs) == {"new": 1}
        assert group["c/added"][...].tolist() == [5, 5, 5]
        assert_same(group["moved"][...], ARRAYS["top"])


@both_formats
def test_nodes_come_from_the_consolidated_metadata_when_asked(tmp_path, zarr, version):
    zarr.create_group(tmp_path, zarr_format=version).create_array("x", shape=(3,), dtype="i4")
    zarr.consolidate_metadata(tmp_path)
    zarr.open_array(tmp_path / "x", mode="r+").resize((5,))
    assert libzarr.open(tmp_path, consolidated=True)["x"].shape == (3,)
    assert libzarr.open(tmp_path)["x"].shape == (5,)


def test_dimension_names_of_format_3(tmp_path, zarr, tensorstore):
    names = ("time", None, "é")
    libzarr.open(tmp_path / "ours", "w").create_array("", shape=(1, 2, 3), dtype="i1", dimension_names=names)
    assert zarr.open_array(tmp_path / "ours").metadata.dimension_names == names
    assert tensorstore.read_labels(str(tmp_path / "ours"), Spec(3)) == ("time", "", "é")
    zarr.create_array(tmp_path / "theirs", shape=(1, 2, 3), dtype="i1", dimension_names=names)
    assert libzarr.open(tmp_path / "theirs").array().dimension_names == names
