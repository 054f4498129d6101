"""xarray opens what libzarr writes without a warning, and the other way round."""

import libzarr
import numpy as np
from interop.strict_xarray import in_both_formats, load, load_tree, xr
from interop.values import assert_same

pytestmark = in_both_formats

TEMPERATURE = np.linspace(270, 300, 12, dtype="float32").reshape(4, 3)
DAYS = np.datetime64("2000-01-01", "ns") + np.arange(5) * np.timedelta64(1, "D")
STATIONS = ["Oslo", "Århus", "東京"]


def write_dataset(group):
    def add(name, dimensions, values, **settings):
        array = group.create_array(
            name, shape=values.shape, dtype=values.dtype, dimension_names=dimensions, **settings
        )
        array[...] = values

    add("time", ["time"], np.arange(4), attrs={"units": "days since 2000-01-01"})
    add("station", ["station"], np.array(STATIONS, object))
    add("temperature", ["time", "station"], TEMPERATURE, chunks=(3, 2), attrs={"units": "K"})
    add("count", ["station"], np.array([0, 0, 0], "int16"))
    add("packed", ["station"], np.array([1, 2, 3], "int16"), attrs={"scale_factor": 2.0})
    add("height", [], np.array(2.0))


def test_xarray_opens_our_dataset_and_sees_it_grow(tmp_path, version):
    with libzarr.open(tmp_path, "w") as store:
        write_dataset(store.create_group(format=version, attrs={"title": "stations"}))
        store.consolidate()
    dataset = load(tmp_path)
    assert dataset.attrs == {"title": "stations"}
    assert dataset.temperature.dims == ("time", "station")
    assert dataset.temperature.attrs == {"units": "K"}
    assert dataset.station.values.tolist() == STATIONS
    assert dataset.height == 2
    assert_same(dataset.temperature, TEMPERATURE)
    assert_same(dataset["count"], np.zeros(3, "int16"))  # zeros are not masked
    assert_same(dataset.packed, np.array([2.0, 4.0, 6.0]))

    with libzarr.open(tmp_path, "r+") as store:
        store["time"].append([4])
        store["temperature"].resize((5, 3))
    for consolidated in (None, False):
        dataset = load(tmp_path, consolidated=consolidated)
        assert_same(dataset.time, DAYS)
        assert np.isnan(dataset.temperature[4]).all()


def test_xarray_opens_a_group_below_the_consolidated_root(tmp_path, version):
    with libzarr.open(tmp_path, "w") as store:
        write_dataset(store.create_group("model/land", format=version))
        store.consolidate()
    assert_same(load(tmp_path, group="model/land").temperature, TEMPERATURE)
    assert_same(load_tree(tmp_path)["model/land"].temperature, TEMPERATURE)


def test_we_read_and_extend_the_dataset_of_xarray(tmp_path, version):
    variables = {"temperature": (("time", "station"), TEMPERATURE, {"units": "K"})}
    xr.Dataset(variables, {"time": DAYS[:4], "station": STATIONS}).to_zarr(tmp_path, zarr_format=version)
    with libzarr.open(tmp_path, "r+") as store:
        assert list(store) == ["station", "temperature", "time"]
        assert store["station"][...].tolist() == STATIONS
        temperature = store["temperature"]
        assert temperature.dimension_names == ("time", "station")
        assert temperature.attrs["units"] == "K"
        assert_same(temperature[...], TEMPERATURE)
        temperature.append(TEMPERATURE[:1])
        store["time"].append([4])
    dataset = load(tmp_path)
    assert_same(dataset.time, DAYS)
    assert_same(dataset.temperature[4], TEMPERATURE[0])
