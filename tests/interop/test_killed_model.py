"""A model that is killed leaves whole steps, loses no committed one, and can be resumed."""

import json
import random
import shutil
import signal

import libzarr
import pytest
from interop.model import SETUPS, assert_output, expected_output
from interop.strict_xarray import load_tree
from interop.values import assert_same

STEPS, RESTART, LAST = 6, 1, 7  # the restart lies inside a chunk and a shard
FIRST_RUN = {"run": 1, "steps": STEPS}
SECOND_RUN = {"run": 2, "steps": LAST}
FIRST_OUTPUT = [1] * STEPS
SECOND_OUTPUT = [1] * RESTART + [2] * (LAST - RESTART)

# Five kills for each of the 20 setups.
KILLS = [("creation", 0), ("steps", 0), ("steps", 1), ("truncation", 0), ("steps after a restart", 0)]


class Unbroken:
    """Both runs without a kill, which tell when each phase changes the store."""

    def __init__(self, programs, folder, setup):
        self.after_first = folder / "first.zarr"
        self.after_second = folder / "second.zarr"
        first = programs.run(self.after_first, setup, **FIRST_RUN)
        assert (first.status, first.errors) == (0, "")
        shutil.copytree(self.after_first, self.after_second)
        second = programs.run(self.after_second, setup, **SECOND_RUN, restart=RESTART)
        assert (second.status, second.errors) == (0, "")
        assert_output(load_tree(self.after_first), FIRST_OUTPUT)
        assert_output(load_tree(self.after_second), SECOND_OUTPUT)
        self.changes = {
            "creation": range(first.changes_before("stepping")),
            "steps": range(first.changes_before("stepping"), first.lines.count("change")),
            "truncation": range(second.changes_before("truncating"), second.changes_before("stepping")),
            "steps after a restart": range(second.changes_before("stepping"), second.lines.count("change")),
        }


@pytest.fixture(scope="module", params=SETUPS, ids=str)
def setup(request):
    return request.param


@pytest.fixture(scope="module")
def unbroken(programs, tmp_path_factory, setup):
    return Unbroken(programs, tmp_path_factory.mktemp("unbroken"), setup)


def consolidated(path):
    """The consolidated metadata, if there is any. A resumed creation adds variables, and so a revision."""
    if (path / ".zmetadata").exists():
        return json.loads(
            (path / ".zmetadata").read_text(),
            object_hook=lambda fields: {name: fields[name] for name in fields if name != "revision"},
        )
    if (path / "zarr.json").exists():
        return json.loads((path / "zarr.json").read_text()).get("consolidated_metadata")
    return None


def has_root(path):
    return (path / ".zgroup").exists() or (path / "zarr.json").exists()


def assert_whole_steps(path, runs, at_least, at_most):
    """For xarray, and for libzarr, which may be ahead of the consolidated metadata."""
    tree = load_tree(path)
    shown = tree.sizes["time"]
    assert_output(tree, runs[:shown])
    with libzarr.open(path) as store, store.dataset() as dataset:
        assert at_least <= shown <= dataset.steps <= at_most
        for name, values in expected_output(runs[: dataset.steps]).items():
            assert_same(dataset.read(name), values, name)


def stored_values(path):
    with libzarr.open(path) as store:
        nodes = {name: store[name] for name in store.group().walk()}
        return {name: node[...].tobytes() for name, node in nodes.items() if isinstance(node, libzarr.Array)}


@pytest.mark.parametrize(("phase", "attempt"), KILLS)
def test_a_kill_loses_nothing(programs, tmp_path, setup, unbroken, phase, attempt):
    path = tmp_path / "run.zarr"
    is_restarted = phase in ("truncation", "steps after a restart")
    arguments, output = (SECOND_RUN, SECOND_OUTPUT) if is_restarted else (FIRST_RUN, FIRST_OUTPUT)
    moment = random.Random(f"{setup} {phase} {attempt}").choice(unbroken.changes[phase])

    # A background that falls behind makes fewer commits, and so may end before that moment.
    for kill_at in range(moment, -1, -4) if setup.background else [moment]:
        shutil.rmtree(path, ignore_errors=True)
        if is_restarted:
            shutil.copytree(unbroken.after_first, path)
        killed = programs.run(
            path, setup, **arguments, restart=RESTART if is_restarted else None, kill_at=kill_at
        )
        if killed.status != 0:
            break
    assert (killed.status, killed.errors) == (-signal.SIGKILL, "")
    safe = killed.last("stepping", "safe")
    assert (safe is None) == (phase in ("creation", "truncation")), "the kill missed its phase"

    if phase == "truncation":
        assert_whole_steps(path, FIRST_OUTPUT, RESTART, STEPS)
    elif phase != "creation":
        assert_whole_steps(path, output, safe, killed.last("stepping", "committing"))
    elif has_root(path) and any(node.variables for node in load_tree(path).subtree):
        assert_whole_steps(path, output, 0, 0)  # a new dataset shows all at once, or not at all

    resumed = programs.run(path, setup, **arguments, restart=RESTART if phase == "truncation" else None)
    assert (resumed.status, resumed.errors) == (0, "")
    assert resumed.last("stepping") >= (safe or 0)
    reference = unbroken.after_second if is_restarted else unbroken.after_first
    assert stored_values(path) == stored_values(reference)
    assert consolidated(path) == consolidated(reference)
    assert_no_stray_files(path)


def assert_no_stray_files(path):
    """zarr-python warns of any name in a group's folder that is no node, once it has to list that."""
    for folder in (path, path / "ocean"):
        files = {entry.name for entry in folder.iterdir() if not entry.is_dir()}
        assert files <= {"zarr.json", ".zgroup", ".zattrs", ".zmetadata"}, folder


def test_a_run_with_no_step_left_removes_what_its_last_commit_left(programs, tmp_path, setup, unbroken):
    path = shutil.copytree(unbroken.after_first, tmp_path / "run.zarr")
    (path / ".zarr-tmp-1-2").write_text("{")
    resumed = programs.run(path, setup, **FIRST_RUN)
    assert (resumed.status, resumed.errors) == (0, "")
    assert_no_stray_files(path)
