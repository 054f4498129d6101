"""Appends that must neither change a value nor double it."""

from contextlib import contextmanager

import libzarr
import numpy as np
import pytest


def series(values=(), *, place="memory://", raw=False, format=None, **variable):
    declared = {"dimensions": {"t": {"grows": True}}, "variables": {"v": {"dimensions": ["t"], **variable}}}
    dataset = libzarr.open(place, "w").create_dataset("", libzarr.Schema(declared, format=format))
    if len(values):
        dataset.begin_steps(count=len(values))
        dataset.write("v", np.array(values), raw=raw)
        dataset.commit()
    return dataset


@contextmanager
def unreadable(path):
    text = path.read_text()
    path.write_text("{")
    yield
    path.write_text(text)


def test_unsigned_values_stay_unsigned_as_integers():
    source = series([200, 3], type="int8", attributes={"_Unsigned": "true"})
    assert source.read("v", raw=True).tolist() == [-56, 3]
    assert source.read("v").dtype == "u1"
    assert [source.read("v", dtype=dtype).tolist() for dtype in ("u1", "i4", "f4")] == [[200, 3]] * 3
    with pytest.raises(libzarr.ZarrError, match="200"):
        source.read("v", dtype="i1")
    target = series(type="int16")
    target.append(source)
    assert target.read("v").tolist() == [200, 3]


def test_integers_are_exact_while_the_missing_value_is_translated():
    source = series([2**53 + 1, -1], raw=True, type="int64", missing_value=-1)
    target = series(type="uint64", missing_value=7)
    target.append(source)
    assert target.read("v", raw=True).tolist() == [2**53 + 1, 7]
    with pytest.raises(libzarr.ZarrError, match="no missing value"):
        series(type="int64").append(source)
    with pytest.raises(libzarr.ZarrError, match="masked as missing"):
        target.append(series([7], type="int32"))


def test_steps_whose_commit_failed_stay_open(tmp_path):
    target, source = series([1], place=tmp_path, format=2, type="int32"), series([5], type="int32")
    with unreadable(tmp_path / ".zmetadata"), pytest.raises(libzarr.ZarrError, match="commit again"):
        target.append(source)
    with pytest.raises(libzarr.ZarrError, match="steps are open"):
        target.append(source)
    target.commit()
    assert libzarr.open(tmp_path).dataset().read("v").tolist() == [1, 5]


def test_rows_whose_append_failed_are_not_stored(tmp_path):
    rows = libzarr.open(tmp_path, "w").create_ragged("r", "i4", format=2)
    rows.append([1])
    with unreadable(tmp_path / ".zmetadata"), pytest.raises(libzarr.ZarrError, match="JSON"):
        rows.append([2, 3])
    rows.append([2, 3])
    assert len(libzarr.open(tmp_path).ragged("r")) == 2


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            {"values": [1.5], "type": "float32", "attributes": {"units": "Pa"}},
            "1.5 cannot be stored exactly as int32",
        ),
        ({"values": [1], "type": "int32", "attributes": {"units": "hPa"}}, 'units "Pa" and "hPa"'),
    ],
)
def test_values_of_another_meaning_are_refused(source, words):
    target = series([7], type="int32", attributes={"units": "Pa"})
    with pytest.raises(libzarr.ZarrError, match=words):
        target.append(series(**source))
    assert target.read("v").tolist() == [7]


def rows(labels, width, grows):
    schema = libzarr.Schema({"dimensions": {"t": {"grows": True} if grows else len(labels), "x": width}})
    schema.add_coordinate("t", "int64", **({} if grows else {"values": labels}))
    schema.add_variable("v", "int64", ("t", "x"))
    dataset = libzarr.open("memory://", "w").create_dataset("", schema)
    if grows:
        dataset.begin_steps(labels)
    dataset.write("v", np.outer(labels, np.ones(width, int)))
    dataset.commit()
    return dataset


def test_a_source_of_fixed_length_brings_its_numeric_labels():
    target = rows([1], 2, grows=True)
    with pytest.raises(libzarr.ZarrError, match="but in the source over"):
        target.append(rows([2], 3, grows=False))
    target.append(rows([2, 2**53 + 1], 2, grows=False))
    assert target.read("t").tolist() == target.read("v")[:, 1].tolist() == [1, 2, 2**53 + 1]
