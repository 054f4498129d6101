"""A model with streams that is killed again and again ends with the bits of one that never was."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from environment import IS_SANITIZED, plain_environment
from interop.strict_xarray import load_tree

if "ZARR_MPIEXEC" not in os.environ:
    pytest.skip("set ZARR_MPIEXEC and ZARR_BUILD, as ctest does", allow_module_level=True)
BUILD = Path(os.environ["ZARR_BUILD"])
KILLS = 10 if IS_SANITIZED else 100


def run(store, ranks=0, victim=0, kill_at=None):
    """Serial for 0 ranks. The victim is killed at that change of a file. Returns whether the run ended."""
    program = [BUILD / "bin/statistics_model", store, "mpi" if ranks else "serial"]
    preloaded = [f"LD_PRELOAD={BUILD}/lib/libmpi_kill_at_change.so", "ASAN_OPTIONS=verify_asan_link_order=0"]
    killer = [] if kill_at is None else [f"KILL_AT_CHANGE={kill_at}", *preloaded]
    command = [os.environ["ZARR_MPIEXEC"]] if ranks else ["env", *killer, *program]
    for rank in range(ranks):
        command += [*[":"][:rank], "-n", 1, "env", *(killer if rank == victim else []), *program]
    done = subprocess.run(
        list(map(str, command)), env=plain_environment(), capture_output=True, text=True, timeout=300
    )
    assert str(store) not in done.stderr
    assert done.returncode == 0 or kill_at is not None, done.stderr
    return done.returncode == 0


def bits(store):
    tree = load_tree(store, decode_times=False)
    return {
        (node.path, name): variable.values.tobytes()
        for node in tree.subtree
        for name, variable in node.variables.items()
    }


@pytest.mark.parametrize("choices_of_ranks", [[0], [1, 2, 2, 3]], ids=["serial", "mpi"])
def test_a_hundred_kills_change_no_bit(tmp_path, choices_of_ranks):
    run(tmp_path / "unbroken")
    wanted = bits(tmp_path / "unbroken")
    assert len(wanted["/mon", "mean"]) == 2 * 7 * 5 * 8
    chance = random.Random(len(choices_of_ranks))
    kills = runs = 0
    while kills < KILLS:
        runs += 1
        store = tmp_path / f"run{runs}"
        for _ in range(5):
            ranks = chance.choice(choices_of_ranks)
            victim = chance.randrange(max(ranks, 1))
            # The first rank makes most of the changes.
            if run(store, ranks, victim, chance.randrange(40 if victim else 300)):
                break
            kills += 1
        else:
            run(store, chance.choice(choices_of_ranks))
        assert bits(store) == wanted
