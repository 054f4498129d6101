"""Runs the checks of rules.py."""

import sys
from pathlib import Path

import pytest


def check(netcdf, name):
    library = Path(netcdf.config("--libdir")) / "libnetcdf.so"
    netcdf.output(sys.executable, "-m", "dropin.rules", library, name, PYTHONPATH=Path(__file__).parents[1])


@pytest.mark.parametrize(
    "name", ["conversions", "quantization", "default_chunks", "zstandard", "enumerations_are_copied"]
)
def test_with_each_release_of_netcdf(each_netcdf, name):
    check(each_netcdf, name)


@pytest.mark.parametrize(
    "name",
    [
        "conversion_in_pieces",
        "limitations",
        "diskless",
        "sharing",
        "use_after_exit",
        "exit_of_a_child",
    ],
)
def test_with_the_systems_netcdf(netcdf, name):
    check(netcdf, name)
