"""ncgen, ncdump and nccopy treat a store as they treat a file, and give the store that an import gives."""

import json
import re

import pytest
from dropin.cdl import SAMPLES
from dropin.datasets import assert_same_dataset

zarr = pytest.importorskip("zarr")

CASES = [(sample, kind) for sample, (_, kinds) in SAMPLES.items() for kind in kinds]
# Each sample in its last kind, and one in a classic format.
ROADS = [("classic", "nc3"), *((sample, kinds[-1]) for sample, (_, kinds) in SAMPLES.items())]
PROVENANCE = re.compile(r":(_NCProperties|_SuperblockVersion|_IsNetcdf4) = ")


def ncgen(netcdf, sample, kind, name, **settings):
    source = netcdf.folder / "sample.cdl"
    source.write_text(f"netcdf sample {{{SAMPLES[sample][0]}}}")
    netcdf.output("ncgen", "-k", kind, "-o", name, source, preload=name.endswith(".zarr"), **settings)
    return netcdf.folder / name


def ncdump(netcdf, path, *options):
    text = netcdf.output("ncdump", "-n", "sample", "-p", "9,17", *options, path, preload=path.is_dir())
    return [line for line in text.splitlines() if not PROVENANCE.search(line)]


@pytest.mark.parametrize(("sample", "kind"), CASES)
def test_ncdump_prints_the_same_for_a_store_as_for_a_file(each_netcdf, sample, kind):
    file = ncgen(each_netcdf, sample, kind, "sample.nc")
    # With -s ncdump fails on any CDF5 file.
    variants = [(), ("-k",)] + [("-s",)] * (kind != "nc5")
    expected = {options: ncdump(each_netcdf, file, *options) for options in variants}
    for version in (2, 3):
        store = ncgen(each_netcdf, sample, kind, f"{version}.zarr", ZARR_NETCDF_FORMAT=version)
        for options, lines in expected.items():
            assert ncdump(each_netcdf, store, *options) == lines, (version, options)


def attributes_in(store):
    """Of each node, as text, since NaN equals nothing."""
    root = zarr.open_group(store, mode="r")
    nodes = [("", root), *root.members(max_depth=None)]
    return {path: json.dumps(dict(node.attrs), sort_keys=True, indent=1) for path, node in nodes}


def assert_is_like_an_import(netcdf, zarrctl, store, file, version):
    imported = store.with_name(f"imported-{store.name}")
    assert zarrctl.run("copy", file, imported, "--zarr-format", version).returncode == 0
    assert attributes_in(store) == attributes_in(imported)
    assert_same_dataset(store, imported)
    assert_same_dataset(store, file)
    done = zarrctl.run("diff", imported, store)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    return imported


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(("sample", "kind"), ROADS)
def test_a_store_is_the_same_by_either_road(netcdf, zarrctl, tmp_path, sample, kind, version):
    file = ncgen(netcdf, sample, kind, "sample.nc")
    generated = ncgen(netcdf, sample, kind, "generated.zarr", ZARR_NETCDF_FORMAT=version)
    imported = assert_is_like_an_import(netcdf, zarrctl, generated, file, version)

    # nccopy turns filling off, so the store is like the copy that it makes.
    netcdf.output("nccopy", file, "copied.nc", preload=False)
    netcdf.output("nccopy", file, "copied.zarr", ZARR_NETCDF_FORMAT=version)
    assert_is_like_an_import(netcdf, zarrctl, tmp_path / "copied.zarr", tmp_path / "copied.nc", version)

    # An export is always netCDF-4, whose text ncdump does not break into lines.
    expected = ncdump(netcdf, file), ncdump(netcdf, ncgen(netcdf, sample, "nc4", "as4.nc"))
    for store in (imported, generated):
        copied, exported = store.with_suffix(".nc"), store.with_suffix(".nc4")
        netcdf.output("nccopy", store, copied)
        assert zarrctl.run("copy", store, exported).returncode == 0
        assert ncdump(netcdf, copied) == expected[0]
        assert ncdump(netcdf, exported) == expected[1]
