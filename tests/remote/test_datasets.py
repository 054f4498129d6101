"""Datasets and ragged arrays in buckets."""

import contextlib
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import libzarr
import numpy as np
import pytest
from remote.spoiler import Spoiler
from remote.stage import complaint, forward

BUFFERED = {"write_buffer_bytes": "1M", "background_bytes": "1M"}
ROWS = [[1, 2], [], [3, 4, 5], [6]]

on_real_servers = pytest.mark.parametrize(
    ("bucket", "version", "options"),
    [("s3", 3, {}), ("s3", 2, BUFFERED), ("az", 2, {}), ("az", 3, BUFFERED)],
    indirect=["bucket"],
)


def schema(version=3):
    field = {"type": "float32", "dimensions": ["time", "x"]}
    two_steps = {"chunks": [1, 2], "shards": [2, 4]} if version == 3 else {"chunks": [2, 2]}
    return {
        "format": version,
        "dimensions": {"time": {"grows": True}, "x": 4},
        "coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}}},
        "variables": {"a": field, "b": field | two_steps},
    }


def step(dataset, day):
    dataset.begin_step(float(day))
    dataset.write(["a", "b"], np.full((2, 4), day + 1, "f4"))
    dataset.commit()


def run(store, days, version=3, path=""):
    """Goes on where the last run stopped."""
    with store, store.open_or_create_dataset(path, schema(version)) as dataset:
        for day in range(dataset.steps, days):
            step(dataset, day)


def whole_steps(store, path=""):
    dataset = store.dataset(path)
    days = list(range(dataset.steps))
    assert dataset.read("time").tolist() == days
    assert dataset.read(["a", "b"]).tolist() == [[[day + 1] * 4 for day in days]] * 2
    return len(days)


@on_real_servers
def test_a_run_is_resumed_and_cut_back(bucket, version, options):
    run(bucket.open("a", **options), 2, version)
    run(bucket.open("a", **options), 3, version)
    assert whole_steps(bucket.open()) == 3
    with bucket.open("r+", **options) as store, store.dataset() as dataset:
        dataset.truncate(1)
        dataset.begin_steps([1.0, 2.0])
        dataset.commit()
    assert np.isnan(bucket.open().dataset().read(["a", "b"])[:, 1:]).all()


@pytest.mark.parametrize(("version", "options"), [(3, {}), (2, BUFFERED)])
def test_xarray_reads_a_run_that_went_through_a_faulty_proxy(s3, s3fs, stage, version, options):
    pytest.importorskip("zarr", minversion="3.2", reason="zarr-python 3 is not installed")
    xarray = pytest.importorskip("xarray")
    run(s3.behind(stage(Spoiler(s3.port, stalls=False))).open("w", **options), 3, version)
    key, secret = s3.credentials.values()
    found = xarray.open_zarr(
        s3.url, consolidated=True, storage_options={"endpoint_url": s3.endpoint, "key": key, "secret": secret}
    )
    assert found.time.dt.day.values.tolist() == [1, 2, 3]
    assert found.a.values.tolist() == found.b.values.tolist() == [[1] * 4, [2] * 4, [3] * 4]


@on_real_servers
def test_rows_are_appended_through_a_faulty_proxy(bucket, stage, version, options):
    bucket.open("w").create_ragged("r", "i4", chunk=2, format=version).extend([ROWS[0], [9, 9, 9]])
    store = bucket.behind(stage(Spoiler(bucket.port, stalls=False))).open("r+", **options)
    with store, store.ragged("r") as ragged:
        ragged.truncate(1)
        ragged.extend(ROWS[1:])
    assert [row.tolist() for row in bucket.open().ragged("r")] == ROWS


def test_a_run_survives_an_outage_after_any_write_of_a_step(gs, google, stage):
    run(gs.open("w"), 1)
    start = dict(google.blobs)
    for allowed in itertools.count(1):
        writes = []

        def go_away(request, allowed=allowed, writes=writes):
            response = google(request) if len(writes) < allowed else None
            if request.method != "GET":
                writes.append(request)
            return response if len(writes) < allowed else complaint(503, "SlowDown")

        google.blobs = dict(start)
        with contextlib.suppress(libzarr.ZarrError):
            run(gs.behind(stage(go_away)).open("a", retries=0), 2)
        assert whole_steps(gs.open()) in (1, 2)
        run(gs.open("a"), 2)
        assert whole_steps(gs.open()) == 2
        if len(writes) < allowed:
            break
    assert allowed > 7


