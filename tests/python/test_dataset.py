"""Datasets: how Python's values, labels and memory reach the library."""

import datetime
import json

import libzarr
import numpy as np
import pytest
from libzarr import Date, Nearest, Positions
from numpy.testing import assert_array_equal

FIELD = np.arange(24, dtype="float32").reshape(2, 3, 4)
SCHEMA = {
    "dimensions": {"time": {"grows": True}, "site": 3, "x": {"length": 4, "chunk": 2}},
    "coordinates": {
        "time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}},
        "site": {"type": str, "values": np.array(["a", "bé", "c"])},
        "x": {"type": np.dtype("int32"), "values": range(0, 40, 10)},
    },
    "variables": {
        "t": {"type": np.float32, "dimensions": ("time", "site", "x")},
        "packed": {
            "type": "int16",
            "dimensions": ["time", "site", "x"],
            "missing_value": np.int16(-1),
            "attributes": {"scale_factor": 0.5},
        },
        "note": {"type": "string", "dimensions": ["time", "site"]},
    },
}


@pytest.fixture
def dataset(store):
    with store.create_dataset("run", SCHEMA) as created:
        created.begin_steps([0, 1])
        created.write(["t", "packed"], [FIELD, FIELD])
        created.commit()
        yield created


def test_a_dataset_describes_itself(dataset):
    assert dataset.dimensions == {
        "site": libzarr.Dimension(3, 3, False),
        "time": libzarr.Dimension(2, 1, True),
        "x": libzarr.Dimension(4, 2, False),
    }
    assert (dataset.coordinates, dataset.variables) == (["site", "time", "x"], ["note", "packed", "t"])
    assert list(dataset) == ["note", "packed", "site", "t", "time", "x"]
    assert ("t" in dataset, "u" in dataset) == (True, False)
    assert (dataset["t"].path, dataset["t"].shape) == ("run/t", (2, 3, 4))
    assert repr(dataset) == "<libzarr.Dataset 'run' (site: 3, time: 2, x: 4) ['note', 'packed', 't']>"
    assert dataset.positions("x", [30, 0]).tolist() == [3, 0]
    assert dataset.positions("time", slice("2000-01-02", None)).tolist() == [1]


@pytest.mark.parametrize(
    ("labels", "key"),
    [
        ({}, ...),
        ({"site": "bé"}, np.s_[:, 1]),
        ({"site": b"c", "x": np.uint8(10), "time": 1.0}, np.s_[1, 2, 1]),
        ({"site": ("c",)}, np.s_[:, 2:]),
        ({"site": slice("bé", "c")}, np.s_[:, 1:]),
        ({"x": np.arange(0, 40, 10, ">i8")[::-2]}, np.s_[..., ::-2]),
        ({"x": range(10, 30, 10)}, np.s_[..., 1:3]),
        ({"x": slice(None)}, ...),
        ({"x": slice(None, 15)}, np.s_[..., :2]),
        ({"x": slice(20, 0)}, np.s_[..., 2::-1]),
        ({"x": Nearest(12)}, np.s_[..., 1]),
        ({"x": Nearest([99, 1])}, np.s_[..., ::-3]),
        ({"x": Positions(-1), "site": Positions(slice(None, None, -1))}, np.s_[:, ::-1, -1]),
        ({"time": Date(2000, 1, 2)}, 1),
        ({"time": [Date(2000, 1, 2), Date(2000, 1, 1)]}, np.s_[::-1]),
        ({"time": slice(Date(2000, 1, 2), Date(2001))}, np.s_[1:]),
        ({"time": datetime.date(2000, 1, 2)}, 1),
        ({"time": [datetime.datetime(2000, 1, 1), "2000-01-02"]}, ...),
        ({"time": np.datetime64("2000-01-02T00", "ns")}, 1),
    ],
    ids=str,
)
def test_each_kind_of_label_reads_and_writes_its_part(dataset, labels, key):
    assert_array_equal(dataset.read("t", **labels), FIELD[key], strict=True)
    expected = FIELD.copy()
    expected[key] += 100
    dataset.write("t", expected[key], {"time": Positions(slice(None))} | labels)
    assert_array_equal(dataset["t"][...], expected)


