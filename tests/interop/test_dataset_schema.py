"""xarray shows the dimensions, coordinates and groups that a schema declared."""

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import CALENDARS, cftime, in_both_formats, load, load_tree, xr
from interop.values import assert_same

pytestmark = in_both_formats

LATITUDE = np.array([[50.0, 50.5, 51.0], [60.0, 60.5, 61.0]])
FIELD = np.arange(12, dtype="float32").reshape(2, 2, 3)
STATIONS = ["Oslo", "Århus", "東京"]


def time_axis(calendar="standard", **attributes):
    return {
        "type": "float64",
        "attributes": {"units": "days since 2000-01-01", "calendar": calendar, **attributes},
    }


def variable(*dimensions, **more):
    return {"type": "float32", "dimensions": dimensions, **more}


def create(path, version, schema):
    with libzarr.open(path, "w") as store:
        store.create_dataset("", {"format": version, **schema}).close()


def declare_as_mapping(version):
    return {
        "format": version,
        "attributes": {"Conventions": "CF-1.8", "levels": [1, 2.5]},
        "dimensions": {"time": {"grows": True}, "y": 2, "x": {"length": 3, "chunk": 2}},
        "coordinates": {
            "time": time_axis(),
            "y": {"type": "int32", "values": [0, 1]},
            "lat": {"type": "float64", "dimensions": ["y", "x"], "values": LATITUDE},
            "height": {"type": "float64", "values": [2.0], "attributes": {"units": "m"}},
            "station": {"type": "string", "dimensions": ["x"], "values": STATIONS},
        },
        "variables": {
            "t": variable("time", "y", "x", attributes={"units": "K"}),
            "zonal": variable("y", values=[0, 7]),
            "seed": {"type": "int64", "values": [42]},
        },
    }


def declare_with_builder(version):
    schema = libzarr.Schema(format=version, attrs={"Conventions": "CF-1.8", "levels": [1, 2.5]})
    schema.add_dimension("time", None)
    schema.add_dimension("y", 2)
    schema.add_dimension("x", 3, chunk=2)
    schema.add_time("time", "days since 2000-01-01")
    schema.add_coordinate("y", "int32", values=[0, 1])
    schema.add_coordinate("lat", "float64", ("y", "x"), values=LATITUDE)
    schema.add_coordinate("height", "float64", (), values=2.0, attrs={"units": "m"})
    schema.add_coordinate("station", str, "x", values=STATIONS)
    schema.add_variable("t", "float32", ("time", "y", "x"), attrs={"units": "K"})
    schema.add_variable("zonal", "float32", "y", values=[0, 7])
    schema.add_variable("seed", "int64", values=42)
    return schema


@pytest.mark.parametrize("declare", [declare_as_mapping, declare_with_builder])
def test_open_zarr_gives_what_was_declared(tmp_path, version, declare):
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", declare(version)) as dataset:
        dataset.begin_steps([0, 0.5])
        dataset.write("t", FIELD)
        dataset.commit()
    expected = xr.Dataset(
        {"t": (("time", "y", "x"), FIELD, {"units": "K"}), "zonal": ("y", [0, 7]), "seed": 42},
        {
            "time": np.array(["2000-01-01T00", "2000-01-01T12"], "M8[ns]"),
            "y": [0, 1],
            "lat": (("y", "x"), LATITUDE),
            "height": ((), 2.0, {"units": "m"}),
            "station": ("x", STATIONS),
        },
        {"Conventions": "CF-1.8", "levels": [1, 2.5]},
    )
    assert (tmp_path / ("zarr.json" if version == 3 else ".zgroup")).exists()
    for consolidated in (None, False):
        found = load(tmp_path, consolidated=consolidated)
        xr.testing.assert_identical(found, expected)
        assert (found.t.dtype, found.y.dtype, found.seed.dtype) == ("float32", "int32", "int64")
        assert found.t.encoding["chunks"] == (1, 2, 2)
        assert sorted(found.t.encoding["coordinates"].split()) == ["lat", "station"]
        assert "coordinates" not in found.zonal.encoding


def test_a_coordinate_that_no_variable_has_is_still_a_coordinate(tmp_path, version):
    coordinates = {"lat": {"type": "float64", "dimensions": ["y", "x"], "values": LATITUDE}}
    create(tmp_path, version, {"dimensions": {"y": 2, "x": 3}, "coordinates": coordinates})
    assert list(load(tmp_path).coords) == ["lat"]


