"""Servers that speak S3 with quirks of their own, and headers for writes only."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from remote.support import fails, noise, write_array

SMALL_PARTS = {"part_bytes": "5M"}
LARGE = noise(11, 1 << 18)
ONE_SHARD = {"chunks": [1, 1 << 18], "shards": LARGE.shape, "codec": "none"}


def test_attributes_appends_steps_and_moves_work_in_a_tenants_bucket(ceph, gateway):
    schema = {
        "dimensions": {"t": {"grows": True}},
        "variables": {"v": {"type": "int32", "dimensions": ["t"]}},
    }
    with ceph.open("w") as store:
        with store.create_array("a", shape=1, dtype="i4", chunks=4) as array:
            array.attrs["units"] = "K"
            array.append([5])
        store.move("a", "b")
        for values in ([1, 2], [3, 4]):  # the second job replaces the chunks of the first
            with store.open_or_create_dataset("d", schema) as dataset:
                for value in values:
                    dataset.begin_step()
                    dataset.write("v", np.int32(value))
                    dataset.commit()
    store = ceph.open()
    assert (store["b"].attrs["units"], store["b"][...].tolist()) == ("K", [0, 5])
    assert store["d/v"][...].tolist() == [1, 2, 3, 4]
    assert not [name for name in gateway.blobs if ".zarr-tmp" in name]


def test_a_tenant_is_named_in_messages_and_a_login_is_not(ceph):
    with fails("NOT_FOUND", ceph.url):
        ceph.open()
    for name in ("host:9000", "me:se/cret@data", "AKIAIOSFODNN7EXAMPLE:cret", "a:b:cret"):
        with fails("INVALID_ARGUMENT", "s3://bucket/path", hiding="cret"):
            replace(ceph, bucket=name).open()


@pytest.mark.parametrize("manner", ["ignores", "fails", "quoted", "unquoted"])
def test_writers_of_a_large_shard_lose_nothing(ceph, gateway, stage, manner):
    gateway.manners["POST"] = manner
    values = LARGE.copy()
    write_array(ceph.open("w", **SMALL_PARTS), values, **ONE_SHARD)
    others = [-2]

    def overtake(request):
        if len(request.body) > 1 << 20 and others and others.pop():
            ceph.open("r+", **SMALL_PARTS).array()[10, 0] = values[10, 0] = -2
        return gateway(request)

    proxy = stage(overtake)
    ceph.behind(proxy).open("r+", **SMALL_PARTS).array()[3, 5] = values[3, 5] = -1
    assert np.array_equal(ceph.open().array()[...], values)
    in_one_put = max(len(request.body) for request in proxy.requests) > 10 << 20
    assert in_one_put == (manner in ("ignores", "fails"))
    assert len(gateway.blobs) == 2 and not gateway.uploads


@pytest.mark.parametrize("manner", ["ignores", "fails", "quoted", "unquoted"])
def test_a_cleared_chunk_is_deleted_only_under_a_condition_that_works(ceph, gateway, manner):
    gateway.manners["DELETE"] = manner
    array = ceph.open("w").create_array("", shape=2, dtype="i4")
    array[0] = 1
    array[0] = 0
    assert array[...].tolist() == [0, 0]
    assert len(gateway.blobs) == (2 if manner in ("ignores", "fails") else 1)


def test_a_server_that_fails_true_conditions_is_found_out(ceph, gateway):
    gateway.manners["PUT"] = "fails"
    write_array(ceph.open("w"), noise(2))
    with fails("UNSUPPORTED", "sole_writer=true"):
        ceph.open("r+").array()[0] = 1


@pytest.mark.parametrize("lost", range(5))
def test_a_lost_answer_does_not_spoil_the_trial(ceph, gateway, stage, lost):
    write_array(ceph.open("w"), noise(2))
    numbers = itertools.count()

    def lose_one(request):
        is_lost = ".zarr-tmp" in request.path and next(numbers) == lost
        return replace(gateway(request), fault="reset" if is_lost else "")

    ceph.behind(stage(lose_one)).open("r+").array()[0] = 1
    assert ceph.open().array()[0] == 1


def kinds_with(header, requests):
    def kind(request):
        marks = {"uploads", "partNumber", "uploadId", "comp"} & request.query.keys()
        is_copy = "x-amz-copy-source" in request.headers
        return " ".join([request.method, *sorted(marks), *["copy"] * is_copy, request.query.get("comp", "")])

    return {kind(request).strip() for request in requests if header in request.headers}


def write_in_every_way(place, **options):
    with place.open("w", **SMALL_PARTS, **options) as store:
        store.create_array("a", shape=LARGE.shape, dtype="i4", **ONE_SHARD)[...] = LARGE
        store["a"].attrs["units"] = "K"
        store.move("a", "b")
        assert store["b"][1, 1] == LARGE[1, 1]


def test_headers_for_writes_go_where_s3_takes_them(ceph, gateway, stage):
    encryption, key = "x-amz-server-side-encryption", "x-amz-server-side-encryption-customer-key"
    proxy = stage(gateway)
    write_in_every_way(ceph.behind(proxy), write_header=[f"{encryption}: AES256", f"{key}: a2V5"])
    creations = {"PUT", "PUT copy", "POST uploads"}
    assert kinds_with(encryption, proxy.requests) == creations
    assert kinds_with(key, proxy.requests) == creations | {"PUT partNumber uploadId", "POST uploadId"}
    puts = [request for request in proxy.requests if request.method == "PUT" and not request.query]
    assert all(encryption in request.headers for request in puts)

    proxy.forget()
    write_in_every_way(ceph.behind(proxy), header=f"{key}: a2V5")
    assert kinds_with("x-amz-copy-source-server-side-encryption-customer-key", proxy.requests) == {"PUT copy"}


def test_headers_for_writes_are_signed_and_kept(s3, boto):
    write_in_every_way(s3, write_header="x-amz-meta-project: ocean")
    for key in ("zarr.json", "b/c/0/0"):
        assert boto.head_object(Bucket=s3.bucket, Key=f"{s3.folder}/{key}")["Metadata"]["project"] == "ocean"


def test_headers_for_writes_go_where_azure_takes_them(az, stage):
    proxy = stage(az.port)
    write_in_every_way(az.behind(proxy), write_header=["x-ms-access-tier: Cool", "x-ms-encryption-scope: a"])
    assert kinds_with("x-ms-access-tier", proxy.requests) == {"PUT", "PUT comp blocklist"}
    assert kinds_with("x-ms-encryption-scope", proxy.requests) == {
        "PUT",
        "PUT comp blocklist",
        "PUT comp block",
    }
