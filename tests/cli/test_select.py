"""--select in copy, cat, stats, diff and plot, against xarray."""

import shutil

import numpy as np
import pytest
from cli.netcdf_files import netcdf4
from cli.stores import v2_array
from interop.strict_xarray import xr

zarr = pytest.importorskip("zarr", minversion="3", reason="zarr-python 3 is not installed")
pytest.importorskip("cftime", reason="cftime is not installed")

pytestmark = pytest.mark.filterwarnings("ignore")


def globe(lon=None, calendar="360_day", freq="10D"):
    lon = np.arange(0, 360, 20.0) if lon is None else np.asarray(lon)
    time = xr.date_range("2024-01-01", periods=9, freq=freq, calendar=calendar, use_cftime=True)
    values = np.arange(9 * 5 * len(lon), dtype="f4").reshape(9, 5, len(lon))
    values[4, 1, 0] = np.nan
    return xr.Dataset(
        {
            "tas": (("time", "lat", "lon"), values),
            "name": ("lon", np.array([f"at {one}" for one in lon], object)),
            "lon_bnds": (("lon", "nv"), np.stack([lon - 10, lon + 10], 1).astype("f8")),
        },
        {
            "time": time,
            "lat": ("lat", np.array([60.1, 30, 0, -30, -60], "f4"), {"units": "degrees_north"}),
            "lon": ("lon", lon, {"units": "degrees_east", "bounds": "lon_bnds"}),
        },
    )


def with_longitudes(data, wanted):
    """The meridians `wanted`, under these labels."""
    places = [
        int(np.flatnonzero(np.isclose((data.lon.values.astype("f8") - one + 1) % 360, 1))[0])
        for one in wanted
    ]
    part = data.isel(lon=places)
    part["lon_bnds"] = part.lon_bnds + (np.array(wanted) - part.lon.values)[:, None]
    return part.assign_coords(lon=part.lon.copy(data=np.array(wanted, part.lon.dtype)))


def load(path, **options):
    return xr.load_dataset(path, engine="zarr" if path.suffix == ".zarr" else "netcdf4", **options)


