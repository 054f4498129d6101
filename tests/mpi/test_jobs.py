"""Whole jobs under mpiexec, checked with xarray and zarr-python, and by the requests that MinIO gets."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from bench import mpi as bench
from environment import plain_environment
from interop.strict_xarray import load, xr
from remote.conftest import _strangers_machine, minio_port, s3, s3fs, stage  # noqa: F401

ROOT = Path(__file__).parents[2]
NAMES = ["plain", "sharded", "slow"]
if "ZARR_MPIEXEC" not in os.environ:
    pytest.skip("set ZARR_MPIEXEC and ZARR_BUILD, as ctest does", allow_module_level=True)
BUILD = Path(os.environ["ZARR_BUILD"])


def job(ranks, program, *arguments, status=0, **variables):
    path = BUILD / "bin" / program
    if not path.exists():
        pytest.skip(f"{program} was not built")
    settings = [f"{name}={value}" for name, value in variables.items()]
    # Each request tells its rank.
    header = "header=x-rank:${PMI_RANK:-$OMPI_COMM_WORLD_RANK}"
    script = f'ZARR_OPTIONS="${{ZARR_OPTIONS:+$ZARR_OPTIONS,}}{header}" exec "$0" "$@"'
    command = [
        os.environ["ZARR_MPIEXEC"],
        "-n",
        ranks,
        "env",
        *settings,
        "sh",
        "-c",
        script,
        path,
        *arguments,
    ]
    result = subprocess.run(
        list(map(str, command)), env=plain_environment(), capture_output=True, text=True, timeout=300
    )
    assert result.returncode == status or (status is None and result.returncode != 0), result.stderr
    return result


def assert_model_output(dataset, steps):
    step, y, x = np.ogrid[:steps, :23, :31]
    for name in NAMES:
        np.testing.assert_array_equal(dataset[name], 1 + 10000 * step + 100 * y + x)


def options_for(place):
    return ",".join(f"{key}={value}" for key, value in place.options.items())


def open_bucket(place, url):
    keys = {"key": place.credentials["access_key_id"], "secret": place.credentials["secret_access_key"]}
    return xr.open_zarr(url, storage_options=keys | {"endpoint_url": place.endpoint})


def keys_of(proxy, place, method):
    paths = [request.path for request in proxy.requests if request.method == method]
    return Counter(path.partition(place.folder)[2].lstrip("/") for path in paths)


def test_on_minio_each_chunk_is_put_and_fetched_once_and_metadata_by_one_rank(s3, s3fs, stage):  # noqa: F811
    def ranks_beside_chunks():
        return {request.headers["x-rank"] for request in proxy.requests if "/c/" not in request.path}

    for ranks in (1, 3, 4):
        proxy = stage(s3.port)
        place = s3.behind(proxy)
        place.folder += str(ranks)
        job(ranks, "mpi_model", place.url, "write", 2, ZARR_OPTIONS=options_for(place))
        puts, gets = keys_of(proxy, place, "PUT"), keys_of(proxy, place, "GET")
        chunk = re.compile("(plain|sharded)/c/")
        assert [count for key, count in puts.items() if chunk.match(key)] == [1] * 2 * (20 + 6)
        assert not any(chunk.match(key) for key in gets)
        assert ranks_beside_chunks() == {"0"}
        assert len({request.headers["x-rank"] for request in proxy.requests}) == ranks

        proxy.forget()
        job(5 - ranks, "mpi_model", place.url, "read", 2, ZARR_OPTIONS=options_for(place))
        fetched = keys_of(proxy, place, "GET")
        assert [count for key, count in fetched.items() if "/c/" in key] == [1] * (20 + 6 + 2)
        assert ranks_beside_chunks() == {"0"}

        assert_model_output(open_bucket(s3, place.url), 2)


def test_a_job_killed_in_mid_step_resumes_on_other_ranks_without_locks(tmp_path):
    store = tmp_path / "run.zarr"
    no_locks = {"LD_PRELOAD": BUILD / "lib/libmpi_no_locks.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    job(4, "mpi_model", store, "write", 5, 0, 3, status=None, **no_locks)
    entry_of_open_step = np.fromfile(store / "plain/c.0.0.0", "<i8", 8)[6:]
    assert (entry_of_open_step > 0).all()
    assert_model_output(load(store), 3)
    job(3, "mpi_model", store, "write", 5, 2, **no_locks)
    assert_model_output(load(store), 5)


def test_the_c_example_is_the_manuals_and_runs(tmp_path):
    assert (ROOT / "docs/examples/mpi/steps.c").read_text() in (ROOT / "docs/mpi.md").read_text()
    job(2, "example_mpi_steps", tmp_path / "rain.zarr")
    day, lat, lon = np.mgrid[:5, :180, :360]
    np.testing.assert_array_equal(load(tmp_path / "rain.zarr").rain, day + 360 * lat + lon)


def test_the_fortran_example_exchanges_halos_and_resumes(tmp_path):
    job(4, "example_mpi_heat", tmp_path / "heat.zarr", 2)
    assert "resuming after day 2" in job(3, "example_mpi_heat", tmp_path / "heat.zarr", 4).stdout
    lat, lon = np.ogrid[1:181, 1:361]
    t = np.where((lon % 40 == 0) | (lat % 30 == 0), 400.0, 280.0)
    days = load(tmp_path / "heat.zarr").temperature.values
    assert len(days) == 4
    for day in days:
        padded = np.pad(t, ((1, 1), (0, 0)), constant_values=250)
        t = 0.2 * (t + np.roll(t, 1, 1) + np.roll(t, -1, 1) + padded[:-2] + padded[2:])
        np.testing.assert_allclose(day, t, rtol=1e-6)


def test_ranks_share_a_rechunk(s3, s3fs, stage, tmp_path):  # noqa: F811
    source, proxy = tmp_path / "run.zarr", stage(s3.port)
    job(1, "mpi_model", source, "write", 6)
    layout = ["--chunks", "time=-1,y=6,x=8", "--shards", "none"]
    job(3, "zarrctl-mpi", "copy", source, tmp_path / "series.zarr", *layout)
    series = load(tmp_path / "series.zarr")
    assert_model_output(series, 6)
    assert series.sharded.encoding["chunks"] == (6, 6, 8)

    place = s3.behind(proxy)
    job(4, "zarrctl-mpi", "copy", source, place.url, *layout, ZARR_OPTIONS=options_for(place))
    puts = [request for request in proxy.requests if request.method == "PUT" and "/plain/c." in request.path]
    assert len({request.path for request in puts}) == len(puts) == 16
    assert_model_output(open_bucket(s3, s3.url), 6)


@pytest.mark.parametrize(
    ("options", "status", "words"), [([], 1, "exists"), (["--chunks", "depth=3", "--to", "new"], 2, "depth")]
)
def test_a_failed_copy_is_reported_once(tmp_path, options, status, words):
    for name in ("a.zarr", "b.zarr"):
        job(1, "mpi_model", tmp_path / name, "write", 1)
    result = job(3, "zarrctl-mpi", "copy", tmp_path / "a.zarr", tmp_path / "b.zarr", *options, status=status)
    assert len([line for line in result.stderr.splitlines() if words in line]) == 1, result.stderr


def test_no_ranks_planning_grows_with_the_ranks():
    few, many = (bench.plan(BUILD, side) for side in (20, 40))
    assert all(many[cost] <= few[cost] for cost in ("bytes", "messages", "streams"))
    assert many["chunks"][1] - many["chunks"][0] <= 1


@pytest.mark.parametrize("library", ["libzarr", "hdf5"])
def test_the_benchmarks_writers_read_their_values_back(tmp_path, library):
    assert float(job(2, "bench_mpi_write", library, tmp_path / "out", 1, 1, 4).stdout) > 0
