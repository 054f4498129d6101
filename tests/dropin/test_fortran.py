"""A Fortran program with only nf90 calls writes and reads a store, preloaded or relinked."""

import os
import shlex
import subprocess

import pytest
from dropin.installation import PROGRAMS
from environment import plain_environment

xarray = pytest.importorskip("xarray")


def build(netcdf, *flags):
    config = netcdf.tool("nf-config")
    compiler, *own = subprocess.check_output([config, "--fc", "--fflags", "--flibs"], text=True).split()
    command = [compiler, PROGRAMS / "model.f90", "-Wl,--as-needed", *flags, *own, "-o", "model"]
    subprocess.run(command, cwd=netcdf.folder, env=plain_environment(), check=True)


def check_against_file(netcdf, name):
    assert netcdf.output("./model", "file.nc") == "270\n"
    with xarray.open_dataset(netcdf.folder / "file.nc") as file:
        xarray.testing.assert_identical(xarray.open_zarr(netcdf.folder / name, chunks=None), file)


def test_preloaded(netcdf):
    build(netcdf)
    assert netcdf.output("./model", "out.nc", ZARR_NETCDF_PATHS="out.*") == "270\n"
    check_against_file(netcdf, "out.nc")


def test_preloaded_with_conda_forges_libraries(conda_tools):
    """The system's gfortran cannot read conda-forge's module file, so this one uses the older calls."""
    prefix = conda_tools.prefix
    flags = [
        f"-I{prefix}/include",
        f"-Wl,-rpath,{prefix}/lib,--allow-shlib-undefined",
        f"{prefix}/lib/libnetcdff.so",
    ]
    command = ["gfortran", PROGRAMS / "old_model.f90", *flags, "-o", "model"]
    subprocess.run(command, cwd=conda_tools.folder, env=plain_environment(), check=True)
    assert conda_tools.output("./model", "out.zarr") == "270\n"
    check_against_file(conda_tools, "out.zarr")


def test_the_cause_of_a_failure_is_not_cut_off(netcdf):
    build(netcdf)
    done = netcdf.run("./model", f"{'long' * 20}/out.zarr")
    assert done.returncode != 0
    assert "the folder above it does not exist" in done.stderr


def test_linked_through_pkg_config(netcdf, preload_library):
    folder = preload_library.parent
    variables = plain_environment() | {"PKG_CONFIG_PATH": str(folder / "pkgconfig")}
    flags = subprocess.check_output(["pkg-config", "--libs", "zarr-netcdf"], env=variables, text=True)
    build(netcdf, *shlex.split(flags), f"-Wl,-rpath,{folder}")
    # Only a sanitizer's runtime is preloaded, if there is one.
    assert netcdf.output("./model", "out.zarr", LD_PRELOAD=os.environ.get("LD_PRELOAD", "")) == "270\n"
    check_against_file(netcdf, "out.zarr")
