"""Users' text stays text, on a terminal, in JSON and in a spreadsheet."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from cli.stores import put, v2_array, v2_group, v3_strings
from cli.tool import Tool

NASTY = 'a\x1b[2J\x07\x7f\x9b31m\u202e"z'
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture
def nasty(store: Path) -> Path:
    v2_group(store)
    v2_array(store / NASTY, np.array([(NASTY, NASTY.encode())], [(NASTY, "U20"), ("b", "S20")]))
    put(store / NASTY / ".zattrs", {NASTY: NASTY, "_ARRAY_DIMENSIONS": [NASTY]})
    put(store / f"broken{NASTY}" / ".zarray", NASTY.encode())
    return store


@pytest.mark.parametrize(
    "line",
    [
        *[["tree"], ["tree", "--paths"], ["info"], ["info", "--json"], ["cat"], ["cat", NASTY + "x"]],
        *[["info", NASTY], ["info", NASTY, "--json"], ["attrs", NASTY], ["cat", NASTY]],
        *[["cat", NASTY, "--format", form] for form in ["json", "csv", NASTY]],
        *[["cat", NASTY, "--slice", "5"], ["chunk", NASTY, "--key", NASTY]],
    ],
    ids=lambda line: " ".join(line).replace(NASTY, "NASTY"),
)
def test_no_control_character_is_printed(zarrctl: Tool, nasty: Path, line: list[str]) -> None:
    done = zarrctl.run(line[0], nasty, *line[1:])
    shown = (done.stdout + done.stderr).decode()
    assert "[2J" in shown
    assert not CONTROLS.search(shown)


def test_json_keeps_the_exact_text(zarrctl: Tool, nasty: Path) -> None:
    assert zarrctl.strict_json("cat", nasty, NASTY, "--format", "json")[0][NASTY] == NASTY
    assert zarrctl.strict_json("attrs", nasty, NASTY)[NASTY] == NASTY
    assert zarrctl.strict_json("info", nasty, NASTY, "--json")["dimension_names"] == [NASTY]
    assert NASTY in json.loads(zarrctl.run("info", nasty, "--json").stdout)["members"]


def test_a_name_cannot_forge_a_line_of_paths(zarrctl: Tool, store: Path) -> None:
    v2_group(store)
    v2_group(store / "a\nb")
    assert zarrctl.text("tree", store, "--paths") == "a\\nb\n"


def test_bytes_that_are_not_utf8_are_spelt_out(zarrctl: Tool) -> None:
    assert r"\x9b\xc0\x80" in zarrctl.error(2, "\udc9b\udcc0\udc80")


def test_csv_defuses_formulas_in_cells_and_headers(zarrctl: Tool, store: Path) -> None:
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
    rows = [(text, b"=2", -1) for text in [*formulas, "a=1"]]
    v2_array(store, np.array(rows, [("=name", "U9"), ("b", "S2"), ("n", "i1")]))
    assert list(csv.reader(zarrctl.text("cat", store, "--format", "csv").splitlines())) == [
        ["'=name", "b", "n"],
        *[["'" + text, "'=2", "-1"] for text in formulas],
        ["a=1", "'=2", "-1"],
    ]


def test_csv_spells_out_line_breaks_on_a_terminal(zarrctl: Tool, store: Path) -> None:
    v3_strings(store, ["a\rb"])
    assert zarrctl.on_terminal("cat", store, "--format", "csv") == (0, b'"a\\rb"\n')
