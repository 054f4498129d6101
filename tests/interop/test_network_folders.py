"""Nothing is lost or read wrongly on a simulated NFS, however its nodes have mounted it."""

import os
import random
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import libzarr
import numpy as np
import pytest
from cli.conftest import zarrctl  # noqa: F401
from interop import overlap
from interop.job import VARIABLES, Job, schema, step_values


def node(programs, options="", number=None, **more):
    """Without a number, each process is a node."""
    environment = programs.preloading("simulated_nfs") | {"NFS_OPTIONS": options} | more
    return environment | ({} if number is None else {"NFS_NODE": str(number)})


@contextmanager
def running(environment, path, code, mode="r+"):
    """Has opened `store`, and waits for a line before it runs the code."""
    start = f"import libzarr, os, select, sys\nstore = libzarr.open({os.fspath(path)!r}, {mode!r})\n"
    command = [sys.executable, "-c", f"{start}print(flush=True); input()\n{code}\nstore.close()"]
    environment = environment | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def start(*processes):
    for process in processes:
        assert process.stdout.readline(), process.stderr.read()
    for process in processes:
        print(file=process.stdin, flush=True)


def finish(*processes):
    for process in processes:
        assert (process.communicate(timeout=120)[1], process.returncode) == ("", 0)


def start_until_stopped(process):
    start(process)
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])


def run(environment, path, code):
    with running(environment, path, code) as process:
        start(process)
        finish(process)


def stored(path, name="a"):
    with libzarr.open(path) as store:
        return store[name][...].tolist()


def litter(path):
    return [each.name for each in path.rglob(".zarr-*")]


@pytest.fixture
def four(tmp_path):
    with libzarr.open(tmp_path, "w") as store:
        store.create_array("a", shape=4, dtype="i4")[...] = [1, 0, 0, 0]
    return tmp_path


@pytest.mark.parametrize(
    ("options", "number"), [("local_lock", None), ("", 1), ("no_lockd lustre", None)], ids=str
)
@pytest.mark.parametrize(("program", "tests"), [("CORE", "All/Store*"), ("CAPI", "Local/Writers*")])
def test_the_store_contract_and_the_writers(programs, program, tests, options, number):
    if f"ZARR_{program}_TEST" not in os.environ:
        pytest.skip(f"set ZARR_{program}_TEST to that test program")
    command = [os.environ[f"ZARR_{program}_TEST"], f"--gtest_filter={tests}", "--gtest_brief=1"]
    result = subprocess.run(command, env=node(programs, options, number), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "PASSED  ] 0 tests" not in result.stdout


# The reader on the writers' node makes their renames take two steps, and the other's files go stale.
@pytest.mark.parametrize(
    ("name", "layout"),
    [("s.zarr", {"format": 2}), ("s.zarr", {"chunks": 5000, "shards": 100_000}), ("s.zip", {})],
    ids=str,
)
def test_readers_on_two_nodes_always_find_a_large_chunk_that_is_being_replaced(
    programs, tmp_path, name, layout
):
    path = tmp_path / name
    with libzarr.open(path, "w") as store:
        store.create_array("a", shape=100_000, dtype="i4", codec="none", **layout)[...] = 7
    write = (
        "for i in range(25): store['a'][...] = 7; store.flush(); store['a'][i] = 7; store['a'].attrs['i'] = i"
    )
    read = """
while not select.select([sys.stdin], [], [], 0)[0]:
    assert (store["a"][...] == 7).all() and store["a"][-1] == 7 and list(store) == ["a"]
"""
    with (
        running(node(programs, number=1), path, write) as writer,
        running(node(programs, number=1), path, read, "r") as near,
        running(node(programs, number=2), path, read, "r") as far,
    ):
        start(near, far, writer)
        finish(writer, near, far)
    assert litter(tmp_path) == []


def test_nodes_with_different_mounts_and_the_server_itself_exclude_each_other(programs, tmp_path):
    server, sandbox = dict(os.environ), programs.preloading("local_locks")
    client, others = node(programs), [node(programs, "local_lock"), node(programs, "no_lockd")]
    for environments in ([client, *others], [client, server, server], [sandbox] * 3):
        with libzarr.open(tmp_path, "w") as store:
            store.create_array("a", shape=120, dtype="i4")
        first, second, third = (
            running(
                environment,
                tmp_path,
                f"for i in range({number}, 120, 3): store['a'][i] = i + 1",
            )
            for number, environment in enumerate(environments)
        )
        with first as a, second as b, third as c:
            start(a, b, c)
            finish(a, b, c)
        assert stored(tmp_path) == list(range(1, 121))
        assert litter(tmp_path) == []


@pytest.mark.parametrize(("code", "expected"), [("[1] = 2", [1, 2, 3, 0]), ("[0] = 0", [0, 0, 3, 0])])
def test_a_paused_writer_that_was_displaced_writes_again(programs, four, code, expected):
    with running(node(programs, "container", NFS_STOP_AT="rename"), four, f"store['a']{code}") as paused:
        start_until_stopped(paused)
        run(node(programs, "container"), four, "store['a'][2] = 3")
        paused.send_signal(signal.SIGCONT)
        finish(paused)
    assert stored(four) == expected
    assert litter(four) == []


def test_a_paused_worker_cannot_edit_a_shard_after_it_was_displaced(programs, tmp_path):
    def fill(step):
        return f"array = store['field']; array.assume_length(0, 4); array[{step}] = {step}"

    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema()) as out:
        out.begin_steps(np.arange(4.0))
        run(node(programs), tmp_path, f"{fill(0)}; array[3] = 3")
        with running(node(programs, "container", NFS_STOP_AT="edit"), tmp_path, fill(1)) as paused:
            start_until_stopped(paused)
            run(node(programs, "container"), tmp_path, fill(2))
            paused.send_signal(signal.SIGCONT)
            finish(paused)
        out.commit()
    assert [set(step) for step in stored(tmp_path, "field")] == [{0}, {1}, {2}, {3}]