@pytest.mark.parametrize("data_type", ["string", "U8"])
def test_string_labels_select_in_xarray(tmp_path, version, data_type):
    schema = {
        "dimensions": {"station": 4},
        "coordinates": {"station": {"type": data_type, "values": ["", *STATIONS]}},
        "variables": {"t": variable("station", values=[1, 2, 3, 4])},
    }
    create(tmp_path, version, schema)
    assert load(tmp_path).t.sel(station=["東京", ""]).values.tolist() == [4, 1]


def test_bounds_become_dates_and_on_request_a_coordinate(tmp_path, version):
    schema = {
        "format": version,
        "dimensions": {"time": {"grows": True}, "nv": 2},
        "coordinates": {"time": time_axis("noleap", bounds="time_bnds")},
        "variables": {"time_bnds": {"type": "float64", "dimensions": ["time", "nv"]}},
    }
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        dataset.begin_step(45.0)
        with pytest.raises(libzarr.ZarrError, match="time_bnds"):
            dataset.commit()  # xarray would show the gap as the reference date
        dataset.write("time_bnds", [31, 59])
        dataset.commit()
    months = [cftime.DatetimeNoLeap(2000, month, 1) for month in (2, 3)]
    assert load(tmp_path).time_bnds.values.tolist() == [months]
    assert "time_bnds" in load(tmp_path, decode_coords="all").coords


@pytest.mark.parametrize("calendar", [*CALENDARS, "gregorian", "365_day", "366_day"])
def test_each_calendar_opens_before_and_after_its_first_step(tmp_path, version, calendar):
    schema = {
        "format": version,
        "dimensions": {"time": {"grows": True}, "nv": 2},
        "coordinates": {"time": time_axis(calendar, bounds="time_bnds")},
        "variables": {"t": variable("time"), "time_bnds": {"type": "float64", "dimensions": ["time", "nv"]}},
    }
    times = np.array([0, 59.25, 36600.5])
    dates = cftime.num2date(times, "days since 2000-01-01", calendar)
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        assert load(tmp_path).t.shape == (0,)
        dataset.begin_steps(dates)
        dataset.write("t", [1, 2, 3])
        dataset.write("time_bnds", np.add.outer(times, [0, 1]))
        assert load(tmp_path).t.shape == (0,)
        dataset.commit()
        assert_same(load(tmp_path, decode_times=False).time, times)
        shown = load(tmp_path).time.dt.strftime("%Y-%m-%d %H").values.tolist()
        assert shown == [date.strftime("%Y-%m-%d %H") for date in dates]
        dataset.truncate(0)
        assert load(tmp_path).t.shape == (0,)


def tree_schema(version):
    def period(name):
        return {
            "dimensions": {"time": {"grows": True}},
            "coordinates": {"time": time_axis()},
            "variables": {"t": variable("time", "x")},
            "attributes": {"frequency": name},
        }

    soil = {"dimensions": {"depth": 2}, "variables": {"wet": variable("time", "depth")}}
    return {
        "format": version,
        "dimensions": {"x": 3},
        "coordinates": {"x": {"type": "float64", "values": [10, 20, 30]}},
        "groups": {
            "daily": period("day") | {"groups": {"soil": soil}},
            "monthly": period("month"),
            "empty": {},
        },
    }


def test_open_datatree_gives_inherited_and_sibling_dimensions(tmp_path, version):
    with libzarr.open(tmp_path, "w") as store:
        store.create_dataset("", tree_schema(version)).close()
        with store.dataset("daily") as daily, store.dataset("monthly") as monthly:
            daily.begin_steps([0, 1])
            daily.write("t", FIELD[0])
            daily.write("soil/wet", FIELD[1, :, :2])
            monthly.begin_step("2000-01-16")
            monthly.write("t", FIELD[1, 0])
            monthly.commit()
            assert load_tree(tmp_path)["daily"].sizes["time"] == 0  # a sibling's commit shows no open step
            daily.commit()
    days = np.array(["2000-01-01", "2000-01-02", "2000-01-16"], "M8[ns]")
    groups = {
        "/": xr.Dataset(coords={"x": [10.0, 20.0, 30.0]}),
        "daily": xr.Dataset({"t": (("time", "x"), FIELD[0])}, {"time": days[:2]}, {"frequency": "day"}),
        "daily/soil": xr.Dataset({"wet": (("time", "depth"), FIELD[1, :, :2])}),
        "monthly": xr.Dataset(
            {"t": (("time", "x"), FIELD[1, :1])}, {"time": days[2:]}, {"frequency": "month"}
        ),
        "empty": xr.Dataset(),
    }
    for consolidated in (None, False):
        xr.testing.assert_identical(
            load_tree(tmp_path, consolidated=consolidated), xr.DataTree.from_dict(groups)
        )
    xr.testing.assert_identical(load(tmp_path, group="monthly"), groups["monthly"])


