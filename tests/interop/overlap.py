"""Two jobs that overlap at random moments, in a folder or a bucket, and what must hold afterwards."""

import random
import time
from dataclasses import dataclass, field
from typing import Any

import libzarr
import numpy as np
from interop.job import VARIABLES, Job, Outcome, row_values, schema, step_values
from interop.strict_xarray import load

FIRST, SECOND, LATER = 1, 2, 3


@dataclass
class Output:
    """Where the jobs write."""

    url: str
    options: dict[str, str] = field(default_factory=dict)
    xarray_options: dict[str, Any] = field(default_factory=dict)

    def open_in(self, job: Job, number: int, what: str | None = None) -> None:
        job.order("open", self.url, self.options, number, what or schema())


def end_runs(jobs: list[Job]) -> None:
    """Readies the processes for the next test, even if this one failed half way."""
    for job in jobs:
        job.resume()
    for job in jobs:
        job.do("close")


def succeeded(outcome: Outcome) -> list[int]:
    assert not outcome.errors, outcome
    return outcome.stored


def statuses(outcome: Outcome) -> list[str]:
    return [status for status, _ in outcome.errors]


def assert_only_refusals(*outcomes: Outcome) -> None:
    for outcome in outcomes:
        assert set(statuses(outcome)) <= {"ZARR_EXISTS"}, outcome


def pause_at_random(job: Job, method: str, chance: random.Random) -> tuple[list[int], float]:
    """Lets a job step or append, and pauses it. Gives what it surely stored, and the seconds of one call."""
    stored = succeeded(job.do(method, chance.randint(1, 4)))
    began = time.perf_counter()
    stored += succeeded(job.do(method, 1))
    seconds = time.perf_counter() - began
    job.order(method, 6)
    time.sleep(chance.uniform(0, 2 * seconds))
    job.pause()
    return stored, seconds


def authors(output: Output) -> list[int]:
    """The job that wrote each step, as xarray sees it. No step may be a mixture."""
    found = load(output.url, chunks=None, **output.xarray_options)
    days = (found.time.values - np.datetime64("2000-01-01")) / np.timedelta64(1, "D")
    assert days.tolist() == list(range(len(days))), days

    def author(step: int) -> int:
        for job in (FIRST, SECOND, LATER):
            if all(
                np.array_equal(found[name].values[step], step_values(name, job, step)) for name in VARIABLES
            ):
                return job
        raise AssertionError(f"step {step} is no job's: {found.isel(time=step)}")

    return [author(step) for step in range(len(days))]


def assert_kept_and_resumable(output: Output, job: Job, committed: dict[int, list[int]]) -> None:
    """Each job has the steps that it `committed`, also after a later run in the process of `job`."""
    before = authors(output)
    for number, steps in committed.items():
        lost = [step for step in steps if before[step : step + 1] != [number]]
        assert not lost, f"job {number} lost the steps {lost}; the stored ones are from the jobs {before}"

    output.open_in(job, LATER)
    job.order("step", 2)
    later = succeeded(job.do("close"))
    after = authors(output)
    # It may also show a step whose commit had failed half way.
    assert after[: len(before)] == before, f"the later job changed {before} to {after}"
    assert later == [len(after) - 2, len(after) - 1] and after[-2:] == [LATER] * 2, (later, after)


def check_takeover(output: Output, first: Job, second: Job, chance: random.Random) -> None:
    """The first job wakes after the second has committed, so it must be the one that fails."""
    output.open_in(first, FIRST)
    early, seconds = pause_at_random(first, "step", chance)
    output.open_in(second, SECOND)
    taken = succeeded(second.do("step", chance.randint(1, 3)))

    second.order("step", 3)
    time.sleep(chance.uniform(0, 2 * seconds))
    first.resume()
    first.order("step", 1)  # in case it had done all its steps before the pause
    older = first.do("close")
    second.order("step", 1)
    newer = second.do("close")

    assert statuses(older) == ["ZARR_EXISTS"], older
    assert_kept_and_resumable(output, first, {FIRST: early + older.stored, SECOND: taken + succeeded(newer)})


def check_race(output: Output, first: Job, second: Job, chance: random.Random) -> None:
    """The first job wakes while the second starts, so either may find that the other was ahead."""
    output.open_in(first, FIRST)
    early, seconds = pause_at_random(first, "step", chance)
    output.open_in(second, SECOND)
    second.order("step", 4)
    time.sleep(chance.uniform(0, 4 * seconds))
    first.resume()
    older, newer = first.do("close"), second.do("close")

    assert_only_refusals(older, newer)
    assert_kept_and_resumable(output, first, {FIRST: early + older.stored, SECOND: newer.stored})


def check_appends(output: Output, kind: str, first: Job, second: Job, chance: random.Random) -> list[Outcome]:
    """Both append to one "array" or "ragged" array. Gives their outcomes, which may hold refusals."""
    with libzarr.open(output.url, "w", **output.options) as store:
        if kind == "array":
            store.create_array("rows", shape=(0, 3), dtype="int32", chunks=(chance.choice([1, 4]), 3)).close()
        else:
            store.create_ragged("rows", "int32").close()

    output.open_in(first, FIRST, kind)
    output.open_in(second, SECOND, kind)
    second.wait()
    early, seconds = pause_at_random(first, "append", chance)
    second.order("append", 6)
    time.sleep(chance.uniform(0, 4 * seconds))
    first.resume()
    outcomes = [first.do("close"), second.do("close")]
    output.open_in(first, LATER, kind)
    first.order("append", 1)
    later = succeeded(first.do("close"))

    with libzarr.open(output.url, **output.options) as store, getattr(store, kind)("rows") as stored:
        rows = [row.tolist() for row in stored[:]]
    marks = [row[0] if row else 0 for row in rows]
    assert 0 not in marks and rows == [row_values(kind, mark) for mark in marks], f"damaged rows: {rows}"
    # An append that failed may be there or not, but never twice.
    assert len(set(marks)) == len(marks), f"a row is there twice: {marks}"
    lost = {*early, *outcomes[0].stored, *outcomes[1].stored, *later} - set(marks)
    assert not lost, f"the rows {lost} are not among {marks}"
    assert_only_refusals(*outcomes)
    return outcomes
