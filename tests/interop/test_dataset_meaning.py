"""What a dataset's attributes mean stays right when it is declared, added to and resumed."""

import subprocess
import sys

import libzarr
import numpy as np
import pytest
from environment import with_binding
from interop.strict_xarray import in_both_formats, load

zarr = pytest.importorskip("zarr")

GROWS = {"grows": True}


def variable(*dimensions, type="float64", values=None, **attributes):
    return {"type": type, "dimensions": dimensions, "values": values, "attributes": attributes}


def coordinates_of(dataset, *names):
    return [dataset[name].attrs.get("coordinates") for name in names]


def files(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


@pytest.mark.parametrize("link", ["bounds", "climatology"])
@pytest.mark.parametrize(
    ("own", "number"), [({}, 59), ({"units": "hours since 2000-02-30"}, 0), ({"calendar": "360_day"}, 59)]
)
def test_bounds_inherit_the_units_and_the_calendar_separately(tmp_path, link, own, number):
    dates = [["2000-02-30T00:00:00", "2000-02-30T00:00:00"]]
    group = {
        "dimensions": {"time": 1, "nv": 2},
        "coordinates": {
            "time": variable(
                "time", values=[0], units="days since 2000-01-01", calendar="360_day", **{link: "edges"}
            )
        },
        "variables": {"edges": variable("time", "nv", values=dates, **own)},
    }
    with libzarr.open(tmp_path, "w") as store:
        store.create_dataset("", {"groups": {"g": group}}).close()
        assert store["g/edges"][...].tolist() == [[number, number]]
        assert store.dataset().read("g/edges", dtype=str).tolist() == dates
        assert store.dataset("g").read("edges", dtype=str).tolist() == dates


def test_bounds_follow_a_calendar_that_is_set_later(tmp_path):
    schema = {
        "dimensions": {"time": 1, "nv": 2},
        "coordinates": {"time": variable("time", values=[0], units="days since 2000-01-01", bounds="edges")},
        "variables": {"edges": variable("time", "nv", values=[[0, 59]])},
    }
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        dataset["time"].attrs["calendar"] = "noleap"
        assert dataset.read("edges", dtype=str)[0, 1] == "2000-03-01T00:00:00"


@pytest.mark.parametrize("units", ["years since 1950", "months since 2000-01-01", "3 hours since 2000-01-01"])
def test_times_that_give_no_dates_are_stored_stepped_and_selected(tmp_path, units):
    schema = libzarr.Schema()
    schema.add_dimension("time", None)
    schema.add_time("time", units)
    schema.add_variable("v", "f4", "time", attrs={"units": "days since sowing"})
    for times in [0.5, 1.5], [2.5, 3.5]:
        with libzarr.open(tmp_path, "a") as store, store.open_or_create_dataset("", schema) as run:
            run.begin_steps(times)
            run.write("v", np.array(times) / 10)
            run.commit()
    with libzarr.open(tmp_path, "r+") as store, store.dataset() as run:
        assert run.read("v", time=2.5) == 0.25
        run["v"].attrs["units"] = units
        for convert in lambda: run.read("time", dtype=str), lambda: run.read("v", time="2000-01-01"):
            with pytest.raises(libzarr.ZarrError, match="gives no dates"):
                convert()
        run.truncate_after(2.5)
    found = load(tmp_path, decode_times=False)
    assert (found.time.values.tolist(), found.time.units) == ([0.5, 1.5, 2.5], units)


def test_times_after_a_date_are_dates(tmp_path):
    group = zarr.open_group(tmp_path, mode="w")
    for name, units in ("t", "days after 2000-01-01"), ("d", "metres from 2000-01-01"), ("s", "s from 1200"):
        group.create_array(name, data=np.array([1.0]), dimension_names=["x"], attributes={"units": units})
    dataset = libzarr.open(tmp_path).dataset()
    assert dataset.read("t", dtype=str)[0] == "2000-01-02T00:00:00"
    for name in "ds":
        with pytest.raises(libzarr.ZarrError, match="without units of time"):
            dataset.read(name, dtype=str)


@in_both_formats
def test_coordinates_that_were_named_are_final(tmp_path, version):
    fields = {"u": variable("x", coordinates="lon"), "none": variable("x", coordinates="")}
    fields |= {"t": variable("x"), "later": variable("x")}
    schema = {
        "format": version,
        "dimensions": {"x": 2},
        "coordinates": {"lon": variable("x")},
        "variables": fields,
    }
    with libzarr.open(tmp_path, "w") as store:
        with store.create_dataset("", schema) as dataset:
            dataset["later"].attrs["coordinates"] = "lon"
            dataset.add({"coordinates": {"lat": variable("x")}})
            assert coordinates_of(dataset, *fields) == ["lon", "", "lon lat", "lon"]
        schema["coordinates"]["depth"] = variable("x")
        with store.open_or_create_dataset("", schema) as dataset:
            assert coordinates_of(dataset, *fields) == ["lon", "", "lon lat depth", "lon"]
    assert sorted(load(tmp_path).coords) == ["depth", "lat", "lon"]
    assert load(tmp_path).t.attrs == {}


def test_a_scalar_coordinate_goes_only_to_the_one_field_that_is_declared_with_it(tmp_path):
    schema = {
        "dimensions": {"x": 2, "nv": 2},
        "coordinates": {"x": variable("x", climatology="edges"), "height": variable(values=2)},
        "variables": {
            "tas": variable("x", grid_mapping="crs"),
            "crs": variable(),
            "edges": variable("x", "nv"),
        },
    }
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        dataset.add({"variables": {"pr": variable("x")}})
        dataset.add(
            {"coordinates": {"depth": variable()}, "variables": {"a": variable("x"), "b": variable("x")}}
        )
        assert coordinates_of(dataset, "tas", "crs", "edges", "pr", "a", "b") == ["height"] + [None] * 5
    assert sorted(load(tmp_path).coords) == ["depth", "height", "x"]


BEFORE = {
    "units": "K",
    "standard_name": "air_temperature",
    "cell_methods": "time: mean",
    "scale_factor": 0.5,
    "_FillValue": -1,
    "valid_range": [0, 99],
    "flag_values": [2**60, 1],
    "coordinates": "lon_t",
    "grid_mapping": "crs",
    "long_name": "old",
}


def run_schema(version, title="old", radius=1, **changes):
    variables = {
        "v": variable("time", type="int16", **BEFORE | changes),
        "crs": variable(earth_radius=radius),
    }
    return {
        "format": version,
        "attributes": {"title": title},
        "dimensions": {"time": GROWS},
        "variables": variables,
    }


def step(path, schema):
    with libzarr.open(path, "a") as store, store.open_or_create_dataset("", schema) as run:
        run.begin_step()
        run.commit()


@in_both_formats
def test_resuming_with_another_meaning_is_refused_by_name(tmp_path, version):
    step(tmp_path, run_schema(version))
    stored = files(tmp_path)
    changes = {"units": "degC", "standard_name": "x", "cell_methods": "time: maximum", "scale_factor": 2}
    changes |= {"add_offset": 1, "_FillValue": -2, "valid_range": [0, 9], "flag_values": [2**60 + 1, 1]}
    changes |= {"coordinates": "lon_u", "grid_mapping": "other", "_Unsigned": "true", "positive": "down"}
    schemas = {
        key: run_schema(version, "new", long_name="new", **{key: value}) for key, value in changes.items()
    }
    for key, schema in (schemas | {"earth_radius": run_schema(version, radius=2)}).items():
        with pytest.raises(libzarr.ZarrError, match=key):
            step(tmp_path, schema)
    assert files(tmp_path) == stored


@in_both_formats
def test_resuming_updates_the_other_attributes(tmp_path, version):
    step(tmp_path, run_schema(version))
    changes = {"long_name": "new", "comment": "new", "cell_methods": "time: mean (interval: 1 hour)"}
    with (
        libzarr.open(tmp_path, "a") as store,
        store.open_or_create_dataset("", run_schema(version, "new", **changes)),
    ):
        found = load(tmp_path)
    assert found.title == "new"
    assert changes.items() <= found.v.attrs.items()


def test_a_second_job_changes_no_attribute_while_the_first_runs(tmp_path):
    second = f"import libzarr; libzarr.open('.', 'a').open_or_create_dataset('', {run_schema(3, 'new')})"
    with libzarr.open(tmp_path, "a") as store, store.open_or_create_dataset("", run_schema(3)) as run:
        run.begin_step()
        run.commit()
        result = subprocess.run(
            [sys.executable, "-c", second], cwd=tmp_path, env=with_binding(), capture_output=True, text=True
        )
    assert "ZarrError" in result.stderr
    assert load(tmp_path).title == "old"


def test_resuming_does_not_set_back_what_the_run_has_changed(tmp_path):
    for title, expected in ("old", "old"), ("old", "old+"), ("new", "new"), ("new", "new+"):
        schema = run_schema(3, title, long_name=title)
        with libzarr.open(tmp_path, "a") as store, store.open_or_create_dataset("", schema) as run:
            assert (run.attrs["title"], run["v"].attrs["long_name"]) == (expected, expected)
            run.attrs["title"] = run["v"].attrs["long_name"] = expected + "+"
    assert load(tmp_path).attrs == {"title": "new++"}
    assert set(load(tmp_path).v.attrs) <= set(BEFORE)


def with_axes(name, labels=(1, 2), edges=(0, 1), x_type="float64", units="m"):
    return {
        "dimensions": {"x": 2, "nv": 2, "time": GROWS},
        "coordinates": {
            "x": variable("x", type=x_type, values=labels, units=units, bounds="edges"),
            "time": variable("time", units="days since 2000-01-01"),
            "height": variable(values=2),
        },
        "variables": {
            name: variable("time", "x", grid_mapping="crs"),
            "edges": variable("x", "nv", values=[edges, [1, 2]]),
            "crs": variable(grid_mapping_name="latitude_longitude"),
        },
    }


@in_both_formats
def test_a_variable_is_added_with_coordinates_that_are_there_and_equal(tmp_path, version):
    with (
        libzarr.open(tmp_path, "w") as store,
        store.create_dataset("", {"format": version} | with_axes("a")) as run,
    ):
        run.begin_step(1.0)
        run.commit()
        run.add(with_axes("b"))
        run.add(with_axes("c", x_type="int32"))
        run.add(with_axes("a"), replace=True)
        run.add({"groups": {"g": {"coordinates": {"x": with_axes("")["coordinates"]["x"]}}}})
        unequal = {"values": {"labels": [1, 3]}, "edges": {"edges": [0, 2]}, "units": {"units": "km"}}
        for words, change in unequal.items():
            with pytest.raises(libzarr.ZarrError, match=words):
                run.add(with_axes("d", **change))
        with pytest.raises(libzarr.ZarrError, match="already exists"):
            run.add(with_axes("b"))
        assert coordinates_of(run, "a", "b", "c") == ["height"] * 3
    found = load(tmp_path)
    assert sorted(found.data_vars) == ["a", "b", "c", "crs", "edges"]
    assert (found.x.dtype, found.x.values.tolist()) == ("float64", [1, 2])
    assert found.time.values == np.datetime64("2000-01-02")
