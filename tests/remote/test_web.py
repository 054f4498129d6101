"""Reading from a web server."""

import gzip
import os
import shutil
import subprocess
import sys
import time
import uuid
import zipfile
from pathlib import Path

import libzarr
import numpy as np
import pytest
from remote.stage import Response, forward
from remote.support import backdate, fails, noise, write_array

VALUES = noise(64, 64)


@pytest.fixture
def name(nginx):
    """Of a store with a sharded array, one of whose shards is absent."""
    name = f"{uuid.uuid4().hex} é.zarr"
    write_array(libzarr.open(nginx.root / name, "w"), VALUES, "g/a +%", chunks=[8, 8], shards=[32, 32])
    (nginx.root / name / "g/a +%/c/1/1").unlink()
    backdate(nginx.root / name)
    return name


def reads_right(url, **options):
    expected = VALUES.copy()
    expected[32:, 32:] = 0
    array = libzarr.open(url, **options).array("g/a +%")
    return np.array_equal(array[...], expected) and np.array_equal(array[30:40, 9], expected[30:40, 9])


@pytest.mark.parametrize("location", ["", "no-ranges/", "no-tags/"])
def test_arrays_are_read_with_or_without_ranges(nginx, name, location):
    assert reads_right(f"{nginx.url}/{location}{name}/")


def test_members_come_from_consolidated_metadata(nginx, name):
    with fails("UNSUPPORTED", "cannot list", "zarrctl consolidate"):
        list(libzarr.open(f"{nginx.url}/{name}"))
    libzarr.open(nginx.root / name, "r+").consolidate()
    assert libzarr.open(f"{nginx.url}/{name}").group().walk() == ["g", "g/a +%"]


def test_what_cannot_be_done_is_said(nginx, name):
    with fails("READ_ONLY", "s3://"):
        libzarr.open(f"{nginx.url}/{name}", "r+")
    with fails("NOT_FOUND", "no such array or group"):
        libzarr.open(f"{nginx.url}/absent.zarr").group()
    with fails("NOT_FOUND", "archive does not exist"):
        libzarr.open(f"{nginx.url}/absent.zip")
    with fails("INVALID_ARGUMENT", hiding="secret"):
        libzarr.open("http://me:se/secret@127.0.0.1/a")


def test_a_query_a_login_and_headers_go_with_each_request(nginx, name):
    assert reads_right(f"{nginx.url}/token/{name}?token=s3cr%2Bt")
    assert reads_right(f"http://me:p%40ssword@127.0.0.1:{nginx.port}/login/{name}")
    assert reads_right(f"{nginx.url}/keyed/{name}", header="X-Api-Key: open sesame")
    for url in (
        f"{nginx.url}/token/{name}?token=secret",
        f"http://me:secret@127.0.0.1:{nginx.port}/login/{name}",
    ):
        with fails("DENIED", "zarr.json", hiding="secret"):
            reads_right(url)


def test_a_redirect_on_the_same_host_keeps_the_headers(nginx):
    write_array(libzarr.open(nginx.root / "plain.zarr", "w"), VALUES)
    store = libzarr.open(f"{nginx.url}/moved/plain.zarr", header="X-Api-Key: open sesame")
    assert np.array_equal(store.array()[...], VALUES)


def test_no_secret_follows_a_redirect_to_another_host(nginx, name, stage):
    mirror = stage(nginx.port)
    front = stage(
        lambda request: Response(307, headers={"location": mirror.url + request.target.split("?")[0]})
    )
    assert reads_right(f"{front.url}/{name}?token=secret", header="X-Api-Key: secret", bearer_token="secret")
    assert all(repr(request).count("secret") == 3 for request in front.requests)
    assert mirror.requests and "secret" not in repr(mirror.requests)


def test_no_signature_follows_a_redirect(s3, stage):
    mirror = stage(lambda _: Response(200, b"<ListBucketResult/>"))
    front = stage(lambda _: Response(307, headers={"location": mirror.url}))
    store = s3.behind(front).open("a", session_token="secret")
    with fails("IO", "HTTP 307"):
        store.raw["k"] = b"value"
    assert [set(request.headers) for request in mirror.requests] == [{"host", "accept", "user-agent"}]


@pytest.mark.parametrize(("location", "words"), [("/again", "without end"), ("file:///absent", "not HTTP")])
def test_bad_redirects_are_errors(stage, location, words):
    with fails("IO", words):
        libzarr.open(stage(lambda _: Response(302, headers={"location": location})).url).group()


def test_tls_is_verified(nginx, name, certificate, monkeypatch):
    with fails("IO", "certificate", "ca_bundle"):
        reads_right(f"{nginx.tls_url}/{name}")
    assert reads_right(f"{nginx.tls_url}/{name}", ca_bundle=certificate)
    with fails("IO", "certificate"):  # which is for another name
        reads_right(f"{nginx.tls_url.replace('127.0.0.1', 'localhost')}/{name}", ca_bundle=certificate)
    with fails("IO", "not secure"):
        reads_right(f"{nginx.tls_url}/insecure/{name}", ca_bundle=certificate)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert reads_right(f"{nginx.tls_url}/{name}")


def test_a_proxy_comes_from_the_option_or_the_variable(nginx, name, stage, monkeypatch):
    monkeypatch.delenv("no_proxy")
    proxy = stage(nginx.port)
    url = f"{nginx.url}/{name}"
    assert reads_right(url, proxy=proxy.url.replace("//", "//me:pass@"))
    assert proxy.requests[0].headers["proxy-authorization"] == "Basic bWU6cGFzcw=="
    proxy.forget()
    monkeypatch.setenv("http_proxy", proxy.url)
    assert reads_right(url, proxy="none") and not proxy.requests
    assert reads_right(url) and proxy.requests
    with fails("IO", "proxy refused the connection (HTTP 407)"):
        reads_right(nginx.tls_url, proxy=stage(lambda _: Response(407)).url)
    with fails("IO", hiding="secret"):
        reads_right(url, proxy="http://me:secret@127.0.0.1:port", retries=0)


