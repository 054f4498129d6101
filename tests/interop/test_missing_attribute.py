"""_FillValue is a number through every call, and xarray masks it."""

import json

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load, xr
from interop.values import assert_same

zarr = pytest.importorskip("zarr")

NAN = float("nan")


def new_array(store, version, dtype, **settings):
    return store.create_array(
        "v", shape=4, chunks=2, dtype=dtype, dimension_names=["x"], format=version, **settings
    )


def new_variable(store, version, dtype, **attributes):
    variables = {"v": {"type": dtype, "dimensions": ["x"], "attributes": attributes}}
    return store.create_dataset("", {"format": version, "dimensions": {"x": 4}, "variables": variables})["v"]


def shown(path):
    return load(path, consolidated=False).v.values.astype("f8")


def assert_shown(path, expected):
    assert_same(shown(path), np.array(expected, "f8"))
    assert_same(libzarr.open(path).dataset().read("v", dtype="f8"), np.array(expected, "f8"))


@in_both_formats
@pytest.mark.parametrize(("dtype", "value"), [("float32", 1e20), ("float64", NAN), ("int16", -99)])
def test_it_is_set_and_read_as_a_number_through_every_call(tmp_path, version, dtype, value):
    given = {"_FillValue": value}

    def set_later(array, call="update"):
        getattr(array.attrs, call)(given)
        return array

    ways = [
        lambda store: new_array(store, version, dtype, attrs=given),
        lambda store: set_later(new_array(store, version, dtype)),
        lambda store: set_later(new_array(store, version, dtype), "replace"),
        lambda store: new_variable(store, version, dtype, **given),
        lambda store: set_later(new_variable(store, version, dtype)),
    ]
    held = np.array(value, dtype).item()
    for number, way in enumerate(ways):
        path = tmp_path / str(number)
        with libzarr.open(path, "w") as store:
            array = way(store)
            array[...] = [0, value, 3, 4]
            array.attrs.replace(array.attrs.asdict() | {"note": "all of them, read and written again"})
        for array in libzarr.open(path)["v"], libzarr.open(path).dataset()["v"]:
            np.testing.assert_equal(
                [array.attrs["_FillValue"], array.attrs.asdict()["_FillValue"]], [held] * 2
            )
        assert_shown(path, [0, NAN, 3, 4])
        if version == 2 and value is not NAN:  # cdo goes by these
            stored = json.loads((path / "v/.zattrs").read_text())
            assert stored["_FillValue"] == stored["missing_value"] == held


def test_a_document_may_give_it_as_a_number(tmp_path):
    document = new_array(libzarr.open("memory://", "w"), 3, "f4").metadata | {
        "attributes": {"_FillValue": 1e20}
    }
    with libzarr.open(tmp_path, "w") as store:
        store.create_array_json("v", document)[...] = [0, 1e20, 3, 4]
    assert_shown(tmp_path, [0, NAN, 3, 4])


@in_both_formats
def test_that_of_xarray_is_read_as_a_number(tmp_path, version):
    data = xr.Dataset({"v": ("x", [1.0, NAN])})
    data.to_zarr(tmp_path, zarr_format=version, consolidated=False, encoding={"v": {"_FillValue": -9.0}})
    store = libzarr.open(tmp_path, "r+")
    assert store["v"].attrs["_FillValue"] == store.dataset()["v"].attrs.asdict()["_FillValue"] == -9
    store.dataset()["v"].attrs.replace({"units": "K"})
    assert_shown(tmp_path, [1, NAN])


@in_both_formats
def test_unwritten_elements_stay_missing_and_no_mark_turns_into_data(tmp_path, version):
    with libzarr.open(tmp_path, "w") as store:
        array = new_array(store, version, "i2", attrs={"_FillValue": -1})
        store.consolidate()
        array.attrs["_FillValue"] = -2
        array[0] = 5
        assert_same(load(tmp_path).v.values, np.array([5, NAN, NAN, NAN], "f4"))
        with pytest.raises(libzarr.ZarrError, match="not stored hold -2"):
            array.attrs["_FillValue"] = -3
        array[2] = 7
        with pytest.raises(libzarr.ZarrError, match="-2 would turn into data"):
            array.attrs["_FillValue"] = -3
        assert_shown(tmp_path, [5, NAN, 7, NAN])
        del array.attrs["_FillValue"]
        assert_shown(tmp_path, [5, -2, 7, -2])
        array.attrs["_FillValue"] = 7
        assert_shown(tmp_path, [5, -2, NAN, -2])
        assert array.fill_value == (7 if version == 2 else -2)


