"""Ragged arrays as sequences of rows."""

import libzarr
import numpy as np
import pytest

ROWS = [[1, 2], [], [2**62 + 1], [4, 5, 6]]


@pytest.fixture
def ragged(store):
    with store.create_ragged("rows", "int64", chunk=2) as created:
        created.extend(ROWS)
        yield created


@pytest.fixture
def spectra(store):
    with store.create_ragged("spectra", {"masses": float, "counts": "u2"}) as created:
        yield created


def lists(rows):
    return [row.tolist() for row in rows]


def test_rows_are_indexed_as_in_a_list(ragged):
    assert (len(ragged), lists(ragged)) == (4, ROWS)
    assert lists(ragged[i] for i in (0, -2, np.int8(1))) == [ROWS[0], ROWS[-2], ROWS[1]]
    for key in np.s_[1:3, -2:, ::-2, 3:1, 9:, :]:
        assert lists(ragged[key]) == ROWS[key]
    with pytest.raises(IndexError, match="-5"):
        ragged[-5]


def test_iteration_covers_more_rows_than_one_read(ragged):
    ragged.extend_flat(np.arange(3001), np.arange(3000))
    assert lists(ragged) == ROWS + [[i] for i in range(3000)]


def test_flat_values_are_converted_and_may_be_strided(ragged):
    ragged.extend_flat(np.int32([0, 1, 3]), np.arange(6, dtype=">i2")[::-2])
    offsets, values = ragged.read(start=3, dtype="float32")
    assert (offsets.tolist(), values.tolist(), values.dtype) == ([0, 3, 4, 6], [4, 5, 6, 5, 3, 1], "float32")


def test_named_fields_give_a_dict_for_each_row(spectra):
    spectra.extend([])
    spectra.append({"counts": [3, 4], "masses": [1.5, 2.5]})
    assert list(spectra.fields.items()) == [("masses", "float64"), ("counts", "uint16")]
    assert {name: values.tolist() for name, values in spectra[0].items()} == {
        "masses": [1.5, 2.5],
        "counts": [3, 4],
    }
    assert repr(spectra) == "<libzarr.Ragged 'spectra' 1 rows ['masses', 'counts']>"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda r: r.append({"masses": [1]}), ValueError, "counts"),
        (lambda r: r.append([1]), ValueError, "counts"),
        (lambda r: r.append({"masses": 1, "counts": 1}), ValueError, "flat"),
        (
            lambda r: r.extend([{"masses": [1], "counts": []}, {"masses": [], "counts": [1]}]),
            ValueError,
            "differ",
        ),
        (lambda r: r.append({"masses": [1], "counts": [-1]}), libzarr.ZarrError, "-1"),
        (lambda r: r.extend_flat([0, 2], {"masses": [1], "counts": [1]}), libzarr.ZarrError, "offset"),
        (lambda r: r.extend_flat([], {"masses": [], "counts": []}), ValueError, "offsets"),
        (lambda r: r.extend_flat([0, 1.5], {"masses": [1], "counts": [1]}), TypeError, "float64"),
        (lambda r: r.read("mass"), KeyError, "mass"),
    ],
)
def test_a_wrong_call_adds_no_row(spectra, call, error, message):
    with pytest.raises(error, match=message):
        call(spectra)
    assert len(spectra) == 0


def test_the_settings_reach_the_arrays(store):
    store.create_ragged("a", "f4", chunk=4, shard=8, codec="gzip").close()
    arrays = [store["a"][name] for name in store["a"]]
    assert [(each.chunks, each.shards, "gzip" in each.codec) for each in arrays] == [((4,), (8,), True)] * 2


def test_rows_are_appended_after_those_that_a_truncation_kept(store):
    ragged = store.create_ragged("a", "i4")
    ragged.extend([[1], [2, 3], [4]])
    ragged.truncate(1)
    ragged.append([5])
    assert lists(store.ragged("a")) == [[1], [5]]


def test_a_reader_follows_after_a_refresh(tmp_path):
    with libzarr.open(tmp_path, "w") as store, store.create_ragged("", "i1", format=2) as writer:
        reader = libzarr.open(tmp_path).ragged()
        writer.append([1])
        writer.attrs["units"] = "m"
        assert len(reader) == 0
        reader.refresh()
        assert (lists(reader), reader.attrs["units"]) == ([[1]], "m")


def test_rows_of_mixed_types_keep_large_integers(store):
    rows = [[1, 2**63 + 1], [2**62 + 1], [2.0]]
    ragged = store.create_ragged("", "uint64")
    ragged.extend(rows)
    assert lists(ragged) == rows
