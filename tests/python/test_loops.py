"""Loops over small reads decode little twice, with no option, and still see every write."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import libzarr
import numpy as np
import pytest
from environment import IS_SANITIZED, with_binding

pytestmark = pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="it needs Linux's count of bytes")

VALUES = np.random.default_rng(1).integers(1, 2**31, (48, 128, 256), np.int32)


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def settle():
    time.sleep(0.06)  # Only then does a file's time tell its version from the next.


def write(path, values=VALUES, name="", **settings):
    with libzarr.open(path, "a") as store:
        settings = {"chunks": (16, 64, 64), "codec": "zstd"} | settings
        store.create_array(name, shape=values.shape, dtype=values.dtype, **settings)[...] = values
    settle()


def passes(array, keys, values=VALUES):
    """How many times the array's bytes are read."""
    before = bytes_read()
    for key in keys:
        assert np.array_equal(array[key], values[key])
    return (bytes_read() - before) / values.nbytes


def in_child(task):
    if IS_SANITIZED:
        time.sleep(0.25)  # The thread that reads ahead has ended by then.
    if (child := os.fork()) == 0:
        try:
            signal.alarm(120)
            task()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


forks = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
LOOPS = {
    "steps": range(48),
    "backwards": range(47, -1, -1),
    "pairs": [np.s_[step : step + 2] for step in range(47)],
    "every third": range(0, 48, 3),
    "stations": [(step, y, x) for step in range(48) for y, x in [(3, 200), (100, 7), (64, 64)]],
    "series": [np.s_[:, 5, x] for x in range(256)],
}


@pytest.mark.parametrize("shards", [None, (32, 128, 128)])
def test_a_loop_reads_its_chunks_about_once(tmp_path, shards):
    write(tmp_path, shards=shards)
    for name, keys in LOOPS.items():
        with libzarr.open(tmp_path, threads=2) as store:
            assert passes(store.array(), keys) < 1.5, name
    assert passes(libzarr.open(tmp_path, cache_bytes=0).array(), range(48)) > 15


def test_whole_reads_and_single_parts_keep_nothing(tmp_path):
    write(tmp_path, chunks=(48, 128, 256), codec="blosc")
    array = libzarr.open(tmp_path).array()
    assert passes(array, [3, 20, 45]) < 0.2
    assert passes(array, [..., ..., ...]) > 2.9


