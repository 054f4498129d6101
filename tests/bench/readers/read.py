"""read.py STORE: for each line of input, reads the root array and prints "SECONDS SUM"."""

import sys
import time

import libzarr


def measure(url: str) -> tuple[float, float]:
    start = time.perf_counter()
    with libzarr.open(url) as store, store.array() as array:
        values = array[...]
    return time.perf_counter() - start, float(values.sum(dtype="float64"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: read.py STORE")
    for _ in sys.stdin:
        print(*measure(sys.argv[1]), flush=True)
