"""zarrctl tune. Sizes are checked against real stores; speeds only for being there."""

import numpy as np
import pytest
from cli.stores import v3_strings

zarr = pytest.importorskip("zarr", minversion="3", reason="zarr-python 3 is not installed")


def field(shape):
    noise = np.random.default_rng(0).normal(0, 0.01, shape)
    return (280 + np.sin(np.arange(shape[-1]) / 20) + noise).astype("f4")


def chunk_bytes(store):
    return sum(
        path.stat().st_size for path in store.rglob("*") if path.is_file() and path.name != "zarr.json"
    )


def trials(zarrctl, *arguments):
    return zarrctl.strict_json("tune", *arguments, "--json")


def test_copy_takes_each_name_and_gives_the_size_that_was_foretold(zarrctl, store, tmp_path):
    zarr.create_array(store, data=field((4, 32, 64)), chunks=(1, 32, 64))
    rows = trials(zarrctl, store)
    assert len(rows) > 8
    assert [row["bytes"] for row in rows] == sorted(row["bytes"] for row in rows)
    assert sum(row["recommended"] for row in rows) == sum(row["current"] for row in rows) == 1
    for number, row in enumerate(rows):
        zarrctl.text("copy", store, number, "--codec", row["codec"])
        assert row["bytes"] == pytest.approx(
            chunk_bytes(tmp_path / str(number)), 0.01 if row["current"] else 0
        )
        assert row["ratio"] == pytest.approx(4 * 32 * 64 * 4 / row["bytes"])
        assert min(row["write_speed"], row["read_speed"]) > 0


@pytest.mark.parametrize("shards", [None, (16, 32, 64)])
def test_a_sample_stands_for_all_arrays_of_a_group(zarrctl, store, shards):
    group = zarr.create_group(store)
    values = field((32, 32, 64))
    values[:, :16] = 1  # so that sampling only one half of the maps would show
    group.create_array("a", data=values, chunks=(1, 16, 64), shards=shards)
    group.create_array("b", shape=(10**6, 32, 64), chunks=(1, 32, 64), dtype="f4", compressors=None)[:8] = 3
    rows = trials(zarrctl, store, "--sample", "80K", "--codec", "none")
    assert [row.get("codec") for row in rows] == [None, "none"]
    assert rows[0]["bytes"] == pytest.approx(chunk_bytes(store), 0.15)
    assert rows[1]["bytes"] == values.nbytes + 8 * 32 * 64 * 4


def test_a_slow_store_gets_the_smallest_codec_that_loses_nothing(zarrctl, store):
    zarr.create_array(store, data=field((64, 64)), chunks=(64, 64), compressors=None)
    lines = zarrctl.text(
        "tune", store, "--bandwidth", 1, "--codec", "blosc", "--codec", "bitround:7+blosc"
    ).splitlines()
    assert [line.split("/s")[-1].split(maxsplit=2)[-1] for line in lines[1:4]] == [
        "bitround:7+blosc (lossy)",
        "blosc",
        "none (current)",
    ]
    assert lines[-1] == "Recommended: zarrctl copy SRC DST --codec blosc"


@pytest.mark.parametrize(("option", "bound"), [("--absolute-error", 0.1), ("--relative-error", 0.001)])
def test_a_bound_is_tried_as_a_copy_would_keep_it(zarrctl, store, tmp_path, option, bound):
    values = field((64, 64))
    zarr.create_array(store, data=values, chunks=(64, 64), compressors=None)
    arguments = [store, "--bandwidth", 1, "--codec", "zstd", "--codec", "bitround:2+zstd", option, bound]
    lossier, rounded, current = trials(zarrctl, *arguments)
    assert [(row["rounded"], row["recommended"]) for row in (lossier, rounded)] == [(0, 0), (1, 1)]
    assert (current["absolute_error"], current["relative_error"]) == (0, 0)
    advice = zarrctl.text("tune", *arguments).splitlines()[-1]
    assert advice == f"Recommended: zarrctl copy SRC DST --codec zstd {option} {bound}"
    zarrctl.text("copy", store, "copy", *advice.split()[5:])
    errors = abs(zarr.open_array(tmp_path / "copy")[...].astype("f8") - values)
    assert (rounded["absolute_error"], rounded["relative_error"]) == (errors.max(), (errors / values).max())
    assert rounded["bytes"] == chunk_bytes(tmp_path / "copy")


def test_strings_count_by_their_text(zarrctl, store):
    v3_strings(store, ["station"] * 1000)
    smaller, plain = trials(zarrctl, store, "--codec", "zstd")
    assert plain["bytes"] == chunk_bytes(store)
    assert smaller["ratio"] > 50 > 1 > plain["ratio"] > 0.99


def test_what_cannot_be_tried_is_an_error(zarrctl, store):
    array = zarr.create_array(store, shape=(4,), dtype="f4")
    assert "no chunk is stored" in zarrctl.error(1, "tune", store)
    array[...] = 1
    assert "zsdt" in zarrctl.error(1, "tune", store, "--codec", "zsdt")
    assert "levle" in zarrctl.error(2, "tune", store, "--codec", "zstd:levle=3")
