"""Copies among nodes that are there: --if-exists skip and update."""

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats, load, xr
from interop.test_copy_append import days, files_of, with_attributes

pytestmark = pytest.mark.filterwarnings("ignore")


def inodes_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): (path.stat().st_ino, path.stat().st_ctime_ns) for path in files}


def update(tmp_path, data, **settings):
    """The keys that were stored or erased. A second run must touch none."""
    target = tmp_path / "target"
    data.to_zarr(tmp_path / "source", mode="w")
    before = inodes_of(target)
    libzarr.copy(tmp_path / "source", target, if_exists="update", **settings)
    after = inodes_of(target)
    libzarr.copy(tmp_path / "source", target, if_exists="update", **settings)
    assert inodes_of(target) == after
    return {key for key in before | after if before.get(key) != after.get(key)}


def plain(first, stop):
    return days(first, stop).drop_vars(["late", "note"])


@in_both_formats
def test_only_what_changed_is_sent(tmp_path, version):
    def keys(*names):
        spelled = {2: ("0.", ".zattrs", ".zarray", ".zmetadata"), 3: ("c/0/", *["zarr.json"] * 3)}[version]
        return {
            name.format(**dict(zip(["first", "attrs", "shape", "top"], spelled, strict=True)))
            for name in names
        }

    def check(sent):
        found = update(tmp_path, data)
        assert sent is None or found == sent
        xr.testing.assert_identical(load(tmp_path / "target", chunks=None), data)
        return found

    names = ["t", "orog", "note" if version == 3 else "late"]
    data = days(0, 5)[names]
    update(tmp_path, data, format=version, chunks={"time": 2, "lat": 2}, codec="zlib")
    check(set())
    data.t[1, 2] = 77
    check(keys("t/{first}1"))
    data.t[:2, :2] = np.nan
    check(keys("t/{first}0"))
    assert not (tmp_path / "target" / keys("t/{first}0").pop()).exists()
    data.t.attrs["units"] = "degC"
    check(keys("t/{attrs}", "{top}"))
    data = xr.concat([data, days(5, 7)[names]], "time", data_vars="minimal")
    assert not any(key.startswith(tuple(keys("t/{first}", "orog", "lat/"))) for key in check(None))
    data["more"] = data.t * 2
    assert {key.split("/")[0] for key in check(None)} == keys("more", "{top}")
    data = data.isel(time=slice(3))
    assert not any(key.startswith("orog") for key in check(None))
    data["t"] = data.t.astype("f8")
    check(None)
    assert libzarr.open(tmp_path / "target")["t"].chunks == (2, 2)
    data = days(1, 5)[names].isel(lat=[2, 1]).assign(more=lambda new: new.t)
    check(None)


def test_rounded_shards_are_kept_and_damage_is_mended(tmp_path):
    data = plain(0, 4)
    data["t"] = data.t / 7
    update(tmp_path, data, keep_bits=4, chunks={"time": 1}, shards={"time": 2})
    assert update(tmp_path, data) == set()
    (tmp_path / "target/t/c/1/0").write_bytes(b"damaged")
    assert update(tmp_path, data) == {"t/c/1/0"}
    assert "t/zarr.json" in update(tmp_path, data, chunks={"time": 2})


def test_no_value_lies_under_a_wrong_label_meanwhile(tmp_path):
    plain(1, 5).to_zarr(tmp_path / "source")
    plain(0, 4).to_zarr(tmp_path / "target")
    seen = set()

    def look(_done, _total):
        found = xr.open_zarr(tmp_path / "target", decode_times=False)
        seen.add("time" in found.coords)
        if "time" in found.coords:
            np.testing.assert_array_equal(found.t[:, 0], xr.decode_cf(found).time.dt.day - 1)

    libzarr.copy(tmp_path / "source", tmp_path / "target", if_exists="update", progress=look)
    assert seen == {True, False}


def test_what_only_the_target_has_stays_and_keeps_its_labels(tmp_path):
    days(0, 4).to_zarr(tmp_path / "target")
    update(tmp_path, plain(0, 4).assign_attrs(title="new"))
    xr.testing.assert_identical(load(tmp_path / "target"), days(0, 4).assign_attrs(title="new"))
    before = files_of(tmp_path / "target")
    for data in plain(1, 5), plain(0, 5):
        with pytest.raises(libzarr.ZarrError, match=r'"late".* stays'):
            update(tmp_path, data)
    assert files_of(tmp_path / "target") == before


