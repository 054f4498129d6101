"""Arrays and hierarchies in each kind of bucket."""

import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import libzarr
import numpy as np
import pytest
from remote.servers import BUCKET, sas_token
from remote.stage import Response, complaint
from remote.support import fails, noise, write_array

ODD_NAMES = ["a b", "a+b", "100%", "%41", "a&b<c>", "a?b#c", "é漢", "a=b;c"]


def test_odd_names_survive_listing_moving_and_deleting(bucket):
    bucket = replace(bucket, folder=f"{bucket.folder}/r +%41é")
    with bucket.open("w") as store:
        for number, name in enumerate(ODD_NAMES):
            store.create_array(f"g&/{name}", shape=1, dtype="i4")[0] = number + 1
        store.move("g&", "h +")
        assert store.group().walk() == ["h +", *sorted(f"h +/{name}" for name in ODD_NAMES)]
        assert [store[f"h +/{name}"][0] for name in ODD_NAMES] == list(range(1, len(ODD_NAMES) + 1))
        del store["h +"]
        assert list(store.raw) == ["zarr.json"]


def test_a_backslash_does_not_lead_to_another_key_on_azure(az):
    store = az.open("w")
    store.raw["a/b"] = b"old"
    with fails("INVALID_ARGUMENT", "backslash"):
        store.raw["a\\b"] = b"new"
    assert store.raw["a/b"] == b"old"


def test_googles_cache_of_public_objects_hides_no_write(gs, google, stage):
    cache = {}

    def caching(request):
        response = google(request)
        is_kept = request.method == "GET" and response.status in (200, 206) and "prefix" not in request.query
        return cache.setdefault(request.target, response) if is_kept else response

    array = gs.behind(stage(caching)).open("w", retries=1).create_array("", shape=3, dtype="i4")
    for index in range(3):
        array[index] = 7
    assert array[...].tolist() == [7, 7, 7]


def test_a_store_that_is_not_there_is_an_error(bucket):
    for mode in ("r", "r+"):
        with fails("NOT_FOUND", bucket.url, "no such store"):
            bucket.open(mode)
    for mode in ("r", "a", "w"):
        with fails("NOT_FOUND", "does not exist (HTTP 404"):
            libzarr.open(f"{bucket.scheme}://absent/run.zarr", mode, **bucket.options)


def test_replacing_a_store_spares_its_neighbours(bucket):
    neighbour = replace(bucket, folder=bucket.folder + "2")
    for place in (bucket, neighbour):
        write_array(place.open("w"), noise(8), chunks=[2], format=2)
    assert list(bucket.open("w").raw) == []
    assert np.array_equal(neighbour.open().array()[...], noise(8))


@pytest.mark.parametrize("shards", [None, [48]])
def test_writers_of_one_chunk_lose_nothing(bucket, stage, shards):
    bucket.open("w").create_array("", shape=48, dtype="i4", chunks=[8 if shards else 48], shards=shards)
    # With an address each, no lock of this process helps them.
    arrays = [bucket.behind(stage(bucket.port)).open("r+").array() for _ in range(4)]

    def write(writer):
        for index in range(writer, 48, 4):
            arrays[writer][index] = index + 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert bucket.open().array()[...].tolist() == list(range(1, 49))


def test_clearing_a_chunk_spares_what_another_writer_just_added(bucket, stage):
    direct = bucket.open("w").create_array("", shape=2, dtype="i4")
    direct[0] = 5
    others = [7]

    def overtake(request):
        if request.method != "GET" and request.path.endswith("/c/0") and others:
            direct[1] = others.pop()
        return bucket.forward(request)

    bucket.behind(stage(overtake)).open("r+").array()[0] = 0
    assert direct[...].tolist() == [0, 7]


def test_a_large_shard_goes_up_and_is_updated_whole(bucket, stage):
    values = noise(12, 1 << 18).copy()
    proxy = stage(bucket.port)
    store = bucket.behind(proxy).open("w", part_bytes="5M")
    array = store.create_array(
        "", shape=values.shape, dtype="i4", chunks=[1, 1 << 18], shards=values.shape, codec="none"
    )
    array[...] = values
    parts = [len(request.body) for request in proxy.requests if len(request.body) > 1 << 20]
    assert len(parts) == (1 if bucket.scheme == "gs" else 3)
    others = [-2]

    def overtake(request):
        if len(request.body) > 1 << 20 and others and others.pop():
            bucket.open("r+").array()[11, 0] = values[11, 0] = -2
        return bucket.forward(request)

    proxy.answer = overtake
    array[3, 5] = values[3, 5] = -1
    assert np.array_equal(bucket.open().array()[...], values)


def test_a_failed_upload_leaves_no_parts_and_the_old_value(s3, boto, stage):
    def refuse(request):
        return (
            complaint(403, "AccessDenied") if request.query.get("partNumber") == "2" else s3.forward(request)
        )

    store = s3.behind(stage(refuse)).open("w", part_bytes="5M")
    store.raw["k"] = b"old"
    with fails("DENIED", "k: access denied"):
        store.raw["k"] = bytes(11 << 20)
    assert store.raw["k"] == b"old"
    assert "Uploads" not in boto.list_multipart_uploads(Bucket=BUCKET, Prefix=f"{s3.folder}/k")


