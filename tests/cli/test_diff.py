"""zarrctl diff, against NumPy, on stores that zarr-python and xarray wrote."""

import json
import shutil

import numpy as np
import pytest
from cli.stores import put, v2_array, v3_strings, zipped
from interop.strict_xarray import xr

zarr = pytest.importorskip("zarr", minversion="3", reason="zarr-python 3 is not installed")

pytestmark = pytest.mark.filterwarnings("ignore")


def differences(zarrctl, *options):
    done = zarrctl.run("diff", "a", "b", *options, "--json")
    assert done.stderr == b""
    rows = [row for row in json.loads(done.stdout) if row["kind"] != "equal"]
    assert done.returncode == (1 if rows else 0)
    return rows


def write_pair(folder, first, second):
    v2_array(folder / "a", np.asarray(first), [2])
    v2_array(folder / "b", np.asarray(second), [3])


def dataset():
    values = np.random.default_rng(0).random((6, 4))
    values[2:4] = np.nan
    variables = {
        "tas": (("t", "x"), values, {"units": "K", "range": [0, np.nan]}),
        "masked": (("t", "x"), values.copy()),
        "packed": (("t", "x"), values.copy()),
        "count": ("t", np.arange(6)),
        "name": ("x", np.array(["a", "", "é", "dd"], object)),
        "height": ((), 2.0),
    }
    return xr.Dataset(variables, {"t": xr.date_range("2000-01-01", periods=6)}, {"history": "made"})


def write_dataset(data, path, version=3, chunks=(1, 4)):
    encoding = {
        "tas": {"chunks": chunks},
        "masked": {"chunks": chunks, "_FillValue": -9.0},
        "packed": {"chunks": chunks, "dtype": "i2", "scale_factor": 0.001, "_FillValue": -1},
    }
    data.to_zarr(path, zarr_format=version, encoding={k: v for k, v in encoding.items() if k in data})


def test_other_chunks_codecs_and_formats_differ_only_on_request(zarrctl, tmp_path):
    write_dataset(dataset(), tmp_path / "a", 2)
    write_dataset(dataset(), tmp_path / "b", 3, (6, 1))
    assert zarrctl.text("diff", "a", "b") == zarrctl.text("diff", zipped(tmp_path / "b"), "a") == ""
    names = {row["name"] for row in differences(zarrctl, "tas", "--encoding")}
    assert names == {"format", "chunks", "codec", "chunk keys"}


def test_it_says_what_differs_where_and_by_how_much(zarrctl, tmp_path):
    write_dataset(dataset(), tmp_path / "a")
    changed = dataset().drop_vars("height").assign_attrs(history="changed", more=[1])
    changed["tas"][0, 1], changed["tas"][5, 0], changed["tas"][2, 2] = 0, 100, 1
    changed["tas"].attrs["range"] = [0.0, np.nan]
    changed["count"] = changed["count"].astype("i2").rename(t="n").drop_vars("n")
    changed["name"][2] = "e"
    write_dataset(changed, tmp_path / "b", chunks=(4, 3))
    before = dataset()["tas"].values
    done = zarrctl.run("diff", "a", "b")
    assert done.returncode == 1
    assert done.stdout.decode().splitlines() == [
        'attribute history: "made" in A, "changed" in B',
        "attribute more: absent in A, [1] in B",
        "count: type: int64 in A, int16 in B",
        'count: dimensions: ("t") in A, ("n") in B',
        "height: array in A, absent in B",
        "name: 1 of 4 values differs",
        '  first at [x=2]: "é" in A, "e" in B',
        f"tas: 3 of 24 values differ, by up to {100 - before[5, 0]:.6g}",
        f"  first at [t=0, x=1]: {before[0, 1]} in A, 0 in B",
        f"  most at [t=5, x=0]: {before[5, 0]} in A, 100 in B",
    ]
    assert [row["path"] for row in differences(zarrctl, "--values-only")] == ["height", "name", "tas"]
    rows = differences(
        zarrctl, "--metadata-only", "--ignore-attribute", "history", "--ignore-attribute", "more"
    )
    assert [row["path"] for row in rows] == ["count", "count", "height"]


def test_packed_values_are_compared_unpacked_and_missing_ones_are_alike(zarrctl, tmp_path):
    for name in "ab":
        write_dataset(dataset(), tmp_path / name)
    assert differences(zarrctl, "tas", "masked", "--values-only") == []
    assert differences(zarrctl, "tas", "packed", "--values-only", "--atol", 0.0005) == []
    assert differences(zarrctl, "tas", "packed", "--values-only")[0]["count"] == 16
    assert differences(zarrctl, "tas", "masked", "--metadata-only")[0]["name"] == "missing value"


