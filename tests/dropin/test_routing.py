"""Which paths become stores, which stay libnetcdf's, and what the library needs to load."""

import errno
import json
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest
from dropin.installation import PROGRAMS
from environment import plain_environment

WRITE, NOCLOBBER, DISKLESS, CLASSIC_MODEL, NETCDF4 = 0x1, 0x4, 0x8, 0x100, 0x1000
EEXIST, ENOTNC, ENOTBUILT = -35, -51, -128


class Result(NamedTuple):
    status: int
    format: int
    path: str
    words: str


def call(netcdf, *calls, loads_libzarr=None, **settings):
    """Each call is a function, a mode and a path."""
    words = [word for each in calls for word in each]
    *lines, last = netcdf.output(netcdf.compile("entry_points"), *words, **settings).splitlines()
    assert loads_libzarr in (None, last == "with libzarr")
    return [Result(int(a), int(b), c, d) for a, b, c, d in (line.split("\t") for line in lines)]


def statuses(netcdf, *calls, **settings):
    return [result.status for result in call(netcdf, *calls, **settings)]


def is_store(path):
    return json.loads((path / "zarr.json").read_text())["attributes"]["made"] == "yes"


def is_netcdf_file(path):
    return path.read_bytes()[:4] in (b"CDF\1", b"\x89HDF")


def test_the_library_needs_only_libc_and_exports_only_netcdf(preload_library):
    def listed(*command):
        return subprocess.check_output([*command, preload_library], text=True, env=plain_environment())

    needed = re.findall(r"NEEDED.*\[(\w+)", listed("readelf", "--dynamic"))
    assert set(needed) <= {"libc", "libdl", "ld"}
    exported = listed("nm", "--dynamic", "--defined-only", "--format=just-symbols").split()
    assert "nc_open" in exported
    assert [name for name in exported if not name.startswith("nc") or "@" in name] == []


def test_every_entry_point_takes_a_store_and_passes_a_file_on(each_netcdf, tmp_path):
    pairs = [("nc_create", "nc_open"), ("nc__create", "nc__open"), ("nc__create_mp", "nc__open_mp")]
    pairs.append(("nccreate", "ncopen"))
    for ending, is_right in [(".nc", is_netcdf_file), (".zarr", is_store)]:
        calls = [(function, 0, pair[0] + ending) for pair in pairs for function in pair]
        results = call(each_netcdf, *calls, loads_libzarr=ending == ".zarr")
        assert results == [(0, 1, path, "No error") for _, _, path in calls]
        assert all(is_right(tmp_path / path) for _, _, path in calls)
        deletions = [("nc_delete", 0, "nc_create" + ending), ("nc_delete_mp", 0, "nccreate" + ending)]
        assert statuses(each_netcdf, *deletions) == [0, 0]
        assert not any((tmp_path / path).exists() for _, _, path in deletions)


def test_each_spelling_of_a_store_works_and_is_kept(each_netcdf, tmp_path):
    spellings = {
        "slash.zarr/": "slash.zarr",
        "12:00 #1?.zarr": "12:00 #1?.zarr",
        "[1].zarr": "[1].zarr",
        f"file://{tmp_path}/a%20b.zarr": "a b.zarr",
        f"file://{tmp_path}/plain#mode=zarr,file": "plain",
        f"file://{tmp_path}/both#mode=nczarr,zarr": "both",
    }
    calls = [(function, 0, path) for path in spellings for function in ["nc_create", "nc_open"]]
    assert call(each_netcdf, *calls) == [(0, 1, path, "No error") for _, _, path in calls]
    assert sorted(path.name for path in tmp_path.iterdir() if is_store(path)) == sorted(spellings.values())


def test_the_default_format_applies(each_netcdf):
    calls = [
        each for format in [2, 3, 4, 5] for each in [("default", format, ""), ("nc_create", 0, "a.zarr")]
    ]
    results = call(
        each_netcdf, *calls, ("nc_create", NETCDF4 | CLASSIC_MODEL, "a.zarr"), ("nc_create", 0, "a.nc")
    )
    assert [result.format for result in results if result.path] == [2, 3, 4, 5, 4, 5]