@pytest.mark.parametrize(("version", "fill"), [(2, None), (2, 0), (3, 0)])
def test_the_zeros_of_an_absent_chunk_stay_zeros(tmp_path, version, fill):
    names = {"attributes": {"_ARRAY_DIMENSIONS": ["x"]}} if version == 2 else {"dimension_names": ["x"]}
    group = zarr.open_group(tmp_path, mode="w", zarr_format=version)
    group.create_array("v", shape=(4,), chunks=(2,), dtype="i2", fill_value=fill, **names)[:2] = [1, -9]
    array = libzarr.open(tmp_path, "r+")["v"]
    if (version, fill) == (2, 0):
        with pytest.raises(libzarr.ZarrError, match="missing_value"):
            array.attrs["_FillValue"] = -9
    else:
        array.attrs["_FillValue"] = -9
        assert_shown(tmp_path, [1, NAN, 0, 0])
    assert array[...].tolist() == [1, -9, 0, 0]


@in_both_formats
def test_a_run_goes_on_after_it_is_set(tmp_path, version):
    variables = {"v": {"type": "float32", "dimensions": ["t"], "chunks": [1]}}
    schema = {"format": version, "dimensions": {"t": {"grows": True}}, "variables": variables}
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as run:
        for step, value in enumerate([1, None, -9, None, 2]):
            run.begin_step()
            if value is not None:
                run.write("v", [value])
            if step == 2:
                run["v"].attrs["_FillValue"] = -9
            run.commit()
    assert_shown(tmp_path, [1, NAN, NAN, NAN, 2])
    assert_same(load(tmp_path).v.values.astype("f8"), shown(tmp_path))


def test_setting_it_again_mends_its_spelling(tmp_path):
    group = zarr.open_group(tmp_path, mode="w")
    group.create_array("v", data=np.array([-9.0, 1]), dimension_names=["x"], attributes={"_FillValue": -9.0})
    libzarr.open(tmp_path, "r+")["v"].attrs["_FillValue"] = -9.0
    assert_shown(tmp_path, [NAN, 1])


@pytest.mark.parametrize(
    ("version", "dtype", "value", "settings"),
    [(3, "i2", NAN, {}), (2, "i1", 300, {}), (3, str, "", {}), (2, "f4", -9, {"fill_value": 1})],
)
def test_what_cannot_be_masked_is_refused(version, dtype, value, settings):
    with pytest.raises(libzarr.ZarrError, match="_FillValue"):
        new_array(libzarr.open("memory://", "w"), version, dtype, attrs={"_FillValue": value}, **settings)


@in_both_formats
@pytest.mark.parametrize(("dtype", "value"), [("i8", -(2**63) + 3), ("u8", 2**64 - 3)])
def test_large_integers_keep_every_digit(tmp_path, version, dtype, value):
    with libzarr.open(tmp_path, "w") as store:
        array = new_array(store, version, dtype, attrs={"_FillValue": value + 1})
        array.attrs.update(_FillValue=value, valid_range=[value, value + 1])
        assert (array.attrs["_FillValue"], array.attrs["valid_range"]) == (value, [value, value + 1])
    assert zarr.open_array(tmp_path / "v", mode="r").fill_value == value


@in_both_formats
@pytest.mark.parametrize(
    ("dtype", "said", "value", "missing"),
    [
        ("int8", "true", 200, 255),
        ("int8", "true", 200, -1),
        ("uint8", "false", -56, -1),
        ("uint8", "false", -56, 255),
    ],
)
def test_unsigned_is_written_and_read_as_xarray_does(tmp_path, version, dtype, said, value, missing):
    for key, scale in ("_FillValue", 1), ("missing_value", 0.5), (None, 0.5):
        attributes = {"_Unsigned": said} | ({key: missing} if key else {})
        attributes |= {"scale_factor": scale} if scale != 1 else {}
        variables = {"v": {"type": dtype, "dimensions": ["t"], "attributes": attributes}}
        schema = {"format": version, "dimensions": {"t": {"grows": True}}, "variables": variables}
        with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as run:
            run.begin_steps(count=4)
            run.write("v", [value * scale, NAN, 0], t=libzarr.Positions(slice(0, 3)))
            run.commit()
        assert_shown(tmp_path, [value * scale, NAN, 0, NAN])
    other = tmp_path.with_name(tmp_path.name + "-other")
    libzarr.copy(libzarr.open(tmp_path), libzarr.open(other, "w"), format=5 - version)
    assert_shown(other, [value * scale, NAN, 0, NAN])


@pytest.mark.parametrize(
    ("dtype", "attributes"),
    [
        ("u1", {"_Unsigned": "false"}),
        ("u1", {"_Unsigned": "true"}),
        ("i1", {"_Unsigned": "false"}),
        ("i1", {"_Unsigned": "true", "missing_value": 255}),
        ("i1", {"_Unsigned": "true", "missing_value": -1}),
        ("u1", {"_Unsigned": "false", "missing_value": -1}),
        ("u1", {"_Unsigned": "false", "missing_value": 255, "add_offset": 0.5}),
    ],
)
def test_unsigned_of_other_writers_is_read_as_xarray_does(tmp_path, dtype, attributes):
    data = np.array([255, 200, 1], "u1").view(dtype)
    zarr.open_group(tmp_path, mode="w").create_array(
        "v", data=data, dimension_names=["x"], attributes=attributes
    )
    assert_shown(tmp_path, shown(tmp_path))
