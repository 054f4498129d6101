"""The Rust crates: their declarations, their own tests, their use from elsewhere, and their values."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from bindings import headers

WORKSPACE = headers.ROOT / "bindings/rust"
PLAIN_TYPES = {"int32_t": "i32", "int64_t": "i64", "uint64_t": "u64", "size_t": "usize", "double": "f64"}
PLAIN_TYPES |= {"char": "c_char", "void": "c_void"}


def declared(pattern: str) -> list:
    text = "".join(path.read_text() for path in sorted(WORKSPACE.glob("zarr-sys/src/*.rs")))
    return re.findall(pattern, " ".join(re.sub(r"//.*", "", text).split()))


def rust_type(c_type: str) -> str:
    """In C a const applies to what stands before the star, in Rust to what follows it."""
    name, *pointees = [part.split() for part in c_type.split("*")]
    rust = PLAIN_TYPES.get(name[-1], name[-1])
    for pointee in [name, *pointees][:-1]:
        rust = f"*{'const' if 'const' in pointee else 'mut'} {rust}"
    return rust


def wanted_signatures(signatures: dict[str, headers.Signature]) -> dict:
    return {
        name: ("" if result == "void" else rust_type(result), [rust_type(each) for each in parameters])
        for name, (result, parameters) in signatures.items()
    }


def found_signatures(pattern: str) -> dict:
    return {
        name: (result, [each.strip() for each in re.findall(r"\w+: ([^,]+)", parameters)])
        for name, parameters, result in declared(pattern)
    }


def test_functions_are_those_of_the_headers():
    found = found_signatures(r"pub fn (\w+)\(([^)]*)\)(?: -> ([^;]+))?;")
    assert found == wanted_signatures(headers.FUNCTIONS)
    assert set(declared(r"extern (\S+)")) == {'"C"'}


def test_callbacks_are_those_of_the_headers():
    found = found_signatures(r'pub type (\w+) = Option< ?unsafe extern "C" fn\(([^)]*)\)(?: -> (\w+))?,? ?>;')
    assert found == wanted_signatures(headers.CALLBACKS)


def test_constants_codes_and_handles_are_those_of_the_headers():
    constants = declared(r"pub const (\w+): \w+ = ([^;]+);")
    assert {name: int(value) for name, value in constants} == headers.CONSTANTS
    codes = dict(declared(r"pub type (\w+) = (\w+);"))
    assert codes == {name: rust_type(plain) for name, plain in headers.INTEGERS.items()}
    (handles,) = declared(r"opaque! \{([^}]*)\}")
    assert set(handles.replace(",", " ").split()) == headers.HANDLES


class Cargo:
    """Cargo without a network or the developer's settings. All runs share one target folder."""

    def __init__(self, program: str, environment: dict[str, str], folder: Path) -> None:
        self.program = program
        self.target = folder / "target"
        unwanted = ("CARGO_", "RUSTFLAGS", "LD_LIBRARY_PATH", "CONDA_PREFIX")
        self.environment = {n: v for n, v in environment.items() if not n.startswith(unwanted)} | {
            "RUSTUP_HOME": environment.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "CARGO_HOME": str(folder / "home"),
            "CARGO_TARGET_DIR": str(self.target),
            "CARGO_INCREMENTAL": "0",
            "CARGO_PROFILE_DEV_DEBUG": "false",
        }

    def run(self, folder: Path, *command: object, fails: bool = False, **changes: object) -> str:
        """Returns what the command printed, or with `fails` its errors. A change to None unsets."""
        variables = {n: str(v) for n, v in (self.environment | changes).items() if v is not None}
        done = subprocess.run(command, cwd=folder, env=variables, input="\n", capture_output=True, text=True)
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done.stderr if fails else done.stdout

    def __call__(self, folder: Path, *arguments: object, **settings) -> str:
        return self.run(folder, self.program, *arguments, **settings)


@pytest.fixture(scope="module")
def cargo(environment, tmp_path_factory) -> Cargo:
    program = os.environ.get("ZARR_CARGO") or pytest.skip("set ZARR_CARGO to cargo, as ./dev test does")
    return Cargo(program, environment, tmp_path_factory.mktemp("cargo"))


@pytest.fixture(scope="module")
def program(cargo):
    """Runs a program of the workspace, without Cargo."""
    cargo(WORKSPACE, "build", "--frozen", "--package=programs")
    return lambda name, *arguments, **settings: cargo.run(
        cargo.target, cargo.target / "debug" / name, *arguments, **settings
    )


