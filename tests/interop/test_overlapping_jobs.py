"""A requeued job that overlaps its predecessor in a folder loses nothing that either has stored."""

import random
import re
import socket
from contextlib import ExitStack

import pytest
from interop import overlap
from interop.job import Job
from interop.overlap import FIRST, SECOND, Output, succeeded

PRELOADED = {"locks": [], "no locks": ["no_locks"], "locks of one node": ["local_locks"]}

at_random_moments = pytest.mark.parametrize("seed", range(8))


@pytest.fixture(scope="module")
def pairs(programs):
    with ExitStack() as stack:
        yield {
            setting: [stack.enter_context(Job(programs.preloading(*names))) for _ in range(2)]
            for setting, names in PRELOADED.items()
        }


@pytest.fixture
def jobs(pairs, setting):
    yield pairs[setting]
    overlap.end_runs(pairs[setting])


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@at_random_moments
@pytest.mark.parametrize("setting", ["locks"])
def test_with_locks_the_second_job_is_refused_and_changes_nothing(jobs, tmp_path, seed):
    first, second = jobs
    output = Output(str(tmp_path))
    output.open_in(first, FIRST)
    early, _ = overlap.pause_at_random(first, "step", random.Random(seed))

    before = contents(tmp_path)
    output.open_in(second, SECOND)
    second.order("step", 1)
    refused = second.do("close")
    assert (refused.stored, overlap.statuses(refused)) == ([], ["ZARR_EXISTS"]), refused
    message = refused.errors[0][1].replace(str(tmp_path), "")
    assert socket.gethostname() in message
    assert re.search(rf"\b{first.pid}\b", message)
    assert contents(tmp_path) == before

    first.resume()
    overlap.assert_kept_and_resumable(output, second, {FIRST: early + succeeded(first.do("close"))})


@at_random_moments
@pytest.mark.parametrize("setting", ["no locks", "locks of one node"])
def test_without_working_locks_the_older_job_is_fenced_off(jobs, tmp_path, seed):
    overlap.check_takeover(Output(str(tmp_path)), *jobs, random.Random(seed))


@at_random_moments
@pytest.mark.parametrize("setting", PRELOADED)
def test_jobs_that_race_keep_all_committed_steps(jobs, tmp_path, seed):
    overlap.check_race(Output(str(tmp_path)), *jobs, random.Random(seed))


@at_random_moments
@pytest.mark.parametrize("kind", ["array", "ragged"])
@pytest.mark.parametrize("setting", PRELOADED)
def test_each_append_that_succeeded_is_there_once(jobs, tmp_path, setting, kind, seed):
    outcomes = overlap.check_appends(Output(str(tmp_path)), kind, *jobs, random.Random(seed))
    if setting == "locks":  # the two take turns
        assert [each.errors for each in outcomes] == [[], []]
