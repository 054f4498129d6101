"""zarrctl resample, against xarray and cdo."""

import re

import numpy as np
import pytest
from cli.netcdf_files import weather as daily_weather
from interop.strict_xarray import in_both_formats, load, xr
from interop.time_statistics import METHODS, THREE_CALENDARS, assert_close, by_cdo, by_xarray, weather

pytestmark = pytest.mark.filterwarnings("ignore")
TWO_DAYS = np.arange(0, 48, 6)


def resample(zarrctl, *arguments, every="month", method="mean", **options):
    """The result, with its times as numbers, and the notes."""
    result = zarrctl.folder / f"result{len(list(zarrctl.folder.iterdir()))}.zarr"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    done = zarrctl.run("resample", *arguments, result, "--every", every, "--method", method, *flags)
    assert (done.returncode, done.stdout) == (0, b""), done.stderr
    load(result)
    return load(result, decode_times=False), done.stderr.decode()


@pytest.mark.parametrize("calendar", THREE_CALENDARS)
def test_it_equals_xarray_and_cdo(zarrctl, store, tmp_path, calendar):
    data = weather(calendar, np.arange(0, 430 * 24, 8))
    data.to_zarr(store, encoding={"tas": {"chunks": (50, 2, 3), "_FillValue": np.float32(1e20)}})
    data.to_netcdf(tmp_path / "in.nc")
    cases = [("month", method) for method in METHODS] + [
        ("day", "maximum"),
        ("season", "sum"),
        ("year", "mean"),
    ]
    for every, method in cases:
        ours, _ = resample(zarrctl, store, every=every, method=method)
        assert_close(ours.tas, by_xarray(data.tas, every, method))
        assert_close(ours.tas, by_cdo(tmp_path / "in.nc", (every, method)))
        assert ours.tas.attrs == {"units": "K", "cell_methods": f"time: {method}"}
        assert ours.time.calendar == calendar


@pytest.mark.usefixtures("with_netcdf")
def test_netcdf_files_are_joined_and_all_that_lacks_time_is_copied(zarrctl, tmp_path):
    parts = [daily_weather(0, 40), daily_weather(40, 19)]
    for number, part in enumerate(parts):
        part.to_netcdf(tmp_path / f"{number}.nc")
    ours, notes = resample(zarrctl, "0.nc", "1.nc")
    data = xr.concat(parts, "time", data_vars="minimal")
    assert notes == ""
    assert_close(ours.tas, by_xarray(data.tas, "month", "mean"))
    assert_close(ours["count"], by_xarray(data["count"], "month", "mean").transpose("lat", "time"))
    xr.testing.assert_identical(ours.land, data.land)
    np.testing.assert_equal(ours.attrs, data.attrs)
    assert ours.time_bnds.values.tolist() == [[0, 744], [744, 1416]]
    assert ours.time.values.tolist() == [372, 1080]
    assert set(resample(zarrctl, "0.nc", variables="count")[0].variables) == {
        "count",
        "lat",
        "height",
        "zone",
        "time",
        "time_bnds",
    }


@in_both_formats
def test_packed_values_are_unpacked_and_netcdfs_default_fill_is_missing(zarrctl, store, version):
    data = weather("standard", TWO_DAYS)
    data["unwritten"] = data.tas.fillna(9.969209968386869e36)
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32768}
    data.to_zarr(store, zarr_format=3, encoding={"tas": packing, "unwritten": {"_FillValue": None}})
    ours, _ = resample(zarrctl, store, every="day", method="sum", zarr_format=version)
    assert_close(ours.tas, by_xarray(xr.open_zarr(store).tas.load(), "day", "sum"))
    assert_close(ours.unwritten, by_xarray(data.tas, "day", "sum"))
    assert "scale_factor" not in ours.tas.encoding


def test_methods_are_told_in_order_and_months_count_by_their_length(zarrctl, store, tmp_path):
    data = weather("noleap", np.arange(0, 365 * 24, 12)).fillna(1)
    data.tas.attrs["cell_methods"] = "area: mean time: point"
    data.to_zarr(store)
    zarrctl.output("resample", store, "daily.zarr", "--every=day", "--method=max")
    zarrctl.output("resample", "daily.zarr", "monthly.zarr", "--every=month", "--method=mean")
    ours, _ = resample(zarrctl, "monthly.zarr", every="year")
    assert ours.tas.cell_methods == "area: mean time: maximum within days time: mean over days"
    assert_close(ours.tas, by_xarray(by_xarray(data.tas, "day", "maximum"), "year", "mean"))
    ours, _ = resample(zarrctl, "monthly.zarr", every="season", method="min")
    assert ours.tas.cell_methods.endswith("time: mean over days time: minimum")
    assert "longer than a period" in zarrctl.error(
        2, "resample", "monthly.zarr", "x.zarr", "--every=day", "--method=mean"
    )


