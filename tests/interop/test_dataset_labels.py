"""Selections by label equal xarray's, on stores that xarray wrote."""

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import CALENDARS, in_both_formats, load, xr
from interop.values import assert_same
from libzarr import Nearest, Positions

TIMES = np.datetime64("2000-01-30", "ns") + np.arange(10) * np.timedelta64(12, "h")
DIMENSIONS = ("time", "member", "lat", "lon")
VARIABLES = ["plain", "packed", "masked", "counted"]


def forecast():
    rng = np.random.default_rng(0)
    coordinates = {
        "time": TIMES,
        "member": ["control", "Århus", "b"],
        "lat": np.array([60, 30, 0.1, -30, -60], "float32"),
        "lon": np.arange(0, 360, 60),
    }
    values = rng.normal(280, 10, (10, 3, 5, 6))
    values[:3, 0] = 0  # whole chunks, which xarray may leave out
    gaps = np.where(rng.random(values.shape) < 0.2, np.nan, values)
    fields = {"plain": values, "packed": gaps, "masked": gaps.astype("float32"), "counted": gaps.round()}
    return xr.Dataset({name: (DIMENSIONS, field) for name, field in fields.items()}, coordinates)


@pytest.fixture(scope="module", params=[2, 3])
def path(request, tmp_path_factory):
    chunks = {"chunks": (3, 1, 5, 6)}
    encoding = {
        "plain": chunks,
        "packed": chunks
        | {"dtype": "int16", "scale_factor": 0.02, "add_offset": 150.0, "_FillValue": -32767},
        "masked": chunks | {"_FillValue": np.float32(1e20)},
        "counted": chunks | {"dtype": "int32", "_FillValue": -9},
    }
    folder = tmp_path_factory.mktemp("forecast")
    forecast().to_zarr(folder, zarr_format=request.param, encoding=encoding)
    return folder


@pytest.fixture(scope="module")
def theirs(path):
    return load(path)


@pytest.fixture(scope="module")
def ours(path):
    with libzarr.open(path) as store, store.dataset() as dataset:
        yield dataset


def assert_close(actual, expected):
    """Unpacking may differ in the last bit, where a compiler fuses the product and the sum."""
    np.testing.assert_allclose(actual, expected, rtol=1e-15, atol=1e-13, strict=True)


def test_the_structure_is_recovered(ours):
    assert ours.dimensions == {
        "time": libzarr.Dimension(10, 3, True),
        "member": libzarr.Dimension(3, 1, False),
        "lat": libzarr.Dimension(5, 5, False),
        "lon": libzarr.Dimension(6, 6, False),
    }
    assert (ours.coordinates, ours.variables, ours.steps) == (sorted(DIMENSIONS), sorted(VARIABLES), 10)
    assert_same(ours.read("time", dtype=str).astype("M8[ns]"), TIMES)


@pytest.mark.parametrize(
    "labels",
    [
        {},
        {"lon": 120},
        {"lon": [300, 0, 300]},
        {"lon": [60.0], "member": "Århus"},
        {"lat": [-60, 60], "member": ["b", "control"]},
        {"lat": 0.1},
        {"lon": []},
        {"lon": slice(60, 240)},
        {"lon": slice(1, 59)},
        {"lon": slice(100.5, None)},
        {"lat": slice(45, -30)},
        {"time": "2000-02-01T12:00"},
        {"time": TIMES[[7, 2]]},
        {"time": slice("2000-01-31 12:00", "2000-02-02")},
        {"time": slice("2000-01", "2000-01")},
        {"time": slice("2000-02", None)},
        {"time": slice(None, TIMES[3])},
        {"time": TIMES[4], "member": "b", "lat": 30, "lon": 0},
    ],
    ids=str,
)
def test_a_selection_equals_sel(ours, theirs, labels):
    expected = theirs.sel(labels)
    for name in VARIABLES:
        assert_close(ours.read(name, labels), expected[name].values)
    several = ["counted", "plain", "packed"]
    assert_close(ours.read(several, labels), expected[several].to_dataarray().values)


@pytest.mark.parametrize(("dimension", "first", "last"), [("lat", -30, 45), ("lon", 240, 60)])
def test_a_range_against_the_axis_comes_in_the_order_asked_for(ours, theirs, dimension, first, last):
    expected = theirs.plain.sel({dimension: slice(last, first)}).isel({dimension: slice(None, None, -1)})
    assert expected.sizes[dimension] > 1
    assert_same(ours.read("plain", {dimension: slice(first, last)}), expected)


def test_positions_equal_isel(ours, theirs):
    keys = {"time": slice(None, None, -3), "member": -1, "lon": slice(2, 99)}
    labels = {dimension: Positions(key) for dimension, key in keys.items()}
    assert_same(ours.read("plain", labels), theirs.plain.isel(keys))


