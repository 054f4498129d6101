"""zarrctl verify, on stores that zarr-python and xarray wrote and the tests then damage."""

import json
import os
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from cli.stores import put, v2_array, v2_group, v3_group, v3_metadata, zipped
from interop.strict_xarray import xr

zarr = pytest.importorskip("zarr", minversion="3", reason="zarr-python 3 is not installed")

pytestmark = pytest.mark.filterwarnings("ignore")
FORMATS = pytest.mark.parametrize("version", [2, 3])


def write_dataset(store, version=3):
    values = np.random.default_rng(0).random((12, 6))
    dataset = xr.Dataset({"a": (("t", "x"), values), "b": (("t", "x"), -values)}, {"t": np.arange(12.0)})
    dataset.to_zarr(store, zarr_format=version, encoding={name: {"chunks": (1, 6)} for name in "ab"})


def findings(zarrctl, status, *arguments):
    done = zarrctl.run("verify", *arguments, "--json")
    assert (done.returncode, done.stderr) == (status, b""), done.stdout
    return [row for row in json.loads(done.stdout) if row["kind"] != "checked"]


def keys(rows, kind):
    return [row["key"] for row in rows if row["kind"] == kind]


def files(store):
    return {path for path in store.rglob("*") if path.is_file()}


@FORMATS
def test_what_xarray_wrote_is_sound(zarrctl, store, version):
    write_dataset(store, version)
    for place in store, zipped(store):
        text = zarrctl.text("verify", place, "--strict")
        assert text.startswith("checked 3 arrays, 25 stored chunks, ")
        assert text.endswith(": sound\n")


def test_arrays_without_checksums_are_named_and_fail_nothing(zarrctl, store):
    write_dataset(store)
    assert zarrctl.text("verify", store, "--strict").endswith(" (no checksum in a, b, t): sound\n")
    zarrctl.text("copy", store, "guarded.zarr", "--codec", "blosc")
    assert "checksum" not in zarrctl.text("verify", "guarded.zarr")


@pytest.mark.parametrize(("version", "key"), [(2, "{}/{}.0"), (3, "{}/c/{}/0")])
def test_every_damaged_chunk_is_named_in_order(zarrctl, store, version, key):
    write_dataset(store, version)
    damaged = [key.format("a", 2), key.format("a", 10), key.format("b", 0)]
    for name, content in zip(
        damaged, [b"", b"noise" * 9, (store / damaged[2]).read_bytes()[:-3]], strict=True
    ):
        put(store / name, content)
    done = zarrctl.run("verify", store)
    lines = done.stdout.decode().splitlines()
    assert done.returncode == 1
    assert [line.split(": ")[:2] for line in lines[:-1]] == [["error", name] for name in damaged]
    assert all(("blosc" if version == 2 else "zstd") in line for line in lines[:-1])
    assert lines[-1].endswith("3 errors")
    assert keys(findings(zarrctl, 1, store, "b"), "damaged") == damaged[2:]
    assert findings(zarrctl, 0, store, "t") == []


def test_each_damaged_inner_chunk_is_named_and_a_bad_index_stops_nothing(zarrctl, store):
    array = zarr.create_array(store, shape=(12, 8), chunks=(2, 4), shards=(4, 8), dtype="f8")
    array[...] = np.random.default_rng(0).random(array.shape)
    shard = bytearray((store / "c/2/0").read_bytes())
    index = struct.unpack("<8Q", shard[-68:-4])
    for inner in 0, 3:
        shard[index[2 * inner]] ^= 0xFF
    put(store / "c/2/0", bytes(shard))
    put(store / "c/0/0", (store / "c/0/0").read_bytes()[:-1])
    rows = findings(zarrctl, 1, store)
    assert keys(rows, "damaged") == ["c/0/0", "c/2/0", "c/2/0"]
    for row, words in zip(rows, ["index", "inner chunk (0, 0)", "inner chunk (1, 1)"], strict=True):
        assert words in row["cause"]


@pytest.mark.parametrize(("version", "document"), [(2, ".zarray"), (2, ".zattrs"), (3, "zarr.json")])
def test_damaged_documents_are_named_and_the_rest_is_checked(zarrctl, store, version, document):
    write_dataset(store, version)
    root, chunk = (".zgroup", "b/3.0") if version == 2 else ("zarr.json", "b/c/3/0")
    for name in f"a/{document}", root, chunk:
        put(store / name, b'{"cut')
    assert keys(findings(zarrctl, 1, store), "damaged") == sorted([f"a/{document}", root, chunk])


@FORMATS
def test_lost_documents_are_errors(zarrctl, store, version):
    write_dataset(store, version)
    (store / "a" / (".zarray" if version == 2 else "zarr.json")).unlink()
    put(store / "notes/readme.txt", b"no chunk")
    assert keys(findings(zarrctl, 1, store), "damaged") == ["a"]
    (store / (".zgroup" if version == 2 else "zarr.json")).unlink()
    assert keys(findings(zarrctl, 1, store), "damaged")[0] == ""


