"""Growing shows the fill value, whatever lies past the old edge."""

import itertools
import json

import libzarr
import numpy as np
import pytest

zarr = pytest.importorskip("zarr")

LAYOUTS = {
    "format 2": {"zarr_format": 2, "chunks": (4, 3, 2)},
    "format 3": {"chunks": (4, 3, 2)},
    "shards": {"chunks": (2, 3, 1), "shards": (4, 6, 2)},
    "many chunks": {"chunks": (1, 1, 2)},
}


def filled(path, layout):
    values = np.arange(1, 11 * 8 * 3 + 1, dtype="i4").reshape(11, 8, 3)
    return zarr.create_array(path, data=values, fill_value=-1, **LAYOUTS[layout]), values


def forget_the_end(array, path, shape):
    """As an append that was killed before it stored the shape."""
    file = path / ("zarr.json" if array.metadata.zarr_format == 3 else ".zarray")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"shape": shape}))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("cut", [forget_the_end, lambda array, path, shape: array.resize(shape)])
@pytest.mark.parametrize(
    "shapes",
    [
        [(5, 8, 3), (6, 8, 3), (9, 8, 3), (12, 8, 3)],
        [(11, 2, 3), (11, 9, 3)],
        [(3, 4, 1), (12, 9, 4)],
        [(5, 4, 3), (2, 8, 3), (11, 8, 3)],
        [(0, 8, 3), (11, 8, 3)],
    ],
)
def test_what_lay_past_the_edge_does_not_show(tmp_path, layout, cut, shapes):
    array, values = filled(tmp_path, layout)
    cut(array, tmp_path, shapes[0])
    for before, shape in itertools.pairwise(shapes):
        kept = tuple(slice(min(lengths)) for lengths in zip(before, shape, strict=True))
        old, values = values, np.full(shape, -1)
        values[kept] = old[kept]
        with libzarr.open(tmp_path, "r+") as store:
            store.array().resize(shape)
        np.testing.assert_array_equal(zarr.open_array(tmp_path, mode="r")[...], values)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_clean_chunks_are_not_rewritten(tmp_path, layout):
    filled(tmp_path, layout)

    def chunks():
        files = (file for file in tmp_path.rglob("[0-9]*") if file.is_file())
        return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}

    before = chunks()
    with libzarr.open(tmp_path, "r+") as store:
        store.array().resize((20, 20, 20))
    assert chunks() == before


def test_strings_are_cleared_too(tmp_path):
    array = zarr.create_array(tmp_path, shape=4, chunks=4, dtype=str)
    array[:] = ["a", "b", "c", "d"]
    array.resize((1,))
    with libzarr.open(tmp_path, "r+") as store:
        store.array().resize(3)
    assert zarr.open_array(tmp_path)[:].tolist() == ["a", "", ""]


def test_what_workers_wrote_ahead_shows(tmp_path):
    array, values = filled(tmp_path, "format 3")
    forget_the_end(array, tmp_path, (5, 8, 3))
    (tmp_path / ".zarr-ahead").touch()
    with libzarr.open(tmp_path, "r+") as store:
        store.array().resize(values.shape)
    np.testing.assert_array_equal(zarr.open_array(tmp_path)[...], values)
