"""Times reads from nginx and MinIO beside TensorStore, through a proxy that adds 30 ms to each request."""

from __future__ import annotations

import argparse
import asyncio
import math
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from remote import servers

from .data import Layout
from .libraries import TensorStore
from .tables import print_table
from .workloads import CACHE_BYTES

DELAY_SECONDS = 0.03
# A layout, the array's shape, and what is read of it.
WORKLOADS = {
    "1,000 small chunks": (Layout("", (1, 32, 32), "lz4"), (1000, 32, 32), np.s_[...]),
    "an inner chunk of 100 shards": (
        Layout("", (1, 32, 32), "zstd", (1, 256, 256)),
        (100, 256, 256),
        np.s_[:, 64:96, 128:160],
    ),
    "2 whole shards of 64 MiB": (
        Layout("", (1, 512, 512), "lz4", (64, 512, 512)),
        (128, 512, 512),
        np.s_[...],
    ),
}
# These are read with one call for each index of the first axis.
LOOPS = {
    "a forcing file, step by step": (Layout("", (25, 46, 180), "zstd"), (100, 181, 360), np.s_[...]),
    "one chunk in each call": (Layout("", (1, 181, 360), "zstd"), (100, 181, 360), np.s_[...]),
}
WORKLOADS |= LOOPS
# With their requests in flight; 0 is the library's default. TensorStore is also tuned: it gets as many as
# libzarr has and, for a loop, a cache that it never checks.
CONTENDERS = [("libzarr", 0), ("TensorStore", 0), ("TensorStore", 128)]


def make_values(name: str) -> Any:
    return np.random.default_rng(1).integers(0, 4096, WORKLOADS[name][1], np.uint16).astype(np.float32)


class SlowProxy(threading.Thread):
    """Holds back all that a client sends. Neither library sends a request before the last is answered."""

    def __init__(self, upstream: int) -> None:
        super().__init__(daemon=True)
        self.upstream = upstream
        self.requests = 0
        self.loop = asyncio.new_event_loop()
        start = asyncio.start_server(self.serve, "127.0.0.1", 0, backlog=512, limit=1 << 20)
        self.server = self.loop.run_until_complete(start)
        self.url = f"http://127.0.0.1:{self.server.sockets[0].getsockname()[1]}"
        self.start()

    def run(self) -> None:
        self.loop.run_forever()

    async def serve(self, client_in: Any, client_out: Any) -> None:
        server_in, server_out = await asyncio.open_connection("127.0.0.1", self.upstream, limit=1 << 20)
        await asyncio.gather(self.pump(client_in, server_out, True), self.pump(server_in, client_out, False))

    async def pump(self, source: Any, sink: Any, is_request: bool) -> None:
        with suppress(ConnectionError):
            while data := await source.read(1 << 20):
                if is_request:
                    self.requests += data.count(b" HTTP/1.1\r\n")
                    await asyncio.sleep(DELAY_SECONDS)
                sink.write(data)
                await sink.drain()
        sink.close()


def read_with_tensorstore(scheme: str, endpoint: str, folder: str, keys: list[Any], in_flight: int) -> Any:
    import tensorstore

    kvstore: dict[str, Any] = {"driver": "http", "base_url": endpoint, "path": f"/{folder}/"}
    context: dict[str, Any] = {f"{scheme}_request_concurrency": {"limit": in_flight}} if in_flight else {}
    if scheme == "s3":
        kvstore = {"driver": "s3", "bucket": servers.BUCKET, "path": f"{folder}/", "endpoint": endpoint}
        kvstore["aws_region"] = "us-east-1"
        context["aws_credentials"] = {"type": "environment"}
    spec = {"driver": "zarr3", "kvstore": kvstore, "context": context}
    if in_flight and len(keys) > 1:
        context["cache_pool"] = {"total_bytes_limit": CACHE_BYTES}
        spec["recheck_cached_data"] = False
    array, results = tensorstore.open(spec).result(), []
    for key in keys:
        part = array[key]
        results.append(np.empty(part.shape, part.dtype.numpy_dtype))
        tensorstore.array(results[-1], copy=False, write=True).write(part).result()
    return results


def open_ours(scheme: str, endpoint: str, folder: str, mode: str = "r") -> Any:
    import libzarr

    if scheme == "s3":
        return libzarr.open(f"s3://{servers.BUCKET}/{folder}", mode, endpoint=endpoint)
    return libzarr.open(f"{endpoint}/{folder}", mode)