@pytest.mark.parametrize("dtype", ["f4", "i8"])
def test_a_number_that_only_one_side_masks_differs(zarrctl, tmp_path, dtype):
    for name, missing in ("a", -9), ("b", None):
        v2_array(tmp_path / name, np.array([1, -9], dtype), fill_value=missing)
        put(tmp_path / name / ".zattrs", b'{"_ARRAY_DIMENSIONS": ["x"]}')
    (row,) = differences(zarrctl, "--values-only")
    assert (row["count"], row["first"], row["second"]) == (1, "-9 (missing)", "-9")


def test_the_fill_value_of_a_plain_array_is_a_number_like_any_other(zarrctl, tmp_path):
    v2_array(tmp_path / "a", np.array([0, 0, 1]), fill_value=0)
    v2_array(tmp_path / "b", np.array([5, 1, 1]), fill_value=5)
    fill, values = differences(zarrctl, "--atol", 1)
    assert (fill["name"], values["count"], values["largest"]) == ("fill value", 1, 5)


def test_copies_into_the_other_format_and_back_are_equal(zarrctl, tmp_path):
    write_dataset(dataset(), tmp_path / "a")
    zarr.create_array(tmp_path / "a/plain", data=np.arange(3))
    for source, target, version in ("a", "b", 2), ("b", "c", 3):
        zarrctl.text("copy", source, target, "--zarr-format", version, "--chunks", "t=4", "--codec", "gzip")
        assert zarrctl.text("diff", "a", target) == ""


def test_a_scalar_as_netcdf_stores_it_has_a_missing_value(zarrctl, tmp_path):
    for name, missing in ("a", -9.0), ("b", -1.0):
        v2_array(tmp_path / name, np.array([missing]), fill_value=missing)
        put(tmp_path / name / ".zattrs", b'{"_ARRAY_DIMENSIONS": []}')
    assert [row.get("name") for row in differences(zarrctl)] == ["missing value"]


RECORD = np.dtype([("n", "<i2"), ("v", "<f4", (2,))])


@pytest.mark.parametrize(
    ("first", "second", "options", "count", "largest"),
    [
        ([np.nan, np.inf, 0.0], [-np.nan, np.inf, -0.0], [], 0, None),
        ([np.nan, 1.0, 1.0], [1.0, np.nan, 1.0], ["--atol", 1e300], 2, None),
        ([1.0, -np.inf], [np.inf, np.inf], ["--rtol", 1], 2, "inf"),
        ([1.0, 100.0, 4.0], [1.5, 101.0, 8.0], ["--atol", 0.5], 2, 4),
        ([1.0, 100.0, 4.0], [1.5, 101.0, 4.0], ["--rtol", 0.01], 1, 0.5),
        ([1.0, 100.0], [1.5, 101.0], ["--rtol", 0.01, "--atol", 0.49], 0, None),
        ([2**62, -(2**63)], [2**62 + 1, -(2**63)], [], 1, 1),
        ([2**62, 2**62], [2**62 + 1, 2**62 + 2], ["--atol", 1], 1, 2),
        ([2**53 + 1, 3], [2.0**53, 3.0], [], 1, 1),
        (np.array([2**64 - 1, 5], "u8"), [-1, 5], [], 1, 2**64),
        (np.array([0.5, 0.1], "f2"), np.array([0.5, 0.1], ">f4"), ["--atol", 1e-4], 0, None),
        ([True, False], [True, True], [], 1, 1),
        ([3 + 4j, complex(np.nan, 0)], [0j, complex(0, np.nan)], [], 1, 5),
        (np.array(["NaT", 1, 2], "M8[s]"), np.array(["NaT", "NaT", 9], "M8[s]"), [], 2, 7),
        (np.array(["ab", "é"], "U2"), np.array(["ab", "e"], ">U5"), [], 1, None),
        (np.array([b"ab", b"c"]), np.array([b"ab", b"d"]), [], 1, None),
        (np.array([b"a\0", b"cd"], "V2"), np.array([b"a\1", b"cd"], "V2"), [], 1, None),
        (
            np.array([(1, [np.nan, 2])] * 2, RECORD),
            np.array([(1, [-np.nan, 2]), (1, [np.nan, 5])], RECORD),
            [],
            1,
            3,
        ),
    ],
)
def test_values_of_every_type(zarrctl, tmp_path, first, second, options, count, largest):
    write_pair(tmp_path, first, second)
    rows = differences(zarrctl, "--values-only", *options)
    assert [(row["count"], row.get("largest")) for row in rows] == ([(count, largest)] if count else [])


def test_strings_of_any_length_are_compared_with_fixed_ones(zarrctl, tmp_path):
    v3_strings(tmp_path / "a", ["x" * 500 + "a", "é", ""], 2)
    v2_array(tmp_path / "b", np.array(["x" * 500 + "b", "é", ""]))
    assert differences(zarrctl, "--values-only")[0]["count"] == 1


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (["a", "b", "c"], ["type"]),
        ([1, 2], ["shape"]),
        ([1, 2, 9, 4], ["shape", "values"]),
        (np.array([1, 2, 3], "M8[s]"), ["type"]),
    ],
)
def test_what_cannot_be_compared_is_never_equal(zarrctl, tmp_path, second, expected):
    write_pair(tmp_path, [1, 2, 3], second)
    assert [row.get("name", row["kind"]) for row in differences(zarrctl, "--values-only")] == expected


