"""Servers and networks that fail."""

import email.utils
import time

import libzarr
import numpy as np
import pytest
from remote.servers import BUCKET, free_port
from remote.spoiler import FAULTS, Spoiler
from remote.stage import Response, complaint
from remote.support import backdate, fails, noise, write_array


def test_one_spoiled_request_in_five_changes_no_value(bucket, stage):
    spoiler = Spoiler(bucket.port)
    place = bucket.behind(stage(spoiler))
    values = noise(30, 30).copy()
    with place.open("w", timeout_seconds=2, requests_in_flight=8) as store:
        plain = store.create_array("g/plain", shape=(30, 30), dtype="i4", chunks=[8, 8])
        sharded = store.create_array("g/sharded", shape=(30, 30), dtype="i4", chunks=[4, 4], shards=[16, 16])
        plain[...] = sharded[...] = values
        plain[5:20, 7] = sharded[5:20, 7] = values[5:20, 7] = -1
        store.move("g", "h")
        assert store.group().walk() == ["h", "h/plain", "h/sharded"]
    for reader in (place.open(timeout_seconds=2), bucket.open()):
        for path in ("h/plain", "h/sharded"):
            assert np.array_equal(reader[path][...], values)
            assert np.array_equal(reader[path][3:19, 7], values[3:19, 7])
    assert spoiler.met.keys() == {None, "stall", "freeze", *FAULTS}


def test_a_spoiled_web_server_changes_no_value(nginx, stage):
    for name in ("spoiled.zarr", "spoiled.zip"):
        write_array(libzarr.open(nginx.root / name, "w"), noise(100, 3000), chunks=[1, 3000])
        backdate(nginx.root / name)
        proxy = stage(Spoiler(nginx.port))
        assert np.array_equal(
            libzarr.open(f"{proxy.url}/{name}", timeout_seconds=1).array()[...], noise(100, 3000)
        )


def test_a_write_whose_answer_is_lost_counts_once(bucket, stage):
    other = bucket.open("w")
    seen = set()

    def lose_first_answers(request):
        response = bucket.forward(request)
        if (
            request.method == "PUT"
            and request.path.endswith(("/zarr.json", "/c/0"))
            and request.path not in seen
        ):
            seen.add(request.path)
            response.fault = "reset"
            if request.path.endswith("/c/0"):
                other.array()[0] = 2  # who has seen the first write, and so comes after it
        return response

    bucket.behind(stage(lose_first_answers)).open("a").create_array("", shape=2, dtype="i4")[0] = 1
    assert len(seen) == 2
    assert other.array()[0] == 2


def test_a_body_that_is_damaged_on_its_way_up_is_sent_again(s3, stage):
    damaged = []

    def damage(request):
        if request.body == b"precious" and not damaged:
            damaged.append(request)
            request.body = b"previous"
        return s3.forward(request)

    s3.behind(stage(damage)).open("w").raw["k"] = b"precious"
    assert damaged and s3.open().raw["k"] == b"precious"


@pytest.mark.parametrize(
    ("response", "status", "words"),
    [
        (complaint(403, "AccessDenied"), "DENIED", "forbidden_is_missing=true"),
        (complaint(404, "NoSuchBucket"), "NOT_FOUND", "the bucket does not exist"),
        (Response(404, b"<html>no route</html>"), "IO", "HTTP 404"),
        (Response(404, b"<Error><Code>NoSuch"), "IO", "HTTP 404; gave up"),
        (Response(204), "IO", "HTTP 204"),
        (Response(304), "IO", "HTTP 304"),
        (complaint(503, "SlowDown"), "IO", "HTTP 503 SlowDown; gave up after 3 tries"),
        (Response(0, fault="stall"), "IO", "timed out"),
        (Response(200, b"12345678", fault="cut"), "IO", "gave up"),
        (Response(206, b"1234", {"content-range": "bytes 4-7/8"}), "IO", "another range"),
        (Response(206, b"1234", {"content-range": "bytes 0-3/-1"}), "IO", "headers promise"),
        (Response(200, b"1", {"content-length": str(2**50)}), "LIMIT", "past the limit"),
    ],
)
def test_no_failure_becomes_the_fill_value(gs, stage, response, status, words):
    write_array(gs.open("w"), noise(2))
    proxy = stage(lambda request: response if request.path.endswith("/c/0") else gs.forward(request))
    array = gs.behind(proxy).open(retries=2, timeout_seconds=1 if response.fault == "stall" else 60).array()
    with fails(status, f"{gs.url}: c/0: ", words):
        array[...]