def work(library: str, in_flight: str, name: str, scheme: str, endpoint: str, folder: str) -> None:
    """Reads once for each line on stdin, and prints the seconds from open to close."""
    values = make_values(name)
    keys = [*range(len(values))] if name in LOOPS else [WORKLOADS[name][2]]
    expected = [values[key] for key in keys]
    __import__(library.lower())
    print(flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        if library == "TensorStore":
            result = read_with_tensorstore(scheme, endpoint, folder, keys, int(in_flight))
        else:
            with open_ours(scheme, endpoint, folder) as store, store.array() as array:
                result = [array[key] for key in keys]
        seconds = time.perf_counter() - start
        if not np.array_equal(result, expected):
            raise SystemExit(f"{library} read wrong values")
        print(seconds, flush=True)


def race(rounds: int, *task: str) -> list[float]:
    """The best time of each contender, in interleaved runs."""
    best = [math.inf] * len(CONTENDERS)
    with ExitStack() as stack:
        workers = []
        for library, in_flight in CONTENDERS:
            python = os.environ["ZARR_TENSORSTORE_PYTHON"] if library == "TensorStore" else sys.executable
            code = "import sys, bench.remote; bench.remote.work(*sys.argv[1:])"
            command = [python, "-c", code, library, str(in_flight), *task]
            pipe = subprocess.PIPE
            workers.append(stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)))
            workers[-1].stdout.readline()
        for _ in range(rounds):
            for number, worker in enumerate(workers):
                print(file=worker.stdin, flush=True)
                seconds = float(worker.stdout.readline() or sys.exit(f"{worker.args!r} failed"))
                best[number] = min(best[number], seconds)
    return best


def row_of(title: str, seconds: list[float]) -> dict[str, str]:
    ours, *theirs = seconds
    ratios = (f"{each / ours:.2f}" for each in (theirs[0], min(theirs)))
    cells = [title, *(f"{each:.3g}" for each in seconds), *ratios]
    heads = [
        "Read, 30 ms away",
        "libzarr, s",
        "TensorStore, s",
        "tuned, s",
        "Ratio to the default",
        "Ratio to the faster",
    ]
    return dict(zip(heads, cells, strict=True))


def write_with_tensorstore(name: str, path: str) -> None:
    values = make_values(name)
    library = TensorStore()
    with library.create(path, WORKLOADS[name][0].metadata(values), False) as array:
        library.write(array, (), values)


def write_stores(root: Path, minio_url: str) -> Iterator[tuple[str, str]]:
    """Puts each workload on both servers, and gives its name and folder."""
    import libzarr

    code = "import sys, bench.remote; bench.remote.write_with_tensorstore(*sys.argv[1:])"
    for number, name in enumerate(WORKLOADS):
        path = root / f"w{number}"
        subprocess.run([os.environ["ZARR_TENSORSTORE_PYTHON"], "-c", code, name, path], check=True)
        with libzarr.open(path) as local, open_ours("s3", minio_url, path.name, "w") as bucket:
            bucket.raw.update(local.raw)
        yield name, f"w{number}"


def count_opening_requests(root: Path, minio_url: str, proxies: dict[str, SlowProxy]) -> None:
    import libzarr

    for version in (2, 3):
        folder = f"tree{version}"
        with libzarr.open(root / folder, "w") as local, open_ours("s3", minio_url, folder, "w") as bucket:
            for number in range(500):
                local.create_array(f"a{number}", shape=10, dtype="f4", format=version).close()
            local.consolidate()
            bucket.raw.update(local.raw)
        for scheme, proxy in proxies.items():
            before = proxy.requests
            with open_ours(scheme, proxy.url, folder) as store:
                opened = len([store.array(name).shape for name in store])
            requests = proxy.requests - before
            print(f"Requests to open {opened} consolidated arrays of format {version}, {scheme}: {requests}")


def main(rounds: int = 5) -> None:
    if not (os.environ.get("ZARR_NGINX") and os.environ.get("ZARR_MINIO")):
        sys.exit(
            "the remote workloads need nginx and MinIO; set ZARR_NGINX and ZARR_MINIO, as ./dev bench does"
        )
    for variable in servers.foreign_variables():
        del os.environ[variable]
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # the proxy has two for each request
    os.environ.update(
        servers.loopback_only(),
        AWS_ACCESS_KEY_ID=servers.ACCESS_KEY,
        AWS_SECRET_ACCESS_KEY=servers.SECRET_KEY,
        AWS_EC2_METADATA_DISABLED="true",
    )
    with ExitStack() as stack:
        web, drive = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        ports = {
            "http": stack.enter_context(servers.nginx(os.environ["ZARR_NGINX"], web)),
            "s3": stack.enter_context(servers.minio(os.environ["ZARR_MINIO"], drive)),
        }
        proxies = {scheme: SlowProxy(port) for scheme, port in ports.items()}
        root, minio_url = web / servers.NGINX_ROOT, f"http://127.0.0.1:{ports['s3']}"
        print_table(
            row_of(f"{name}, {scheme}", race(rounds, name, scheme, proxy.url, folder))
            for name, folder in write_stores(root, minio_url)
            for scheme, proxy in proxies.items()
        )
        print(f"\n{len(os.sched_getaffinity(0))} cores, shared with the servers; best of {rounds}\n")
        count_opening_requests(root, minio_url, proxies)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="interleaved runs, of which the best counts")
    main(parser.parse_args().rounds)
