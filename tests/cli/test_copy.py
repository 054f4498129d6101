"""zarrctl copy, judged by xarray and zarr-python."""

import json
import os
import signal
import subprocess
import time
import warnings

import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load, load_tree, xr

zarr = pytest.importorskip("zarr")
numcodecs = pytest.importorskip("numcodecs")
pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")


def weather():
    random = np.random.default_rng(1)
    field = 280 + random.normal(size=(12, 6, 8))
    field[3:6] = np.nan
    grid = ("time", "lat", "lon")
    counts = random.integers(0, 3, field.shape).astype("i4")
    counts[:3] = 0
    data = xr.Dataset(
        {
            "temperature": (grid, field.astype("f4"), {"units": "°C", "grid_mapping": "crs"}),
            "marked": (grid, field.astype("f4")),
            "packed": (grid, field),
            "count": (grid, counts),
            "land": (("lat", "lon"), counts[5] > 0),
            "wave": ("lat", np.arange(6) * 1j),
            "name": ("lon", np.array(["", "a", "é", "long name"] * 2, dtype=object)),
            "crs": ((), 0),
            "seen": ("lat", np.arange(6) + 9000.5, {"units": "days since 2000-01-01"}),
            "time_bnds": (("time", "nv"), np.arange(24.0).reshape(12, 2)),
        },
        {
            "time": ("time", np.arange(12) * 2, {"units": "days since 2000-01-01", "bounds": "time_bnds"}),
            "lat": np.linspace(-50.123, 50.123, 6),
            "lon": np.arange(8),
            "area": (("lat", "lon"), field[0]),
        },
        {"title": "weather", "scale": 2.0, "nested": {"list": [1, None]}},
    )
    encoding = {name: {"chunks": (3, 6, 8)} for name in ("temperature", "marked", "packed", "count")}
    encoding["marked"] |= {"_FillValue": np.float32(1e20)}
    encoding["packed"] |= {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -999}
    return data, encoding


def save_weather(path, version):
    data, encoding = weather()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        data.to_zarr(path, zarr_format=version, encoding=encoding)
    return load(path)


def assert_same(found, expected):
    xr.testing.assert_identical(found, expected)
    assert {name: v.dtype for name, v in found.variables.items()} == {
        name: v.dtype for name, v in expected.variables.items()
    }


def files_of(path):
    return {str(file.relative_to(path)): file.read_bytes() for file in path.rglob("*") if file.is_file()}


@in_both_formats
@pytest.mark.parametrize("more", [[], ["--chunks", "time=-1,lat=2"]])
def test_the_other_format_and_back_leave_xarrays_dataset_identical(zarrctl, store, tmp_path, version, more):
    original = save_weather(store, version)
    zarrctl.output("copy", store, "other.zarr", "--zarr-format", 5 - version, *more)
    zarrctl.output("copy", "other.zarr", "back.zarr", "--zarr-format", version)
    for name, found_version in (("other.zarr", 5 - version), ("back.zarr", version)):
        assert_same(load(tmp_path / name), original)
        assert_same(load(tmp_path / name, consolidated=False), original)
        copied = zarr.open_group(tmp_path / name, mode="r")
        assert copied.metadata.zarr_format == found_version
        for variable, array in zarr.open_group(store, mode="r").arrays():
            np.testing.assert_array_equal(copied[variable][...], array[...])


@in_both_formats
def test_a_plain_copy_has_the_same_chunk_files(zarrctl, store, tmp_path, version):
    save_weather(store, version)
    zarrctl.output("copy", store, "a.zip")
    zarrctl.output("copy", "a.zip", "b.zarr")

    def chunks(path):
        return {key: value for key, value in files_of(path).items() if not value.startswith(b"{")}

    assert chunks(tmp_path / "b.zarr") == chunks(store)