def test_a_failure_inside_a_status_of_200_is_one(s3, stage):
    def fail_late(request):
        is_last = request.method == "POST" and "uploadId" in request.query
        return complaint(200, "InternalError") if is_last else s3.forward(request)

    with fails("IO", "InternalError"):
        s3.behind(stage(fail_late)).open("w", part_bytes="5M", retries=1).raw["k"] = bytes(11 << 20)


@pytest.mark.parametrize("manner", ["ignores", "refuses"])
def test_a_server_without_conditions_is_found_out(s3, google, stage, manner):
    def old_server(request):
        if manner == "refuses" and {"if-match", "if-none-match"} & request.headers.keys():
            return complaint(501, "NotImplemented")
        request.headers = {"authorization": "Bearer a-lasting-token", "range": request.headers.get("range")}
        return google(request)

    place = s3.behind(stage(old_server))
    write_array(place.open("w"), noise(5), chunks=[2])
    with fails("UNSUPPORTED", "sole_writer=true"):
        place.open("r+").array()[0] = 1
    place.open("r+", sole_writer=True).array()[0] = 1
    assert place.open().array()[...].tolist() == [1, *noise(5)[1:]]
    assert len(google.blobs) == 4


def test_placeholders_of_folders_are_no_keys_and_go_with_their_folder(gs, google):
    write_array(gs.open("w"), noise(2), "a")
    for name in ("", "a/", "a/c/"):
        google.blobs[f"{gs.folder}/{name}"] = google.blobs[f"{gs.folder}/zarr.json"]
    with gs.open("r+") as store:
        assert list(store.raw) == ["a/c/0", "a/zarr.json", "zarr.json"]
        store.move("a", "b")
        del store["b"]
    assert sorted(google.blobs) == [f"{gs.folder}/", f"{gs.folder}/zarr.json"]


def test_azure_lists_page_after_page(az, stage):
    write_array(az.open("w"), noise(7), chunks=[1])
    token = sas_token("rl")

    def small_pages(request):
        request.target += (
            "&maxresults=2" if "comp" in request.query and "maxresults" not in request.query else ""
        )
        return az.forward(request)

    proxy = stage(small_pages)
    assert len(az.without_credentials().behind(proxy).open(sas_token=token).raw) == 8
    assert sum("marker" in request.query for request in proxy.requests) >= 3


def test_a_listing_without_end_is_an_error(s3, stage):
    page = (
        b"<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>1</NextContinuationToken>"
    )
    with fails("IO", "circle"):
        s3.behind(stage(lambda _: Response(200, page + b"</ListBucketResult>"))).open("w")


def test_a_zip_in_a_bucket_is_read_but_not_written(bucket, tmp_path):
    write_array(libzarr.open(tmp_path / "a.zip", "w"), noise(300_000), chunks=[1000])
    bucket.open("w").raw["a.zip"] = (tmp_path / "a.zip").read_bytes()
    archive = replace(bucket, folder=f"{bucket.folder}/a.zip")
    assert np.array_equal(archive.open().array()[5000:9000], noise(300_000)[5000:9000])
    with fails("READ_ONLY", "upload"):
        archive.open("r+")


FORKING = """
import os, sys, libzarr
array = libzarr.open(sys.argv[1], "w").create_array("", shape=40, dtype="i4", chunks=[1])
array[:20] = 1
if (child := os.fork()) == 0:
    array[20:] = 2
    array.close()
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
assert array[...].tolist() == [1] * 20 + [2] * 20
"""


def test_a_forked_child_opens_its_own_connections(s3, stage):
    proxy = stage(s3.port)
    options = ",".join(f"{key}={value}" for key, value in s3.behind(proxy).options.items())
    environment = os.environ | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1]), "ZARR_OPTIONS": options}
    subprocess.run([sys.executable, "-c", FORKING, s3.url], env=environment, check=True, timeout=120)
    puts = [
        (request.path.partition("/c/")[2], request.connection)
        for request in proxy.requests
        if request.method == "PUT"
    ]
    parent = {connection for index, connection in puts if not index or int(index) < 20}
    child = {connection for index, connection in puts if index and int(index) >= 20}
    assert child and not child & parent
    assert parent & {request.connection for request in proxy.requests[-40:]}  # and it left the parent's open


def test_a_cleared_chunk_is_deleted_only_where_that_can_be_guarded(s3, boto, gs):
    boto.put_object(Bucket=BUCKET, Key=f"{s3.folder}-trial")
    with contextlib.suppress(boto.exceptions.ClientError):
        boto.delete_object(Bucket=BUCKET, Key=f"{s3.folder}-trial", IfMatch='"0"')
    minio_guards = "Contents" in boto.list_objects_v2(Bucket=BUCKET, Prefix=f"{s3.folder}-trial")
    for place, guards in ((s3, minio_guards), (gs, True)):
        store = place.open("w")
        array = store.create_array("", shape=2, dtype="i4")
        array[0] = 1
        array[0] = 0
        assert list(store.raw) == (["zarr.json"] if guards else ["c/0", "zarr.json"])
