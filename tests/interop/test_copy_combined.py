"""The options of zarrctl copy go together: appends, updates, splits, selections and parts."""
# ruff: noqa: F811

import numpy as np
import pytest
from cli.conftest import with_netcdf, zarrctl  # noqa: F401
from interop.strict_xarray import load, load_tree, xr

pytestmark = pytest.mark.filterwarnings("ignore")
assert_identical = xr.testing.assert_identical
WRAPPED = "--select=lon=-90..90"


def maps(first, stop):
    time = np.datetime64("2023-12-29", "ns") + np.arange(first, stop).astype("m8[D]")
    values = np.arange(4.0 * first, 4 * stop).reshape(-1, 4)
    labels = {"time": time, "lon": ("lon", [0.0, 90, 180, 270], {"units": "degrees_east"})}
    return xr.Dataset({"t": (("time", "lon"), values), "orog": ("lon", [5, 6, 7, 8])}, labels, {"id": "a"})


def wrapped(data):
    part = data.isel(lon=[3, 0, 1])
    return part.assign_coords(lon=part.lon.copy(data=[-90.0, 0, 90]))


def write_run(folder, steps):
    """The group "day" has its longitudes and the global attributes above it."""
    data = maps(0, steps)
    tree = xr.DataTree.from_dict({"/": data[["orog"]], "day": data[["t"]].drop_attrs(deep=False)})
    tree.to_zarr(folder / "run.zarr", mode="w")
    return data[["t"]]


@pytest.mark.parametrize("how", ["--if-exists=update", "--append --if-exists=skip"])
def test_a_part_keeps_up_with_a_run(zarrctl, tmp_path, how):
    write_run(tmp_path, 1)
    zarrctl.output("copy", "run.zarr", "mirror")
    for steps, source in (2, ["run.zarr/day"]), (4, ["run.zarr", "--node=day"]):
        data = write_run(tmp_path, steps)
        zarrctl.output("copy", *source, "part", WRAPPED, *how.split())
        assert_identical(load(tmp_path / "part"), wrapped(data))
        zarrctl.output("copy", *source, "mirror", "--to=day", *how.split())
        assert_identical(load_tree(tmp_path / "mirror"), load_tree(tmp_path / "run.zarr"))


def test_a_member_is_selected_by_the_labels_above_it(zarrctl, with_netcdf, tmp_path):
    data = wrapped(write_run(tmp_path, 4))
    zarrctl.output("copy", "run.zarr/day/t", "lone", WRAPPED)
    for source in ["lone"], ["run.zarr/day/t", WRAPPED], ["run.zarr/day", "t", WRAPPED]:
        np.testing.assert_array_equal(zarrctl.npy("cat", *source), data.t)
    for n, source in enumerate(["run.zarr/day", "run.zarr/day/t"]):
        zarrctl.output("copy", source, f"{n}/", "--split=variable,year", WRAPPED + ",time=2023-12-31..")
        assert sorted(path.name for path in (tmp_path / str(n)).iterdir()) == ["t_2023.nc", "t_2024.nc"]
        assert_identical(xr.load_dataset(tmp_path / f"{n}/t_2023.nc"), data.isel(time=[2]))


def test_several_stores_are_cut_alike_but_not_in_time(zarrctl, tmp_path):
    maps(0, 2).to_zarr(tmp_path / "a")
    maps(2, 5).to_zarr(tmp_path / "b")
    refusal = zarrctl.error(2, "copy", "a", "b", "archive", "--append", "--select=time=2024")
    assert 'archive: cannot append: a part of "time"' in refusal
    zarrctl.output("copy", "b", "a", "archive", "--append", WRAPPED)
    assert_identical(load(tmp_path / "archive"), wrapped(maps(0, 5)))


def test_a_file_with_a_scalar_time_is_one_step(zarrctl, with_netcdf, tmp_path):
    data = maps(0, 4)
    data.time.encoding["units"] = "days since 2023-01-01"
    data["orog"] = data.orog + 0.1
    data.isel(time=[0]).to_zarr(tmp_path / "first")
    zarrctl.output("copy", "first", "old", "--keep-bits=7")
    for step in range(4):
        data.isel(time=step).to_netcdf(tmp_path / f"{step}.nc")
        zarrctl.output("copy", f"{step}.nc", "new", "--append", "--chunks=time=3")
    assert_identical(load(tmp_path / "new").t, data.t)
    # xarray has put the time on the fixed field too.
    data.assign(orog=data.orog + 1).isel(time=2).to_netcdf(tmp_path / "other.nc")
    assert '"orog" has other values' in zarrctl.error(1, "copy", "1.nc", "other.nc", "old", "--append")
    for files in ["1.nc"], ["2.nc", "3.nc"]:
        zarrctl.output("copy", *files, "old", "--append")
    rounded = data.t.assign_attrs(quantization="quantization_bitround", quantization_nsb=7)
    assert_identical(load(tmp_path / "old").t, rounded)


def test_members_are_appended_along_the_join(zarrctl, with_netcdf, tmp_path):
    data = xr.concat([maps(0, 2).t + n for n in range(3)], xr.DataArray([1, 2, 3], dims="member"))
    for n in range(3):
        data.isel(member=[n]).to_netcdf(tmp_path / f"{n}.nc")
    for files in ["0.nc"], ["1.nc", "2.nc"]:
        zarrctl.output("copy", *files, "archive", "--append", "--join=member")
    assert_identical(load(tmp_path / "archive").t, data)


def test_lead_times_are_selected_as_durations(zarrctl, tmp_path):
    steps = np.array([0, 6, 12, 24, 36], "m8[h]").astype("m8[ns]")
    xr.Dataset({"v": ("step", np.arange(5))}, {"step": steps}).to_zarr(tmp_path / "a")
    for label, found in {"360min": 1, "1.5days": 4, "PT6H..1d": [1, 2, 3]}.items():
        assert zarrctl.npy("cat", "a", "v", f"--select=step={label}").tolist() == found
    assert "one duration or a range" in zarrctl.error(2, "cat", "a", "v", "--select=step=06:00")
