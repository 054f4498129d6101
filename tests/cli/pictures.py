"""Decodes PNG files by the specification, and finds the parts of a plot in them."""

import struct
import zlib
from typing import Any

import numpy as np

INK = (34, 34, 34)
MISSING = (176, 176, 176)
WHITE = (255, 255, 255)


def decode_png(file: bytes) -> Any:
    """Rows, columns and RGB."""
    assert file[:8] == b"\x89PNG\r\n\x1a\n"
    chunks: dict[bytes, bytes] = {}
    at = 8
    while at < len(file):
        (size,) = struct.unpack_from(">I", file, at)
        body = file[at + 4 : at + 8 + size]
        assert struct.unpack_from(">I", file, at + 8 + size) == (zlib.crc32(body),)
        chunks[body[:4]] = chunks.get(body[:4], b"") + body[4:]
        at += 12 + size
    width, height, *form = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    assert form == [8, 2, 0, 0, 0]
    assert b"IEND" in chunks
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, 1 + 3 * width)
    filters, stored = rows[:, :1], rows[:, 1:].reshape(height, width, 3)
    pixels = np.zeros((height + 1, width + 1, 3), np.int16)
    # A pixel depends on those to its left and above, so each diagonal can be done at once.
    for diagonal in range(height + width - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        left, up, corner = pixels[y + 1, x], pixels[y, x + 1], pixels[y, x]
        a, b, c = abs(up - corner), abs(left - corner), abs(left + up - 2 * corner)
        paeth = np.where((a <= b) & (a <= c), left, np.where(b <= c, up, corner))
        pixels[y + 1, x + 1] = (
            stored[y, x] + np.choose(filters[y], [0, left, up, (left + up) // 2, paeth])
        ) % 256
    return pixels[1:, 1:]


def has_colour(pixels: Any, colour: Any) -> Any:
    return (pixels == colour).all(axis=-1)


def lightness(pixels: Any) -> Any:
    """CIE L*, from 0 to 100."""
    coded = pixels / 255
    light = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    return 116 * np.cbrt(light @ [0.2126, 0.7152, 0.0722]) - 16


class Plot:
    """`area` is what the frame holds, and `bar` the colour bar from the bottom, if there is one."""

    def __init__(self, file: bytes) -> None:
        self.pixels = decode_png(file)
        ink = has_colour(self.pixels, INK)
        top, bottom = np.flatnonzero(ink.sum(axis=1) > 0.8 * ink.sum(axis=1).max())[[0, -1]]
        sides = np.flatnonzero(ink[top : bottom + 1].all(axis=0))
        inside = self.pixels[top + 1 : bottom]
        self.area = inside[:, sides[0] + 1 : sides[1]]
        self.bar = inside[::-1, sides[2] + 1] if len(sides) == 4 else None

    def cells(self, rows: int, columns: int) -> Any:
        """The colour in the middle of each cell of an even grid."""
        y = (np.arange(rows) + 0.5) / rows * self.area.shape[0]
        x = (np.arange(columns) + 0.5) / columns * self.area.shape[1]
        return self.area[np.ix_(y.astype(int), x.astype(int))]

    def shares(self, colours: Any) -> Any:
        """Where each colour is on the colour bar, from 0 to 1. NaN if it is not there."""
        assert self.bar is not None
        distances = abs(colours[..., None, :] - self.bar).sum(axis=-1)
        return np.where(
            distances.min(axis=-1) < 20, (distances.argmin(axis=-1) + 0.5) / len(self.bar), np.nan
        )
