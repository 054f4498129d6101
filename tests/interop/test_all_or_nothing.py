"""A restart file is replaced whole by its commit, or not at all."""

import os
import random
import signal
import time
from functools import partial

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load

NAMES = ["a", "b", "c"]


def begin(path, value, version=3, mode="w", **options):
    store = libzarr.open(path, mode, all_or_nothing=True, **options)
    variables = {name: {"type": "float64", "dimensions": ["x"], "chunks": [2]} for name in NAMES}
    out = store.create_dataset("", {"format": version, "dimensions": {"x": 4}, "variables": variables})
    for name in NAMES:
        out.write(name, [value] * 4)
    return store, out


def write(path, value, **options):
    store, out = begin(path, value, **options)
    out.commit()
    out.close()
    store.close()


def value_in(path):
    (value,) = np.unique(load(path)[NAMES].to_array().values)
    return value


@pytest.fixture
def path(tmp_path):
    write(tmp_path / "restart.zarr", 1)
    return tmp_path / "restart.zarr"


@in_both_formats
@pytest.mark.parametrize("options", [{}, {"write_buffer_bytes": "1M", "background_bytes": "1M"}])
def test_the_commit_replaces_the_old_store(path, version, options):
    path.chmod(0o750)
    store, out = begin(path, 2, version, **options)
    store.flush()
    assert value_in(path) == 1
    out.commit()
    assert value_in(path) == 2
    out.attrs["later"] = 1
    out.close()
    store.close()
    assert load(path).attrs["later"] == 1
    assert os.listdir(path.parent) == [path.name] and path.stat().st_mode & 0o777 == 0o750


def test_a_close_without_the_commit_says_so(path):
    store, out = begin(path, 2)
    out.close()
    with pytest.raises(libzarr.ZarrError, match="not committed"):
        store.close()
    assert value_in(path) == 1 and os.listdir(path.parent) == [path.name]


def test_only_the_root_or_the_store_commits(tmp_path):
    schema = {"dimensions": {"n": {"grows": True}}, "variables": {"t": {"type": "int8", "dimensions": ["n"]}}}
    with libzarr.open(tmp_path / "new", "w-", all_or_nothing=True) as store:
        with pytest.raises(libzarr.ZarrError, match="nothing was written"):
            store.commit()
        with store.create_dataset("ocean", schema) as ocean:
            ocean.begin_step()
            with pytest.raises(libzarr.ZarrError, match="steps are open"):
                store.commit()
            ocean.commit()
        assert not (tmp_path / "new").exists()
        store.commit()
    assert load(tmp_path / "new", group="ocean").sizes["n"] == 1


def test_what_is_not_zarr_is_never_replaced(tmp_path):
    store, out = begin(tmp_path / "notes", 1)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/thesis").write_text("mine")
    with pytest.raises(libzarr.ZarrError, match="not a Zarr store"):
        out.commit()
    with pytest.raises(libzarr.ZarrError, match="not a Zarr store"):
        begin(tmp_path / "notes", 1)
    out.close()
    with pytest.raises(libzarr.ZarrError, match="not committed"):
        store.close()
    assert (tmp_path / "notes/thesis").read_text() == "mine"


def test_other_modes_and_stores_refuse(path):
    for url, mode, words in [
        (path, "w-", "already exists"),
        (path, "a", "needs mode"),
        (path, "r+", "needs mode"),
        (path.parent / "restart.zip", "w", "needs a folder"),
        ("memory://", "w", "needs a folder"),
    ]:
        with pytest.raises(libzarr.ZarrError, match=words):
            libzarr.open(url, mode, all_or_nothing=True)
    libzarr.open(path, "r", all_or_nothing=True).close()
    assert value_in(path) == 1 and os.listdir(path.parent) == [path.name]


def test_a_store_with_the_longest_name_opens(tmp_path):
    libzarr.open(tmp_path / ("n" * 255), "w").close()


def test_a_newer_run_fences_the_older(path):
    older, out = begin(path, 2)
    write(path, 3)
    older.raw["zarr.json"] = (path / "zarr.json").read_bytes()  # which makes its folder again
    with pytest.raises(libzarr.ZarrError, match="another run"):
        out.commit()
    assert value_in(path) == 3
    out.close()
    with pytest.raises(libzarr.ZarrError):
        older.close()


def test_other_ranks_write_into_the_new_store(path):
    _, out = begin(path, 2)
    with libzarr.open(path, "r+", all_or_nothing=True, assume_exists=True) as rank:
        for name in NAMES:
            rank[name][:] = 3
    assert value_in(path) == 1
    out.commit()
    assert value_in(path) == 3


def run_in_child(body):
    child = os.fork()
    if child == 0:
        try:
            body()
        finally:
            os._exit(1)
    return child


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_between_the_renames_loses_nothing(path):
    os.waitpid(run_in_child(lambda: (begin(path, 2), os._exit(0))), 0)
    (marker,) = (path.parent / ".restart.zarr.zarr-pending").glob("*.open")
    path.rename(marker.with_suffix(".old"))
    with libzarr.open(path) as store:
        assert store["a"][0] == 1 and not path.exists()
    _, out = begin(path, 3)
    assert value_in(path) == 1
    out.commit()
    assert value_in(path) == 3


@pytest.mark.filterwarnings("ignore:.*fork")
def test_kills_at_random_moments(path):
    def model(first, writing):
        for value in range(first, first + 10**6):
            write(path, value)
            os.write(writing, b".")

    last = 1
    for _ in range(25):
        reading, writing = os.pipe()
        began = time.monotonic()
        child = run_in_child(partial(model, int(last) + 1, writing))
        os.close(writing)
        assert os.read(reading, 1)
        time.sleep(random.uniform(0, time.monotonic() - began))
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
        os.close(reading)
        libzarr.open(path, "r+").close()
        assert value_in(path) > last
        last = value_in(path)
    write(path, 0)
    assert os.listdir(path.parent) == [path.name]
