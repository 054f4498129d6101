"""zarrctl copy STORE FILE.nc."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from cli.netcdf_files import assert_same, load, netcdf4, weather
from environment import plain_environment
from interop.strict_xarray import in_both_formats, xr

zarr = pytest.importorskip("zarr")
pytestmark = [
    pytest.mark.usefixtures("with_netcdf"),
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning"),
]


def add_array(store, name, values, dimensions=("x",), **options):
    group = zarr.open_group(store, mode="a", use_consolidated=False)
    if "shape" not in options:
        options["data"] = values
    array = group.create_array(name, dimension_names=dimensions, **options)
    zarr.consolidate_metadata(store)
    return array


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@in_both_formats
def test_what_xarray_stored_reads_the_same(zarrctl, store, tmp_path, version):
    data = weather()
    data["packed"] = data.tas.copy()
    data.packed.encoding = {"dtype": "i2", "scale_factor": 0.125, "add_offset": 250.0, "_FillValue": -9}
    data.tas.encoding = {"_FillValue": 1e20, "chunks": (4, 3, 2)}
    data["wait"] = ("lat", np.array([1, "NaT", 3, 0], "m8[s]"))
    data["code"] = ("lat", np.array([b"ab", b"", b"abc", b"x"]))
    data["text"] = ("lat", np.array(["ab", "", "ü", "x"], object))
    data["none"] = ("empty", np.zeros(0, "u8"))
    child = xr.Dataset(
        {"salt": (("time", "depth"), np.ones((6, 2)))}, attrs={"tags": ["a", "b"], "big": 2**40}
    )
    xr.DataTree.from_dict({"/": data, "sea/deep": child}).to_zarr(store, zarr_format=version)
    assert zarrctl.text("copy", store, "run.nc") == ""
    assert_same(store, tmp_path / "run.nc")
    with netcdf4.Dataset(tmp_path / "run.nc") as file:
        assert (file["tas"].chunking(), file["tas"].filters()["complevel"]) == ([4, 3, 2], 1)
        assert (file["packed"].dtype, list(file["sea/deep"].dimensions)) == ("i2", ["depth"])
    assert names_in(tmp_path) == ["run.nc", store.name]


def test_types_that_netcdf_lacks_become_what_xarray_decodes(zarrctl, store, tmp_path):
    arrays = {
        "flag": np.array([True, False, True]),
        "half": np.array([0.1, np.nan, 3], "f2"),
        "date": np.array(["2001-02-03T04:05:06.789", "NaT", "1950-01-01"], "M8[ms]"),
        "tens": np.array([1, 2, "NaT"], "m8[10s]"),
        "wave": np.array([1 + 2j, 0, -1j], "c8"),
        "swapped": np.array([1, 2, 3], ">i4"),
    }
    for name, values in arrays.items():
        add_array(store, name, values, chunks=(2,))
    zarrctl.text("copy", store, "run.nc")
    zarrctl.text("copy", "run.nc", "back.zarr")
    for found in (load(tmp_path / "run.nc", auto_complex=True), load(tmp_path / "back.zarr")):
        for name, values in arrays.items():
            np.testing.assert_array_equal(found[name], values)
            assert found[name].dtype.kind == values.dtype.kind


def test_absent_chunks_read_the_same_in_the_file(zarrctl, store, tmp_path):
    for name, dtype, fill, attributes in [
        ("zeros", "i4", 0, {}),
        ("sevens", "f4", 7, {}),
        ("nans", "f8", np.nan, {}),
        ("masked", "i2", -1, {"_FillValue": -1}),
        ("other", "i2", 0, {"_FillValue": -1}),
        ("words", str, "?", {}),
    ]:
        options = {"dtype": dtype, "fill_value": fill, "attributes": attributes, "shape": (9, 5)}
        array = add_array(store, name, None, ("time", "x"), chunks=(2, 2), shards=(4, 4), **options)
        array[2, 1] = "1" if dtype is str else 1
    zarr.open_group(store).attrs["_nc_dimensions"] = {"time": {"grows": True}}
    zarrctl.text("copy", store, "run.nc")
    assert_same(store, tmp_path / "run.nc")
    zarrctl.text("copy", store, "masked.nc", "--variables", "masked")
    with netcdf4.Dataset(tmp_path / "masked.nc") as file:
        assert (len(file.dimensions["time"]), file.dimensions["time"].isunlimited()) == (9, True)


def test_a_huge_sparse_array_makes_a_small_file(zarrctl, store, tmp_path):
    options = {"shape": (10**6, 10**6), "chunks": (100, 100), "dtype": "f4", "fill_value": np.nan}
    add_array(store, "v", None, ("y", "x"), **options)[500_000, 7] = 3
    zarrctl.text("copy", store, "run.nc")
    with netcdf4.Dataset(tmp_path / "run.nc") as file:
        assert file["v"][500_000, 6:8].tolist() == [None, 3]
    assert (tmp_path / "run.nc").stat().st_size < 10**5


def test_attributes_get_the_nearest_type_or_a_note(zarrctl, store, tmp_path):
    attributes = {
        "missing_value": float(np.float32(1e20)),
        "valid_range": [0, 9],
        "n": 3,
        "on": True,
        "tree": {"a": None},
        "a/b": 1,
        "_nc_mine": "kept",
    }
    add_array(store, "v", np.array([1, 1e20], "f4"), attributes=attributes)
    notes = zarrctl.run("copy", store, "run.nc").stderr.decode()
    assert '"tree" becomes JSON text' in notes
    assert '"a/b" is left out' in notes
    with netcdf4.Dataset(tmp_path / "run.nc") as file:
        v = file["v"]
        assert [a.dtype for a in (v.missing_value, v.valid_range, v.n, v.on)] == ["f4", "f4", "i4", "i1"]
        assert v.getncattr("_nc_mine") == "kept"
        assert (v.tree.replace(" ", ""), v[:].tolist()) == ('{"a":null}', [1, None])


@in_both_formats
def test_no_real_value_is_masked(zarrctl, store, tmp_path, version):
    group = zarr.open_group(store, mode="w", zarr_format=version)
    arrays = {"u1": [0, 255], "i1": [0, -127], "u2": [0, 65534, 65535], "i4": [0, -2147483647]}
    for kind, values in arrays.items():
        group.create_array(kind, data=np.array(values, kind), chunks=(1,), fill_value=values[-1])
    group.create_array("zeros", data=np.array([0, 1], "u2"), fill_value=0)
    done = zarrctl.run("copy", store, "run.nc")
    assert b"u2: it holds 65535, netCDF's default fill value, so its _FillValue is 65533" in done.stderr
    arrays["zeros"] = [0, 1]
    with netcdf4.Dataset(tmp_path / "run.nc") as file:
        assert {name: file[name][:].tolist() for name in arrays} == arrays
    assert {name: values.values.tolist() for name, values in load(tmp_path / "run.nc").items()} == arrays


def test_made_up_names_give_way_to_the_users(zarrctl, store, tmp_path):
    add_array(store, "v", np.arange(2), None)
    add_array(store, "v_dim0", np.arange(2.0))
    add_array(store, "code", np.array([b"abc", b"d"]))
    add_array(store, "w", np.arange(5), ("string3",))
    add_array(store, "complex64", np.array([1j, 2], "c8"))
    zarrctl.text("copy", store, "run.nc")
    found = load(tmp_path / "run.nc", auto_complex=True)
    assert (found.v.dims, found.v_dim0.dims, found.w.size) == (("v_dim0_",), ("x",), 5)
    assert (found.code.values.tolist(), found.complex64.values.tolist()) == ([b"abc", b"d"], [1j, 2])


def test_a_lone_array_is_named_after_the_file(zarrctl, store, tmp_path):
    zarr.create_array(store, data=np.arange(6).reshape(2, 3), zarr_format=2, order="F", fill_value=None)
    zarrctl.text("copy", store, "rain.nc")
    rain = load(tmp_path / "rain.nc").rain
    assert (rain.dims, rain.values.tolist()) == (("rain_dim0", "rain_dim1"), [[0, 1, 2], [3, 4, 5]])


def test_the_options_of_a_copy_apply(zarrctl, store, tmp_path):
    weather().to_zarr(store)
    options = ["--variables", "tas", "--region", "time=1:5", "--chunks", "time=-1,lat=1", "--codec", "none"]
    assert "tas" in zarrctl.text("copy", store, "run.nc", *options, "--dry-run")
    assert names_in(tmp_path) == [store.name]
    zarrctl.text("copy", store, "run.nc", *options)
    found = load(tmp_path / "run.nc").to_dataset()
    xr.testing.assert_identical(found, weather()[["tas", "time_bnds"]].isel(time=slice(1, 5)))
    assert (found.tas.encoding["chunksizes"], found.tas.encoding["zlib"]) == ((4, 1, 5), False)
    zarrctl.text("copy", store, "one.nc", "--node", "tas", "--keep-bits", "1")
    assert load(tmp_path / "one.nc").tas[0, 0, 0] == 256
    for refused in (["--resume"], ["--shards", "time=2"], ["--codec", "zstd"]):
        assert refused[0] in zarrctl.error(2, "copy", store, "other.nc", *refused)


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("w", np.zeros(3), 'the dimension "x" has the length 2 in "v" but 3 in "w"'),
        ("w", np.zeros(2, "V3"), "w: netCDF has no type for"),
        ("w", np.zeros(2, "M8[M]"), 'w: netCDF has no times in the unit "M"'),
        ("w", np.array(["a\0b", ""]), "w: a string holds a NUL"),
        ("-w", np.zeros(2), "-w: NetCDF: Name contains illegal characters"),
    ],
)
def test_what_netcdf_cannot_hold_is_refused(zarrctl, store, tmp_path, name, values, words):
    add_array(store, "v", np.zeros(2))
    add_array(store, name, values)
    assert words in zarrctl.error(1, "copy", store, "run.nc")
    assert names_in(tmp_path) == [store.name]


def test_an_existing_file_stays_until_a_new_one_is_whole(zarrctl, store, tmp_path):
    add_array(store, "v", np.random.default_rng(0).random(100_000), chunks=(10_000,))
    old = tmp_path / "run.nc"
    old.write_text("CDF\1 old")
    assert "--if-exists replace" in zarrctl.error(1, "copy", store, old)
    zarrctl.text("copy", store, old, "--if-exists", "skip")

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    command = [zarrctl.program, "copy", store, old, "--if-exists", "replace"]
    done = subprocess.run(command, preexec_fn=fill_the_disk, capture_output=True, text=True)
    assert (done.returncode, "cannot write v: File too large" in done.stderr) == (1, True), done.stderr
    assert (old.read_text(), names_in(tmp_path)) == ("CDF\1 old", ["run.nc", store.name])
    subprocess.run(command, check=True)
    assert_same(store, old)
    assert "also a source" in zarrctl.error(2, "copy", old, old, "--if-exists", "replace")


def test_ctrl_c_leaves_nothing(zarrctl, store, tmp_path):
    add_array(store, "v", None, shape=(10**12,), chunks=(10**6,), dtype="i4", fill_value=0)
    with subprocess.Popen(
        [zarrctl.program, "copy", store, tmp_path / "run.nc"], stderr=subprocess.PIPE
    ) as run:
        while run.poll() is None and names_in(tmp_path) == [store.name]:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert run.wait() == -signal.SIGINT
    assert names_in(tmp_path) == [store.name]


def test_a_name_is_not_cut_short_at_a_nul(zarrctl, store, tmp_path):
    add_array(store, "v", np.zeros(2), attributes={"units": "K", "units\0old": "degC"})
    done = zarrctl.run("copy", store, "run.nc")
    assert (done.returncode, rb'"units\x00old" is left out' in done.stderr) == (0, True)
    assert load(tmp_path / "run.nc").v.attrs == {"units": "K"}
    add_array(store, "w", np.zeros(2), ["y\0old"])
    assert r'other.nc: the dimension "y\x00old"' in zarrctl.error(1, "copy", store, "other.nc")


def test_a_file_whose_name_suits_no_variable_is_named_in_the_error(zarrctl, store):
    zarr.create_array(store, data=np.zeros(2))
    assert zarrctl.error(2, "copy", store, "...nc").startswith("zarrctl: ...nc: ")


def test_a_replaced_file_keeps_its_link_and_permissions(zarrctl, store, tmp_path):
    add_array(store, "v", np.zeros(2))
    zarrctl.text("copy", store, "new/folder/run.nc")
    real, link = tmp_path / "new/folder/run.nc", tmp_path / "link.nc"
    real.chmod(0o640)
    link.symlink_to(real)
    add_array(store, "w", np.ones(2))
    zarrctl.text("copy", store, link, "--if-exists", "replace")
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert_same(store, real)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs cc and LD_PRELOAD")
def test_a_file_system_needs_no_links(zarrctl, store, tmp_path, tmp_path_factory, monkeypatch):
    add_array(store, "v", np.zeros(2))
    library = tmp_path_factory.mktemp("preload") / "no_links.so"
    source = Path(__file__).with_name("no_links.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], env=plain_environment(), check=True)
    monkeypatch.setenv("LD_PRELOAD", f"{os.environ.get('LD_PRELOAD', '')} {library}")
    # A zarrctl that was built with AddressSanitizer would refuse a library ahead of its runtime.
    monkeypatch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0")
    zarrctl.text("copy", store, "run.nc")
    assert names_in(tmp_path) == ["run.nc", store.name]
    assert_same(store, tmp_path / "run.nc")
