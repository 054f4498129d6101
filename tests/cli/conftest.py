"""Runs the tool that the variable ZARRCTL names."""

import os
import shutil
from pathlib import Path

import pytest
from cli.tool import Tool


@pytest.fixture
def zarrctl(tmp_path: Path) -> Tool:
    program = shutil.which(os.environ.get("ZARRCTL", ""))
    if program is None:
        pytest.fail("set ZARRCTL to the path of zarrctl")
    return Tool(str(Path(program).absolute()), tmp_path)


@pytest.fixture
def with_netcdf(zarrctl: Tool) -> None:
    if b"built without netCDF" in zarrctl.run("copy", "absent.zarr", "absent.nc").stderr:
        pytest.skip("zarrctl was built without netCDF")


@pytest.fixture
def store(tmp_path: Path) -> Path:
    return tmp_path / "test.zarr"
