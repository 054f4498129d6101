"""One call cuts a store's time axes back to what a run up to a date would have committed."""

from itertools import pairwise

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load_tree, xr

UNDATED = {"t": {"type": "float32", "dimensions": ["time"]}}
MONTH_ENDS = [0, 31, 59, 90]
# The units, and each step's label, bounds and the day on which it is committed.
AXES = {
    "hours": ("hours since 2001-01-30", [(h, None, 29 + h / 24) for h in range(0, 96, 6)]),
    "days": ("days since 2001-01-01", [(d + 0.5, [d, d + 1], d + 1) for d in range(28, 50)]),
    "means/months": (
        "days since 2001-01-01",
        [((a + b) / 2, [a, b], b) for a, b in pairwise(MONTH_ENDS)],
    ),
}


@pytest.fixture
def store():
    with libzarr.open("memory://", "w") as opened:
        yield opened


def schema(units, version=3, calendar="noleap", has_bounds=False):
    attributes = {"units": units, "calendar": calendar} | ({"bounds": "bounds"} if has_bounds else {})
    variables = {"t": {"type": "float32", "dimensions": ["time"]}}
    if has_bounds:
        variables["bounds"] = {"type": "float64", "dimensions": ["time", "side"]}
    return {
        "format": version,
        "dimensions": {"time": {"grows": True}, "side": 2},
        "coordinates": {"time": {"type": "float64", "attributes": attributes}},
        "variables": variables,
    }


def declare(store, version=3):
    return {
        path: store.open_or_create_dataset(path, schema(units, version, has_bounds=path != "hours"))
        for path, (units, _) in AXES.items()
    }


def run(outputs, last_day):
    for path, out in outputs.items():
        for label, bounds, day in AXES[path][1][out.steps :]:
            if day > last_day:
                break
            out.begin_step(float(label))
            out.write("t", [day])
            if bounds:
                out.write("bounds", bounds)
            out.commit()


def steps(outputs):
    return [out.steps for out in outputs.values()]


@in_both_formats
@pytest.mark.parametrize(
    ("date", "day", "kept"),
    [("2001-02", 31, [9, 3, 1]), ("2001-01-31 18:00", 30.75, [8, 2, 0]), ("2001-02-20", 50, [16, 22, 1])],
)
def test_it_keeps_what_a_shorter_run_commits(tmp_path, version, date, day, kept):
    with libzarr.open(tmp_path / "short", "w") as short, libzarr.open(tmp_path / "long", "w") as long:
        wanted, outputs = declare(short, version), declare(long, version)
        run(wanted, day)
        run(outputs, 90)
        outputs["hours"].begin_step(1000.0)
        with libzarr.open(tmp_path / "long") as reader, libzarr.open(tmp_path / "long", "r+") as cutter:
            watched = {path: reader.dataset(path) for path in AXES}
            cutter.truncate_after(date)
            assert steps(outputs) == steps(watched) == steps(wanted) == kept
        assert load_tree(tmp_path / "long").identical(load_tree(tmp_path / "short"))
        run(wanted, 90)
        run(outputs, 90)
    assert load_tree(tmp_path / "long").identical(load_tree(tmp_path / "short"))


def test_each_axis_has_its_calendar_and_all_are_checked_first(store):
    outputs = {}
    for path, calendar in (("a", "standard"), ("b", "noleap"), ("c", "360_day")):
        outputs[path] = store.create_dataset(path, schema("days since 2000-01-01", calendar=calendar))
        outputs[path].begin_steps(np.arange(100.0))
        outputs[path].commit()
    with pytest.raises(libzarr.ZarrError, match=r"c/time.*360_day"):
        store.truncate_after("2000-01-31")
    assert steps(outputs) == [100, 100, 100]
    store.truncate_after("2000-04-01")
    assert steps(outputs) == [92, 91, 91]


def test_by_a_number(store):
    outputs = declare(store)
    run(outputs, 90)
    outputs["means/months"].truncate_after(58.9)
    assert steps(outputs) == [16, 22, 1]


def test_input_from_elsewhere_is_never_cut(tmp_path):
    times = ("time", [0.0, 400.0], {"units": "days since 2001-01-01"})
    xr.Dataset({"f": ("time", [1.0, 2.0])}, {"time": times}).to_zarr(tmp_path, group="forcing")
    with libzarr.open(tmp_path, "r+") as store:
        with pytest.raises(libzarr.ZarrError, match="no dataset in it"):
            store.truncate_after("2001-02-01")
        run(declare(store), 90)
        store.truncate_after("2001-02-01")
        assert [store.dataset(path).steps for path in ("forcing", *AXES)] == [2, 9, 3, 1]
        store.create_dataset("undated", {"dimensions": {"time": {"grows": True}}, "variables": UNDATED})
        with pytest.raises(libzarr.ZarrError, match="no coordinate with units of time"):
            store.truncate_after("2001-01-01")
        assert store.dataset("days").steps == 3