def test_chunks_and_shards_change_by_name_and_by_position(zarrctl, store, tmp_path):
    original = save_weather(store, 3)
    steps = [
        ("--chunks time=-1,lon=2", (12, 6, 2), None),
        ("--chunks 2,3,-1 --shards time=6,lat=-1", (2, 3, 8), (6, 6, 8)),
        ("--chunks time=4", (4, 3, 8), (8, 6, 8)),
        ("--shards none --codec gzip:1", (4, 3, 8), None),
    ]
    for number, (options, chunks, shards) in enumerate(steps):
        zarrctl.output("copy", store, f"{number}.zarr", *options.split())
        store = tmp_path / f"{number}.zarr"
        array = zarr.open_array(store / "temperature", mode="r")
        assert (array.chunks, array.shards) == (chunks, shards)
        assert_same(load(store), original)
    assert array.compressors[0].to_dict() == {"name": "gzip", "configuration": {"level": 1}}


@in_both_formats
@pytest.mark.parametrize("region", ["time=3:-2,lon=-3:", "3:10,:,5:"])
def test_variables_bring_their_coordinates_and_a_region_cuts_all(zarrctl, store, tmp_path, version, region):
    original = save_weather(store, version)
    zarrctl.output("copy", store, "part.zarr", "--variables", "temperature,land", "--region", region)
    expected = original[["temperature", "land", "crs", "time_bnds"]].isel(time=slice(3, 10), lon=slice(5, 8))
    assert_same(load(tmp_path / "part.zarr"), expected)


@in_both_formats
def test_kept_bits_round_data_but_not_coordinates_or_missing_values(zarrctl, store, tmp_path, version):
    original = save_weather(store, version)
    zarrctl.output("copy", store, "rounded.zarr", "--keep-bits", 9)
    rounded = xr.open_zarr(tmp_path / "rounded.zarr").load()
    values = original.temperature.values
    expected = numcodecs.BitRound(9).encode(values.copy()).view("f4").reshape(values.shape)
    assert not np.array_equal(expected, values, equal_nan=True)
    for name in ("temperature", "marked"):
        np.testing.assert_array_equal(rounded[name], expected)
    assert_same(
        rounded.drop_vars(["temperature", "marked", "quantization_bitround"]),
        original.drop_vars(["temperature", "marked"]),
    )


