"""Ten times as many nodes or variables cost about ten times the bytes, not a hundred times."""

import json
import time
from pathlib import Path

import libzarr
import numpy as np
import pytest

pytestmark = pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="it needs Linux's count of bytes")


def bytes_moved():
    counts = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    return int(counts["rchar"]) + int(counts["wchar"])


def listed(path):
    if (path / ".zmetadata").exists():
        return {
            key.removesuffix("/.zarray") for key in json.loads((path / ".zmetadata").read_text())["metadata"]
        }
    return set(json.loads((path / "zarr.json").read_text())["consolidated_metadata"]["metadata"])


@pytest.mark.parametrize("version", [2, 3])
def test_arrays_with_attributes_in_a_consolidated_store(tmp_path, version):
    def cost(count):
        with libzarr.open(tmp_path / str(count), "w") as store:
            for i in range(count):
                store.create_array(f"old{i}", shape=4, dtype="f4", format=version)
            store.consolidate()
            before = bytes_moved()
            for i in range(count):
                store.create_array(f"new{i}", shape=4, dtype="f4").attrs["scale_factor"] = 2.0
                store[f"old{i}"].attrs.update(units="K", long_name="temperature")
                store[f"old{i}"].resize(5)
        assert f"new{count - 1}" in listed(tmp_path / str(count))
        return bytes_moved() - before

    assert cost(300) < 15 * cost(30)


def variable(name, dimensions=("time", "x"), **more):
    return {"variables": {name: {"type": "float32", "dimensions": list(dimensions), **more}}}


def start(store, version=3, path=""):
    schema = libzarr.Schema({"dimensions": {"time": {"grows": True}, "x": 2}}, format=version)
    schema.add_coordinate("time", "int32")
    schema.add_coordinate("height", "float32", ["x"], values=[2, 10])
    schema.add_group("sub")
    return store.create_dataset(path, schema)


@pytest.mark.parametrize(("version", "path", "prefix"), [(2, "", ""), (3, "", ""), (3, "run", "sub/")])
def test_variables_that_are_added_one_by_one(tmp_path, version, path, prefix):
    def cost(count):
        with libzarr.open(tmp_path / str(count), "w") as store, start(store, version, path) as run:
            before = bytes_moved()
            run.begin_step(0)
            for i in range(count):
                run.add(variable(f"{prefix}v{i}"))
                run.write(f"{prefix}v{i}", np.array([i, 1]))
            run.commit()
            assert (
                len([name for name in listed(tmp_path / str(count)) if name.split("/")[-1][0] == "v"])
                == count
            )
            moved = bytes_moved() - before
        with libzarr.open(tmp_path / str(count), consolidated=True) as store:
            assert store.dataset(path).read(f"{prefix}v{count - 1}").tolist() == [[count - 1, 1]]
        return moved

    assert cost(600) < 6 * cost(150)


@pytest.mark.parametrize("version", [2, 3])
def test_variables_are_the_same_whether_added_through_one_handle_or_many(tmp_path, version):
    schemas = [variable(f"v{i}") for i in range(3)]
    schemas += [variable("map", ["x"]), variable("sub/deep"), variable("chunked", chunks=[7, 1])]
    schemas += [
        {"coordinates": {"depth": {"type": "int8", "dimensions": ["x"]}}},
        variable("late"),
        variable("a"),
    ]

    def build(name, reopens):
        with libzarr.open(tmp_path / name, "w") as store:
            run = start(store, version)
            for schema in schemas:
                run = store.dataset() if reopens else run
                run.add(schema)
            with pytest.raises(libzarr.ZarrError, match="already exists"):
                run.add(variable("sub/deep"))
            run.begin_step(0)
            run.commit()
            arrays = {path: store[path] for path in store.group().walk() if path != "sub"}
            return (
                run.variables,
                run.dimensions,
                {path: (a.metadata, dict(a.attrs)) for path, a in arrays.items()},
            )

    assert build("one", False) == build("many", True)


def test_a_variable_that_is_added_beside_an_appender_gets_its_steps(tmp_path):
    with libzarr.open(tmp_path, "w") as store, libzarr.open(tmp_path, "r+") as other:
        run, adder = start(store), other.dataset()
        for step in range(3):
            for i in range(3):
                adder.add(variable(f"v{step}{i}"))
            run.begin_step(step)
            run.commit()
        assert {array.shape[0] for array in other.arrays() if "time" in array.dimension_names} == {3}


def test_a_miss_in_a_large_group_looks_at_a_few_members(tmp_path):
    with libzarr.open(tmp_path, "w") as store:
        for i in range(100):
            store.create_group(f"station{i:03}")
        store.flush()
        # Looking into any of these is an error, which would drop the hint.
        for i in range(30, 100):
            (tmp_path / f"station{i:03}/zarr.json").unlink()
            (tmp_path / f"station{i:03}/zarr.json").symlink_to("nowhere")
        with pytest.raises(KeyError, match='did you mean "station007"'):
            store["statoin007"]
        with pytest.raises(KeyError, match="station011 and more"):
            store["x"]


def test_a_miss_among_many_labels_names_a_near_one(store):
    schema = libzarr.Schema({"dimensions": {"x": 5000}})
    schema.add_coordinate("x", str, values=np.array([f"buoy_{i:04}" for i in range(5000)], object))
    with pytest.raises(KeyError, match='did you mean "buoy_4321"'):
        store.create_dataset("", schema).positions("x", "buoy_4321 ")


def test_many_attributes_keep_their_order_and_are_found(store):
    group = store.create_group("g", attrs={f"k{i}": i for i in range(3000)})
    group.attrs.update({f"k{i}": -i for i in range(2000, 5000)})
    del group.attrs["k7"]
    expected = {f"k{i}": i if i < 2000 else -i for i in range(5000) if i != 7}
    assert list(group.attrs.asdict().items()) == list(expected.items())
    assert [group.attrs.get(f"k{i}") for i in (6, 7, 8, 4999, 5000)] == [6, None, 8, -4999, None]


def test_a_closed_store_leaves_no_background_thread(tmp_path):
    def write_and_close():
        with libzarr.open(tmp_path, "w", background_bytes="1M", threads=1) as store:
            store.create_array("a", shape=8, dtype="f4")[1] = 1

    def threads():
        return {task.name for task in Path("/proc/self/task").iterdir()}

    write_and_close()
    before = threads()
    for _ in range(20):
        write_and_close()
    # An idle thread of an open store would stay for five seconds.
    for _ in range(200):
        if threads() <= before:
            break
        time.sleep(0.01)
    assert threads() <= before