def test_a_mean_that_is_labelled_with_its_end_goes_by_its_bounds(zarrctl, store):
    ends = np.arange(1, 61)
    time = ("time", ends, {"units": "days since 2000-01-01", "calendar": "360_day", "bounds": "ends"})
    xr.Dataset(
        {"v": ("time", ends), "ends": (("time", "nv"), np.c_[ends - 1, ends])}, {"time": time}
    ).to_zarr(store)
    ours, notes = resample(zarrctl, store, method="max")
    assert (ours.v.values.tolist(), ours.ends.values.tolist(), notes) == ([30, 60], [[0, 30], [30, 60]], "")


def test_a_period_that_is_not_whole_is_shown_and_told(zarrctl, store):
    hours = np.array([12, 18, 24, 42, 72, 78, 84, 90, 96])
    weather("standard", hours).fillna(1).to_zarr(store)
    ours, notes = resample(zarrctl, store, every="day", least_valid=0.6)
    assert ours.time_bnds.values.tolist() == [[12, 24], [24, 48], [72, 96], [96, 102]]
    assert ours.time_coverage.values.tolist() == [1, 0.5, 1, 1]
    assert ours.tas.isnull().all(["lat", "lon"]).values.tolist() == [True, True, False, True]
    assert "2000-01-01T12:00:00 to 2000-01-02T00:00:00, 2000-01-05T00:00:00 to" in notes
    assert "missing within" in notes


def test_a_result_with_gaps_passes_them_on(zarrctl, store):
    weather("standard", np.array([0, 6, 12, 18, 24, 42])).fillna(1).to_zarr(store)
    assert zarrctl.run("resample", store, "daily.zarr", "--every=day", "--method=mean").returncode == 0
    ours, notes = resample(zarrctl, "daily.zarr", every="2 days")
    assert (ours.time_coverage.values.tolist(), "missing within" in notes) == ([0.75], True)


@pytest.mark.parametrize("label", ["MS", "ME"])
def test_a_monthly_step_without_bounds_stands_for_its_month(zarrctl, store, label):
    months = xr.date_range("2001-01-01", periods=14, freq=label).delete(6)
    data = xr.Dataset({"v": ("time", np.arange(13.0))}, {"time": months})
    data.to_zarr(store, encoding={"time": {"units": "days since 2001-01-01"}})
    ours, _ = resample(zarrctl, store, every="season")
    assert ours.time_bnds.values.tolist() == [[0, 59], [59, 151], [151, 243], [243, 334], [334, 424]]
    assert_close(ours.time_coverage, np.array([1, 1, 61 / 92, 1, 1]))
    assert_close(ours.v, by_xarray(data.v, "season", "mean"))


def test_dates_and_bounds_are_found_as_models_write_them(zarrctl, store):
    ends = np.arange(1.0, 5)
    xr.Dataset(
        {
            "v": (
                ("t", "bnds"),
                np.c_[ends, ends, -ends],
                {"cell_methods": "time: point", "valid_min": -3.5},
            ),
            "centered": ("t", ends, {"units": "days since 2000-01-01"}),
            "centered_bounds": (("t", "nv"), np.c_[ends - 1, ends]),
        }
    ).to_zarr(store)
    ours, _ = resample(zarrctl, store, every="2 days", join="t")
    assert ours.centered_bounds.values.tolist() == [[0, 2], [2, 4]]
    assert ours.v.values.tolist() == [[1.5, 1.5, -1.5], [3.5, 3.5, -3]]
    assert ours.v.cell_methods == "t: mean"