def test_with_the_server_gone_calls_give_up(s3, stage):
    proxy = stage(s3.port)
    array = s3.behind(proxy).open("w", retries=3).create_array("", shape=1000, dtype="i4", chunks=[2])
    proxy.close()
    for call in (lambda: array[...], lambda: array.__setitem__(..., 1), lambda: array.__setitem__(0, 1)):
        with fails("IO", "gave up after 4 tries"):
            call()
    with fails("IO", "127.0.0.1", "gave up after 4 tries"):  # sooner, since it never answered
        s3.open(endpoint=f"http://127.0.0.1:{free_port()}")


def test_retries_wait_as_long_as_the_server_asks(stage):
    times = []

    def busy(_request):
        times.append(time.monotonic())
        return Response(429, headers={"retry-after": "1"}) if len(times) == 1 else Response(200, b"value")

    assert libzarr.open(stage(busy).url).raw["k"] == b"value"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("cache_bytes", [0, 1 << 20])
@pytest.mark.parametrize("replacements", [1, 100])
def test_a_shard_that_is_replaced_after_its_index_was_read_is_read_again(
    bucket, stage, cache_bytes, replacements
):
    values = noise(4, 100).copy()
    writer = bucket.open("w").create_array(
        "", shape=(4, 100), dtype="i4", chunks=[1, 100], shards=[4, 100], codec="none"
    )
    writer[1:] = values[1:]
    done = []

    def replace_shard(request):
        is_inner_chunk = "/c/" in request.path and request.headers.get("range") in (
            "bytes=400-799",
            "bytes=800-1199",
        )
        if is_inner_chunk and len(done) < replacements:
            # The size stays, and the wanted chunk moves.
            done.append(request)
            filled, cleared = (0, 3) if len(done) % 2 else (3, 0)
            writer[filled], writer[cleared] = values[filled], 0
        return bucket.forward(request)

    reader = bucket.behind(stage(replace_shard)).open(cache_bytes=cache_bytes).array()
    assert np.array_equal(reader[2], values[2])
    assert len(done) == min(replacements, 3)


def test_a_bucket_that_may_not_be_listed(s3, stage):
    write_array(s3.open("w"), np.array([1, 0], "i4"), "a", chunks=[1])

    def hide_what_is_missing(request):  # as Amazon does, and MinIO does not
        response = s3.forward(request)
        return (
            complaint(403, "AccessDenied")
            if response.status == 404 or "prefix" in request.query
            else response
        )

    place = s3.behind(stage(hide_what_is_missing))
    with fails("DENIED", "a/c/1", "forbidden_is_missing=true"):
        place.open().array("a")[...]
    assert place.open(forbidden_is_missing=True).array("a")[...].tolist() == [1, 0]
    with fails("DENIED", "SignatureDoesNotMatch"):
        place.open(forbidden_is_missing=True, secret_access_key="wrong").array("a")


@pytest.mark.parametrize("status", [301, 400])
def test_the_wrong_region_is_corrected_once(s3, stage, status):
    def elsewhere(request):
        if "/eu-north-1/s3/" in request.headers["authorization"]:
            return s3.forward(request)
        if status == 301:
            return complaint(301, "PermanentRedirect", x_amz_bucket_region="eu-north-1")
        return Response(
            400, b"<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-north-1</Region></Error>"
        )

    proxy = stage(elsewhere)
    write_array(s3.behind(proxy).open("w"), noise(8), chunks=[1])
    assert sum("/us-east-1/" in request.headers["authorization"] for request in proxy.requests) == 1
    assert np.array_equal(s3.open().array()[...], noise(8))


def test_a_wrong_clock_is_corrected(s3, stage):
    def in_the_future(request):
        if request.headers["x-amz-date"].startswith("2099"):
            return Response(200, b"<ListBucketResult/>")
        return complaint(403, "RequestTimeTooSkewed", date=email.utils.formatdate(4085000000, usegmt=True))

    assert list(s3.behind(stage(in_the_future)).open("w").raw) == []


def test_azure_is_asked_again_for_a_wrong_clock_but_not_for_a_wrong_key(az, stage):
    refusal = complaint(403, "AuthenticationFailed", date=email.utils.formatdate(4085000000, usegmt=True))
    listing = Response(200, b"<EnumerationResults/>")
    server = stage(lambda request: listing if " 2099 " in request.headers["x-ms-date"] else refusal)
    store = az.behind(server).open("w")
    server.answer = lambda _request: refusal
    server.forget()
    with fails("DENIED", "AuthenticationFailed"):
        store.raw["k"] = b"value"
    assert len(server.requests) == 1


def test_host_style_through_a_proxy(s3, stage):
    proxy = stage(s3.port)
    options = {"endpoint": "http://s3.test", "addressing": "host", "proxy": proxy.url}
    write_array(s3.open("w", **options), noise(3))
    assert f"http://{BUCKET}.s3.test/{s3.folder}/c/0" in [request.target for request in proxy.requests]
    assert np.array_equal(s3.open().array()[...], noise(3))
