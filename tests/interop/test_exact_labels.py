"""Large integers and durations select exactly, in stores of ours and of xarray's."""

from datetime import timedelta

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load, xr
from libzarr import Nearest

pd = pytest.importorskip("pandas")

BIG = 1_700_000_000_000_000_000
LEADS = np.array([-60, 0, 20, 360, 2880], "m8[m]")


def dataset(schema, url="memory://"):
    with libzarr.open(url, "w") as store:
        return store.create_dataset("", schema)


def axis(dtype, values=None, version=3, **settings):
    schema = libzarr.Schema(format=version)
    schema.add_dimension("x", None if values is None else len(values))
    schema.add_coordinate("x", dtype, values=values, **settings)
    return schema


@pytest.mark.parametrize(("dtype", "base"), [("i8", BIG), ("i8", -(2**63)), ("u8", 2**64 - 6)])
def test_large_integers_select_exactly(dtype, base):
    with dataset(axis(dtype, [base + i for i in (0, 1, 2, 5)])) as data:
        for labels, positions in [
            (slice(base + 1, base + 2), [1, 2]),
            (slice(base + 4, base + 1), [2, 1]),
            (slice(np.dtype(dtype).type(base + 2), None), [2, 3]),
            (slice(-np.inf, base + 1), [0, 1]),
            (slice(2.0**64, np.inf), []),
            ([base + 5, base + 1], [3, 1]),
            (Nearest([base + 3, base + 4], 1), [2, 3]),
        ]:
            assert data.positions("x", labels).tolist() == positions, labels
        with pytest.raises(KeyError, match=f"no label {base + 3}; the nearest is {base + 2}"):
            data.positions("x", base + 3)


def test_a_large_tolerance_is_exact():
    with dataset(axis("i8", [BIG + 1])) as data:
        assert data.positions("x", Nearest(0, BIG + 1)).tolist() == [0]
        with pytest.raises(KeyError, match=f"within {BIG}"):
            data.positions("x", Nearest(0, BIG))


def test_nanoseconds_are_stepped_and_cut_exactly():
    units = "nanoseconds since 1970-01-01"
    with dataset(axis("i8", attrs={"units": units})) as data:
        data.begin_steps([BIG + i for i in range(4)])
        data.commit()
        assert data.positions("x", slice(BIG + 1, "2023-11-14T22:13:20.000000002")).tolist() == [1, 2]
        assert data.positions("x", Nearest("2023-11-14T22:13:21", "1s")).tolist() == [3]
        data.truncate_after(BIG + 2)
        assert data.read("x").tolist() == [BIG, BIG + 1, BIG + 2]
        data.truncate_after(np.datetime64(BIG + 1, "ns"))
        assert data.steps == 2
    assert libzarr.CFTime(units).to_date(BIG + 1).nanosecond == 1
    assert libzarr.CFTime(units).to_text(BIG + 1) == "2023-11-14T22:13:20.000000001"
    with pytest.raises(libzarr.ZarrError, match=f"cannot hold {BIG + 1} exactly"):
        dataset(axis("f8", [BIG + 1], attrs={"units": units}))
    with dataset(axis("f8")) as data, pytest.raises(libzarr.ZarrError, match="exactly"):
        data.begin_step(BIG + 1)


@in_both_formats
def test_gaps_do_not_round_their_neighbours(version):
    variable = {"type": "int64", "dimensions": ["x"], "missing_value": BIG + 9}
    variables = {"json": variable | {"values": [BIG + 1, None, 2.0]}, "later": variable}
    schema = libzarr.Schema({"format": version, "dimensions": {"x": 3}, "variables": variables})
    masked = np.ma.array([BIG + 1, 0, 2], mask=[0, 1, 0])
    schema.add_variable("listed", "i8", "x", missing_value=BIG + 9, values=[BIG + 1, np.nan, 2])
    with dataset(schema) as data:
        data.write("later", masked)
        for name in data.variables:
            assert data.read(name, dtype="i8").tolist() == [BIG + 1, BIG + 9, 2], name
            assert np.isnan(data.read(name)).tolist() == [False, True, False]


