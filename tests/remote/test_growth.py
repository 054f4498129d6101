"""Growing an array in a bucket."""

import numpy as np
import pytest


@pytest.mark.parametrize("shards", [None, (4, 4)])
@pytest.mark.parametrize("length", [6, 1000])
def test_what_a_killed_append_left_does_not_show(bucket, shards, length):
    with bucket.open("a") as store:
        array = store.create_array("v", shape=(3, 4), dtype="i4", chunks=(2, 2), shards=shards)
        array[...] = 1
        metadata = store.raw["v/zarr.json"]
        array.append(np.full((6, 4), 7))
        store.raw["v/zarr.json"] = metadata
    with bucket.open("r+") as store:
        array = store["v"]
        array.resize((length, 4))
        assert array[:12].tolist() == [[1] * 4] * 3 + [[0] * 4] * (min(length, 12) - 3)
