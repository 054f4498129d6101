"""Loading the library, agreement with its headers, and the manual's examples."""

import ctypes
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import libzarr
import pytest
from libzarr import _constants, _dtypes, _signatures
from libzarr._library import lib
from libzarr._signatures import CHECKED, PLAIN

from bindings import headers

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


def test_the_build_tells_its_codecs_and_stores():
    assert {"blosc", "zstd"} <= set(libzarr.available_codecs())
    assert {"file", "memory", "zip"} <= set(libzarr.available_stores())


def stands_for(ctype, declared):
    if ctype is ctypes.c_void_p:
        return "*" in declared or declared in headers.CALLBACKS
    plain = {
        "void": None,
        "const char *": ctypes.c_char_p,
        "int32_t": ctypes.c_int32,
        "int64_t": ctypes.c_int64,
        "uint64_t": ctypes.c_uint64,
        "size_t": ctypes.c_size_t,
        "double": ctypes.c_double,
    }
    return plain.get(headers.INTEGERS.get(declared, declared), "another") is ctype


def matches(result, arguments, declared):
    pairs = zip([result, *arguments], [declared.result, *declared.parameters], strict=True)
    return all(stands_for(*pair) for pair in pairs)


def test_the_signatures_match_the_headers():
    assert (CHECKED | PLAIN).keys() == headers.FUNCTIONS.keys()
    for name, declared in headers.FUNCTIONS.items():
        function = inspect.unwrap(getattr(lib, name))
        assert matches(function.restype, function.argtypes, declared), name
        assert (name in CHECKED) == (declared.result == "zarr_status"), name
    for name, declared in headers.CALLBACKS.items():
        callback = getattr(_signatures, name)
        assert matches(callback._restype_, callback._argtypes_, declared), name


def test_the_constants_match_the_headers():
    assert {name: value for name, value in vars(_constants).items() if name.isupper()} == headers.CONSTANTS
    for code, name in _dtypes._NAMES.items():
        assert code == headers.CONSTANTS[f"ZARR_{name.upper()}"]
    assert len(libzarr.Date._fields) == headers.CONSTANTS["ZARR_DATE_PARTS"]


NOT_USED = {
    r"attrs_(keys|describe|[gs]et_(strings?|numbers?))": "JSON is Python's own way to any value",
    r"array_(dtype|element_bytes|field|field_names)|dtype_bytes": "NumPy knows these from the type's name",
    r"memory_prepare": "NumPy asks for huge pages itself",
    r"array_\w+_by_key": "a key is turned into an index",
    r"array_append_strided|labels_copy": "Python's side copies",
    r"chunk_(en|de)code(_strings)?": "an array in memory:// does that through its grid",
    r"backend_\w+|store_open_backend|codec_(un)?register|call_(add_key|append)": "written in compiled code",
    r"labels_set_(nearest|(string_)?range)|dataset_truncate_after|time_to_\w+": "their twins take any type",
    r"last_error_fortran": "NumPy has C's order",
    r"report_integer": "the text is exact for an integer of any size",
    r"schema_add_axis(_strings)?": "a coordinate takes its values where it is declared",
    r"copy_set_workers": "it serves the MPI library",
    r"set_last_error|options_share_cores|array_(follow|release|location|(un)?pack|\w+_boxes)": "so do these",
    r"dataset_(flush|follow|(open_)?state|step_axis)": "and these",
    r"dataset_(set_workers|field|hold_cells|sample_blocks)": "and these, for streams",
    r"dataset_sample|forcing_read": "their twins take strides, and check the shape",
}


def test_each_c_function_is_used_or_has_a_reason_not_to_be():
    code = "".join(path.read_text() for path in Path(libzarr.__file__).parent.glob("*.py"))
    used = set(re.findall(r"\blib\.(zarr_\w+)", code))
    assert used <= (CHECKED | PLAIN).keys()
    excused = [
        {name for name in headers.FUNCTIONS if re.fullmatch(f"zarr_(?:{each})", name)} for each in NOT_USED
    ]
    assert all(excused)
    assert headers.FUNCTIONS.keys() - used == set().union(*excused)