def test_a_lone_array_is_updated(tmp_path, zarr):
    for values in np.arange(5), np.arange(7), np.ones(3, int), np.ones(3):
        zarr.create_array(tmp_path / "source", data=values, chunks=(2,), overwrite=True)
        libzarr.copy(tmp_path / "source", tmp_path / "target", if_exists="update")
        np.testing.assert_array_equal(zarr.open_array(tmp_path / "target")[...], values, strict=True)


def test_the_rows_of_a_ragged_array_come_and_go(tmp_path):
    libzarr.open(tmp_path / "target", "w").create_group("")
    for rows in [[1], [2, 3]], [[1], [2, 3], [4]], [[1]]:
        with libzarr.open(tmp_path / "source", "w") as store, store.create_ragged("r", "i4") as ragged:
            for row in rows:
                ragged.append(row)
        libzarr.copy(tmp_path / "source", tmp_path / "target", if_exists="update")
        found = libzarr.open(tmp_path / "target", consolidated=True).ragged("r")
        assert [list(found[i]) for i in range(len(found))] == rows


def rain(data):
    return data.drop_vars(["late", "note", "orog"]).rename(t="rain")


def test_an_added_variable_must_mean_the_same_by_what_is_there(tmp_path):
    days(0, 2).to_zarr(tmp_path / "target")
    days(0, 2)[["t"]].drop_vars(["time", "lat"]).to_zarr(tmp_path / "target", group="inner")
    xr.Dataset({"bare": ("x", [1, 2])}).to_zarr(tmp_path / "target", mode="a")
    before = files_of(tmp_path / "target")
    later_bounds = days(0, 2).assign(time_bnds=lambda data: data.time_bnds + np.timedelta64(1, "h"))
    flipped = days(0, 2).isel(lat=[2, 1, 0])
    for source, place, words in [
        (rain(days(2, 4)), "", "time: it has other values"),
        (rain(flipped), "", "lat: it has other values"),
        (rain(flipped), "inner", "lat: it has other values"),
        (rain(flipped), "new", "lat: it has other values"),
        (rain(later_bounds), "", "time_bnds: it has other values"),
        (rain(with_attributes(days(0, 2), "crs", earth_radius=1.0)), "", "earth_radius"),
        (rain(with_attributes(days(0, 2), "lat", units="radians")), "", "radians"),
        (rain(days(0, 2).assign_coords(height=10.0)), "", "height: it has other values"),
        (xr.Dataset({"v": ("x", [1, 2])}, {"x": [5, 6]}), "", 'its labels to "bare"'),
        (xr.Dataset({"v": ("x", [1, 2, 3])}), "", "length 3"),
    ]:
        source.to_zarr(tmp_path / "source", mode="w")
        with pytest.raises(libzarr.ZarrError, match=words):
            libzarr.copy(tmp_path / "source", tmp_path / "target", target_path=place, if_exists="skip")
        assert files_of(tmp_path / "target") == before, words

    same = rain(days(0, 2))
    same.time.encoding["units"] = "days since 2000-01-01"
    same.to_zarr(tmp_path / "source", mode="w", zarr_format=2, encoding={"lat": {"dtype": "i2"}})
    libzarr.copy(tmp_path / "source", tmp_path / "target", if_exists="skip")
    xr.testing.assert_equal(load(tmp_path / "target").rain, same.rain)


def test_the_coefficients_of_a_formula_are_never_rounded(tmp_path):
    levels = {"lev": ("lev", [0.9, 0.5], {"formula_terms": "b: b ps: ps"})}
    data = xr.Dataset({"b": ("lev", [0.1, 0.7]), "ps": ("x", [1000.0])}, levels)
    data.to_zarr(tmp_path / "first")
    libzarr.copy(tmp_path / "first", tmp_path / "target", keep_bits=7)
    assert update(tmp_path, data, keep_bits=7) == set()
    xr.testing.assert_identical(load(tmp_path / "target"), data)
