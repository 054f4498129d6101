"""Fortran programs beside xarray and awkward. The Fortran side is test_peers.f90 and the example model."""

import os
import re
import shutil
import subprocess
import warnings

import numpy as np
import pytest

SPECTRA = [{"mass": [1.5, 2.5], "count": [7, 8]}, {"mass": [], "count": []}, {"mass": [3.5], "count": [9]}]
both_formats = pytest.mark.parametrize("version", [2, 3])


def start(variable, *arguments):
    if variable not in os.environ:
        pytest.skip(f"ctest sets {variable} to the program")
    command = [os.environ[variable], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def run(variable, *arguments):
    result = start(variable, *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def xr():
    return pytest.importorskip("xarray")


@pytest.fixture
def ak():
    return pytest.importorskip("awkward")


@pytest.fixture
def zarr():
    return pytest.importorskip("zarr", minversion="3")


def load(xr, path, group=None):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return xr.open_zarr(path, group=group).load()


def test_without_stat_a_failure_stops_with_its_message():
    result = start("ZARR_FORTRAN_TEST", "fail_without_stat")
    assert result.returncode > 0
    assert re.search(r"libzarr: .*no-such-store\.zarr", result.stderr)
    assert "checks failed" not in result.stdout


@both_formats
def test_xarray_and_awkward_read_what_fortran_wrote(tmp_path, xr, ak, zarr, version):
    path = tmp_path / "run.zarr"
    run("ZARR_FORTRAN_TEST", "write_for_peers", path, version)

    ds = load(xr, path)
    day, j, i = np.ogrid[1:5, 1:3, 1:4]
    expected = np.where((i == 3) & (j == 1), np.nan, 100 * i + 10 * j + day)
    assert (ds.t.dims, ds.t.dtype) == (("time", "station", "x"), np.float32)
    np.testing.assert_array_equal(ds.t, expected)
    assert ds.t.attrs == {"units": "K", "levels": [1.5, 2.0]}
    assert ds.attrs == {"title": "from Fortran"}
    assert ds.station.values.tolist() == ["Oslo", "Bergen"]
    assert ds.coords["height"].values.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert [(time.month, time.day) for time in ds.time.values] == [(2, 28), (2, 29), (2, 30), (3, 1)]
    assert ds.wet.values.tolist() == [False, True, False, False]
    assert ds.wave.values.tolist() == [1 - 1j, 2 - 2j, 3 - 3j, 4 - 4j]

    group = zarr.open_group(path, mode="r")["spectra"]
    assert group.metadata.zarr_format == version
    buffers = {name: array[...] for name, array in group.arrays()}
    assert ak.from_buffers(group.attrs["form"], group.attrs["length"], buffers).to_list() == SPECTRA


@both_formats
def test_fortran_reads_and_extends_what_xarray_wrote(tmp_path, xr, version):
    path = tmp_path / "run.zarr"
    t = np.arange(12).reshape(2, 2, 3) / 2
    t[0, 0, 0] = np.nan
    days = np.array(["2020-01-01", "2020-01-02", "2020-01-05"], "datetime64[ns]")
    xr.Dataset(
        {"t": (("time", "station", "x"), t, {"units": "K"})},
        coords={"time": days[:2], "station": ["Oslo", "Bergen"]},
    ).to_zarr(
        path, zarr_format=version, encoding={"t": {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -99}}
    )

    run("ZARR_FORTRAN_TEST", "extend_xarray", path)

    ds = load(xr, path)
    np.testing.assert_array_equal(ds.time, days)
    np.testing.assert_array_equal(ds.t, [*t, t[0, :, ::-1]])


def test_fortran_reads_what_awkward_wrote(tmp_path, ak, zarr):
    form, length, buffers = ak.to_buffers(ak.Array(SPECTRA))
    group = zarr.create_group(tmp_path / "r.zarr", attributes={"form": form.to_dict(), "length": length})
    for name, values in buffers.items():
        group.create_array(name, data=values)
    run("ZARR_FORTRAN_TEST", "read_awkward", tmp_path / "r.zarr")


def test_the_example_model_resumes_and_leaves_a_year_for_xarray(tmp_path, xr):
    path, unbroken = tmp_path / "climate.zarr", tmp_path / "unbroken"
    run("ZARR_FORTRAN_MODEL", tmp_path, 3)
    assert load(xr, path).sizes["time"] == 3
    assert "resuming after day 3" in run("ZARR_FORTRAN_MODEL", tmp_path)
    assert "365 of 365 days" in run("ZARR_FORTRAN_MODEL", tmp_path)

    ds = load(xr, path)
    assert ds.attrs["Conventions"].startswith("CF-")
    fields = ds.drop_vars(ds.precipitation.attrs["quantization"]).data_vars
    assert {name: (v.dims, v.attrs["units"]) for name, v in fields.items()} == {
        "temperature": (("time", "lat", "lon"), "K"),
        "precipitation": (("time", "lat", "lon"), "mm day-1"),
    }
    noons = np.datetime64("2021-01-01T12") + np.arange(365) * np.timedelta64(1, "D")
    np.testing.assert_array_equal(ds.time, noons)
    assert 200 < ds.temperature.values.min() < ds.temperature.values.max() < 330
    assert 0 == ds.precipitation.values.min() < ds.precipitation.values.max() < 100

    # The daily cycle averages out, and the statistics keep 12 bits of a temperature and 7 of the rain.
    day, mon = (load(xr, tmp_path / "statistics.zarr", name) for name in ("day", "mon"))
    assert abs(day.tas.values - ds.temperature.values).max() < 0.04
    assert 0 <= (day.tasmax - day.tas).min() < 3.9 < (day.tasmax - day.tas).max() < 4.1
    for name, tolerance in (("tas", 0.07), ("tasmax", 0.07), ("pr", 0.2)):
        assert abs(mon[name].values - day[name].resample(time="MS").mean().values).max() < tolerance

    run("ZARR_FORTRAN_MODEL", unbroken, 2)
    shutil.rmtree(unbroken / "restart.zarr")  # as after a kill just before the first one
    run("ZARR_FORTRAN_MODEL", unbroken, 31)
    xr.testing.assert_identical(ds.isel(time=slice(31)), load(xr, unbroken / "climate.zarr"))
    xr.testing.assert_identical(mon.isel(time=slice(1)), load(xr, unbroken / "statistics.zarr", "mon"))
