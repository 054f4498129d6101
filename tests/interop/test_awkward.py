"""awkward reads our ragged arrays, and we read those that its to_buffers() makes."""

import json

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load_tree, warnings_as_errors
from interop.values import assert_same

ak = pytest.importorskip("awkward")

pytestmark = in_both_formats

LISTS = [[1.5, 2.5], [], [0.0], [4.0, 5.0, 6.0]]
COUNTS = [[7, 0], [], [9], [10, 11, 2**40]]


def from_buffers(zarr, path):
    with warnings_as_errors():
        group = zarr.open_group(path, mode="r")["rows"]
        buffers = {name: array[...] for name, array in group.arrays()}
    array = ak.from_buffers(group.attrs["form"], group.attrs["length"], buffers)
    assert ak.validity_error(array) == ""
    return array


def store_buffers(zarr, path, version, form, length, buffers):
    attributes = {"form": json.loads(form.to_json()), "length": length}
    group = zarr.open_group(path, mode="w", zarr_format=version).create_group("rows", attributes=attributes)
    for name, values in buffers.items():
        group.create_array(name, data=np.asarray(values), chunks=(3,))


def as_lists(ragged):
    return [
        {field: values.tolist() for field, values in row.items()} if isinstance(row, dict) else row.tolist()
        for row in ragged
    ]


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float16", "float32", "complex128"])
def test_awkward_reads_rows_of_each_type(tmp_path, version, zarr, dtype):
    rows = [np.array(row).astype(dtype) for row in LISTS]
    with libzarr.open(tmp_path, "w") as store, store.create_ragged("rows", dtype, format=version) as ragged:
        assert from_buffers(zarr, tmp_path).to_list() == []
        ragged.extend(rows)
    array = from_buffers(zarr, tmp_path)
    assert str(array.type) == f"4 * var * {dtype}"
    assert array.to_list() == [row.tolist() for row in rows]


@pytest.mark.parametrize("buffer_bytes", [0, 1 << 20])
def test_awkward_and_xarray_read_spectra_that_were_appended_in_pieces(tmp_path, version, zarr, buffer_bytes):
    rng = np.random.default_rng(0)
    lengths = rng.integers(0, 20, 300)
    fields = {"masses": rng.random(lengths.sum()), "intensities": rng.random(lengths.sum(), "float32")}
    expected = ak.Array({name: ak.unflatten(values, lengths) for name, values in fields.items()})
    types = {name: values.dtype for name, values in fields.items()}
    with libzarr.open(tmp_path, "w", write_buffer_bytes=buffer_bytes) as store:
        store.create_dataset("", {"format": version}).close()
        with store.create_ragged("rows", types, chunk=500, shard=1000 if version == 3 else None) as ragged:
            for piece in (expected[:1], expected[1:170], expected[170:]):
                ragged.extend(piece.to_list())
    found = from_buffers(zarr, tmp_path)
    for name, values in fields.items():
        assert_same(ak.num(found[name]), lengths)
        assert_same(ak.flatten(found[name]), values)
    shown = load_tree(tmp_path)["rows"].data_vars.values()
    assert sorted(each.dtype.name for each in shown) == ["float32", "float64", "int64"]  # nothing is masked


def layouts():
    lists = ak.Array(LISTS)
    content = ak.contents.NumpyArray(np.arange(9.0))
    return {
        "lists": lists,
        "a record of lists": ak.Array({"masses": LISTS, "counts": COUNTS}),
        "lists of records": ak.zip({"masses": LISTS, "counts": COUNTS}),
        "offsets that start late": lists[1:],
        "content that goes on": lists[:3],
        "32-bit offsets": ak.Array(ak.contents.ListOffsetArray(ak.index.Index32([1, 3, 3, 6]), content)),
    }


@pytest.mark.parametrize("layout", layouts())
def test_we_read_and_extend_what_to_buffers_made(tmp_path, version, zarr, layout):
    array = layouts()[layout]

    def by_field(array):
        return (ak.Array({name: array[name] for name in array.fields}) if array.fields else array).to_list()

    store_buffers(zarr, tmp_path, version, *ak.to_buffers(array))
    rows = by_field(array)
    with libzarr.open(tmp_path, "r+") as store, store.ragged("rows") as ragged:
        assert as_lists(ragged) == rows
        assert as_lists(ragged[1:3]) == rows[1:3]
        ragged.extend(rows[::-1])
    assert by_field(from_buffers(zarr, tmp_path)) == rows + rows[::-1]


def test_the_fields_of_a_record_may_differ_in_length(tmp_path, version, zarr):
    array = ak.Array({"masses": LISTS, "counts": COUNTS[::-1]})
    store_buffers(zarr, tmp_path, version, *ak.to_buffers(array))
    assert as_lists(libzarr.open(tmp_path).ragged("rows")) == array.to_list()


@pytest.mark.parametrize(
    "damage",
    [
        {"node0-offsets": [0, 2, 1, 3, 6]},
        {"node0-offsets": [0, 2, 2, 3, 7]},
        {"node0-offsets": [-1, 2, 2, 3, 6]},
        {"node0-offsets": [0, 2, 2, 3]},
        {"node1-data": np.arange(6)},
    ],
    ids=["falling", "past the content", "negative", "too few", "another type"],
)
def test_buffers_that_do_not_fit_the_form_are_an_error(tmp_path, version, zarr, damage):
    form, length, buffers = ak.to_buffers(ak.Array(LISTS))
    assert damage.keys() <= buffers.keys()
    store_buffers(zarr, tmp_path, version, form, length, buffers | damage)
    with pytest.raises(libzarr.ZarrError) as caught:
        libzarr.open(tmp_path).ragged("rows")[:]
    assert caught.value.status == "ZARR_CORRUPT"


def test_a_deeper_form_is_refused(tmp_path, version, zarr):
    store_buffers(zarr, tmp_path, version, *ak.to_buffers(ak.Array([LISTS])))
    with pytest.raises(libzarr.ZarrError) as caught:
        libzarr.open(tmp_path).ragged("rows")
    assert caught.value.status == "ZARR_UNSUPPORTED"


def test_what_only_looks_like_lists_of_numbers_is_refused(zarr, tmp_path, version):
    for values, words in [
        (["ab", ""], "an array of strings"),
        ([b"ab"], "an array of byte strings"),
        ([{"name": "ab", "mass": [1.5]}], "an array of strings"),
        (ak.unflatten(np.array([1, 2], "m8[s]"), [2]), "timedelta64"),
    ]:
        store_buffers(zarr, tmp_path, version, *ak.to_buffers(ak.Array(values)))
        with libzarr.open(tmp_path) as store, pytest.raises(libzarr.ZarrError, match=words):
            store.ragged("rows")
