"""zarrctl attrs, move and delete keep a hierarchy's references in step, and verify finds dangling ones."""
# ruff: noqa: F811

import json
import math

import libzarr
import numpy as np
import pytest
from cli.conftest import store, with_netcdf, zarrctl  # noqa: F401
from interop.strict_xarray import in_both_formats, xr

zarr = pytest.importorskip("zarr")
pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")

from interop.described import TIME, attributes, create, real, schema, step  # noqa: E402


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@in_both_formats
def test_values_are_read_as_people_mean_them(zarrctl, store, version):
    create(store, version)
    cases = {
        "units": ("1", "1"),
        "version": ("1.10", "1.10"),
        "id": ("007", "007"),
        "big": ("9007199254740993", 9007199254740993),
        "real": ("2.0", 2.0),
        "list": ("[1,2]", [1, 2]),
        "flag": ("true", True),
        "quoted": ('"5"', "5"),
        "text": ("a=b", "a=b"),
        "empty": ("", ""),
        "scale_factor": ("2", 2.0),
        "add_offset": ("0.50", 0.5),
        "valid_range": ("0,100", [0, 100]),
    }
    settings = [f"--set={key}={text}" for key, (text, _) in cases.items()]
    zarrctl.output("attrs", store, "area", *settings, "--set", "gap=NaN")
    got = attributes(store, "area")
    assert json.dumps([got[key] for key in cases]) == json.dumps([value for _, value in cases.values()])
    assert math.isnan(got["gap"])
    assert xr.open_zarr(store).area.values.tolist() == [10.5, 12.5]
    zarrctl.output(
        "attrs", store, "area", "--set=id=8", "--delete=version", "--set=version=8", "--delete=gap"
    )
    got = attributes(store, "area")
    assert (got["id"], got["version"], "gap" in got) == ("8", 8, False)

    before = files(store)
    assert "scale_factor" in zarrctl.error(2, "attrs", store, "area", "--set=a=1", "--set=scale_factor=0")
    assert '"units"' in zarrctl.error(1, "attrs", store, "area", "--set=a=1", "--delete=unit")
    assert files(store) == before


@in_both_formats
def test_a_fill_value_is_set_as_a_number_and_shown_as_stored(zarrctl, store, version):
    data = xr.Dataset({"real": ("x", np.float32([1, -9.9])), "whole": ("x", np.int16([1, -9]))})
    data.to_zarr(store, zarr_format=version)
    for name, fill in ("real", "-9.9"), ("whole", "-9"):
        zarrctl.output("attrs", store, name, "--set", f"_FillValue={fill}")
        assert zarrctl.strict_json("attrs", store, name) == attributes(store, name)
        np.testing.assert_equal(xr.open_zarr(store)[name].values, [1, np.nan])
        assert "turn into data" in zarrctl.error(2, "attrs", store, name, "--set", "_FillValue=5")
        zarrctl.output("attrs", store, name, "--delete", "_FillValue")
        xr.testing.assert_identical(xr.open_zarr(store)[name], data[name])
    assert "_FillValue" in zarrctl.error(2, "attrs", store, "whole", "--set", "_FillValue=70000")


def test_what_a_dataset_records_follows_its_variables(zarrctl, with_netcdf, store):
    def declared(height, named, **more):
        variables = {"chosen": real("x", note="first"), named: real("x", coordinates=height)}
        return {"dimensions": {"x": 2}, "coordinates": {height: real("x")} | more, "variables": variables}

    with libzarr.open(store, "w") as root, root.create_dataset("", declared("z", "named")) as dataset:
        dataset["chosen"].attrs["note"] = "changed"
    zarrctl.output("copy", store, "out.nc")
    assert not any(name.startswith("_nc_") for name in zarrctl.strict_json("attrs", "out.nc"))
    for edit in "z height", "named given", "chosen other", "other chosen":
        zarrctl.output("move", store, *edit.split())
    zarrctl.output("copy", store, "part.zarr", "--variables", "chosen,given")
    for path in store, store.parent / "part.zarr":
        with libzarr.open(path, "r+") as root:
            root.open_or_create_dataset("", declared("height", "given", width=real("x"))).close()
        assert attributes(path, "chosen")["coordinates"] == "height width"
        assert attributes(path, "chosen")["note"] == "changed"
        assert attributes(path, "given")["coordinates"] == "height"
    zarrctl.output("move", store, "chosen", "renamed")
    assert list(attributes(store)["_nc_overwritten"]) == ["renamed"]
    zarrctl.output("delete", store, "renamed")
    assert "_nc_overwritten" not in attributes(store)


