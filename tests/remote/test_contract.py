"""Runs the C++ contract of all stores on the servers."""

import os
import re
import subprocess

import pytest
from environment import plain_environment


def passed_tests(pattern, suite="core", **variables):
    variable = f"ZARR_{suite.upper()}_TEST"
    program = os.environ.get(variable) or pytest.skip(f"set {variable} to the program {suite}_test")
    command = [program, f"--gtest_filter={pattern}"]
    result = subprocess.run(command, env=plain_environment() | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return set(re.findall(r"OK \] \w+/(\w+\.\w+)/", result.stdout))


def passed_in(bucket, suite):
    options = ",".join(f"{key}={value}" for key, value in bucket.options.items())
    return passed_tests(
        "Bucket/*", suite, ZARR_TEST_BUCKETS=f"{bucket.scheme}://{bucket.bucket}", ZARR_OPTIONS=options
    )


@pytest.mark.parametrize("server", ["s3", "gs", "az", "ceph"])
def test_a_bucket_keeps_the_contract_of_the_local_stores(request, server):
    bucket = request.getfixturevalue(server)
    assert passed_in(bucket, "core") == passed_tests("All/Store*/memory") != set()


@pytest.mark.parametrize("server", ["s3", "ceph"])
def test_many_writers_lose_nothing(request, server):
    assert len(passed_in(request.getfixturevalue(server), "capi")) == 2


@pytest.mark.parametrize("place", ["zarr", "zip", "no-ranges/zarr", "no-ranges/zip", "no-tags/zarr"])
def test_a_web_server_keeps_the_reading_half(nginx, place):
    passed = passed_tests("Web/*", ZARR_TEST_WEB=f"{nginx.url}/{place}", TMPDIR=str(nginx.root))
    assert "StoreReading.ServesRangesInAnyOrder" in passed
