"""Each count, rank, axis and size in the C headers is refused if it is negative or absurd."""

import ctypes
import re
from contextlib import ExitStack
from pathlib import Path

import libzarr
import pytest
from libzarr._library import lib
from libzarr._marshal import made

HEADERS = "".join(path.read_text() for path in sorted(Path(__file__).parents[2].glob("include/zarr/*.h")))
FUNCTIONS = {
    name: [
        re.fullmatch(r"(.*?)(\w+)(\[\])?", " ".join(text.split())).groups("")
        for text in parameters.split(",")
    ]
    for name, parameters in re.findall(r"ZARR_API zarr_status (\w+)\(([^)]*)\);", HEADERS)
}
BAD = {"size_t ": [-1, 1 << 61], "int32_t ": [-1, (1 << 31) - 1], "int64_t ": [-2, -(1 << 61)]}
NO_COUNTS = {"raw", "replace", "to_update", "with_metadata", "any_thread"}
NO_COUNTS |= {"start", "stop", "step", "offset_bytes"}  # checked against an array when they are used
ANY_LARGE_NUMBER = {"sharers", "workers", "bits", "keep"}
# Those of a callback need its zarr_call, and a report's missing row is ZARR_NOT_FOUND.
CASES = [
    (name, parameter, value)
    for name, parameters in FUNCTIONS.items()
    if not name.startswith(("zarr_call_", "zarr_report_", "zarr_credentials_"))
    for kind, parameter, is_array in parameters
    if parameter not in NO_COUNTS and not is_array
    for value in BAD.get(kind, [])[: 1 if parameter in ANY_LARGE_NUMBER else 2]
]
# These lengths size a buffer, or select from a stored array.
CASES += [
    (f"zarr_{name}", parameter, 1 << 61)
    for name, parameter in [
        ("array_append", "length"),
        ("array_append_strided", "length"),
        ("array_append_strings", "length"),
        ("schema_add_axis", "length"),
        ("schema_add_axis_strings", "length"),
        ("ragged_append", "rows"),
        ("ragged_truncate", "rows"),
        ("ragged_offsets", "first"),
        ("ragged_offsets", "count"),
        ("ragged_read", "count"),
        ("dataset_truncate", "steps"),
    ]
]
INT64, STRING = (int(re.search(rf"ZARR_{name} = (\d+)", HEADERS)[1]) for name in ("INT64", "STRING"))
SCHEMA = b"""{"dimensions": {"t": {"grows": true}, "x": 1},
              "variables": {"x": {"type": "int64", "dimensions": ["x"]},
                            "v": {"type": "int64", "dimensions": ["t"]}}}"""
STREAMS = b"""{"dimensions": {"t": {"grows": true}, "i": 1},
  "coordinates": {"t": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}}},
  "fields": {"x": {"type": "float64", "dimensions": ["i"]}},
  "streams": {"day": {"every": "day", "statistics": {"x": {"from": "x", "method": "sum"}}}}}"""
NEED_STREAMS = tuple(f"zarr_dataset_{name}" for name in ("sample", "checkpoint", "hold_cells", "set_workers"))