def test_bounds_stay_right(zarrctl, store):
    times = {"time": ("time", [0.5], TIME | {"bounds": "edges"})}
    edges = (("time", "nv"), [[0.0, 1.0]], {"calendar": "noleap"})
    for name, edit in {
        "a.zarr": ["delete", "a.zarr", "time"],
        "b.zarr": ["attrs", "b.zarr", "time", "--delete", "bounds"],
        "c.zarr": ["move", "c.zarr", "edges", "sub/edges"],
    }.items():
        xr.Dataset({"edges": edges}, times).to_zarr(store.parent / name)
        zarrctl.output("attrs", name, "time", "--set", "calendar=360_day")
        zarrctl.output(*edit)
        got = attributes(store.parent / name, "sub/edges" if edit[0] == "move" else "edges")
        assert (got["units"], got["calendar"]) == (TIME["units"], "360_day")
    assert attributes(store.parent / "c.zarr", "time")["bounds"] == "sub/edges"


@pytest.mark.parametrize(("version", "name"), [(2, "a.zarr"), (3, "a.zarr"), (3, "a.zip")])
def test_references_and_dimensions_follow(zarrctl, tmp_path, version, name):
    create(tmp_path / name, version)
    for edit in "lat latitude", "lat_bnds edges", "time t", "area grid/area", "day/ps day/p", "day run/day":
        zarrctl.output("move", name, *edit.split())
    zarrctl.output("delete", name, "flag")
    zarrctl.output("verify", name, "--strict")
    zarrctl.output("copy", name, "b.zarr")
    tree = xr.open_datatree(tmp_path / "b.zarr", engine="zarr")
    ta = tree["run/day/ta"]
    assert (ta.dims, ta.latitude.values.tolist(), ta.t.size) == (("t", "lev", "latitude"), [-30.1, 30.1], 2)
    assert ta.attrs == {
        "cell_measures": "area: ../../grid/area",
        "cell_methods": "t: mean (time: 1 hr) latitude: mean",
        "grid_mapping": "crs",
    }
    assert (ta.latitude.bounds, ta.lev.formula_terms) == ("edges", "b: b ps: p")
    recorded = attributes(tmp_path / "b.zarr")["_nc_dimensions"]
    assert recorded["t"]["grows"]
    assert not {"time", "lat"} & set(recorded)
    zarrctl.output("delete", "b.zarr/run/day", "p")
    assert "formula_terms" not in attributes(tmp_path / "b.zarr", "run/day/lev")


def test_what_would_mislabel_is_refused(zarrctl, store):
    groups = {
        "a": xr.Dataset({"v": ("x", [1, 2]), "w": ("n", [1]), "s": 0}, {"x": [1, 2]}),
        "b": xr.Dataset({"u": ("n", [1, 2])}, {"x": [8, 9]}),
    }
    xr.DataTree.from_dict(groups).to_zarr(store)
    xr.Dataset(coords={"x": [3, 4]}).to_zarr(store, group="a/inner", mode="a")
    xr.Dataset({"v": ("x", [1, 2])}).to_zarr(store, group="a/inner/most", mode="a")
    before = files(store)
    for edit, cause in {
        "move a/v b/v": 'labelled by "b/x"',
        "move a/v v": 'lose its labels "a/x"',
        "move a/x c/x": 'lose its labels "a/x"',
        "move a/w b/w": "has the length 1",
        "move a/x a/n": "like another",
        "move a/s a/n": "cannot label it",
        "move a/v a/w": "already exists",
        "delete a/inner/x": 'labelled by "a/x"',
    }.items():
        command, *nodes = edit.split()
        assert cause in zarrctl.error(1, command, store, *nodes)
    assert "the store itself" in zarrctl.error(2, "delete", store, "/")
    (store / "a/x/notes.txt").write_text("mine")
    assert "notes.txt" in zarrctl.error(1, "delete", store, "a/x")
    (store / "a/x/notes.txt").unlink()
    assert files(store) == before


@in_both_formats
def test_a_run_is_not_harmed(zarrctl, store, version):
    with libzarr.open(store, "w") as opened, opened.create_dataset("", schema(version)) as dataset:
        step(dataset)
        zarrctl.error(1, "move", store, "day/ps", "day/p")
        zarrctl.error(1, "delete", store, "day/hus")
        zarrctl.error(1, "attrs", store, "day/ps", "--set", "scale_factor=2")
        zarrctl.output("attrs", store, "day/ps", "--set", "long_name=pressure")
        zarrctl.output("attrs", store, "--set", "title=going")
        step(dataset)
        step(dataset)
    ps = xr.open_zarr(store, group="day").ps
    np.testing.assert_array_equal(ps, [[1000.1, 1001.1]] * 3)
    assert (ps.long_name, attributes(store)["title"]) == ("pressure", "going")


def test_verify_names_dangling_references(zarrctl, store):
    create(store)
    zarrctl.output("verify", store / "day", "--strict")
    zarrctl.output("attrs", store, "day/ps", "--set", "cell_measures=area: areacella")
    assert 'warning: day/ps: its attribute "cell_measures" names "areacella"' in zarrctl.text("verify", store)
    zarrctl.output("attrs", store, "--set", "external_variables=areacello areacella")
    zarrctl.output("verify", store, "day", "--strict")
    zarrctl.output("attrs", store, "lat", "--set", "bounds=gone")
    done = zarrctl.run("verify", store)
    assert done.returncode == 1
    assert b'error: lat: its attribute "bounds" names "gone"' in done.stdout