def test_a_writer_that_is_killed_while_the_name_is_absent_loses_nothing_and_blocks_nobody(programs, four):
    assert not kill_in_rename(programs, four).exists()
    run(node(programs), four, "assert store['a'][0] == 1; store['a'][2] = 3")
    assert stored(four) == [1, 0, 3, 0]
    assert litter(four) == []


def kill_in_rename(programs, four):
    chunk = four / "a/c/0"
    hold = f"import ctypes; ctypes.CDLL(None).open({os.fsencode(chunk)!r}, 0)"
    with running(node(programs, NFS_STOP_AT="between"), four, f"{hold}; store['a'][1] = 2") as killed:
        start_until_stopped(killed)
    return chunk


def test_the_second_name_counts_only_until_the_rename(programs, four):
    chunk = kill_in_rename(programs, four)
    next(chunk.parent.glob(".zarr-tmp-*")).rename(chunk)
    chunk.unlink()  # as zarr-python clears a chunk
    run(node(programs), four, "assert store['a'][0] == 0; store['a'][2] = 3")
    assert stored(four) == [0, 0, 3, 0]
    assert litter(four) == []


@pytest.mark.parametrize(("is_renamed", "expected"), [(False, [1, 0, 0, 0]), (True, [1, 2, 0, 0])])
def test_verify_reports_and_clears_a_killed_turn(programs, zarrctl, four, is_renamed, expected):  # noqa: F811
    chunk = kill_in_rename(programs, four)
    if is_renamed:
        next(chunk.parent.glob(".zarr-tmp-*")).rename(chunk)
    report = zarrctl.run("verify", four).stdout
    assert b".zarr-outgoing-0" in report and b".zarr-turn-0" in report
    zarrctl.run("verify", four, "--clean")
    assert stored(four) == expected
    assert litter(four) == []


def test_a_paused_zip_writer_that_was_displaced_is_refused_and_keeps_its_work(programs, tmp_path):
    path = tmp_path / "s.zip"
    with libzarr.open(path, "w") as store:
        store.create_group("")
    create = "store.create_array({!r}, shape=1, dtype='i4')[...] = 1; store.flush(); os._exit(0)".format
    with running(node(programs, "container", NFS_STOP_AT="rename"), path, create("a")) as paused:
        start_until_stopped(paused)
        run(node(programs, "container"), path, create("b"))
        paused.send_signal(signal.SIGCONT)
        assert "another writer replaced the archive" in paused.communicate()[1]
    assert stored(path, "b") == [1]
    # Only the new entries could be kept, and a lone folder is the root.
    assert stored(next(tmp_path.glob("s.zip.*.zip")), "") == [1]


@pytest.mark.parametrize("reader_node", [1, 2])
def test_a_dataset_steps_beside_a_reader(programs, tmp_path, reader_node):
    read = f"""
sys.path.append({os.fspath(Path(__file__).parents[1])!r})
from interop.job import VARIABLES, step_values
lengths = set()
while len(lengths) < 15:
    for consolidated in ("true", "false"):
        with libzarr.open({os.fspath(tmp_path)!r}, consolidated=consolidated) as fresh:
            for name in VARIABLES:
                array = fresh[name]
                assert (array[-1] == step_values(name, 1, array.shape[0] - 1)).all()
            lengths.add(len(times := fresh["time"][...].tolist()))
            assert times == list(range(len(times)))
"""
    with Job(node(programs, "local_lock", 1)) as writer:
        writer.order("open", str(tmp_path), {}, 1, schema())
        assert writer.do("step", 1).errors == []
        with running(node(programs, "local_lock", reader_node), tmp_path, read, "r") as reader:
            start(reader)
            writer.order("step_until_next_order")
            finish(reader)
        outcome = writer.do("close")
    assert outcome.errors == []
    for name in VARIABLES:
        expected = [step_values(name, 1, step) for step in range(len(outcome.stored) + 1)]
        np.testing.assert_array_equal(stored(tmp_path, name), expected)


def test_a_requeued_job_takes_over_on_another_node(programs, tmp_path):
    with Job(node(programs, "local_lock")) as first, Job(node(programs, "local_lock")) as second:
        for check in (overlap.check_takeover, overlap.check_race):
            check(overlap.Output(str(tmp_path / check.__name__)), first, second, random.Random(1))
            overlap.end_runs([first, second])
