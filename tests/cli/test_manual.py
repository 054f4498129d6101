"""The man page, as groff renders it, and the completion, as an interactive bash runs it."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cli.stores import v2_array, v2_group
from cli.tool import Tool

ODD_NAMES = ["a b", "b$(touch hacked)", "c'\"`touch hacked`", "d*", "e:f=g", "é;"]


def test_the_man_page_renders_without_warnings_and_has_all_of_the_help(zarrctl: Tool) -> None:
    if shutil.which("groff") is None:
        pytest.skip("groff is not installed")
    command = ["groff", "-man", "-Tutf8", "-ww", "-P-cbou"]
    done = subprocess.run(command, input=zarrctl.output("--man-page"), capture_output=True, check=True)
    assert done.stderr == b""
    page = " ".join(done.stdout.decode().split())
    for name in zarrctl.commands():
        usage, *lines = zarrctl.text(name, "--help").splitlines()
        assert usage.removeprefix("Usage: ").removesuffix(" [options]") in page
        for line in lines:
            assert line == "Options:" or " ".join(line.split()) in page


@pytest.fixture
def folder(zarrctl: Tool, tmp_path: Path) -> Path:
    for store in ["run.zarr", "my run.zarr"]:
        v2_group(tmp_path / store)
        v2_group(tmp_path / store / "ocean")
        for name in ["temperature", "wind", "ocean/salt", *ODD_NAMES]:
            v2_array(tmp_path / store / name, np.arange(2))
    (tmp_path / "picture.png").touch()
    (tmp_path / ".completion").write_bytes(zarrctl.output("--bash-completion"))
    return tmp_path


def after_tab(zarrctl: Tool, typed: str) -> list[str]:
    """The arguments that zarrctl gets when someone types that, Tab and Enter."""
    start = zarrctl.folder / ".start"
    start.write_text("source .completion; show() { printf '%s\\0' \"$@\" > .words; exit; }")
    environment = os.environ | {
        "PATH": f"{Path(zarrctl.program).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(zarrctl.folder),
        "INPUTRC": os.devnull,
        "LC_ALL": "C.UTF-8",
    }
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"zarrctl {typed}\t\x01show \n".encode())  # Ctrl-A goes to the start of the line
    command = ["bash", "--rcfile", str(start), "-i"]
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    subprocess.run(
        command, cwd=zarrctl.folder, env=environment, start_new_session=True, timeout=60, **streams
    )
    os.close(terminal)
    os.close(keyboard)
    return (zarrctl.folder / ".words").read_text(encoding="utf-8").split("\0")[1:-1]


@pytest.mark.parametrize(
    ("typed", "last"),
    [
        ("pl", "plot"),
        ("help cons", "consolidate"),
        ("--v", "--version"),
        ("cat run.zarr --sl", "--slice"),
        ("copy a b --max", "--max-memory"),
        ("cat run.zarr --format j", "json"),
        ("cat run.zarr --format=n", "--format=npy"),
        ("copy a b --if-exists re", "replace"),
        ("cat ru", "run.zarr/"),
        ("copy run.zarr my", "my run.zarr/"),
        ("plot run.zarr --output pi", "picture.png"),
        ("plot run.zarr --output=pi", "--output=picture.png"),
        ("copy a b --temporary pi", "pi"),
        ("run --codec zstd printen", "printenv"),
        ("run cat --codec pi", "picture.png"),
        ("cat run.zarr te", "temperature"),
        ("cat run.zarr ocean/", "ocean/salt"),
        ("copy a b c ru", "run.zarr/"),
        ("cat --slice 0:1 --option threads=1 run.zarr/ w", "wind"),
        ("cat my\\ run.zarr w", "wind"),
        ("cat 'my run.zarr' w", "wind"),
        ("cat ~/run.zarr w", "wind"),
        ("copy run.zarr b --variables wind,te", "wind,temperature"),
        ("cat run.zarr --slice te", "te"),
        ("cat nowhere.zarr te", "te"),
        ("cat run.zarr e:", "e:f=g"),
        ("cat run.zarr a\\ ", "a b"),
        ("cat run.zarr 'c", ODD_NAMES[2]),
        ('cat run.zarr "a', "a b"),
        ("cat '$(touch hacked)' te", "te"),
        *[(f"cat run.zarr {name[0]}", name) for name in ODD_NAMES],
    ],
)
def test_completion(zarrctl: Tool, folder: Path, typed: str, last: str) -> None:
    assert after_tab(zarrctl, typed)[-1] == last
    assert not (folder / "hacked").exists()


def test_completion_knows_every_option(zarrctl: Tool, folder: Path) -> None:
    for command in zarrctl.commands():
        line = f"zarrctl {command} --"
        script = f"""source .completion; COMP_WORDS=({line}) COMP_CWORD=2 COMP_LINE='{line}'
                     COMP_POINT={len(line)}
                     _zarrctl zarrctl -- {command}; echo "${{COMPREPLY[@]}}" """
        offered = subprocess.check_output(["bash", "-uc", script], cwd=folder, text=True).split()
        assert sorted(offered) == sorted(zarrctl.options(command))