def test_what_exists_decides_over_the_name(netcdf, tmp_path):
    call(netcdf, ("nc_create", 0, "a.zarr"), ("nc_create", 0, "a.nc"))
    (tmp_path / "a.zarr").rename(tmp_path / "store.nc")
    (tmp_path / "a.nc").rename(tmp_path / "file.zarr")
    assert statuses(netcdf, ("nc_open", WRITE, "file.zarr"), loads_libzarr=False, ZARR_NETCDF_PATHS="*") == [
        0
    ]
    assert statuses(netcdf, ("nc_open", 0, "store.nc"), ("nc_create", 0, "store.nc")) == [0, 0]
    assert is_store(tmp_path / "store.nc")

    assert statuses(netcdf, ("nc_create", NOCLOBBER, "file.zarr")) == [EEXIST]
    assert is_netcdf_file(tmp_path / "file.zarr")
    assert statuses(netcdf, ("nc_create", 0, "file.zarr")) == [0]
    assert is_store(tmp_path / "file.zarr")


def test_patterns_match_the_name_or_with_a_slash_the_path(netcdf, tmp_path):
    stores = ["hist_1.nc", "in/hist_2.nc", "out/a.nc", "./out/b.nc", f"{tmp_path}/out/c.nc", "in/whole.nc"]
    files = ["restart.nc", "hist_3.nc4", "hist_/a.nc4", "layout/a.nc", "whole.nc"]
    for folder in ["in", "out", "layout", "hist_"]:
        (tmp_path / folder).mkdir()
    calls = [(function, 0, path) for path in stores + files for function in ["nc_create", "nc_open"]]
    patterns = f"hist_*.nc::./out/*:{tmp_path}/in/w*"
    assert set(statuses(netcdf, *calls, ZARR_NETCDF_PATHS=patterns)) == {0}
    assert [path for path in stores if not is_store(tmp_path / path)] == []
    assert [path for path in files if not is_netcdf_file(tmp_path / path)] == []


def test_a_file_in_memory_stays_netcdfs(netcdf, tmp_path):
    assert statuses(netcdf, ("nc_create", DISKLESS, "a.zarr"), loads_libzarr=False) == [0]
    assert list(tmp_path.iterdir()) == []
    calls = [
        ("nc_create", 0, "a.zarr"),
        ("nc_open", DISKLESS, "a.zarr"),
        ("nc_open", DISKLESS | WRITE, "a.zarr"),
    ]
    assert statuses(netcdf, *calls) == [0, 0, 0]


def test_only_a_zarr_hierarchy_is_deleted_or_replaced(netcdf, tmp_path):
    call(netcdf, ("nc_create", 0, "mixed.zarr"))
    (tmp_path / "papers.zarr").mkdir()
    kept = [tmp_path / "mixed.zarr/thesis.tex", tmp_path / "papers.zarr/thesis.tex"]
    for path in kept:
        path.write_text("years of work")
    calls = [(function, 0, path.parent.name) for path in kept for function in ["nc_delete", "nc_create"]]
    for result in call(netcdf, *calls):
        assert result.status != 0
        assert "thesis.tex" in result.words
    assert [path.read_text() for path in kept] == ["years of work"] * 2
    assert is_store(tmp_path / "mixed.zarr")


def test_netcdfs_words_for_a_failure_come_with_ours(each_netcdf, tmp_path):
    (tmp_path / "bad.zarr").mkdir()
    (tmp_path / "bad.zarr/zarr.json").write_text("{")
    calls = [("nc_open", 0, "bad.zarr"), ("nc_open", 0, "absent.zarr"), ("nc_delete", 0, "gone.zarr")]
    damaged, absent, gone, file = call(each_netcdf, *calls, ("nc_open", 0, "absent.nc"))
    assert re.match(r"NetCDF: .*bad.zarr: zarr.json", damaged.words)
    assert absent.status == gone.status == file.status == errno.ENOENT
    assert "absent.zarr" in absent.words
    assert "gone.zarr" in gone.words
    assert file.words == "No such file or directory"


def test_parallel_access_to_a_store_is_refused_before_mpi_init(netcdf, tmp_path):
    calls = [("nc_create_par_fortran", NETCDF4, "a.zarr"), ("nc_open_par_fortran", 0, "a.zarr")]
    for result in call(netcdf, *calls):
        assert result.status != 0
        assert "libzarr_mpi" in result.words
    assert list(tmp_path.iterdir()) == []


def test_without_libzarr_a_store_fails_loudly(netcdf, preload_library, tmp_path):
    alone = shutil.copy(preload_library, tmp_path)
    program = netcdf.compile("entry_points")
    done = netcdf.run(program, "nc_create", 0, "a.zarr", "nc_create", 0, "a.nc", LD_PRELOAD=alone)
    assert [line.split()[0] for line in done.stdout.splitlines()[:2]] == [str(ENOTBUILT), "0"]
    assert f"needs libzarr: {tmp_path}/libzarr.so.1" in done.stderr
    assert not (tmp_path / "a.zarr").exists()


