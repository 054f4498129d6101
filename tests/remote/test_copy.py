"""Copies to, from and within buckets."""

import os

import libzarr
import numpy as np
import pytest
from remote.support import fails, noise, write_array


def test_a_bucket_is_filled_replaced_and_read_back(bucket, tmp_path):
    values = np.arange(40 * 30, dtype="i4").reshape(40, 30)
    with libzarr.open(tmp_path / "maps.zarr", "w") as source, bucket.open("a") as remote:
        source.create_array("v", shape=values.shape, dtype="i4", chunks=(1, 30))[...] = values
        libzarr.copy(source, remote)
        libzarr.copy(source, remote, chunks=(-1, 3), if_exists="replace", max_memory="2K", temporary=tmp_path)
        assert len(remote.raw) == 12
        with pytest.raises(libzarr.ZarrError, match="overlaps"):
            libzarr.copy(remote, bucket.url + "/inside", target_options=bucket.options)
        libzarr.copy(remote, tmp_path / "back.zarr", chunks=(7, 7))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["back.zarr", "maps.zarr"]
    np.testing.assert_array_equal(libzarr.open(tmp_path / "back.zarr")["v"][...], values)


def interrupt(*places, **settings):
    def cancel(done, total):
        if done == total:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        libzarr.copy(*places, progress=cancel, **settings)


def test_a_resume_notices_a_rewritten_object(bucket, tmp_path):
    write_array(bucket.open("w"), noise(9), chunks=[1], codec="none")
    with bucket.open("r+") as source:
        interrupt(source, tmp_path)
        assert "no chunks to copy" in libzarr.copy(source, tmp_path, resume=True, dry_run=True)
        source.array()[4] = 7
        libzarr.copy(source, tmp_path, resume=True)
    assert libzarr.open(tmp_path).array()[4] == 7


@pytest.mark.parametrize("length", [1, 1 << 16])
def test_a_resume_from_a_web_server_asks_about_large_chunks_and_fetches_small_ones_again(
    nginx, tmp_path, length
):
    folder, url = nginx.root / f"resumed-{length}", f"{nginx.url}/resumed-{length}"
    write_array(libzarr.open(folder, "w"), noise(3, length), chunks=[1, length], codec="none")
    for file in folder.rglob("*"):
        os.utime(file, (1e9, 1e9))
    interrupt(url, tmp_path)
    assert ("no chunks to copy" in libzarr.copy(url, tmp_path, resume=True, dry_run=True)) == (length > 1)
    with libzarr.open(folder, "r+") as store:
        store.array()[1] = 7
    libzarr.copy(url, tmp_path, resume=True)
    np.testing.assert_array_equal(libzarr.open(tmp_path).array()[1], 7)


def test_a_variable_is_replaced_and_an_object_of_the_user_is_not(bucket):
    with libzarr.open("memory://", "w") as source, bucket.open("w") as target:
        source.create_array("t", shape=2, dtype="i4", chunks=[1])[...] = 2
        for name in "tu":
            target.create_array(name, shape=2, dtype="i4")[...] = 1
        target.raw["u/c/notes"] = b"mine"
        libzarr.copy(source, target, variables="t", if_exists="replace")
        for road in (
            lambda: bucket.open("w"),
            lambda: target.__delitem__("u"),
            lambda: libzarr.copy(source, target, if_exists="replace"),
        ):
            with fails("EXISTS", "c/notes"):
                road()
        assert [target[name][...].tolist() for name in "tu"] == [[2, 2], [1, 1]]


@pytest.mark.parametrize("version", [2, 3])
def test_the_check_before_replacing_reads_no_metadata_of_usual_arrays(s3, stage, version):
    with s3.open("w") as store:
        for number in range(8):
            store.create_array(f"v{number}", shape=(2, 2), dtype="i4", chunks=(1, 1), format=version)[...] = 1
    proxy = stage(s3.port)
    s3.behind(proxy).open("w").close()
    assert len(proxy.requests) <= 10


def test_a_bucket_is_appended_to_and_updated_with_few_puts(bucket, stage, tmp_path):
    schema = libzarr.Schema({"dimensions": {"time": {"grows": True}, "x": 2}})
    schema.add_coordinate("time", "int64")
    schema.add_variable("v", "int32", ("time", "x"))
    proxy = stage(bucket.port)
    place = bucket.behind(proxy)

    def send(**settings):
        proxy.forget()
        libzarr.copy(tmp_path, place.url, target_options=place.options, chunks={"time": 2}, **settings)
        return [request.target for request in proxy.requests if request.method not in ("GET", "HEAD")]

    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        for steps in [1, 2, 3], [4, 5]:
            dataset.begin_steps(steps)
            dataset["v"][steps[0] - 1 :] = np.outer(steps, [1, 2])
            dataset.commit()
            send(append=True, if_exists="skip")
        np.testing.assert_array_equal(bucket.open()["v"][:, 1], [2, 4, 6, 8, 10])
        dataset["v"][2, 1] = 7
    assert [key.split("/v/")[-1] for key in send(if_exists="update")] == ["c.1.0"]
    assert send(if_exists="update") == []
    np.testing.assert_array_equal(bucket.open()["v"][:, 1], [2, 4, 7, 8, 10])