def test_files_that_are_served_gzipped_are_decoded(nginx, name):
    for path in [path for path in (nginx.root / name).rglob("*") if path.is_file()]:
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert reads_right(f"{nginx.url}/gzipped/{name}")


def test_an_encoding_that_is_only_a_label_is_ignored(nginx, name, stage):
    def label(request):
        response = forward(nginx.port, request)
        response.headers["content-encoding"] = "aws-chunked"
        return response

    proxy = stage(label)
    assert reads_right(f"{proxy.url}/{name}")
    assert all("range" in request.headers for request in proxy.requests if "/c/" in request.path)


FEW_DESCRIPTORS = """
import os, resource, sys, libzarr
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
assert libzarr.open(sys.argv[1], retries=0).array()[...].all()
for _ in range(24):
    os.open(os.devnull, os.O_RDONLY)
"""


def test_connections_leave_most_descriptors_to_the_program(nginx, stage):
    write_array(libzarr.open(nginx.root / "many.zarr", "w"), noise(64), chunks=[1])
    proxy = stage(lambda request: time.sleep(0.05) or forward(nginx.port, request))
    environment = os.environ | {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    command = [sys.executable, "-c", FEW_DESCRIPTORS, f"{proxy.url}/many.zarr"]
    subprocess.run(command, env=environment, check=True, timeout=120)


def test_a_server_may_refuse_suffixes_and_shorten_ranges(nginx, name, stage):
    def stingy(request):
        if "range" in request.headers:
            first, last = request.headers["range"].removeprefix("bytes=").split("-")
            if not first:
                return Response(400)
            request.headers["range"] = f"bytes={first}-{min(int(last), int(first) + 999)}"
        return forward(nginx.port, request)

    assert reads_right(f"{stage(stingy).url}/{name}")


@pytest.mark.parametrize("manner", ["ignores", "refuses"])
def test_a_server_without_suffixes_is_asked_for_one_only_once(nginx, stage, manner):
    values, path = noise(64, 4096), nginx.root / f"{manner}.zarr"
    write_array(libzarr.open(path, "w"), values, chunks=[1, 4096], shards=values.shape, codec="none")
    backdate(path)

    def is_suffix(request):
        return request.headers.get("range", "").startswith("bytes=-")

    def without_suffixes(request):
        if not is_suffix(request):
            return forward(nginx.port, request)
        # A client that waits for all of this answer times out.
        return Response(200, bytes(values.nbytes), fault="freeze") if manner == "ignores" else Response(416)

    proxy = stage(without_suffixes)
    array = libzarr.open(f"{proxy.url}/{path.name}", retries=0).array()
    assert [array[row, 1] for row in range(5)] == values[:5, 1].tolist()
    assert sum(map(is_suffix, proxy.requests)) == 1
    assert sum(proxy.sent_bytes) < 1.2 * values.nbytes


@pytest.mark.parametrize(("location", "length"), [("", 100), ("no-tags/", 100), ("", 1 << 20)])
def test_a_shard_that_is_replaced_within_its_second_is_not_misread(nginx, stage, location, length):
    values, path = noise(4, length), nginx.root / f"{uuid.uuid4().hex}.zarr"
    writer = libzarr.open(path, "w").create_array(
        "", shape=values.shape, dtype="i4", chunks=[1, length], shards=values.shape, codec="none"
    )
    writer[1:] = values[1:]
    shard, asked = path / "c/0/0", []
    date = shard.stat().st_mtime

    def replace_after_index(request):
        response = forward(nginx.port, request)
        if "/c/" in request.path and not asked:
            asked.append(request)
            response.headers["date"] = response.headers["last-modified"]
            # The size and the date stay, and the wanted chunk moves.
            writer[...] = np.vstack([values[:3], np.zeros_like(values[3])])
            os.utime(shard, (date, date))
        return response

    reader = libzarr.open(f"{stage(replace_after_index).url}/{location}{path.name}", cache_bytes="1M").array()
    assert np.array_equal(reader[2], values[2])
    assert np.array_equal(reader[1], values[1])


def test_a_deflated_zip_is_read_and_its_replacement_is_noticed(nginx, name):
    shutil.make_archive(nginx.root / name, "zip", nginx.root, name)
    with zipfile.ZipFile(nginx.root / f"{name}.zip", "a") as archive:
        archive.writestr(f"{name}/padding", bytes(1 << 20))
        archive.writestr(f"{name}/first", bytes(1 << 20))
    backdate(nginx.root / f"{name}.zip")
    assert reads_right(f"{nginx.url}/token/{name}.zip?token=s3cr%2Bt")
    store = libzarr.open(f"{nginx.url}/{name}.zip")
    group = store.group()
    assert list(group) == ["g"]
    with zipfile.ZipFile(nginx.root / f"{name}.zip", "a") as archive:
        archive.writestr(f"{name}/second", b"new")
    with fails("IO", "archive was replaced"):
        store.raw["padding"]
    group.refresh()
    assert store.raw["second"] == b"new"


def test_a_copy_of_stored_bytes_heeds_missing_chunks(nginx, name, tmp_path):
    url = f"{nginx.url}/{name}"
    with fails("NOT_FOUND", "missing_chunks"):
        libzarr.copy(url, tmp_path / "b", source_path="g/a +%", source_options={"missing_chunks": "error"})
