"""A model needs no file locks, which cluster file systems often lack."""

import os
import subprocess
import sys
from pathlib import Path

import libzarr
import pytest
from interop.model import SETUPS, assert_output
from interop.strict_xarray import load_tree


def run_python(programs, folder, code, *preloaded):
    environment = programs.preloading(*preloaded) | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    command = [
        sys.executable,
        "-c",
        f"import libzarr\nstore = libzarr.open({os.fspath(folder)!r}, 'w')\n{code}",
    ]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_write_to_part_of_a_chunk_takes_a_turn_instead(programs, tmp_path):
    part_of_a_chunk = "array = store.create_array('', shape=4, dtype='i4'); array[:] = 1; array[0] = 2"
    changes = {}
    for folder, preloaded in {"with": [], "without": ["no_locks"]}.items():
        result = run_python(programs, tmp_path / folder, part_of_a_chunk, "kill_at_change", *preloaded)
        assert result.stderr == ""
        assert libzarr.open(tmp_path / folder)[""][...].tolist() == [2, 1, 1, 1]
        changes[folder] = result.stdout.count("change")
    assert changes["without"] > changes["with"], "the preloaded library has not broken the locks"


@pytest.mark.parametrize("setup", [each for each in SETUPS if each.buffer == each.background], ids=str)
def test_a_model_runs_resumes_and_restarts(programs, tmp_path, setup):
    for arguments in ({"run": 1, "steps": 2}, {"run": 2, "steps": 6}, {"run": 3, "steps": 7, "restart": 5}):
        outcome = programs.run(tmp_path, setup, **arguments, locks=False)
        assert (outcome.status, outcome.errors) == (0, "")
    assert_output(load_tree(tmp_path), [1, 1, 2, 2, 2, 3, 3])


def test_rows_attributes_and_later_variables_need_no_locks(programs, tmp_path):
    code = """
with store, store.create_dataset("", {"dimensions": {"x": 2}}) as dataset:
    dataset.add({"variables": {"v": {"type": "int8", "dimensions": ["x"], "values": [1, 2]}}})
    dataset.attrs["title"] = "no locks"
    with store.create_ragged("rows", "int8") as rows:
        rows.append([1, 2])
        rows.append([3])
"""
    assert run_python(programs, tmp_path, code, "no_locks").stderr == ""
    tree = load_tree(tmp_path)
    assert (tree.attrs["title"], tree["v"].values.tolist()) == ("no locks", [1, 2])
    assert [row.tolist() for row in libzarr.open(tmp_path).ragged("rows")] == [[1, 2], [3]]