def test_links_to_nothing_are_not_taken_for_absent_chunks(zarrctl, store):
    write_dataset(store)
    shutil.rmtree(store / "a/c/3")
    (store / "a/c/5/0").unlink()
    for name in "a/c/3", "a/c/5/0", "elsewhere":
        (store / name).symlink_to("unmounted")
    assert keys(findings(zarrctl, 1, store), "unreadable") == ["a/c/3/0", "a/c/5/0", "elsewhere"]
    assert "symbolic link" in zarrctl.error(1, "stats", store, "a")


@pytest.mark.parametrize(("version", "key"), [(2, "a/{}.0"), (3, "a/c/{}/0")])
def test_a_folder_is_not_taken_for_an_absent_chunk(zarrctl, store, version, key):
    write_dataset(store, version)
    empty, filled = key.format(3), key.format(5)
    for name in empty, filled:
        (store / name).unlink()
        (store / name).mkdir()
    put(store / filled / "0", b"")
    assert [row["key"] for row in findings(zarrctl, 1, store)] == [empty, filled]
    assert "folder" in zarrctl.error(1, "stats", store, "a")


def test_a_folder_that_is_no_store_is_an_error_and_is_not_cleaned(zarrctl, tmp_path):
    put(tmp_path / "home/.zarr-tmp-1-2", b"")
    assert "no such array or group" in zarrctl.error(1, "verify", "home", "--clean")
    assert (tmp_path / "home/.zarr-tmp-1-2").exists()


@pytest.mark.parametrize("shards", [None, (2**12, 2**12)])
def test_absent_chunks_cost_nothing_and_are_errors_only_on_request(zarrctl, store, shards):
    array = zarr.create_array(store, shape=(2**40, 2**40), chunks=(64, 64), shards=shards, dtype="i4")
    array[2**39, 7] = 1
    assert "1 stored chunk," in zarrctl.text("verify", store)
    assert "only 1 of" in findings(zarrctl, 1, store, "--option", "missing_chunks=error")[0]["cause"]


def test_chunks_that_are_never_read_are_warnings(zarrctl, store):
    v2_array(store, np.arange(6).reshape(3, 2), [1, 2])
    for name in "3.0", "4.0", "c/0/0":
        put(store / name, bytes(16))
    before = files(store)
    assert keys(findings(zarrctl, 0, store, "--clean"), "stray") == ["c/0/0", "3.0"]
    assert files(store) == before
    assert len(findings(zarrctl, 1, store, "--strict")) == 2


@FORMATS
@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        (lambda group: group["a"].attrs.update(note=1), 0, 'attribute "note"'),
        (lambda group: group["a"].attrs.update(scale_factor=2.0), 1, "scale_factor"),
        (lambda group: group.create_group("new"), 0, '"new" is not listed'),
        (lambda group: group["a"].resize((13, 6)), 0, "(13, 6) now, not (12, 6)"),
        (lambda group: group["a"].resize((11, 6)), 1, "(11, 6) now, not (12, 6)"),
        (lambda group: shutil.rmtree(Path(group.store.root) / "a"), 1, '"a" is listed'),
        (lambda group: group.create_array("a", shape=(12, 6), dtype="i2", overwrite=True), 1, "type int16"),
    ],
)
def test_stale_consolidated_metadata_fails_if_it_gives_wrong_values(
    zarrctl, store, version, change, status, words
):
    write_dataset(store, version)
    change(zarr.open_group(store, use_consolidated=False))
    rows = [row for row in findings(zarrctl, status, store) if row["kind"] == "stale"]
    assert {row["key"] for row in rows} == {".zmetadata" if version == 2 else "zarr.json"}
    assert any(words in row["cause"] for row in rows)
    assert keys(findings(zarrctl, 0, store, "b"), "stale") == []
    zarr.consolidate_metadata(store)
    assert keys(findings(zarrctl, 0, store), "stale") == []


@FORMATS
def test_the_copy_of_a_subgroup_is_checked_too(zarrctl, store, version):
    write_dataset(store / "g", version)
    (v2_group if version == 2 else v3_group)(store)
    zarrctl.text("consolidate", store)
    assert findings(zarrctl, 0, store) == []
    shutil.rmtree(store / "g/b")
    holder = ".zmetadata" if version == 2 else "zarr.json"
    assert sorted(keys(findings(zarrctl, 1, store), "stale")) == sorted([holder, f"g/{holder}"])


