"""zarrctl info."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from cli.stores import LITTLE, put, v2_array, v2_group, v3_metadata, v3_strings
from cli.tool import Tool


def facts(text: str) -> dict[str, str]:
    return dict(re.findall(r"(.+?)  +(.*)", text))


def test_an_array_in_both_forms(zarrctl: Tool, store: Path) -> None:
    names = ["y", None]
    v3_metadata(
        store, "float32", [40, 30], [20, 30], fill_value="NaN", dimension_names=names, attributes={"a": 1}
    )
    put(store / "c/1/0", bytes(2400))
    assert zarrctl.strict_json("info", store, "--json") == {
        "node_type": "array",
        "zarr_format": 3,
        "data_type": "float32",
        "shape": [40, 30],
        "dimension_names": names,
        "chunks": [20, 30],
        "shards": None,
        "codec": "none",
        "fill_value": "NaN",
        "chunk_count": 2,
        "stored_chunks": 1,
        "memory_bytes": 4800,
        "stored_bytes": 2400,
        "compression_ratio": 1.0,
        "attributes": {"a": 1},
    }
    assert facts(zarrctl.text("info", store)) == {
        "Node": "array",
        "Zarr format": "3",
        "Type": "float32",
        "Shape": "(40, 30)",
        "Dimensions": "(y, -)",
        "Chunks": "(20, 30)",
        "Codec": "none",
        "Fill value": "nan",
        "Chunks in all": "2",
        "Chunks stored": "1",
        "Bytes in memory": "4800 (4.7 KiB)",
        "Bytes stored": "2400 (2.3 KiB)",
        "Compression ratio": "1.00",
        "Attributes": "a",
    }


def test_the_ratio_counts_neither_absent_chunks_nor_padding(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.zeros(0, "u1"), [1000], shape=[99_400], compressor={"id": "zlib", "level": 1})
    chunk = zlib.compress(bytes(1000))
    put(store / "0", chunk)
    put(store / "99", chunk)
    assert zarrctl.strict_json("info", store, "--json")["compression_ratio"] == 1400 / (2 * len(chunk))


def test_the_ratio_of_a_shard_counts_only_its_stored_chunks(zarrctl: Tool, store: Path) -> None:
    settings = {"chunk_shape": [1000], "codecs": [LITTLE], "index_codecs": [LITTLE]}
    v3_metadata(
        store, "uint8", [8000], [4000], codecs=[{"name": "sharding_indexed", "configuration": settings}]
    )
    put(store / "c/0", bytes(1000) + struct.pack("<QQ", 0, 1000) + b"\xff" * 48)
    info = zarrctl.strict_json("info", store, "--json")
    assert (info["chunks"], info["shards"], info["compression_ratio"]) == ([1000], [4000], 1000 / 1064)
    assert facts(zarrctl.text("info", store))["Shards stored"] == "1"


def test_what_is_not_known_is_null(zarrctl: Tool, store: Path) -> None:
    v3_strings(store / "strings", ["a"])
    v3_metadata(store / "unwritten", "int8", [4], [2])
    strings = zarrctl.strict_json("info", store, "strings", "--json")
    assert (strings["memory_bytes"], strings["compression_ratio"], strings["fill_value"]) == (None, None, "")
    assert zarrctl.strict_json("info", store, "unwritten", "--json")["compression_ratio"] is None


@pytest.mark.parametrize("values", [np.array(1.5), np.zeros((0, 3)), np.zeros(2, [("a", "i1"), ("b", "S2")])])
def test_unusual_arrays_are_described(zarrctl: Tool, store: Path, values: np.ndarray) -> None:
    v2_array(store, values)
    info = zarrctl.strict_json("info", store, "--json")
    assert (tuple(info["shape"]), info["memory_bytes"], info["fill_value"]) == (
        values.shape,
        values.nbytes,
        None,
    )


def test_an_unknown_codec_is_named(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.arange(3), compressor={"id": "scramble"})
    assert "scramble" in facts(zarrctl.text("info", store))["Codec"]


def test_chunks_of_differing_lengths(zarrctl: Tool, store: Path) -> None:
    grid = {"name": "rectilinear", "configuration": {"kind": "inline", "chunk_shapes": [[1, 3], 2]}}
    v3_metadata(store, "int8", [4, 2], [], chunk_grid=grid)
    assert facts(zarrctl.text("info", store))["Chunks"] == "(varying, 2)"


def test_a_group_sums_all_below_it(zarrctl: Tool, store: Path) -> None:
    v2_group(store)
    v2_group(store / "g")
    v2_array(store / "a", np.ones(3, "i2"), [2])
    v2_array(store / "g/b", np.ones(5, "i1"))
    assert zarrctl.strict_json("info", store, "--json") == {
        "node_type": "group",
        "zarr_format": 2,
        "members": ["a", "g"],
        "arrays": 2,
        "groups": 1,
        "unreadable": 0,
        "memory_bytes": 11,
        "stored_bytes": 13,
        "attributes": {},
    }
    assert facts(zarrctl.text("info", store))["Members"] == "a, g"
