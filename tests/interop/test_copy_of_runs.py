"""A copy of a run that was killed, is empty or still goes on holds its committed steps, and nothing else."""
# ruff: noqa: F811

import json
import threading

import libzarr
import numpy as np
import pytest
from cli.conftest import store, with_netcdf, zarrctl  # noqa: F401
from interop.strict_xarray import xr

zarr = pytest.importorskip("zarr")
pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")


def schema(time=None, calendar="standard", version=3):
    field = {"type": "float32", "dimensions": ["time", "x"]}
    attributes = {"units": "days since 2000-01-01", "calendar": calendar}
    return {
        "format": version,
        "dimensions": {"time": {"grows": True} | (time or {}), "x": 2},
        "coordinates": {"time": {"type": "float64", "attributes": attributes}},
        "variables": {"a": field, "z": field},
        "groups": {"ice": {"variables": {"area": field}}},
    }


def step(dataset):
    day = dataset.steps
    dataset.begin_step(float(day))
    for name in "a", "z", "ice/area":
        dataset.write(name, [day + 1] * 2)
    dataset.commit()


def documents(*folders):
    names = "zarr.json", ".zarray", ".zattrs", ".zmetadata"
    return {f / name: (f / name).read_bytes() for f in folders for name in names if (f / name).exists()}


def restore(files):
    for file, data in files.items():
        file.write_bytes(data)


def killed_run(path, declared, steps=3):
    """Its last commit has reached all variables but z."""
    with libzarr.open(path, "w") as store, store.create_dataset("", declared) as dataset:
        for _ in range(steps):
            step(dataset)
        earlier = documents(path, path / "z")
        step(dataset)
    restore(earlier)


def assert_holds(path, expected):
    array = zarr.open_array(path, mode="r+")
    np.testing.assert_array_equal(array[...], expected)
    array.resize((len(expected) + 9, *array.shape[1:]))
    np.testing.assert_array_equal(array[len(expected) :], array.fill_value)


DAYS = [[1, 1], [2, 2], [3, 3]]


@pytest.mark.parametrize("options", [[], ["--chunks=time=2"]])
@pytest.mark.parametrize(
    "declared",
    [schema(), schema({"chunk": 4}), schema({"chunk": 1, "shard": 8}), schema({"chunk": 4}, version=2)],
)
def test_a_killed_run(zarrctl, store, tmp_path, declared, options):
    killed_run(store, declared)
    zarrctl.output("copy", store, "copy.zarr", *options)
    assert xr.open_zarr(tmp_path / "copy.zarr", chunks=None).sizes["time"] == 3
    for name in "a", "z", "ice/area":
        assert_holds(tmp_path / "copy.zarr" / name, DAYS)


@pytest.mark.parametrize(
    ("option", "name"), [("--node=ice", "area"), ("--node=a", ""), ("--variables=a", "a")]
)
def test_a_part_of_a_killed_run(zarrctl, store, tmp_path, option, name):
    killed_run(store, schema({"chunk": 4}))
    zarrctl.output("copy", store, "copy.zarr", option)
    assert_holds(tmp_path / "copy.zarr" / name, DAYS)


@pytest.mark.parametrize("steps", [0, 3])
def test_an_export_of_a_killed_run(zarrctl, with_netcdf, store, tmp_path, steps):
    killed_run(store, schema(calendar="noleap"), steps)
    assert zarrctl.run("copy", store, "run.nc").returncode == 0
    with pytest.importorskip("netCDF4").Dataset(tmp_path / "run.nc") as file:
        assert file["a"][:].tolist() == file["ice/area"][:].tolist() == DAYS[:steps]


def test_lengths_that_no_commit_explains_are_kept(zarrctl, store, tmp_path):
    with libzarr.open(store, "w") as opened, opened.create_dataset("", schema()) as dataset:
        for _ in range(3):
            step(dataset)
    zarr.open_array(store / "z").resize((1, 2))
    zarrctl.output("copy", store, "copy.zarr")
    assert zarr.open_array(tmp_path / "copy.zarr/a")[...].tolist() == DAYS


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("options", [[], ["--to=run"], ["--option=consolidated=true"]])
def test_an_empty_run_whose_times_need_cftime(zarrctl, store, tmp_path, version, options):
    declared = schema(calendar="noleap", version=version)
    with libzarr.open(store, "w") as opened:
        opened.create_dataset("", declared).close()
    zarrctl.output("copy", store, "copy.zarr", *options)
    path = "run" if "--to=run" in options else ""
    assert xr.open_zarr(tmp_path / "copy.zarr" / path, chunks=None).sizes["time"] == 0
    with (
        libzarr.open(tmp_path / "copy.zarr", "a") as opened,
        opened.open_or_create_dataset(path, declared) as dataset,
    ):
        step(dataset)
    assert xr.open_zarr(tmp_path / "copy.zarr" / path, chunks=None).time.dt.year.values.tolist() == [2000]


def test_a_killed_append_of_rows(store, tmp_path):
    with libzarr.open(store, "w") as opened, opened.create_ragged("r", "f8") as rows:
        rows.append([1.0, 2.0])
        earlier = documents(store, store / "r")
        rows.append([3.0])
    restore(earlier)
    libzarr.copy(store, tmp_path / "copy.zarr")
    assert_holds(tmp_path / "copy.zarr/r/node1-data", [1, 2])
    assert_holds(tmp_path / "copy.zarr/r/node0-offsets", [0, 2])


@pytest.mark.parametrize("options", [[], ["--shards=none"]])
def test_a_shard_that_grows_in_place(zarrctl, store, tmp_path, options):
    """The last entry of its index is there before the bytes are."""
    plain = [zarr.codecs.BytesCodec()]
    shard = zarr.codecs.ShardingCodec(chunk_shape=(1, 2), index_codecs=plain, index_location="start")
    values = np.array([*DAYS, [4, 4]], "f4")
    zarr.create_array(store, data=values, chunks=(8, 2), serializer=shard, compressors=None)
    metadata = store / "zarr.json"
    metadata.write_text(json.dumps(json.loads(metadata.read_text()) | {"shape": [3, 2]}))
    (store / "c/0/0").write_bytes((store / "c/0/0").read_bytes()[:-8])
    zarrctl.output("copy", store, "copy.zarr", *options)
    assert_holds(tmp_path / "copy.zarr", DAYS)


@pytest.mark.parametrize("suffix", ["zarr", "nc"])
def test_a_run_that_goes_on(zarrctl, request, store, tmp_path, suffix):
    if suffix == "nc":
        request.getfixturevalue("with_netcdf")
    stop = threading.Event()

    def run():
        while not stop.is_set():
            step(dataset)

    with libzarr.open(store, "w") as opened, opened.create_dataset("", schema({"chunk": 64})) as dataset:
        step(dataset)
        writer = threading.Thread(target=run)
        writer.start()
        try:
            copies = [zarrctl.run("copy", store, f"{number}.{suffix}") for number in range(8)]
        finally:
            stop.set()
            writer.join()
    for number, done in enumerate(copies):
        assert done.returncode == 0, done.stderr
        path = tmp_path / f"{number}.{suffix}"
        with xr.open_dataset(path, engine="zarr" if suffix == "zarr" else "netcdf4") as copy:
            days = np.arange(1, copy.sizes["time"] + 1).repeat(2).reshape(-1, 2)
            np.testing.assert_array_equal(copy.z, days)
        if suffix == "zarr":
            assert_holds(path / "a", days)
