"""copy --append, against what xarray would join."""
# ruff: noqa: F811

import shutil

import libzarr
import numpy as np
import pytest
from cli.conftest import with_netcdf, zarrctl  # noqa: F401
from interop.strict_xarray import in_both_formats, load, load_tree, xr

pytestmark = pytest.mark.filterwarnings("ignore")


def days(first, stop):
    step = np.arange(first, stop)
    time = np.datetime64("2024-01-01", "ns") + step.astype("m8[D]")
    data = xr.Dataset(
        {
            "t": (("time", "lat"), np.outer(step, [1, 2, 3]).astype("f4"), {"units": "K"}),
            "late": (("lat", "time"), np.outer([1, 2, 3], step).astype("i2")),
            "note": ("time", np.array([f"day {n}" for n in step], object)),
            "time_bnds": (("time", "nv"), np.stack([time, time + np.timedelta64(1, "D")], 1)),
            "orog": ("lat", [1.1, 2.2, 3.3]),
            "crs": ((), 0, {"grid_mapping_name": "latitude_longitude", "earth_radius": 6371e3}),
        },
        {"time": ("time", time, {"bounds": "time_bnds"}), "lat": [-60.0, 0, 60], "height": 2.0},
    )
    data.t.attrs["grid_mapping"] = "crs"
    data.time.encoding["units"] = f"hours since 2024-01-{first + 1:02}"
    return data


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def append(tmp_path, source="new", **settings):
    return libzarr.copy(tmp_path / source, tmp_path / "archive", append=True, **settings)


@pytest.mark.parametrize(
    "layout",
    [
        {"zarr_format": 2, "encoding": {"t": {"chunks": (2, 2)}, "late": {"_FillValue": -9}}},
        {"encoding": {"t": {"chunks": (1, 2), "shards": (4, 4)}, "late": {"_FillValue": -9}}},
        {"consolidated": False, "encoding": {"t": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}}},
    ],
)
def test_steps_join_an_archive_of_xarray(zarrctl, tmp_path, layout):
    archive = days(0, 3)
    archive.t.attrs["actual_range"] = [0, 6]
    archive.to_zarr(tmp_path / "archive", **layout)
    whole = days(0, 12)
    whole.t[4, 1] = np.nan
    whole.isel(time=slice(3, 6)).to_zarr(tmp_path / "b", zarr_format=2)
    days(6, 9).to_zarr(tmp_path / "a")
    whole.to_zarr(tmp_path / "grown")
    zarrctl.output("copy", "a", "b", "archive", "--append")
    assert "--if-exists skip" in zarrctl.error(1, "copy", "grown", "archive", "--append")
    for _ in range(2):
        zarrctl.output("copy", "grown", "archive", "--append", "--if-exists=skip")
    for consolidated in True, False:
        xr.testing.assert_identical(load(tmp_path / "archive", consolidated=consolidated), whole)


def test_a_monthly_job_needs_no_first_time(zarrctl, with_netcdf, tmp_path):
    for n in range(4):
        days(2 * n, 2 * n + 2).to_netcdf(tmp_path / f"{n}.nc")
    options = ["archive", "--append", "--chunks=time=3", "--keep-bits=9", "--codec=zstd"]
    zarrctl.output("copy", "0.nc", *options)
    zarrctl.output("copy", "1.nc", "2.nc", *options)
    zarrctl.output("copy", "3.nc", "archive", "--append")
    found = load(tmp_path / "archive")
    assert found.t.attrs.pop("quantization_nsb") == 9
    xr.testing.assert_identical(
        found.drop_vars(found.t.attrs.pop("quantization")).drop_vars("orog"), days(0, 8).drop_vars("orog")
    )
    assert "--append" in zarrctl.error(2, "copy", "archive", "0.nc", "--append")


def test_several_stores_create_an_archive(zarrctl, tmp_path):
    days(0, 2).to_zarr(tmp_path / "a")
    days(2, 4).to_zarr(tmp_path / "b")
    assert "already is a step" in zarrctl.error(1, "copy", "a", "a", "archive", "--append")
    assert "4 steps" in zarrctl.text("copy", "b", "a", "archive", "--append", "--dry-run")
    assert not (tmp_path / "archive").exists()
    zarrctl.output("copy", "b", "a", "archive", "--append")
    xr.testing.assert_identical(load(tmp_path / "archive"), days(0, 4))


def with_attributes(data, name, **attributes):
    data[name].attrs.update(attributes)
    return data


def test_a_refusal_changes_no_file(tmp_path):
    days(2, 4).to_zarr(tmp_path / "archive", encoding={"t": {"dtype": "i2", "_FillValue": 12}})
    before = files_of(tmp_path / "archive")
    new = lambda: days(5, 6)  # noqa: E731
    for source, settings, words in [
        (days(3, 5), {}, "already is a step at 2024-01-04"),
        (days(0, 5), {"if_exists": "skip"}, "2024-01-01.* is before the last"),
        (new().isel(lat=slice(None, None, -1)), {}, '"lat" has other values'),
        (new().assign_coords(height=10.0), {}, '"height" has other values'),
        (new().drop_vars("height"), {}, 'only the dataset has the coordinate "height"'),
        (new().assign(orog=new().orog + 1), {}, '"orog" has other values'),
        (with_attributes(new(), "t", units="degC"), {}, 'units "K" and "degC"'),
        (with_attributes(new(), "crs", earth_radius=1.0), {}, "earth_radius"),
        (new().convert_calendar("noleap").drop_vars("time_bnds"), {}, "calendar"),
        (new().assign(t=new().t.copy(data=[[0.5, 1, 2]])), {}, "0.5 cannot be stored exactly"),
        (days(4, 5), {}, "12 would be masked"),
        (new().assign(more=new().t), {}, 'only the source has the variable "more"'),
        (new(), {"variables": "t"}, 'only the dataset has the variable "late"'),
        (new(), {"chunks": {"time": 7}}, "cannot change"),
        (new(), {"format": 2}, "cannot change"),
        (new(), {"if_exists": "replace"}, "fail or skip"),
        (new(), {"max_memory": 10}, "too small"),
    ]:
        source.to_zarr(tmp_path / "new", mode="w")
        with pytest.raises(libzarr.ZarrError, match=words):
            append(tmp_path, **settings)
        assert files_of(tmp_path / "archive") == before, words


