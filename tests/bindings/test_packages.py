"""A C program outside the checkout uses the .deb, the source tarball, and the git repository."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from bindings.headers import ROOT

EXAMPLE = ROOT / "docs/examples/quickstart.c"
# Unoptimised, and each folder as one file: otherwise each of these builds takes minutes.
QUICK = ["-GNinja", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"]


def run(*command, **variables):
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_the_tested_build():
    """Settings with which ccache has that build's files, so that an optimised build takes seconds."""
    build = Path(os.environ["ZARR_BUILD"]).resolve()
    cache = (build / "CMakeCache.txt").read_text()
    names = "CMAKE_CXX_COMPILER_LAUNCHER|CMAKE_BUILD_TYPE|CMAKE_CXX_FLAGS|ZARR_WERROR"
    settings = dict(re.findall(rf"^({names}):\w+=(.*)", cache, re.M))
    is_cached = "CCACHE_BASEDIR" in os.environ and settings.get("CMAKE_CXX_COMPILER_LAUNCHER")
    if is_cached and build == (ROOT / "build/release").resolve():
        return ["-GNinja", *(f"-D{name}={value}" for name, value in settings.items())]
    return None


def assert_c_program_works(prefix, folder):
    libraries, program, store = prefix / "lib", folder / "quickstart", folder / "first.zarr"
    flags = run("pkg-config", "--cflags", "--libs", "zarr", PKG_CONFIG_PATH=libraries / "pkgconfig")
    assert any(flag.startswith(f"-I{prefix}") for flag in shlex.split(flags))
    run("cc", EXAMPLE, *shlex.split(flags), "-o", program)
    assert run(program, store, LD_LIBRARY_PATH=libraries) == "row 1 is 4 5 6\n"
    assert run(prefix / "bin/zarrctl", "tree", store, "--paths") == "values\n"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    if not (shutil.which("dpkg-shlibdeps") and (ROOT / ".git").exists() and "ZARR_BUILD" in os.environ):
        pytest.skip("packaging needs Debian's tools, a git checkout, and ZARR_BUILD as ctest sets it")
    if os.environ.get("ZARR_DEV_CONDA"):
        pytest.skip("a .deb cannot depend on conda-forge's libraries")
    folder = tmp_path_factory.mktemp("packages")
    private = 'umask 077 && exec "$@"'
    return run(
        "sh", "-c", private, "sh", ROOT / "tools/package.sh", os.environ["ZARR_BUILD"], folder
    ).splitlines()


def test_the_deb_holds_a_working_install(packages, tmp_path):
    _, deb = packages
    assert "libblosc1" in run("dpkg-deb", "--field", deb, "Depends")
    assert "libblosc-dev" in run("dpkg-deb", "--field", deb, "Suggests")
    modes = {line.split()[0] for line in run("dpkg-deb", "--contents", deb).splitlines()}
    assert modes == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"}
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert_c_program_works(tmp_path / "root/usr", tmp_path)


def test_the_tarball_builds_and_installs_into_a_home_folder(packages, tmp_path):
    tarball, _ = packages
    run("tar", "--extract", "--file", tarball, "--directory", tmp_path)
    (source,) = tmp_path.iterdir()
    build, prefix = source / "build/release", tmp_path / "my home/.local"
    settings = as_the_tested_build() or QUICK
    run("cmake", "-S", source, "-B", build, "-DBUILD_TESTING=OFF", "-DZARR_BUILD_FORTRAN=OFF", *settings)
    run("cmake", "--build", build, CCACHE_BASEDIR=source)
    run("cmake", "--install", build, "--prefix", prefix)
    shutil.rmtree(source)
    assert_c_program_works(prefix, tmp_path)


def test_fetch_content_builds_the_library_inside_a_c_project(repository, tmp_path):
    shutil.copy(ROOT / "tests/install/CMakeLists.txt", tmp_path)
    build = tmp_path / "build"
    run("cmake", "-S", tmp_path, "-B", build, f"-DREPOSITORY={repository}", f"-DEXAMPLE={EXAMPLE}", *QUICK)
    run("cmake", "--build", build)
    for program in ("quickstart", "quickstart_static"):
        assert run(build / program, tmp_path / "first.zarr") == "row 1 is 4 5 6\n"
    # The project's -ffast-math has not made the library blind to NaN.
    assert json.loads((tmp_path / "first.zarr/values/zarr.json").read_text())["fill_value"] == "NaN"
    assert "BUILD_TESTING" not in (build / "CMakeCache.txt").read_text()