def test_writers_of_sibling_datasets_keep_each_others_commits(s3, stage):
    s3.open("w").create_group()
    # With an address each, no lock of this process helps them.
    stores = {path: s3.behind(stage(s3.port)).open("a") for path in ("daily", "monthly")}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda path: run(stores[path], 3, path=path), stores))
    assert [whole_steps(s3.open(consolidated=True), path) for path in stores] == [3, 3]


def test_a_step_costs_few_requests_and_no_listing(gs, google, stage):
    proxy = stage(google)
    dataset = gs.behind(proxy).open("w").create_dataset("", schema())
    step(dataset, 0)
    step(dataset, 1)
    proxy.forget()
    proxy.overlook_checks("time", *schema()["variables"])
    step(dataset, 2)
    assert len(proxy.requests) <= 11
    assert not any("prefix" in request.query for request in proxy.requests)


def test_a_commit_sends_its_chunks_together_and_then_its_lengths(s3, stage):
    names = [f"v{number}" for number in range(30)]
    field = {"type": "float32", "dimensions": ["time", "x"]}
    proxy = stage(s3.port)
    declared = schema() | {"variables": dict.fromkeys(names, field)}
    with s3.behind(proxy).open("w") as store, store.create_dataset("", declared) as dataset:
        # Each round's puts get on only when all of them have come.
        together = threading.Barrier(len(names) + 1, timeout=60)

        def hold_puts(request):
            if request.method == "PUT" and not request.path.endswith(f"{s3.folder}/zarr.json"):
                together.wait()
            return forward(s3.port, request)

        for day in range(3):
            if day == 2:
                proxy.forget()
                proxy.overlook_checks("time", *names)
                proxy.answer = hold_puts
            dataset.begin_step(float(day))
            dataset.write(names, np.ones((len(names), 4), "f4"))
            dataset.commit()
        methods = [request.method for request in proxy.requests]
        proxy.answer = lambda request: forward(s3.port, request)
    assert not together.broken
    assert methods == ["GET"] * 3 + ["PUT"] * (2 * together.parties + 1)


def test_each_further_variable_of_a_new_dataset_costs_few_requests(gs, google, stage):
    def requests_to_create(count):
        google.blobs = {}
        proxy = stage(google)
        variables = {f"v{number}": {"type": "float32", "dimensions": ["x"]} for number in range(count)}
        gs.behind(proxy).open("w").create_dataset(
            "", {"dimensions": {"x": 4}, "variables": variables}
        ).close()
        return len(proxy.requests)

    assert requests_to_create(12) - requests_to_create(2) <= 10 * 7


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("resume", [lambda r: r.extend([]), lambda r: r.truncate(len(r))])
def test_rows_that_an_outage_hid_are_shown_on_resuming(gs, google, stage, version, resume):
    gs.open("w").create_ragged("r", "i4", format=version).extend(ROWS[:1])

    is_gone = False

    def go_away_at_consolidation(request):
        nonlocal is_gone
        is_gone = is_gone or (request.method == "PUT" and "/r/" not in request.target)
        return complaint(503, "SlowDown") if is_gone else google(request)

    failing = gs.behind(stage(go_away_at_consolidation)).open("a", retries=0)
    with (
        pytest.raises(libzarr.ZarrError),
        failing,
        failing.ragged("r") as ragged,
        pytest.raises(libzarr.ZarrError, match="may be stored all the same"),
    ):
        ragged.extend(ROWS[1:])
    assert len(gs.open().ragged("r")) == 1
    with gs.open("a") as store, store.ragged("r") as ragged:
        resume(ragged)
    assert [row.tolist() for row in gs.open().ragged("r")] == ROWS


def test_a_flush_gives_up_on_a_server_that_is_gone_and_keeps_its_chunks(gs, google, stage):
    is_gone = False
    proxy = stage(lambda request: complaint(503, "SlowDown") if is_gone else google(request))
    store = gs.behind(proxy).open("w", write_buffer_bytes="1M", retries=0, requests_in_flight=4)
    array = store.create_array("", shape=(100, 2), dtype="i1", chunks=(1, 2))
    array[:, 0] = 7
    is_gone = True
    proxy.forget()
    with pytest.raises(libzarr.ZarrError, match="503"):
        store.flush()
    assert len(proxy.requests) < 20
    is_gone = False
    store.flush()
    assert gs.open().array()[...].tolist() == [[7, 0]] * 100