def test_a_dimension_that_a_variable_lacks_is_ignored(dataset):
    assert dataset.read("x", site=Positions(2), time=0).tolist() == [0, 10, 20, 30]


@pytest.mark.parametrize(
    "view",
    [
        lambda: np.full((4, 5, 6), -1, "float32")[1:-1, 1:-1, 1:-1],
        lambda: np.full((4, 3, 2), -1, "float64").T,
        lambda: np.full((2, 3, 8), -1, "float32")[::-1, :, ::-2],
    ],
    ids=["halo", "transposed", "reversed"],
)
@pytest.mark.parametrize("name", ["t", "packed"])
def test_memory_may_have_any_strides(dataset, view, name):
    out = view()
    assert dataset.read(name, out=out) is out
    assert_array_equal(out, FIELD)
    assert (out.base == -1).sum() == out.base.size - out.size
    out *= 2
    dataset.begin_steps([2, 3])
    dataset.write(name, out)
    dataset.commit()
    assert_array_equal(dataset.read(name, time=[2, 3]), 2 * FIELD)


def test_several_variables_move_through_strided_memory(dataset):
    out = np.empty((4, 2, 2)).T
    dataset.read(["packed", "t"], site="a", out=out)
    assert_array_equal(out, [FIELD[:, 0]] * 2)
    dataset.write(["t", "packed"], np.broadcast_to([[1.0], [2.0]], (2, 4)), time=0, site="a")
    assert dataset.read(["packed", "t"], time=0, site="a").tolist() == [[2] * 4, [1] * 4]


def test_packed_values_are_unpacked_unless_raw(dataset):
    place = {"time": 0, "site": "a"}
    dataset.write("packed", [1, 2, 3, 4], place)  # Python's integers are not taken as packed
    dataset.write("packed", np.nan, place, x=0)
    dataset.write("packed", 7, place, x=10, raw=True)
    assert_array_equal(dataset.read("packed", place), [np.nan, 3.5, 3, 4])
    assert_array_equal(dataset.read("packed", place, raw=True), np.int16([-1, 7, 6, 8]), strict=True)
    assert dataset.read("packed", place, dtype="float32", raw=True).tolist() == [-1, 7, 6, 8]


def test_strings_and_dates(dataset):
    dataset.begin_step("2000-01-03 06:00")
    dataset.write("note", ["雪", "", "x"])
    dataset.commit()
    assert dataset.read("note", time=2.25, site=["c", "a"]).tolist() == ["x", "雪"]
    assert dataset.read("time").tolist() == [0, 1, 2.25]
    assert dataset.read("time", dtype=str)[-1] == "2000-01-03T06:00:00"


def test_numpys_own_times_keep_their_type(store):
    schema = libzarr.Schema()
    schema.add_dimension("x", 2)
    schema.add_variable("seen", "M8[s]", "x")
    seen = np.array(["2000-01-01T00:00:01", "NaT"], "M8[s]")
    with store.create_dataset("", schema) as dataset:
        dataset.write("seen", seen)
        assert_array_equal(dataset.read("seen"), seen, strict=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda d: d.read("u"), KeyError, "u"),
        (lambda d: d.read("t", y=1), KeyError, "y"),
        (lambda d: d.read("t", y=Positions(1)), KeyError, "y"),
        (lambda d: d.read("t", x=15), KeyError, "15"),
        (lambda d: d.read([]), ValueError, "no variable"),
        (lambda d: d.read("t", x=Positions(4)), IndexError, "4"),
        (lambda d: d.read("t", x=slice(0, 30, 2)), ValueError, "step"),
        (lambda d: d.read("t", x=[[0]]), ValueError, "flat"),
        (lambda d: d.read("t", x=None), TypeError, "NoneType"),
        (lambda d: d.read("t", out=np.empty((4, 3, 2))), ValueError, "shape"),
        (lambda d: d.read("t", dtype=">f4"), TypeError, "byte order"),
        (lambda d: d.write("t", FIELD[0].T, time=0), libzarr.ZarrError, "shape"),
        (lambda d: d.write("note", [["a", "b"]] * 3, time=[0, 1]), libzarr.ZarrError, "shape"),
        (lambda d: d.write("t", FIELD[0]), libzarr.ZarrError, "step"),
        (lambda d: d.begin_steps([5], count=1), TypeError, "either"),
        (lambda d: d.begin_steps(count=-1), ValueError, "-1"),
        (lambda d: d.truncate(2**64), OverflowError, "64 bits"),
    ],
)
def test_a_wrong_call_is_refused_and_changes_nothing(dataset, call, error, message):
    with pytest.raises(error, match=message):
        call(dataset)
    assert_array_equal(dataset.read("t"), FIELD)


