"""NumPy's types, and conversions on the way in and out."""

import datetime
import sys

import libzarr
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(
    ("given", "name", "dtype"),
    [
        (float, "float64", "float64"),
        (np.uint8, "uint8", "uint8"),
        (">i2", "int16", "int16"),
        ("M8[10ms]", "datetime64[10ms]", "M8[10ms]"),
        ("S4", "S4", "S4"),
        (">U4", "U4", "U4"),
        ("V4", "V4", "V4"),
        (str, "string", object),
        (object, "string", object),
        (bytes, "bytes", object),
        (np.dtype("u1,>f8", align=True), '[["f0","|u1"],["f1","<f8"]]', "u1,f8"),
    ],
)
def test_the_spellings_of_a_type(store, given, name, dtype):
    array = store.create_array("", shape=2, dtype=given)
    assert array.data_type.replace(" ", "") == name
    assert array.dtype == array[...].dtype == np.dtype(dtype)


@pytest.mark.parametrize(
    ("dtype", "given", "expected"),
    [
        ("uint64", [1, 2**64 - 1], [1, 2**64 - 1]),
        ("uint64", range(2**63 - 1, 2**63 + 1), [2**63 - 1, 2**63]),
        ("int64", [2**62 + 1, 1.0], [2**62 + 1, 1]),
        ("float64", 10**30, [1e30] * 2),
        ("int16", np.array([1, 2], object), [1, 2]),
        ("m8[s]", [1, 2], [1, 2]),
        ("M8[ms]", [datetime.date(2000, 1, 1), None], ["2000-01-01", "NaT"]),
        ("int16", np.array([1.9, -1.9]), [1, -1]),
        ("int16", np.array([1, 256], ">i4"), [1, 256]),
        ("complex64", [True, False], [1, 0]),
        ("M8[s]", np.array(["2000-01-01", "NaT"], "M8[D]"), ["2000-01-01T00:00:00", "NaT"]),
        ("M8[D]", "2000-01-01", ["2000-01-01"] * 2),
        ("i2,f4", (1, 2.5), [(1, 2.5)] * 2),
        ("U3", np.array(["é", "abc"], "U9"), ["é", "abc"]),
        ("S3", [b"a\0b", "x"], [b"a\0b", b"x"]),
        (str, np.array(["é", ""]), ["é", ""]),
        (str, "all\0", ["all\0"] * 2),
        (bytes, [b"\xff\0", b""], [b"\xff\0", b""]),
    ],
)
def test_written_values_are_converted(store, dtype, given, expected):
    array = store.create_array("", shape=2, dtype=dtype)
    array[:] = given
    assert_array_equal(array[:], np.array(expected, array.dtype), strict=True)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("int8", 128),
        ("uint8", np.array([1, -1])),
        ("uint64", [1, np.int64(-1)]),
        ("int8", [np.array([1, 300])]),
        ("int64", 2**70),
        ("int32", np.nan),
        ("f4", 1e300),
        ("U2", "abc"),
        ("S1", b"ab"),
    ],
)
def test_a_value_that_does_not_fit_changes_nothing(store, dtype, value):
    array = store.create_array("", shape=2, dtype=dtype, chunks=1)
    with pytest.raises(libzarr.ZarrError) as caught:
        array[:] = value
    assert caught.value.status == "ZARR_OUT_OF_RANGE"
    assert array.grid.stored() == []


def test_times_do_not_wrap_around_or_become_numbers(store):
    array = store.create_array("", shape=2, dtype="M8[ns]")
    for late in ("3000-01-01", np.datetime64("3000-01-01"), datetime.datetime(3000, 1, 1)):
        with pytest.raises(OverflowError):
            array[:] = late
    with pytest.raises(TypeError, match="cannot convert"):
        array[:] = np.timedelta64(1, "s")
    with pytest.raises(TypeError, match="JSON"):
        array.attrs["start"] = np.datetime64("2000-01-01", "ns")


def test_reads_convert_on_request(store):
    array = store.create_array("", shape=2, dtype="int16", fill_value=300)
    assert_array_equal(array.read(dtype="float32"), np.full(2, 300, "float32"), strict=True)
    with pytest.raises(libzarr.ZarrError, match="300"):
        array.read(dtype="int8")
    with pytest.raises(TypeError, match="cannot convert"):
        array.read(dtype=">i2")


def test_text_and_numbers_do_not_mix(store):
    with pytest.raises(TypeError, match="str or bytes"):
        store.create_array("text", shape=1, dtype=str)[0] = 1
    with pytest.raises(TypeError, match="cannot convert"):
        store.create_array("number", shape=1, dtype="f4")[0] = "1"


def test_strings_take_every_kind_of_index(store):
    array = store.create_array("", shape=(2, 3), dtype=str, chunks=(1, 2), fill_value="?")
    array[:, ::-2] = np.array([["a", "b"], ["c", "d"]], object).T
    array.vindex[[0], [1]] = ["é"]
    assert array[...].tolist() == [["c", "é", "a"], ["d", "?", "b"]]
    assert array.oindex[[1, 0], 2].tolist() == ["b", "a"]
    assert (array[0, 1], array.fill_value) == ("é", "?")


def test_bfloat16_reads_as_float32_without_ml_dtypes(store, monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    array = store.create_array("", shape=2, dtype="bfloat16", fill_value=-2)
    array[0] = 1.001
    assert_array_equal(array[:], np.array([1, -2], "float32"), strict=True)
