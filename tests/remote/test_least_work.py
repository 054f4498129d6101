"""How many requests and bytes a task takes, and that its requests overlap."""

import threading
import time
from dataclasses import replace

import libzarr
import numpy as np
import pytest
from remote.stage import forward
from remote.support import backdate, noise, write_array


@pytest.fixture
def watch(nginx, stage, request):
    """Writes an array, and gives it back through a proxy that has seen no request yet."""

    def start(values, suffix=".zarr", options=None, **settings):
        name = request.node.name.replace("[", "-").replace("]", "") + suffix
        write_array(libzarr.open(nginx.root / name, "w"), values, **settings)
        backdate(nginx.root / name)
        proxy = stage(nginx.port)
        array = libzarr.open(f"{proxy.url}/{name}", **options or {}).array()
        proxy.forget()
        proxy.overlook_checks(name)
        return array, proxy

    return start


def ranges(proxy):
    return [request.headers["range"].removeprefix("bytes=") for request in proxy.requests]


def hold_until_together(proxy, count, applies=lambda _request: True):
    """Answers only while `count` requests are waiting at once."""
    barrier, answer = threading.Barrier(count, timeout=30), proxy.answer

    def gate(request):
        if applies(request):
            barrier.wait()
        return answer(request)

    proxy.answer = gate


def test_one_thread_keeps_many_requests_in_flight_over_few_connections(watch):
    array, proxy = watch(
        noise(96), chunks=[1], options={"threads": 1, "requests_in_flight": 32, "retries": 0}
    )
    hold_until_together(proxy, 32)
    assert np.array_equal(array[...], noise(96))
    assert len(proxy.requests) == 96
    assert len({request.connection for request in proxy.requests}) == 32


def test_large_shards_do_not_cost_requests_in_flight(nginx, stage):
    with libzarr.open(nginx.root / "large.zarr", "w") as store:
        array = store.create_array(
            "", shape=(8, 1 << 28), dtype="i1", chunks=[1, 1 << 18], shards=[1, 1 << 28]
        )
        array[:, 0] = 7
    backdate(nginx.root / "large.zarr")
    proxy = stage(nginx.port)
    hold_until_together(proxy, 8, lambda request: "/c/" in request.path)
    assert libzarr.open(f"{proxy.url}/large.zarr", threads=1, retries=0).array()[:, 0].tolist() == [7] * 8


def test_a_whole_shard_takes_one_request(watch):
    values = noise(7, 1 << 18)
    array, proxy = watch(values, chunks=[1, 1 << 18], shards=values.shape, codec="none")
    assert np.array_equal(array[...], values)
    assert len(proxy.requests) == 1


def test_the_rest_of_a_shard_that_comes_slowly_takes_several_requests(watch):
    values = noise(5, 1 << 20)
    array, proxy = watch(
        values, chunks=[1, 1 << 20], shards=values.shape, codec="none", options={"retries": 0}
    )
    answer = proxy.answer

    def is_first(request):
        return request.headers["range"].startswith("bytes=0-")

    def freeze_first(request):
        return replace(answer(request), fault="freeze" if is_first(request) else "")

    proxy.answer = freeze_first
    assert np.array_equal(array[...], values)
    # Wherever it was broken off, the parts follow each other, with none for the index.
    parts = sorted(tuple(map(int, part.split("-"))) for part in ranges(proxy)[1:])
    assert len(parts) >= 3 and parts[-1][1] == values.nbytes + 5 * 16 + 4 - 1
    assert [last + 1 - first for first, last in parts[:-1]] == [4 << 20] * (len(parts) - 1)


def test_a_slow_shard_whose_length_is_said_twice_is_not_broken_off(watch):
    values = noise(5, 1 << 20)
    options = {"retries": 0, "timeout_seconds": 2}
    array, proxy = watch(values, chunks=[1, 1 << 20], shards=values.shape, codec="none", options=options)
    answer = proxy.answer

    def freeze_first(request):
        response = answer(request)
        if not request.headers["range"].startswith("bytes=0-"):
            return response
        # Only libcurl reads this form, so that no room is made for the rest.
        length = {"content-length": f"{len(response.body)}, {len(response.body)}"}
        return replace(
            response, body=response.body[: 10 << 20], headers=response.headers | length, fault="freeze"
        )

    proxy.answer = freeze_first
    with pytest.raises(libzarr.ZarrError, match="c/0/0"):
        array[...]


def test_an_inner_chunk_takes_a_suffix_and_a_range(watch):
    array, proxy = watch(noise(64, 1000), chunks=[1, 1000], shards=[64, 1000], codec="none")
    assert np.array_equal(array[5], noise(64, 1000)[5])
    assert ranges(proxy) == [f"-{64 * 16 + 4}", "20000-23999"]


def test_nearby_inner_chunks_share_a_request_and_far_ones_do_not(watch):
    array, proxy = watch(noise(400, 1000), chunks=[1, 1000], shards=[400, 1000], codec="none")
    rows = [1, 3, 9, 390, 395]
    assert np.array_equal(array.oindex[rows], noise(400, 1000)[rows])
    assert sorted(ranges(proxy)[1:]) == ["1560000-1583999", "4000-39999"]


def test_part_of_a_small_blosc_chunk_takes_one_request(watch):
    array, proxy = watch(noise(50_000), chunks=[50_000])
    assert array[40_000] == noise(50_000)[40_000]
    assert len(proxy.requests) == 1


