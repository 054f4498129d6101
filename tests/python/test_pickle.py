"""A pickle holds the place of a store or node, which a worker opens again."""

import copy
import multiprocessing
import operator
import pickle
from concurrent.futures import ProcessPoolExecutor

import libzarr
import pytest

# Python warns of any fork beside threads, and the library's own threads are made for it.
pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")

SCHEMA = {
    "dimensions": {"step": {"grows": True}, "x": 2},
    "variables": {"t": {"type": "int32", "dimensions": ["step", "x"]}},
}


def filled(store):
    array = store.create_array("g/a", shape=4, dtype="int32", chunks=2)
    array[...] = [1, 2, 3, 4]
    return array


def again(thing):
    return pickle.loads(pickle.dumps(thing))


def workers(method):
    return ProcessPoolExecutor(1, multiprocessing.get_context(method))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_reads_and_writes(tmp_path, method):
    array = filled(libzarr.open(tmp_path, "w", write_buffer_bytes="1M"))
    array[0] = 7  # waits in the buffer
    with workers(method) as pool:
        assert pool.submit(operator.getitem, array, [3, 0]).result().tolist() == [4, 7]
        pool.submit(operator.setitem, array, 2, 9).result()
    assert array[...].tolist() == [7, 2, 9, 4]


def test_a_forked_worker_uses_what_it_inherits(tmp_path):
    array = filled(libzarr.open(tmp_path, "w"))
    worker = multiprocessing.get_context("fork").Process(target=lambda: array.write(..., array[::-1]))
    worker.start()
    worker.join()
    assert array[...].tolist() == [4, 3, 2, 1]


@pytest.mark.parametrize("mode", ["w", "w-", "a"])
def test_opening_again_erases_nothing(tmp_path, mode):
    store = libzarr.open(tmp_path / "new.zarr", mode)
    assert list(again(store)) == []
    array = filled(store)
    assert again(again(store))["g/a"][0] == again(store["g"])["a"][0] == copy.deepcopy(array)[0] == 1


def test_the_options_and_a_read_only_mode_are_kept(tmp_path):
    filled(libzarr.open(tmp_path, "w")).resize(6)
    array = again(libzarr.open(tmp_path, missing_chunks="error")["g/a"])
    with pytest.raises(KeyError, match="c/2"):
        array[5]
    with pytest.raises(libzarr.ZarrError) as caught:
        array[0] = 0
    assert caught.value.status == "ZARR_READ_ONLY"


def test_what_a_copy_writes_never_waits_in_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("ZARR_OPTIONS", "write_buffer_bytes=1M")
    array = again(filled(libzarr.open(tmp_path, "w", background_bytes="1M")))
    array[0] = 7
    assert libzarr.open(tmp_path)["g/a"][0] == 7


@pytest.mark.parametrize("url", ["a.zarr", "../here 100%/a.zarr", "file://a.zarr"])
def test_a_relative_path_outlives_the_working_directory(tmp_path, monkeypatch, url):
    (tmp_path / "here 100%").mkdir()
    monkeypatch.chdir(tmp_path / "here 100%")
    array = filled(libzarr.open(url, "w"))
    monkeypatch.chdir(tmp_path)
    assert again(array)[3] == 4


def test_datasets_and_ragged_arrays_open_again(tmp_path):
    with libzarr.open(tmp_path, "w") as store:
        run, rows = store.create_dataset("run", SCHEMA), store.create_ragged("rows", "int8")
    rows.append([1, 2])
    run.begin_step()
    run.write("t", [3, 4])
    assert again(run).steps == 0
    run.commit()
    assert again(run).read("t").tolist() == again(run["t"])[...].tolist() == [[3, 4]]
    assert again(rows)[0].tolist() == [1, 2]


def test_a_copy_writes_into_an_open_step(tmp_path):
    run = libzarr.open(tmp_path, "w").create_dataset("", SCHEMA)
    run.begin_step()
    again(again(run["t"]))[0:1] = [5, 6]
    run.commit()
    assert run.read("t").tolist() == [[5, 6]]


@pytest.mark.parametrize("version", [2, 3])
def test_metadata_that_is_not_stored_goes_along(tmp_path, store, version):
    model = store.create_array("", shape=3, dtype="i2", format=version, attrs={"n": 1})
    array = libzarr.open(tmp_path, "w").array_from_metadata("a", model.metadata, model.attrs)
    array.assume_length(0, 5)
    assert (again(array).shape, again(array).attrs["n"]) == ((5,), 1)


def test_memory_is_for_this_process_and_only_by_name(store):
    with pytest.raises(TypeError, match=r"memory://.*use a folder"):
        pickle.dumps(filled(store))
    array = filled(libzarr.open("memory://pickled", "w"))
    assert again(array)[3] == 4
    with workers("fork") as pool, pytest.raises(ValueError, match="another process"):
        pool.submit(pickle.loads, pickle.dumps(array)).result()


def test_an_archive_goes_only_to_readers(tmp_path):
    with (
        libzarr.open(tmp_path / "a.zip", "w") as store,
        filled(store) as array,
        pytest.raises(TypeError, match="one writer"),
    ):
        pickle.dumps(array)
    assert again(libzarr.open(tmp_path / "a.zip")["g/a"])[3] == 4


def test_what_is_closed_or_a_view_is_refused(tmp_path):
    array = filled(libzarr.open(tmp_path, "w"))
    with pytest.raises(TypeError, match="view"):
        pickle.dumps(array.attrs)
    array.close()
    with pytest.raises(ValueError, match="closed"):
        pickle.dumps(array)