def test_the_wrong_order_of_linking_is_told(netcdf, preload_library):
    folder = preload_library.parent
    program = netcdf.compile("entry_points", "-Wl,--no-as-needed", "-lnetcdf", str(preload_library))
    assert "link -lzarr_netcdf before" in netcdf.run(program, preload=False, LD_LIBRARY_PATH=folder).stderr


def test_libzarrs_own_netcdf_files_are_never_rerouted(netcdf, zarrctl, preload_library, tmp_path):
    call(netcdf, ("nc_create", 0, "a.zarr"))
    # Once with a libnetcdf that libzarr loads, and once with one that the process has already.
    before = netcdf.environment()["LD_PRELOAD"]
    for name, more in [("b.nc", ""), ("c.nc", f":{netcdf.config('--libdir')}/libnetcdf.so")]:
        settings = {"ZARR_NETCDF_PATHS": "*", "LD_PRELOAD": before + more}
        netcdf.output(zarrctl.program, "copy", "a.zarr", name, **settings)
        assert is_netcdf_file(tmp_path / name)
        netcdf.output(zarrctl.program, "copy", name, f"{name}.zarr", **settings)
        assert is_store(tmp_path / f"{name}.zarr")


@pytest.fixture(scope="module")
def stand_ins(binaries):
    """Two libraries, each with a libnetcdf of its own that has symbol versions and answers 0 or -77."""
    (binaries / "versions").write_text("NETCDF_4.9 { global: nc*; };")
    users = []
    for answer in [0, -77]:
        netcdf, user = binaries / f"libnetcdf{answer}.so", binaries / f"user{answer}.so"
        build = ["cc", "-std=gnu11", "-O2", "-shared", "-fPIC", PROGRAMS / "stand_in.c"]
        versions = f"-Wl,--version-script={binaries}/versions"
        subprocess.run(
            [*build, f"-DANSWER={answer}", versions, "-o", netcdf], check=True, env=plain_environment()
        )
        subprocess.run([*build, netcdf, "-o", user], check=True, env=plain_environment())
        users.append(user)
    return users


def answers(netcdf, stand_ins, calls, **settings):
    """Each call is the number of a stand-in, whether it creates, and a path."""
    script = f"""import ctypes
users = [ctypes.CDLL(path) for path in {list(map(str, stand_ins))}]
print(*(users[user].use(creates, path.encode()) for user, creates, path in {calls}))"""
    return [int(word) for word in netcdf.output(sys.executable, "-c", script, **settings).split()]


def test_each_caller_reaches_its_own_libnetcdf(netcdf, stand_ins):
    calls = [(user, creates, "a.nc") for creates in [0, 1] for user in [1, 0, 1]]
    assert answers(netcdf, stand_ins, calls) == [-77, 0, -77] * 2


def test_which_urls_are_stores(netcdf, stand_ins):
    ours = [
        "s3://b/a.zarr",
        "s3://b/run",
        "gs://b/a.zarr/",
        "az://b/run/ocean",
        "s3://listed/a.nc",
        "https://127.0.0.1/a.zarr?token=1",
        "http://127.0.0.1/a.zarr/ocean",
        "http://127.0.0.1/run#mode=zarr",
    ]
    others = [
        "s3://b/a.nc",
        "s3://b/a#mode=bytes",
        "https://127.0.0.1/a.nc#mode=bytes",
        "https://127.0.0.1/thredds/dodsC/run",
        "https://127.0.0.1/dap/a.nc?t[0:1]",
        "https://127.0.0.1/dap/a.zarr#dap4",
        "https://127.0.0.1/a.zarr/a.nc",
        "dap4://127.0.0.1/a.zarr",
        "file:///a.zarr#mode=nczarr,file",
        "file:///a#mode=zarr,zip",
    ]
    # The stand-in lacks what a store needs, so nothing is asked of any server.
    calls = [(0, creates, url) for url in ours + others for creates in [0, 1]]
    found = answers(netcdf, stand_ins, calls, ZARR_NETCDF_PATHS="*.h5:s3://listed/*")
    assert dict(zip(calls, found, strict=True)) == {
        each: ENOTBUILT if each[2] in ours else 0 for each in calls
    }
