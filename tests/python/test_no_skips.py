"""The rule in tests/conftest.py."""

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
    (tmp_path / "test_passes.py").write_text("def test_it(): pass")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs"],
        cwd=tmp_path,
        env=os.environ | {"ZARR_NO_SKIPS": setting},
        capture_output=True,
        text=True,
    )
    assert "an_absent_peer" in result.stdout
    assert (result.returncode != 0) == (setting == "1")