LAYOUTS = {
    "format 2": (2, {"chunks": (4, 2, 5)}),
    "one chunk": (3, {"chunks": (9, 5, 18)}),
    "shards": (3, {"chunks": (2, 2, 3), "shards": (4, 4, 9)}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_command_takes_the_same_part(zarrctl, store, tmp_path, layout):
    data = globe()
    version, encoding = LAYOUTS[layout]
    data.to_zarr(store, zarr_format=version, encoding={"tas": encoding})
    select = ["--select", "time=2024-02,lat=0..60.1N,lon=-50..50"]
    wanted = with_longitudes(data.sel(time="2024-02", lat=slice(61, 0)), [-40, -20, 0, 20, 40])

    part = tmp_path / "part.zarr"
    zarrctl.output("copy", store, part, *select)
    xr.testing.assert_identical(load(part), wanted)
    before, after = (zarr.open_array(path / "tas", mode="r") for path in (store, part))
    assert (after.chunks, after.shards, after.compressors) == (
        before.chunks,
        before.shards,
        before.compressors,
    )
    for name in ("tas", "lon", "lon_bnds", "name"):
        np.testing.assert_array_equal(
            zarrctl.npy("cat", store, name, "--select", select[1] if name == "tas" else "lon=50W..50E"),
            wanted[name],
        )
    (row,) = zarrctl.strict_json("stats", store, "tas", *select, "--json")
    assert (row["count"], row["missing"], row["minimum"]) == (45, 1, wanted.tas.min())
    assert row["mean"] == pytest.approx(float(wanted.tas.astype("f8").mean()))
    assert zarrctl.text("plot", store, "tas", *select) == zarrctl.text("plot", part, "tas")
    zarrctl.output("diff", store, part, *select)
    zarr.open_array(part / "tas")[0, 0, 1] = -1
    done = zarrctl.run("diff", store, part, *select)
    assert done.returncode == 1 and b"1 of 45 values differs" in done.stdout


@pytest.mark.parametrize(
    ("grid", "cases"),
    [
        (
            np.arange(-180, 180, 60.0),
            {
                "110..-110": [120, 180, 240],
                "110°E..110° W": [120, 180, 240],
                "0..360": [0, 60, 120, 180, 240, 300],
                "-180..180": [-180, -120, -60, 0, 60, 120],
                "240..300": [240, 300],
                "290": -60,
                "175E": -180,
            },
        ),
        (
            np.arange(0, 361, 90, dtype="i2"),
            {"-100..100": [-90, 0, 90], "260..10": [-90, 0], "0..100": [0, 90], "100W..": [270, 360]},
        ),
        (np.arange(270, -1, -90, dtype="f4"), {"-100..100": [90, 0, -90], "80..190": [180, 90]}),
        (np.arange(0, 360, 90, dtype="u2"), {"-100..100": [270, 360, 450]}),
        (np.array([0, 0.1, 180, 359.8, 359.9]), {"-0.1..0.1": [359.9 - 360, 0, 0.1]}),
    ],
)
def test_longitudes_wrap_around(zarrctl, store, grid, cases):
    xr.Dataset(coords={"lon": grid}).to_zarr(store)
    for text, wanted in cases.items():
        assert zarrctl.strict_json("cat", store, "lon", "--select", f"lon={text}", "--format=json") == wanted


def test_a_stretch_is_copied_as_stored_bytes_and_ranges_stay_true(zarrctl, store, tmp_path):
    data = globe()
    data.lon.attrs["valid_range"] = [0, 360]
    data.to_zarr(store, encoding={"tas": {"chunks": (3, 5, 9)}})
    part = tmp_path / "part.zarr"
    zarrctl.output("copy", store, part, "--select", "time=2024-02,lon=180W..10W")
    assert (part / "tas/c/0/0/0").read_bytes() == (store / "tas/c/1/0/1").read_bytes()
    assert "1 chunk copied as stored bytes" in zarrctl.text(
        "copy", store, "other.zarr", "--select", "lon=180W..10W,time=2024-02", "--dry-run"
    )
    del data.lon.attrs["valid_range"]
    xr.testing.assert_identical(load(part), with_longitudes(data.sel(time="2024-02"), range(-180, 0, 20)))


def test_absent_chunks_stay_absent_and_other_options_apply(zarrctl, store, tmp_path):
    data = globe()
    data.tas[:, :, :6] = np.nan
    data.to_zarr(store, encoding={"tas": {"chunks": (9, 5, 3)}})
    part = tmp_path / "part.zarr"
    options = ["--select", "lon=-60..100", "--region", "time=2:5", "--chunks", "lon=3", "--zarr-format", "2"]
    zarrctl.output("copy", store, part, *options)
    xr.testing.assert_identical(load(part), with_longitudes(data.isel(time=slice(2, 5)), range(-60, 101, 20)))
    assert [path.name for path in (part / "tas").glob("[0-9]*")] == ["0.0.0"]
    assert "both a region" in zarrctl.error(2, "copy", store, "x.zarr", "--select=lat=0", "--region=lat=1")


def test_each_group_has_its_own_time_and_the_grid_from_above(zarrctl, store, tmp_path):
    often, seldom = globe(calendar="noleap", freq="5D"), globe(calendar="noleap", freq="MS")
    grid = often[["lat", "lon", "lon_bnds"]]
    below = {name: data[["tas"]].drop_vars(["lat", "lon"]) for name, data in [("a", often), ("b", seldom)]}
    xr.DataTree.from_dict({"/": grid, **below}).to_zarr(store)
    select = ["--select", "time=2024-02,lon=-20..20"]
    zarrctl.output("copy", store, "part.zarr", *select)
    tree = xr.open_datatree(tmp_path / "part.zarr", engine="zarr")
    for name, data in [("a", often), ("b", seldom)]:
        wanted = with_longitudes(data.sel(time=slice("2024-02", "2024-02")), [-20, 0, 20]).tas
        xr.testing.assert_equal(tree[name].tas, wanted)
    np.testing.assert_array_equal(zarrctl.npy("cat", store, "b/tas", *select), wanted[0])


@pytest.mark.usefixtures("with_netcdf")
def test_from_and_to_netcdf(zarrctl, store, tmp_path):
    data = globe()
    data.to_netcdf(tmp_path / "in.nc")
    data.to_zarr(store)
    wanted = with_longitudes(data.sel(time=slice("2024-02-11", None)), [-20, 0, 20])
    for source, target in [("in.nc", "a.zarr"), (store, "b.nc"), ("in.nc", "c.nc")]:
        zarrctl.output("copy", source, target, "--select", "time=2024-02-11..,lon=340..20")
        xr.testing.assert_equal(load(tmp_path / target), wanted)


@pytest.mark.usefixtures("with_netcdf")
def test_stations_by_name_and_by_place(zarrctl, store, tmp_path):
    names = np.array(["Oslo    ", "Lima", "New York", "Rome"], "S8")
    with netcdf4.Dataset(tmp_path / "in.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("station", 4)
        file.createDimension("letters", 8)
        file.createVariable("name", "S1", ("station", "letters"))[:] = names.view("S1").reshape(4, 8)
        file.createVariable("lat", "f4", ("station",))[:] = [60, -12, 41, 42]
        file.createVariable("lon", "f4", ("station",))[:] = [11, 283, 286, 12]
        file.createVariable("rain", "i4", ("station",))[:] = [1, 2, 3, 4]
        file["rain"].coordinates = "name lat lon"
    zarrctl.output("copy", "in.nc", store)
    for text, wanted in {
        "station=Oslo": 1,
        "name=New York": 3,
        "station=Lima..Rome": [2, 3, 4],
        "lat=40..90": [1, 3, 4],
        "lat=40..50,lon=80W..20E": [3, 4],
    }.items():
        assert zarrctl.strict_json("cat", store, "rain", "--select", text, "--format=json") == wanted
    assert 'did you mean "Oslo"' in zarrctl.error(2, "cat", store, "rain", "--select", "station=Osloo")
    assert "name = Lima" in zarrctl.text("plot", store, "rain", "--select", "station=Lima")
    zarrctl.output("copy", store, "north.nc", "--select", "lat=40..90")
    assert list(load(tmp_path / "north.nc").name.values) == [b"Oslo    ", b"New York", b"Rome"]


def test_labels_of_64_bits_are_exact(zarrctl, store):
    first = 2**62
    xr.Dataset({"v": ("id", [0, 1, 2])}, {"id": first + np.array([0, 1, 3])}).to_zarr(store)
    for text, wanted in {f"{first + 1}": 1, f"{first + 1}..{first + 2}": [1], f"..{first}": [0]}.items():
        assert zarrctl.strict_json("cat", store, "v", "--select", f"id={text}", "--format=json") == wanted
    assert "there is no label" in zarrctl.error(2, "cat", store, "v", "--select", f"id={first + 2}")


def test_what_finds_nothing_is_refused_by_every_command(zarrctl, store, tmp_path):
    globe().drop_isel(time=[3, 4, 5]).assign(bare=("n", [1.0, 2.0])).to_zarr(store)
    for text, message in {
        "time=2024-02": "run from 2024-01-01T00:00:00 to 2024-03-21T00:00:00",
        "time=2024-04": "run from 2024-01-01",
        "time=2": "--index",
        "lat=70..80": "run from -60 to 60.1",
        "lat=30W": "not a number of degrees",
        "lat=-30S": "not a number of degrees",
        "lon=1..19": "no label lies in",
        "tiem=2024": 'did you mean "time"',
        "lat=": "DIMENSION=VALUE",
    }.items():
        assert message in zarrctl.error(2, "cat", store, "tas", "--select", text)
    for line in (["copy", "x.zarr"], ["cat", "bare"], ["stats"], ["diff", store], ["plot", "bare"]):
        assert "--index, --slice or --region" in zarrctl.error(
            2, line[0], store, *line[1:], "--select", "n=1"
        )
    assert not (tmp_path / "x.zarr").exists()
    assert "both --slice and --select" in zarrctl.error(
        2, "cat", store, "tas", "--slice=0", "--select=time=2024"
    )
    v2_array(tmp_path / "plain.zarr", np.arange(3))
    assert "no names" in zarrctl.error(2, "plot", "plain.zarr", "--select", "dim_0=1")


def test_a_wrapped_copy_resumes_only_with_the_same_part_of_the_same_source(zarrctl, store, tmp_path):
    data = globe()
    data.to_zarr(store, encoding={"tas": {"chunks": (1, 5, 6)}})
    last = store / "tas/c/8/0/0"
    sound = last.read_bytes()
    last.write_bytes(b"damaged")
    line = ["copy", store, "part.zarr", "--option=threads=1", "--max-memory=1M"]
    zarrctl.error(1, *line, "--select=lon=-40..40")
    last.write_bytes(sound)
    assert "another source or layout" in zarrctl.error(1, *line, "--select=lon=-60..20", "--resume")
    shutil.copy(store / "tas/c/1/0/2", store / "tas/c/0/0/2")
    assert "may have changed" in zarrctl.text(*line, "--select=lon=-40..40", "--resume", "--dry-run")
    zarrctl.output(*line, "--select=lon=-40..40", "--resume")
    xr.testing.assert_identical(
        load(tmp_path / "part.zarr"), with_longitudes(load(store), range(-40, 41, 20))
    )


def test_diff_copies_a_part_of_maps_into_series(zarrctl, store, tmp_path):
    values = np.random.default_rng(0).random((200, 30, 180))
    data = xr.Dataset({"v": (("n", "y", "lon"), values)}, {"lon": np.arange(0, 360, 2.0)})
    data.to_zarr(store, encoding={"v": {"chunks": (1, 30, 180), "compressors": None}})
    zarrctl.output("copy", store, "series.zarr", "--select=lon=-180..180", "--chunks=n=-1,y=3,lon=10")
    zarrctl.output("diff", store, "series.zarr", "--select=lon=-170..170", "--max-memory=1K")
