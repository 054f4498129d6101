"""zarrctl stats, against NumPy and xarray."""

import math
from fractions import Fraction

import numpy as np
import pytest
from cli.stores import put, v2_array, v3_strings
from interop.strict_xarray import xr

zarr = pytest.importorskip("zarr", minversion="3", reason="zarr-python 3 is not installed")

pytestmark = pytest.mark.filterwarnings("ignore")


def figures(zarrctl, *arguments):
    (row,) = zarrctl.strict_json("stats", *arguments, "--json")
    return [row.get(field) for field in ("count", "missing", "minimum", "maximum", "mean")]


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "i8", "u8", "f2", "f4", ">f8"])
def test_every_type_of_number(zarrctl, store, dtype):
    values = np.random.default_rng(0).integers(0, 100, (37, 53)).astype(dtype)
    v2_array(store, values, [10, 50])
    exact = values.astype("f8")
    assert figures(zarrctl, store) == [
        values.size,
        0,
        exact.min(),
        exact.max(),
        pytest.approx(exact.mean(), 1e-15),
    ]


@pytest.mark.parametrize("version", [2, 3])
def test_each_array_of_a_group_is_taken_as_xarray_shows_it(zarrctl, store, version):
    values = np.random.default_rng(0).normal(280, 9, (9, 7))
    values[2:6] = values[0, 3] = np.nan
    encoding = {
        "plain": {"dtype": "f4"},
        "masked": {"dtype": "f4", "_FillValue": 1e20},
        "older": {"dtype": "i4", "missing_value": -9},
        "packed": {"dtype": "i2", "_FillValue": -1, "scale_factor": -0.01, "add_offset": 600.0},
    }
    dataset = xr.Dataset(dict.fromkeys(encoding, (("t", "x"), values)))
    dataset.to_zarr(
        store,
        group="g",
        zarr_format=version,
        encoding={k: v | {"chunks": (2, 4)} for k, v in encoding.items()},
    )
    shown = xr.open_zarr(store, group="g").astype("f8")
    rows = zarrctl.strict_json("stats", store, "--json")
    assert [row["path"] for row in rows] == [f"g/{name}" for name in sorted(encoding)]
    for row in rows:
        seen = shown[row["path"][2:]].values
        assert (row["count"], row["missing"]) == (63, 29)
        assert [row["minimum"], row["maximum"]] == pytest.approx([np.nanmin(seen), np.nanmax(seen)], 1e-7)
        assert row["mean"] == pytest.approx(np.nanmean(seen), 1e-14)
    stored = zarr.open_array(store / "g/packed")[...]
    assert figures(zarrctl, store, "g/packed", "--raw")[1:4] == [0, stored.min(), stored.max()]


@pytest.mark.parametrize(
    "values",
    [
        np.array([1e16, 1, -1e16, 3e-5] * 999),
        np.array([1.7e308] * 99 + [1.0]),
        np.array([2**63 - 1, 2**63 - 2, -(2**63), -(2**63) + 9]),
        np.array([2**64 - 1, 2**64 - 3], "u8"),
    ],
)
def test_sums_lose_nothing_and_wide_integers_are_exact(zarrctl, store, values):
    v2_array(store, values, [333])
    mean = float(sum(map(Fraction, values.tolist())) / values.size)
    assert figures(zarrctl, store)[2:] == [
        values.min().item(),
        values.max().item(),
        pytest.approx(mean, 1e-14),
    ]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([math.nan] * 2, [2, 2, None, None, None]),
        ([1, math.inf], [2, 0, 1, "inf", "inf"]),
        ([-math.inf, math.inf], [2, 0, "-inf", "inf", "nan"]),
        ([1j, complex(0, math.nan)], [2, 1, None, None, None]),
        ([], [0, 0, None, None, None]),
    ],
)
def test_values_that_are_no_finite_reals(zarrctl, store, values, expected):
    v2_array(store, np.array(values))
    assert figures(zarrctl, store) == expected


@pytest.mark.parametrize("shards", [None, (2**12, 2**12)])
@pytest.mark.parametrize("fill", [2.0, math.nan])
def test_absent_chunks_count_without_being_read(zarrctl, store, shards, fill):
    array = zarr.create_array(
        store, shape=(2**30, 2**30 - 1), chunks=(64, 64), shards=shards, dtype="f4", fill_value=fill
    )
    array[5, 5], array[900, 3000], array[-1, -1] = -1, 3, 7
    assert figures(zarrctl, store) == (
        [2**60 - 2**30, 0, -1, 7, 2] if fill == 2 else [2**60 - 2**30, 2**60 - 2**30 - 3, -1, 7, 3]
    )


@pytest.mark.parametrize(("fill", "names", "missing"), [(0, None, 0), (0, ["x"], 2), (-9, None, 1)])
def test_zeros_are_missing_only_where_xarray_would_mask_them(zarrctl, store, fill, names, missing):
    v2_array(store, np.array([0, 0, -9, 1]), fill_value=fill)
    put(store / ".zattrs", {"_ARRAY_DIMENSIONS": names} if names else {})
    assert figures(zarrctl, store)[1] == missing


def test_bounds_have_the_units_and_calendar_of_their_coordinate(zarrctl, store):
    about = {"units": "days since 2000-01-01", "calendar": "360_day", "bounds": "edges"}
    edges = (("time", "nv"), [[30.0, 59.0]])
    xr.Dataset({"edges": edges}, {"time": ("time", [45.0], about)}).to_zarr(store, consolidated=False)
    for node in ["", "edges"]:
        assert "2000-02-30" in zarrctl.text("stats", store, node).splitlines()[1]


def test_the_table_gives_units_and_dates_and_goes_on_past_damage(zarrctl, store):
    times = np.array(["2020-01-01", "NaT", "2020-01-04"], "M8[ns]")
    dataset = xr.Dataset(
        {"bad": ("t", [1, 2, 3]), "tas": ("t", np.float32([0.1, 2, 4]), {"units": "K"}), "when": ("t", times)}
    )
    dataset.to_zarr(store, zarr_format=3, consolidated=False)
    v3_strings(store / "names", ["a", "b"])
    put(store / "bad/c/0", b"noise")
    done = zarrctl.run("stats", store)
    assert done.returncode == 1
    assert b"bad/c/0" in done.stderr
    assert [line.split() for line in done.stdout.decode().splitlines()[1:]] == [
        ["names", "2", "-", "-", "-", "-", "-"],
        ["tas", "3", "0", "0.1", "4", "2.03333333", "K"],
        ["when", "3", "1", "2020-01-01T00:00:00", "2020-01-04T00:00:00", "2020-01-02T12:00:00", "date"],
    ]


def test_a_pattern_that_the_shell_has_expanded_is_answered_with_the_remedy(zarrctl, tmp_path):
    names = ["1.nc", "2.nc", "3.nc"]
    for name in names:
        (tmp_path / name).write_bytes(b"CDF\x01" + bytes(28))
    assert "put their pattern in quotes" in zarrctl.error(2, "stats", *names)