@pytest.mark.parametrize("seed", range(24))
def test_any_two_layouts_agree_with_numpy(zarrctl, tmp_path, seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 14, random.integers(1, 4)).tolist())
    boxes = [tuple(slice(*sorted(random.integers(0, n + 1, 2))) for n in shape) for _ in range(4)]
    sides = []
    for name in "ab":
        chunks = [int(random.integers(2, 9)) for _ in shape]
        shards = tuple(2 * n for n in chunks) if random.random() < 0.4 else None
        array = zarr.create_array(
            tmp_path / name,
            shape=shape,
            chunks=chunks,
            shards=shards,
            dtype="i4",
            fill_value=int(random.random() < 0.3),
        )
        for number, box in enumerate(boxes):
            if random.random() < 0.8:
                array[box] = number + 2
        sides.append(array[...])
    gaps = abs(sides[0] - sides[1])
    rows = differences(zarrctl, "--values-only", "--max-memory", 1 if seed % 2 else "1M")
    places = [", ".join(map(str, np.unravel_index(np.argmax(by), shape))) for by in (gaps > 0, gaps)]
    expected = [[np.count_nonzero(gaps), gaps.max(), *places]] if gaps.any() else []
    assert [
        [row[field] for field in ("count", "largest", "index", "largest_index")] for row in rows
    ] == expected


@pytest.mark.parametrize("dtype", ["f4", "T"])
def test_maps_against_series_go_through_a_temporary_copy_only_where_memory_is_short(zarrctl, tmp_path, dtype):
    values = np.random.default_rng(0).integers(1, 99, (48, 12, 16)).astype(dtype)
    zarr.create_array(tmp_path / "a", data=values, chunks=(1, 12, 16))
    values[40, 3, 9] = values[47, 0, 0] = "100"
    zarr.create_array(tmp_path / "b", data=values, chunks=(48, 2, 2))
    (tmp_path / "scratch").mkdir()
    for options in ["--temporary", "absent"], ["--max-memory", "1K", "--temporary", "scratch"]:
        assert [(row["count"], row["index"]) for row in differences(zarrctl, *options)] == [(2, "40, 3, 9")]
    assert not list((tmp_path / "scratch").iterdir())
    assert "absent" in zarrctl.error(1, "diff", "a", "b", "--max-memory", "1K", "--temporary", "absent")


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_half_empty_side_does_not_prevent_the_temporary_copy(zarrctl, tmp_path, order):
    values = np.zeros((48, 12, 16), "f4")
    values[:20] = 1
    zarr.create_array(tmp_path / "a", data=values, chunks=(1, 12, 16))
    zarr.create_array(tmp_path / "b", data=values, chunks=(48, 2, 2))
    assert zarrctl.text("diff", *order, "--max-memory", "1K") == ""
    assert "absent" in zarrctl.error(1, "diff", *order, "--max-memory", "1K", "--temporary", "absent")


def test_huge_sparse_arrays_cost_only_what_they_store(zarrctl, tmp_path):
    shape = (2**31, 2**31)
    first = zarr.create_array(tmp_path / "a", shape=shape, chunks=(1, 500), dtype="i1")
    second = zarr.create_array(tmp_path / "b", shape=shape, chunks=(64, 64), shards=(4096, 4096), dtype="i1")
    first[2**30, 5] = second[2**30, 5] = 1
    assert differences(zarrctl) == []
    second[-1, -1] = 4
    assert [(row["count"], row["index"]) for row in differences(zarrctl)] == [
        (1, f"{2**31 - 1}, {2**31 - 1}")
    ]
    zarr.create_array(tmp_path / "a", shape=shape, chunks=(1, 500), dtype="i1", fill_value=1, overwrite=True)
    assert [row.get("name", row.get("count")) for row in differences(zarrctl)] == ["fill value", 2**62 - 1]


def test_a_damaged_array_is_named_and_the_others_are_compared(zarrctl, tmp_path):
    write_dataset(dataset(), tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    put(tmp_path / "b/masked/c/0/0", b"noise")
    (tmp_path / "b/tas/c/5/0").unlink()
    damaged, changed = differences(zarrctl)
    assert "b: masked/c/0/0" in damaged["error"]
    assert (changed["path"], changed["count"], changed["second"]) == ("tas", 4, "nan")


@pytest.mark.parametrize(
    "options", ["--atol -1", "--rtol nan", "--max-memory 0", "--values-only --metadata-only"]
)
def test_wrong_settings_are_wrong_usage(zarrctl, tmp_path, options):
    write_pair(tmp_path, [1], [1])
    assert options.split()[0][2:].replace("max-", "max_") in zarrctl.error(
        2, "diff", "a", "b", *options.split()
    )