def test_a_run_is_resumed_truncated_and_followed(tmp_path):
    for value in (1, 2):
        with libzarr.open(tmp_path, "a") as store, store.open_or_create_dataset("", SCHEMA) as run:
            run.begin_step(run.steps)
            run.write("t", np.full((3, 4), value))
            run.commit()
    reader = libzarr.open(tmp_path).dataset()
    assert reader.read("t", site="a", x=0).tolist() == [1, 2]
    with libzarr.open(tmp_path, "r+") as store, store.dataset() as run:
        run.truncate(1)
    assert reader.steps == 2
    reader.refresh()
    assert reader.steps == 1


def test_steps_are_appended_from_another_dataset(store, dataset):
    with store.create_dataset("more", SCHEMA) as more:
        more.begin_step(7.0)
        more.write("t", FIELD[1])
        more.commit()
        dataset.append(more)
    assert_array_equal(dataset.read("t", time=7), FIELD[1])


def test_a_dimension_from_elsewhere_grows_without_a_coordinate(store):
    store.create_array("loss", shape=1, dtype="f8", dimension_names=["epoch"])[0] = 3
    with store.dataset() as dataset:
        dataset.set_growing("epoch")
        dataset.begin_step()
        dataset.write("loss", 2)
        dataset.begin_steps(count=2)
        dataset.write("loss", [1, 0])
        dataset.commit()
        assert dataset.read("loss").tolist() == [3, 2, 1, 0]


def test_an_open_step_at_close_is_an_error_but_hides_no_other(store):
    with pytest.raises(libzarr.ZarrError, match="commit"), store.create_dataset("", SCHEMA) as dataset:
        dataset.begin_step(0)
    with pytest.raises(ZeroDivisionError), store.dataset() as dataset:
        dataset.begin_step(0)
        raise ZeroDivisionError
    with pytest.raises(ValueError, match="closed"):
        dataset.commit()
    assert (repr(dataset), store.dataset().steps) == ("<libzarr.Dataset ''>", 0)


def test_replacing_a_variable_must_be_asked_for(dataset):
    again = json.dumps({"variables": {"t": {"type": "int8", "dimensions": ["x"]}}})
    with pytest.raises(libzarr.ZarrError) as caught:
        dataset.add(again)
    assert caught.value.status == "ZARR_EXISTS"
    dataset.add(again, replace=True)
    assert dataset["t"].shape == (4,)


def test_every_setting_of_the_builder_reaches_the_store(store):
    schema = libzarr.Schema({"dimensions": {"x": 8}}, codec="zstd:2", attrs={"title": "run"})
    schema.add_group("ocean", keep_bits=9, attrs={"model": "sea"})
    schema.add_dimension("ocean/time", 2)
    schema.add_time("ocean/time", "days since 2000-01-01", "360_day", values=[Date(2000, 2, 30), "2001"])
    schema.add_variable("ocean/s", "float32", "x")
    schema.add_variable("n", "int16", "x", chunks=2, shards=4, codec="gzip", missing_value=-1, fill_value=5)
    with store.create_dataset("", schema) as dataset:
        n = dataset["n"]
        assert (n.chunks, n.shards, n.fill_value, n.attrs["_FillValue"]) == ((2,), (4,), 5, -1)
        assert "gzip" in n.codec
        assert "keepbits=9" in dataset["ocean/s"].codec
        assert "zstd" in dataset["ocean/s"].codec
        assert dataset.read("ocean/time").tolist() == [59, 360]
        assert (dataset.attrs["title"], store["ocean"].attrs["model"]) == ("run", "sea")


