"""zarrctl copy A.nc B.nc STORE."""

import resource
import subprocess

import numpy as np
import pytest
from cli.netcdf_files import assert_same, load, ncgen, netcdf4, weather
from interop.strict_xarray import in_both_formats, xr

pytestmark = pytest.mark.usefixtures("with_netcdf")


def joined(*paths):
    parts = [load(path).to_dataset() for path in paths]
    return xr.concat(parts, "time", data_vars="minimal", coords="minimal", compat="equals", join="exact")


def series(path, times, units="days since 2000-01-01", kind="double", more="", data="", calendar="standard"):
    cdl = f"""dimensions: time = UNLIMITED; x = 2;
              variables: {kind} time(time); time:units = "{units}"; time:calendar = "{calendar}"; {more}
              data: time = {times}; {data}"""
    return ncgen(path, cdl)


@in_both_formats
def test_files_of_any_length_and_time_units_join_in_the_order_of_time(zarrctl, store, tmp_path, version):
    for name, first, days, encoding in [
        ("c.nc", 0, 3, {}),
        ("a.nc", 3, 1, {"units": "days since 1990-05-01 06:00", "dtype": "f8"}),
        ("b.nc", 4, 7, {"units": "minutes since 2001-01-05 12:00", "dtype": "i8"}),
        ("d.nc", 0, 0, {}),
    ]:
        part = weather(first, days)
        part.time.encoding |= encoding
        part.time_bnds.encoding |= encoding
        part.to_netcdf(tmp_path / name, unlimited_dims=["time"])
    zarrctl.text(
        "copy", "d.nc", "b.nc", "c.nc", "a.nc", store, "--zarr-format", version, "--chunks", "time=2"
    )
    xr.testing.assert_identical(load(store).to_dataset(), weather(0, 11))
    zarrctl.text("copy", "?.nc", "all.nc4")
    assert_same(store, tmp_path / "all.nc4")


@pytest.mark.parametrize(
    ("calendar", "later", "units"),
    [
        ("noleap", "days since 2001-01-01", "days since 2000-01-01"),
        ("360_day", "days since 2000-02-30 12:00", "hours since 2000-01-01"),
        ("standard", "seconds since 2020-01-01 00:00:00.25", "milliseconds since 2000-01-01"),
        ("standard", "nanoseconds since 2020-01-01 00:00:00.000000007", "nanoseconds since 2000-01-01"),
    ],
)
def test_whole_times_stay_exact(zarrctl, store, tmp_path, calendar, later, units):
    a = series(tmp_path / "a.nc", "0, 1", kind="int", calendar=calendar)
    b = series(tmp_path / "b.nc", "0, 3", later, kind="int64", calendar=calendar)
    zarrctl.text("copy", b, a, store)
    xr.testing.assert_identical(load(store).to_dataset(), joined(a, b))
    assert (load(store).time.encoding["units"], load(store).time.encoding["dtype"]) == (units, "i8")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("short v(time); v:scale_factor = .1; v:add_offset = 5.;", "short v(time); v:scale_factor = .3;"),
        ("short v(time); v:scale_factor = .1f; v:add_offset = 5.f;", "short v(time); v:scale_factor = .3f;"),
        ("short v(time); v:_FillValue = -1s;", "short v(time); v:_FillValue = 7s;"),
        ("float v(time); v:missing_value = 7.f;", "double v(time);"),
        ('byte v(time); v:_Unsigned = "true";', "int v(time);"),
    ],
)
def test_values_that_the_files_store_differently_keep_their_meaning(zarrctl, store, tmp_path, one, other):
    a = series(tmp_path / "a.nc", "0, 1, 2", more=one, data="v = -1, 7, 111;")
    b = series(tmp_path / "b.nc", "3, 4, 5", more=other, data="v = -1, 7, 111;")
    done = zarrctl.run("copy", a, b, store)
    assert (done.returncode, b"v: the files differ" in done.stderr) == (0, True)
    xr.testing.assert_identical(load(store).to_dataset(), joined(a, b))


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({}, {"times": "1, 2"}, "a.nc and b.nc overlap in time: the first ends at 2000-01-02"),
        ({}, {"times": "12, 13", "units": "hours since 2000-01-01"}, "a.nc and b.nc overlap"),
        ({"times": "0, 0.1"}, {"times": "144, 200", "units": "minutes since 2000-01-01"}, "overlap"),
        ({}, {"times": "3, 3"}, "b.nc: time is missing or does not rise at position 1"),
        ({}, {"times": "3, _"}, "b.nc: time is missing"),
        ({}, {"calendar": "noleap"}, 'a.nc and b.nc: time has the calendars "standard" and "noleap"'),
        ({}, {"units": "months since 2000-01-01"}, "a.nc and b.nc: time has the units"),
        ({"more": "int v(time);"}, {}, "a.nc has v, but b.nc does not"),
        ({}, {"more": "int v(time);"}, "b.nc has v, but a.nc does not"),
        ({"more": "int v(time);"}, {"more": "int v(time, x);"}, "dimensions (time) and (time, x=2)"),
        ({"more": "int v(time);"}, {"more": "string v(time);"}, "v has different types"),
        ({"more": 'int v(time); v:units = "K";'}, {"more": 'int v(time); v:units = "C";'}, '"K" and "C"'),
        ({"more": "int x(x);", "data": "x = 1, 2;"}, {"more": "int x(x);", "data": "x = 2, 1;"},
         "a.nc and b.nc: x has different values"),
    ],
)  # fmt: skip
def test_files_that_do_not_fit_together_are_named(zarrctl, store, tmp_path, first, second, words):
    series(tmp_path / "a.nc", **{"times": "0, 1"} | first)
    series(tmp_path / "b.nc", **{"times": "2, 3"} | second)
    assert words in zarrctl.error(1, "copy", "a.nc", "b.nc", store)
    assert not store.exists()


