"""While a step is open, no road leads into a committed step unless the store asks for it."""

import ctypes

import libzarr
import numpy as np
import pytest
from libzarr import Positions
from libzarr._library import lib

SCHEMA = {
    "dimensions": {"time": {"grows": True}, "x": 2},
    "coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}}},
    "variables": {
        "t": {"type": "float64", "dimensions": ["time", "x"], "chunks": [1, 2]},
        "name": {"type": "string", "dimensions": ["time"]},
        "area": {"type": "float64", "dimensions": ["x"]},
    },
    "groups": {"below": {"variables": {"u": {"type": "float64", "dimensions": ["x", "time"]}}}},
}
NEW = np.array([7.0, 8.0])


def write_box(store, out, step):
    array = out["t"]
    box = (ctypes.c_int64 * 4)(step, 0, 1, 2)
    lib.zarr_array_write_boxes(array._handle.pointer, 1, 1, box, (ctypes.c_void_p * 1)(NEW.ctypes.data))


ROADS = {
    "position": lambda store, out, step: out.write("t", NEW, time=Positions(step)),
    "label": lambda store, out, step: out.write("t", NEW, time=float(step)),
    "date": lambda store, out, step: out.write("t", NEW, time=f"2000-01-0{step + 1}"),
    "strings": lambda store, out, step: out.write("name", ["a"], time=Positions(step)),
    "subgroup": lambda store, out, step: out.write("below/u", NEW, time=Positions(step)),
    "array": lambda store, out, step: out["t"].__setitem__(step, NEW),
    "list": lambda store, out, step: out["t"].__setitem__([2, step] if step < 2 else [2], NEW),
    "points": lambda store, out, step: out["t"].__setitem__(([2, step], [0, 1]), NEW),
    "backwards": lambda store, out, step: out["t"].__setitem__(slice(2, step - 1, -1), NEW),
    "array_strings": lambda store, out, step: out["name"].__setitem__(step, "a"),
    "chunk": lambda store, out, step: out["t"].grid.write((step, 0), NEW[None]),
    "encoded": lambda store, out, step: out["t"].grid.write_encoded(
        (step, 0), out["t"].grid.read_encoded((0, 0))
    ),
    "boxes": write_box,
}


def with_open_step(store):
    out = store.create_dataset("", SCHEMA)
    for step in range(2):
        out.begin_step(float(step))
        out.write("t", [step, step])
        out.commit()
    out.begin_step(2.0)
    return out


def contents(out):
    return repr([out.read(name).tolist() for name in ("t", "name", "below/u")])


@pytest.mark.parametrize("road", ROADS)
def test_a_committed_step_is_refused_until_the_commit(store, road):
    out = with_open_step(store)
    before = contents(out)
    with pytest.raises(libzarr.ZarrError, match=r"committed step 1 .* step 2 is open.*rewrite_steps=true"):
        ROADS[road](store, out, 1)
    assert contents(out) == before
    ROADS[road](store, out, 2)
    out.commit()
    before = contents(out)
    ROADS[road](store, out, 1)
    assert contents(out) != before


@pytest.mark.parametrize("road", ROADS)
def test_the_option_allows_it(road):
    with libzarr.open("memory://", "w", rewrite_steps=True) as store, with_open_step(store) as out:
        ROADS[road](store, out, 2)
        before = contents(out)
        ROADS[road](store, out, 1)
        assert contents(out) != before
        out.commit()


def test_other_handles_are_refused_until_the_steps_are_dropped(store):
    out = with_open_step(store)
    with pytest.raises(libzarr.ZarrError, match="committed step 0"):
        store["t"][...] = 5
    with pytest.raises(libzarr.ZarrError, match="committed step 0"):
        store.dataset().write("t", NEW, time=Positions(0))
    out.write("area", NEW)
    out["t"][0:0] = 5
    out.truncate(2)
    store["t"][...] = 5
    assert (out.read("t") == 5).all()
