"""A copy of a part replaces only that part."""
# ruff: noqa: F811

import json
import shutil

import libzarr
import numpy as np
import pytest
from cli.conftest import with_netcdf, zarrctl  # noqa: F401
from interop.strict_xarray import in_both_formats, load, load_tree, xr

pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")

REPLACE = "copy", "fix.zarr", "run.zarr", "--if-exists=replace"


def run(value=1.0, x=(10, 20, 30), units="m", title="run"):
    fields = {name: ("x", np.full(len(x), value)) for name in "tu"}
    return xr.Dataset(fields, {"x": ("x", list(x), {"units": units})}, {"title": title})


def files_of(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


@in_both_formats
def test_the_other_variables_and_the_group_stay(zarrctl, tmp_path, version):
    run().to_zarr(tmp_path / "run.zarr", zarr_format=version)
    (tmp_path / "run.zarr/u/notes.txt").write_text("mine")
    fix = run(2.0, x=(10.0, 20.0, 30.0), title="fix")
    fix.assign(v=fix.t).to_zarr(tmp_path / "fix.zarr", zarr_format=3)
    zarrctl.output(*REPLACE, "--variables=t,v", "--chunks=x=1")
    for consolidated in True, False:
        found = load(tmp_path / "run.zarr", consolidated=consolidated)
        xr.testing.assert_identical(found, run().assign(t=("x", [2.0] * 3), v=("x", [2.0] * 3)))
    assert (tmp_path / "run.zarr/u/notes.txt").exists()
    assert not any(tmp_path.rglob(".zarr-*"))


@pytest.mark.parametrize(
    ("fix", "options", "message"),
    [
        (run(x=(10, 20, 31)), "--variables=t", 'other values in the source, but "u" uses it'),
        (run(units="km"), "--variables=t", 'the units "m" and "km"'),
        (run(x=(10, 20)), "--variables=t", 'the length 2, but has 3 in "u"'),
        (run(x=(10, 20)), "--variables=t,x", 'the length 2, but has 3 in "u"'),
        (run().drop_vars("x"), "--variables=t --region=x=1:", "the length 2, but has 3"),
        (run(x=(10, 20)), "--node=t --to=t", 'the length 2, but has 3 in "u"'),
        (run(), "--node=t", 'would replace the whole store, with "t", "u" and "x"'),
        (run(), "--variables=t --zarr-format=2", "format 3"),
    ],
)
def test_a_contradiction_changes_nothing(zarrctl, tmp_path, fix, options, message):
    run().to_zarr(tmp_path / "run.zarr")
    fix.to_zarr(tmp_path / "fix.zarr")
    before = files_of(tmp_path)
    assert message in zarrctl.error(1, *REPLACE, *options.split())
    assert files_of(tmp_path) == before


@pytest.mark.parametrize(("names", "x"), [("t,x", (1, 2, 3)), ("t,u", (1, 2))])
def test_a_coordinate_is_replaced_if_it_is_named_or_no_other_uses_it(zarrctl, tmp_path, names, x):
    with libzarr.open(tmp_path / "run.zarr", "w") as store:
        fields = {name: {"type": "float64", "dimensions": ["x"]} for name in "tu"}
        store.create_dataset("", {"dimensions": {"x": 3}, "variables": fields}).close()
    run(x=x).to_zarr(tmp_path / "fix.zarr")
    zarrctl.output(*REPLACE, "--variables", names)
    assert tuple(load(tmp_path / "run.zarr").x) == x
    recorded = json.loads((tmp_path / "run.zarr/zarr.json").read_text())["attributes"]["_nc_dimensions"]
    assert recorded["x"]["length"] == len(x)


@in_both_formats
def test_a_named_group_goes_whole_and_its_neighbours_stay(zarrctl, tmp_path, version):
    xr.DataTree.from_dict({"a": run(), "b": run()}).to_zarr(tmp_path / "run.zarr", zarr_format=version)
    new = run(2.0, x=(1, 2)).drop_vars("u")
    xr.DataTree.from_dict({"a": new, "c/d": new}).to_zarr(tmp_path / "fix.zarr")
    assert "whole store" in zarrctl.error(1, *REPLACE, "--node=a")
    zarrctl.output(*REPLACE, "--variables=a,c/d/t")
    expected = xr.DataTree.from_dict({"a": new, "b": run(), "c/d": new})
    xr.testing.assert_identical(load_tree(tmp_path / "run.zarr"), expected)


@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_a_kill_during_the_swap(zarrctl, tmp_path, resume):
    target = tmp_path / "run.zarr"
    run().to_zarr(target)
    run(2.0).to_zarr(tmp_path / "fix.zarr")

    def cancel(done, total):
        if done == total:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        libzarr.copy(tmp_path / "fix.zarr", target, variables="t", if_exists="replace", progress=cancel)
    xr.testing.assert_identical(load(target), run())
    journal = target / ".zarr-copy/journal"
    journal.write_text(json.dumps(json.loads(journal.read_text()) | {"stage": 2, "skipped": [0, 2]}))
    shutil.rmtree(target / "t")
    zarrctl.output(*REPLACE, "--variables=t", *resume)
    xr.testing.assert_identical(load(target), run().assign(t=run(2.0).t))


def test_a_variable_of_a_running_job_is_not_replaced(zarrctl, tmp_path):
    field = {"type": "float32", "dimensions": ["time"]}
    schema = {"dimensions": {"time": {"grows": True}}, "variables": {"t": field, "u": field}}
    with libzarr.open(tmp_path / "run.zarr", "w") as store, store.create_dataset("", schema) as dataset:
        dataset.begin_step()
        dataset.write("t", 1)
        dataset.write("u", 1)
        dataset.commit()
        zarrctl.output("copy", "run.zarr", "fix.zarr")
        for options in ["--variables=u"], []:
            assert "process" in zarrctl.error(1, *REPLACE, *options)
    zarrctl.output(*REPLACE, "--variables=u", "--metadata-only")
    with (
        libzarr.open(tmp_path / "run.zarr", "r+") as store,
        store.open_or_create_dataset("", schema) as dataset,
    ):
        assert dataset.steps == 1


@pytest.mark.usefixtures("with_netcdf")
def test_a_netcdf_file_is_replaced_only_whole_and_only_if_it_is_one(zarrctl, tmp_path):
    run().to_zarr(tmp_path / "fix.zarr")
    line = "copy", "fix.zarr", "run.nc", "--if-exists=replace"
    (tmp_path / "run.nc").write_text("G01 X10 Y20")
    assert "not a netCDF file" in zarrctl.error(1, *line)
    assert (tmp_path / "run.nc").read_text() == "G01 X10 Y20"
    (tmp_path / "run.nc").write_text("")
    zarrctl.output(*line)
    assert 'would lose "u"' in zarrctl.error(1, *line, "--variables=t")
    zarrctl.output(*line, "--variables=t,u")


@pytest.mark.parametrize("source", ["fix.zarr/t", "fix.zarr/g", "lone.zarr"])
def test_a_node_that_is_named_by_its_folder_replaces_no_whole_store(zarrctl, tmp_path, source):
    for name in "run.zarr", "fix.zarr":
        run().to_zarr(tmp_path / name)
        run().to_zarr(tmp_path / name, group="g")
    shutil.copytree(tmp_path / "fix.zarr/t", tmp_path / "lone.zarr")
    before = files_of(tmp_path)
    assert "would replace the whole store" in zarrctl.error(1, "copy", source, *REPLACE[2:])
    assert files_of(tmp_path) == before
