"""A model's streams, against xarray and cdo; and forcing, against NumPy's interpolation."""

import json
import os
import re
import subprocess
from pathlib import Path

import libzarr
import numpy as np
import pytest
from environment import plain_environment
from interop.strict_xarray import in_both_formats, load, load_tree, xr
from interop.time_statistics import METHODS, THREE_CALENDARS, UNITS, assert_close, by_cdo, by_xarray, weather


def schema_for(data, calendar, streams, **field):
    labels = {name: {"type": "float64", "values": data[name].values.tolist()} for name in ["lat", "lon"]}
    time = {"type": "float64", "attributes": {"units": UNITS, "calendar": calendar}}
    return {
        "attributes": {"title": "A run"},
        "dimensions": {"lat": 3, "lon": 4},
        "coordinates": labels | {"time": time},
        "fields": {
            "tas": {"type": "float32", "dimensions": ["lat", "lon"], "attributes": {"units": "K"}} | field
        },
        "streams": streams,
    }


def stream(every, **statistics):
    return {
        "every": every,
        "statistics": {name: {"from": a, "method": b} for name, (a, b) in statistics.items()},
    }


def run(path, schema, hours, values):
    with libzarr.open(path, "a") as store, store.open_or_create_dataset("", schema) as out:
        for hour, field in zip(hours, values, strict=True):
            out.advance(hour)
            out.sample("tas", field)


@pytest.mark.parametrize("calendar", THREE_CALENDARS)
def test_streams_equal_xarray_and_cdo_across_a_restart(tmp_path, calendar):
    hours = np.arange(0, 24 * {"standard": 152, "noleap": 151, "360_day": 150}[calendar], 8)
    data = weather(calendar, hours)
    data.to_netcdf(file := tmp_path / "in.nc")
    own = {method: ("tas", method) for method in METHODS}
    streams = {
        "day": stream("day", **own),
        "month": stream("month", **own, high=("day/maximum", "mean")),
        "season": stream("season", **own),
    }
    schema = schema_for(data, calendar, streams, missing_value=1e20)
    for part in [slice(None, 131), slice(131, None)]:
        run(tmp_path / "run.zarr", schema, hours[part], data.tas.fillna(1e20).values[part])

    tree = load_tree(tmp_path / "run.zarr")
    for every in streams:
        for method in METHODS:
            assert_close(tree[every][method], by_xarray(data.tas, every, method))
            assert_close(tree[every][method], by_cdo(file, (every, method)))
    high = tree["month"].high
    assert_close(high, by_xarray(by_xarray(data.tas, "day", "maximum"), "month", "mean"))
    assert_close(high, by_cdo(file, ("day", "maximum"), ("month", "mean")))
    assert high.attrs == {"units": "K", "cell_methods": "time: maximum within days time: mean over days"}


@in_both_formats
@pytest.mark.parametrize("calendar", [*THREE_CALENDARS[1:], "julian"])
def test_a_stream_opens_alone_with_all_that_locates_it(tmp_path, version, calendar):
    hours = np.arange(0, 36, 6)
    data = weather(calendar, hours)
    locating = {"coordinates": "height", "grid_mapping": "crs", "cell_methods": "area: mean time: point"}
    schema = schema_for(
        data,
        calendar,
        {"day": stream("day", tas=("tas", "mean")), "year": stream("year", tas=("tas", "sum"))},
        attributes=locating,
    )
    schema["format"] = version
    schema["dimensions"]["nv"] = 2
    schema["coordinates"]["height"] = {"type": "float64", "values": 2}
    schema["coordinates"]["lat"]["attributes"] = {"bounds": "lat_bnds"}
    schema["variables"] = {
        "lat_bnds": {
            "type": "int32",
            "dimensions": ["lat", "nv"],
            "values": [[-45, -15], [-15, 15], [15, 45]],
        },
        "crs": {"type": "int32", "attributes": {"grid_mapping_name": "latitude_longitude"}},
        "orography": {"type": "float32", "dimensions": ["lat", "lon"], "values": np.ones((3, 4)).tolist()},
    }
    run(tmp_path, schema, hours, data.tas.values)

    day = load(tmp_path, group="day", decode_coords="all")
    assert set(day.coords) == {"time", "time_bnds", "lat", "lat_bnds", "lon", "height", "crs"}
    assert (list(day), day.title, day.height) == (["tas"], "A run", 2)
    assert day.tas.cell_methods == "area: mean time: mean"
    assert [str(time) for time in [*day.time_bnds.values[0], *day.time.values]] == [
        "2000-01-01 00:00:00",
        "2000-01-02 00:00:00",
        "2000-01-01 12:00:00",
    ]
    tree = load_tree(tmp_path)
    assert (tree["year"].tas.shape, tree.orography.shape) == ((0, 3, 4), (3, 4))