def check_leads(data):
    for labels, positions in [
        (LEADS[::-1].astype("m8[ns]"), [4, 3, 2, 1, 0]),
        (["-1h", "0s", "PT20M", "0.25 days", "1d 24h"], [0, 1, 2, 3, 4]),
        ([timedelta(hours=-1), pd.Timedelta("20min"), np.timedelta64(3, "2h")], [0, 2, 3]),
        (slice("20m", "P2D"), [2, 3, 4]),
        (slice(np.timedelta64(1, "W"), pd.Timedelta("20min 1ns")), [4, 3]),
        (slice(None, timedelta(minutes=20)), [0, 1, 2]),
        (slice("1h", "2h"), []),
        (Nearest("7 hours", timedelta(hours=1)), [3]),
    ]:
        assert data.positions("x", labels).tolist() == positions, labels
    assert data.read("x", dtype="m8[s]").tolist() == LEADS.tolist()
    assert data.positions("x", data.read("x", dtype=str)).tolist() == [0, 1, 2, 3, 4]
    for labels in "7h", Nearest("7h", "3599s"), "21600.01s":
        with pytest.raises(KeyError, match="the nearest is"):
            data.positions("x", labels)
    with pytest.raises(libzarr.ZarrError, match="20 minutes cannot be counted in units of 1 hour"):
        data.read("x", dtype="m8[h]")


@in_both_formats
@pytest.mark.parametrize(("dtype", "units"), [("i8", "minutes"), ("f8", "hours"), ("f8", "days")])
def test_xarrays_durations_select(tmp_path, version, dtype, units):
    source = xr.Dataset(coords={"x": LEADS.astype("m8[s]")})
    encoding = {"x": {"dtype": dtype, "units": units}}
    source.to_zarr(tmp_path, zarr_format=version, encoding=encoding, consolidated=False)
    with libzarr.open(tmp_path) as store, store.dataset() as data:
        check_leads(data)


@in_both_formats
@pytest.mark.parametrize(
    ("dtype", "units"),
    [("m8[m]", None), ("m8[ns]", None), ("i4", "minutes"), ("i8", "microseconds"), ("f8", "minutes")],
)
def test_our_durations_open_in_xarray(tmp_path, version, dtype, units):
    schema = axis(
        dtype, version=version, attrs={"units": units, "standard_name": "forecast_period"} if units else {}
    )
    schema.add_variable("age", "m8[s]", "x")
    with dataset(schema, tmp_path) as data:
        data.begin_step(timedelta(hours=-1))
        data.begin_steps([*LEADS[1:], "3d"])
        data.write("age", [*LEADS[1:], np.timedelta64("NaT", "m")])
        with pytest.raises(libzarr.ZarrError, match="already is a step"):
            data.begin_step("PT6H")
        data.commit()
        data.truncate_after("71h")
        check_leads(data)
    found = load(tmp_path)
    assert found.x.dtype.kind == "m"
    np.testing.assert_array_equal(found.x, LEADS)
    np.testing.assert_array_equal(found.age[1:], LEADS[1:])


def test_reals_stand_for_their_roundest_duration():
    with dataset(axis("f4", LEADS, attrs={"units": "hr"})) as data:
        assert data.read("x", dtype=str).tolist() == [
            "-1 hour",
            "0 hours",
            "20 minutes",
            "6 hours",
            "48 hours",
        ]
        assert data.positions("x", slice("20m", "6h")).tolist() == [2, 3]
    with dataset(axis("f8", [0.1 * 3, 1e-7, 0], attrs={"units": "s"})) as data:
        assert data.positions("x", ["300ms", "100ns", "0ns"]).tolist() == [0, 1, 2]


def test_what_is_no_exact_duration_is_refused():
    with dataset(axis("i4", attrs={"units": "hours"})) as data:
        for text in "", "6", "h", "1M", "P1M", "1 month", "P", "PT", "1.2.3h", "1h-2m", "9" * 40 + "d":
            with pytest.raises(libzarr.ZarrError, match="is not a duration"):
                data.begin_step(text)
        for text in "90 minutes", f"{2**32} h":
            with pytest.raises(libzarr.ZarrError, match="int32 cannot hold exactly"):
                data.begin_step(text)
    with dataset(axis("i4", [60], attrs={"units": "m"})) as data:
        for labels in "60m", Nearest(60, "1s"):
            with pytest.raises(libzarr.ZarrError, match="units of time"):
                data.positions("x", labels)


@pytest.mark.parametrize(("values", "kind"), [([1 / 7, 360000.5], "f"), (["12h", "2d"], "m")])
def test_real_days_are_durations_to_xarray_only_if_given_as_such(tmp_path, values, kind):
    dataset(axis("f8", values, attrs={"units": "days"}), tmp_path).close()
    assert load(tmp_path).x.dtype.kind == kind
