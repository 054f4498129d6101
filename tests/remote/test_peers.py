"""zarr-python with s3fs, and zarrctl, on MinIO. Three variables are all that anyone is given."""

import os
import subprocess

import libzarr
import numpy as np
import pytest
from environment import plain_environment
from remote.servers import ACCESS_KEY, SECRET_KEY
from remote.support import noise, write_array

ODD_NAME = "t +%&é"


@pytest.fixture(autouse=True)
def _variables(s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)


@pytest.fixture
def zarr(s3fs):
    return pytest.importorskip("zarr", minversion="3.2", reason="zarr-python 3 is not installed")


@pytest.mark.parametrize(("version", "length"), [(2, 21), (3, 1001)])
def test_zarr_python_reads_what_we_wrote(s3, zarr, version, length):
    write_array(libzarr.open(s3.url, "w"), noise(length), ODD_NAME, chunks=[1], format=version)
    group = zarr.open_group(s3.url, mode="r")
    assert list(group) == [ODD_NAME]
    assert np.array_equal(group[ODD_NAME][...], noise(length))


@pytest.mark.parametrize(("version", "length"), [(2, 1001), (3, 21)])
def test_we_read_list_and_replace_what_zarr_python_wrote(s3, s3fs, zarr, stage, version, length):
    group = zarr.open_group(s3.url, mode="w", zarr_format=version)
    group.create_array(ODD_NAME, data=noise(length), chunks=(1,))
    files = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    with libzarr.open(s3.url) as store:
        assert list(store) == [ODD_NAME]
        assert np.array_equal(store[ODD_NAME][...], noise(length))
        assert [f"{s3.url[5:]}/{key}" for key in store.raw] == sorted(files.find(s3.url))
    proxy = stage(s3.port)
    s3.behind(proxy).open("w").close()
    assert files.find(s3.url) == []
    assert len(proxy.requests) < 14  # in batches


def test_shards_go_both_ways(s3, zarr):
    values = noise(40, 40).copy()
    write_array(libzarr.open(s3.url, "w"), values, chunks=[4, 4], shards=[16, 16])
    theirs = zarr.open_array(s3.url, mode="r+")
    theirs[10:20, 3] = values[10:20, 3] = -1
    ours = libzarr.open(s3.url, "r+").array()
    ours[15, 2:30] = values[15, 2:30] = -2
    assert np.array_equal(theirs[...], values)
    assert np.array_equal(ours[5:35, 1:9], values[5:35, 1:9])


def test_zarrctl_needs_only_the_url(s3):
    program = os.environ.get("ZARRCTL") or pytest.skip("set ZARRCTL to the program zarrctl")
    write_array(libzarr.open(s3.url, "w"), noise(9), "g/a", chunks=[4])

    def run(*arguments):
        return subprocess.check_output([program, *arguments], env=plain_environment())

    run("consolidate", s3.url)
    assert run("tree", s3.url, "--paths") == b"g\ng/a\n"
    assert run("cat", s3.url, "g/a", "--format", "raw") == noise(9).tobytes()