def test_the_crates_pass_their_own_tests(cargo):
    passed = re.findall(r"test result: ok\. (\d+) passed", cargo(WORKSPACE, "test", "--frozen"))
    assert len(passed) >= 2 and "0" not in passed  # the integration tests and the doc tests


def new_crate(folder: Path, dependency: str, programs: dict[str, str]) -> Path:
    (folder / "src/bin").mkdir(parents=True)
    package = '[package]\nname = "user"\nedition = "2021"\n'
    (folder / "Cargo.toml").write_text(f"{package}[workspace]\n[dependencies]\n{dependency}\n")
    for name, text in programs.items():
        (folder / f"src/bin/{name}.rs").write_text(text)
    return folder


def test_the_manuals_examples_run_from_a_git_dependency_through_pkg_config(cargo, repository, tmp_path):
    examples = re.findall(r"```rust\n(.*?)```", (headers.ROOT / "docs/rust.md").read_text(), re.DOTALL)
    programs = {f"example{number}": text for number, text in enumerate(examples)}
    assert programs
    crate = new_crate(tmp_path, f'zarr = {{ git = "{repository}" }}', programs)
    for name in programs:
        cargo(crate, "run", "--bin", name, ZARR_LIBRARY=None)
    assert (crate / "weather.zarr/temperature/zarr.json").exists()


# Prints the files of libzarr that are mapped into it, after a call that pulls in all stores and codecs.
PROBE = """
fn main() {
    let (url, mode, mut store) = (c"memory://".as_ptr(), c"w".as_ptr(), std::ptr::null_mut());
    assert_eq!(unsafe { zarr_sys::zarr_store_open(url, mode, std::ptr::null(), &mut store) }, 0);
    for line in std::fs::read_to_string("/proc/self/maps").unwrap().lines() {
        if line.contains("/libzarr.") || line.contains("/libzarr-copy.") {
            println!("{}", &line[line.find('/').unwrap()..]);
        }
    }
}
"""


@pytest.fixture(scope="module")
def probe(tmp_path_factory) -> Path:
    if not Path("/proc/self/maps").exists():
        pytest.skip("there is no /proc to tell which library was loaded")
    dependency = f'zarr-sys = {{ path = "{WORKSPACE}/zarr-sys" }}'
    return new_crate(tmp_path_factory.mktemp("probe"), dependency, {"probe": PROBE})


