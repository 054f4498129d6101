"""An edit in a bucket that is cut short is finished by the same command."""
# ruff: noqa: F811

import libzarr
import pytest
from cli.conftest import zarrctl  # noqa: F401
from remote.stage import Response

SCHEMA = {
    "dimensions": {"time": {"grows": True}, "x": 2},
    "coordinates": {"x": {"type": "int32", "values": [4, 5], "attributes": {"ancillary_variables": "v"}}},
    "variables": {
        "v": {"type": "int32", "dimensions": ["x"], "attributes": {"cell_methods": "x: mean"}},
        "w": {"type": "int32", "dimensions": ["time"]},
    },
}


def run(zarrctl, place, command, *words):
    options = [f"--option={key}={value}" for key, value in place.options.items()]
    return zarrctl.run(command, place.url, *words, *options)


def contents(place):
    with place.open() as store:
        arrays = {name: store[name] for name in store if name != "w"}
        return {name: (a.dimension_names, dict(a.attrs), a[...].tolist()) for name, a in arrays.items()}


@pytest.mark.parametrize(("edit", "stride"), [("move x y", 7), ("attrs v --set=scale_factor=2", 2)])
def test_a_second_try_finishes(zarrctl, gs, stage, edit, stride):
    allowed = 0

    def answer(request):
        nonlocal allowed
        allowed -= request.method not in ("GET", "HEAD")
        return Response(403) if allowed < 0 else gs.forward(request)

    failing = gs.behind(stage(answer))
    results = []
    for writes in range(0, 100, stride):
        with gs.open("w") as store:
            store.create_dataset("", SCHEMA).close()
        allowed = writes
        is_whole = run(zarrctl, failing, *edit.split()).returncode == 0
        if not is_whole:
            contents(gs)
            again = run(zarrctl, gs, *edit.split())
            assert again.returncode == 0, (writes, again.stderr)
        results.append(contents(gs))
        assert [row for row in libzarr.verify(gs.open()) if row["kind"] != "checked"] == [], writes
        if is_whole:
            break
    assert is_whole
    assert len(results) > 1
    assert all(result == results[-1] for result in results)


def test_a_run_is_not_harmed(zarrctl, gs):
    with gs.open("w") as store, store.create_dataset("", SCHEMA) as dataset:
        dataset.begin_step()
        dataset.commit()
        assert b"a job appends here" in run(zarrctl, gs, "move", "x", "y").stderr
    assert run(zarrctl, gs, "move", "x", "y").returncode == 0
