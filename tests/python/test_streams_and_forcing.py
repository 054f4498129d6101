"""Time statistics and forcing: how Python's values, labels and memory reach the library."""

import json

import libzarr
import numpy as np
import pytest
from numpy.testing import assert_array_equal

FIELD = np.arange(6, dtype="float32").reshape(2, 3)
GRID = {
    "dimensions": {"time": {"grows": True}, "y": 2, "x": 3},
    "coordinates": {
        "time": {"type": "float64", "attributes": {"units": "hours since 2000-01-01"}},
        "y": {"type": "int32", "values": [10, 20]},
    },
}


def declared(dtype="float32", **settings):
    schema = libzarr.Schema(GRID)
    schema.add_field("tas", dtype, ("y", "x"), attrs={"units": "K"})
    schema.add_stream("day", every="day", attrs={"title": "daily"})
    schema.add_statistic("day/tas", "tas", "mean", **settings)
    return schema


def day_of(store, samples, schema):
    with store.create_dataset("", schema) as run:
        for i, values in enumerate(samples):
            run.advance(i * 24 / len(samples), step=24 / len(samples))
            run.sample("tas", values)
    return store.dataset("day").read("tas")[0]


def test_samples_may_have_any_type_and_strides(store):
    halo = np.pad(FIELD, 1, constant_values=1e9)
    samples = [
        halo[1:-1, 1:-1],
        np.asfortranarray(FIELD, "int16"),
        FIELD[::-1, ::-1].astype("float64")[::-1, ::-1],
        FIELD.astype(">f4"),
        FIELD.tolist(),
        np.broadcast_to(6.0, (2, 3)),
    ]
    assert_array_equal(day_of(store, samples, declared()), (5 * FIELD + 6) / 6)


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_masked_values_are_missing(store, dtype):
    samples = [np.ma.masked_less(FIELD.astype(dtype), least) + 10 * least for least in (0, 1, 2, 3)]
    mean = day_of(store, samples, declared(least_valid=0.5))
    assert_array_equal(mean, [[np.nan, 6, 12], [18, 19, 20]])


def test_settings_reach_the_stream_and_its_statistic(store):
    day_of(store, [FIELD], declared(attrs={"long_name": "warmth"}))
    days = store.dataset("day")
    assert days.attrs["title"] == "daily"
    assert (days["tas"].attrs["units"], days["tas"].attrs["long_name"]) == ("K", "warmth")


def test_a_bad_sample_is_refused_and_can_be_given_again(store):
    with store.create_dataset("", declared()) as run:
        run.advance(0, 24)
        with pytest.raises(libzarr.ZarrError, match=r"tas.*shape"):
            run.sample("tas", FIELD.T)
        with pytest.raises(TypeError, match="expected numbers"):
            run.sample("tas", "warm")
        with pytest.raises(libzarr.NotFoundError, match="no field"):
            run.sample("tos", FIELD)
        run.sample("tas", FIELD)
    assert_array_equal(store.dataset("day").read("tas"), [FIELD])


def test_a_run_from_a_file_resumes_at_a_checkpoint_and_ends(store, tmp_path):
    streams = {"day": {"every": "day", "statistics": {"tas": {"from": "tas", "method": "sum"}}}}
    fields = {"tas": {"type": "float32", "dimensions": ["y", "x"]}}
    (tmp_path / "output.json").write_text(json.dumps(GRID | {"fields": fields, "streams": streams}))
    schema = libzarr.Schema.from_file(tmp_path / "output.json")
    with store.create_dataset("", schema) as run:
        for hour in (0, 6, 12):
            run.advance(hour, 6)
            run.sample("tas", FIELD)
            run.checkpoint(keep=2)
        assert run.checkpoints == ["2000-01-01T12:00:00", "2000-01-01T18:00:00"]
    with store.open_or_create_dataset("", schema) as run:
        run.advance(12)
        run.sample("tas", 10 * FIELD)
        run.end_periods()
    assert_array_equal(store.dataset("day").read("tas"), [12 * FIELD])
    with pytest.raises(libzarr.NotFoundError, match=r"absent\.json"):
        libzarr.Schema.from_file(tmp_path / "absent.json")


@pytest.fixture
def source(store):
    schema = libzarr.Schema(GRID)
    schema.add_variable("sst", "float32", ("time", "y", "x"))
    with store.create_dataset("", schema) as dataset:
        dataset.begin_steps([0, 12])
        dataset.write("sst", [FIELD, FIELD + 12])
        dataset.commit()
        yield dataset


def test_forcing_is_read_into_new_or_strided_memory(source):
    with source.forcing("sst") as sst:
        assert_array_equal(sst.read(3), FIELD.astype("float64") + 3, strict=True)
        assert_array_equal(sst.read(6, dtype="float32"), FIELD + 6, strict=True)
        halo = np.zeros((5, 4), "float32")
        sst.read(9, out=halo[1:-1, 1:-1].T)
        assert_array_equal(halo, np.pad(FIELD.T + 9, 1))
        with pytest.raises(ValueError, match="shape"):
            sst.read(9, out=halo)
        with pytest.raises(libzarr.ZarrError) as caught:
            sst.read(13)
        assert caught.value.status == "ZARR_OUT_OF_RANGE"
    with pytest.raises(ValueError, match="closed"):
        sst.read(3)


@pytest.mark.parametrize(
    ("settings", "time", "expected"),
    [
        ({"method": "nearest"}, 7, FIELD + 12),
        ({"cycle": "day"}, 45, FIELD + 3),
        ({"units": "days since 1999-12-30", "calendar": "360_day"}, 1, FIELD),
        ({"y": 20}, 3, FIELD[1] + 3),
        ({"y": [20], "x": libzarr.Positions(-1)}, 3, [8]),
    ],
)
def test_forcing_takes_its_settings_and_labels(source, settings, time, expected):
    with source.forcing("sst", **settings) as sst:
        assert sst.shape == np.shape(expected)
        assert_array_equal(sst.read(time), expected)
