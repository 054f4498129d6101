"""The examples in the manual and in the help run as they are written."""

from pathlib import Path

import pytest
from cli.pages import PAGES, RECIPES, run_examples, shell, write_climate
from cli.tool import Tool


@pytest.fixture(autouse=True)
def climate(tmp_path: Path) -> None:
    write_climate(tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_a_page_run_and_print_what_it_shows(
    zarrctl: Tool, page: str, request: pytest.FixtureRequest
) -> None:
    if page == "netcdf.md":
        request.getfixturevalue("with_netcdf")
    run_examples(zarrctl, PAGES[page].replace(RECIPES, ""))


@pytest.mark.usefixtures("with_netcdf")
def test_the_recipes_do_their_jobs(zarrctl: Tool) -> None:
    netcdf4 = pytest.importorskip("netCDF4", reason="netCDF4-python is not installed")
    with netcdf4.Dataset(zarrctl.folder / "stations.nc", "w") as file:
        file.createDimension("station", 2)
        names = file.createVariable("station", str, ["station"])
        names[0], names[1] = "Lima", "Oslo"
        file.createVariable("rain", "i4", ["station"])[:] = [1, 2]
    run_examples(zarrctl, RECIPES)
    assert zarrctl.text("diff", "run_*.nc", "archive.zarr") == ""
    assert zarrctl.strict_json("cat", "oslo.zarr", "rain", "--format=json") == [2]
    with netcdf4.Dataset(zarrctl.folder / "europe.nc") as file:
        assert file["temperature"].shape == (28, 35, 50)


def test_the_help_examples_run(zarrctl: Tool) -> None:
    for command in zarrctl.commands():
        if command == "run":  # whose examples need other programs, and run in tests/dropin
            continue
        lines = zarrctl.text(command, "--help").split("Examples:\n")[1].splitlines()
        assert lines
        for line in lines:
            for name in ["series.zarr", "copy.zarr"]:
                if command != "copy" and name in line and not (zarrctl.folder / name).exists():
                    zarrctl.output("copy", "climate.zarr", name)
            shell(zarrctl, line)


def test_the_pages_name_every_command_and_option(zarrctl: Tool) -> None:
    everything = "".join(PAGES.values())
    for command in zarrctl.commands():
        assert f"`{command}`" in PAGES["cli.md"]
        assert [name for name in zarrctl.options(command) if f"`{name}" not in everything] == []
