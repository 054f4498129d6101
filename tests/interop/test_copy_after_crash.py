"""A machine's crash leaves files empty, cut short or with zeros. Resuming a copy makes them again."""

import json
import shutil

import libzarr
import numpy as np
import pytest

zarr = pytest.importorskip("zarr")
pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")

VALUES = np.random.default_rng(3).random((8, 1024))
DAMAGES = [
    lambda data: b"",
    lambda data: data[: len(data) // 2],
    lambda data: data[:-1],
    lambda data: data[: len(data) // 2].ljust(len(data), b"\0"),
    lambda data: data[:512] + bytes(512) + data[1024:],
]


def interrupted(tmp_path, version=3, **settings):
    """Returns the target, with all its chunks and its journal, and a function that resumes the copy."""
    source, target = tmp_path / "source.zarr", tmp_path / "target.zarr"
    zarr.create_group(source, zarr_format=version).create_array("v", data=VALUES, chunks=(1, 1024))

    def cancel(done, total):
        if done == total:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        libzarr.copy(source, target, progress=cancel, **settings)
    return target, lambda **more: libzarr.copy(source, target, resume=True, **settings | more)


def damage_chunks(folder):
    """Returns a chunk that is left intact."""
    files = sorted(file for file in folder.rglob("[0-9]*") if file.is_file())
    for file, damage in zip(files[: len(DAMAGES)], DAMAGES, strict=True):
        file.write_bytes(damage(file.read_bytes()))
    return files[-1]


def enter_last_stage(target):
    journal = target / ".zarr-copy/journal"
    journal.write_text(json.dumps(json.loads(journal.read_text()) | {"stage": 2}))


def assert_whole(target):
    np.testing.assert_array_equal(zarr.open_group(target, mode="r", use_consolidated=True)["v"][...], VALUES)
    assert not any(target.rglob(".zarr-*"))


@pytest.mark.parametrize(
    "settings", [{}, {"codec": "none"}, {"codec": "blosc"}, {"chunks": (1, 256), "shards": (1, 1024)}]
)
def test_damaged_chunks_are_made_again_and_no_others(tmp_path, settings):
    target, resume = interrupted(tmp_path, **settings)
    intact = damage_chunks(target / "v")
    before = intact.stat()
    resume()
    assert_whole(target)
    assert (intact.stat().st_ino, intact.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("if_exists", ["fail", "skip", "replace"])
@pytest.mark.parametrize("journal", ["whole", "empty", "zeros"])
def test_a_crash_while_the_metadata_is_stored(tmp_path, version, if_exists, journal):
    target, resume = interrupted(tmp_path, version, if_exists=if_exists)
    enter_last_stage(target)
    damage_chunks(target / "v")
    for name in ["zarr.json", "v/zarr.json"] if version == 3 else [".zgroup", ".zmetadata", "v/.zarray"]:
        (target / name).touch()
    if journal != "whole":
        (target / ".zarr-copy/journal").write_bytes(bytes(200 if journal == "zeros" else 0))
    resume()
    assert_whole(target)


def test_a_journal_that_never_reached_the_disk(tmp_path):
    target, resume = interrupted(tmp_path)
    (target / ".zarr-copy/journal").unlink()
    resume(chunks=(2, 1024))
    assert_whole(target)
    assert len(list(target.glob("v/c/*/0"))) == 4


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_crash_during_the_swap(tmp_path, has_moved):
    zarr.create_group(tmp_path / "target.zarr")
    target, resume = interrupted(tmp_path, if_exists="replace")
    [staged] = target.glob(".zarr-copy/*/new/v")
    damage_chunks(staged)
    enter_last_stage(target)
    (target / "zarr.json").unlink()
    if has_moved:
        staged.rename(target / "v")
    resume()
    assert_whole(target)


def test_a_copy_that_adds_to_a_group_mends_only_its_own_nodes(tmp_path):
    zarr.create_group(tmp_path / "target.zarr").create_array("other", data=np.arange(3))
    target, resume = interrupted(tmp_path, if_exists="skip")
    journal = target / ".zarr-copy/journal"
    journal.write_text(json.dumps(json.loads(journal.read_text()) | {"stage": 2, "skipped": [0]}))
    shutil.copy(tmp_path / "source.zarr/v/zarr.json", target / "v")
    damage_chunks(target / "v")
    resume()
    group = zarr.open_group(target, mode="r")
    np.testing.assert_array_equal(group["v"][...], VALUES)
    assert group["other"][...].tolist() == [0, 1, 2]


def test_without_its_journal_a_copy_overwrites_no_other_node(tmp_path):
    zarr.create_group(tmp_path / "target.zarr").create_array("v", data=np.arange(3))
    target, resume = interrupted(tmp_path, if_exists="replace")
    (target / ".zarr-copy/journal").write_bytes(b"")
    with pytest.raises(libzarr.ZarrError, match="journal is damaged"):
        resume(if_exists="fail")
    assert zarr.open_array(target / "v")[...].tolist() == [0, 1, 2]
