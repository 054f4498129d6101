"""Copying and rechunking."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import libzarr
import numpy as np
import pytest

VALUES = np.random.default_rng(0).normal(280, 10, (6, 3, 4)).astype("float32")


@pytest.fixture
def maps(tmp_path):
    with libzarr.open(tmp_path / "maps.zarr", "w") as store:
        for name in ("t", "other"):
            layout = {"chunks": (1, 3, 4), "dimension_names": ("time", "lat", "lon")}
            store.create_array(name, shape=VALUES.shape, dtype="float32", **layout)[...] = VALUES
    return tmp_path / "maps.zarr"


def test_zarr_python_reads_a_copy_by_name(maps, tmp_path):
    zarr = pytest.importorskip("zarr", minversion="3")
    target = tmp_path / "series.zarr"
    layout = {"chunks": {"time": -1, "lon": 2}, "region": {"time": slice(-4, None), "lat": slice(2)}}
    settings = {"variables": "t", "format": 2, "codec": "zlib:1", "max_memory": 64 << 20, "keep_bits": None}
    assert libzarr.copy(maps, target, dry_run=True, **layout, **settings)
    assert not target.exists()
    assert libzarr.copy(maps, target, **layout, **settings) is None

    group = zarr.open_group(target, mode="r", zarr_format=2)
    assert list(group) == ["t"]
    assert (group["t"].chunks[::2], group["t"].compressors[0].codec_id) == ((4, 2), "zlib")
    np.testing.assert_array_equal(group["t"][...], VALUES[-4:, :2], strict=True)


def test_a_copy_by_position_goes_between_open_stores_and_groups(maps, store):
    with libzarr.open(maps) as source:
        layout = {"chunks": (5, -1, 1), "shards": (5, 3, 2), "region": np.s_[:5, :, 1:3]}
        libzarr.copy(source, store.create_group("g"), source_path="t", target_path="part", **layout)
    part = store["g/part"]
    assert (part.chunks, part.shards) == ((5, 3, 1), (5, 3, 2))
    np.testing.assert_array_equal(part[...], VALUES[:5, :, 1:3])

    with pytest.raises(libzarr.ZarrError) as failure:
        libzarr.copy(maps, store, target_path="g")
    assert failure.value.status == "ZARR_EXISTS"
    libzarr.copy(maps, store, target_path="g", shards={"time": 3}, if_exists="replace")
    libzarr.copy(store["g"], store, target_path="h", keep_shards=False)
    assert (store["g/t"].shards, store["h/t"].shards, list(store["h"])) == ((3, 3, 4), None, ["other", "t"])


def test_raising_cancels_and_the_copy_is_resumed(maps, store):
    with pytest.raises(ZeroDivisionError):
        libzarr.copy(maps, store, chunks={"time": 2}, progress=lambda done, total: 1 / 0)
    assert "" not in store
    left = []
    libzarr.copy(
        maps, store, chunks={"time": 2}, resume=True, progress=lambda done, total: left.append(total - done)
    )
    assert left[-1] == 0
    np.testing.assert_array_equal(store["t"][...], VALUES)


def test_any_thread_may_copy_and_signal_handlers_are_left_as_they_were(maps, store):
    before = signal.getsignal(signal.SIGINT)
    libzarr.copy(maps, store, target_path="a")
    assert signal.getsignal(signal.SIGINT) is before
    with ThreadPoolExecutor() as pool:
        pool.submit(libzarr.copy, maps, store, target_path="b").result()
    np.testing.assert_array_equal(store["b/t"][...], VALUES)


# The signal comes while the library runs, so Python first sees it on entering the next report.
INTERRUPTED = """
import signal, sys, threading, time, libzarr
from pathlib import Path

def interrupt():
    while not Path("series.zarr").exists():
        time.sleep(0.001)
    signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
