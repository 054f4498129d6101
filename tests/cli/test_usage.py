"""Help, wrong usage, exit statuses and failing output."""

import re
from pathlib import Path

import numpy as np
import pytest
from cli.stores import put, v2_array, v2_group
from cli.tool import Tool

COMMANDS = [
    "info",
    "tree",
    "cat",
    "attrs",
    "chunk",
    "consolidate",
    "copy",
    "verify",
    "diff",
    "stats",
    "tune",
    "plot",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_examples(zarrctl: Tool, command: str) -> None:
    assert f"\n  zarrctl {command} " in zarrctl.text("--help")
    text = zarrctl.text(command, "--help")
    assert f"Examples:\n  zarrctl {command} " in text
    assert "--option KEY=VALUE" in text
    assert text == zarrctl.text("help", command) == zarrctl.text(command, "-h")


def test_version(zarrctl: Tool) -> None:
    assert re.fullmatch(
        r"zarrctl \d+\.\d+\.\d+\nstores: .*file.*\ncodecs: blosc .*\n", zarrctl.text("--version")
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "--help"),
        ("inof s", 'did you mean "info"?'),
        ("cta s", 'did you mean "cat"?'),
        ("frobnicate s", "choose from info, tree"),
        ("--verison", 'did you mean "--version"?'),
        ("cat", "needs STORE [NODE]"),
        ("cat s a b", 'unexpected "b"'),
        ("cat s --fromat=json", 'unknown option "--fromat"; did you mean "--format"?'),
        ("cat s --form json", 'unknown option "--form"'),
        ("cat s -x", 'unknown option "-x"'),
        ("cat s --format jsno", 'did you mean "json"?'),
        ("cat s --slice", "--slice needs a value"),
        ("info s --json=1", "--json takes no value"),
        ("info s --option threads", "KEY=VALUE"),
        ("info s --option thread=2", 'did you mean "threads"?'),
        ("info s --option threads=many", "many"),
        ("chunk s", "needs --key"),
        ("plot s --output map.pdf", "should end in .png"),
        ("plot s --output map.png --size 10x10", "from 320x200"),
        ("plot s --size 80x", "WIDTHxHEIGHT"),
        ("plot s --range 5", "LOW:HIGH"),
        ("plot s --range 0:nan", "LOW:HIGH"),
        ("plot s --range 2:1", "less than"),
        ("plot s --colors divergin", 'did you mean "diverging"?'),
        ("chunk s --key 0 --encoded --format json", "--encoded"),
    ],
)
def test_wrong_usage_is_status_2_before_any_store_is_opened(zarrctl: Tool, line: str, message: str) -> None:
    assert message in zarrctl.error(2, *line.split())


@pytest.mark.parametrize("command", ["info", "tree", "cat", "attrs", "consolidate", "plot"])
def test_a_missing_store_is_status_1_and_is_not_created(zarrctl: Tool, store: Path, command: str) -> None:
    assert store.name in zarrctl.error(1, command, store)
    assert not store.exists()


@pytest.mark.parametrize("command", ["info", "tree", "cat", "attrs", "plot"])
def test_a_misspelt_node_gets_the_nearest_name(zarrctl: Tool, store: Path, command: str) -> None:
    v2_group(store)
    v2_array(store / "temperature", np.arange(3))
    assert 'did you mean "temperature"' in zarrctl.error(1, command, store, "temprature")


def test_cat_of_a_group_names_its_members(zarrctl: Tool, store: Path) -> None:
    v2_group(store)
    v2_array(store / "wind", np.arange(3))
    assert "wind" in zarrctl.error(1, "cat", store)


def test_options_may_come_first_and_two_dashes_end_them(zarrctl: Tool, store: Path) -> None:
    v2_group(store)
    v2_array(store / "-x", np.arange(3))
    assert zarrctl.strict_json("cat", "--format=json", store, "--", "-x") == [0, 1, 2]


def test_store_options_reach_the_library(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.arange(1, 5), [2])
    (store / "1").unlink()
    assert zarrctl.text("cat", store, "--option", "threads=1") == "[1 2 0 0]\n"
    assert zarrctl.error(1, "cat", store, "--option", "missing_chunks=error", "--option", "threads=1")


def test_an_option_can_be_for_one_of_two_stores(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.arange(1, 5), [2])
    (store / "1").unlink()
    strict = "missing_chunks=error"
    assert "missing_chunks" in zarrctl.error(1, "copy", store, "b", "--source-option", strict)
    zarrctl.text("copy", store, "b", "--target-option", strict)
    v2_array(store.parent / "whole", np.array([1, 2, 0, 0]), [4])
    zarrctl.text("diff", "whole", "b", "--source-option", strict)
    assert "missing_chunks" in zarrctl.error(1, "diff", "whole", "b", "--target-option", strict)


@pytest.mark.parametrize("form", ["text", "json", "csv", "npy", "raw"])
def test_a_damaged_chunk_is_status_1_with_no_result(zarrctl: Tool, store: Path, form: str) -> None:
    v2_array(store, np.arange(6).reshape(3, 2), [1, 2])
    put(store / "1.0", b"short")
    assert "1.0" in zarrctl.error(1, "cat", store, "--format", form)


@pytest.mark.parametrize(
    "line",
    [
        "cat",
        "cat --format raw",
        "cat --format json",
        "info",
        "tree",
        "attrs",
        "cat --help",
        "plot",
        "plot --output -",
    ],
)
def test_a_full_disk_is_status_1(zarrctl: Tool, store: Path, line: str) -> None:
    if line == "plot --output -":
        zarrctl.skip_without_cairo()
    v2_array(store, np.arange(50_000))
    with open("/dev/full", "wb") as full:
        done = zarrctl.run(*line.split(), store, stdout=full)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        "cat --format raw",
        "cat --format npy",
        "chunk --key 0 --format raw",
        "chunk --key 0 --encoded",
        "plot --output -",
    ],
)
def test_binary_output_is_refused_on_a_terminal(zarrctl: Tool, store: Path, line: str) -> None:
    v2_array(store, np.arange(3))
    assert zarrctl.on_terminal(*line.split(), store) == (2, b"")


@pytest.mark.parametrize(
    "line", ["URL", "info a b URL", "info s --option secret_access_key:SECRET", "info s --options=URL"]
)
def test_wrong_usage_shows_no_secret(zarrctl: Tool, line: str) -> None:
    result = zarrctl.run(*line.replace("URL", "http://me:SECRET@127.0.0.1:1/a?token=SECRET").split())
    assert result.returncode == 2
    assert b"SECRET" not in result.stderr
