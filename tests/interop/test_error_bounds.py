"""Rounding to a stated error, and the metadata that tells of it."""

import libzarr
import numpy as np
import pytest
from interop.refusal import refusal
from interop.strict_xarray import in_both_formats, load, xr
from numpy.testing import assert_array_equal

CONTAINER = "quantization_bitround"


def any_bits(dtype):
    """Numbers of every size, with the extremes and all that is not finite."""
    limits = np.finfo(dtype)
    random = np.frombuffer(np.random.default_rng(0).bytes(4000 * limits.dtype.itemsize), dtype)
    ends = [
        limits.max,
        limits.min,
        limits.tiny,
        3 * limits.smallest_subnormal,
        np.inf,
        np.nan,
        -0.0,
        0.123,
        -99.9,
    ]
    return np.concatenate([random, np.array(ends, dtype), np.linspace(-300, 300, 999, dtype=dtype)])


def declare(path, variables, version=3, **defaults):
    schema = {
        "format": version,
        "dimensions": {"x": 5},
        "coordinates": {"x": {"type": "float32", "values": VALUES.tolist()}},
        **defaults,
    }
    schema["variables"] = {
        name: {"type": "float32", "dimensions": ["x"], "values": VALUES.tolist(), **more}
        for name, more in variables.items()
    }
    with libzarr.open(path, "a") as store:
        store.open_or_create_dataset("", schema).close()


def rounding_of(data):
    return {
        name: told
        for name in data.variables
        if (
            told := {
                key: value
                for key, value in data[name].attrs.items()
                if "quantization" in key or "significant" in key
            }
        )
    }


def bits(count):
    return {"quantization": CONTAINER, "quantization_nsb": count}


VALUES = np.array([0.1234567, 1.234567, 12.34567, 123.4567, 1234.567], "f4")


@in_both_formats
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    ("key", "bound"),
    [("absolute_error", one) for one in (1e-30, 0.01, 0.5, 1000, 1e38)]
    + [("relative_error", one) for one in (1e-12, 0.003, 2**-8, 0.9)],
)
def test_the_bound_holds_for_every_value(tmp_path, zarr, version, dtype, key, bound):
    values = any_bits(dtype)
    with libzarr.open(tmp_path, "w") as store:
        settings = {"format": version, "fill_value": 0.123, "attrs": {"missing_value": -99.9}}
        store.create_array(
            "", shape=values.shape, dtype=dtype, codec=f"bitround:{key}={bound}+zstd", **settings
        )[...] = values
    with np.errstate(all="ignore"):
        found = zarr.open_array(tmp_path, mode="r")[...]
        stays = (
            ~np.isfinite(values)
            | (abs(values) < np.finfo(dtype).tiny)
            | np.isin(values, np.array([0.123, -99.9], dtype))
        )
    assert found[stays].tobytes() == values[stays].tobytes()
    before, after = values[~stays].astype("g"), found[~stays].astype("g")
    errors = abs(after - before) / (abs(before) if key == "relative_error" else 1)
    assert errors.max() <= bound
    if dtype == "f8" or 0.003 <= bound <= 0.5:
        assert errors.max() > bound / (17 if key == "absolute_error" else 5)


@pytest.mark.parametrize("key", ["absolute_error", "relative_error"])
def test_the_shorthand_needs_no_fill_value(key):
    array = libzarr.open("memory://", "w").create_array(
        "", shape=5, dtype="f4", codec=f"bitround:{key}=0.01+blosc"
    )
    array[...] = VALUES
    errors = abs(array[...] - VALUES) / (VALUES if key == "relative_error" else 1)
    assert 0 < errors.max() <= 0.01


@in_both_formats
@pytest.mark.parametrize("rounding", [{"absolute_error": 0.5}, {"keep_bits": 7}], ids=str)
@pytest.mark.parametrize(
    "limits",
    [{"valid_min": 271.35, "valid_max": 300.7}, {"valid_range": [271.35, 300.7]}],
    ids=["two", "pair"],
)
def test_no_value_is_rounded_across_a_limit_of_the_valid_range(tmp_path, zarr, version, rounding, limits):
    lowest, highest = np.array([271.35, 300.7], "f4")
    values = np.concatenate([np.linspace(269, 303, 999, dtype="f4"), [lowest, highest]])
    with libzarr.open(tmp_path / "exact", "w") as store:
        store.create_array("t", shape=values.shape, dtype="f4", attrs=limits, format=version)[...] = values
    libzarr.copy(tmp_path / "exact", tmp_path / "rounded", **rounding)
    found = zarr.open_array(tmp_path / "rounded/t", mode="r")[...]
    assert_array_equal((found < lowest) | (found > highest), (values < lowest) | (values > highest))
    assert (found != values).mean() > 0.8


