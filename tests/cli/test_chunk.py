"""zarrctl chunk."""

import zlib
from pathlib import Path

import numpy as np
import pytest
from cli.stores import put, v2_array, v3_strings
from cli.tool import Tool


@pytest.mark.parametrize("key", ["1.0", "1/0", "c/1/0"])
def test_an_edge_chunk_has_its_full_shape(zarrctl: Tool, store: Path, key: str) -> None:
    v2_array(store, np.arange(12, dtype=">i2").reshape(3, 4), [2, 3])
    expected = np.array([[8, 9, 10], [0, 0, 0]], "<i2")
    assert zarrctl.output("chunk", store, "--key", key, "--format", "raw") == expected.tobytes()
    assert zarrctl.text("chunk", store, "--key", key) == f"{expected}\n"
    np.testing.assert_array_equal(zarrctl.npy("chunk", store, "--key", key), expected, strict=True)


@pytest.mark.parametrize("shape", [(), (40, 50)])
def test_text_matches_cat(zarrctl: Tool, store: Path, shape: tuple[int, ...]) -> None:
    v2_array(store, np.random.default_rng(3).integers(0, 999, shape))
    assert zarrctl.text("chunk", store, "--key", "0.0" if shape else "0") == zarrctl.text("cat", store)


@pytest.mark.parametrize("codec", ["zlib", "scramble"])
def test_encoded_gives_the_stored_bytes_whatever_the_codec(zarrctl: Tool, store: Path, codec: str) -> None:
    v2_array(store, np.zeros(9, "u1"), compressor={"id": codec})
    stored = zlib.compress(b"123456789")
    put(store / "0", stored)
    assert zarrctl.output("chunk", store, "--key", "0", "--encoded") == stored
    assert zarrctl.output("chunk", store, "--key", "0", "--encoded", "--format", "raw") == stored


def test_an_absent_chunk_has_values_but_no_bytes(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.arange(4), [2], fill_value=9)
    (store / "1").unlink()
    assert zarrctl.text("chunk", store, "--key", "1") == "[9 9]\n"
    assert store.name in zarrctl.error(1, "chunk", store, "--key", "1", "--encoded")


def test_a_chunk_of_strings(zarrctl: Tool, store: Path) -> None:
    v3_strings(store, ["a", "bb", "ccc"], chunk=2)
    assert zarrctl.strict_json("chunk", store, "--key", "c/1", "--format", "json") == ["ccc", ""]
    assert zarrctl.text("chunk", store, "--key", "0") == '["a" "bb"]\n'


@pytest.mark.parametrize("key", ["2", "0.0", "x", "../0"])
def test_a_key_outside_the_grid_is_wrong_usage(zarrctl: Tool, store: Path, key: str) -> None:
    v2_array(store, np.arange(4), [2])
    assert key in zarrctl.error(2, "chunk", store, "--key", key)
