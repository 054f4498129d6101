"""Verify, diff and stats, in a bucket and on a web server that cannot list."""

import uuid

import libzarr
import pytest
from remote.servers import BUCKET
from remote.support import noise, write_array

VALUES = noise(32, 32)


def write_store(store):
    write_array(store, VALUES, "g/a", chunks=[4, 4], shards=[16, 16], dimension_names=["y", "x"])


def faults(store, **settings):
    return [
        (row["kind"], row["key"]) for row in libzarr.verify(store, **settings) if row["kind"] != "checked"
    ]


def test_in_a_bucket(s3, boto, tmp_path):
    write_store(s3.open("w"))
    write_store(libzarr.open(tmp_path, "w"))
    assert faults(s3.open()) == []
    assert [row["kind"] for row in libzarr.diff(libzarr.open(tmp_path), s3.open())] == ["equal"]
    assert libzarr.stats(s3.open())[0]["mean"] == pytest.approx(VALUES.mean(), 1e-15)

    boto.put_object(Bucket=BUCKET, Key=f"{s3.folder}/g/a/c/1/0", Body=b"noise")
    assert faults(s3.open()) == [("damaged", "g/a/c/1/0")]


@pytest.mark.parametrize("location", ["", "no-ranges/"])
def test_on_the_web(nginx, location):
    folder = nginx.root / uuid.uuid4().hex
    write_store(libzarr.open(folder, "w"))
    libzarr.open(folder, "r+").consolidate()
    (folder / "g/a/c/1/1").unlink()
    url = f"{nginx.url}/{location}{folder.name}"
    assert libzarr.verify(url) == libzarr.verify(folder)
    assert libzarr.stats(url) == libzarr.stats(folder)
    assert [row["kind"] for row in libzarr.diff(url, folder)] == ["equal"]
    (folder / "g/a/c/0/1").write_bytes(b"noise")
    assert faults(url) == [("damaged", "g/a/c/0/1")]
