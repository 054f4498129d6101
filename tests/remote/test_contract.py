"""Runs the C++ contract of all stores on the servers."""

import os
import re
import subprocess

import pytest
from remote.servers import BUCKET, plain_environment


def passed_tests(pattern, **variables):
    program = os.environ.get("ZARR_CORE_TEST") or pytest.skip("set ZARR_CORE_TEST to the program core_test")
    command = [program, f"--gtest_filter={pattern}"]
    result = subprocess.run(command, env=plain_environment() | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return set(re.findall(r"OK \] \w+/(\w+\.\w+)/", result.stdout))


def test_a_bucket_keeps_the_contract_of_the_local_stores(bucket):
    options = ",".join(f"{key}={value}" for key, value in bucket.options.items())
    passed = passed_tests("Bucket/*", ZARR_TEST_BUCKETS=f"{bucket.scheme}://{BUCKET}", ZARR_OPTIONS=options)
    assert passed == passed_tests("All/Store*/memory") != set()


@pytest.mark.parametrize("place", ["zarr", "zip", "no-ranges/zarr", "no-ranges/zip", "no-tags/zarr"])
def test_a_web_server_keeps_the_reading_half(nginx, place):
    passed = passed_tests("Web/*", ZARR_TEST_WEB=f"{nginx.url}/{place}", TMPDIR=str(nginx.root))
    assert "StoreReading.ServesRangesInAnyOrder" in passed
