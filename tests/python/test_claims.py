"""What a running job's claim keeps from other processes, and what its own process may still do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import libzarr
import pytest

FIELD = {"type": "int32", "dimensions": ["step", "x"]}
SCHEMA = {"dimensions": {"step": {"grows": True}, "x": 2}, "variables": {"a": FIELD, "b": FIELD}}


def step(dataset, value):
    dataset.begin_step()
    dataset.write(["a", "b"], [[value] * 2] * 2)
    dataset.commit()


def other_process(path, code):
    """What it prints on stderr."""
    environment = os.environ | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    script = f"import libzarr\npath = {os.fspath(path)!r}\nstore = libzarr.open(path, 'a')\n{code}"
    return subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    ).stderr


STEP = "store.dataset('run').begin_step()"


@pytest.fixture
def running(tmp_path):
    with libzarr.open(tmp_path, "w", threads=1) as store, store.create_dataset("run", SCHEMA) as dataset:
        step(dataset, 1)
        yield dataset


@pytest.mark.parametrize(
    "code",
    [
        STEP,
        "libzarr.open(path, 'w')",
        "del store['run']",
        "store.move('run', 'old')",
        "store.dataset('run').truncate(0)",
        f"store.dataset('run').add({{'variables': {{'b': {FIELD}}}}}, replace=True)",
    ],
)
def test_another_process_erases_nothing_of_a_running_job(tmp_path, running, code):
    assert f"another writer is at work: process {os.getpid()}" in other_process(tmp_path, code)
    step(running, 2)
    assert running.read("b").tolist() == [[1, 1], [2, 2]]


def test_a_lock_counts_though_its_process_cannot_be_seen(tmp_path, running):
    (holder,) = tmp_path.glob("run/a/.zarr-writer/*/holder")
    holder.write_text(json.dumps(json.loads(holder.read_text()) | {"process": 2**31 - 1}))
    assert "another writer is at work" in other_process(tmp_path, STEP)
    step(running, 2)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_neither_ends_the_claim_nor_keeps_it(tmp_path, running):
    if (child := os.fork()) == 0:
        running.close()
        os._exit(0)
    os.waitpid(child, 0)
    assert "another writer is at work" in other_process(tmp_path, STEP)
    running.close()

    gate, opener = os.pipe()
    if (job := os.fork()) == 0:
        os.close(opener)
        dataset = libzarr.open(tmp_path, "a").dataset("run")
        dataset.begin_step()
        if os.fork() == 0:
            os.read(gate, 1)
        os._exit(0)
    try:
        os.waitpid(job, 0)
        assert other_process(tmp_path, "d = store.dataset('run'); d.begin_step(); d.commit()") == ""
    finally:
        os.close(opener)
        os.close(gate)


@pytest.mark.parametrize("is_open", [False, True])
def test_a_job_may_replace_the_variable_that_keeps_its_claim(tmp_path, running, is_open):
    if is_open:
        running.begin_step()
        running.write("b", [2, 2])
    running.add({"variables": {"a": FIELD}}, replace=True)
    if is_open:
        running.write("a", [2, 2])
        running.commit()
    else:
        step(running, 2)
    assert (running.read("a").tolist(), running.read("b").tolist()) == ([[0, 0], [2, 2]], [[1, 1], [2, 2]])
    assert "another writer is at work" in other_process(tmp_path, STEP)


def test_a_step_without_a_label_is_refused_if_the_count_is_stale(tmp_path, running):
    running.close()
    with libzarr.open(tmp_path, "a").dataset("run") as late:
        assert late.steps == 1
        assert other_process(tmp_path, "with store.dataset('run') as d: d.begin_step(); d.commit()") == ""
        with pytest.raises(libzarr.ZarrError, match="counted 1 steps"):
            late.begin_step()
        step(late, late.steps)
        assert late.read("a")[:, 0].tolist() == [1, 0, 2]
