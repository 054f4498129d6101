"""A handle whose array another program has replaced, moved or cut fails, and spoils nothing."""

import shutil
from contextlib import contextmanager

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, xr

VALUES = np.arange(100, dtype="f4").reshape(10, 10)
ORIGINAL = {"shape": (10, 10), "dtype": "f4", "chunks": (1, 10), "compressors": None, "fill_value": 0}


def create(zarr, path, version, **changes):
    array = zarr.create_array(path, **ORIGINAL | changes, zarr_format=version, overwrite=True)
    array[...] = VALUES[: array.shape[0]]
    return array


def files(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


@contextmanager
def gone(words):
    with pytest.raises(libzarr.ZarrError, match=words) as caught:
        yield
    assert caught.value.status == "ZARR_NOT_FOUND"


@in_both_formats
@pytest.mark.parametrize(
    "changes", [{"chunks": (10, 1)}, {"dtype": "i4"}, {"compressors": "auto"}, {"fill_value": 5}], ids=str
)
@pytest.mark.parametrize("options", [{}, {"write_buffer_bytes": "1M"}, {"background_bytes": "1M"}], ids=str)
def test_another_layout(zarr, tmp_path, version, changes, options):
    create(zarr, tmp_path, version)
    with libzarr.open(tmp_path, "r+", **options) as store, store.array() as array:
        assert array[3, 4] == 34
        create(zarr, tmp_path, version, **changes)
        before = files(tmp_path)
        for use in (lambda: array[...], lambda: array.grid.read((3, 0)), lambda: array.write(3, -1)):
            with gone("replaced"):
                use()
        assert files(tmp_path) == before
        array.refresh()
        assert np.array_equal(array[...], VALUES)


@in_both_formats
def test_a_write_that_was_waiting_is_dropped_with_an_error(zarr, tmp_path, version):
    create(zarr, tmp_path, version)
    with libzarr.open(tmp_path, "r+", write_buffer_bytes="1M") as store, store.array() as array:
        array[3, :5] = -1
        replacement = create(zarr, tmp_path, version, chunks=(10, 1))
        with gone("replaced"):
            store.flush()
    assert np.array_equal(replacement[...], VALUES)


@in_both_formats
def test_a_shorter_array_serves_only_what_it_has(zarr, tmp_path, version):
    theirs = create(zarr, tmp_path, version)
    with libzarr.open(tmp_path, "r+") as store, store.array() as array:
        theirs.resize((4, 10))
        assert np.array_equal(array[:4], VALUES[:4])
        for use in (lambda: array[4], lambda: array.oindex[[9, 0]], lambda: array.write((5, 5), 1)):
            with gone(r"cut the array to the shape \(4, 10\)"):
                use()
        theirs.append(VALUES[4:])
        assert np.array_equal(array[...], VALUES)


@in_both_formats
def test_attributes_and_growth_by_another_library_are_no_replacement(zarr, tmp_path, version):
    with libzarr.open(tmp_path, "w") as store:
        array = store.create_array("", shape=(10, 10), dtype="f4", chunks=(3, 10), format=version)
        array[...] = VALUES
        theirs = zarr.open_array(tmp_path, mode="r+")
        theirs.attrs["scale_factor"] = 2
        theirs.append(VALUES)
        array[0] = 7
        assert array[:2, 0].tolist() == theirs[:2, 0].tolist() == [7, 10]


def write_dataset(path, version, labels=(1, 2, 3), mode="w", **encoding):
    dataset = xr.Dataset({"n": ("x", np.array(labels) * 10.0)}, {"x": list(labels)})
    encodings = {"n": encoding} if encoding else {}
    dataset.to_zarr(path, mode=mode, zarr_format=version, consolidated=False, encoding=encodings)


@in_both_formats
def test_a_dataset_that_was_packed_anew(tmp_path, version):
    write_dataset(tmp_path, version, dtype="i2", scale_factor=0.5, _FillValue=-1)
    with libzarr.open(tmp_path, "r+") as store, store.dataset() as dataset:
        write_dataset(tmp_path, version, dtype="i2", scale_factor=0.25, _FillValue=-1)
        for use in (lambda: dataset.read("n"), lambda: dataset.write("n", [1.0, 2.0, 3.0])):
            with gone("packing"):
                use()
        dataset.refresh()
        assert dataset.read("n").tolist() == [10, 20, 30]


@in_both_formats
def test_a_dataset_that_was_transposed(tmp_path, version):
    square = xr.Dataset({"n": (("y", "x"), VALUES)})
    square.to_zarr(tmp_path, zarr_format=version, consolidated=False)
    with libzarr.open(tmp_path) as store, store.dataset() as dataset:
        square.transpose().to_zarr(tmp_path, mode="w", zarr_format=version, consolidated=False)
        with gone("dimensions"):
            dataset.read("n")


@in_both_formats
def test_the_steps_that_a_restart_has_kept_are_still_read_by_label(zarr, tmp_path, version):
    write_dataset(tmp_path, version)
    with libzarr.open(tmp_path) as store, store.dataset() as dataset:
        for name in "xn":
            zarr.open_array(tmp_path / name, mode="r+").resize(2)
        assert dataset.read("n", x=2) == 20
        with gone("no label 3"):
            dataset.read("n", x=3)


@in_both_formats
@pytest.mark.parametrize("mode", ["w", "a"])
def test_labels_follow_a_dataset_that_was_written_anew(tmp_path, version, mode):
    write_dataset(tmp_path, version)
    with libzarr.open(tmp_path) as store, store.dataset() as dataset:
        assert dataset.read("n", x=3) == 30
        write_dataset(tmp_path, version, labels=(3, 4, 5), mode=mode)
        assert dataset.read("n", x=3) == 30


def test_a_dataset_and_a_ragged_array_whose_folder_was_moved(tmp_path):
    write_dataset(tmp_path / "s.zarr", 3)
    with libzarr.open(tmp_path / "s.zarr", "r+") as store:
        dataset, rows = store.dataset(), store.create_ragged("r", "i4")
        rows.extend([[1, 2], [3]])
        array = store["n"]
        (tmp_path / "s.zarr").rename(tmp_path / "moved.zarr")
        for use in (
            lambda: dataset.read("n"),
            lambda: dataset.write("n", [1.0, 2.0, 3.0]),
            lambda: rows[0],
            array.grid.stored,
        ):
            with gone("no longer exists"):
                use()
        assert not (tmp_path / "s.zarr").exists()


@in_both_formats
def test_a_running_model_leaves_a_replaced_variable_alone(zarr, tmp_path, version):
    schema = libzarr.Schema({"dimensions": {"step": {"grows": True}, "x": 10}}, format=version)
    schema.add_coordinate("step", "int32")
    schema.add_variable("v", "float32", ["step", "x"])
    store = libzarr.open(tmp_path, "w")
    run = store.create_dataset("", schema)
    run.begin_step(0)
    run.commit()
    shutil.rmtree(tmp_path / "v")
    create(zarr, tmp_path / "v", version)
    before = files(tmp_path / "v")
    with gone("replaced"):
        run.begin_step(1)
        run.write("v", np.full(10, -1))
        run.commit()
    with pytest.raises(libzarr.ZarrError, match="not committed"):
        run.close()
    store.close()
    assert files(tmp_path / "v") == before
