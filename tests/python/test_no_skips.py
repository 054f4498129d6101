"""A missing peer skips its tests, which is a failure only where tests/conftest.py says so."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "source",
    [
        "import pytest\npytest.importorskip('an_absent_peer')",
        "import pytest\ndef test_it(): pytest.skip('an_absent_peer')",
    ],
    ids=["collecting", "running"],
)
@pytest.mark.parametrize("setting", ["0", "1"])
def test_a_skip_fails_only_when_asked(tmp_path, source, setting):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_skips.py").write_text(source)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs"],
        cwd=tmp_path,
        env=os.environ | {"ZARR_NO_SKIPS": setting},
        capture_output=True,
        text=True,
    )
    assert "an_absent_peer" in result.stdout
    assert (result.returncode != 0) == (setting == "1")


def test_every_module_loads_without_the_peers():
    peers = ["zarr", "numcodecs", "xarray", "cftime", "netCDF4", "dask", "awkward", "s3fs", "ml_dtypes"]
    collect = "pytest.main(['--collect-only', '-q', '-p', 'no:cacheprovider'])"
    result = subprocess.run(
        [sys.executable, "-c", f"import sys, pytest; sys.modules |= dict.fromkeys({peers}); exit({collect})"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"ZARR_NO_SKIPS": "0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-3000:]
    assert "zarr-python 3 is not installed" in result.stdout