@pytest.mark.parametrize("shards", [None, (48, 128, 128)])
def test_chunks_that_do_not_fit_are_kept_in_slices(tmp_path, shards):
    for name in "uv":
        write(tmp_path, name=name, chunks=(48, 64, 64), shards=shards)
    store = libzarr.open(tmp_path, cache_bytes=VALUES.nbytes * 2 // 3)
    u, v = store["u"], store["v"]
    assert sum(passes(array, [step]) for step in range(48) for array in (u, v)) < 2 * 7


def mebibytes_kept(path, stores, steps):
    """The rise of a fresh process's peak, while so many open stores take turns at reading steps."""
    program = f"""
import libzarr, pathlib, re
status = pathlib.Path("/proc/self/status")
def mebibytes(): return int(re.findall(r"VmHWM:\\s*(\\d+)", status.read_text())[0]) >> 10
arrays = [libzarr.open({str(path)!r}, threads=2).array() for _ in range({stores})]
arrays[0][0]
before = mebibytes()
assert all(array[step].all() for step in range({steps}) for array in arrays)
print(mebibytes() - before)"""
    return int(subprocess.check_output([sys.executable, "-c", program], env=with_binding()))


def test_the_default_cache_stays_within_its_bound(tmp_path):
    write(tmp_path, np.ones((160, 512, 512), "i4"), chunks=(80, 64, 64))
    kept = mebibytes_kept(tmp_path, 1, 160)
    assert kept > 30 and (kept < 64 + 8 or IS_SANITIZED)


def test_the_default_caches_of_many_stores_share_a_bound(tmp_path):
    write(tmp_path, np.ones((48, 512, 512), "i4"), chunks=(48, 64, 64))
    kept = mebibytes_kept(tmp_path, 12, 6)
    assert kept > 100 and (kept < 256 + 32 or IS_SANITIZED)


def test_a_deletion_does_not_wait_for_another_thread_s_loop(tmp_path):
    write(tmp_path, name="read", chunks=(1, 128, 256))
    done = threading.Event()
    with libzarr.open(tmp_path, "r+", threads=2) as store, ThreadPoolExecutor(2) as pool:

        def loop():
            array = store["read"]
            while not done.is_set():
                assert all(np.array_equal(array[step], values) for step, values in enumerate(VALUES))

        def delete():
            for _ in range(300):
                store.create_array("scratch", shape=2, dtype="i4").close()
                del store["scratch"]

        reading = pool.submit(loop)
        try:
            pool.submit(delete).result(120)
        finally:
            done.set()
        reading.result()


@forks
@pytest.mark.parametrize("chunks", [(16, 64, 64), (1, 128, 256)])
def test_another_process_s_write_shows_at_once(tmp_path, chunks):
    write(tmp_path, chunks=chunks, codec="shuffle+crc32c")  # Each version has the same size.
    array, expected = libzarr.open(tmp_path, threads=2).array(), VALUES.copy()

    def change(step):
        libzarr.open(tmp_path, "r+").array()[step : step + 3] = expected[step : step + 3]

    for step in range(20):
        if step > 3:
            expected[step : step + 3] = 0 if step % 5 == 0 else -step  # which erases whole chunks
            in_child(lambda step=step: change(step))
        if step % 4 == 0:
            settle()
        assert np.array_equal(array[step], expected[step])


@forks
def test_steps_that_are_appended_in_place_show(tmp_path):
    schema = {
        "dimensions": {"time": {"grows": True}, "y": 128, "x": 256},
        "variables": {
            "time": {"type": "int32", "dimensions": ["time"]},
            "v": {"type": "int32", "dimensions": ["time", "y", "x"]},
        },
    }

    def append(first):
        with libzarr.open(tmp_path, "a") as store, store.open_or_create_dataset("", schema) as dataset:
            for step in range(first, first + 4):
                dataset.begin_step(step)
                dataset.write("v", VALUES[step])
                dataset.commit()

    append(0)
    array = libzarr.open(tmp_path, threads=2).array("v")
    for first in (4, 8):
        settle()
        passes(array, [*range(first), *((first - 1, y) for y in range(9))])
        in_child(lambda first=first: append(first))
        array.refresh()
        passes(array, range(first + 4))


def test_damage_fails_only_the_read_that_wants_it(tmp_path):
    write(tmp_path / "ahead", chunks=(1, 128, 256))
    (tmp_path / "ahead/c/9/0/0").write_bytes(b"junk")
    write(tmp_path / "beside", chunks=(48, 128, 256), codec="blosc")
    with (tmp_path / "beside/c/0/0/0").open("r+b") as file:
        file.seek(-100, os.SEEK_END)
        file.write(b"junk")
    settle()
    for name, sound, damaged in [("ahead", range(9), 9), ("beside", [(0, y) for y in range(128)], 47)]:
        array = libzarr.open(tmp_path / name, threads=2).array()
        passes(array, sound)
        with pytest.raises(libzarr.ZarrError, match="c/"):
            array[damaged]


def test_reading_ahead_needs_a_second_thread(tmp_path):
    write(tmp_path, chunks=(1, 128, 256))
    for threads, least, most in [(1, 4, 4.1), (2, 6, 9)]:
        before, array = bytes_read(), libzarr.open(tmp_path, threads=threads).array()
        passes(array, range(4))
        deadline = time.monotonic() + 60
        while (chunks := (bytes_read() - before) / VALUES[0].nbytes) < least and time.monotonic() < deadline:
            time.sleep(0.01)
        assert least <= chunks < most


@forks
def test_a_loop_may_fork_close_and_write(tmp_path):
    write(tmp_path, chunks=(1, 128, 256))
    expected = VALUES.copy()
    for turn in range(8):
        with libzarr.open(tmp_path, "r+", threads=3) as store, store.array() as array:
            passes(array, range(5), expected)
            array[6 + turn % 3] = expected[6 + turn % 3] = turn + 1
            passes(array, range(5, 10), expected)
            in_child(lambda array=array: passes(array, range(10, 20), expected))
            passes(array, range(10, 20), expected)
