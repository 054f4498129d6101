"""libzarr and xarray append to each other's stores, and xarray follows a running writer."""

import threading

import libzarr
import numpy as np
import pytest
from interop.model import Setup, assert_output, expected_output
from interop.strict_xarray import in_both_formats, load, load_tree, xr

pytestmark = in_both_formats

PACKING = {"scale_factor": 0.5, "add_offset": 100.0}


def output(calendar="standard"):
    """Nine days with the end of February among them, zeros and gaps."""
    times = xr.date_range("2000-02-25", periods=9, calendar=calendar, unit="ns")
    values = np.arange(27.0).reshape(9, 3)
    values[1::2, 1] = np.nan
    variables = {
        "t": (("time", "x"), values.astype("float32")),
        "packed": (("x", "time"), values.T),
        "count": ("time", np.arange(9, dtype="int32") % 2),
        "area": ("x", [1.0, 2.0, 3.0]),
    }
    return xr.Dataset(variables, {"time": times, "x": [10, 20, 30]})


def create_with_xarray(path, version, data):
    encoding = {"t": {"chunks": (2, 3)}, "packed": {"dtype": "int16", "_FillValue": -999, **PACKING}}
    data.to_zarr(path, zarr_format=version, encoding=encoding)


def create_with_libzarr(path, version, data):
    schema = libzarr.Schema(format=version)
    schema.add_dimension("time", None, chunk=2)
    schema.add_dimension("x", 3)
    schema.add_time("time", "hours since 1999-12-01", data.time.dt.calendar)
    schema.add_coordinate("x", "int64", values=data.x)
    schema.add_variable("t", "float32", ("time", "x"))
    schema.add_variable("packed", "int16", ("x", "time"), missing_value=-999, attrs=PACKING)
    schema.add_variable("count", "int32", "time")
    schema.add_variable("area", "float64", "x", values=data.area)
    with libzarr.open(path, "w") as store:
        store.create_dataset("", schema).close()
    append_with_libzarr(path, data)


def append_with_xarray(path, data):
    data.drop_vars("area").to_zarr(path, append_dim="time")


def append_with_libzarr(path, data):
    with libzarr.open(path, "r+") as store, store.dataset() as dataset:
        dataset.begin_steps(data.time.values)
        for name in ("t", "packed", "count"):
            dataset.write(name, data[name].values)
        dataset.commit()


def assert_holds(path, expected):
    for consolidated in (None, False):
        xr.testing.assert_identical(load(path, consolidated=consolidated), expected)
    with libzarr.open(path) as store, store.dataset() as dataset:
        assert dataset.steps == expected.sizes["time"]
        np.testing.assert_array_equal(dataset.read("packed", time=expected.time.values), expected.packed)


@pytest.mark.parametrize("calendar", ["standard", "360_day"])
@pytest.mark.parametrize("create", [create_with_xarray, create_with_libzarr])
def test_both_append_in_turns(tmp_path, version, create, calendar):
    data = output(calendar)
    create(tmp_path, version, data.isel(time=slice(3)))
    turns = [append_with_libzarr, append_with_xarray]
    for turn, (begin, end) in enumerate([(3, 4), (4, 6), (6, 8), (8, 9)], create is create_with_libzarr):
        turns[turn % 2](tmp_path, data.isel(time=slice(begin, end)))
        assert_holds(tmp_path, data.isel(time=slice(end)))


def test_a_time_that_xarrays_integers_cannot_hold_is_refused(tmp_path, version):
    create_with_xarray(tmp_path, version, output())
    with libzarr.open(tmp_path, "r+") as store, store.dataset() as dataset:
        with pytest.raises(libzarr.ZarrError) as caught:
            dataset.begin_step("2000-04-01 12:00")
        assert caught.value.status == "ZARR_OUT_OF_RANGE"
    assert_holds(tmp_path, output())


def test_one_store_of_xarray_is_appended_to_another_with_other_time_units(tmp_path, version):
    data = output()
    create_with_xarray(tmp_path / "run", version, data.isel(time=slice(3)))
    rest = data.isel(time=slice(3, None))
    rest.to_zarr(tmp_path / "rest", zarr_format=5 - version)
    rest.assign_coords(x=[10, 20, 31]).to_zarr(tmp_path / "shifted", zarr_format=version)
    with libzarr.open(tmp_path / "run", "r+") as store, store.dataset() as dataset:
        with pytest.raises(libzarr.ZarrError, match=r"\bx\b"):
            dataset.append(libzarr.open(tmp_path / "shifted").dataset())
        dataset.append(libzarr.open(tmp_path / "rest").dataset())
    assert_holds(tmp_path / "run", data)


