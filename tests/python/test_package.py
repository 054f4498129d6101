"""Loading the library, agreement with its headers, and the manual's examples."""

import os
import re
import subprocess
import sys
from pathlib import Path

import libzarr
import pytest
from libzarr._signatures import CHECKED, PLAIN

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
assert EXAMPLES


def run_python(code, folder, **variables):
    environment = os.environ | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    if os.sep in environment.get("ZARR_LIBRARY", ""):
        environment["ZARR_LIBRARY"] = os.path.abspath(environment["ZARR_LIBRARY"])
    command = [sys.executable, "-W", "error", "-c", code]
    return subprocess.run(command, cwd=folder, env=environment | variables, capture_output=True, text=True)


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_prints_what_its_comments_say(tmp_path, code):
    result = run_python(code, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_a_missing_library_says_how_to_install_it(tmp_path):
    result = run_python("import libzarr", tmp_path, ZARR_LIBRARY=str(tmp_path / "absent.so"))
    for part in ("ImportError", "absent.so", "cmake --install", "ZARR_LIBRARY"):
        assert part in result.stderr


def test_what_is_open_at_exit_is_closed(tmp_path):
    code = "import libzarr; a = libzarr.open('a.zip', 'w').create_array('', shape=1, dtype='i1'); a[0] = 7"
    assert run_python(code, tmp_path).stderr == ""
    assert libzarr.open(tmp_path / "a.zip").array()[0] == 7


def test_the_version_is_that_of_the_package():
    assert f'version = "{libzarr.__version__}"' in (ROOT / "bindings/python/pyproject.toml").read_text()


def letter(declaration):
    if "*" in declaration or "_fn " in declaration:
        return "p"
    return {"int64_t": "l", "size_t": "z", "double": "d", "void": "v"}.get(declaration.split()[0], "i")


def test_the_signatures_match_the_headers():
    headers = "".join(path.read_text() for path in (ROOT / "include/zarr").glob("*.h"))
    declared = {
        name: (letter(result), "".join(letter(each) for each in arguments.split(",") if each != "void"))
        for result, name, arguments in re.findall(r"ZARR_API ([\w ]+ \*?)zarr_(\w+)\(([^)]*)\)", headers)
    }
    for name, (result, arguments) in (PLAIN | {name: ("i", CHECKED[name]) for name in CHECKED}).items():
        assert (result.replace("s", "p"), arguments.replace("s", "p")) == declared[name], name
