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

from .floor import Floor
from .libraries import Library, Libzarr, TensorStore, ZarrPython
from .tasks import Job
from .workloads import WORKLOADS

LIBRARIES: dict[str, type[Library]] = {
    "libzarr": Libzarr,
    "TensorStore": TensorStore,
    "zarr-python": ZarrPython,
    "floor": Floor,
}


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def bytes_of(result: Any) -> int:
    if not isinstance(result, np.ndarray):
        return 0
    text_bytes = {"O": sys.getsizeof, "T": len}.get(result.dtype.kind)
    return result.nbytes + (sum(map(text_bytes, result)) if text_bytes else 0)


class Worker:
    def __init__(
        self, library: str, workload: str, cache_bytes: int, data: str, times: int, folder: str
    ) -> None:
        self.task, layout = WORKLOADS[workload].task, WORKLOADS[workload].layout
        values = np.load(data, allow_pickle=True)  # this run wrote it
        if times > 1:
            values = np.concatenate([values] * times)
        self.job = Job(LIBRARIES[library](), Path(folder), layout, values, cache_bytes)
        self.resident_before = resident_bytes("VmRSS") - resident_bytes("RssFile")

    def version(self) -> str:
        return self.job.library.version()

    def prepare(self) -> None:
        self.task.prepare(self.job)

    def check(self) -> int:
        """Gives the size of the largest file."""
        if not self.task.left_right(self.job):
            raise SystemExit(f"{self.job.path} holds wrong values")
        return max(file.stat().st_size for file in self.job.folder.rglob("*"))

    def measure(self) -> tuple[float, int]:
        """The seconds, and the peak memory beyond the code, the input and the results."""
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        start = time.perf_counter()
        results = self.task.run(self.job)
        seconds = time.perf_counter() - start
        peak = resident_bytes("VmHWM") - resident_bytes("RssFile")
        peak -= self.resident_before + sum(map(bytes_of, results))
        if not self.task.gave_right(self.job, results):
            raise SystemExit("the results are wrong")
        return seconds, max(peak, 0)


if __name__ == "__main__":
    worker = Worker(*json.loads(sys.argv[1]))
    for line in sys.stdin:
        print(json.dumps(getattr(worker, line.strip())()), flush=True)
