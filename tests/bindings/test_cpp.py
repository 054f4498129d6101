"""The C++ binding as its user has it: installed, and found through pkg-config. tests/cpp has the rest."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from bindings.headers import CONSTANTS, FUNCTIONS, ROOT

EXAMPLES = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.DOTALL)
CODE = re.sub(r"//.*", "", "".join(h.read_text() for h in ROOT.glob("bindings/cpp/include/**/*.hpp")))
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror"]

NOT_USED = {
    r"array_open_many": "an Array adopts each of its handles",
    r"array_\w+_by_key": "a Chunk knows its index, whichever way it was named",
    r"dataset_begin_step": "zarr_dataset_begin_steps takes a label of any type",
    r"labels_set_(nearest|(string_)?range)|dataset_truncate_after|time_to_\w+": "so do the twins of these",
    r"last_error_fortran": "the binding has C's order",
    r"backend_\w+|store_open_backend|call_add_key": "a custom store is written in C's terms, and adopted",
    r"codec_(un)?register|call_append": "so is a custom codec",
    r"schema_add_axis(_strings)?": "a coordinate takes its values where it is declared",
    r"copy_set_workers": "it serves the MPI library",
    r"set_last_error|options_share_cores|array_(follow|release|location|(un)?pack|\w+_boxes)": "so do these",
    r"dataset_(flush|follow|(open_)?state|step_axis)": "and these",
    r"dataset_(set_workers|field|hold_cells|sample_blocks)": "and these, for streams",
}

CREDENTIALS = """
#include <cstdlib>
#include <iostream>
#include <zarr.hpp>

int main() {
  zarr::Options options{{"retries", 0}};
  options.credentials([](const std::string& url) {
    if (url.find("refused") != std::string::npos) throw std::runtime_error("the vault is shut");
    const std::string key = std::getenv("KEY"), secret = std::getenv("SECRET");
    return zarr::Credentials{{{"access_key_id", key}, {"secret_access_key", secret}}, std::chrono::hours(1)};
  });
  zarr::Store::open("s3://data/cpp.zarr", "a", options).put_key("note", "hello");
  std::cout << zarr::Store::open("s3://data/cpp.zarr", "r", options).get_key("note") << '\\n';
  try {
    zarr::Store::open("s3://data/refused.zarr", "r", options);
  } catch (const zarr::Error& error) {
    std::cout << to_string(error.kind()) << ": " << error.what() << '\\n';
  }
}
"""


def output(command, environment, folder=None) -> str:
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def build_and_run(source: str, standard: str, folder: Path, environment) -> list[str]:
    (folder / "main.cpp").write_text(source)
    flags = shlex.split(output(["pkg-config", "--cflags", "--libs", "zarr"], environment))
    libdir = output(["pkg-config", "--variable=libdir", "zarr"], environment).strip()
    compiler = [*shlex.split(os.environ.get("CXX", "c++")), f"-std={standard}", *WARNINGS]
    output([*compiler, "main.cpp", *flags, f"-Wl,-rpath,{libdir}", "-o", "main"], environment, folder)
    return output([folder / "main"], environment, folder).splitlines()


@pytest.fixture(scope="module")
def examples(tmp_path_factory, environment) -> tuple[Path, list[list[str]]]:
    """The folder in which the manual's examples ran, and what each printed."""
    folder = tmp_path_factory.mktemp("cpp")
    standards = ["c++17", "c++20"]
    return folder, [
        build_and_run(code, standards[i % 2], folder, environment) for i, code in enumerate(EXAMPLES)
    ]


def test_each_example_prints_what_its_comments_say(examples):
    assert EXAMPLES
    assert examples[1] == [re.findall(r"std::cout .*;  // (.*)", code) for code in EXAMPLES]


def test_zarr_python_reads_the_array(examples):
    array = pytest.importorskip("zarr").open_array(examples[0] / "weather.zarr/temperature", mode="r")
    expected = np.full((365, 18, 36), np.nan, "float32")
    expected[6] = 280.5
    np.testing.assert_array_equal(array[...], expected, strict=True)
    assert (array.chunks, array.attrs["units"]) == ((30, 18, 36), "K")


def test_xarray_reads_the_dataset(examples):
    run = pytest.importorskip("xarray").open_zarr(examples[0] / "run.zarr", chunks=None)
    np.testing.assert_array_equal(run.t, np.arange(60)[:, None] + [250, 300, 260])
    assert run.lat.values.tolist() == [60, 0, -60]
    assert run.time.values[-1].isoformat() == "2000-03-01T00:00:00"


def test_a_callback_gives_the_credentials(tmp_path, environment, s3_environment):
    variables = {
        "AWS_ENDPOINT_URL": s3_environment["AWS_ENDPOINT_URL"],
        "KEY": s3_environment["AWS_ACCESS_KEY_ID"],
        "SECRET": s3_environment["AWS_SECRET_ACCESS_KEY"],
    }
    note, failure = build_and_run(CREDENTIALS, "c++17", tmp_path, environment | variables)
    assert note == "hello"
    assert re.match("ZARR_DENIED: .*the vault is shut", failure)


def test_an_older_standard_is_told_what_to_do(environment):
    flags = shlex.split(output(["pkg-config", "--cflags", "zarr"], environment))
    command = ["c++", "-std=c++14", "-Wfatal-errors", "-fsyntax-only", *flags, "-xc++", "-"]
    result = subprocess.run(
        command, input="#include <zarr.hpp>", env=environment, capture_output=True, text=True
    )
    assert "needs C++17" in result.stderr


def test_each_c_function_is_used_or_has_a_reason_not_to_be():
    unused = FUNCTIONS.keys() - set(re.findall(r"\bzarr_\w+", CODE))
    excused = [{name for name in FUNCTIONS if re.fullmatch(f"zarr_(?:{each})", name)} for each in NOT_USED]
    assert all(excused)
    assert unused == set().union(*excused)


def test_each_constant_has_its_counterpart():
    assert CONSTANTS.keys() - set(re.findall(r"\bZARR_\w+", CODE)) == set()
