"""Fortran starts a store, four languages each check it and append a step, and xarray reads the result."""

import os
import subprocess

import numpy as np
import pytest
from bindings.headers import ROOT
from interop.strict_xarray import cftime, load

from bindings import programs

RELAY = ROOT / "tests/bindings/relay"


def test_each_language_goes_on_where_the_last_stopped(tmp_path, prefix, environment):
    if not (os.environ.get("ZARR_JULIA") and os.environ.get("ZARR_CARGO")):
        pytest.skip("set ZARR_JULIA and ZARR_CARGO, as ./dev test does")
    environment = environment | programs.variables(prefix, tmp_path)
    store = tmp_path / "relay.zarr"

    def run(command, *arguments):
        return subprocess.run([*command, store, *arguments], cwd=tmp_path, env=environment).returncode

    assert run(programs.build(RELAY / "start.f90", tmp_path, environment, optimise=False)) == 0
    for steps, suffix in enumerate(["jl", "rs", "cpp", "py"], start=2):
        command = programs.build(RELAY / f"append.{suffix}", tmp_path, environment, optimise=False)
        assert run(command, str(steps)) == 0
        assert run(command, str(steps)) != 0, "it does not check what it finds"

    result = load(store)
    step, j, i = np.ogrid[:6, :3, :4]
    assert (result.temperature.dims, result.temperature.dtype) == (("time", "lat", "lon"), np.float32)
    np.testing.assert_array_equal(result.temperature, 100 * step + 10 * j + i)
    assert list(result.time.values) == [cftime.DatetimeNoLeap(2000, 1, day, 12) for day in range(1, 7)]
    assert result.attrs == {"relay": ["Fortran", "Julia", "Rust", "C++", "Python"]}
