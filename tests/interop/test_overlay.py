"""Where a folder cannot be renamed, what would rename one still works, and a kill loses nothing."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import libzarr
import pytest

USUAL = {"OVERLAY_RENAMES_NEW": "1"}


def write_store(path, values):
    shutil.rmtree(path, ignore_errors=True)
    with libzarr.open(path, "w") as store:
        store.create_array("g/a", shape=2, dtype="i4")[...] = values


def values_at(path, name, mode="r"):
    with libzarr.open(path, mode) as store:
        return store[name][...].tolist() if name in store else None


def is_killed(body, change):
    """Runs body(arm) in a child, which is killed at that change after its call of arm()."""
    if (child := os.fork()) == 0:
        body(lambda: os.putenv("KILL_AT_CHANGE", str(change)))
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status <= 0
    return status < 0


def move_at_each_kill():
    def move(arm):
        arm()
        libzarr.open("s.zarr", "r+").move("g", "h")

    for change in itertools.count():
        write_store("s.zarr", [1, 2])
        was_killed = is_killed(move, change)
        found = [values_at("s.zarr", "g/a"), values_at("s.zarr", "h/a")]
        assert found in ([[1, 2], None], [[1, 2], [1, 2]], [None, [1, 2]]), change
        if not was_killed:
            break
    assert change > 5 and sorted(os.listdir("s.zarr")) == ["h", "zarr.json"]


def commit_at_each_kill():
    def replace(arm):
        with libzarr.open("s.zarr", "w", all_or_nothing=True) as store:
            store.create_array("g/a", shape=2, dtype="i4")[...] = [3, 4]
            arm()
            store.commit()
            os.unsetenv("KILL_AT_CHANGE")

    for change in itertools.count():
        shutil.rmtree(".s.zarr.zarr-pending", ignore_errors=True)
        write_store("s.zarr", [1, 2])
        was_killed = is_killed(replace, change)
        found = [values_at("s.zarr", "g/a", mode) for mode in ("r", "r+", "r")]
        assert found in (3 * [[1, 2]], 3 * [[3, 4]]), change
        if found[0] == [3, 4]:
            break
    assert change > 5 and was_killed
    assert not is_killed(replace, 1000) and os.listdir() == ["s.zarr"]


@pytest.mark.parametrize(
    ("check", "overlay"), [(move_at_each_kill, USUAL), (move_at_each_kill, {}), (commit_at_each_kill, {})]
)
def test_a_node_or_store_is_always_whole_and_never_shows_in_part(programs, tmp_path, overlay, check):
    environment = programs.preloading("overlay", "kill_at_change") | overlay
    environment["PYTHONPATH"] = f"{Path(libzarr.__file__).parents[1]}:{Path(__file__).parents[1]}"
    code = f"from interop import test_overlay; test_overlay.{check.__name__}()"
    command = [sys.executable, "-W", "ignore", "-c", code]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_node_moves_to_another_device(tmp_path):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    write_store(tmp_path, [1, 2])
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other, libzarr.open(tmp_path, "r+") as store:
        shutil.copy(tmp_path / "zarr.json", other)
        (tmp_path / "far").symlink_to(other)
        store.move("g", "far/h")
        assert [values_at(tmp_path, "g/a"), values_at(other, "h/a")] == [None, [1, 2]]


def test_a_copy_that_replaces_can_be_resumed_after_a_kill(programs, tmp_path):
    def copy(environment, *more):
        command = [
            os.environ.get("ZARRCTL", "zarrctl"),
            "copy",
            "new",
            "old",
            "--if-exists",
            "replace",
            *more,
        ]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True).returncode

    write_store(tmp_path / "new", [3, 4])
    for change in itertools.count(step=3):
        write_store(tmp_path / "old", [1, 2])
        status = copy(programs.preloading("overlay", "kill_at_change") | {"KILL_AT_CHANGE": str(change)})
        if status < 0:
            assert copy(programs.preloading("overlay"), "--resume") == 0
        assert values_at(tmp_path / "old", "g/a") == [3, 4]
        if status >= 0:
            break
    assert status == 0
