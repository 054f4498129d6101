"""Random sequences of nc_* calls, wrong ones too, get the same answers from a store as from a netCDF file.

ZARR_TEST_SEEDS is the number of sequences for each kind of file and each installation of netCDF.
"""

import json
import os
import sys
from pathlib import Path

import pytest
from dropin.calls import MODES
from dropin.datasets import assert_same_groups, groups_of

SEEDS = int(os.environ.get("ZARR_TEST_SEEDS", "6"))


def outcomes_of(netcdf, kind, seeds):
    library = Path(netcdf.config("--libdir")) / "libnetcdf.so"
    command = [sys.executable, "-m", "dropin.differential", library, netcdf.folder, kind, *seeds]
    lines = netcdf.output(*command, PYTHONPATH=Path(__file__).parents[1])
    return [json.loads(line) for line in lines.splitlines() if line.startswith("{")]


def report(netcdf, kind, outcome):
    trace = "\n".join(outcome["trace"])
    return (
        f"{kind}, seed {outcome['seed']}, {netcdf.config('--version')}: {outcome.get('details', '')}\n"
        f"To replay these calls, see tests/dropin/differential.py:\n{trace}"
    )


@pytest.mark.parametrize("kind", MODES)
def test_a_store_answers_as_a_file_does(each_netcdf, zarrctl, tmp_path, kind):
    # The whole data model is in netCDF-4 alone, and the classic formats differ little.
    count = {"netcdf4": 3 * SEEDS, "offset64": SEEDS // 3, "cdf5": SEEDS // 2}.get(kind, SEEDS)
    first = 0 if each_netcdf.prefix == Path("/usr") else 10**6
    outcomes = outcomes_of(each_netcdf, kind, range(first, first + count))
    assert len(outcomes) == count
    for outcome in outcomes:
        if "failure" in outcome:
            pytest.fail(report(each_netcdf, kind, outcome), pytrace=False)

    finished = [outcome for outcome in outcomes if "spoilt" not in outcome]
    assert len(finished) >= 0.75 * count, [outcome.get("spoilt") for outcome in outcomes]
    opened = 0
    for outcome in finished:
        file, store = (tmp_path / f"{outcome['seed']}{suffix}" for suffix in (".nc", ".zarr"))
        try:
            zarrctl.output("verify", store)
            opened += is_seen_alike(file, store)
        except Exception as error:
            raise AssertionError(report(each_netcdf, kind, outcome)) from error
    assert opened >= len(finished) // 2
    print(f"{len(finished)} of {count} whole, {sum(one['calls'] for one in outcomes)} calls, {opened} seen")


# Sequences that a wider search has found.
TRACES = {
    "namesake": [
        ("def_dim", 0, "x", 3),
        ("def_grp", 0, "g"),
        ("def_dim", 1, "x", 2),
        ("def_var", 1, "x", 5, 1, [0]),
        ("def_var", 1, "tas", 6, 1, [1]),
    ],
}


@pytest.mark.parametrize("name", TRACES)
def test_a_known_sequence(netcdf, tmp_path, name):
    (tmp_path / name).write_text("\n".join(map(ascii, TRACES[name])))
    (outcome,) = outcomes_of(netcdf, "netcdf4", [name])
    assert outcome.keys() == {"seed", "calls", "trace"}, report(netcdf, "netcdf4", outcome)


def is_seen_alike(file, store):
    """False if xarray cannot open the file."""
    try:
        expected = groups_of(file)
    except Exception:
        return False
    assert_same_groups(groups_of(store), expected)
    return True