def test_a_mistyped_setting_declares_nothing(store):
    schema = libzarr.Schema()
    with pytest.raises(TypeError, match="keepbits"):
        schema.add_variable("t", "float32", keepbits=3)
    assert store.create_dataset("", schema).variables == []


def test_transposed_values_are_refused(store):
    schema = libzarr.Schema({"dimensions": {"y": 2, "x": 3}})
    with pytest.raises(libzarr.ZarrError, match="shape"):
        schema.add_coordinate("lat", "float64", ("y", "x"), values=np.ones((3, 2)))
        store.create_dataset("", schema)


def test_dates_in_a_mapping_become_times(store):
    dates = np.array(["2000-01-02", "2000-02-01"], "M8[ns]")
    time = {"type": "int32", "values": dates, "attributes": {"units": "days since 2000-01-01"}}
    dataset = store.create_dataset("", {"dimensions": {"time": 2}, "coordinates": {"time": time}})
    assert dataset.read("time").tolist() == [1, 31]


def test_cf_time_converts_each_kind_of_date():
    hours = libzarr.CFTime("hours since 2000-01-01")
    noon = datetime.datetime(2000, 1, 2, 13, tzinfo=datetime.timezone(datetime.timedelta(hours=1)))
    for date in (noon, "2000-01-02 12:00", np.datetime64("2000-01-02T12"), Date(2000, 1, 2, 12)):
        assert hours.to_time(date) == 36
    assert (hours.to_date(36), hours.to_text(36)) == (Date(2000, 1, 2, 12), "2000-01-02T12:00:00")
    with pytest.raises(libzarr.ZarrError, match="30"):
        hours.to_time(Date(2000, 2, 30))


def test_strings_are_never_cut(dataset):
    assert dataset.read("site", dtype=bytes).tolist() == [b"a", "bé".encode(), b"c"]
    assert dataset.read("site", out=np.empty(3, "U2")).tolist() == ["a", "bé", "c"]
    with pytest.raises(ValueError, match="too narrow"):
        dataset.read("site", out=np.empty(3, "U1"))


def test_masked_values_are_missing(dataset):
    dataset.write("packed", np.ma.masked_equal([1, 2, 3, 4], 2), time=0, site="a")
    assert dataset.read("packed", time=0, site="a", raw=True).tolist() == [2, -1, 6, 8]


def test_either_zero_is_the_missing_value_zero(store):
    schema = libzarr.Schema({"dimensions": {"x": 2}})
    schema.add_variable("v", "float32", "x", missing_value=0.0, values=[-0.0, 1])
    np.testing.assert_array_equal(store.create_dataset("", schema).read("v"), [np.nan, 1])


def test_labels_follow_a_write_to_their_array(store):
    schema = libzarr.Schema({"dimensions": {"x": 3}})
    schema.add_coordinate("x", "int32", values=[1, 2, 3])
    schema.add_variable("v", "int32", "x", values=[10, 20, 30])
    dataset = store.create_dataset("", schema)
    assert dataset.read("v", x=1) == 10
    store["x"][:] = [3, 2, 1]
    assert dataset.read("v", x=1) == 30


@pytest.mark.parametrize("date", ["20000102T0615", "20000102T061500", "2000-01-02 0615", "20000102T0715+01"])
def test_a_time_may_have_no_colons(date):
    assert libzarr.CFTime("hours since 2000-01-01").to_time(date) == 30.25


def test_unsigned_labels_grow_and_follow_a_write(store):
    schema = libzarr.Schema({"dimensions": {"x": {"grows": True}}})
    schema.add_coordinate("x", "int8", attrs={"_Unsigned": "true"})
    schema.add_variable("v", "int32", "x")
    dataset = store.create_dataset("", schema)
    dataset.begin_steps([1, 200])
    dataset.write("v", [10, 20])
    dataset.commit()
    assert dataset.read("v", x=200) == 20
    dataset["x"][:] = [0, 1]
    assert dataset.read("v", x=1) == 20
