"""What a step leaves unwritten reads as missing in xarray, whatever the array's fill value."""

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load, xr

NAN = np.nan
PACKING = {"scale_factor": 0.5, "add_offset": 100.0}


def create_with_xarray(path, encoding, chunk):
    times = ("time", [0.0], {"units": "days since 2000-01-01"})
    data = xr.Dataset({"t": (("time", "x"), [[1.0, 2.0]])}, {"time": times})
    data.to_zarr(path, zarr_format=3, encoding={"t": {**encoding, "chunks": (chunk, 2)}})


def schema(version=3, **variable):
    variables = {"t": {"dimensions": ["time", "x"], **variable}}
    return {"format": version, "dimensions": {"time": {"grows": True}, "x": 2}, "variables": variables}


@pytest.mark.parametrize("options", [{}, {"write_buffer_bytes": "1M", "background_bytes": "1M"}])
@pytest.mark.parametrize("chunk", [1, 3])
@pytest.mark.parametrize(
    "encoding",
    [
        {"dtype": "int16", "_FillValue": -32768, **PACKING},
        {"dtype": "int32", "missing_value": -1},
        {"dtype": "float32", "_FillValue": NAN, "fill_value": 0.0},
    ],
)
def test_in_a_store_from_xarray(tmp_path, encoding, chunk, options):
    create_with_xarray(tmp_path, encoding, chunk)
    with libzarr.open(tmp_path, "r+", **options) as store, store.dataset() as out:
        out.begin_steps([1.0, 2.0])
        out.commit()
        out.begin_step(3.0)
        out.write("t", [5], x=libzarr.Positions(1))
        out.commit()
        out.begin_step(4.0)
        # A worker's values must outlast the coordinator's marks.
        with libzarr.open(tmp_path, "r+") as other:
            worker = other["t"]
            worker.assume_length(0, 5)
            worker[4, 0] = out["t"][0, 0]
        out.commit()
    np.testing.assert_equal(load(tmp_path).t.values, [[1, 2], [NAN, NAN], [NAN, NAN], [NAN, 5], [1, NAN]])


@in_both_formats
@pytest.mark.parametrize("kind", ["int16", "uint8", "int64"])
def test_packed_integers_get_a_missing_value(tmp_path, version, kind):
    declared = schema(version, type=kind, attributes=PACKING)
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", declared) as out:
        out.begin_steps(count=2)
        out.write("t", [100, 101], time=libzarr.Positions(1))
        out.commit()
    np.testing.assert_equal(load(tmp_path).t.values, [[NAN, NAN], [100, 101]])


def test_a_packed_variable_without_one_still_resumes(tmp_path):
    with libzarr.open(tmp_path, "w") as store:
        store.create_dataset("", schema(type="int16", attributes=PACKING, fill_value=0)).close()
        with store.open_or_create_dataset("", schema(type="int16", attributes=PACKING)) as out:
            assert "_FillValue" not in out["t"].attrs


def test_a_variable_that_joins_an_open_step(tmp_path):
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema(type="float32")) as out:
        out.begin_step()
        late = {"type": "int16", "dimensions": ["time"], "missing_value": -1, "fill_value": 0}
        out.add({"variables": {"late": late}})
        out.commit()
        assert out["t"].grid.stored() == []  # its fill value is missing already
    np.testing.assert_equal(load(tmp_path).late.values, [NAN])
