"""A store that a Python thread of this process serves, on loopback."""

import functools
import gc
import pickle
import threading
import weakref
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import libzarr
import pytest

pytestmark = pytest.mark.skipif("http" not in libzarr.available_stores(), reason="no remote stores")

IMPATIENT = {"proxy": "none", "retries": 0, "timeout_seconds": 10}


@pytest.fixture
def served(tmp_path):
    """The URL of an array, and the headers of each request by its path."""
    libzarr.open(tmp_path, "w").create_array("", shape=2, dtype="int8")[...] = [1, 2]
    requests = {}

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_arguments):
            requests[self.path] = self.headers

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()
        thread.join()


def test_python_runs_while_a_read_waits(served):
    url, requests = served
    array = libzarr.open(url, **IMPATIENT).array()
    assert "/c/0" not in requests
    assert array[...].tolist() == [1, 2]  # with the GIL held, the server could never have answered
    assert "/c/0" in requests


def fetch_token(url):
    return {"bearer_token": f"for-{url.rpartition(':')[2]}", "lifetime_seconds": 3600}


def test_a_copy_keeps_the_headers_and_fetches_its_own_credentials(served):
    url, requests = served
    store = libzarr.open(url, credentials=fetch_token, header=["A: 1", "B: 2"], **IMPATIENT)
    pickled = pickle.dumps(store.array())
    token = fetch_token(url)["bearer_token"]
    assert token.encode() not in pickled
    assert pickle.loads(pickled)[0] == 1
    assert [requests["/c/0"][name] for name in ("Authorization", "A", "B")] == [f"Bearer {token}", "1", "2"]


@pytest.mark.parametrize(
    ("fetch", "message"),
    [
        (lambda url: 1 / 0, "ZeroDivisionError"),
        (lambda url: {"password": "secret"}, "unknown credential"),
        (lambda url: {"bearer_token": b"secret"}, "must be a string"),
    ],
)
def test_a_failure_to_fetch_credentials_is_reported(served, fetch, message):
    with pytest.raises(libzarr.ZarrError, match=message) as caught:
        libzarr.open(served[0], credentials=fetch, **IMPATIENT).array()
    assert caught.value.status == "ZARR_DENIED"


def test_the_callback_is_released_with_the_store(served):
    fetch = functools.partial(fetch_token)
    alive = weakref.ref(fetch)
    array = libzarr.open(served[0], credentials=fetch, **IMPATIENT).array()
    del fetch
    assert array[0] == 1
    del array
    gc.collect()
    assert alive() is None


def test_a_repr_shows_no_secret(served):
    url = served[0]
    assert (
        repr(libzarr.open(url.replace("//", "//me:secret@") + "?key=secret", **IMPATIENT))
        == f"<libzarr.Store {url!r}>"
    )
