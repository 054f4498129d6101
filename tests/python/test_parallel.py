"""Writers that leave the metadata to another."""

import libzarr
import pytest


@pytest.mark.parametrize("version", [2, 3])
def test_nodes_open_from_metadata_that_is_not_stored(store, version):
    elsewhere = libzarr.open("memory://", "w").create_array(
        "", shape=3, dtype="i2", format=version, attrs={"n": 1}
    )
    array = store.array_from_metadata("a", elsewhere.metadata, elsewhere.attrs if version == 2 else None)
    group = store.group_from_metadata("g", version, {"n": 2})
    assert (array.shape, array.dtype, array.attrs["n"]) == ((3,), "int16", 1)
    assert (group.format, group.attrs["n"]) == (version, 2)
    assert list(store.raw) == []


@pytest.mark.parametrize(
    "flush", [lambda store, array: array.flush(), lambda store, array: store.flush_chunks()]
)
def test_another_writer_fills_a_step_before_its_commit(tmp_path, flush):
    schema = {
        "dimensions": {"step": {"grows": True, "chunk": 2}, "x": {"length": 4, "chunk": 2}},
        "variables": {"t": {"type": "int32", "dimensions": ["step", "x"]}},
    }
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        other = libzarr.open(tmp_path, "r+", write_buffer_bytes="1M")
        part = other.array_from_metadata("t", dataset["t"].metadata)
        dataset.begin_step()
        dataset.write("t", [1, 2], x=libzarr.Positions(slice(2)))
        before = dict(store.raw)
        part.assume_length(0, 1)
        part[0, 2:] = [3, 4]
        assert dict(store.raw) == before
        flush(other, part)
        assert dict(store.raw) == before | {"t/c.0.1": store.raw["t/c.0.1"]}
        dataset.commit()
        assert libzarr.open(tmp_path)["t"][...].tolist() == [[1, 2, 3, 4]]
        part.assume_length(0, None)
        part.refresh()
        part.append([[5, 6, 7, 8]])
        assert part.shape == (2, 4)
        other.close()
