"""Finds and runs the commands that the manual's pages show."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
from cli.stores import put, v3_group, v3_metadata
from cli.tool import Tool
from environment import plain_environment

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {
    name: (DOCS / name).read_text(encoding="utf-8")
    for name in ["cli.md", "copy.md", "netcdf.md", "inspect.md", "edit.md", "statistics.md"]
    if (DOCS / name).exists()
}
RECIPES = PAGES["cli.md"].split("\n## Recipes\n")[1].split("\n## ")[0]


def write_climate(folder: Path) -> None:
    """Shaped like the store of the demo."""
    store = folder / "climate.zarr"
    v3_group(store)
    for name, labels, units in [
        ("time", np.arange(0.5, 365), "days since 2021-01-01"),
        ("lat", np.arange(-89.5, 90), "degrees_north"),
        ("lon", np.arange(0.5, 360), "degrees_east"),
    ]:
        shape = labels.shape
        v3_metadata(
            store / name, "float64", shape, shape, dimension_names=[name], attributes={"units": units}
        )
        put(store / name / "c/0", labels.astype("<f8").tobytes())
    for name, attributes in [
        ("temperature", {"units": "K", "standard_name": "air_temperature"}),
        ("precipitation", {"units": "mm day-1", "standard_name": "lwe_precipitation_rate"}),
    ]:
        about = {"dimension_names": ["time", "lat", "lon"], "attributes": attributes}
        v3_metadata(store / name, "float32", [365, 180, 360], [1, 180, 360], **about)
        for day in [0, 1, *range(30, 365, 30)]:
            put(store / name / f"c/{day}/0/0", np.linspace(250, 300, 180 * 360, dtype="<f4").tobytes())


def shell(zarrctl: Tool, line: str, environment: dict[str, str] | None = None) -> str:
    """What the line prints. It exits with 0, unless a comment says otherwise."""
    if ".png" in line:
        zarrctl.skip_without_cairo()
    path = f"{Path(zarrctl.program).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", line],
        cwd=zarrctl.folder,
        env=(environment or plain_environment()) | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=120,
    )
    status = re.search(r"# exits with (\d)$", line)
    assert done.returncode == (int(status[1]) if status else 0), f"{line}\n{done.stderr}"
    return done.stdout + done.stderr


def examples(page: str) -> list[tuple[str, str]]:
    """Each command of the page's console blocks, with the lines below it."""
    blocks = re.findall(r"^```console\n(.*?)^```", page, re.M | re.S)
    return [
        found
        for block in blocks
        for found in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
    ]


def run_examples(zarrctl: Tool, text: str, environment: dict[str, str] | None = None) -> None:
    assert examples(text)
    for line, shown in examples(text):
        if "s3://" in line:
            continue  # tests/remote/test_recipes.py has a server for it
        printed = shell(zarrctl, line, environment)
        pattern = ".*".join(map(re.escape, shown.replace("\n...\n", "\n...").split("...")))
        pattern = re.sub(r"(\\ )+", " +", pattern)  # columns are as wide as what was measured
        assert not shown or re.fullmatch(pattern, printed, re.S), f"{line}\n{printed}"
