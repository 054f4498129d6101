"""Indexing gives what NumPy gives, for any layout of memory."""

import tracemalloc

import libzarr
import numpy as np
import pytest
from numpy import s_
from numpy.testing import assert_array_equal

VALUES = np.arange(7 * 6 * 5, dtype="int32").reshape(7, 6, 5)
MASK = VALUES % 11 == 0


@pytest.fixture
def array(store):
    created = store.create_array("a", shape=VALUES.shape, dtype="int32", chunks=(3, 4, 2))
    created[...] = VALUES
    return created


BASIC = [
    *(..., (), 2, -1, np.uint8(3), s_[1, 2, 3], s_[1, 2, 3, ...], s_[..., 1], s_[1, ..., -2:], s_[2:100]),
    *(s_[::-1], s_[5:1:-2, ::3, ::-4], s_[3:3], s_[-100::-1], s_[:: 10**30], s_[None, 1, :, None]),
]
ADVANCED = [
    *([5, 0, -1], [], s_[:, [[0, 1], [3, 2]]], s_[1, :, [4, 1]], s_[:, 1, [4, 1]], s_[:, [1], ..., [4, 1]]),
    *(
        s_[::-3, [1, 2], [4, 1]],
        s_[[6, 0], None, :, [1, 2]],
        np.ix_([5, 0], [1, 2, 3], [4]),
        s_[[1, 2], :, [[0], [4], [3]]],
    ),
    *(MASK, MASK[..., 0], s_[:, MASK[0]], s_[..., MASK[0, 0]], True, np.False_, s_[1, True, :, [0, 1]]),
]
CASES = [
    *((None, key, key) for key in BASIC + ADVANCED),
    ("oindex", s_[[5, 0, -1], :, [4, 1]], np.ix_([5, 0, 6], range(6), [4, 1])),
    ("oindex", s_[1, [2, 2, 0], ::-2], s_[1, [2, 2, 0], ::-2]),
    ("oindex", MASK[:, 0, 0], MASK[:, 0, 0]),
    ("oindex", [], []),
    ("vindex", s_[[6, 0, 6], [1, -1, 1], 2], s_[[6, 0, 6], [1, -1, 1], 2]),
    ("vindex", s_[[[0], [4]], [1, 2, 3], 0], s_[[[0], [4]], [1, 2, 3], 0]),
    ("vindex", s_[1, 2, 3], s_[1, 2, 3]),
    ("vindex", s_[[], [], []], s_[[], [], []]),
    ("vindex", MASK, MASK),
]
each_key = pytest.mark.parametrize(("kind", "key", "numpy_key"), CASES)


def indexed(array, kind):
    return getattr(array, kind) if kind else array


@each_key
def test_reading(array, kind, key, numpy_key):
    values = indexed(array, kind)[key]
    assert type(values) is type(VALUES[numpy_key])
    assert_array_equal(values, VALUES[numpy_key], strict=True)


@each_key
def test_reading_into_strided_memory_of_another_type(array, kind, key, numpy_key):
    expected = VALUES[numpy_key]
    backing = np.full([2 * n + 1 for n in expected.shape], -1.0, order="F")
    out = backing[(*[s_[-2::-2] if n else s_[:0] for n in expected.shape], ...)]
    assert indexed(array, kind).read(key, out=out) is out
    assert_array_equal(out, expected)
    assert np.count_nonzero(backing == -1) == backing.size - out.size


@each_key
@pytest.mark.parametrize("layout", ["C", "F", "reversed", "scalar", "row"])
def test_writing(array, kind, key, numpy_key, layout):
    values = np.asarray(-VALUES[numpy_key], order="F" if layout == "F" else "C")
    if layout == "scalar":
        values = -7
    elif layout == "reversed":
        values = np.flip(values)
    elif layout == "row" and values.size and values.ndim:
        values = values.reshape(-1, values.shape[-1])[0]
    expected = VALUES.copy()
    expected[numpy_key] = values
    indexed(array, kind)[key] = values
    assert_array_equal(array[...], expected)


@pytest.mark.parametrize(
    ("kind", "key", "message"),
    [
        (None, 7, "index 7 is out of bounds for axis 0"),
        (None, s_[0, -7], "index -7 is out of bounds for axis 1"),
        (None, s_[0, 0, 0, 0], "too many"),
        (None, s_[..., ...], "single ellipsis"),
        (None, [1, 7], "index 7 is out of bounds"),
        (None, s_[[1, 2], [1, 2, 3]], "broadcast"),
        (None, s_[..., [1], ...], "single ellipsis"),
        (None, s_[0, MASK], "too many"),
        (None, MASK[0], "mask"),
        (None, "name", "integers"),
        (None, 1.0, "float"),
        ("oindex", [0, 7], "index 7 is out of bounds"),
        ("oindex", np.array([2**64 - 1], "uint64"), "out of bounds"),
        ("oindex", [0.5], "integers"),
        ("oindex", [[0]], "flat"),
        ("oindex", [True], "mask"),
        ("vindex", s_[[0], [0]], "3 axes"),
        ("vindex", s_[[0], [0], :], "integers"),
        ("vindex", MASK[0], "mask"),
    ],
)
def test_a_bad_index_is_named(array, kind, key, message):
    with pytest.raises(IndexError, match=message):
        indexed(array, kind)[key]