def test_an_integer_that_a_real_would_change_is_refused(zarrctl, store, tmp_path):
    series(tmp_path / "a.nc", "0", more="int64 v(time);", data="v = 9007199254740993;")
    series(tmp_path / "b.nc", "1", more="double v(time);", data="v = 1;")
    assert "a.nc: v: the value 9007199254740993" in zarrctl.error(1, "copy", "a.nc", "b.nc", store)


def test_variables_that_are_left_out_may_differ(zarrctl, store, tmp_path):
    series(tmp_path / "a.nc", "0", more="int v(time); int stamp;", data="v = 5; stamp = 1;")
    series(tmp_path / "b.nc", "1", more="int new; int stamp; int v(time);", data="v = 6; stamp = 2;")
    zarrctl.text("copy", "a.nc", "b.nc", store, "--variables", "v")
    assert load(store).v.values.tolist() == [5, 6]


def test_files_without_times_join_as_given_along_a_named_dimension(zarrctl, store, tmp_path):
    for name in "ab":
        ncgen(tmp_path / f"{name}.nc", f'dimensions: run = 1; variables: string v(run); data: v = "{name}";')
    assert "--join" in zarrctl.error(1, "copy", "b.nc", "a.nc", store)
    assert 'did you mean "run"' in zarrctl.error(1, "copy", "b.nc", "a.nc", store, "--join", "rum")
    assert "given twice" in zarrctl.error(1, "copy", "a.nc", "./a.nc", store, "--join", "run")
    assert b"in the order given" in zarrctl.run("copy", "b.nc", "a.nc", store, "--join", "run").stderr
    assert load(store).v.values.tolist() == ["b", "a"]


def test_more_files_than_descriptors(zarrctl, store, tmp_path):
    for day in range(200):
        with netcdf4.Dataset(tmp_path / f"{day}.nc", "w", format="NETCDF3_CLASSIC") as file:
            file.createDimension("time", None)
            file.createVariable("time", "i4", ("time",))[:] = [day]
    subprocess.run(
        [zarrctl.program, "copy", tmp_path / "*.nc", store],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
        check=True,
    )
    np.testing.assert_array_equal(load(store).time, np.arange(200))


def test_either_zero_is_the_same_missing_value(zarrctl, store, tmp_path):
    for name, time, zero in [("a.nc", "0", "0."), ("b.nc", "1", "-0.")]:
        series(tmp_path / name, time, more=f"double v(time); v:missing_value = {zero};", data="v = 5;")
    zarrctl.text("copy", "a.nc", "b.nc", store)
    assert load(store).v.encoding["missing_value"] == 0
