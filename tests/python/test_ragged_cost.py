"""What a row of a ragged array costs with the default chunks."""

import numpy as np
import pytest


@pytest.mark.parametrize("dtype", ["u1", "f8", "c16"])
def test_a_row_rewrites_at_most_a_small_chunk(store, dtype):
    random = np.random.default_rng(0)
    with store.create_ragged("r", dtype) as rows:
        rows.append(np.frombuffer(random.bytes(1_000_000), dtype))
        before = dict(store.raw)
        rows.append([1, 2, 3])
    assert sum(len(value) for key, value in store.raw.items() if before.get(key) != value) < 70_000
    assert sum("data/c/" in key for key in store.raw) == 16
