"""A value that a lossy filter has stored stays as it is, in a copy and beside a later write."""

import libzarr
import numpy as np
import pytest

FORMATS = pytest.mark.parametrize("version", [2, 3])
VALUES = np.random.default_rng(0).lognormal(0, 1, 3000) + 0.1
# Encoding their decoded values again changes some.
DRIFTING = [
    ("f4", "delta"),
    ("f8", "delta:astype=float32"),
    ("f4", "bitround:12+delta"),
    ("f4", "fixedscaleoffset:offset=-3.3,scale=1234567.8,astype=int32"),
    ("i2", "fixedscaleoffset:offset=0.4,scale=0.7,astype=int16"),
    ("f4", "bitround:5+fixedscaleoffset:scale=7,astype=int32"),
    ("f4", "quantize:digits=0+fixedscaleoffset:offset=0.3,scale=0.9,astype=int16"),
]


def create(store, dtype, codec, **settings):
    array = store.create_array(
        "", shape=3000, dtype=dtype, chunks=1000, codec=codec, **{"fill_value": 0} | settings
    )
    array[...] = (VALUES * (100 if dtype[0] == "i" else 1)).astype(dtype)
    return array


def copied(source, **settings):
    target = libzarr.open("memory://", "w")
    libzarr.copy(source, target, **settings)
    return target[""]


@FORMATS
@pytest.mark.parametrize(("dtype", "codec"), [*DRIFTING, ("f4", "quantize:digits=2"), ("f8", "bitround:7")])
def test_a_copy_changes_no_value(store, version, dtype, codec):
    stored = create(store, dtype, codec + "+zstd", format=version, dimension_names=["x"])[...]
    for settings in {"chunks": [333]}, {"format": 5 - version}, {"format": 3, "shards": [2000]}, {}:
        np.testing.assert_array_equal(copied(store, **settings)[...], stored, str(settings))
    for region in slice(7, None), slice(1000, 2500):
        np.testing.assert_array_equal(copied(store, region={"x": region})[...], stored[region])
    assert copied(store).codec == store[""].codec


@pytest.mark.parametrize(
    ("dtype", "codec"),
    [
        ("i4", "delta"),
        ("f4", "bitround:7"),
        ("f4", "quantize:digits=2"),
        ("f8", "astype:encode_dtype=float32"),
        ("f4", "fixedscaleoffset:offset=20.15,scale=100,astype=int16"),
        ("f8", "fixedscaleoffset:scale=1000,astype=int32"),
        ("f4", "scale_offset:scale=100+cast_value:data_type=int16"),
    ],
)
def test_a_rechunk_keeps_the_filters_that_repeat_their_values(store, dtype, codec):
    source = create(store, dtype, codec)
    target = copied(store, chunks=[333])
    assert target.codec == source.codec
    np.testing.assert_array_equal(target[...], source[...])


def test_a_rechunk_does_not_round_the_fill_value_of_an_absent_chunk(store):
    source = store.create_array(
        "", shape=4, dtype="f4", chunks=2, codec="quantize:digits=1", fill_value=0.123
    )
    source[:2] = 1
    np.testing.assert_array_equal(copied(store, chunks=[3])[...], source[...])


def test_a_rechunk_needs_no_value_to_fit_a_narrow_delta(store):
    store.create_array("", shape=300, dtype="i4", codec="delta:astype=int8")[...] = np.arange(300)
    assert copied(store, chunks=[150])[...].tolist() == list(range(300))


@pytest.mark.parametrize("dtype", ["f4", "i4"])
def test_a_copy_puts_delta_only_on_integers(store, dtype):
    source = create(store, dtype, "zstd")
    target = copied(store, codec="delta+zstd")
    assert ("delta" in target.codec) == (dtype == "i4")
    np.testing.assert_array_equal(target[...], source[...])


@pytest.mark.parametrize("settings", [{"format": 2}, {"format": 3}, {"shards": 3000}])
@pytest.mark.parametrize(("dtype", "codec"), DRIFTING)
def test_a_write_leaves_the_rest_of_its_chunk(store, settings, dtype, codec):
    array = create(store, dtype, codec + "+zstd", **settings)
    before = array[...]
    array[500] = 777
    changed = np.flatnonzero(array[...] != before)
    # Under delta the next few values may be too fine to be reached from the new one.
    assert changed.min() == 500
    assert changed.max() <= (510 if "delta" in codec else 500)


def test_big_endian_neighbours_stay_too(store):
    array = create(store, ">f4", "fixedscaleoffset:offset=-3.3,scale=1234567.8,astype=>i4", format=2)
    before = array[...]
    array[500] = 777
    assert np.flatnonzero(array[...] != before).tolist() == [500]
