"""Declarations and steps that cannot be right are refused with their cause."""

import json

import libzarr
import pytest


def document(**changes):
    return {
        "zarr_format": 3,
        "node_type": "array",
        "shape": [4, 4],
        "data_type": "float32",
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2, 2]}},
        "chunk_key_encoding": {"name": "default"},
        "fill_value": 0,
        "codecs": [{"name": "bytes"}],
    } | changes


def before_bytes(name, **configuration):
    return document(codecs=[{"name": name, "configuration": configuration}, {"name": "bytes"}])


def after_bytes(name, **configuration):
    return document(codecs=[{"name": "bytes"}, {"name": name, "configuration": configuration}])


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        (document(chunk_grid={"name": "hexagonal"}), 'grid "hexagonal"'),
        (document(chunk_key_encoding={"name": "default", "configuration": {"separator": "-"}}), "separator"),
        (document(data_type={"name": "fixed_length_utf32", "configuration": {"length_bytes": 6}}), "of 4"),
        (before_bytes("transpose", order=[0, 0]), "not a permutation"),
        (before_bytes("numcodecs.packbits"), "needs bool"),
        (before_bytes("numcodecs.delta", dtype="<f8"), "set up for float64"),
        (before_bytes("numcodecs.quantize", digits=1, dtype="<i4"), "needs a real type"),
        (before_bytes("numcodecs.fixedscaleoffset", scale=0, offset=0), "scale not 0"),
        (after_bytes("transpose", order=[1, 0]), "needs an array"),
        (after_bytes("numcodecs.lzma", format=3), "needs filters"),
    ],
)
def test_a_faulty_document_is_named(tmp_path, metadata, words):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/zarr.json").write_text(json.dumps(metadata))
    with pytest.raises(libzarr.ZarrError, match=words) as caught:
        libzarr.open(tmp_path)["a"][...]
    assert str(caught.value).startswith(f"{tmp_path}: a")


def schema(dimension, **variable):
    variables = {"v": {"type": "int16", "dimensions": ["t"], **variable}}
    return {"dimensions": {"t": dimension}, "variables": variables}


GROWS = {"grows": True}


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        (schema(-2), "negative"),
        (schema({"length": 2, "chunk": -2}), "chunk length"),
        (schema({"length": 2, "shard": -2}), "shard length"),
        (schema(GROWS, chunks=[-1]), "which grows"),
        (schema(2, dimensions=["t"] * 33), "rank 33"),
        (schema(2, missing_value=1, attributes={"_FillValue": 2}), "two missing values, 1 and 2"),
    ],
)
def test_a_faulty_schema_stores_nothing(tmp_path, declared, words):
    with libzarr.open(tmp_path, "w") as store, pytest.raises(libzarr.ZarrError, match=words):
        store.create_dataset("", libzarr.Schema(declared))
    assert list(tmp_path.iterdir()) == []


def test_open_steps_stop_what_would_lose_them(store):
    declared = schema(GROWS)
    declared["dimensions"]["x"] = 2
    dataset = store.create_dataset("", libzarr.Schema(declared))
    dataset.begin_step()
    dataset.write("v", [5])
    for call in dataset.refresh, lambda: dataset.set_growing("x"):
        with pytest.raises(libzarr.ZarrError, match="steps are open"):
            call()
    dataset.commit()
    assert store["v"][:].tolist() == [5]


def test_no_step_is_taken_past_an_unreadable_variable(tmp_path):
    with libzarr.open(tmp_path, "w") as store:
        store.create_dataset("", libzarr.Schema(schema(GROWS))).close()
        store.create_array("w", shape=0, chunks=1, dtype="i1", dimension_names=["t"])
    (tmp_path / "w/zarr.json").write_text("{")
    with pytest.raises(libzarr.ZarrError, match="may need the steps too"):
        libzarr.open(tmp_path, "r+").dataset().begin_step()


def test_steps_are_taken_in_the_group_that_has_their_coordinate(store):
    for path in "t", "g/v":
        store.create_array(path, shape=1, chunks=1, dtype="i1", dimension_names=["t"])
    below = store.dataset("g")
    below.set_growing("t")
    with pytest.raises(libzarr.ZarrError, match='"t" belongs to the root'):
        below.begin_step(1)
