"""Writers in R leave the brackets off a list of one."""

import json

import libzarr
import pytest


@pytest.mark.parametrize(("version", "shards"), [(2, None), (3, None), (3, 4)])
def test_bare_lengths_are_read_and_the_array_can_grow(tmp_path, zarr, version, shards):
    with libzarr.open(tmp_path, "w") as store:
        layout = {"chunks": 2, "shards": shards, "dimension_names": ["time"]}
        store.create_array("", shape=3, dtype="i4", format=version, **layout)[...] = [4, 5, 6]

    def unbox(members):
        keys = "shape", "chunks", "chunk_shape", "dimension_names", "_ARRAY_DIMENSIONS"
        return {key: value[0] if key in keys else value for key, value in members.items()}

    for name in [".zarray", ".zattrs"] if version == 2 else ["zarr.json"]:
        (tmp_path / name).write_text(json.dumps(json.loads((tmp_path / name).read_text(), object_hook=unbox)))
    if version == 2:
        assert zarr.open_array(tmp_path, mode="r")[...].tolist() == [4, 5, 6]
    with libzarr.open(tmp_path, "r+") as store:
        array = store.array()
        assert (array[...].tolist(), array.dimension_names) == ([4, 5, 6], ("time",))
        assert libzarr.verify(store)[-1]["kind"] == "checked"
        array.append([7])
        array.append([8])
    assert libzarr.open(tmp_path).array()[...].tolist() == [4, 5, 6, 7, 8]
