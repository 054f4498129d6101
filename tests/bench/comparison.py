"""The table of workloads: libzarr beside its peers and the floor."""

from __future__ import annotations

import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import chart
from .race import FLOOR, PEERS, Runner, race
from .tables import print_table
from .workloads import MAIN


def ratio_of(runners: dict[str, Runner]) -> float | None:
    """The faster peer's time, divided by libzarr's."""
    seconds = [runners[peer].seconds for peer in PEERS if peer in runners]
    return min(seconds) / runners["libzarr"].seconds if seconds else None


def cells(name: str, runners: dict[str, Runner]) -> dict[str, str]:
    ratio, floor = ratio_of(runners), runners.get(FLOOR)
    compared = {library: runners.get(library) for library in ("libzarr", *PEERS)}
    return {
        "Workload": name,
        **{f"{library}, s": f"{run.seconds:.3g}" if run else "-" for library, run in compared.items()},
        "Ratio": f"{ratio:.2f}" if ratio else "-",
        "Floor, s": f"{floor.seconds:.3g}" if floor else "-",
        "libzarr / floor": f"{runners['libzarr'].seconds / floor.seconds:.2f}" if floor else "-",
        "Peak MiB of each": " / ".join(
            f"{run.peak_bytes / 2**20:.0f}" if run else "-" for run in compared.values()
        ),
    }


def main(names: list[str], against: list[str], folder: str | None, rounds: int, svg: Path | None) -> None:
    ratios, versions = {}, {}

    def rows(scratch: Path) -> Iterator[dict[str, str]]:
        for name in names:
            runners = race(name, ["libzarr", *against], scratch, rounds)
            versions.update({library: runner.version for library, runner in runners.items()})
            if ratio := ratio_of(runners):
                ratios[name] = ratio
            yield cells(name, runners)

    with tempfile.TemporaryDirectory(prefix="libzarr-bench-", dir=folder) as scratch:
        print_table(rows(Path(scratch)))
    if all(name in ratios for name in MAIN):
        mean = statistics.geometric_mean(ratios[name] for name in MAIN)
        print(f"\nGeometric mean of the {len(MAIN)} workloads from {MAIN[0]} to {MAIN[-1]}: {mean:.2f}")
    timed = ", ".join(f"{name} {versions[name]}" for name in ("libzarr", *PEERS) if name in versions)
    conditions = f"{timed}; {len(os.sched_getaffinity(0))} cores; best of {rounds}"
    print(f"\n{conditions}")
    if svg and ratios:
        bars = [chart.Bar(name, ratio) for name, ratio in ratios.items()]
        svg.write_text(chart.draw(bars, conditions), encoding="utf-8")
