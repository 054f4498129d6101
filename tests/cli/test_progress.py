"""The progress bar: on a terminal, in a pipe, and at Ctrl-C."""

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cli.stores import v2_array, v3_metadata
from cli.tool import Tool

ERASED = b"\r\x1b[K"
LONG = [
    "copy test.zarr copy.zarr --chunks 100,100",
    "cat test.zarr --format raw",
    "plot test.zarr --output a.png",
]


@pytest.fixture
def field(store: Path) -> None:
    v2_array(store, np.ones((2000, 1500)), [500, 500])


@pytest.mark.parametrize("line", LONG)
@pytest.mark.usefixtures("field")
def test_a_terminal_shows_rate_and_time_left_and_keeps_nothing(zarrctl: Tool, line: str) -> None:
    if line.startswith("plot"):
        zarrctl.skip_without_cairo()
    with open(zarrctl.folder / "output", "wb") as file:
        status, shown = zarrctl.on_terminal(*line.split(), stream="stderr", other=file)
    assert status == 0
    frame = line.split()[0].encode() + rb" \[#*\.*\] (\d+)%  [\d.]+ \w*B/s  \d+ (?:s|min \d+ s) left\x1b\[K"
    assert re.fullmatch(rb"(\r%b)+\r\x1b\[K" % frame, shown), shown
    shares = [int(share) for share in re.findall(frame, shown)]
    assert shares == sorted(shares)
    assert shares[-1] <= 100


@pytest.mark.parametrize("line", LONG)
@pytest.mark.usefixtures("field")
def test_a_pipe_gets_no_bar(zarrctl: Tool, line: str) -> None:
    if line.startswith("plot"):
        zarrctl.skip_without_cairo()
    done = zarrctl.run(*line.split())
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.usefixtures("field")
def test_cat_shows_no_bar_unless_it_writes_a_file(zarrctl: Tool) -> None:
    assert zarrctl.on_terminal("cat", "test.zarr", "--format", "raw", stream="stderr") == (0, b"")


@pytest.mark.usefixtures("field")
def test_the_bar_never_wraps(zarrctl: Tool) -> None:
    status, shown = zarrctl.on_terminal(*LONG[0].split(), stream="stderr", columns=20)
    assert status == 0
    assert 0 < max(map(len, shown.replace(b"\x1b[K", b"").split(b"\r"))) < 20


def test_ctrl_c_clears_the_bar_and_ends_the_process_by_its_signal(zarrctl: Tool, store: Path) -> None:
    zarrctl.skip_without_cairo()
    # One shard, too large to finish.
    inner = {
        "chunk_shape": [1000, 1000],
        "codecs": [{"name": "bytes"}],
        "index_codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
    }
    v3_metadata(
        store,
        "uint8",
        [10**6] * 2,
        [10**6] * 2,
        codecs=[{"name": "sharding_indexed", "configuration": inner}],
    )
    (store / "c/0").mkdir(parents=True)
    (store / "c/0/0").write_bytes(b"\xff" * 16 * 10**6)
    screen, terminal = pty.openpty()
    command = [zarrctl.program, "plot", str(store), "--output", "a.png"]
    # A shell starts background jobs with SIGINT ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=zarrctl.folder, stderr=terminal) as process:
        signal.signal(signal.SIGINT, previous)
        shown = os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"zarrctl: " not in shown:
            shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert process.returncode == -signal.SIGINT
    assert ERASED + b"zarrctl: " in shown
    assert not (zarrctl.folder / "a.png").exists()
