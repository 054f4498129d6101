"""A part of a store takes along all that describes it."""
# ruff: noqa: F811

import numpy as np
import pytest
from cli.conftest import store, with_netcdf, zarrctl  # noqa: F401
from interop.strict_xarray import in_both_formats, xr

zarr = pytest.importorskip("zarr")
pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")

from interop.described import attributes, create  # noqa: E402

WITH_TA = {"ta", "time", "lev", "b", "ps", "lat", "lat_bnds", "area", "flag", "crs"}


@in_both_formats
def test_a_group_brings_what_lies_above(zarrctl, store, tmp_path, version):
    create(store, version)
    zarrctl.output("copy", store, "a.zarr", "--node", "day", "--variables", "ta", "--keep-bits", "4")
    zarrctl.output("copy", store / "day", "b.zarr", "--to", "x/y", "--region", "lat=1:,time=1:")
    a, b = xr.open_zarr(tmp_path / "a.zarr"), xr.open_zarr(tmp_path / "b.zarr/x/y")
    assert set(a.variables) == WITH_TA | {a.ta.attrs["quantization"]}
    assert set(b.variables) == WITH_TA | {"hus"}
    assert a.attrs == b.attrs == {"title": "daily", "source": "model"}
    assert (b.ta.cell_measures, b.ta.ancillary_variables) == ("area: area", "flag")
    assert (b.lat_bnds.values.tolist(), b.area.values.tolist(), b.time.size) == ([[0, 60]], [6], 1)
    # What locates keeps its bits, and what is data does not.
    assert (a.lat.values.tolist(), a.b.values.tolist(), a.ps.values[0, 0]) == ([-30.1, 30.1], [0.1, 0.7], 992)
    recorded = attributes(tmp_path / "a.zarr")["_nc_dimensions"]
    assert recorded["time"]["grows"]
    assert "spare" not in recorded
    zarrctl.output("verify", "b.zarr", "--strict")


def test_a_copy_within_the_hierarchy_shares_what_it_sees(zarrctl, store):
    create(store)
    zarrctl.output("copy", store, store, "--node", "day", "--to", "again")
    assert set(zarr.open_group(store)["again"]) == {"ta", "lev", "b", "ps", "hus"}
    assert "source" not in attributes(store, "again")
    zarrctl.output("copy", store, store, "--node", "day", "--to", "north", "--region", "lat=1:")
    assert set(zarr.open_group(store)["north"]) == WITH_TA - {"time", "crs"} | {"hus"}
    assert "dangling" not in zarrctl.text("verify", store, "--json")


def test_a_copy_shares_equal_coordinates_of_its_target(zarrctl, store, tmp_path):
    create(store)
    create(tmp_path / "a.zarr", 2)
    zarrctl.output("copy", store, "a.zarr", "--node", "day", "--to", "day", "--if-exists", "replace")
    assert set(zarr.open_group(tmp_path / "a.zarr")["day"]) == {"ta", "lev", "b", "ps", "hus"}
    assert "time" not in attributes(tmp_path / "a.zarr", "day")["_nc_dimensions"]
    zarr.open_array(store / "lat", mode="r+")[0] = -20
    zarrctl.output("copy", store, "a.zarr", "--node", "day", "--variables", "hus", "--to", "other_day")
    assert set(zarr.open_group(tmp_path / "a.zarr")["other_day"]) == {"hus", "lat", "lat_bnds"}


@in_both_formats
def test_names_from_outside_give_way(zarrctl, store, tmp_path, version):
    root = xr.Dataset({"w": (("x", "n"), np.ones((2, 3)))}, {"x": [1, 2]})
    own = {"ancillary_variables": "/grid/w w"}
    part = xr.Dataset({"v": (("x", "n"), np.zeros((2, 1)), own), "w": ("x", [3, 4])}, {"x": [8, 9]})
    xr.DataTree.from_dict({"grid": root, "part": part}).to_zarr(store, zarr_format=version)
    zarrctl.output("copy", store, "a.zarr", "--node", "part")
    copy = xr.open_zarr(tmp_path / "a.zarr")
    assert (copy.v.ancillary_variables, copy.w_1.dims) == ("w_1 w", ("x_1", "n_1"))
    assert (copy.x.values.tolist(), copy.x_1.values.tolist()) == ([8, 9], [1, 2])


def test_through_netcdf(zarrctl, store, tmp_path, with_netcdf):
    netcdf4 = pytest.importorskip("netCDF4")
    create(store)
    zarrctl.output("copy", store, "all.nc")
    with netcdf4.Dataset(tmp_path / "all.nc", "a") as file:
        file.version = np.int16(3)
        file["lat"].step = file["other"].step = file["day/hus"].step = np.float32(0.5)
    zarrctl.output("copy", "all.nc", "a.zarr", "--node", "day", "--variables", "ta")
    types = attributes(tmp_path / "a.zarr")["_nc_attribute_types"]
    assert types == {"/version": "int16", "lat/step": "float32"}
    zarrctl.output("copy", "all.nc", "a.zarr", "--node", "day", "--variables", "hus", "--if-exists", "skip")
    assert attributes(tmp_path / "a.zarr")["_nc_attribute_types"] == types | {"hus/step": "float32"}

    zarrctl.output("copy", "all.nc", "ta.nc", "--node", "day/ta")
    with netcdf4.Dataset(tmp_path / "ta.nc") as file:
        assert set(file.variables) == WITH_TA
        assert file.dimensions["time"].isunlimited()
        assert (file.version.dtype, file["lat"].step.dtype) == ("i2", "f4")
    zarrctl.output("copy", store / "day/ps", "ps.nc", "--to", "g/p", "--region", "0:1,1:2")
    with netcdf4.Dataset(tmp_path / "ps.nc") as file:
        assert (file["g/p"][:].tolist(), file["g/lat_bnds"][:].tolist()) == ([[1001.1]], [[0, 60]])


def test_scalars_open_in_format_2(zarrctl, store, tmp_path):
    xr.Dataset({"zero": 0}).to_zarr(store, group="means", zarr_format=3)
    zarr.create_array(store, name="plain", shape=[2], dtype="i1")
    zarrctl.output("copy", store, "a.zarr", "--zarr-format", "2")
    assert xr.open_zarr(tmp_path / "a.zarr", group="means").zero.item() == 0