def sound_arguments(stack, dtype):
    """By type, or by the noun or type and the name: values with which the call works."""

    def new(create, release, *arguments):
        return stack.enter_context(
            made(getattr(lib, f"zarr_{create}"), getattr(lib, f"zarr_{release}"), *arguments)
        )

    def numbers(*values):
        return (ctypes.c_int64 * 64)(*values)

    store = new("store_open", "store_close", b"memory://", b"w", None)
    builder = new("builder_new", "builder_free", dtype, 1, numbers(1))
    array = new("array_create", "array_close", store, b"x", builder)
    schema = new("schema_from_json", "schema_free", SCHEMA)
    lib.zarr_schema_set_values(schema, b"x", INT64, numbers(), 8)
    texts, types = (ctypes.c_char_p * 1)(b"x"), (ctypes.c_int32 * 1)(INT64)
    ragged = new("ragged_create", "ragged_close", store, b"r", 1, texts, types, None)
    attrs = lib.zarr_array_attrs(array)
    lib.zarr_attrs_set_json(attrs, b"x", b"[1]")
    buffer = numbers()
    run = new("dataset_create", "dataset_close", store, b"s", new("schema_from_json", "schema_free", STREAMS))
    lib.zarr_dataset_advance(run, 0, 1)
    lib.zarr_dataset_sample(run, b"x", INT64, buffer, 8)
    lib.zarr_dataset_advance(run, 1, 1)
    days = new("dataset_open", "dataset_close", store, b"s/day")
    return {
        "zarr_store *": store,
        "zarr_builder *": builder,
        "zarr_array *": array,
        "zarr_attrs *": attrs,
        "zarr_schema *": schema,
        "zarr_ragged *": ragged,
        "zarr_dataset *": new("dataset_create", "dataset_close", store, b"d", schema),
        "run": run,
        "zarr_forcing *": new("forcing_open", "forcing_close", days, b"x", None, b"linear", None, None, None),
        "zarr_selection *": new("selection_new", "selection_free", 1),
        "zarr_labels *": new("labels_new", "labels_free"),
        "zarr_options *": new("options_new", "options_free"),
        "zarr_copy *": new("copy_new", "copy_free", store, b"x"),
        "zarr_backend *": new("backend_new", "backend_free", b"x", None, None),
        "zarr_dtype ": INT64,
        "zarr_dtype *": types,
        "char *": b"x",
        "char **": texts,
        "void **": (ctypes.c_void_p * 1)(ctypes.addressof(buffer)),
        "size_t *": numbers(8),
        "size_t ": 1,
        "int32_t ": 1,
        "int64_t ": 1,
        "double ": 0.5,
        "pointer": buffer,
        "int32_t axis": 0,
        "size_t bytes": 8,
        "int64_t first": 0,
        "int32_t worker": 0,
        "int32_t format": 3,
        "int64_t offset_bytes": 0,
        "int64_t *offsets": numbers(0, 1),
        "char *metadata": ctypes.string_at(new("array_metadata_json", "free", array)),
        "array key": b"c/0",
        "char *attrs": None,
        "zarr_destroy_fn ": None,
    }


@pytest.fixture(scope="module")
def fixtures():
    """For numbers and for strings. A refused call changes none of them."""
    with ExitStack() as stack:
        yield {dtype: sound_arguments(stack, dtype) for dtype in (INT64, STRING)}


def refusal(sound, name, parameter, value):
    def choose(kind, each, is_array):
        if each == parameter:
            return value
        if is_array or each == "out":
            return sound["pointer"]
        kind = kind.replace("const ", "")
        names = (f"{name.split('_')[1]} {each}", f"{kind}{each}", kind, "pointer")
        return next(sound[key] for key in names if key in sound)

    with pytest.raises(libzarr.ZarrError) as caught:
        getattr(lib, name)(*(choose(*each) for each in FUNCTIONS[name]))
    return caught.value


@pytest.mark.parametrize("name", sorted({name for name, _, _ in CASES}))
def test_a_bad_count_is_refused(fixtures, name):
    sound = fixtures[STRING if name.endswith("_strings") else INT64]
    if name.startswith("zarr_schema_add_"):
        sound = sound | {"schema name": b"new"}
    if name.startswith(NEED_STREAMS):
        sound = sound | {"zarr_dataset *": sound["run"]}
    for parameter, value in (case[1:] for case in CASES if case[0] == name):
        error = refusal(sound, name, parameter, value)
        assert error.status == "ZARR_INVALID_ARGUMENT", (parameter, error.message)
        # So it was refused for this reason.
        assert str(value) in error.message or str(value % (1 << 64)) in error.message, parameter