def test_a_packed_field_packs_what_stays_in_its_range(tmp_path):
    hours = np.arange(0, 24, 6)
    data = weather("standard", hours)
    streams = {"day": stream("day", high=("tas", "maximum"), total=("tas", "sum"))}
    packing = {"type": "int16", "attributes": {"scale_factor": 0.01, "add_offset": 280}}
    run(tmp_path, schema_for(data, "standard", streams, **packing), hours, data.tas.values)
    day = load(tmp_path, group="day")
    assert (day.high.encoding["dtype"], day.total.encoding["dtype"]) == ("int16", "float64")
    np.testing.assert_allclose(day.high, by_xarray(data.tas, "day", "maximum"), atol=0.0051)
    assert_close(day.total, by_xarray(data.tas, "day", "sum"))


def test_checkpoints_are_in_nobodys_way(tmp_path, zarr):
    hours = np.arange(0, 60, 6)
    data = weather("standard", hours)
    schema = schema_for(data, "standard", {"day": stream("day", tas=("tas", "mean"))})
    store = tmp_path / "run.zarr"
    run(store, schema, hours[:6], data.tas.values[:6])
    assert list(store.rglob("state.json"))
    assert load_tree(store, consolidated=False)["day"].tas.shape == (1, 3, 4)

    def zarrctl(*arguments):
        done = subprocess.run(
            [os.environ["ZARRCTL"], *arguments],
            cwd=tmp_path,
            env=plain_environment(),
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert zarrctl("verify", store).count("\n") == 1
    zarrctl("copy", store, "copy.zarr")
    assert zarrctl("diff", store, "copy.zarr") == ""
    with pytest.raises(libzarr.ZarrError, match="no record of their run"):
        run(tmp_path / "copy.zarr", schema, hours[6:], data.tas.values[6:])

    zarrctl("move", store, "day", "daily")
    schema["streams"] = {"daily": schema["streams"]["day"]}
    run(store, schema, hours[6:], data.tas.values[6:])
    assert_close(load(store, group="daily").tas, by_xarray(data.tas, "day", "mean")[:2])
    zarrctl("delete", store, "daily")
    assert not (store / "daily").exists()
    run(store, schema, hours, data.tas.values)
    libzarr.open(store, "w").close()
    assert not list(store.rglob("state.json"))


def test_the_manuals_streams_run(tmp_path):
    page = (Path(__file__).parents[2] / "docs/statistics.md").read_text()
    streams = json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1])["streams"]
    hours = np.arange(0, 31 * 24, 3)
    data = weather("standard", hours)
    run(tmp_path, schema_for(data, "standard", streams), hours, data.tas.values)
    tree = load_tree(tmp_path)
    assert_close(tree["6hr"].tas, data.tas[::2])
    assert (tree["mon"].tasmax.long_name, tree["mon"].sizes["time"]) == ("Daily high", 1)


@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_forcing_is_what_numpy_interpolates(tmp_path, method):
    hours = np.array([0, 6, 12, 36, 42, 100])
    data = weather("noleap", hours)
    data.to_zarr(tmp_path, encoding={"tas": {"chunks": (4, 2, 4), "_FillValue": np.float32(1e20)}})
    steps = xr.DataArray(data.tas.values.astype("f8"), {"hour": hours}, ["hour", "lat", "lon"])
    with (
        libzarr.open(tmp_path) as store,
        store.dataset("") as source,
        source.forcing("tas", method=method) as tas,
    ):
        for hour in np.random.default_rng(0).uniform(0, 100, 30):
            wanted = np.apply_along_axis(
                lambda series, hour=hour: np.interp(hour, hours, series), 0, steps.values
            )
            assert_close(
                tas.read(hour), wanted if method == "linear" else steps.sel(hour=hour, method="nearest")
            )
