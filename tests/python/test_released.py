"""Stores that each release wrote must open, and grow, in every later one.

A release adds its own with `python tests/python/test_released.py`. They are never rewritten.
"""

import shutil
from pathlib import Path

import libzarr
import numpy as np
import pytest

RELEASED = Path(__file__).parent / "released"
FORMATS = {"v3.zarr": 3, "v2.zarr": 2, "v3.zip": 3}
FIELD = np.arange(600).reshape(20, 30)
PLAIN = {
    "default": (FIELD.astype("f4") / 8, {}),
    "gzip": (FIELD.astype("i2") - 300, {"codec": "gzip", "chunks": (20, 16)}),
    "checked": (FIELD * (1 + 2j), {"codec": "zstd+crc32c"}),
    "words": (np.array(["", "snö", "a\0b"], object), {"dtype": str}),
    "dates": (np.array(["1999-12-31", "NaT"], "M8[s]"), {}),
}
ONLY_V3 = {
    "sharded": (FIELD.astype("u2"), {"chunks": (5, 8), "shards": (20, 32), "codec": "zstd"}),
    "uneven": (FIELD[0].astype("f2"), {"chunk_lengths": {0: [10, 20]}}),
}


def plain_arrays(format):
    return PLAIN | (ONLY_V3 if format == 3 else {})


def write_step(run):
    day = run.steps
    run.begin_step(day)
    run.write("t", [250.5 + day, np.nan, 260])
    run.commit()


def run_schema(format):
    schema = libzarr.Schema(format=format, attrs={"title": "smått", "numbers": [1, 2.0, 2**63]})
    schema.add_dimension("time", None, chunk=4)
    schema.add_dimension("lat", 3)
    schema.add_time("time", "days since 2000-02-27", "noleap")
    schema.add_coordinate("lat", "float32", values=[60, 0, -60])
    packing = {"scale_factor": 0.5, "add_offset": 200.0}
    schema.add_variable("t", "int16", ("time", "lat"), missing_value=-1, attrs=packing)
    return schema


def write_sample(path, format):
    with libzarr.open(path, "w-") as store:
        with store.create_dataset("run", run_schema(format)) as run:
            for _ in range(3):
                write_step(run)
        for name, (values, settings) in plain_arrays(format).items():
            store.create_array(name, shape=values.shape, **{"dtype": values.dtype} | settings)[...] = values
        store.create_array("unwritten", shape=2, dtype="i4", fill_value=-7)
        store.create_ragged("rows", "float64").extend([[1, 2], [], [3]])


def check_sample(path, format, steps, **options):
    with libzarr.open(path, **options) as store:
        assert store.group().format == format
        for name, (values, _) in plain_arrays(format).items():
            np.testing.assert_array_equal(store[name][...], values, strict=True)
        assert store["unwritten"][...].tolist() == [-7, -7]
        assert [store.ragged("rows")[row].tolist() for row in range(3)] == [[1, 2], [], [3]]
        run = store.dataset("run")
        assert (run.attrs["title"], run.attrs["numbers"]) == ("smått", [1, 2.0, 2**63])
        np.testing.assert_array_equal(run.read("t"), [[250.5 + day, np.nan, 260] for day in range(steps)])
        assert run.read("t", time="2000-03-01", lat=60) == 252.5


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("release", sorted(folder.name for folder in RELEASED.iterdir()))
def test_what_a_release_wrote_is_read_and_its_run_goes_on(release, name, tmp_path):
    path = shutil.copytree(RELEASED / release, tmp_path / release) / name
    for consolidated in (False, True):
        check_sample(path, FORMATS[name], 3, consolidated=consolidated)
    with libzarr.open(path, "r+") as store, store.dataset("run") as run:
        write_step(run)
    with (
        libzarr.open(path, "r+") as store,
        store.open_or_create_dataset("run", run_schema(FORMATS[name])) as run,
    ):
        write_step(run)
    check_sample(path, FORMATS[name], 5, consolidated=True)


if __name__ == "__main__":
    for sample, sample_format in FORMATS.items():
        write_sample(RELEASED / libzarr.__version__ / sample, sample_format)