def test_a_run_cannot_resume_with_a_bound_that_the_stored_rounding_misses(tmp_path):
    declare(tmp_path, {"t": {"absolute_error": 0.01}})
    declare(tmp_path, {"t": {"absolute_error": 1}})
    for finer in [{"absolute_error": 0.0001}, {"relative_error": 0.1}]:
        with refusal("EXISTS", "rounding, which is quantize"):
            declare(tmp_path, {"t": finer})


@in_both_formats
def test_a_schema_tells_of_its_rounding_where_cf_allows(tmp_path, version):
    variables = {
        "t": {"attributes": {"cell_measures": "area: area"}},
        "area": {},
        "own": {"absolute_error": 0.01},
        "fine": {"relative_error": 1e-9},
        "scaled": {"absolute_error": 0.01, "attributes": {"scale_factor": 100.0}},
        "shifted": {"attributes": {"add_offset": -123.0}},
    }
    declare(tmp_path, variables, version, relative_error=0.001)
    declare(tmp_path, {"later": {"codec": "bitround:4+zstd"}}, version)
    declare(tmp_path, {"t": {"keep_bits": 3}}, version)
    found = load(tmp_path)
    assert rounding_of(found) == {
        "t": bits(9),
        "later": bits(4),
        "own": {"least_significant_digit": 2},
        "scaled": {"least_significant_digit": 4},
    }
    assert found[CONTAINER].attrs == {
        "algorithm": "bitround",
        "implementation": f"libzarr version {libzarr.__version__}",
    }
    assert 0 < (abs(found.t - VALUES) / VALUES).max() <= 0.001
    assert 0 < abs(found.own - VALUES).max() <= 0.01
    assert abs(found.scaled - VALUES).max() <= 0.01
    assert "round" not in libzarr.open(tmp_path)["shifted"].codec
    for name in ("x", "fine"):
        assert_array_equal(libzarr.open(tmp_path)[name][...], VALUES)


def test_a_resumed_run_adds_the_container_that_a_killed_one_left_out(tmp_path):
    declare(tmp_path, {"t": {"keep_bits": 7}})
    with libzarr.open(tmp_path, "r+") as store:
        del store[CONTAINER]
    declare(tmp_path, {"t": {"keep_bits": 7}})
    assert CONTAINER in load(tmp_path)


def test_a_container_gives_way_to_a_variable_of_its_name(tmp_path):
    declare(tmp_path / "source", {"t": {}, CONTAINER: {}}, keep_bits=9)
    libzarr.copy(tmp_path / "source", tmp_path / "copy", keep_bits=5)
    assert load(tmp_path / "copy").t.attrs == {"quantization": f"{CONTAINER}_1", "quantization_nsb": 5}


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ({"absolute_error": 0}, "above 0"),
        ({"relative_error": 1}, "between 0 and 1"),
        ({"keep_bits": 3, "relative_error": 0.1}, "only one"),
        ({"absolute_error": 0.1, "codec": "astype:encode_dtype=float16"}, "would not hold"),
        ({"absolute_error": 0.1, "type": "int32"}, "only from real"),
        ({"codec": "bitround:3,relative_error=0.1"}, "either"),
    ],
)
def test_what_cannot_hold_is_refused(tmp_path, variable, cause):
    with refusal("INVALID_ARGUMENT", cause):
        declare(tmp_path, {"t": variable})


@in_both_formats
@pytest.mark.parametrize(
    ("first", "second", "told"),
    [
        ({}, {"relative_error": 0.01}, bits(6)),
        ({}, {"codec": "bitround:6+zstd"}, bits(6)),
        ({"keep_bits": 4}, {"variables": ["t"], "chunks": {"x": 2}, "codec": "zstd"}, bits(4)),
        ({"keep_bits": 4}, {"keep_bits": 9}, bits(4)),
        ({"keep_bits": 9}, {"keep_bits": 4}, bits(4)),
        ({"keep_bits": 9}, {"absolute_error": 0.1}, {"least_significant_digit": 1}),
        ({"absolute_error": 0.5}, {"absolute_error": 0.001}, {"least_significant_digit": 0}),
        ({"codec": "fixedscaleoffset:scale=3,astype=int32"}, {"relative_error": 0.01}, bits(6)),
    ],
    ids=str,
)
def test_a_copy_keeps_the_bound_and_the_metadata_true(tmp_path, version, first, second, told):
    declare(tmp_path / "source", {"t": first}, 2)
    libzarr.copy(tmp_path / "source", tmp_path / "copy", format=version, **second)
    source, copy = load(tmp_path / "source"), load(tmp_path / "copy")
    assert rounding_of(copy) == {"t": told}
    assert told.get("quantization", "x") in copy.variables
    assert_array_equal(copy.x, VALUES)
    assert (abs(copy.t - source.t) <= second.get("absolute_error", np.inf)).all()
    assert (abs(copy.t - source.t) <= second.get("relative_error", 1) * source.t).all()
    assert {
        row["kind"] for row in libzarr.diff(tmp_path / "source", tmp_path / "copy", rtol=0.1, atol=0.1)
    } == {"equal"}


