"""Runs netCDF programs with the libzarr_netcdf.so that lies beside ZARR_LIBRARY.

ZARR_NEWEST_NETCDF is the prefix of a conda environment with the newest libnetcdf, and ZARR_NETCDF_TOOLS
that of one with NCO and cdo, which lag behind it.
"""

import os
import shutil
from pathlib import Path

import pytest
from cli.conftest import store, zarrctl  # noqa: F401
from dropin.installation import Netcdf


@pytest.fixture(scope="session")
def preload_library() -> Path:
    library = Path(os.environ.get("ZARR_LIBRARY", "")).absolute().parent / "libzarr_netcdf.so"
    if not library.exists():
        pytest.fail("set ZARR_LIBRARY to the path of a libzarr.so that has libzarr_netcdf.so beside it")
    return library


@pytest.fixture(scope="session")
def binaries(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("binaries")


@pytest.fixture
def netcdf(preload_library: Path, tmp_path: Path, binaries: Path) -> Netcdf:
    """The system's."""
    config = shutil.which("nc-config")
    if config is None:
        pytest.skip("netCDF is not installed")
    return Netcdf(Path(config).resolve().parents[1], preload_library, tmp_path, binaries)


@pytest.fixture
def newest_netcdf(preload_library: Path, tmp_path: Path, binaries: Path) -> Netcdf:
    prefix = os.environ.get("ZARR_NEWEST_NETCDF")
    if not prefix:
        pytest.skip("ZARR_NEWEST_NETCDF is not set")
    return Netcdf(Path(prefix), preload_library, tmp_path, binaries)


@pytest.fixture
def conda_tools(preload_library: Path, tmp_path: Path, binaries: Path) -> Netcdf:
    prefix = os.environ.get("ZARR_NETCDF_TOOLS")
    if not prefix:
        pytest.skip("ZARR_NETCDF_TOOLS is not set")
    return Netcdf(Path(prefix), preload_library, tmp_path, binaries)


@pytest.fixture(params=["netcdf", "newest_netcdf"])
def each_netcdf(request: pytest.FixtureRequest) -> Netcdf:
    installation: Netcdf = request.getfixturevalue(request.param)
    return installation