def random_key(random, shape):
    """Any mix of NumPy's kinds of index, which need not be valid."""
    items, axis = [], 0
    for kind in random.choice(
        ["integer", "slice", "list", "mask", "new", "rest", "bool"],
        random.integers(5),
        p=[0.15, 0.2, 0.35, 0.1, 0.08, 0.08, 0.04],
    ):
        length = shape[axis] if axis < len(shape) else 2
        if kind == "integer":
            item = int(random.integers(-length, length))
        elif kind == "slice":
            item = slice(
                random.choice([None, 1, -2]), random.choice([None, None, 3]), random.choice([1, 2, -1])
            )
        elif kind == "list":
            item = random.integers(-length, length, random.choice([1, 2, 2], random.integers(3)))
        elif kind == "mask":
            item = np.asarray(random.random(shape[axis : axis + random.integers(1, 3)]) < 0.5)
            axis += item.ndim - 1
        else:
            item = {"new": None, "rest": ..., "bool": bool(random.random() < 0.8)}[kind]
            axis -= 1
        items.append(item)
        axis += 1
    return tuple(items)


@pytest.mark.parametrize(
    ("shape", "dtype"), [((4, 3, 5, 2), "int32"), ((3, 4, 3), object), ((5,), "int32"), ((), "int32")]
)
@pytest.mark.filterwarnings("ignore:Out of bound index found")
def test_any_index_does_what_it_does_in_numpy(store, shape, dtype):
    def numbered(like, first):
        numbers = np.arange(first, first + np.size(like)).reshape(np.shape(like))
        return numbers.astype(str if dtype is object else dtype).astype(dtype)

    random = np.random.default_rng(1)
    expected = numbered(np.empty(shape), 0)
    array = store.create_array("", shape=shape, dtype=dtype, chunks=[2] * len(shape), codec="none")
    array[...] = expected
    for turn in range(1, 400):
        key = random_key(random, shape)
        try:
            selected = expected[key]
        except IndexError:
            with pytest.raises(IndexError):
                array[key]
            continue
        if not np.size(selected) and any(isinstance(item, np.ndarray) for item in key):
            continue  # NumPy may not check the bounds of such an index
        assert type(array[key]) is type(selected), key
        assert_array_equal(array[key], selected, str(key), strict=True)
        expected[key] = array[key] = numbered(selected, 1000 * turn)[()]
        assert_array_equal(array[...], expected, str(key))


def test_values_must_broadcast(array):
    array[0, 0] = np.ones((1, 1, 5))
    with pytest.raises(ValueError, match=r"\(2, 5\) to \(5,\)"):
        array[0, 0] = np.zeros((2, 5))
    assert array[0, 0].tolist() == [1] * 5


def test_out_must_suit_the_selection(array):
    with pytest.raises(ValueError, match="shape"):
        array.read(0, out=np.empty((5, 6), "int32"))
    with pytest.raises(ValueError, match="float32"):
        array.read(0, dtype="float32", out=np.empty((6, 5), "int32"))
    with pytest.raises(ValueError, match="read-only"):
        array.read(0, out=np.broadcast_to(np.int32(0), (6, 5)))


def test_strided_and_broadcast_values_are_not_copied(store):
    array = store.create_array("", shape=(1000, 1000), dtype="float32", codec="none")
    field = np.arange(1002.0 * 1002).reshape(1002, 1002)
    tracemalloc.start()
    try:
        array[...] = 1.5
        array[...] = field[0, :1000]
        array[...] = field.T[1:-1, -2:0:-1]
        array.read(out=field[1:-1, 1:-1])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100_000
    assert field[1, 1] == array[0, 0] == 1000 * 1002 + 1


def test_a_scalar_array(store):
    array = store.create_array("", shape=(), dtype="float64")
    array[()] = 2.5
    assert type(array[()]) is np.float64
    assert_array_equal(array[...], np.array(2.5), strict=True)
    with pytest.raises(TypeError):
        len(array)


def test_an_array_is_a_sequence_and_converts_to_numpy(array):
    assert len(array) == 7
    assert_array_equal(list(array), VALUES)
    assert_array_equal(np.asarray(array), VALUES, strict=True)
    assert np.asarray(array, dtype="float32").dtype == "float32"


def test_progress_ends_with_all_chunks_done(array):
    reports = []
    array.read(progress=lambda *report: reports.append(report))
    assert reports[-1] == (18, 18)
    array.oindex.write(s_[[0, 6], 0, 0], 1, progress=lambda *report: reports.append(report))
    assert reports[-1] == (2, 2)


def test_an_exception_in_progress_cancels_the_call():
    def interrupt(done, total):
        raise KeyboardInterrupt

    array = libzarr.open("memory://", "w", threads=1).create_array("", shape=5000, dtype="i4", chunks=1)
    with pytest.raises(KeyboardInterrupt):
        array.write(..., 1, progress=interrupt)
    assert len(array.grid.stored()) < 5000