@pytest.mark.parametrize(
    ("setting", "told"),
    [({"relative_error": 0.01}, bits(6)), ({"absolute_error": 0.1}, {"least_significant_digit": 1})],
)
@pytest.mark.parametrize("rounds_at", range(3))
def test_through_netcdf_files(tmp_path, setting, told, rounds_at):
    netcdf = pytest.importorskip("netCDF4")
    declare(tmp_path / "source", {"t": {}, "u": {}})
    places = [tmp_path / name for name in ("source", "first", "file.nc", "last")]
    for step in range(3):
        libzarr.copy(places[step], places[step + 1], **(setting if step == rounds_at else {}))
    found = load(places[-1])
    # An import hides netCDF4's attribute from xarray, as xarray's own reader does.
    is_hidden = "absolute_error" in setting and rounds_at < 2
    assert rounding_of(found) == ({} if is_hidden else {"t": told, "u": told})
    assert (
        0
        < (abs(found.t - VALUES) / (VALUES if "relative_error" in setting else 1)).max()
        <= max(setting.values())
    )

    source, more = (places[0], setting) if rounds_at == 2 else (places[-1], {})
    libzarr.copy(source, str(tmp_path / "split_{variable}.nc"), **more)
    assert sorted(path.name for path in tmp_path.glob("split_*")) == ["split_t.nc", "split_u.nc"]
    with netcdf.Dataset(tmp_path / "split_t.nc") as file:
        assert {key: file["t"].getncattr(key) for key in told} == told
        assert_array_equal(file["t"][:], found.t)
        if "quantization" in told:
            assert file["t"].quantization_nsb.dtype == "i4"
            assert file[CONTAINER].algorithm == "bitround"


@pytest.mark.parametrize(
    ("setting", "digits"),
    [({"absolute_error": 0.001}, 1), ({"absolute_error": 0.5}, 0), ({"keep_bits": 2}, None)],
)
def test_the_digits_of_an_imported_file_follow_a_second_rounding(tmp_path, setting, digits):
    netcdf = pytest.importorskip("netCDF4")
    xr.Dataset({"t": ("x", VALUES)}).to_netcdf(
        tmp_path / "in.nc", encoding={"t": {"least_significant_digit": 1}}
    )
    libzarr.copy(tmp_path / "in.nc", tmp_path / "store", **setting)
    libzarr.copy(tmp_path / "store", tmp_path / "out.nc")
    with netcdf.Dataset(tmp_path / "out.nc") as file:
        assert getattr(file["t"], "least_significant_digit", None) == digits


def steps(path, first, **attributes):
    time = ("time", np.arange(first, first + 5.0), {"units": "days since 2000-01-01"})
    xr.Dataset({"t": ("time", VALUES, attributes)}, {"time": time}).to_zarr(path, mode="w", zarr_format=2)
    return path


@pytest.mark.parametrize("setting", [{}, {"relative_error": 0.01}], ids=str)
def test_appends_and_updates_keep_the_metadata(tmp_path, setting):
    archive, mirror = tmp_path / "archive", tmp_path / "mirror"
    for target in archive, mirror:
        libzarr.copy(steps(tmp_path / "source", 0), target, relative_error=0.01)
    libzarr.copy(steps(tmp_path / "source", 5), archive, append=True, **setting)
    libzarr.copy(steps(tmp_path / "source", 0, comment="new"), mirror, if_exists="update", **setting)
    assert rounding_of(load(archive)) == rounding_of(load(mirror)) == {"t": bits(6)}
    assert_array_equal(load(archive).t, np.tile(load(mirror).t, 2))
    assert load(mirror).t.comment == "new"


def test_rounded_steps_join_an_exact_archive_and_each_other(tmp_path):
    libzarr.copy(steps(tmp_path / "source", 0), tmp_path / "archive", if_exists="update")
    for first in 5, 10:
        libzarr.copy(steps(tmp_path / "source", first), tmp_path / f"{first:02}.nc", keep_bits=6)
    libzarr.copy(str(tmp_path / "*.nc"), tmp_path / "joined")
    joined = load(tmp_path / "joined")
    assert (rounding_of(joined), joined[CONTAINER].shape) == ({"t": bits(6)}, ())
    libzarr.copy(tmp_path / "joined", tmp_path / "archive", append=True)
    assert load(tmp_path / "archive").t.size == 15
    libzarr.copy(tmp_path / "source", tmp_path / "archive", if_exists="replace", keep_bits=6)
    libzarr.copy(tmp_path / "source", tmp_path / "mirror")
    libzarr.copy(tmp_path / "source", tmp_path / "mirror", if_exists="update", keep_bits=6)
    xr.testing.assert_identical(load(tmp_path / "mirror"), load(tmp_path / "archive"))
