"""Markdown tables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping


def print_table(rows: Iterable[Mapping[str, str]]) -> None:
    """Prints each row as it comes. The keys are the headings."""
    for number, row in enumerate(rows):
        if number == 0:
            print("|", " | ".join(row), "|\n| --- |" + " ---: |" * (len(row) - 1))
        print("|", " | ".join(row.values()), "|", flush=True)


def mebibytes(size: float) -> str:
    return f"{size / 2**20:.{1 if size < 10 << 20 else 0}f}"