def test_part_of_a_large_blosc_chunk_takes_only_its_block(watch):
    array, proxy = watch(noise(4 << 20), chunks=[4 << 20])
    assert array[3 << 20] == noise(4 << 20)[3 << 20]
    assert len(proxy.requests) == 2 and sum(proxy.sent_bytes) < 2 << 20


def test_the_blocks_of_an_inner_chunk_are_sought_only_if_that_saves_enough(watch):
    values = noise(2, 1 << 20)
    array, proxy = watch(values, chunks=[1, 1 << 20], shards=values.shape)
    assert np.array_equal(array[1, 100:], values[1, 100:])
    assert len(proxy.requests) == 2
    proxy.forget()
    assert array[0, 500_000] == values[0, 500_000]
    assert len(proxy.requests) == 3 and sum(proxy.sent_bytes) < 3 << 19


def test_a_zip_is_read_through_ranges_and_its_directory_once(watch):
    values = noise(3000, 1000)
    array, proxy = watch(values, ".zip", chunks=[1, 1000], codec="none")
    assert np.array_equal(array[::300], values[::300])
    assert len(proxy.requests) == 10 and sum(proxy.sent_bytes) < values.nbytes / 8


@pytest.mark.parametrize("version", [2, 3])
def test_a_consolidated_hierarchy_opens_with_three_requests(gs, google, stage, version):
    with libzarr.open("memory://", "w") as local:
        for number in range(500):
            local.create_array(f"g{number % 5}/a{number}", shape=number + 1, dtype="f4", format=version)
        local.consolidate()
        remote = gs.open("w")
        for key in {"zarr.json", ".zmetadata"} & set(local.raw):
            remote.raw[key] = local.raw[key]
    proxy = stage(gs.port)
    store = gs.behind(proxy).open()
    assert sum(store[path].shape[0] for path in store.group().walk() if "/" in path) == 500 * 501 // 2
    assert len(proxy.requests) <= 3


def test_members_are_looked_at_together(gs, stage):
    with gs.open("w") as store:
        for number in range(8):
            store.create_group(f"g{number}")
    proxy = stage(lambda request: forward(gs.port, request))
    hold_until_together(proxy, 8, lambda request: f"{gs.folder}/g" in request.path)
    assert len(gs.behind(proxy).open(retries=0).group().walk()) == 8


def test_the_arrays_of_a_group_are_opened_together(gs, stage):
    with gs.open("w") as store:
        for number in range(8):
            store.create_array(f"a{number}", shape=number, dtype="f4")
    proxy = stage(lambda request: forward(gs.port, request))
    store = gs.behind(proxy).open(retries=0)
    listed = set()

    def is_second_look(request):
        was_listed = request.path in listed
        listed.add(request.path)
        return was_listed and f"{gs.folder}/a" in request.path

    hold_until_together(proxy, 8, is_second_look)
    assert [array.shape for array in store.arrays()] == [(number,) for number in range(8)]


def test_new_edge_chunks_are_written_without_a_read(gs, stage):
    proxy = stage(gs.port)
    write_array(gs.behind(proxy).open("w"), noise(5, 5), chunks=[2, 2])
    assert [request.method for request in proxy.requests if "/c/" in request.path] == ["PUT"] * 9


def test_the_root_comes_with_the_opening_of_a_bucket(gs, stage):
    write_array(gs.open("w"), noise(4))
    proxy = stage(gs.port)
    hold_until_together(proxy, 2)
    gs.behind(proxy).open(retries=0).close()
    assert sorted(request.path.endswith("/zarr.json") for request in proxy.requests) == [False, True]

    proxy = stage(gs.port)

    def requests_to_open():
        proxy.forget()
        assert gs.behind(proxy).open().array().shape == (4,)
        return len(proxy.requests)

    assert any(requests_to_open() == 2 for _ in range(100))  # after a pause it is asked for again


def test_the_root_that_came_with_the_opening_hides_no_later_change(gs, stage):
    write_array(gs.open("w"), noise(4))
    store = gs.open()
    time.sleep(0.01)
    # Through another address, so that this process cannot tell that it is the same store.
    with gs.behind(stage(gs.port)).open("r+") as other:
        other.array().resize(5)
        assert store.array().shape == (5,)
        store = gs.open()
        assert store.array().shape == (5,)
        other.array().resize(6)
        assert store.array().shape == (6,)


def test_the_write_buffer_sends_the_variables_of_a_step_together(gs, stage):
    names = [f"v{number}" for number in range(8)]
    field = {"type": "int32", "dimensions": ["time", "x"], "chunks": [1, 4]}
    schema = {"dimensions": {"time": {"grows": True}, "x": 4}, "variables": dict.fromkeys(names, field)}
    proxy = stage(gs.port)
    hold_until_together(proxy, 8, lambda request: request.method == "PUT" and "/c/" in request.path)
    store = gs.behind(proxy).open("w", write_buffer_bytes="1M", retries=0)
    with store, store.open_or_create_dataset("", schema) as dataset:
        dataset.begin_step()
        for name, values in zip(names, noise(8, 4), strict=True):
            dataset.write(name, values)
        dataset.commit()
        assert np.array_equal(gs.open().dataset().read(names)[:, 0], noise(8, 4))
