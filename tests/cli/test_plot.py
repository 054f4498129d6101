"""Plots, read back from their pixels and from their text."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cli.pictures import MISSING, WHITE, Plot, decode_png, has_colour, lightness
from cli.stores import put, v2_array, v2_group, v3_group, v3_metadata, v3_strings
from cli.tool import Tool

NORTH = {"units": "degrees_north"}
EAST = {"units": "degrees_east"}
RAMP = np.arange(12.0).reshape(3, 4)


def variable(store: Path, name: str, dimensions: str, values: Any, **attributes: Any) -> None:
    v2_group(store)
    v2_array(store / name, np.asarray(values))
    put(store / name / ".zattrs", {"_ARRAY_DIMENSIONS": dimensions.split()} | attributes)


def axis(store: Path, name: str, labels: Any, **attributes: Any) -> None:
    variable(store, name, name, labels, **attributes)


def png(zarrctl: Tool, *arguments: object, size: str = "320") -> bytes:
    zarrctl.skip_without_cairo()
    return zarrctl.output("plot", *arguments, "--size", size, "--output", "-")


def plot(zarrctl: Tool, *arguments: object) -> Plot:
    return Plot(png(zarrctl, *arguments, size="480"))


def titled(zarrctl: Tool, store: Path, title: str) -> bytes:
    variable(store, "v", "a b", RAMP, long_name=title)
    return png(zarrctl, store)


def assert_shows(picture: Plot, values: Any, low: float | None = None, high: float | None = None) -> None:
    """`values` are rows from the top, and the bar runs from `low` to `high`."""
    low = np.nanmin(values) if low is None else low
    high = np.nanmax(values) if high is None else high
    colours = picture.cells(*values.shape)
    np.testing.assert_array_equal(has_colour(colours, MISSING), np.isnan(values))
    np.testing.assert_allclose(
        picture.shares(colours), np.clip((values - low) / (high - low), 0, 1), atol=0.015
    )


def subtitle(zarrctl: Tool, *arguments: object) -> str:
    return zarrctl.text("plot", *arguments).splitlines()[1]


def line_heights(picture: Plot) -> Any:
    """For each column of pixels, from 0 at the bottom to 1; NaN where there is no line."""
    is_line = picture.area[..., 2] - picture.area[..., 0] > 50
    rows = np.linspace(1, 0, len(is_line))[:, None]
    return (is_line * rows).sum(axis=0) / np.where(is_line.any(axis=0), is_line.sum(axis=0), np.nan)


@pytest.fixture
def year(store: Path) -> Path:
    axis(store, "time", np.arange(0.5, 360), units="days since 2020-01-01", calendar="360_day")
    axis(store, "lat", [60.0, 30, 0], **NORTH)
    axis(store, "lon", [0.0, 90, 180, 270], **EAST)
    values = RAMP + np.arange(360)[:, None, None]
    variable(store, "t", "time lat lon", values, units="degC", long_name="Air temperature")
    return store


def test_lightness_rises_evenly_with_the_value(zarrctl: Tool, store: Path) -> None:
    zarrctl.skip_without_cairo()
    v2_array(store, np.tile(np.arange(32), (16, 1)))
    assert zarrctl.output("plot", store, "--output", "ramp.png") == b""
    picture = Plot((zarrctl.folder / "ramp.png").read_bytes())
    assert picture.pixels.shape[1] == 1200
    steps = np.diff(lightness(picture.cells(1, 32)[0]))
    assert steps.min() > 0.6 * steps.max()
    assert steps.sum() > 70
    assert_shows(picture, np.arange(32.0)[None])


def test_values_around_zero_are_blue_and_red_about_white(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.array([[-2.0, 0, 4], [-2, 0, 2]]))
    picture = plot(zarrctl, store)
    assert_shows(picture, np.array([[-2.0, 0, 4], [-2, 0, 2]]), -4, 4)
    cold, zero, warm = picture.cells(2, 3)[1]
    assert (cold.argmax(), warm.argmax()) == (2, 0)
    assert lightness(zero) > 95
    assert abs(lightness(cold) - lightness(warm)) < 4
    assert_shows(plot(zarrctl, store, "--colors", "sequential"), np.array([[-2.0, 0, 4], [-2, 0, 2]]))


@pytest.mark.parametrize("lat_step", [1, -1])
@pytest.mark.parametrize("lon_step", [1, -1])
@pytest.mark.parametrize("lon_first", [False, True])
def test_north_is_up_and_east_is_right(
    zarrctl: Tool, store: Path, lat_step: int, lon_step: int, lon_first: bool
) -> None:
    axis(store, "j", [40.0, 20, 0][::lat_step], **NORTH)
    axis(store, "i", [0.0, 20, 40, 60][::lon_step], **EAST)
    stored = RAMP[::lat_step, ::lon_step]
    variable(store, "v", "i j" if lon_first else "j i", stored.T if lon_first else stored)
    assert_shows(plot(zarrctl, store, "v"), RAMP)


def test_a_curvilinear_grid_is_turned_north_up(zarrctl: Tool, store: Path) -> None:
    lon, lat = np.meshgrid([170.0, 179, -172, -163], [50.0, 40, 30])
    variable(store, "nav_a", "p q", (lat + lon / 100).T[::-1, ::-1], **NORTH)
    variable(store, "nav_b", "p q", lon.T[::-1, ::-1], **EAST)
    variable(store, "v", "p q", RAMP.T[::-1, ::-1], coordinates="nav_a nav_b")
    assert_shows(plot(zarrctl, store), RAMP)


def test_so_is_one_whose_coordinates_have_a_time_as_in_wrf(zarrctl: Tool, store: Path) -> None:
    lon, lat = np.meshgrid([0.0, 1, 2, 3], [50.0, 40, 30])
    variable(store, "XLAT", "Time p q", lat[None, ::-1], **NORTH)
    variable(store, "XLONG", "Time p q", lon[None], **EAST)
    variable(store, "v", "Time p q", RAMP[None, ::-1], coordinates="XLONG XLAT")
    assert_shows(plot(zarrctl, store), RAMP)


def test_longitudes_across_the_seam_stay_together(zarrctl: Tool, store: Path) -> None:
    axis(store, "lon", [340.0, 350, 0, 10], **EAST)
    variable(store, "v", "row lon", RAMP)
    assert_shows(plot(zarrctl, store), RAMP)
    assert re.search(r"20°W .* 0° .* 10°E", zarrctl.text("plot", store))


def test_pressure_grows_downwards_and_uneven_cells_have_their_true_size(zarrctl: Tool, store: Path) -> None:
    axis(store, "p", [700.0, 300, 100], units="hPa", standard_name="air_pressure")
    variable(store, "v", "x p", RAMP.T)
    # The edges are at 0, 200, 500 and 900 hPa.
    assert_shows(plot(zarrctl, store), np.repeat(RAMP[::-1], [2, 3, 4], axis=0))


def test_a_gap_in_a_coordinate_stays_blank(zarrctl: Tool, store: Path) -> None:
    axis(store, "x", [0, 1, 8, 9])
    variable(store, "v", "row x", RAMP)
    assert has_colour(plot(zarrctl, store).cells(1, 10)[0], WHITE).tolist() == [0, 0, 1, 1, 1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("labels", [[1, 1, 2, 3], [0, np.nan, 2, 3]])
def test_labels_that_are_no_axis_give_way_to_indices(zarrctl: Tool, store: Path, labels: Any) -> None:
    axis(store, "x", labels)
    variable(store, "v", "row x", RAMP)
    assert_shows(plot(zarrctl, store), RAMP)
    assert "x (index)" in zarrctl.text("plot", store)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    "encoding",
    [
        {},
        {"_FillValue": 1e20, "dtype": "f4"},
        {"dtype": "i2", "scale_factor": -0.5, "add_offset": 9.0, "_FillValue": -99},
    ],
)
def test_values_are_those_of_xarray(zarrctl: Tool, store: Path, version: int, encoding: Any) -> None:
    xarray = pytest.importorskip("xarray", minversion="2025.1")
    values = np.where(RAMP % 5 == 2, np.nan, RAMP + 1)
    dates = np.array(["2020-06-30", "2020-07-01"], "M8[ns]")
    dataset = xarray.Dataset(
        {"v": (("time", "lat", "lon"), [values * 0, values])}, {"time": dates, "lat": [0, 1, 2]}
    )
    dataset.to_zarr(store, zarr_format=version, consolidated=False, encoding={"v": encoding})
    assert_shows(plot(zarrctl, store, "--select", "time=2020-07-01", "--range", "0:15"), values[::-1], 0, 15)


def test_an_array_outside_any_dataset_is_unpacked_too(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.array([[1, 2], [-9, 7]], ">i2"), fill_value=-9)
    put(store / ".zattrs", {"scale_factor": 10.0, "add_offset": 5.0, "missing_value": 7})
    assert_shows(plot(zarrctl, store, "--range", "0:50"), np.array([[15, 25], [np.nan, np.nan]]), 0, 50)


def test_infinities_are_set_apart_and_leave_the_scale_alone(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.array([[1, 2, 3], [np.inf, -np.inf, np.nan]]))
    picture = plot(zarrctl, store)
    finite, others = picture.cells(2, 3)
    np.testing.assert_allclose(picture.shares(finite), [0, 0.5, 1], atol=0.015)
    assert np.isnan(picture.shares(others)).all()
    assert len(np.unique(others, axis=0)) == 3


@pytest.mark.parametrize("shape", [(), (1,), (5,), (4, 5)])
@pytest.mark.parametrize(
    ("value", "remark"),
    [
        (273.15, "273.15"),
        (0.0, " 0"),
        (-1.7e308, "\N{MINUS SIGN}1.7e308"),
        (5e-324, "e-324"),
        (np.nan, "all values are missing"),
        (np.inf, "no value is finite"),
    ],
)
def test_a_field_without_variation_says_so(
    zarrctl: Tool, store: Path, shape: Any, value: float, remark: str
) -> None:
    v2_array(store, np.full(shape, value))
    assert subtitle(zarrctl, store).endswith(remark)
    assert png(zarrctl, store).startswith(b"\x89PNG")


@pytest.mark.parametrize("ends", [(-1.7e308, 1.7e308), (1e-300, 3e-300), (1e9, 1e9 + 1e-4)])
def test_extreme_ranges_keep_their_colours(zarrctl: Tool, store: Path, ends: Any) -> None:
    v2_array(store, np.array([ends, ends]))
    assert_shows(plot(zarrctl, store), np.array([[0.0, 1], [0, 1]]))


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "u8", "f2", "c8", "m8[s]", "M8[D]"])
def test_every_numeric_type(zarrctl: Tool, store: Path, dtype: str) -> None:
    v2_array(store, np.eye(2, dtype=int).astype(dtype))
    assert_shows(plot(zarrctl, store), np.eye(2))


def test_many_dimensions_give_the_first_plane_and_say_which(zarrctl: Tool, store: Path) -> None:
    values = np.random.default_rng(0).random((2, 1, 5, 6, 3))
    v2_array(store, values, [1, 1, 2, 4, 2])
    assert_shows(plot(zarrctl, store), values[0, 0, :, :, 0])
    assert subtitle(zarrctl, store) == "dim_0 = index 0,  dim_1 = index 0,  dim_4 = index 0"
    assert_shows(plot(zarrctl, store, "--slice", "1,0,::-2,1:,-1"), values[1, 0, ::2, 1:, -1])
    assert_shows(plot(zarrctl, store, "--axes", "dim_0,dim_4", "--index", "dim_3=5"), values[:, 0, 0, 5].T)


def test_an_empty_array_gives_an_empty_frame(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.zeros((0, 3, 4)))
    assert has_colour(plot(zarrctl, store).area, WHITE).all()
    assert subtitle(zarrctl, store) == "no values: dim_0 is empty"


def test_a_line_follows_its_coordinate_and_breaks_at_missing_values(zarrctl: Tool, store: Path) -> None:
    x = np.linspace(1, 0, 201) ** 1.5
    axis(store, "x", x)
    variable(store, "v", "x", np.where(abs(x - 0.5) < 0.1, np.nan, x))
    heights = line_heights(plot(zarrctl, store, "--range", "0:1"))
    places = np.linspace(0, 1, len(heights))
    assert np.isnan(heights[abs(places - 0.5) < 0.08]).all()
    drawn = (abs(places - 0.5) > 0.12) & (abs(places - 0.5) < 0.48)
    np.testing.assert_allclose(heights[drawn], places[drawn], atol=0.02)


def test_a_long_line_keeps_a_single_peak(zarrctl: Tool, store: Path) -> None:
    values = np.zeros(3_000_000, "u1")
    values[2_250_001] = 200
    v2_array(store, values, [700_000])
    heights = line_heights(plot(zarrctl, store))
    assert np.nanmax(heights) > 0.45  # the middle of a stroke from the bottom to the top
    assert abs(np.nanargmax(heights) / len(heights) - 0.75) < 0.01


def test_a_large_map_shows_the_mean_of_the_valid_values(zarrctl: Tool, store: Path) -> None:
    values = np.kron(RAMP, np.ones((300, 1500))).astype("f2")
    values[:, ::3] += 1
    values[:, 1::3] -= 1
    values[:, 2::3] = np.nan
    v2_array(store, values, [512, 700])
    assert_shows(plot(zarrctl, store), RAMP, -1, 12)


def test_terabytes_of_absent_chunks_cost_nothing(zarrctl: Tool, store: Path) -> None:
    v3_metadata(store, "uint8", [2, 2000, 10**9], [1, 1000, 1000], fill_value=1)
    put(store / "c/0/1/7", bytes([5]) * 10**6)
    put(store / "c/1/1/8", bytes([9]) * 10**6)
    assert re.search(r"^ +1\.0 .* 5\.0$", zarrctl.text("plot", store), re.M)
    assert_shows(
        plot(zarrctl, store, "--slice", "0,:,:100000"), np.pad([[5.0]], [(1, 0), (7, 92)], constant_values=1)
    )


def test_memory_does_not_grow_with_the_array(zarrctl: Tool, store: Path) -> None:
    def peak_kib(side: int) -> int:
        v3_metadata(store, "float64", [side, side], [1024, 1024])
        process = subprocess.Popen([zarrctl.program, "plot", store], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0
        return usage.ru_maxrss

    assert peak_kib(6144) - peak_kib(2048) < 64 * 1024  # the values alone differ by 256 MiB


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("", "time = 2020-01-01 12:00"),
        ("--select time=2020-02-30", "time = 2020-02-30 12:00"),
        ("--select time=2020-07", "time = 2020-07-01 12:00"),
        ("--select time=2020-07-01T23:30", "time = 2020-07-01 12:00"),
        ("--index time=-1", "time = 2020-12-30 12:00"),
        ("--select lat=40,lon=-80", "lat = 30°N,  lon = 90°W"),
        (
            "--select lat=0 --select lon=359 --select time=2020-01-03",
            "time = 2020-01-03 12:00,  lat = 0°,  lon = 0°,  value 10",
        ),
        ("--axes lon", "time = 2020-01-01 12:00,  lat = 60°N"),
    ],
)
def test_the_subtitle_gives_the_slice(zarrctl: Tool, year: Path, options: str, shown: str) -> None:
    assert subtitle(zarrctl, year, *options.split()) == shown


def test_labels_choose_the_values(zarrctl: Tool, year: Path) -> None:
    picture = plot(zarrctl, year, "--select", "time=2020-07-01,lat=0..45,lon=80:", "--range", "180:200")
    assert_shows(picture, RAMP[1:, 1:] + 180, 180, 200)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--select tiem=2020-07-01", 'did you mean "time"?'),
        ("--select time=2021-07-01", "the nearest is 359.5 (2020-12-30"),
        ("--select time=2020-07-31", "2020-07-31"),
        ("--select time=5", "--index"),
        ("--select lat=-60", "the nearest is 0"),
        ("--select lat=north", "not a number"),
        ("--select lat=70..80", "no label lies in"),
        ("--select 5", "DIMENSION=VALUE"),
        ("--index lat=3", '--index: index 3 is outside axis "lat"'),
        ("--axes lat,lat", "two different"),
    ],
)
def test_a_wrong_slice_is_refused_and_the_old_file_kept(
    zarrctl: Tool, year: Path, options: str, message: str
) -> None:
    zarrctl.skip_without_cairo()
    put(zarrctl.folder / "old.png", b"old")
    assert message in zarrctl.error(2, "plot", year, *options.split(), "--output", "old.png")
    assert (zarrctl.folder / "old.png").read_bytes() == b"old"


def test_names_as_labels_and_a_scalar_coordinate(zarrctl: Tool, store: Path) -> None:
    v3_group(store)
    v3_strings(store / "site", ["Oslo", "Paris, Texas", "Rome"])
    put(
        store / "site/zarr.json",
        json.loads((store / "site/zarr.json").read_text()) | {"dimension_names": ["site"]},
    )
    v3_metadata(store / "height", "int8", [], [], fill_value=2, attributes={"units": "m"})
    v3_metadata(
        store / "v",
        "int8",
        [3, 4],
        [3, 4],
        dimension_names=["site", "n"],
        attributes={"coordinates": "height"},
    )
    put(store / "v/c/0/0", bytes(range(12)))
    assert re.search(r"Oslo.*Paris, Texas.*Rome", zarrctl.text("plot", store), re.S)
    assert (
        subtitle(zarrctl, store, "--select", "site=Paris, Texas", "--index", "n=1")
        == "site = Paris, Texas,  n = index 1,  height = 2 m,  value 5"
    )


@pytest.mark.parametrize(
    ("units", "length", "ticks"),
    [
        ("days since 1850-01-01", 60000, r"1900 .* 2000"),
        ("days since 0001-01-01", 360, r"0001-07 .* 0001-1"),
        ("hours since 2020-02-20", 400, r"2020-02-2\d .* 2020-03-01"),
        ("minutes since 2020-02-20 03:00", 300, r"04:00 .* 07:00\s+time on 2020-02-20"),
        ("milliseconds since 2020-02-20", 300, r"200 .*\s+time \(milliseconds since"),
    ],
)
def test_times_are_dates(zarrctl: Tool, store: Path, units: str, length: int, ticks: str) -> None:
    axis(store, "time", np.arange(length), units=units)
    variable(store, "v", "time", np.arange(length))
    assert re.search(ticks, zarrctl.text("plot", store))


@pytest.mark.parametrize(
    ("units", "shown"),
    [
        ("degC", "°C"),
        ("kg m-2 s-1", "kg m⁻² s⁻¹"),
        ("m**2 s**-2", "m² s⁻²"),
        ("W/m^2", "W/m²"),
        ("kg CO2", "kg CO2"),
        ("1e-3", "1e-3"),
    ],
)
def test_units_are_set_as_people_write_them(zarrctl: Tool, store: Path, units: str, shown: str) -> None:
    variable(store, "v", "a b", RAMP, units=units)
    assert f"v ({shown})" in zarrctl.text("plot", store)


@pytest.mark.parametrize("has_fonts", [True, False])
def test_letters_are_drawn_with_or_without_fonts(
    zarrctl: Tool, store: Path, monkeypatch: pytest.MonkeyPatch, has_fonts: bool
) -> None:
    if not has_fonts:
        put(zarrctl.folder / "fonts.conf", b"<fontconfig/>")
        monkeypatch.setenv("FONTCONFIG_FILE", str(zarrctl.folder / "fonts.conf"))
    titles = [" ", "°", "⁻", "¹", "µ", "é", "e", "\U0010fffd", "".join(map(chr, range(33, 127))) * 50]
    assert len({titled(zarrctl, store, title) for title in titles}) == len(titles)


def test_a_letter_comes_from_any_font_that_has_it_or_is_spelled_out(
    zarrctl: Tool, store: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def title_end(title: str) -> int:
        top = decode_png(titled(zarrctl, store, title))[:28]
        return int(np.flatnonzero(~has_colour(top, WHITE).all(axis=0))[-1])

    # DejaVu Sans has neither. Debian's DejaVu Sans Mono has the first, and conda-forge's Ubuntu the second.
    assert min(title_end("\u2312"), title_end("\ue0ff")) < title_end("ww")
    put(zarrctl.folder / "fonts.conf", b"<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(zarrctl.folder / "fonts.conf"))
    assert abs(title_end("\u2312 \N{MINUS SIGN}∞") - title_end(r"\u2312 -inf")) <= 1


def test_controls_and_what_is_no_character_stay_text_in_a_picture(zarrctl: Tool, store: Path) -> None:
    assert titled(zarrctl, store, "<b>\n\x1b\u202e") == titled(zarrctl, store, r"<b>\n\x1b\u202e")
    assert titled(zarrctl, store, "\uffff\ud800") != titled(zarrctl, store, " ")


def test_a_line_far_outside_the_range_still_crosses_it(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.array([-1e30, 1e30]))
    heights = line_heights(plot(zarrctl, store, "--range", "0:1"))
    assert abs(np.flatnonzero(np.isfinite(heights)).mean() / len(heights) - 0.5) < 0.01


def test_a_group_gives_its_largest_variable_and_names_the_others(zarrctl: Tool, year: Path) -> None:
    variable(year, "mean", "time", np.arange(360))
    done = zarrctl.run("plot", year)
    assert (done.returncode, done.stderr) == (0, b"zarrctl: plotting t; other choices for NODE: mean\n")
    assert done.stdout.startswith(b"Air temperature\n")


def test_what_cannot_be_plotted_is_named(zarrctl: Tool, store: Path) -> None:
    v2_group(store)
    v2_array(store / "names", np.array(["a", "b"]))
    assert f"{store}: the group holds no" in zarrctl.error(1, "plot", store)
    assert f"{store}: names: it holds" in zarrctl.error(1, "plot", store, "names")
    variable(store, "v", "a b", RAMP, scale_factor="much")
    assert f"{store}: v: scale_factor" in zarrctl.error(1, "plot", store)
    variable(store, "v", "a b", RAMP)
    zarrctl.skip_without_cairo()
    assert "absent/a.png" in zarrctl.error(1, "plot", store, "--output", "absent/a.png")
    assert "No space left" in zarrctl.error(1, "plot", store, "--output", "/dev/full")
    put(store / "v/0.0", b"short")
    assert "v/0.0" in zarrctl.error(1, "plot", store)


def test_the_size_is_kept(zarrctl: Tool, year: Path) -> None:
    assert decode_png(png(zarrctl, year, size="333x222")).shape == (222, 333, 3)
    lines = zarrctl.text("plot", year, "--size", "40x16").splitlines()
    assert len(lines) <= 16
    assert max(map(len, lines)) <= 40


def test_a_pipe_gets_shades_and_no_controls(zarrctl: Tool, store: Path) -> None:
    variable(store, "v", "a b", [[0, 1], [np.nan, 0.5]], long_name="\x1b[2Jclear", units="\x07")
    text = zarrctl.text("plot", store)
    assert text.startswith("\\x1b[2Jclear\n")
    assert text.replace("\n", "").isprintable()
    assert re.search(r"\|\.+@+\n.*\| +\++\n", text, re.S)


def test_a_terminal_gets_the_same_colours(zarrctl: Tool, year: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLORTERM", "truecolor")
    status, shown = zarrctl.on_terminal("plot", year, columns=60)
    assert status == 0
    upper = re.findall(r"\x1b\[38;2;(\d+);(\d+);(\d+)m\x1b\[48;2;[\d;]+m▀", shown.decode())
    np.testing.assert_array_equal(
        np.array([upper[0], upper[-1]], int), plot(zarrctl, year).area[[0, -1], [0, -1]]
    )
    assert max(map(len, re.sub(r"\x1b\[[\d;]+m", "", shown.decode()).splitlines())) <= 60
    assert re.search("[\u2801-\u28ff]", zarrctl.on_terminal("plot", year, "--axes", "time")[1].decode())
    monkeypatch.delenv("COLORTERM")
    assert b"\x1b[38;5;" in zarrctl.on_terminal("plot", year)[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b" not in zarrctl.on_terminal("plot", year)[1]


def test_any_white_space_parts_the_listed_coordinates(zarrctl: Tool, store: Path) -> None:
    variable(store, "height", "", 2.0, units="m")
    variable(store, "member", "", 7)
    variable(store, "v", "a", [1.0, 2.0], coordinates="height\n\tmember")
    assert subtitle(zarrctl, store) == "height = 2 m,  member = 7"


def test_a_datetime_axis_has_the_unit_of_its_type(zarrctl: Tool, store: Path) -> None:
    axis(store, "time", np.arange(4).astype("M8[ns]"), units="days since 1850-01-01")
    variable(store, "v", "time", RAMP[0])
    assert "time (nanoseconds since 1970-01-01)" in zarrctl.text("plot", store)
