"""One library on one workload, in a process of its own so that its memory can be told.

It answers each JSON request on stdin with one line on stdout.
"""

from __future__ import annotations

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from .libraries import LIBRARIES
from .workloads import WORKLOADS


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


class Worker:
    def __init__(self, library: str, workload: str, data_file: str) -> None:
        self.library = LIBRARIES[library]()
        self.workload = WORKLOADS[workload]
        self.values = np.load(data_file)
        self.resident_before = resident_bytes("VmRSS")

    def version(self) -> str:
        return self.library.version()

    def write(self, path: str, cache_bytes: int = 0) -> list[Any]:
        metadata = self.workload.layout.metadata(self.values)
        if self.workload.by_step:
            self.library.write_steps(path, metadata, self.values, cache_bytes)
        else:
            self.library.write(path, metadata, self.values)
        return []

    def check(self, path: str) -> None:
        if not np.array_equal(self.library.read(path, [()], 0)[0], self.values):
            raise SystemExit(f"{path} holds wrong values")

    def measure(self, path: str, cache_bytes: int) -> tuple[float, int]:
        """The seconds, and the peak memory beyond the input and the results."""
        keys = self.workload.keys
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        start = time.perf_counter()
        results = self.library.read(path, keys, cache_bytes) if keys else self.write(path, cache_bytes)
        seconds = time.perf_counter() - start
        peak = resident_bytes("VmHWM") - self.resident_before - sum(result.nbytes for result in results)
        for key, result in zip(keys, results, strict=True):
            if result.shape != self.values[key].shape or not same_values(result, self.values[key]):
                raise SystemExit(f"wrong values at {key}")
        return seconds, max(peak, 0)


def same_values(a: Any, b: Any) -> bool:
    """In slabs, since a large temporary could stay resident and count in the next peak."""
    return all(map(np.array_equal, a, b)) if a.nbytes > 1 << 20 else bool(np.array_equal(a, b))


if __name__ == "__main__":
    worker = Worker(*sys.argv[1:])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), flush=True)
