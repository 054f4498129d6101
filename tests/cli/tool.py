"""Ways to run zarrctl and look at what it did."""

import contextlib
import io
import json
import os
import pty
import subprocess
import tty
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


@dataclass
class Tool:
    program: str
    folder: Path

    def run(
        self, *arguments: object, stdout: int | IO[bytes] = subprocess.PIPE
    ) -> subprocess.CompletedProcess[bytes]:
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, stdout=stdout, stderr=subprocess.PIPE, timeout=120)

    def output(self, *arguments: object) -> bytes:
        done = self.run(*arguments)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    def text(self, *arguments: object) -> str:
        return self.output(*arguments).decode()

    def strict_json(self, *arguments: object) -> Any:
        return json.loads(self.output(*arguments), parse_constant=_refuse_constant)

    def npy(self, *arguments: object) -> Any:
        return np.load(io.BytesIO(self.output(*arguments, "--format", "npy")), max_header_size=10**6)

    def error(self, status: int, *arguments: object) -> str:
        """The message of a run that must end with `status` and print no result."""
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (status, b""), done.stderr
        return done.stderr.decode()

    def on_terminal(self, *arguments: object) -> tuple[int, bytes]:
        """The exit status, and the little that the tool wrote to a terminal."""
        screen, terminal = pty.openpty()
        tty.setraw(terminal)
        status = self.run(*arguments, stdout=terminal).returncode
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # Linux ends a closed terminal with EIO
            while more := os.read(screen, 4096):
                shown += more
        os.close(screen)
        return status, shown
