"""What cat and stats make of packed values, missing values and times, against xarray."""

import io

import numpy as np
import pytest
from cli.stores import put, v2_array, v2_group
from interop.strict_xarray import xr

pytest.importorskip("zarr", minversion="3", reason="zarr-python 3 is not installed")
pandas = pytest.importorskip("pandas")

pytestmark = pytest.mark.filterwarnings("ignore")


def variable(store, name, values, dimensions, fill=None, **attributes):
    v2_group(store)
    v2_array(store / name, values, fill_value=fill)
    put(store / name / ".zattrs", {"_ARRAY_DIMENSIONS": dimensions, **attributes})


@pytest.mark.parametrize(
    ("dtype", "attributes"),
    [
        (">i2", {"scale_factor": 0.01, "add_offset": 273.15}),
        ("i1", {"_Unsigned": "true", "scale_factor": 0.5}),
        ("i2", {"_Unsigned": "true"}),
        ("f4", {"missing_value": 7.0, "valid_max": 50.0}),
    ],
)
def test_numbers_are_those_of_xarray(zarrctl, store, dtype, attributes):
    stored = np.array([[-100, -9, 7], [0, 100, 3]], dtype)
    variable(store, "v", stored, ["y", "x"], -9, **attributes)
    wanted = xr.open_zarr(store, consolidated=False).v.values
    cat = ["cat", store, "v"]
    table = zarrctl.text(*cat, "--format=csv")
    assert ",," in table or ",\n" in table
    read = pandas.read_csv(io.StringIO(table), header=None, float_precision="round_trip")
    np.testing.assert_array_equal(read, wanted)
    np.testing.assert_array_equal(
        np.array(zarrctl.strict_json(*cat, "--format=json", "--unpack"), float), wanted
    )
    np.testing.assert_array_equal(zarrctl.npy(*cat, "--unpack"), wanted, strict=True)
    assert zarrctl.text(*cat).count("nan") == np.isnan(wanted).sum()
    np.testing.assert_array_equal(zarrctl.npy(*cat), stored)
    assert zarrctl.strict_json(*cat, "--format=json") == stored.tolist()
    np.testing.assert_array_equal(
        np.loadtxt(io.StringIO(zarrctl.text(*cat, "--format=csv", "--no-unpack")), delimiter=","), stored
    )
    (row,) = zarrctl.strict_json("stats", store, "v", "--json")
    assert (row["minimum"], row["maximum"]) == (np.nanmin(wanted), np.nanmax(wanted))


def test_masked_integers_keep_every_digit_and_their_line(zarrctl, store):
    large = 2**62 + 1
    variable(store, "v", np.array([large, -1, 5]), ["n"], -1)
    assert zarrctl.text("cat", store, "v", "--format=csv") == f'{large}\n""\n5\n'
    assert zarrctl.strict_json("cat", store, "v", "--format=json", "--unpack") == [large, None, 5]
    assert f"cannot hold the value {large}" in zarrctl.error(1, "cat", store, "v", "--format=raw", "--unpack")


def test_times_are_dates_and_bounds_inherit(zarrctl, store):
    variable(
        store,
        "time",
        np.array([59.5]),
        ["time"],
        units="days since 2001-01-01",
        calendar="360_day",
        bounds="b",
    )
    variable(store, "b", np.array([[59, 60]]), ["time", "nv"])
    variable(store, "seen", np.array([36, -(2**63)]), ["n"], units="hours since 2000-02-28", bounds="c")
    variable(
        store, "c", np.array([[0, 1], [1, 2]]), ["n", "nv"], units="days since 2000-02-28", calendar="noleap"
    )
    assert zarrctl.text("cat", store, "time") == "[2001-02-30T12:00:00]\n"
    assert zarrctl.text("cat", store, "b", "--format=csv") == "2001-02-30T00:00:00,2001-03-01T00:00:00\n"
    assert zarrctl.text("cat", store, "c", "--slice=0,1") == "2000-03-01T00:00:00\n"
    assert zarrctl.strict_json("cat", store, "seen", "--format=json", "--unpack") == [
        "2000-02-29T12:00:00",
        None,
    ]
    np.testing.assert_array_equal(
        zarrctl.npy("cat", store, "seen", "--unpack"), np.array(["2000-02-29T12", "NaT"], "M8[us]")
    )
    assert "360_day" in zarrctl.error(2, "cat", store, "time", "--format=npy", "--unpack")
    for node in ("", "b"):
        assert zarrctl.strict_json("stats", store, node, "--json")[0]["minimum_date"] == "2001-02-30T00:00:00"
