"""The Julia package: its declarations, and what a user gets who adds it from a git URL."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from bindings import headers

SOURCES = headers.ROOT / "bindings/julia/src"
SCRIPTS = Path(__file__).parent / "julia"
DECLARATIONS = (SOURCES / "c/declarations.jl").read_text()

SCALARS = {
    "void": "Cvoid",
    "char": "UInt8",
    "int32_t": "Int32",
    "int64_t": "Int64",
    "size_t": "Csize_t",
    "double": "Cdouble",
}


def spellings(c_type: str) -> set[str]:
    """Julia has no const. Text is a Cstring, or plain bytes where it has a length in place of a NUL."""
    base, *pointers = (word for word in c_type.split() if word != "const")
    plain = "Ptr{" * len(pointers) + SCALARS.get(base, base) + "}" * len(pointers)
    return {plain, plain.replace("Ptr{UInt8}", "Cstring")} if c_type.startswith("const char") else {plain}


def test_functions_are_declared_as_in_the_headers():
    block = re.sub(r"#.*", "", DECLARATIONS.partition("@declare begin")[2])
    pattern = r"(\w+)\(([^)]*)\)::(\S+)"
    assert re.sub(pattern, "", block).split() == ["end"], "a declaration was not understood"
    declared = re.findall(pattern, block)
    assert {name for name, _, _ in declared} == headers.FUNCTIONS.keys()
    for name, parameters, result in declared:
        expected = headers.FUNCTIONS[name]
        types = [each.partition("::")[2].strip() for each in parameters.split(",") if each.strip()]
        for found, c_type in zip([result, *types], [expected.result, *expected.parameters], strict=True):
            assert found in spellings(c_type), name

    code = "".join(path.read_text() for path in SOURCES.rglob("*.jl") if path.name != "calls.jl")
    assert "ccall" not in code, "every call must go through the declarations"
    assert set(re.findall(r"\bC\.(zarr_\w+)", code)) - headers.HANDLES <= {name for name, _, _ in declared}


def test_constants_and_types_are_declared_as_in_the_headers():
    declared = dict(re.findall(r"^const (\w+) = (\S+)$", DECLARATIONS, re.M))
    expected = {name: str(value) for name, value in headers.CONSTANTS.items()}
    expected |= {name: SCALARS[plain] for name, plain in headers.INTEGERS.items()}
    expected |= dict.fromkeys(headers.CALLBACKS, "Ptr{Cvoid}")
    assert len(declared) == DECLARATIONS.count("const ") > 0
    assert declared == expected
    assert set(re.findall(r"^abstract type (\w+)", DECLARATIONS, re.M)) == headers.HANDLES


@pytest.fixture(scope="module")
def julia(tmp_path_factory, request):
    """Runs Julia in a project to which the package was added, with a depot of its own."""
    program = os.environ.get("ZARR_JULIA") or pytest.skip("set ZARR_JULIA to julia, as ./dev test does")
    environment, repository = map(request.getfixturevalue, ("environment", "repository"))
    home = tmp_path_factory.mktemp("julia")

    # With no registry at all, Pkg would fetch the public one.
    registry = home / "depot/registries/Empty"
    registry.mkdir(parents=True)
    uuid = "7d0f4a0e-6c1b-4f6e-9a55-3b1c2d9e8f10"
    (registry / "Registry.toml").write_text(f'name = "Empty"\nuuid = "{uuid}"\n[packages]\n')

    base = {name: value for name, value in environment.items() if not name.startswith("JULIA_")} | {
        "HOME": str(home),
        "JULIA_DEPOT_PATH": f"{home / 'depot'}:",  # the empty entry keeps Julia's own compiled packages
        "JULIA_PKG_OFFLINE": "true",
        "JULIA_PKG_SERVER": "",
    }

    def run(*arguments, cwd=home, compiled=False, **variables) -> str:
        # Compiling takes far longer than running, so most runs are interpreted.
        options = ["--startup-file=no", f"--project={home / 'project'}", "-O0"]
        done = subprocess.run(
            [program, *options, *([] if compiled else ["--compile=min"]), *arguments],
            cwd=cwd,
            env={name: value for name, value in (base | variables).items() if value is not None},
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    add = 'using Pkg; Pkg.add(url=ARGS[1], subdir="bindings/julia"); print(Base.find_package("LibZarr"))'
    installed = Path(run("-e", add, repository, ZARR_LIBRARY="/needed/only/at/run/time"))
    assert installed.is_relative_to(home / "depot")
    run.package = installed.parents[1]
    return run


def test_the_packages_own_tests_pass(julia):
    summary = julia("--threads=2", julia.package / "test/runtests.jl")
    assert re.search(r"^LibZarr +\| +(\d+) +\1 ", summary, re.M)  # as many passed as ran


def test_the_manuals_examples_print_what_they_say(julia, tmp_path):
    examples = re.findall(r"```julia\n(.*?)```", (headers.ROOT / "docs/julia.md").read_text(), re.DOTALL)
    expected = re.findall(r"println\(.*\) +# (.*)", "".join(examples))
    assert len(examples) >= 3 and len(expected) == "".join(examples).count("println")
    code = "foreach(example -> include_string(Module(), example), ARGS)"
    assert julia("-e", code, *examples, cwd=tmp_path, compiled=True).splitlines() == expected


def test_what_is_left_open_is_closed_at_exit_and_a_failure_is_printed(julia, tmp_path):
    code = """
        using LibZarr
        redirect_stderr(stdout)
        store = zarr_open("left.zip", "w")
        store["a"] = [1, 2]
        schema = add_dimension!(ZarrSchema(), "n", Inf)
        run = begin_step!(create_dataset(zarr_open("memory://", "w"), add_variable!(schema, "v", Int, "n")))
    """
    assert re.search("closing in a finalizer failed: .*commit", julia("-e", code, cwd=tmp_path))
    assert "a/c/0" in zipfile.ZipFile(tmp_path / "left.zip").namelist()


def test_zstd_and_s3_work_beside_julias_own_libraries(julia, s3_environment):
    julia(SCRIPTS / "remote.jl", **s3_environment)


def test_the_library_is_found_at_run_time_or_the_message_says_how_to_install_it(julia, prefix, tmp_path):
    # A failed search is tried again, so one process can make several.
    code = """
        using LibZarr, Libdl
        attempt() = try
            LibZarr.version()
            only(filter(startswith("libzarr") ∘ basename, dllist()))
        catch error
            sprint(showerror, error)
        end
        for chosen in ARGS
            ENV["ZARR_LIBRARY"] = chosen == "other" ? dlpath("libjulia") : chosen
            println(repr(attempt()))
        end
    """
    mistyped = str(tmp_path / "mistyped.so")
    output = julia("-e", code, mistyped, "other", "", CONDA_PREFIX=str(prefix), LD_LIBRARY_PATH=None)
    absent, other, found = map(json.loads, output.splitlines())
    assert "cannot load the C library libzarr" in absent and mistyped in absent
    assert "cmake --install" in absent and "set ZARR_LIBRARY" in absent
    assert "too old or not libzarr" in other
    assert Path(found).is_file()  # in the prefix, unless the machine has an install of its own

    library = str(prefix / "lib")
    found = json.loads(julia("-e", code, "", LD_LIBRARY_PATH=library, CONDA_PREFIX=None))
    assert Path(found).parent.samefile(library)


def test_values_agree_with_zarr_python_and_xarray_in_both_directions(julia, tmp_path):
    np, xarray = pytest.importorskip("numpy"), pytest.importorskip("xarray")
    zarr = pytest.importorskip("zarr", minversion="3")
    k, j, i = np.ogrid[:2, :3, :4]
    grid = 100 * k + 10 * j + i
    arrays = {
        "bool": grid % 2 == 1,
        "int16": (-grid).astype(">i2"),
        "uint64": ~grid.astype("uint64"),
        "float16": (grid / 4).astype("float16"),
        "float64": grid / 3,
        "complex64": (grid * (1 - 2j)).astype("complex64"),
        "string": np.array(["", "é🌍"], np.dtypes.StringDType()),
        "fixed": np.array(["a", "é🌍"], "U2"),
        "bytes": np.array([b"\0\xff", b""], object),
        "dates": np.array(["2000-03-01T12", "NaT"], "datetime64[s]"),
        "periods": np.array([2000, -1], "timedelta64[ms]"),
        "struct": np.array([(1, 2.5), (-3, 4)], [("id", "i1"), ("depth", "<f8")]),
    }
    attrs = {"text": "é\n", "nested": {"list": [1, 2.5, None, True]}, "big": 2**64 - 1}
    for version in (2, 3):
        group = zarr.create_group(tmp_path / f"theirs{version}.zarr", zarr_format=version, attributes=attrs)
        for name, values in arrays.items():
            dtype = zarr.dtype.VariableLengthBytes() if name == "bytes" else values.dtype
            group.create_array(name, shape=values.shape, dtype=dtype, chunks=(2,) * values.ndim)[...] = values

    times = np.array(["2000-02-28", "2000-02-29T12"], "datetime64[ns]")
    data = xarray.Dataset(
        {"rain": (("time", "lat", "lon"), np.where(grid == 1, np.nan, grid / 2))},
        {"time": times, "lat": [-30, 0, 30], "lon": [0, 90, 180, 270]},
    )
    packing = {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -1}
    data.to_zarr(tmp_path / "theirs.zarr", encoding={"rain": packing})

    julia(SCRIPTS / "exchange.jl", cwd=tmp_path)

    for version in (2, 3):
        group = zarr.open_group(tmp_path / f"ours{version}.zarr", mode="r", zarr_format=version)
        assert dict(group.attrs) == attrs
        for name, values in arrays.items():
            expected = values.astype("int16") if name == "int16" else values
            np.testing.assert_array_equal(group[name][...], expected, strict=True, err_msg=name)
    xarray.testing.assert_identical(xarray.open_zarr(tmp_path / "ours.zarr", chunks=None), data)