def test_a_commit_refreshes_a_groups_own_consolidated_metadata(tmp_path, version):
    with libzarr.open(tmp_path, "w") as store:
        store.create_dataset("", tree_schema(version)).close()
        store.consolidate("monthly")
        with store.dataset("monthly") as monthly:
            monthly.begin_step(15.0)
            monthly.write("t", FIELD[0, 0])
            monthly.commit()
            assert_same(load(tmp_path / "monthly").t, FIELD[0, :1])
            assert_same(load(tmp_path, group="monthly").t, FIELD[0, :1])


def test_a_dataset_deep_in_a_new_store_has_its_parent_groups(tmp_path, version):
    schema = {"format": version, "dimensions": {"x": 2}, "variables": {"t": variable("x", values=[1, 2])}}
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("runs/a", schema):
        assert load_tree(tmp_path)["runs/a/t"].values.tolist() == [1, 2]


def test_variables_added_later_have_the_coordinates_and_a_gap_before(tmp_path, version):
    with (
        libzarr.open(tmp_path, "w") as store,
        store.create_dataset("", declare_as_mapping(version)) as dataset,
    ):
        dataset.begin_step(0.0)
        dataset.commit()
        dataset.add({"variables": {"rain": variable("time", "y", "x")}})
        dataset.add({"coordinates": {"lon": variable("y", "x", values=LATITUDE)}})
        dataset.add({"variables": {"zonal": {"type": "int8", "dimensions": ["x"]}}}, replace=True)
        dataset.begin_step(1.0)
        dataset.write("rain", FIELD[1])
        dataset.commit()
    found = load(tmp_path)
    assert_same(found.rain, np.stack([FIELD[0] * np.nan, FIELD[1]]))
    assert_same(found.zonal, np.zeros(3, "int8"))
    for name in ("t", "rain"):
        assert sorted(found[name].encoding["coordinates"].split()) == ["lat", "lon", "station"]


def with_time(**attributes):
    return {"coordinates": {"time": time_axis(**attributes)}}


# Each of these would make xarray fail or warn.
FAULTS = {
    "an unknown dimension": {"variables": {"t": variable("z")}},
    "a dimension twice": {"variables": {"t": variable("x", "x")}},
    "a scalar named after a dimension": {"variables": {"t": variable("x"), "x": variable()}},
    "another length than the parent's": {
        "variables": {"t": variable("x")},
        "groups": {"g": {"dimensions": {"x": 4}, "variables": {"t": variable("x")}}},
    },
    "other labels than the parent's": {
        "coordinates": {"x": variable("x", values=[1, 2, 3])},
        "groups": {"g": {"coordinates": {"x": variable("x", values=[4, 5, 6])}}},
    },
    "an unknown unit of time": with_time(units="dayz since 2000-01-01"),
    "an ambiguous date": with_time(units="days since 03/04/05"),
    "an unknown calendar": with_time(calendar="no_leap"),
    "a missing string": {"variables": {"t": {"type": "string", "attributes": {"_FillValue": "none"}}}},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_xarray_could_not_open_is_refused_before_anything_is_written(tmp_path, version, fault):
    sound = {"format": version, "dimensions": {"time": {"grows": True}, "x": 3}}
    with libzarr.open(tmp_path, "w") as store:
        with pytest.raises(libzarr.ZarrError):
            store.create_dataset("", sound | FAULTS[fault])
        assert list(store.raw) == []
        store.create_dataset("", sound).close()


def test_coordinates_given_as_a_list_are_stored_as_xarray_needs_them(tmp_path, version):
    variables = {
        "t": variable("x", attributes={"coordinates": ["a", "b"]}),
        "a": variable("x"),
        "b": variable(),
    }
    create(tmp_path, version, {"dimensions": {"x": 3}, "variables": variables})
    assert sorted(load(tmp_path).coords) == ["a", "b"]
