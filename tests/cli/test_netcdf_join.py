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
        ("short v(time); v:scale_factor = .1f;", "short v(time); v:scale_factor = 0.100000001490116119;"),
        ("short v(time); v:scale_factor = 2s;", "short v(time); v:scale_factor = 3s;"),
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
        ({"more": "int v(time);"}, {"more": "string v(time);"}, "v has the types int32 and string"),
        ({"more": 'int v(time); v:units = "K";'}, {"more": 'int v(time); v:units = "C";'}, '"K" and "C"'),
        ({"more": 'int v(time); v:cell_methods = "time: mean";'},
         {"more": 'int v(time); v:cell_methods = "time: maximum";'}, 'different values of "cell_methods"'),
        ({"more": 'int v(time); v:scale_factor = "a";'}, {"more": "int v(time); v:scale_factor = 1., 2.;"},
         'different values of "scale_factor"'),
        ({"more": 'int v(time); v:grid_mapping = "crs: x"; int crs; crs:epsg = 32632;'},
         {"more": 'int v(time); v:grid_mapping = "crs: x"; int crs; crs:epsg = 32633;'},
         'crs has different values of "epsg": 32632 and 32633'),
        ({"more": 'time:bounds = "b"; double b(time, x);'},
         {"more": 'time:bounds = "b"; double b(time, x); b:calendar = "noleap";'}, "b has the calendars"),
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


def masked_values(path, name="v"):
    with netcdf4.Dataset(path) as file:
        return file[name][...].tolist()


def test_what_a_range_or_the_default_fill_masks_stays_masked(zarrctl, tmp_path):
    for name, times, scale in [("a.nc", "0, 1, 2, 3", 0.5), ("b.nc", "4, 5, 6, 7", -2.0)]:
        more = f"short v(time); v:scale_factor = {scale}; v:valid_range = -4s, 10s;"
        series(tmp_path / name, times, more=more, data="v = 1, -6, 100, _;")
    assert zarrctl.run("copy", "a.nc", "b.nc", "all.nc4").returncode == 0
    assert masked_values(tmp_path / "all.nc4") == [0.5, None, None, None, -2, None, None, None]
    # What lies outside every file's range keeps its value, which xarray shows.
    np.testing.assert_array_equal(load(tmp_path / "all.nc4").v[:4], [0.5, np.nan, 50, np.nan])
    assert load(tmp_path / "all.nc4").v.valid_range.tolist() == [-20, 8]


def test_long_integers_with_other_missing_values_stay_exact(zarrctl, tmp_path):
    big = 2**53 + 1
    for name, times, fill in [("a.nc", "0, 1", -1), ("b.nc", "2, 3", -2)]:
        series(tmp_path / name, times, more=f"int64 v(time); v:_FillValue = {fill}LL;", data=f"v = {big}, _;")
    assert zarrctl.run("copy", "a.nc", "b.nc", "all.nc4").returncode == 0
    assert masked_values(tmp_path / "all.nc4") == [big, None, big, None]
    series(tmp_path / "b.nc", "2", more="int64 v(time);", data="v = -1;")
    assert zarrctl.run("copy", "a.nc", "b.nc", "both.nc4").returncode == 0
    assert masked_values(tmp_path / "both.nc4") == [big, None, -1]
    default = 2 - 2**63
    series(tmp_path / "b.nc", "2", more="int64 v(time); v:_FillValue = 0LL;", data=f"v = {default}LL;")
    refusal = zarrctl.error(1, "copy", "a.nc", "b.nc", "no.zarr")
    assert f"b.nc: v: the value {default} would be masked" in refusal


def test_the_standard_and_the_proleptic_calendar_join_only_after_1582(zarrctl, store, tmp_path):
    a = series(tmp_path / "a.nc", "730000", "days since 0001-01-01")
    b = series(tmp_path / "b.nc", "730000", "days since 0001-01-01", calendar="proleptic_gregorian")
    zarrctl.text("copy", a, b, store)
    assert load(store, decode_times=False).time.values.tolist() == [730000, 730002]
    series(a, "1000", "days since 0001-01-01")
    series(b, "2000", "days since 0001-01-01", calendar="proleptic_gregorian")
    assert "b.nc: time: the time 0006-06-24" in zarrctl.error(1, "copy", a, b, "old.zarr")


@pytest.mark.parametrize("names_it", [True, False])
def test_files_with_a_scalar_time_join_along_it(zarrctl, store, tmp_path, names_it):
    listed = 'v:coordinates = "time lead height";' if names_it else 'v:coordinates = "lead height";'
    for name, day in [("a.nc", 2), ("b.nc", 1)]:
        ncgen(
            tmp_path / name,
            f"""dimensions: x = 2; side = 2; variables: int x(x); float v(x); {listed} double height;
                double time; time:units = "days since 2000-01-0{day}"; time:bounds = "edges";
                double edges(side); int lead; lead:standard_name = "forecast_period";
                data: x = 5, 6; v = {day}, 9; height = 2; time = 0.5; edges = 0, 1; lead = {6 * day};""",
        )
    zarrctl.text("copy", "a.nc", "b.nc", store)
    found = load(store)
    assert (found.v.dims, found.v.values.tolist()) == (("time", "x"), [[1, 9], [2, 9]])
    assert (found.lead.values.tolist(), found.height.dims, found.x.dims) == ([6, 12], (), ("x",))
    days = np.array([["2000-01-01", "2000-01-02"], ["2000-01-02", "2000-01-03"]], "M8[ns]")
    np.testing.assert_array_equal(found.edges, days)
    np.testing.assert_array_equal(found.time, days[:, 0] + np.timedelta64(12, "h"))


def test_groups_join_along_their_own_times(zarrctl, store, tmp_path):
    def group(name, times):
        return f"""group: {name} {{ dimensions: time = {times.count(",") + 1}; variables: int v(time);
                   int time(time); time:units = "days since 2000-01-01";
                   data: time = {times}; v = {times}; }}"""

    ncgen(tmp_path / "a.nc", group("day", "2, 3, 4") + group("month", "3") + group("normal", "15, 45"))
    ncgen(tmp_path / "b.nc", group("day", "0, 1") + group("month", "1") + group("normal", "15, 45"))
    zarrctl.text("copy", "a.nc", "b.nc", store)
    found = {name: node.v.values.tolist() for name, node in load(store).children.items()}
    assert found == {"day": [0, 1, 2, 3, 4], "month": [1, 3], "normal": [15, 45]}
