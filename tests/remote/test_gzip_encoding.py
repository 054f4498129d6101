"""Objects that are stored with "Content-Encoding: gzip"."""

import gzip

import libzarr
import numpy as np
import pytest
from remote.stage import Response
from remote.support import fails, noise

VALUES = noise(4, 1 << 16)
LAYOUTS = {
    "raw": {"chunks": [1, 1 << 16], "codec": "none"},
    "blosc": {"chunks": VALUES.shape},
    "gzip": {"chunks": [2, 1 << 16], "codec": "gzip"},
    "shards": {"chunks": [1, 1 << 12], "shards": VALUES.shape},
}


def upload(place, layouts, encode=gzip.compress):
    local = libzarr.open("memory://", "w")
    for name, settings in layouts.items():
        local.create_array(name, shape=VALUES.shape, dtype="i4", **settings)[...] = VALUES
    header = "x-ms-blob-content-encoding" if place.scheme == "az" else "Content-Encoding"
    remote = place.open("w", write_header=f"{header}: gzip")
    for key in local.raw:
        remote.raw[key] = encode(local.raw[key])


def test_they_are_read_updated_moved_and_copied(bucket, tmp_path):
    upload(bucket, LAYOUTS)
    libzarr.copy(bucket.open(), tmp_path / "copy")
    changed = VALUES.copy()
    changed[3, 7] = -1
    with bucket.open("r+") as store:
        for name in LAYOUTS:
            assert np.array_equal(libzarr.open(tmp_path / "copy")[name][...], VALUES)
            assert np.array_equal(store[name][1:, -3:], VALUES[1:, -3:])
            store.move(name, f"moved/{name}")
            store[f"moved/{name}"][3, 7] = -1
            store[f"moved/{name}"].attrs["units"] = "K"
            assert np.array_equal(bucket.open()[f"moved/{name}"][...], changed)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_a_label_on_bytes_that_were_not_compressed_again_is_ignored(gs, version, codec):
    upload(gs, {"0": {"chunks": [2, 1 << 16], "codec": codec, "format": version}}, encode=bytes)
    array = gs.open("r+")["0"]
    assert np.array_equal(array[...], VALUES)
    array[0, 0] = 1
    assert array[0, :2].tolist() == [1, VALUES[0, 1]]


def test_a_small_chunk_takes_one_request_and_google_may_decode_it(gs, google, stage):
    upload(gs, {"a": LAYOUTS["raw"]})
    proxy = stage(google)
    array = gs.behind(proxy).open()["a"]
    assert array[0, 0] == VALUES[0, 0]
    proxy.forget()
    proxy.overlook_checks("a")
    assert np.array_equal(array[...], VALUES) and len(proxy.requests) == 4

    def transcode(request):
        blob = google.blobs[request.path.split("/", 2)[2]]
        return Response(200, gzip.decompress(blob.content), {"x-goog-generation": str(blob.generation)})

    proxy.answer = transcode
    assert array[2, -1] == VALUES[2, -1]


def test_members_are_joined_and_damage_is_an_error(stage):
    def fetch(body):
        server = stage(lambda _: Response(200, body, {"content-encoding": "aws-chunked, GZIP"}))
        return libzarr.open(server.url).raw["zarr.json"]

    encoded = gzip.compress(b"one") + gzip.compress(bytes(100_000))
    assert fetch(encoded) == b"one" + bytes(100_000)
    for damaged in (encoded[:-1], encoded[:-5] + b"\xff" + encoded[-4:]):
        with fails("CORRUPT", "gzip encoding"):
            fetch(damaged)
