"""Loops over small reads of a bucket: what is kept, what is read ahead, and what still shows."""

import os
import threading
import time

import numpy as np
import pytest
from environment import IS_SANITIZED
from remote.stage import Response, complaint
from remote.support import fails, noise, write_array

VALUES = noise(60, 8, 8)


def chunk_requests(proxy):
    return [request.path.partition("/c/")[2] for request in proxy.requests if "/c/" in request.path]


def read_steps(array, steps, values=VALUES):
    for step in steps:
        assert np.array_equal(array[step], values[step])


def test_a_loop_fetches_each_chunk_about_once(gs, stage):
    values = VALUES.copy()
    values[:, :4, :4] = 0  # These chunks are absent.
    write_array(gs.open("w"), values, chunks=[20, 4, 4])
    proxy = stage(gs.port)
    read_steps(gs.behind(proxy).open().array(), range(60), values)
    assert len(chunk_requests(proxy)) < 4 * 12  # with room for the checks of a slow run


@pytest.mark.parametrize("shards", [None, [30, 8, 8]])
def test_the_next_chunks_are_asked_for_before_they_are_wanted(gs, stage, shards):
    write_array(gs.open("w"), VALUES, chunks=[1, 8, 8], shards=shards, codec="none")
    came = threading.Event()

    def note(request):
        if request.path.endswith("/c/1/0/0" if shards else "/c/30/0/0"):
            came.set()
        return gs.forward(request)

    array = gs.behind(stage(note)).open(threads=1).array()
    read_steps(array, range(27, 30))
    assert came.wait(60)
    read_steps(array, range(30, 60))


def test_another_process_s_write_shows_within_a_second_or_on_refresh(gs):
    write_array(gs.open("w"), VALUES, chunks=[20, 8, 8])
    array = gs.open().array()
    for first, wait in [(0, lambda: time.sleep(1)), (20, array.refresh)]:
        write_array(gs.open("w"), VALUES, chunks=[20, 8, 8])
        read_steps(array, range(first, first + 5))
        # By another address, so that this process does not know of the change.
        gs.open("r+", endpoint=gs.endpoint.replace("127.0.0.1", "localhost")).array()[...] = -VALUES
        wait()
        read_steps(array, range(first + 5, 60), -VALUES)


def test_one_read_never_mixes_two_versions_of_a_shard(gs):
    write_array(gs.open("w"), VALUES, chunks=[2, 8, 8], shards=[20, 8, 8])
    writer = gs.open("r+", endpoint=gs.endpoint.replace("127.0.0.1", "localhost")).array()
    array = gs.open().array()
    read_steps(array, [0, 0, 0])
    writer[:20] = -VALUES[:20]
    for _ in range(3):  # The first inner chunk is kept, and the second is not.
        assert np.array_equal(array[1:3], -VALUES[1:3])


def test_a_handle_that_is_opened_later_gets_no_chunk_from_before(gs):
    write_array(gs.open("w"), VALUES, chunks=[20, 8, 8])
    store = gs.open()
    read_steps(store.array(), range(5))
    gs.open("r+", endpoint=gs.endpoint.replace("127.0.0.1", "localhost")).array()[...] = -VALUES
    read_steps(store.array(), range(5, 10), -VALUES)


def test_a_failure_ahead_is_neither_reported_nor_tried_again(gs, stage):
    write_array(gs.open("w"), VALUES, chunks=[1, 8, 8])
    proxy = stage(lambda r: complaint(503, "SlowDown") if r.path.endswith("/c/4/0/0") else gs.forward(r))
    with gs.behind(proxy).open(retries=1) as store, store.array() as array:
        read_steps(array, range(3))
        with fails("IO", "c/4/0/0", "gave up after 2 tries"):
            array[4]
    assert chunk_requests(proxy).count("4/0/0") <= 3


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("end", ["close"] if IS_SANITIZED else ["close", "fork"])
def test_a_request_ahead_that_hangs_is_broken_off(gs, stage, end):
    write_array(gs.open("w"), VALUES, chunks=[1, 8, 8])
    hangs = threading.Event()

    def hang_once(request):
        if request.path.endswith("/c/3/0/0") and not hangs.is_set():
            hangs.set()
            return Response(0, fault="stall")
        return gs.forward(request)

    with gs.behind(stage(hang_once)).open(timeout_seconds=3600) as store, store.array() as array:
        read_steps(array, range(3))
        assert hangs.wait(60)
        if end == "fork":
            if (child := os.fork()) == 0:
                os._exit(0 if all(np.array_equal(array[step], VALUES[step]) for step in range(3, 9)) else 1)
            assert os.waitpid(child, 0)[1] == 0
            read_steps(array, range(3, 9))
