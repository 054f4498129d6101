"""The commands that look into a store, on netCDF files."""

import json

import numpy as np
import pytest
from cli.netcdf_files import ncgen, netcdf4, weather

pytestmark = pytest.mark.usefixtures("with_netcdf")


def test_info_tells_of_the_file_and_not_of_a_store(zarrctl, tmp_path):
    encoding = {"zlib": True, "complevel": 4, "chunksizes": (1, 2, 5), "_FillValue": -9.5}
    weather().to_netcdf(tmp_path / "a.nc", encoding={"tas": encoding}, unlimited_dims=["time"])
    weather(6).drop_vars("zone").to_netcdf(tmp_path / "old.cdf", format="NETCDF3_64BIT")
    root, tas, lat = (zarrctl.strict_json("info", "a.nc", node, "--json") for node in ["", "tas", "lon"])
    assert (root["format"], root["stored_bytes"]) == ("netCDF-4", (tmp_path / "a.nc").stat().st_size)
    with netcdf4.Dataset(tmp_path / "a.nc") as file:
        assert list(root["attributes"]) == list(zarrctl.strict_json("attrs", "a.nc")) == file.ncattrs()
    assert (tas["chunks"], tas["codec"], tas["stored_bytes"]) == ([1, 2, 5], "shuffle+zlib:level=4", None)
    assert tas["fill_value"] == tas["attributes"]["_FillValue"] == -9.5
    assert (lat["chunks"], lat["codec"], lat["fill_value"]) == (None, "none", None)
    assert "netCDF 64-bit offset" in zarrctl.text("info", "old.cdf")
    assert "Zarr" not in zarrctl.text("info", "a.nc", "tas")
    assert "stored" not in zarrctl.text("tree", "a.nc") + zarrctl.text("verify", "a.nc")
    assert zarrctl.strict_json("verify", "a.nc", "--json") == []
    assert "current" not in zarrctl.text("tune", "a.nc", "--codec", "zstd")


def test_a_pattern_is_read_as_one_dataset(zarrctl, tmp_path):
    weather(6).to_netcdf(tmp_path / "a.nc")
    weather(0).to_netcdf(tmp_path / "b.nc")
    whole = weather(0, 12).tas.values
    np.testing.assert_array_equal(zarrctl.npy("cat", "*.nc", "tas"), whole)
    (row,) = zarrctl.strict_json("stats", "*.nc", "tas", "--json")
    assert (row["missing"], row["maximum"]) == (12, np.nanmax(whole))
    assert zarrctl.strict_json("info", "*.nc", "--json")["files"] == 2
    assert "tas" in zarrctl.text("plot", "*.nc", "tas")
    # The values would lie under the wrong latitudes.
    weather(12).isel(lat=slice(None, None, -1)).to_netcdf(tmp_path / "c.nc")
    assert "lat" in zarrctl.error(1, "cat", "*.nc", "tas", "--format", "raw")


def test_diff_finds_only_real_differences(zarrctl, tmp_path):
    weather().to_netcdf(tmp_path / "a.nc", unlimited_dims=["time"])
    for version in "23":
        zarrctl.text("copy", "a.nc", f"{version}.zarr", "--zarr-format", version)
        assert zarrctl.text("diff", "a.nc", f"{version}.zarr") == ""
    metadata = json.loads((tmp_path / "3.zarr/count/zarr.json").read_text())
    (tmp_path / "3.zarr/count/zarr.json").write_text(json.dumps(metadata | {"fill_value": 7}))
    zarrctl.text("copy", "3.zarr", "b.nc")
    assert zarrctl.text("diff", "3.zarr", "b.nc") == ""
    with netcdf4.Dataset(tmp_path / "b.nc", "a") as file:
        file["tas"][2, 0, 0] += 1
    done = zarrctl.run("diff", "a.nc", "b.nc")
    assert (done.returncode, done.stdout.split(b",")[0]) == (1, b"tas: 1 of 120 values differs")
    assert "only Zarr stores" in zarrctl.error(2, "diff", "a.nc", "3.zarr", "--encoding")


def test_an_unreadable_variable_leaves_the_rest(zarrctl, tmp_path):
    ncgen(
        tmp_path / "a.nc",
        "types: int(*) row; dimensions: x = 2; variables: row r(x); int v(x); data: v = 3, 4;",
    )
    for command in ["tree", "stats", "info"]:
        done = zarrctl.run(command, "a.nc")
        assert (done.returncode, b"v" in done.stdout, done.stderr.count(b"a.nc")) == (1, True, 1), done.stderr
        assert b"a.nc: r: its type is" in done.stderr
    assert zarrctl.strict_json("cat", "a.nc", "v", "--format", "json") == [3, 4]


def test_a_file_is_never_changed(zarrctl, tmp_path):
    weather().to_netcdf(tmp_path / "a.nc")
    before = (tmp_path / "a.nc").read_bytes()
    for line in [["consolidate", "a.nc"], ["verify", "*.nc", "--clean"]]:
        assert "a.nc: this is a netCDF file, which can only be read" in zarrctl.error(1, *line)
    assert "only a Zarr store" in zarrctl.error(1, "chunk", "a.nc", "tas", "--key", "0.0.0")
    assert (tmp_path / "a.nc").read_bytes() == before


def test_files_without_times_join_by_their_numbers_or_are_refused(zarrctl, tmp_path):
    for number in [1, 2, 10]:
        with netcdf4.Dataset(tmp_path / f"out_{number}.nc", "w") as file:
            file.createDimension("time", None)
            file.createVariable("v", "i4", ["time"])[:] = [number]
    assert zarrctl.strict_json("cat", "out_*.nc", "v", "--format", "json") == [1, 2, 10]
    for order in [(1, 10, 2), (10, 1, 2)]:  # as shells sort them in two locales
        assert "in quotes" in zarrctl.error(2, "copy", *(f"out_{n}.nc" for n in order), "j.zarr")
    assert zarrctl.run("copy", "out_10.nc", "./out_2.nc", "j.zarr").returncode == 0
    assert zarrctl.strict_json("cat", "j.zarr", "v", "--format", "json") == [10, 2]