def test_clean_removes_only_leftovers_that_no_writer_can_miss(zarrctl, store, tmp_path):
    write_dataset(store)
    put(store / "a/results.partial", b"the user's")
    put(tmp_path / "outside/.zarr-tmp-9-9", b"")
    (store / "link").symlink_to(tmp_path / "outside")
    young = f"a/c/1/0.{'b' * 32}.partial"
    put(store / young, b"")
    kept = files(store)
    old = [".zarr-tmp-1-1", f"a/c/0/0.{'a' * 32}.partial", "a/c/4/.zarr-tmp-1-2", "b/c/0/0.__lock"]
    for name in old:
        put(store / name, b"half")
        os.utime(store / name, (0, 0))
    put(store / ".zarr-tmp-1-3/zarr.json", b"{}")  # a node that was being deleted
    leftovers = {*old, ".zarr-tmp-1-3"}
    assert set(keys(findings(zarrctl, 0, store), "leftover")) == leftovers | {young}
    assert len(files(store)) == len(kept) + 5
    rows = findings(zarrctl, 0, store, "--clean")
    assert (set(keys(rows, "removed")), keys(rows, "leftover")) == (leftovers, [young])
    assert files(store) == kept
    assert (tmp_path / "outside/.zarr-tmp-9-9").exists()


@pytest.mark.parametrize("node", ["", "a", "new", "new/deeper"])
def test_an_unfinished_copy_is_an_error_and_is_left_alone(zarrctl, store, node):
    if node:
        write_dataset(store)
    folder = store / node / ".zarr-copy"
    for name in "journal", "staged/zarr.json", ".zarr-tmp-1-1", "../x/c/0", "../x/c/.zarr-tmp-1-2":
        put(folder / name, b"half")
        os.utime(folder / name, (0, 0))
    before = files(store)
    rows = [row for row in findings(zarrctl, 1, store, "--clean") if row["severity"] == "error"]
    assert [row["key"] for row in rows] == [str(folder.relative_to(store))]
    assert "--resume" in rows[0]["cause"]
    assert files(store) == before


def variable(data_type="float32", shape=(2,), names=("x",), **attributes):
    more = {"fill_value": "", "codecs": [{"name": "vlen-utf8"}]} if data_type == "string" else {}
    chunks = [max(length, 1) for length in shape]
    return lambda path: v3_metadata(
        path, data_type, shape, chunks, dimension_names=names, attributes=attributes, **more
    )


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"v": variable(_FillValue="AAAAAAAA+H8=", units="days since 2000-01-01", coordinates="v")}, None),
        ({"v": variable("int16", _FillValue=-9, scale_factor=2.0), "s": variable(shape=(), names=())}, None),
        ({"v": variable(), "g/v": variable(), "g/w": variable(shape=(3,), names=["y"])}, None),
        ({"v": variable(names=None)}, "no dimension names"),
        ({"v": variable(), "w": variable(shape=(3,))}, "length 3 here but 2"),
        ({"x": variable(), "g/v": variable(shape=(3,))}, "as a tree"),
        ({"v": variable(), "x": variable(shape=(), names=())}, "scalar named after"),
        ({"v": variable(coordinates=["v"])}, "one string"),
        ({"v": variable(_FillValue=-9.0)}, "AAAAAAAAIsA="),
        ({"v": variable(_FillValue="NaN")}, "base64"),
        ({"v": variable("int16", _FillValue="AAAAAAAAIsA=")}, "needs a number"),
        ({"v": variable("int16", scale_factor="2")}, "needs a number"),
        ({"v": variable("string", _FillValue="")}, "strings"),
        ({"v": variable("int16", _FillValue=0, scale_factor=2)}, "2.0"),
        ({"v": variable(units="years since 2000-01-01")}, "years"),
        ({"v": variable(units="days since 2000-01-01", calendar="lunar")}, "lunar"),
        ({"x": variable(shape=(0,), units="days since 2000-01-01", calendar="noleap")}, "noleap"),
    ],
)
def test_there_is_a_warning_just_where_xarray_fails(zarrctl, store, arrays, words):
    for name, write in arrays.items():
        v3_group((store / name).parent)
        write(store / name)
    causes = [row["cause"] for row in findings(zarrctl, 0, store)]
    try:
        xr.open_datatree(store, engine="zarr", consolidated=False).load()
    except Exception:
        assert len(causes) == 1
        assert words in causes[0]
    else:
        assert (words, causes) == (None, [])


def test_names_stay_text(zarrctl, store):
    v2_group(store)
    v2_array(store / "a\x1b[2J", np.arange(2))
    put(store / "a\x1b[2J/0", b"")
    shown = zarrctl.run("verify", store).stdout
    assert b"error: a\\x1b[2J/0" in shown
    assert b"\x1b" not in shown


@FORMATS
@pytest.mark.usefixtures("with_netcdf")
def test_an_import_of_netcdf_has_checksums(zarrctl, tmp_path, version):
    pytest.importorskip("netCDF4", reason="netCDF4-python is not installed")
    xr.Dataset({"a": ("t", [1.5, 2.5]), "name": ("t", ["x", "yz"])}).to_netcdf(tmp_path / "a.nc")
    zarrctl.text("copy", "a.nc", "a.zarr", "--zarr-format", str(version))
    rows = json.loads(zarrctl.text("verify", "a.zarr", "--json"))
    assert [(row["chunks"], row["without_checksum"]) for row in rows] == [(1, 0)] * 2
