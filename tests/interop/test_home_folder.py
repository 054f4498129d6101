"""A path that starts with ~ lies in the home folder, as for xarray."""

import os
import pickle
import pwd
import subprocess

import libzarr
import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "work")
    yield tmp_path / "home"
    assert not os.path.exists("~")


def write(path, **options):
    with libzarr.open(path, "w", **options) as store:
        store.create_array("a", shape=2, dtype="i4", dimension_names=["x"])[...] = [1, 2]
        store.commit()


@pytest.mark.parametrize("path", ["~", "~/s.zarr", "~/s.zip", "~s.zarr", "./~/s.zarr"])
@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_store_lies_where_python_expects_it(home, scheme, path):
    write(scheme + path)
    assert libzarr.open(os.path.abspath(os.path.expanduser(path)))["a"][...].tolist() == [1, 2]
    if path.startswith("./"):
        os.rename("~", "on purpose")


def test_the_home_of_a_named_user(home):
    user = pwd.getpwuid(os.getuid())
    if not os.path.isdir(user.pw_dir):
        pytest.skip("this user has no home folder")
    write("~/s.zarr", all_or_nothing=True)
    way_back = os.path.relpath(home.resolve(), os.path.realpath(user.pw_dir))
    assert libzarr.open(f"~{user.pw_name}/{way_back}/s.zarr")["a"][...].tolist() == [1, 2]


def test_operands_and_outputs_of_zarrctl(home):
    write("~/s.zarr")
    for command in (
        "copy ~/s.zarr ~/s.zip --temporary ~/",
        "copy ~/s.zip ~/s.nc",
        "copy ~/s*.nc ~/t.zarr",
        "plot ~/t.zarr a --output ~/a.png",
    ):
        result = subprocess.run([os.environ.get("ZARRCTL", "zarrctl"), *command.split()], capture_output=True)
        if b"this build" in result.stderr:
            pytest.skip(result.stderr.decode())
        assert result.returncode == 0, result.stderr
    assert sorted(os.listdir(home)) == ["a.png", "s.nc", "s.zarr", "s.zip", "t.zarr"]


@pytest.mark.parametrize("url", ["~/s.zarr", "file://~/s.zarr"])
@pytest.mark.usefixtures("home")
def test_a_pickle_finds_it_too(url):
    write(url)
    assert pickle.loads(pickle.dumps(libzarr.open(url)["a"]))[...].tolist() == [1, 2]
