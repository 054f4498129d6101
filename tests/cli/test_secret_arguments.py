"""No slip on the command line brings a secret into a message."""

from pathlib import Path

import numpy as np
import pytest
from cli.stores import v2_array
from cli.tool import Tool


@pytest.mark.parametrize(
    "line",
    [
        "--option bearer_token SEKRET",
        "--option bearer_token= SEKRET",
        "--option header=X-Key: SEKRET",
        "--option header=Authorization: Bearer SEKRET",
        "--option header=Authorization:Bearer SEKRET",
        "--option threads=2 bearer_token=SEKRET",
        "--bearer_token:SEKRET",
        "-HAuthorization:SEKRET",
        "bearer_token sekret",
        "--slice bearer_token=SEKRET",
        "secret_key=a//SEKRET",
        "header=X-Key:SEKRET",
        "proxy=http://me:SEKRET@127.0.0.1:1",
    ],
)
def test_arguments(zarrctl: Tool, store: Path, line: str) -> None:
    v2_array(store, np.arange(3))
    for words in (["cat", store, *line.split()], ["cat", store, line], [line]):
        result = zarrctl.run(*words)
        assert result.returncode != 0 and b"sekret" not in result.stderr.lower(), words


@pytest.mark.parametrize("url", ["https:/me:SEKRET@127.0.0.1/a", "127.0.0.1/a?code=SEKRET"])
def test_a_mistyped_url(zarrctl: Tool, store: Path, url: str) -> None:
    for words in (["info", url], ["copy", url, store], ["copy", url, "b.nc", store]):
        result = zarrctl.run(*words)
        assert result.returncode != 0 and b"SEKRET" not in result.stderr, words


def test_a_path_may_look_like_an_option(zarrctl: Tool, store: Path, tmp_path: Path) -> None:
    v2_array(store, np.arange(3))
    (tmp_path / "region=eu").mkdir()
    for path in "n_token=128/v.zarr", "region=eu/v.zarr", "./token=1/v.zarr":
        zarrctl.output("copy", store, path)
        zarrctl.output("info", path)