def tree(first, stop):
    data = days(first, stop)[["t"]].drop_attrs()
    slow = xr.Dataset({"m": ("month", [first])}, {"month": data.time.values[:1]})
    return xr.DataTree.from_dict({"/": data, "sea": data.rename(t="s"), "slow": slow})


def assert_holds_trees(archive, *parts):
    found = load_tree(archive, chunks=None)
    for group, along in ("/", "time"), ("sea", "time"), ("slow", "month"):
        name = next(iter(found[group].data_vars))
        wanted = xr.concat([part[group][name].reset_coords(drop=True) for part in parts], along)
        np.testing.assert_array_equal(found[group][name], wanted)
        np.testing.assert_array_equal(found[group][along], wanted[along])


@in_both_formats
def test_the_same_command_succeeds_after_any_interruption(tmp_path, version):
    archive = tmp_path / "archive"
    for place, part in (archive, tree(0, 3)), (tmp_path / "new", tree(3, 5)):
        part.to_zarr(place, zarr_format=version)
        if version == 2:  # This group gets its own copy of the time.
            part["sea"].to_dataset().to_zarr(place, group="sea", mode="w", zarr_format=2)

    def cancel(done, total):
        if done == total:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        append(tmp_path, progress=cancel)
    assert_holds_trees(archive, tree(0, 3))
    before = files_of(archive)
    consolidated, length = (".zmetadata", ".zarray") if version == 2 else ("zarr.json", "zarr.json")
    # A kill leaves the consolidated metadata as it was, and any of the lengths.
    for unstored in [], ["t"], ["slow/m", "slow/month"]:
        append(tmp_path)
        for path in [archive / consolidated] + [archive / name / length for name in unstored]:
            path.write_bytes(before[path])
        assert_holds_trees(archive, tree(0, 3))
        append(tmp_path)
        assert_holds_trees(archive, tree(0, 3), tree(3, 5))
        shutil.rmtree(archive)
        for path, content in before.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def test_a_damaged_source_leaves_the_archive_as_it_was(tmp_path):
    for name, data in ("archive", days(0, 2)), ("new", days(2, 6)):
        data.to_zarr(tmp_path / name, encoding={"t": {"chunks": (2, 3)}})
    (tmp_path / "new/t/c/1/0").write_bytes(b"damaged")
    with pytest.raises(libzarr.ZarrError, match="t/c/1/0"):
        append(tmp_path)
    xr.testing.assert_identical(load(tmp_path / "archive", consolidated=False), days(0, 2))
    assert not (tmp_path / "archive/t/c/1/0").exists()


def test_steps_that_only_some_variables_have_are_not_erased(tmp_path, zarr):
    days(0, 2).to_zarr(tmp_path / "archive")
    zarr.open_array(tmp_path / "archive/t").append(np.ones((1, 3), "f4"))
    days(2, 3).to_zarr(tmp_path / "new")
    before = files_of(tmp_path)
    with pytest.raises(libzarr.ZarrError, match="has 3 steps"):
        append(tmp_path)
    assert files_of(tmp_path) == before


def test_a_time_without_coordinate_and_a_single_step(tmp_path):
    plain = days(0, 6)[["t"]].drop_vars("time")
    plain.isel(time=slice(2)).to_zarr(tmp_path / "archive")
    plain.isel(time=slice(2, 4)).to_zarr(tmp_path / "new")
    plain.to_zarr(tmp_path / "grown")
    append(tmp_path)
    with pytest.raises(libzarr.ZarrError, match="nothing tells which are new"):
        append(tmp_path, if_exists="skip")
    append(tmp_path, "grown", if_exists="skip")
    xr.testing.assert_identical(load(tmp_path / "archive"), plain)

    days(0, 2).to_zarr(tmp_path / "archive", mode="w")
    days(2, 3).isel(time=0).to_zarr(tmp_path / "new", mode="w")
    append(tmp_path)
    xr.testing.assert_identical(load(tmp_path / "archive"), days(0, 3))


def test_a_part_is_appended_to_a_dataset_whose_shards_grow(tmp_path):
    schema = libzarr.Schema({"dimensions": {"time": {"grows": True}, "x": 2}})
    schema.add_variable("v", "int32", ("time", "x"))
    with libzarr.open(tmp_path / "archive", "w") as store, store.create_dataset("run", schema) as dataset:
        dataset.begin_step()
        dataset.write("v", [0, 1])
        dataset.commit()
    values = np.arange(4 * 1100, dtype="i4").reshape(-1, 4)
    xr.Dataset({"v": (("time", "x"), values)}).to_zarr(tmp_path / "new")
    append(tmp_path, target_path="run", region={"time": slice(1, None), "x": slice(2)}, max_memory="200K")
    np.testing.assert_array_equal(load(tmp_path / "archive", group="run").v, values[:, :2])