def test_a_fill_value_that_masks_nothing_keeps_its_values_in_format_2(zarrctl, store, tmp_path):
    group = zarr.open_group(store, mode="w")
    group.create_array("v", shape=6, chunks=2, dtype="i2", fill_value=7, dimension_names=["x"])[2] = 1
    masked = group.create_array("m", shape=6, chunks=2, dtype="f4", fill_value=0, dimension_names=["x"])
    masked.attrs["_FillValue"] = -1  # as a person would write it, and as xarray cannot read it
    masked[0] = -1
    assert "the fill value changes" in zarrctl.text("copy", store, "2.zarr", "--zarr-format", 2, "--dry-run")
    for version in (2, 3):
        zarrctl.output("copy", store, f"{version}.zarr", "--zarr-format", version)
        copied = load(tmp_path / f"{version}.zarr")
        assert (copied.v.dtype, list(copied.v.values)) == ("i2", [7, 7, 1, 7, 7, 7])
        np.testing.assert_array_equal(copied.m, [np.nan, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(
    "settings",
    [
        {"dtype": ">f8", "order": "F"},
        {"dtype": "<i4", "filters": [numcodecs.Delta("<i4")], "compressors": numcodecs.Zlib(3)},
        {"dtype": "<i4", "filters": [numcodecs.Shuffle(4), numcodecs.Delta("<i4")]},
        {"dtype": "<U3", "compressors": None},
        {"dtype": "<M8[s]", "chunk_key_encoding": {"name": "v2", "separator": "/"}},
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_format_2_can_hold_reaches_format_3(zarrctl, store, tmp_path, settings):
    values = np.arange(35).reshape(5, 7).astype(settings["dtype"])
    zarr.create_array(store, shape=(5, 7), chunks=(2, 3), zarr_format=2, **settings)[...] = values
    zarrctl.output("copy", store, "3.zarr", "--zarr-format", 3)
    np.testing.assert_array_equal(zarr.open_array(tmp_path / "3.zarr", mode="r")[...], values)


def test_a_tree_is_copied_whole_or_node_by_node(zarrctl, store, tmp_path):
    tree = xr.DataTree.from_dict(
        {"/": xr.Dataset(coords={"x": [1, 2]}), "a/b": xr.Dataset({"v": ("x", [3, 4])})}
    )
    tree.to_zarr(store)
    zarrctl.output("copy", store, "one.zarr", "--variables", "a/b/v", "--zarr-format", 2)
    xr.testing.assert_identical(load_tree(tmp_path / "one.zarr"), tree)
    zarrctl.output("copy", store, "one.zarr", "--node", "a/b", "--to", "c/d")
    assert list(load_tree(tmp_path / "one.zarr")["c/d/v"].values) == [3, 4]


@in_both_formats
@pytest.mark.parametrize("target", ["old.zarr", "old.zip"])
def test_what_is_there_fails_the_copy_is_skipped_or_is_replaced(zarrctl, store, tmp_path, version, target):
    original = save_weather(store, version)
    zarrctl.output("copy", store, target, "--variables", "temperature", "--keep-bits", 0)
    assert "already exists" in zarrctl.error(1, "copy", store, target)

    zarrctl.output("copy", store, target, "--if-exists", "skip")
    zarrctl.output("copy", target, "skipped.zarr")
    skipped = xr.open_zarr(tmp_path / "skipped.zarr").load()
    assert skipped.temperature.max() == 256
    assert_same(skipped.drop_vars("temperature"), original.drop_vars("temperature"))

    zarrctl.output("copy", store, target, "--if-exists=replace", "--variables=temperature")
    zarrctl.output("copy", target, "mended.zarr")
    assert_same(load(tmp_path / "mended.zarr"), original)

    zarrctl.output("copy", store, "part.zarr", "--variables=count")
    zarrctl.output("copy", "part.zarr", target, "--if-exists=replace", "--zarr-format", 5 - version)
    zarrctl.output("copy", target, "replaced.zarr")
    assert_same(load(tmp_path / "replaced.zarr"), original[["count", "time_bnds"]])


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("new/x.zarr --chunks tim=3", 2, 'no dimension "tim"; the dimensions are lat, lon, nv, time'),
        ("new/x.zarr --chunks 1,1,1,1", 2, "no array has 4 axes"),
        ("new/x.zarr --chunks time=0", 2, "at least 1"),
        ("new/x.zarr --chunks time=3,4", 2, "mixes names and positions"),
        ("new/x.zarr --chunks time=2 --shards time=3", 2, "not a multiple"),
        ("new/x.zarr --shards time=6 --zarr-format 2", 2, "needs format 3"),
        ("new/x.zarr --region time=0:13", 2, "length 12"),
        ("new/x.zarr --variables temprature", 2, 'did you mean "temperature"'),
        ("new/x.zarr --codec zsdt", 1, '"zsdt" is not known'),
        ("new/x.zip --chunks time=-1 --max-memory 1K", 1, "the least that would do is"),
        ("test.zarr --if-exists replace", 2, "overlaps"),
        ("test.zarr/temperature/inside", 2, "overlaps"),
        ("link/inside.zip", 2, "overlaps"),
        (". --if-exists replace", 2, "overlaps"),
        ("papers --if-exists replace", 1, '"thesis.tex" and is not a Zarr node'),
    ],
)
def test_a_refused_copy_changes_nothing(zarrctl, store, tmp_path, line, status, message):
    save_weather(store, 3)
    (tmp_path / "link").symlink_to(store)
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/thesis.tex").write_text("years of work")
    before = sorted(tmp_path.rglob("*"))
    assert message in zarrctl.error(status, "copy", store, *line.split())
    assert sorted(tmp_path.rglob("*")) == before


def test_skipping_gives_no_dimension_two_lengths(zarrctl, store, tmp_path):
    original = save_weather(store, 3)
    zarrctl.output("copy", store, "short.zarr", "--variables=count", "--region=time=:4")
    assert 'dimension "time"' in zarrctl.error(1, "copy", store, "short.zarr", "--if-exists=skip")
    zarrctl.output("copy", store, "short.zarr", "--if-exists=skip", "--region=time=:4")
    assert_same(load(tmp_path / "short.zarr"), original.isel(time=slice(4)))


@in_both_formats
def test_a_target_named_as_a_folder_of_a_group_shows_in_its_consolidated_metadata(
    zarrctl, store, tmp_path, version
):
    original = save_weather(store, version)
    zarrctl.output("copy", store, "b.zarr", "--variables=count")
    zarrctl.output("copy", store / "count", "b.zarr/count", "--chunks=5,5,5", "--if-exists=replace")
    zarrctl.output("copy", store / "packed", "b.zarr/packed")
    assert_same(load(tmp_path / "b.zarr"), original[["count", "packed", "time_bnds"]])


def test_a_node_behind_a_link_is_not_half_replaced(zarrctl, store, tmp_path):
    original = save_weather(store, 3)
    zarrctl.output("copy", store, "b.zarr")
    (tmp_path / "b.zarr/count").rename(tmp_path / "elsewhere")
    (tmp_path / "b.zarr/count").symlink_to(tmp_path / "elsewhere")
    assert "link" in zarrctl.error(
        1, "copy", store, "b.zarr", "--node=count", "--to=count", "--if-exists=replace"
    )
    assert_same(load(tmp_path / "b.zarr"), original)


def test_a_region_does_not_cut_the_buffers_of_a_ragged_array(zarrctl, store):
    group = zarr.open_group(store, mode="w").create_group("rows", attributes={"form": {}, "length": 1})
    group.create_array("node0-offsets", data=np.array([0, 3]))
    assert "ragged" in zarrctl.error(2, "copy", store, "cut.zarr", "--region=0:1")


@pytest.fixture(scope="module")
def maps(tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "maps.zarr"
    values = np.random.default_rng(2).integers(0, 256, (96, 512, 512)).astype("f4")
    zarr.create_array(path, data=values, chunks=(1, 512, 512), compressors=None)
    return path, values


def test_a_dry_run_prints_the_plan_and_creates_nothing(zarrctl, maps, tmp_path):
    plan = zarrctl.text("copy", maps[0], "series.zarr", "--chunks=-1,8,8", "--max-memory=16M", "--dry-run")
    assert all(part in plan for part in ("(96, 8, 8)", "pass 1 of 2", "4096 chunks", "at most 16 MiB"))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_copy_does_not_open_and_resumes(zarrctl, maps, tmp_path, stop):
    target = tmp_path / "series.zarr"
    line = ["copy", maps[0], target, "--chunks=-1,32,32", "--max-memory=16M"]
    slow = subprocess.Popen(
        [zarrctl.program, *line, "--codec=gzip:4", "--option=threads=1"], stderr=subprocess.PIPE
    )
    while slow.poll() is None and not (target / "c/0/1/0").exists():
        time.sleep(0.002)
    slow.send_signal(stop)
    slow.communicate()
    assert slow.returncode == -stop
    with pytest.raises(FileNotFoundError):
        zarr.open(target, mode="r")
    assert any(target.rglob("temporary")) == (stop == signal.SIGKILL)
    assert json.loads((target / ".zarr-copy/journal").read_text())

    finished = (target / "c/0/1/0").stat().st_ino
    (target / "c/0/1/.zarr-tmp-1").write_text("half a chunk")
    zarrctl.output(*line, "--codec=gzip:4", "--resume")
    assert not any(target.rglob(".zarr-*"))
    assert (target / "c/0/1/0").stat().st_ino == finished
    assert sorted(os.listdir(target)) == ["c", "zarr.json"]
    np.testing.assert_array_equal(zarr.open_array(target, mode="r")[...], maps[1])
