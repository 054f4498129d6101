"""Random netCDF files are imported, joined, appended and exported, and compared with xarray and netCDF4."""

import os

import numpy as np
import pytest
from cli.netcdf_files import netcdf4
from cli.random_netcdf import write_series
from interop.strict_xarray import xr

pytestmark = pytest.mark.usefixtures("with_netcdf")
SEEDS = range(int(os.environ.get("ZARR_TEST_SEEDS", "8")))


def variables_in(group):
    for variable in group.variables.values():
        yield f"{group.path}/{variable.name}".lstrip("/"), variable
    for member in group.groups.values():
        yield from variables_in(member)


def seen_by_netcdf4(path):
    """Each variable's dimensions, and its unpacked and masked values."""
    with netcdf4.Dataset(path) as file:
        return {name: (one.dimensions, np.ma.asarray(one[...])) for name, one in variables_in(file)}


def header_of(path):
    def attributes(node):
        return {key: repr(node.getncattr(key)) for key in node.ncattrs()}

    with netcdf4.Dataset(path) as file:
        return attributes(file), {name: (one.dtype, attributes(one)) for name, one in variables_in(file)}


def seen_by_xarray(path):
    options = {"engine": "zarr" if path.is_dir() else "netcdf4"}
    with xr.open_datatree(path, decode_times=xr.coders.CFDatetimeCoder(use_cftime=True), **options) as tree:
        return {
            f"{node.path}/{name}".lstrip("/"): variable.values
            for node in tree.subtree
            for name, variable in node.to_dataset(inherit=False).variables.items()
        }


def assert_close(found, expected, name):
    # A file with float32 factors is unpacked in float32, and a store in float64.
    np.testing.assert_allclose(found.astype("f8"), expected.astype("f8"), rtol=2**-21, err_msg=name)


def assert_holds_the_series(zarrctl, store, files):
    exported = store.with_suffix(".nc4")
    assert zarrctl.run("copy", store, exported, "--if-exists", "replace").returncode == 0
    parts = [(seen_by_netcdf4(path), seen_by_xarray(path)) for path in files]
    in_file, in_xarray = seen_by_netcdf4(exported), [seen_by_xarray(store), seen_by_xarray(exported)]
    assert in_file.keys() == parts[0][0].keys()
    for name, (dimensions, values) in in_file.items():
        if "time" in dimensions:
            axis = dimensions.index("time")
            masked = np.ma.concatenate([np.ma.asarray(one[name][1], "f8") for one, _ in parts], axis)
            shown = np.concatenate([one[name] for _, one in parts], axis)
        else:
            masked, shown = parts[0][0][name][1], parts[0][1][name]
        if shown.dtype == object:
            assert all((seen[name] == shown).all() for seen in in_xarray), name
            continue
        is_valid = ~np.ma.getmaskarray(masked)
        np.testing.assert_array_equal(~np.ma.getmaskarray(values), is_valid, name)
        assert_close(values.data[is_valid], masked.data[is_valid], name)
        for seen in in_xarray:
            # xarray shows what only netCDF4 masks, unless a conversion has made that missing.
            assert_close(seen[name][is_valid], shown[is_valid], name)
            assert np.isnan(seen[name][np.isnan(shown)]).all(), name


# The further seeds append default fill values to reals and integers of format 2.
@pytest.mark.parametrize("seed", sorted({*SEEDS, 44, 54}))
def test_files_that_are_stored_alike_come_back_as_they_were(zarrctl, store, tmp_path, seed):
    first, *later = files = write_series(tmp_path, seed, varies=False)
    zarrctl.text("copy", first, store, "--zarr-format", 2 + seed % 2, "--chunks", "time=2")
    zarrctl.text("copy", *later, store, "--append")
    assert_holds_the_series(zarrctl, store, files)
    assert header_of(store.with_suffix(".nc4")) == header_of(first)
    expected = [seen_by_xarray(path)["means"] for path in files]
    assert_close(seen_by_xarray(store)["means"], np.concatenate(expected), "means")


# With the further seed, one file's missing value is another's data, in integers of 64 bits.
@pytest.mark.parametrize("seed", sorted({*SEEDS, 24}))
def test_files_that_are_stored_differently_keep_their_values_and_masks(zarrctl, store, tmp_path, seed):
    files = write_series(tmp_path, 1000 + seed, varies=True)
    done = zarrctl.run("copy", *sorted(files), store, "--zarr-format", 2 + seed % 2)
    assert done.returncode == 0, done.stderr
    assert_holds_the_series(zarrctl, store, files)

    # An archive keeps its encoding, so it takes a file exactly or not at all.
    archive = tmp_path / "archive.zarr"
    assert zarrctl.run("copy", *files[:2], archive, "--variables", "means").returncode == 0
    before = seen_by_xarray(archive)
    done = zarrctl.run("copy", files[2], archive, "--variables", "means", "--append")
    after, expected = seen_by_xarray(archive), seen_by_xarray(store)
    if done.returncode == 0:
        is_valid = ~np.ma.getmaskarray(seen_by_netcdf4(store.with_suffix(".nc4"))["means"][1])
        assert_close(after["means"][is_valid], expected["means"][is_valid], "means")
        assert (after["edges"] == expected["edges"]).all()
    else:
        assert (
            done.returncode,
            b"exactly" in done.stderr or b"mask" in done.stderr or b"missing" in done.stderr,
        ) == (1, True)
        np.testing.assert_equal(after, before)