def test_a_result_keeps_its_formula_but_no_mark_or_rounding_that_is_untrue(zarrctl, store):
    data = xr.Dataset(
        {"v": (("time", "lev"), [[1.0], [-1.0]]), "a": ("lev", [0.5]), "other": ("time", [1, 2])},
        {"time": xr.date_range("2001-01-01", periods=2), "lev": ("lev", [1], {"formula_terms": "a: a"})},
    )
    data.to_zarr(store, encoding={"v": {"_FillValue": 0.0}})
    zarrctl.output("copy", store, "rounded.zarr", "--keep-bits=5")
    ours, _ = resample(zarrctl, "rounded.zarr", variables="v")
    assert set(ours.variables) == {"v", "a", "lev", "time", "time_bnds"}
    assert (ours.v.values.tolist(), ours.v.attrs) == ([[0]], {"cell_methods": "time: mean"})
    assert "quantization_bitround" not in resample(zarrctl, "rounded.zarr")[0]


def test_points_and_counts_of_steps(zarrctl, store):
    data = weather("standard", TWO_DAYS + 3)
    data.to_zarr(store)
    ours, notes = resample(zarrctl, store, every="day", method="point")
    assert (ours.time.values.tolist(), notes) == ([3, 27], "")
    assert_close(ours.tas, data.tas[::4])
    assert resample(zarrctl, store, every="day")[0].time_bnds.values.tolist() == [[0, 24], [24, 48]]
    ours, _ = resample(zarrctl, store, every="3 steps", method="max")
    assert_close(ours.tas, data.tas.drop_vars("time").coarsen(time=3, boundary="pad").max())


def test_a_group_takes_the_coordinates_above_it_and_names_what_it_leaves_out(zarrctl, store):
    data = (
        weather("standard", TWO_DAYS)
        .assign(note=("time", list("abcdefgh")))
        .assign_coords(height=("time", TWO_DAYS))
    )
    xr.DataTree.from_dict({"/": data.drop_dims("time"), "atm": data}).to_zarr(store)
    assert "one of the groups: atm" in zarrctl.error(
        2, "resample", store, "x.zarr", "--every=day", "--method=mean"
    )
    ours, notes = resample(zarrctl, store, every="day", node="atm")
    assert set(ours.variables) == {"tas", "lat", "lon", "time", "time_bnds"}
    assert "left out: height, note" in notes


def test_the_bits_depend_on_neither_chunks_nor_memory_nor_threads(zarrctl, tmp_path):
    values = np.random.default_rng(0).normal(size=(70, 150, 130))
    data = xr.Dataset({"v": (("time", "y", "x"), values)}, {"time": xr.date_range("2001-01-01", periods=70)})
    results = []
    for number, chunks in enumerate([(1, 150, 130), (70, 20, 30), (16, 64, 64)]):
        data.to_zarr(tmp_path / f"{number}.zarr", encoding={"v": {"chunks": chunks}})
        options = [{}, {"max_memory": "4M"}, {"option": "threads=1"}][number]
        results.append(resample(zarrctl, f"{number}.zarr", method="std", **options)[0].v.values.tobytes())
    assert len(set(results)) == 1
    refusal = zarrctl.error(
        1, "resample", "2.zarr", "x.zarr", "--every=month", "--method=std", "--max-memory=1M"
    )
    resample(zarrctl, "2.zarr", method="std", max_memory=re.search(r"(\d+M) would do", refusal)[1])


def test_a_failure_leaves_nothing(zarrctl, store, tmp_path):
    weather("standard", TWO_DAYS).to_zarr(store)
    weather("standard", np.array([0, 6, 6])).to_zarr(tmp_path / "twice.zarr")
    (store / "tas/c/0/0/0").write_bytes(b"damaged")
    before = set(tmp_path.iterdir())
    daily = ["--every=day", "--method=mean"]
    for status, arguments, words in [
        (1, [store, "x.zarr", *daily], "tas/c/0/0/0"),
        (1, ["twice.zarr", "x.zarr", *daily], "2000-01-01T06:00:00 is repeated"),
        (1, [store, "twice.zarr", *daily], "twice.zarr"),
        (1, [store, "x.zarr", *daily, "--variables=ta"], 'did you mean "tas"'),
        (2, [store, "x.nc", *daily], "zarrctl copy"),
        (2, [store, "x.zarr", "--every=day"], "--method is needed"),
        (2, [store, "x.zarr", "--every=week", "--method=mean"], 'unknown unit "week"'),
        (2, [store, "x.zarr", *daily, "--least-valid=80"], "from 0 to 1"),
    ]:
        done = zarrctl.run("resample", *arguments)
        assert (done.returncode, words in done.stderr.decode()) == (status, True), done.stderr
        assert set(tmp_path.iterdir()) == before
