"""zarrctl tree, attrs and consolidate."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from cli.stores import put, v2_array, v2_group, v3_group, v3_metadata, zipped
from cli.tool import Tool


@pytest.fixture
def ocean(store: Path) -> Path:
    v2_group(store)
    v2_group(store / "deep")
    v2_array(store / "deep/salt", np.ones((20, 30), "f4"))
    put(store / "deep/salt/.zattrs", {"_ARRAY_DIMENSIONS": ["y", "x"]})
    v2_array(store / "time", np.arange(3).astype("M8[s]"))
    put(store / ".DS_Store", b"litter")
    return store


def test_tree_shows_shapes_types_and_sizes(zarrctl: Tool, ocean: Path) -> None:
    assert zarrctl.text("tree", ocean.name).splitlines() == [
        "test.zarr/",
        "├── deep/",
        "│   └── salt  (y: 20, x: 30)  float32        2.3 KiB, 2.3 KiB stored",
        "└── time      (3)             datetime64[s]  24 B, 24 B stored",
    ]


@pytest.mark.parametrize(
    ("node", "paths"), [("", "deep deep/salt time"), ("/deep/", "deep/salt"), ("time", "")]
)
def test_paths_are_from_the_root(zarrctl: Tool, ocean: Path, node: str, paths: str) -> None:
    assert zarrctl.text("tree", ocean, node, "--paths").splitlines() == paths.split()
    assert zarrctl.text("tree", zipped(ocean), node, "--paths").splitlines() == paths.split()


def test_unreadable_members_do_not_hide_the_others(zarrctl: Tool, ocean: Path) -> None:
    put(ocean / "broken/.zarray", b'{"shape": [')
    v2_array(ocean / "deep/odd", np.arange(3), dtype="<f16")
    done = zarrctl.run("tree", ocean.name)
    lines = done.stdout.decode().splitlines()
    assert done.returncode == 1
    assert ["unreadable" in line for line in lines] == [False, True, False, True, False, False]
    assert "float32" in lines[4]
    assert b"broken/.zarray" in done.stderr
    assert b"f16" in done.stderr
    assert zarrctl.text("tree", ocean, "--paths").split() == [
        "broken",
        "deep",
        "deep/odd",
        "deep/salt",
        "time",
    ]
    info = zarrctl.run("info", ocean, "--json")
    assert (info.returncode, json.loads(info.stdout)["unreadable"]) == (1, 2)


def test_attrs_keep_every_value(zarrctl: Tool, store: Path) -> None:
    attributes = {"big": 2**80, "inf": float("inf"), 'a\\",': [{"b": "} : ,"}, {}, []], "海": None, "c": 2.0}
    v3_group(store, attributes=attributes)
    v3_metadata(store / "a", "int8", [1], [1], attributes=attributes)
    for node in ["", "a"]:
        text = zarrctl.text("attrs", store, node)
        assert repr(json.loads(text)) == repr(attributes)
        assert "海" in text
        assert len(text.splitlines()) == len(attributes) + 2


def test_no_attrs_are_an_empty_object(zarrctl: Tool, ocean: Path) -> None:
    assert zarrctl.text("attrs", ocean) == "{}\n"


def test_consolidate_v2_in_a_folder_and_a_zip(zarrctl: Tool, ocean: Path) -> None:
    archive = zipped(ocean)
    assert zarrctl.output("consolidate", ocean) == zarrctl.output("consolidate", archive) == b""
    expected = {".zgroup", "deep/.zgroup", "deep/salt/.zarray", "deep/salt/.zattrs", "time/.zarray"}
    assert set(json.loads((ocean / ".zmetadata").read_bytes())["metadata"]) >= expected
    with zipfile.ZipFile(archive) as files:
        assert set(json.loads(files.read(".zmetadata"))["metadata"]) >= expected


def test_consolidate_v3(zarrctl: Tool, store: Path) -> None:
    v3_group(store, attributes={"kept": True})
    v3_metadata(store / "a", "int8", [5], [1])
    zarrctl.output("consolidate", store)
    document = json.loads((store / "zarr.json").read_bytes())
    assert document["attributes"] == {"kept": True}
    assert document["consolidated_metadata"]["metadata"]["a"]["shape"] == [5]


def test_consolidate_refuses_an_array(zarrctl: Tool, ocean: Path) -> None:
    assert "array" in zarrctl.error(1, "consolidate", ocean, "time")
