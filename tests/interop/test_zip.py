"""Zip archives, against Python's zipfile and the peers."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import libzarr
import numpy as np
import pytest
from interop import ours
from interop.specs import Spec, blosc, sharding
from interop.values import assert_same, smooth_values

SPECS = {
    "v2": Spec(2, codecs=(blosc("lz4", 1),), fill=0),
    "v3": Spec(3),
    "shards": Spec(3, codecs=(sharding((3, 2, 2), ("zstd", {"level": 1})),)),
}
VALUES = smooth_values("float32", Spec(3).shape)
PAST_ZIP32 = 66_000  # entries

each_spec = pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)


def checked_names(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        names = archive.namelist()
    assert len(set(names)) == len(names)
    return names


@each_spec
def test_the_peers_read_our_archive_after_an_update(tmp_path, zarr, tensorstore, spec):
    path = tmp_path / "a.zip"
    expected = VALUES.copy()
    with libzarr.open(path, "w") as store:
        ours.create(store, spec)[...] = VALUES
    names = checked_names(path)
    with libzarr.open(path, "r+") as store:
        store.array()[:7, :4] = expected[:7, :4] = 0
    assert set(checked_names(path)) < set(names)
    with zarr.storage.ZipStore(path, mode="r") as store:
        assert_same(zarr.open_array(store, mode="r")[...], expected)
    assert_same(tensorstore.read(str(path), spec), expected)


@each_spec
@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_the_last_of_duplicate_entries_is_read_and_kept(tmp_path, zarr, zarr3, spec, compression):
    path = tmp_path / "a.zip"
    expected = VALUES.copy()
    with zarr.storage.ZipStore(path, mode="w", compression=compression) as store:
        array = zarr3.create(store, spec)
        array[...] = VALUES + 1
        array[...] = VALUES
    with libzarr.open(path, "r+") as store:
        assert_same(store.array()[2:9, 3], expected[2:9, 3])
        store.array()[0, 0] = expected[0, 0] = 7
    assert_same(libzarr.open(path).array()[...], expected)
    with zarr.storage.ZipStore(path, mode="r") as store:
        assert_same(zarr.open_array(store, mode="r")[...], expected)


def test_we_write_more_entries_than_a_plain_zip_counts(tmp_path):
    values = np.arange(1, PAST_ZIP32 + 1, dtype="<i4")
    with libzarr.open(tmp_path / "a.zip", "w") as store:
        store.create_array("", shape=PAST_ZIP32, dtype="i4", chunks=1, codec="none")[...] = values
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert len(archive.namelist()) == PAST_ZIP32 + 1
        assert b"".join(archive.read(f"c/{i}") for i in range(PAST_ZIP32)) == values.tobytes()


def test_we_read_more_entries_than_a_plain_zip_counts(tmp_path):
    values = np.arange(PAST_ZIP32, dtype="<i4")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("zarr.json", json.dumps(Spec(3, "int32", (), (PAST_ZIP32,), (1,)).document()))
        for i, value in enumerate(values):
            archive.writestr(f"c/{i}", value.tobytes())
    assert_same(libzarr.open(tmp_path / "a.zip").array()[...], values)


def test_an_exit_without_a_close_stores_what_was_written(tmp_path, zarr):
    code = """
import ctypes, libzarr
store = libzarr.open("a.zip", "w")
array = store.create_array("a", shape=2, dtype="i4")
array[...] = [1, 2]
ctypes.CDLL(None).exit(0)  # as Fortran's stop, with no finalisers
"""
    environment = os.environ | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    with zarr.storage.ZipStore(tmp_path / "a.zip") as store:
        assert zarr.open_array(store, path="a", mode="r")[...].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("mode", "code", "names", "aside"),
    [
        ("w", "pass", ["old"], 0),
        ("w", "store.create_group('new')", ["old"], 1),
        ("w", "store.create_group('a'); store.flush(); store.create_group('new')", ["a", "new"], 0),
        ("a", "store.create_group('new')", ["new", "old"], 0),
    ],
)
def test_an_exit_never_costs_the_old_store(tmp_path, mode, code, names, aside):
    with libzarr.open(tmp_path / "a.zip", "w") as store:
        store.create_group("old")
    code = (
        f"import ctypes, libzarr; store = libzarr.open('a.zip', {mode!r}); {code}; ctypes.CDLL(None).exit(1)"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment).returncode == 1
    assert sorted(libzarr.open(tmp_path / "a.zip")) == names
    assert [list(libzarr.open(path)) for path in tmp_path.glob("a.zip.*.zip")] == [["new"]] * aside


def test_no_change_drops_an_entry_that_is_no_key(tmp_path):
    path = tmp_path / "mine.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("../paper/thesis.tex", "mine")
    before = path.read_bytes()
    with libzarr.open("memory://", "w") as source, pytest.raises(libzarr.ZarrError, match="thesis"):
        source.create_group("g")
        libzarr.copy(source, path)
    with libzarr.open(path, "a") as store, pytest.raises(libzarr.ZarrError, match="thesis"):
        store.create_group("")
    assert path.read_bytes() == before
