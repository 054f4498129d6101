"""Chunk keys, grids and unusual shapes, in both directions."""

import libzarr
import numpy as np
from interop import ours
from interop.exchange import exchange, stored_chunks
from interop.specs import Spec, sharding
from interop.support import for_each_peer, in_formats
from interop.values import assert_same, smooth_values

ZSTD = ("zstd", {"level": 1})
SCALAR = {"shape": (), "chunks": ()}
BOTH = {
    "dots": {"key_style": "0.0"},
    "slashes": {"key_style": "0/0"},
    "scalar": SCALAR,
    "scalar-zstd": SCALAR | {"codecs": (ZSTD,), "key_style": "0.0"},
    "empty": {"shape": (0, 5), "chunks": (3, 5)},
    "one-element": {"shape": (1,), "chunks": (1,)},
    "chunk-larger-than-array": {"shape": (3, 4), "chunks": (10, 10)},
    "two-digit-keys": {"shape": (12, 2), "chunks": (1, 2)},
    "rank-6": {"shape": (2, 3, 1, 2, 3, 2), "chunks": (1, 2, 1, 2, 2, 2)},
}
ONLY_V3 = {
    "c-slashes": {"key_style": "c/0/0"},
    "c-dots": {"key_style": "c.0.0"},
    "rectilinear": {"chunks": ([1, 5, 5, 2], 4, [3, 4]), "codecs": (ZSTD,)},
    "rectilinear-shards": {"chunks": ([2, 8, 3], [4, 6], 4), "codecs": (sharding((1, 2, 2), ZSTD),)},
}


@for_each_peer(in_formats(BOTH) | in_formats(ONLY_V3, (3,)))
def test_the_same_values_lie_under_the_same_keys(tmp_path, peer, spec):
    exchange(tmp_path, peer, spec, smooth_values(spec.dtype, spec.shape))
    keys = stored_chunks(tmp_path / "theirs").keys()
    assert stored_chunks(tmp_path / "ours").keys() == keys
    assert set(libzarr.open(tmp_path / "theirs").array().grid.stored()) == keys


@for_each_peer(
    in_formats({"chunks": {"fill": -1}})
    | in_formats(
        {
            "shards": {"fill": -1, "codecs": (sharding((3, 2, 2), ZSTD),)},
            "rectilinear": {"fill": -1, "chunks": ([1, 5, 7], 4, [3, 4])},
        },
        (3,),
    )
)
def test_the_peer_sees_what_libzarr_changed_in_its_array(tmp_path, peer, spec):
    values = smooth_values(spec.dtype, spec.shape)
    peer.write(str(tmp_path), spec, ..., values)
    with libzarr.open(tmp_path, "r+") as store:
        array = store.array()
        array[1:8:3, 2:, 5] = values[1:8:3, 2:, 5] = 7
        array[:3, :2, :2] = values[:3, :2, :2] = -1
        array.resize((11, 9, 7))
        array.resize((20, 10, 7))
        array.append(values[:2])
    expected = np.full((22, 10, 7), -1, spec.dtype)
    expected[:11, :9], expected[20:] = values[:11, :9], values[:2]
    assert_same(peer.read(str(tmp_path), Spec(spec.format, shape=expected.shape)), expected)


@for_each_peer(in_formats({"scalar": SCALAR | {"fill": 4.5}}))
def test_an_unwritten_scalar_is_its_fill_value(tmp_path, peer, spec):
    ours.create(libzarr.open(tmp_path, "w"), spec)
    assert_same(peer.read(str(tmp_path), spec), np.float32(4.5))
