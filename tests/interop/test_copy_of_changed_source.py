"""A copy holds the source as it is, or fails. It never mixes an old and a new one."""
# ruff: noqa: F811

import json
import os
import resource
import shutil
import subprocess

import libzarr
import numpy as np
import pytest
from cli.conftest import with_netcdf, zarrctl  # noqa: F401

zarr = pytest.importorskip("zarr")

SETTINGS = {"chunks": (2, 4), "codec": "zstd", "max_memory": "1K"}


def rewrite_in_place(path):
    """The size, the inode and the time of modification stay."""
    file = path / "c/5/0"
    before = file.stat()
    with file.open("r+b") as opened:
        opened.write(np.full(4, 3, "<f4").tobytes())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def swap_byte_order(path):
    (path / "zarr.json").write_text((path / "zarr.json").read_text().replace("little", "big"))


CHANGES = {
    "rewritten": lambda path: zarr.open_array(path, mode="r+").__setitem__(5, 3),
    "in place": rewrite_in_place,
    "erased": lambda path: (path / "c/5/0").unlink(),
    "added": lambda path: zarr.open_array(path, mode="r+").__setitem__(7, 3),
    "moved": lambda path: (path / "c/5").rename(path / "c/7"),
    "metadata": swap_byte_order,
}


def make_source(path):
    values = np.ones((40, 4), "f4")
    values[7] = 0
    zarr.create_array(path, data=values, chunks=(1, 4), compressors=None)
    return path


def cancel(done, total):
    if done == total:
        raise InterruptedError


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_change_before_the_resume(tmp_path, change, is_zipped):
    folder, target = make_source(tmp_path / "a.zarr"), tmp_path / "b.zarr"

    def source():
        if not is_zipped:
            return folder
        libzarr.copy(folder, tmp_path / "a.zip", if_exists="replace")
        return tmp_path / "a.zip"

    with pytest.raises(InterruptedError):
        libzarr.copy(source(), target, progress=cancel, **SETTINGS)
    assert "no chunks to copy" in libzarr.copy(source(), target, resume=True, dry_run=True, **SETTINGS)
    CHANGES[change](folder)
    libzarr.copy(source(), target, resume=True, **SETTINGS)
    np.testing.assert_array_equal(zarr.open_array(target)[...], zarr.open_array(folder)[...])


@pytest.mark.parametrize("change", ["rewritten", "in place", "erased", "added"])
def test_a_change_during_the_copy_leaves_the_old_target(tmp_path, change):
    source, target = make_source(tmp_path / "a.zarr"), tmp_path / "b.zarr"
    zarr.create_array(target, data=np.arange(3))
    pending = [CHANGES[change]]

    def interfere(done, total):
        if done == total and pending:
            pending.pop()(source)

    with pytest.raises(libzarr.ZarrError, match="changed while it was being copied"):
        libzarr.copy(source, target, if_exists="replace", progress=interfere, **SETTINGS)
    assert zarr.open_array(target)[...].tolist() == [0, 1, 2]


@pytest.mark.parametrize("appends", [True, False])
def test_only_an_append_excuses_a_change_of_the_last_chunk(tmp_path, appends):
    array = zarr.create_array(tmp_path / "a.zarr", data=np.arange(1, 4), chunks=(2,))

    def interfere(done, total):
        if done == total:
            array.append(np.array([4])) if appends else array.__setitem__(2, 9)

    if appends:
        libzarr.copy(tmp_path / "a.zarr", tmp_path / "b.zarr", progress=interfere)
        assert zarr.open_array(tmp_path / "b.zarr")[...].tolist() == [1, 2, 3]
    else:
        with pytest.raises(libzarr.ZarrError, match="changed while"):
            libzarr.copy(tmp_path / "a.zarr", tmp_path / "b.zarr", progress=interfere)


