"""Times libzarr beside TensorStore and zarr-python, and prints Markdown tables."""

from __future__ import annotations

import argparse
import functools
from collections.abc import Callable
from pathlib import Path

from . import (
    codec_choice,
    comparison,
    deflate,
    languages,
    model,
    mpi,
    rechunk,
    remote,
    scale,
    time_statistics,
)
from .race import FLOOR, PEERS
from .workloads import WORKLOADS


def model_table(table: str, options: argparse.Namespace) -> None:
    model.main(table, options.folder, options.rounds)


# Benchmarks that print a table of their own. Each is given the command line's options.
OTHER_TABLES: dict[str, Callable[[argparse.Namespace], None]] = {
    "scale": lambda options: scale.main(options.folder, min(options.rounds, 3)),
    "codecs": lambda options: codec_choice.main(options.folder, options.rounds),
    "deflate fields": lambda options: deflate.fields_table(options.folder, options.rounds),
    "deflate copies": lambda options: deflate.copies_table(options.folder, options.rounds, options.gigabytes),
    **{table: functools.partial(model_table, table) for table in model.TABLES},
    # The differences are small, so this takes more rounds.
    "languages": lambda options: languages.main(options.folder, 7 * options.rounds),
    "mpi": lambda options: mpi.main(options.folder, options.rounds),
    "rechunk": lambda options: rechunk.main(options.folder, options.rounds, options.gigabytes),
    "statistics": lambda options: time_statistics.main(options.folder, options.rounds, options.gigabytes),
    "remote": lambda options: remote.main(options.rounds),
}


def main() -> None:
    others = [*PEERS, FLOOR]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the workloads whose names hold one of these")
    parser.add_argument("--rounds", type=int, default=3, help="interleaved runs, of which the best counts")
    parser.add_argument(
        "--against", nargs="*", choices=others, default=others, help="time only these beside libzarr, or none"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios of the workloads as SVG")
    parser.add_argument("--folder", help="where to put the stores; by default the temporary folder")
    parser.add_argument(
        "--gigabytes",
        type=float,
        default=1,
        help="what to rechunk, resample, import and export; 20 times that must fit the disk",
    )
    options = parser.parse_args()
    known = [*WORKLOADS, *OTHER_TABLES]
    chosen = [name for name in known if any(word in name for word in options.words or [""])]
    if not chosen or options.rounds < 1 or not options.gigabytes > 0:
        parser.error(f"nothing to run; the workloads are {', '.join(known)}")

    if workloads := [name for name in chosen if name in WORKLOADS]:
        comparison.main(workloads, options.against, options.folder, options.rounds, options.chart)
    for name in chosen:
        if name in OTHER_TABLES:
            print()
            OTHER_TABLES[name](options)


if __name__ == "__main__":
    main()
