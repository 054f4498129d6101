"""Arrays as sources and targets of dask."""

import pickle

import libzarr
import numpy as np
import pytest
from numpy.testing import assert_array_equal

da = pytest.importorskip("dask.array")
tokenize = pytest.importorskip("dask.base").tokenize

VALUES = np.arange(12 * 10, dtype="int32").reshape(12, 10)


def filled(store, path="a", values=VALUES, **settings):
    array = store.create_array(path, shape=values.shape, dtype=values.dtype, **settings)
    array[...] = values
    return array


@pytest.mark.parametrize(
    ("scheduler", "in_memory"), [("threads", True), ("threads", False), ("processes", False)]
)
def test_tasks_that_share_chunks_lose_nothing(tmp_path, scheduler, in_memory):
    store = libzarr.open("memory://" if in_memory else tmp_path, "w")
    source = da.from_array(filled(store, chunks=(4, 5)), chunks=(5, 4))
    targets = [store.create_array(name, shape=VALUES.shape, dtype="int32", chunks=(6, 6)) for name in "bc"]
    da.store([source + 1] * 2, targets, lock=False, scheduler=scheduler, num_workers=2, chunksize=1)
    for target in targets:
        assert_array_equal(target[...], VALUES + 1)


@pytest.mark.parametrize(
    "settings",
    [
        {"chunks": (4, 5)},
        {"chunks": (2, 5), "shards": (4, 5)},
        {"chunk_lengths": {0: [5, 7]}},
        {"chunks": (1, 5), "chunk_lengths": {0: [5, 7]}, "shards": (1, 10)},
    ],
)
@pytest.mark.parametrize("limit", ["128MiB", "100B"])
def test_any_grid_can_be_chunked_and_indexed(store, settings, limit):
    with pytest.importorskip("dask").config.set({"array.chunk-size": limit}):
        lazy = da.from_array(filled(store, **settings))
    assert_array_equal(lazy[[7, 0, 7], ::-3].compute(), VALUES[[7, 0, 7], ::-3], strict=True)


@pytest.mark.parametrize("values", [np.array(2.5), np.array(["a", "bc", ""], object), np.empty((0, 3))])
def test_scalars_strings_and_empty_arrays(store, values):
    assert_array_equal(da.from_array(filled(store, values=values), chunks=2).compute(), values)


def test_differing_chunks_are_listed_as_dask_lists_them(store):
    array = filled(store, chunks=(1, 4), chunk_lengths={0: [5, 2, 9]})
    assert array.chunks == ((5, 2, 5), 4)
    assert da.from_array(array, chunks=array.chunks).numblocks == (3, 3)


def test_a_token_is_stable_and_tells_arrays_apart(tmp_path):
    store = libzarr.open(tmp_path / "one", "w")
    array = filled(store)
    token = tokenize(array, ensure_deterministic=True)
    assert (
        token
        == tokenize(pickle.loads(pickle.dumps(array)))
        == tokenize(libzarr.open(tmp_path / "one", "r+")["a"])
    )
    others = [
        filled(store, "b"),
        *(filled(libzarr.open(url, "w")) for url in (tmp_path / "two", "memory://", "memory://")),
    ]
    array.resize((13, 10))
    assert len({token, *map(tokenize, [array, *others])}) == 6
    assert tokenize(others[-1]) == tokenize(others[-1])