def test_steps_beyond_stale_consolidated_metadata_are_kept(tmp_path, version):
    data = output()
    create_with_xarray(tmp_path, version, data.isel(time=slice(3)))
    document = tmp_path / (".zmetadata" if version == 2 else "zarr.json")
    stale = document.read_bytes()
    append_with_xarray(tmp_path, data.isel(time=slice(3, 5)))
    document.write_bytes(stale)
    append_with_libzarr(tmp_path, data.isel(time=slice(5, None)))
    assert_holds(tmp_path, data)


@pytest.mark.parametrize("create", [create_with_xarray, create_with_libzarr])
def test_half_a_step_is_cut_off_to_go_on_but_not_by_opening(tmp_path, version, zarr, create):
    data = output()
    create(tmp_path, version, data.isel(time=slice(3)))
    zarr.open_array(tmp_path / "t", mode="r+").append(np.full((3, 3), -1))
    with libzarr.open(tmp_path, "r+") as store, store.dataset() as dataset:
        assert dataset.steps == 3
    assert zarr.open_array(tmp_path / "t", mode="r").shape == (6, 3)
    xr.testing.assert_identical(load(tmp_path), data.isel(time=slice(3)))
    with libzarr.open(tmp_path, "r+") as store, store.dataset() as dataset:
        if create is create_with_xarray:  # another tool's values are erased only on request
            with pytest.raises(libzarr.ZarrError, match="truncate"):
                dataset.begin_steps(data.time.values[3:5])
            dataset.truncate(3)
        dataset.begin_steps(data.time.values[3:5])
        dataset.commit()
    found = load(tmp_path, consolidated=False)
    assert found.sizes["time"] == 5
    assert found.t[3:].isnull().all()


def test_truncated_values_do_not_return_when_zarr_python_grows_the_array(tmp_path, version, zarr):
    data = output()
    create_with_libzarr(tmp_path, version, data)
    with libzarr.open(tmp_path, "r+") as store, store.dataset() as dataset:
        dataset.truncate(3)
    assert_holds(tmp_path, data.isel(time=slice(3)))
    array = zarr.open_array(tmp_path / "t", mode="r+")
    array.resize((9, 3))
    assert np.isnan(array[3:]).all()


def write_model_step(dataset, step):
    dataset.begin_step(step + 0.5)
    for name, values in expected_output([1] * (step + 1)).items():
        if name != "time":
            dataset.write(name, values[step])


def test_an_open_step_stays_hidden_whatever_else_is_flushed(tmp_path, version):
    schema = Setup(version, chunk=3).schema()
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        write_model_step(dataset, 0)
        dataset.commit()
        write_model_step(dataset, 1)
        dataset.attrs["title"] = "running"
        dataset["temperature"].attrs["units"] = "K"
        store.flush()
        for consolidated in (None, False):
            tree = load_tree(tmp_path, consolidated=consolidated)
            assert (tree.attrs["title"], tree["temperature"].attrs["units"]) == ("running", "K")
            assert_output(tree, [1])
        dataset.commit()
        assert_output(load_tree(tmp_path), [1, 1])


@pytest.mark.parametrize("options", [{}, {"write_buffer_bytes": "1M", "background_bytes": "1M"}], ids=str)
def test_xarray_sees_whole_steps_while_a_writer_runs(tmp_path, version, options):
    setup = Setup(version, chunk=25, calendar="noleap")
    stop, permits, committed = threading.Event(), threading.Semaphore(0), [0]

    def run(dataset):
        while permits.acquire() and not stop.is_set():
            write_model_step(dataset, committed[0])
            dataset.commit()
            committed[0] += 1

    seen = []
    with libzarr.open(tmp_path, "w", **options) as store, store.create_dataset("", setup.schema()) as dataset:
        store.flush()
        writer = threading.Thread(target=run, args=[dataset])
        writer.start()
        try:
            while len(set(seen)) < 5 and writer.is_alive():
                permits.release(40)  # enough to overlap the read, and it bounds the store on a fast machine
                tree = load_tree(tmp_path)
                seen.append(tree.sizes["time"])
                assert_output(tree, [1] * seen[-1])
        finally:
            stop.set()
            permits.release()
            writer.join()
    assert seen == sorted(seen)
    assert len(set(seen)) == 5
    assert_output(load_tree(tmp_path), [1] * committed[0])