def test_the_nearest_labels_are_those_of_sel(ours, theirs):
    rng = np.random.default_rng(1)
    wanted = {
        "time": TIMES[0] + np.array([*rng.integers(-2000, 9000, 20), 360], "m8[m]"),
        "lat": [*rng.uniform(-90, 90, 20), 45, -45],  # the last ones lie halfway
        "lon": [*rng.uniform(-20, 380, 20), 90],
    }
    labels = {dimension: Nearest(values) for dimension, values in wanted.items()}
    assert_same(ours.read("plain", labels), theirs.plain.sel(wanted, method="nearest"))
    assert_same(
        ours.read("plain", lon=Nearest(65, 5)), theirs.plain.sel(lon=65, method="nearest", tolerance=5)
    )


@pytest.mark.parametrize(
    ("dimension", "label", "options"),
    [
        ("lon", 61, {}),
        ("lat", 0.25, {}),
        ("member", "Oslo", {}),
        ("time", "2000-01-30T06:00", {}),
        ("lon", 66, {"method": "nearest", "tolerance": 5}),
    ],
)
def test_a_label_that_sel_does_not_find_is_an_error_that_names_it(ours, theirs, dimension, label, options):
    with pytest.raises(KeyError):
        theirs.sel({dimension: label}, **options)
    with pytest.raises(KeyError, match=str(label)):
        ours.read("plain", {dimension: Nearest(label, options["tolerance"]) if options else label})


def test_raw_values_are_those_without_mask_and_scale(ours, path):
    stored = load(path, mask_and_scale=False)
    for name in VARIABLES:
        assert_same(ours.read(name, raw=True), stored[name])


def test_a_write_by_label_equals_an_assignment_in_xarray(tmp_path, path, theirs):
    version = libzarr.open(path).group().format
    labels = {"time": TIMES[[8, 1]], "member": ["b"], "lat": slice(30, -30)}
    values = np.random.default_rng(2).normal(280, 10, (4, 2, 1, 3, 6))
    values[:, 0, 0, 0] = np.nan
    changed = theirs.copy(deep=True)
    for name, field in zip(VARIABLES, values, strict=True):
        changed[name].loc[labels] = field
    changed.to_zarr(tmp_path / "theirs", zarr_format=version)
    theirs.to_zarr(tmp_path / "ours", zarr_format=version)
    with libzarr.open(tmp_path / "ours", "r+") as store, store.dataset() as dataset:
        dataset.write(VARIABLES, values, labels)
    xr.testing.assert_identical(load(tmp_path / "ours"), load(tmp_path / "theirs"))


@in_both_formats
@pytest.mark.parametrize("calendar", CALENDARS)
def test_dates_select_as_in_xarray_in_each_calendar(tmp_path, version, calendar):
    times = xr.date_range("2100-01-25", periods=90, freq="12h", calendar=calendar, use_cftime=True)
    xr.Dataset({"v": ("time", np.arange(90.0))}, {"time": times}).to_zarr(tmp_path, zarr_format=version)
    theirs = xr.open_zarr(tmp_path, decode_times=xr.coders.CFDatetimeCoder(use_cftime=True))
    with libzarr.open(tmp_path) as store, store.dataset() as ours:
        for label in (slice("2100-02", "2100-02"), slice("2100-02-28", "2100-03-01"), list(times[[80, 3]])):
            assert_same(ours.read("v", time=label), theirs.v.sel(time=label))


@in_both_formats
def test_coordinates_of_every_kind_are_recovered(tmp_path, version):
    coordinates = {
        "code": np.array(["ab", "cde"], "U3"),
        "lat": (("code", "x"), np.ones((2, 3))),
        "height": 2.0,
        "unused": ("z", [1.0]),
    }
    variables = {"v": (("code", "x"), np.arange(6).reshape(2, 3), {"limit": np.nan})}
    xr.Dataset(variables, coordinates).to_zarr(tmp_path, zarr_format=version)
    with libzarr.open(tmp_path) as store, store.dataset() as dataset:
        assert (dataset.coordinates, dataset.variables) == (sorted(coordinates), ["v"])
        assert dataset.read("v", code="cde").tolist() == [3, 4, 5]
        assert dataset.read("code").tolist() == ["ab", "cde"]
        assert dataset.read("height") == 2


@in_both_formats
def test_a_group_of_xarrays_tree_selects_by_the_labels_of_its_parent(tmp_path, version):
    groups = {"/": xr.Dataset(coords={"x": [10, 20]}), "a/b": xr.Dataset({"v": ("x", [1.0, 2.0])})}
    xr.DataTree.from_dict(groups).to_zarr(tmp_path, zarr_format=version)
    with libzarr.open(tmp_path) as store:
        assert store.dataset().read("a/b/v", x=20) == store.dataset("a/b").read("v", x=20) == 2
