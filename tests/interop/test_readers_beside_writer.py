"""Other libraries read committed steps while shards grow and are rewritten, and get the right values."""

import os
import random

import libzarr
import numpy as np
import pytest
from interop.job import CELLS, VARIABLES, Job, schema, step_values, write_step
from interop.strict_xarray import warnings_as_errors, xr

JOB = 1
LENGTHS_TO_SEE = 20  # which shows that the writer ran meanwhile

with_and_without_compression = pytest.mark.parametrize("codec", [None, "none"], ids=["default", "none"])


def chosen_steps(array, places):
    """The place 0 is the first step, and 1 is the last."""
    steps = [round(place * (array.shape[0] - 1)) for place in places]
    return {step: np.asarray(array[step]) for step in steps}


@pytest.fixture(params=["zarr-python", "xarray", "TensorStore"])
def read_steps(request, zarr):
    """Opens a variable anew. Only xarray takes its length from the consolidated metadata."""

    def with_zarr(path, name, places):
        return chosen_steps(zarr.open_array(path / name, mode="r"), places)

    def with_xarray(path, name, places):
        with warnings_as_errors():
            dataset = xr.open_zarr(path, chunks=None, decode_times=False)
        assert dataset.time.values.tolist() == list(range(dataset.sizes["time"]))
        return chosen_steps(dataset[name], places)

    if request.param == "TensorStore":
        tensorstore = request.getfixturevalue("tensorstore")
        return lambda path, name, places: tensorstore.read_steps(str(path / name), places)
    return with_zarr if request.param == "zarr-python" else with_xarray


@with_and_without_compression
def test_random_steps_are_read_beside_a_running_writer(zarr, read_steps, tmp_path, codec):
    chance = random.Random(1)
    with Job(os.environ) as writer:
        writer.order("open", str(tmp_path), {}, JOB, schema(codec))
        assert writer.do("step", 1).errors == []
        read_steps(tmp_path, "field", [0])  # so that the writer does not run while the reader starts
        writer.order("step_until_next_order")
        last_steps = set()
        for _ in range(50 * LENGTHS_TO_SEE):
            for name in VARIABLES:
                # The last step lies in the shard that is changing.
                found = read_steps(tmp_path, name, [1, chance.random(), chance.uniform(0.9, 1)])
                for step, values in found.items():
                    np.testing.assert_array_equal(values, step_values(name, JOB, step), f"{name}[{step}]")
            last_steps.add(max(found))
            if len(last_steps) == LENGTHS_TO_SEE:
                break
        assert writer.do("close").errors == []
    assert len(last_steps) == LENGTHS_TO_SEE
    assert zarr.open_array(tmp_path / "field", mode="r").shards is not None, "the default has no shards"


def interrupted_store(zarr, path, interruption):
    """A folder that calls `interruption` once it has served its first range, which is a shard's index."""

    class Interrupted(zarr.storage.LocalStore):
        ranges = 0

        def _served(self, byte_range):
            self.ranges += byte_range is not None
            if byte_range is not None and self.ranges == 1:
                interruption()

        async def get(self, key, prototype=None, byte_range=None):
            data = await super().get(key, prototype, byte_range)
            self._served(byte_range)
            return data

        def get_sync(self, key, *, prototype=None, byte_range=None):
            data = super().get_sync(key, prototype=prototype, byte_range=byte_range)
            self._served(byte_range)
            return data

    return Interrupted(path, read_only=True)


@with_and_without_compression
@pytest.mark.parametrize("name", ["field", "sharded"])
@pytest.mark.parametrize("change", ["steps", "larger", "smaller", "missing"])
def test_a_shard_changes_between_the_reads_of_its_index_and_its_chunk(zarr, tmp_path, codec, name, change):
    flat, noise = np.ones(CELLS, "float32"), np.random.default_rng(1).random(CELLS, "float32")
    old, new = {
        "steps": (flat, None),
        "larger": (flat, noise),
        "smaller": (noise, flat),
        "missing": (noise, np.full(CELLS, np.nan, "float32")),  # which needs no chunk at all
    }[change]
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema(codec)) as dataset:
        for step in range(3):
            write_step(dataset, JOB, step)
        dataset.write(name, old, time=0.0)
        dataset.commit()

        def go_on():
            write_step(dataset, JOB, 3)
            if new is not None:
                dataset.write(name, new, time=0.0)
            write_step(dataset, JOB, 4)

        folder = interrupted_store(zarr, tmp_path, go_on)
        found = zarr.open_array(folder, path=name, mode="r")[1]
        assert folder.ranges > 1, "the index and the chunk were not read one after the other"
        np.testing.assert_array_equal(found, step_values(name, JOB, 1))

    expected = [old if new is None else new, *(step_values(name, JOB, step) for step in range(1, 5))]
    np.testing.assert_array_equal(zarr.open_array(tmp_path / name, mode="r")[:], expected)