try:
    libzarr.copy("maps.zarr", "series.zarr", chunks=(1,), codec="none")
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_cancels(tmp_path):
    with libzarr.open(tmp_path / "maps.zarr", "w") as store:
        store.create_array("", shape=300_000, chunks=1000, dtype="int8")[...] = 1  # as many files to come
    environment = os.environ | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    command = [sys.executable, "-c", INTERRUPTED]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")
    assert not (tmp_path / "series.zarr/zarr.json").exists()


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"chunks": {"depth": 1}}, libzarr.ZarrError, "depth.*time"),
        ({"chunks": {"time": 2**64}}, OverflowError, "64 bits"),
        ({"region": {"time": slice(0, 6, 2)}}, ValueError, "without a step"),
        ({"region": (3, slice(None), slice(None))}, ValueError, "slices"),
        ({"variables": []}, ValueError, "empty"),
        ({"max_memry": "1G"}, TypeError, "max_memory"),
        ({"max_memory": 1}, libzarr.ZarrError, "memory"),
        ({"source_options": {"thread": 1}}, libzarr.ZarrError, "threads"),
        ({"target_options": {"thread": 1}}, libzarr.ZarrError, "threads"),
    ],
)
def test_a_mistake_creates_nothing(maps, tmp_path, arguments, error, words):
    with pytest.raises(error, match=words):
        libzarr.copy(maps, tmp_path / "series.zarr", **arguments)
    assert not (tmp_path / "series.zarr").exists()


def test_what_is_no_place_is_refused(maps, store):
    with pytest.raises(TypeError, match="by its store and path"):
        libzarr.copy(libzarr.open(maps)["t"], store)
    with pytest.raises(ValueError, match="for a URL"):
        libzarr.copy(maps, store, target_options={"threads": 1})


def test_the_temporary_store_shrinks_as_the_target_fills(tmp_path):
    values = np.random.default_rng(0).random((64, 256, 256), "float32")
    target, counts = tmp_path / "series.zarr", []

    def count_temporary_chunks(done, total):
        if 0.5 < done / total < 1:
            counts.append(sum(path.is_file() for path in target.glob(".zarr-copy/*/temporary/**/*")))

    with libzarr.open("memory://", "w", threads=1) as source:
        source.create_array("", shape=values.shape, dtype="float32", chunks=(1, -1, -1))[...] = values
        libzarr.copy(source, target, chunks=(-1, 32, 32), max_memory=3 << 20, progress=count_temporary_chunks)
    assert counts[-1] < counts[0] / 2
    np.testing.assert_array_equal(libzarr.open(target).array()[...], values)


@pytest.mark.parametrize("obstacle", ["file", "link", "folder"])
def test_something_in_the_way_of_a_chunk_is_not_copied_as_the_fill_value(tmp_path, obstacle):
    libzarr.open(tmp_path / "a", "w").create_array("", shape=(2, 2), dtype="i1", chunks=(1, 1))[1] = 7
    place = tmp_path / "a/c/0"
    {
        "file": place.touch,
        "link": lambda: place.symlink_to("unmounted"),
        "folder": lambda: (place / "1").mkdir(parents=True),
    }[obstacle]()
    with pytest.raises(libzarr.ZarrError, match="c/0"):
        libzarr.copy(tmp_path / "a", tmp_path / "b")


def test_a_small_region_of_many_chunks_keeps_its_gaps(store):
    array = store.create_array("", shape=1000, chunks=2, dtype="i4", fill_value=-1)
    array[500:502] = [1, 2]
    array[504:508] = [5, 6, 7, 8]
    target = libzarr.open("memory://", "w")
    libzarr.copy(store, target, region=[slice(501, 507)])
    assert target[""][:].tolist() == [2, -1, -1, 5, 6, 7]


def test_a_copied_dataset_gives_later_variables_its_new_layout(store):
    schema = libzarr.Schema({"dimensions": {"x": 20}})
    schema.add_variable("v", "int32", "x", values=range(20))
    store.create_dataset("", schema)
    target = libzarr.open("memory://", "w")
    libzarr.copy(store, target, region={"x": slice(12)}, chunks={"x": 3}, shards={"x": 6})
    later = libzarr.Schema()
    later.add_variable("w", "int32", "x")
    target.dataset().add(later)
    assert (target["w"].shape, target["w"].chunks, target["w"].shards) == ((12,), (3,), (6,))
