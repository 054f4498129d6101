"""The Python binding as its user has it: installed by pip from a git URL. tests/python has the rest."""

import subprocess
import sys
from pathlib import Path

import pytest
from bindings.headers import ROOT

PROGRAM = """
import pickle, libzarr
with libzarr.open("a.zarr", "w") as store:
    array = store.create_array("a", shape=3, dtype="int16", codec="zstd")
    array[...] = [1, 2, 3]
    print(pickle.loads(pickle.dumps(array))[[2, 0]], libzarr.__file__)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, repository, environment) -> Path:
    """The folder into which pip has installed the package, without any index."""
    pytest.importorskip("pip")
    target = tmp_path_factory.mktemp("site")
    offline = [
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
        "--no-cache-dir",
        "--disable-pip-version-check",
    ]
    source = f"git+{repository}#subdirectory=bindings/python"
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", target, source]
    result = subprocess.run(command, cwd=target.parent, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return target


def run(site: Path, folder: Path, environment, **variables) -> subprocess.CompletedProcess[str]:
    rest = {
        name: value for name, value in environment.items() if name not in ("ZARR_LIBRARY", "LD_LIBRARY_PATH")
    }
    variables |= {"PYTHONPATH": str(site), "HOME": str(folder)}
    command = [sys.executable, "-c", PROGRAM]
    return subprocess.run(command, cwd=folder, env=rest | variables, capture_output=True, text=True)


def test_every_file_is_installed_with_the_mark_of_types(site):
    sources = {path.name for path in ROOT.glob("bindings/python/libzarr/*.py")}
    assert {path.name for path in (site / "libzarr").iterdir() if path.is_file()} == sources | {"py.typed"}


@pytest.mark.parametrize("place", ["ZARR_LIBRARY", "the loader's path", "the home folder"])
def test_the_library_is_found(site, tmp_path, prefix, environment, place):
    variables = {
        "ZARR_LIBRARY": {"ZARR_LIBRARY": environment["ZARR_LIBRARY"]},
        "the loader's path": {"LD_LIBRARY_PATH": str(prefix / "lib")},
    }.get(place, {})
    if not variables:
        (tmp_path / ".local").symlink_to(prefix)
    result = run(site, tmp_path, environment, **variables)
    assert result.stdout == f"[3 1] {site / 'libzarr/__init__.py'}\n", result.stderr


def test_without_the_library_it_says_how_to_install_it(site, tmp_path, environment):
    result = run(site, tmp_path, environment, ZARR_LIBRARY=str(tmp_path / "absent.so"))
    assert result.returncode != 0
    assert "cmake --install" in result.stderr.splitlines()[-1]
