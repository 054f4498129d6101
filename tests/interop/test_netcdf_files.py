"""netCDF files through the library, in a program that has a life of its own."""

import ctypes.util
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import libzarr
import numpy as np
import pytest
from cli.netcdf_files import assert_same, load, netcdf4, weather
from environment import with_binding
from interop.strict_xarray import xr

pytestmark = pytest.mark.skipif("netcdf" not in libzarr.available_stores(), reason="built without netCDF")


def test_copy_takes_files_on_both_sides(tmp_path, zarr):
    packing = {"tas": {"dtype": "i2", "scale_factor": 0.125, "_FillValue": -1}}
    for name, day in [("a.nc", 363), ("b.nc", 357)]:
        weather(day).to_netcdf(tmp_path / name, encoding=packing)
    libzarr.copy(tmp_path / "a.nc", tmp_path / "a.zarr")
    libzarr.copy(tmp_path / "a.zarr", tmp_path / "back.nc")
    assert (tmp_path / "back.nc").is_file()
    assert_same(tmp_path / "a.nc", tmp_path / "back.nc")

    reports = []
    libzarr.copy(
        [tmp_path / "a.nc", tmp_path / "b.nc"],
        tmp_path / "out.nc",
        variables="tas",
        split=["variable", "year"],
        source_options={"unpack": True},
        progress=lambda *report: reports.append(report),
    )
    assert reports == sorted(reports)
    assert reports[-1][0] == reports[-1][1] > 0
    for year in ["2001", "2002"]:
        found = load(tmp_path / f"out_tas_{year}.nc", mask_and_scale=False).tas
        np.testing.assert_array_equal(found, weather(357, 12).tas.sel(time=year))


def test_a_note_is_a_warning(tmp_path, capfd):
    with libzarr.open(tmp_path / "a.zarr", "w") as root:
        root.create_array("v", shape=(1,), dtype="i4").attrs["nested"] = {"a": 1}
    with pytest.warns(UserWarning, match="nested"):
        libzarr.copy(tmp_path / "a.zarr", tmp_path / "a.nc")
    assert capfd.readouterr() == ("", "")


def test_an_open_file_is_the_one_that_was_opened(tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    for name, value in [("a.nc", 1), ("other/a.nc", 2)]:
        xr.Dataset({"v": ("x", [value])}).to_netcdf(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    with libzarr.open("a.nc") as store:
        monkeypatch.chdir("other")
        assert store["v"][...].tolist() == [1]
        os.replace("a.nc", tmp_path / "a.nc")
        with pytest.raises(libzarr.ZarrError, match="it changed"):
            store["v"][...]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_children_read_one_file(tmp_path):
    values = np.arange(400_000, dtype="i4").reshape(100, -1)
    with netcdf4.Dataset(tmp_path / "a.nc", "w", format="NETCDF3_CLASSIC") as file:
        dimensions = [file.createDimension(name, size) for name, size in zip("yx", values.shape, strict=True)]
        file.createVariable("v", "i4", dimensions)[:] = values
    with libzarr.open(tmp_path / "a.nc") as store, ThreadPoolExecutor(2) as pool:
        array = store["v"]

        def is_read_right():
            return all(np.array_equal(array[...], values) for _ in range(10))

        assert is_read_right()
        threads = [pool.submit(is_read_right) for _ in range(2)]
        children = []
        for _ in range(3):
            children.append(os.fork())
            if children[-1] == 0:
                try:
                    os._exit(0 if is_read_right() else 1)
                finally:
                    os._exit(2)
        assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
        assert all(thread.result() for thread in threads)


HOST = """
import ctypes, sys, libzarr
netcdf = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
own, size = ctypes.c_int(), ctypes.c_size_t()
assert netcdf.nc_create(b"own.nc", 0x1000, ctypes.byref(own)) == 0
assert netcdf.nc_set_chunk_cache(ctypes.c_size_t(12345), ctypes.c_size_t(7), ctypes.c_float(0.5)) == 0
libzarr.copy("a.nc", "b.nc")
assert (netcdf.nc_get_chunk_cache(ctypes.byref(size), None, None), size.value) == (0, 12345)
assert netcdf.nc_put_att_text(own, -1, b"title", ctypes.c_size_t(3), b"own") == netcdf.nc_close(own) == 0
"""


def test_the_host_keeps_its_own_files_and_settings(tmp_path):
    library = ctypes.util.find_library("netcdf")
    if library is None:
        pytest.skip("libnetcdf is not on the system's path")
    weather().to_netcdf(tmp_path / "a.nc")
    subprocess.run([sys.executable, "-c", HOST, library], cwd=tmp_path, env=with_binding(), check=True)
    assert load(tmp_path / "own.nc").attrs == {"title": "own"}
    assert_same(tmp_path / "a.nc", tmp_path / "b.nc")
