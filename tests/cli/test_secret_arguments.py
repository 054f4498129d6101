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
