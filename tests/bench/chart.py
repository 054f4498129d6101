"""The ratios as an SVG chart: bars from 1 on a logarithmic axis, so that a loss points left."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 130, 700, 60, 20
TICKS = [step * 10.0**power for power in range(-3, 5) for step in (1, 2, 5)]
FASTER, SLOWER = "#2b6cb0", "#c53030"


class Bar(NamedTuple):
    name: str
    ratio: float

    @property
    def colour(self) -> str:
        return FASTER if round(self.ratio, 2) >= 1 else SLOWER


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(bars: Sequence[Bar], conditions: str) -> str:
    low = max(tick for tick in TICKS if tick <= min(0.5, *(bar.ratio for bar in bars)))
    high = min(tick for tick in TICKS if tick >= max(max(bar.ratio, 2) for bar in bars))
    bottom = TOP + ROW * len(bars)

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(ratio / low) / math.log(high / low)

    title = "How many times faster libzarr is than the faster of TensorStore and zarr-python"
    parts = [
        _box(0, 0, WIDTH, bottom + 30, "white"),
        _text(12, 24, title, 'font-size="15" font-weight="bold"'),
    ]
    parts.append(_text(12, 44, conditions, 'fill="#555"'))
    for tick in TICKS[TICKS.index(low) : TICKS.index(high) + 1]:
        parts.append(_box(x_of(tick) - 0.5, TOP, 1, bottom - TOP, "#555" if tick == 1 else "#e2e2e2"))
        parts.append(_text(x_of(tick), bottom + 18, f"{tick:g}", 'text-anchor="middle"'))
    for number, bar in enumerate(bars):
        y = TOP + ROW * number
        begin, end = sorted((x_of(1), x_of(bar.ratio)))
        parts += [
            _text(LEFT - 10, y + 14, bar.name, 'text-anchor="end"'),
            _box(begin, y + 4, end - begin, ROW - 8, bar.colour),
            _text(end + 6, y + 14, f"{bar.ratio:.{2 if bar.ratio < 10 else 0}f}"),
        ]
    size = f'width="{WIDTH}" height="{bottom + 30}" viewBox="0 0 {WIDTH} {bottom + 30}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f"<title>{title}</title>", *parts, "</svg>\n"])
