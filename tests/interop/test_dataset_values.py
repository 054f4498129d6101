"""xarray shows the values that were written: missing, zero, packed, rounded or in shards."""

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load
from interop.values import assert_same

NAN = np.nan


def write(path, version, dtype, values, raw=False, **settings):
    """A variable with one chunk for each value and two more, which are never written."""
    schema = libzarr.Schema(format=version)
    schema.add_dimension("x", len(values) + 2, chunk=1)
    schema.add_variable("v", dtype, "x", **settings)
    with libzarr.open(path, "w") as store, store.create_dataset("", schema) as dataset:
        dataset.write("v", values, x=libzarr.Positions(slice(len(values))), raw=raw)


def assert_both_show(path, expected):
    np.testing.assert_array_equal(load(path).v, expected)
    np.testing.assert_array_equal(libzarr.open(path).dataset().read("v"), expected)


@in_both_formats
@pytest.mark.parametrize(
    ("dtype", "values", "unwritten"),
    [
        ("float32", [0.0, 1.5, NAN], NAN),
        ("float64", [0.0, -np.inf], NAN),
        ("int16", [0, -99], 0),
        ("uint8", [0, 255], 0),
        ("int64", [0, 2**62 + 1], 0),
        ("bool", [False, True], False),
        ("complex64", [0j, 1 + 2j], complex(NAN, NAN)),
    ],
)
def test_by_default_no_real_value_is_masked(tmp_path, version, dtype, values, unwritten):
    write(tmp_path, version, dtype, values)
    assert load(tmp_path).v.dtype == dtype
    assert_both_show(tmp_path, np.array([*values, unwritten, unwritten], dtype))


@in_both_formats
def test_an_empty_string_is_not_masked(tmp_path, version):
    write(tmp_path, version, str, ["", "né "])
    assert load(tmp_path).v.values.tolist()[:2] == ["", "né "]


def test_chunks_of_zeros_are_stored_where_format_2_has_no_fill_value(tmp_path):
    write(tmp_path, 2, "int32", [0, 0])  # zarr 2.18 would read an absent chunk as uninitialised memory
    assert {"0", "1"} <= {entry.name for entry in (tmp_path / "v").iterdir()}


@in_both_formats
@pytest.mark.parametrize("through", ["setting", "_FillValue", "missing_value"])
@pytest.mark.parametrize(("dtype", "missing"), [("float32", 1e20), ("float64", -999.0), ("int16", -99)])
def test_a_missing_value_is_masked_and_xarray_can_save_it_again(tmp_path, version, through, dtype, missing):
    settings = {"missing_value": missing} if through == "setting" else {"attrs": {through: missing}}
    write(tmp_path / "ours", version, dtype, [0.0, NAN, 3.0, missing], **settings)
    expected = [0, NAN, 3, NAN, NAN, NAN]
    assert_both_show(tmp_path / "ours", expected)
    assert_same(load(tmp_path / "ours", mask_and_scale=False).v[:2], np.array([0, missing], dtype))
    load(tmp_path / "ours").to_zarr(tmp_path / "again", zarr_format=version)
    assert_both_show(tmp_path / "again", expected)


def test_format_3_keeps_the_fill_value_apart_from_the_missing_value(tmp_path):
    write(tmp_path, 3, "int16", [-99, 1], raw=True, missing_value=-99, fill_value=7)
    assert_both_show(tmp_path, [NAN, 1, 7, 7])


@in_both_formats
def test_a_fill_value_of_zero_masks_nothing(tmp_path, version):
    write(tmp_path, version, "int16", [0, 1], fill_value=0)
    assert_both_show(tmp_path, [0, 1, 0, 0])


@in_both_formats
@pytest.mark.parametrize(
    "packing",
    [{"scale_factor": 0.25, "add_offset": 270.0}, {"scale_factor": 2}, {"add_offset": 270}],
    ids=str,
)
def test_packing_rounds_to_the_nearest_stored_number(tmp_path, version, packing):
    values = np.array([270.0, 281.3, NAN, 0.0, 262.9])
    write(tmp_path, version, "int16", values, missing_value=-32768, attrs=packing)
    with libzarr.open(tmp_path, "r+") as store:
        store["v"].attrs["note"] = "a rewrite must keep the decimal point"
    scale, offset = packing.get("scale_factor", 1), packing.get("add_offset", 0)
    assert_both_show(tmp_path, [*(np.round((values - offset) / scale) * scale + offset), NAN, NAN])


@in_both_formats
@pytest.mark.parametrize(("dtype", "bits"), [("float32", 7), ("float64", 20)])
def test_kept_bits_round_as_numcodecs_does_but_spare_missing_values(tmp_path, version, dtype, bits):
    numcodecs = pytest.importorskip("numcodecs")
    ties = 1 + np.array([1, 3]) / 2 ** (bits + 1)
    plain = np.array([*np.random.default_rng(0).normal(280, 20, 6), *ties, 0], dtype)
    write(tmp_path, version, dtype, [*plain, np.inf, NAN, 1e20], keep_bits=bits, missing_value=1e20)
    codec = numcodecs.BitRound(bits)
    rounded = codec.decode(codec.encode(plain.copy()))
    assert (rounded != plain)[:-1].all()
    assert_both_show(tmp_path, [*rounded, np.inf, NAN, NAN, NAN, NAN])


@pytest.mark.parametrize("keep_bits", [None, 10])
def test_shards_open_quietly_and_a_groups_bits_spare_its_coordinates(tmp_path, keep_bits):
    schema = libzarr.Schema(keep_bits=keep_bits)
    schema.add_dimension("time", None, shard=4)
    schema.add_dimension("x", 6, chunk=3)
    schema.add_time("time", "days since 1850-01-01")
    schema.add_coordinate("x", "float64", values=np.arange(6) / 7)
    schema.add_variable("v", "float32", ("time", "x"))
    values = np.random.default_rng(1).normal(280, 20, (5, 6)).astype("float32")
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        for step, field in enumerate(values):
            dataset.begin_step(60000.25 + step)
            dataset.write("v", field)
            dataset.commit()
    found = load(tmp_path, decode_times=False)
    assert (found.v.encoding["chunks"], found.v.encoding["shards"]) == ((1, 3), (4, 6))
    assert_same(found.x, np.arange(6) / 7)
    assert_same(found.time, 60000.25 + np.arange(5))
    np.testing.assert_allclose(found.v, values, rtol=2.0**-11 if keep_bits else 0)
    assert np.array_equal(found.v, values) == (keep_bits is None)