def copy_library(prefix: Path, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((prefix / "lib/libzarr.so").read_bytes())
    return path.resolve()


@pytest.fixture
def unaided(tmp_path) -> dict[str, object]:
    """Changes to the environment with which nothing leads to the library."""
    return {"ZARR_LIBRARY": None, "PKG_CONFIG_PATH": None, "PKG_CONFIG_LIBDIR": tmp_path, "HOME": tmp_path}


def test_zarr_library_wins_over_pkg_config(cargo, probe, prefix, tmp_path):
    library = copy_library(prefix, tmp_path / "a folder/libzarr-copy.so")
    assert set(cargo(probe, "run", ZARR_LIBRARY=library).splitlines()) == {str(library)}


def test_a_wrong_zarr_library_is_not_passed_over(cargo, probe, tmp_path):
    errors = cargo(probe, "build", fails=True, ZARR_LIBRARY=tmp_path / "absent.so")
    assert f"ZARR_LIBRARY is {tmp_path}/absent.so" in errors


@pytest.mark.parametrize(("variable", "folder"), [("HOME", ".local/lib"), ("CONDA_PREFIX", "lib")])
def test_the_usual_places_need_no_pkg_config(cargo, probe, prefix, tmp_path, unaided, variable, folder):
    library = copy_library(prefix, tmp_path / folder / "libzarr.so.1")
    changes = unaided | {variable: tmp_path, "PKG_CONFIG": tmp_path / "absent"}
    assert set(cargo(probe, "run", **changes).splitlines()) == {str(library)}


def test_without_the_library_the_build_says_how_to_install_it(cargo, probe, tmp_path, unaided):
    if any(Path("/usr/local").glob("lib*/libzarr.*")):
        pytest.skip("libzarr is installed in /usr/local")
    errors = cargo(probe, "build", fails=True, **unaided | {"PKG_CONFIG": tmp_path / "my-pkg-config"})
    for words in (f"cannot run {tmp_path}/my-pkg-config", ".local/lib", "cmake --install", "ZARR_LIBRARY"):
        assert words in errors


def test_a_static_program_runs_without_the_shared_library(cargo, probe):
    cargo(probe, "build", "--features=zarr-sys/static", ZARR_LIBRARY=None)
    assert cargo.run(probe, cargo.target / "debug/probe") == ""


ATTRIBUTES = {"title": "Tromsø", "levels": [1.0, 2.5]}
ARRAYS = {
    "bool": [True, False, False, True],
    "int8": [-128, -1, 0, 127],
    "uint64": [0, 1, 2, 2**64 - 1],
    "float16": [0.5, -2.0, 1024.0, 0.25],
    "float64": [0.1, -2.0, 1e300, 0.0],
    "complex64": [1 - 0.5j, 2 - 0.5j, 3 - 0.5j, 4 - 0.5j],
    "string": ["Tromsø", "", "a b", "z"],
}


def assert_is_the_sample(printed: str) -> None:
    found = json.loads(printed)
    found["complex64"] = [complex(*parts) for parts in found["complex64"]]
    assert found == ATTRIBUTES | ARRAYS


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_python_reads_what_rust_wrote(program, tmp_path, version):
    zarr = pytest.importorskip("zarr")
    program("exchange", f"write-v{version}", tmp_path)
    root = zarr.open_group(tmp_path, mode="r")
    assert (root.metadata.zarr_format, dict(root.attrs)) == (version, ATTRIBUTES)
    assert {name: array[...].tolist() for name, array in root.arrays()} == {
        name: [values[:2], values[2:]] for name, values in ARRAYS.items()
    }
    assert all(root[name].dtype == name for name in ARRAYS if name != "string")


@pytest.mark.parametrize("version", [2, 3])
def test_rust_reads_what_zarr_python_wrote(program, tmp_path, version):
    zarr, np = pytest.importorskip("zarr"), pytest.importorskip("numpy")
    root = zarr.create_group(tmp_path, zarr_format=version, attributes=ATTRIBUTES)
    for name, values in ARRAYS.items():
        array = root.create_array(name, shape=(2, 2), chunks=(2, 1), dtype=str if name == "string" else name)
        array[...] = np.array(values, array.dtype).reshape(2, 2)
    assert_is_the_sample(program("exchange", "print", tmp_path))


def test_rust_writes_and_reads_s3(program, s3_environment):
    program("exchange", "write-v3", "s3://data/rust.zarr", **s3_environment)
    assert_is_the_sample(program("exchange", "print", "s3://data/rust.zarr", **s3_environment))


def test_xarray_reads_the_dataset_that_rust_wrote(program, tmp_path):
    xarray = pytest.importorskip("xarray")
    program("exchange", "write-dataset", tmp_path)
    run = xarray.open_zarr(tmp_path, chunks=None)
    assert [time.isoformat()[:10] for time in run.time.values] == ["2000-02-28", "2000-03-01"]
    assert (run.time.dt.calendar, run.lat.values.tolist()) == ("noleap", [30, -30])
    assert run.rain.fillna(-9).values.tolist() == [[1.5, -9], [2.0, 3.5]]


def test_rust_selects_from_the_dataset_that_xarray_wrote(program, tmp_path):
    xarray = pytest.importorskip("xarray")
    time = ("time", [0, 58, 59], {"units": "days since 2000-01-01", "calendar": "noleap"})
    rain = (("time", "lat"), [[0, 0.5], [1, float("nan")], [2, 2.5]])
    packed = {"rain": {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -1}}
    xarray.Dataset({"rain": rain}, {"time": time, "lat": [30.0, -30.0]}).to_zarr(tmp_path, encoding=packed)
    dates, values = json.loads(program("exchange", "print-dataset", tmp_path), parse_constant=str)
    assert (dates, values) == (["2000-03-01T00:00:00", "2000-02-28T00:00:00"], [2.5, "NaN"])


def test_the_benchmarks_reader_sums_the_whole_array(program, tmp_path):
    zarr, np = pytest.importorskip("zarr"), pytest.importorskip("numpy")
    zarr.create_array(tmp_path, data=np.arange(24, dtype="float32").reshape(2, 3, 4), chunks=(1, 2, 4))
    seconds, total = map(float, program("bench-read", tmp_path).split())
    assert seconds > 0 and total == sum(range(24))