@pytest.mark.parametrize("value", [1, 2])
def test_a_small_variable_may_be_written_again_with_the_same_values(tmp_path, value):
    array = zarr.create_group(tmp_path / "a.zarr").create_array("x", data=np.ones(4), chunks=(2,))

    def copy():
        libzarr.copy(
            tmp_path / "a.zarr", tmp_path / "b.zarr", progress=lambda *_: array.__setitem__(0, value)
        )

    if value == 1:
        copy()
        assert zarr.open_array(tmp_path / "b.zarr/x")[...].tolist() == [1] * 4
    else:
        with pytest.raises(libzarr.ZarrError, match="changed while"):
            copy()


def test_a_change_after_the_copy_has_reached_its_metadata(tmp_path):
    source, target = make_source(tmp_path / "a.zarr"), tmp_path / "b.zarr"
    with pytest.raises(InterruptedError):
        libzarr.copy(source, target, progress=cancel)
    journal = target / ".zarr-copy/journal"
    journal.write_text(json.dumps(json.loads(journal.read_text()) | {"stage": 2}))
    CHANGES["moved"](source)
    with pytest.raises(libzarr.ZarrError, match="may have changed"):
        libzarr.copy(source, target, resume=True)
    libzarr.copy(source, target, resume=True, if_exists="replace")
    np.testing.assert_array_equal(zarr.open_array(target)[...], zarr.open_array(source)[...])


def test_the_temporary_store_of_a_killed_run_does_not_outlive_a_change(tmp_path):
    source, target, killed = tmp_path / "a.zarr", tmp_path / "b.zarr", tmp_path / "killed.zarr"
    array = zarr.create_array(source, data=np.ones((64, 64), "f4"), chunks=(1, 64), compressors=None)
    settings = {"chunks": (64, 1), "max_memory": "4K", "resume": True, "target_options": {"threads": 1}}

    def kill_past(share):
        """Leaves the target as it was at that moment."""

        def progress(done, total):
            if done > share * total:
                shutil.copytree(target, killed)
                raise InterruptedError

        with pytest.raises(InterruptedError):
            libzarr.copy(source, target, progress=progress, **settings)
        shutil.rmtree(target)
        killed.rename(target)
        assert any(target.glob(".zarr-copy/*/temporary/*/*"))

    kill_past(0.4)
    array[...] = 2
    kill_past(0.05)
    libzarr.copy(source, target, **settings)
    np.testing.assert_array_equal(zarr.open_array(target)[...], 2)


def test_a_journal_without_versions_vouches_for_no_chunk(tmp_path):
    source, target = make_source(tmp_path / "a.zarr"), tmp_path / "b.zarr"
    with pytest.raises(InterruptedError):
        libzarr.copy(source, target, progress=cancel)
    journal = json.loads((target / ".zarr-copy/journal").read_text())
    del journal["versions"]
    (target / ".zarr-copy/journal").write_text(json.dumps(journal))
    CHANGES["moved"](source)
    libzarr.copy(source, target, resume=True)
    np.testing.assert_array_equal(zarr.open_array(target)[...], zarr.open_array(source)[...])


@pytest.mark.parametrize("changes", [False, True])
def test_a_netcdf_file(zarrctl, with_netcdf, tmp_path, changes):
    netcdf4 = pytest.importorskip("netCDF4")
    with netcdf4.Dataset(tmp_path / "a.nc", "w") as file:
        file.createDimension("x", 9)
        file.createDimension("y", 4096)
        file.createVariable("a", "f4", ["x"], chunksizes=[1])[:] = 1
        file.createVariable("z", "f4", ["y"])[:] = 1
    line = ["copy", "a.nc", "b.zarr", "--codec=none"]
    stopped = subprocess.run(
        [zarrctl.program, *line],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert stopped.returncode != 0
    assert any((tmp_path / "b.zarr/a").iterdir())
    if changes:
        with netcdf4.Dataset(tmp_path / "a.nc", "a") as file:
            file["a"][1] = 2
    assert ("made again" in zarrctl.text(*line, "--resume", "--dry-run")) == changes
    zarrctl.output(*line, "--resume")
    assert zarr.open_array(tmp_path / "b.zarr/a")[1] == (2 if changes else 1)
