"""Consolidated metadata may lack a node, but what it says of one is true at every moment."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import libzarr
import numpy as np
import pytest
from interop import edits
from interop.strict_xarray import in_both_formats, load, xr


def assert_true_of_its_nodes(zarr, path):
    """zarr-python finds the same through the consolidated metadata as through each array's own."""
    for name, shown in zarr.open_group(path, mode="r", use_consolidated=True).members(max_depth=None):
        if isinstance(shown, zarr.Array):
            own = zarr.open_array(path / name, mode="r")
            assert (shown.dtype, shown.shape, shown.attrs.asdict()) == (
                own.dtype,
                own.shape,
                own.attrs.asdict(),
            )


@in_both_formats
@pytest.mark.parametrize("edit", edits.EDITS, ids=lambda edit: edit.__name__)
def test_after_a_kill_at_any_moment(zarr, programs, tmp_path, edit, version):
    command = [sys.executable, edits.__file__, edit.__name__, str(version), tmp_path]
    environment = programs.preloading("kill_at_change") | {
        "PYTHONPATH": str(Path(libzarr.__file__).parents[1])
    }
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    stores = sorted(tmp_path.glob("[0-9]*"))
    assert len(stores) > 5
    for store in stores:
        assert_true_of_its_nodes(zarr, store)
        assert_true_of_its_nodes(zarr, store / "g")
    for path, group in ((stores[-1], "g"), (stores[-1] / "g", None)):
        dataset = xr.open_zarr(path, group=group, consolidated=True, chunks=None)
        assert (dataset.t.values.tolist(), dataset.u.values.tolist()) == (edits.EDITS[edit], edits.OLD)


@in_both_formats
def test_an_array_that_was_deleted_by_hand_is_listed_anew_without_a_close(tmp_path, version):
    edits.write_original(libzarr.open(tmp_path, "w"), version)
    shutil.rmtree(tmp_path / "g/t")
    with libzarr.open(tmp_path, "r+") as store:
        edits.create_anew(store, "g/t", version)
        assert load(tmp_path, group="g").t.values.tolist() == edits.NEW


@in_both_formats
def test_an_array_that_is_a_link_to_another_disk(tmp_path, version):
    root = tmp_path / "s.zarr"
    edits.write_original(libzarr.open(root, "w"), version)
    (root / "g/t").rename(tmp_path / "elsewhere")
    (root / "g/t").symlink_to(tmp_path / "elsewhere")
    edits.pack_at_its_folder(lambda path, mode: libzarr.open(root / path, mode), version)
    assert load(root, group="g").t.values.tolist() == edits.NEW


@in_both_formats
@pytest.mark.parametrize(("opened", "path"), [("a.zarr/g/t", ""), ("a.zarr", "g/t")])
def test_an_array_that_two_hierarchies_share(tmp_path, version, opened, path):
    for name in ("a.zarr", "b.zarr"):
        edits.write_original(libzarr.open(tmp_path / name, "w"), version)
    shutil.rmtree(tmp_path / "a.zarr/g/t")
    (tmp_path / "a.zarr/g/t").symlink_to(tmp_path / "b.zarr/g/t")
    with libzarr.open(tmp_path / opened, "r+") as store:
        store[path].attrs["scale_factor"] = 2.0
        for name in ("a.zarr", "b.zarr"):
            assert load(tmp_path / name, group="g").t.values.tolist() == [2, 4, 6, 8]


@in_both_formats
def test_an_array_comes_back_only_where_it_was_listed(zarr, tmp_path, version):
    edits.write_original(libzarr.open(tmp_path, "w"), version)
    zarr.open_group(tmp_path, use_consolidated=False).create_group("new").create_array(
        "t", shape=2, dtype="i2"
    )
    with libzarr.open(tmp_path, "r+") as store:
        store.consolidate("new")
        store["new/t"].attrs["scale_factor"] = 2.0
    assert_true_of_its_nodes(zarr, tmp_path)
    assert zarr.open_group(tmp_path / "new", use_consolidated=True)["t"].attrs["scale_factor"] == 2


@in_both_formats
def test_other_units_show_without_a_close(tmp_path, version):
    edits.write_original(libzarr.open(tmp_path, "w"), version)
    with libzarr.open(tmp_path, "r+") as store:
        store["g/t"].attrs["units"] = "K"
        store.flush()
        store["g/t"].attrs["units"] = "degC"
        assert load(tmp_path, group="g").t.units == "degC"


@in_both_formats
def test_a_restart_reaches_a_parent_that_was_consolidated_meanwhile(tmp_path, version):
    schema = libzarr.Schema({"dimensions": {"step": {"grows": True}}}, format=version)
    schema.add_variable("v", "float32", ["step"])
    with libzarr.open(tmp_path / "run", "w") as store, store.create_dataset("", schema) as run:
        run.begin_steps(count=3)
        run.write("v", [1, 2, 3])
        run.commit()
        edits.write_original(libzarr.open(tmp_path, "a"), version)
        run.truncate(1)
        assert load(tmp_path, group="run").v.values.tolist() == [1]


@in_both_formats
def test_the_steps_of_a_subgroup_that_was_opened_alone_show_in_the_root(tmp_path, version):
    edits.write_original(libzarr.open(tmp_path, "w"), version)
    schema = libzarr.Schema({"dimensions": {"step": {"grows": True}}}, format=version)
    schema.add_variable("v", "float32", ["step"])
    with libzarr.open(tmp_path / "run", "a") as store, store.create_dataset("", schema) as run:
        for step in range(4):
            run.begin_step()
            run.write("v", step)
            run.commit()
            assert load(tmp_path, group="run").v.values.tolist() == list(range(step + 1))
        run.truncate(1)
        assert load(tmp_path, group="run").v.values.tolist() == [0]


@in_both_formats
def test_a_store_that_only_lies_somewhere_below_a_group_does_not_join_it(tmp_path, version):
    edits.write_original(libzarr.open(tmp_path, "w"), version)
    holder = tmp_path / ("zarr.json" if version == 3 else ".zmetadata")
    before = holder.read_bytes()
    with libzarr.open(tmp_path / "notes/other.zarr", "w") as store:
        edits.create_anew(store, "t", version)
    assert holder.read_bytes() == before


@in_both_formats
def test_a_new_scale_does_not_publish_the_steps_of_a_killed_commit(tmp_path, version):
    variables = {name: {"type": "int16", "dimensions": ["step"]} for name in "ab"}
    schema = libzarr.Schema({"dimensions": {"step": {"grows": True}}, "variables": variables}, format=version)
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as run:
        run.begin_step()
        run.write(["a", "b"], np.array([4, 6]))
        run.commit()
    own = tmp_path / "a" / ("zarr.json" if version == 3 else ".zarray")
    own.write_text(json.dumps(json.loads(own.read_text()) | {"shape": [2]}))
    with libzarr.open(tmp_path, "r+") as store:
        store["a"].attrs["scale_factor"] = 0.5
        assert load(tmp_path).a.values.tolist() == [2]
