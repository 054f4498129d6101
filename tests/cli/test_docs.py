"""The examples in docs/cli.md and in the help run as they are written."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cli.stores import put, v3_group, v3_metadata
from cli.tool import Tool

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def climate(tmp_path: Path) -> None:
    """Shaped like the store of the demo."""
    store = tmp_path / "climate.zarr"
    v3_group(store)
    v3_metadata(store / "lat", "float64", [180], [180], dimension_names=["lat"])
    put(store / "lat/c/0", np.arange(-89.5, 90, dtype="<f8").tobytes())
    names = ["time", "lat", "lon"]
    v3_metadata(store / "temperature", "float32", [365, 180, 360], [73, 45, 90], dimension_names=names)
    put(store / "temperature/c/1/0/0", bytes(73 * 45 * 90 * 4))


def shell(zarrctl: Tool, line: str) -> str:
    path = f"{Path(zarrctl.program).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        line, shell=True, cwd=zarrctl.folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, ""), line
    return done.stdout


def commands(zarrctl: Tool) -> list[str]:
    return re.findall(r"^  zarrctl (\w+)", zarrctl.text("--help"), re.M)


def test_the_page_examples_run_and_print_what_it_shows(zarrctl: Tool) -> None:
    examples = re.findall(r"^\$ (zarrctl .*)\n((?:[^$`\n].*\n)*)", PAGE, re.M)
    assert len(examples) >= 6
    for line, shown in examples:
        printed = shell(zarrctl, line)
        assert not shown or printed == shown, line


def test_the_help_examples_run(zarrctl: Tool) -> None:
    for command in commands(zarrctl):
        lines = zarrctl.text(command, "--help").split("Examples:\n")[1].splitlines()
        assert lines
        for line in lines:
            shell(zarrctl, line)


def test_the_page_names_every_command_and_option(zarrctl: Tool) -> None:
    assert commands(zarrctl)
    for command in commands(zarrctl):
        for name in [command, *re.findall(r"^  (--[\w-]+)", zarrctl.text(command, "--help"), re.M)]:
            assert f"`{name}" in PAGE
