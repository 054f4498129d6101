"""The check of the layers fails where it should."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools" / "check_layers.py"


@pytest.mark.parametrize(
    ("path", "header", "reason"),
    [
        ("src/codec/a.cpp", "index/grid.h", None),
        ("src/codec/a.cpp", "codec/chain.h", None),
        ("capi/a.cpp", "tree/array.h", None),
        ("src/base/a.h", "store/store.h", "base may not use store"),
        ("src/index/a.cpp", "metadata/v2.h", "index may not use metadata"),
        ("src/codec/a.cpp", "../tree/array.h", "evades"),
        ("src/tree/a.cpp", "zarr/array.h", "below the C API"),
        ("src/misc/a.cpp", "vector", "no layer"),
        ("bindings/cpp/a.cpp", "base/text.h", "public headers"),
    ],
)
def test_an_include_is_judged_by_its_layer(tmp_path, path, header, reason):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text(f'#include "{header}"\n')
    done = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True, check=False)
    assert done.returncode == (1 if reason else 0)
    assert (reason or "") in done.stderr


@pytest.mark.parametrize(("path", "status"), [("src/base/platform.cpp", 0), ("src/base/buffer.cpp", 1)])
def test_only_one_file_may_go_beyond_posix(tmp_path, path, status):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text("int made = pipe2(ends, O_CLOEXEC);\n")
    done = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True, check=False)
    assert (done.returncode, "not portable" in done.stderr) == (status, bool(status))
