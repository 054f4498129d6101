"""Ways to run zarrctl and look at what it did."""

import contextlib
import io
import json
import os
import pty
import re
import subprocess
import termios
import tty
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pytest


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

    def skip_without_cairo(self) -> None:
        if b"built without cairo" in self.run("plot", "absent.zarr", "--output", "-").stderr:
            pytest.skip("zarrctl was built without cairo")

    def strict_json(self, *arguments: object) -> Any:
        return json.loads(self.output(*arguments), parse_constant=_refuse_constant)

    def npy(self, *arguments: object) -> Any:
        return np.load(io.BytesIO(self.output(*arguments, "--format", "npy")), max_header_size=10**6)

    def commands(self) -> list[str]:
        return re.findall(r"^  zarrctl (\w+)", self.text("--help"), re.M)

    def options(self, command: str) -> list[str]:
        return re.findall(r"^  (--[\w-]+)", self.text(command, "--help"), re.M)

    def error(self, status: int, *arguments: object) -> str:
        """The message of a run that must end with `status` and print no result."""
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (status, b""), done.stderr
        return done.stderr.decode()

    def on_terminal(
        self,
        *arguments: object,
        stream: str = "stdout",
        columns: int = 80,
        other: int | IO[bytes] = subprocess.DEVNULL,
    ) -> tuple[int, bytes]:
        """The exit status, and what the tool wrote to a terminal on `stream`. `other` gets the rest."""
        screen, terminal = pty.openpty()
        tty.setraw(terminal)
        termios.tcsetwinsize(terminal, (30, columns))
        streams: dict[str, Any] = {"stdout": other, "stderr": other, stream: terminal}
        with subprocess.Popen([self.program, *map(str, arguments)], cwd=self.folder, **streams) as process:
            os.close(terminal)
            shown = b""
            with contextlib.suppress(OSError):  # Linux ends a closed terminal with EIO
                while more := os.read(screen, 4096):
                    shown += more
        os.close(screen)
        return process.returncode, shown
