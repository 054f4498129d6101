"""Only what is Zarr is deleted, by any road, and libzarr's own names are reserved."""

import zipfile

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import in_both_formats

zarr = pytest.importorskip("zarr")
pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")


def make_store(path, version=3):
    group = zarr.create_group(path, zarr_format=version)
    group.create_array("g/t", data=np.arange(1, 9).reshape(2, 4), chunks=(1, 2))
    return path


def put(path, *names):
    for name in names:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text("mine")


def files_of(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def delete(path, node):
    with libzarr.open(path, "r+") as store:
        del store[node]


def copy_over(path, **settings):
    with libzarr.open("memory://", "w") as source:
        source.create_array("g/t", shape=1, dtype="f4")
        libzarr.copy(source, path, if_exists="replace", **settings)


def commit_over(path):
    with libzarr.open(path, "w", all_or_nothing=True) as store:
        store.create_group().close()
        store.commit()


ROADS = {
    "mode": lambda path: libzarr.open(path, "w").close(),
    "all_or_nothing": commit_over,
    "delete the root": lambda path: delete(path, ""),
    "delete a group": lambda path: delete(path, "g"),
    "copy": copy_over,
    "copy of a node": lambda path: copy_over(path, source_path="g", target_path="g"),
    "copy of a variable": lambda path: copy_over(path, variables="g/t"),
}


@in_both_formats
@pytest.mark.parametrize("road", ROADS)
def test_every_road_refuses_before_it_deletes(tmp_path, version, road):
    path = make_store(tmp_path / "s.zarr", version)
    put(path, "g/t/c/0/notes.txt")
    before = files_of(tmp_path)
    with pytest.raises(libzarr.ZarrError, match=r"c/0/notes\.txt.*nothing was deleted"):
        ROADS[road](path)
    assert files_of(tmp_path) == before
    (path / "g/t/c/0/notes.txt").unlink()
    ROADS[road](path)


@in_both_formats
@pytest.mark.parametrize(
    "name",
    [
        ".git/HEAD",
        "2024",
        "0",
        "g/1.5",
        "runs/1",
        "2020/1/15",
        "g/t/2024",
        "g/t/01.02",
        "g/t/old/0.0",
        "._x/a",
        ".zarr-notes/thesis.tex",
    ],
)
def test_a_file_of_the_user_is_in_the_way(tmp_path, version, name):
    put(make_store(tmp_path, version), name)
    with pytest.raises(libzarr.ZarrError, match=f'holds "{name}", which is no part'):
        libzarr.open(tmp_path, "w")


@in_both_formats
def test_what_writers_and_file_managers_leave_is_not(tmp_path, version):
    make_store(tmp_path, version)
    put(tmp_path, "g/t/c/9/9", "g/t/9.9", "g/t/.nfs000000000000002a00000001", "g/.DS_Store", "__MACOSX/g/._t")
    put(tmp_path, "g/.zarr-tmp-1-2/x", "g/t/.zarr-steps", f"g/t/0.0.{'a' * 32}.partial", "g/.nczgroup")
    put(tmp_path, "lost/c/3/1", "lost2/0", "lost3/.zattrs", "lost3/4.4", "0/0/0")
    put(tmp_path, "damaged/.zarray", "damaged/7", "implicit/a/c")
    put(tmp_path, "implicit/a/zarr.json" if version == 3 else "implicit/a/.zarray")
    zarr.create_array(tmp_path / "scalar", data=np.array(1), zarr_format=version)
    libzarr.open(tmp_path, "w").close()
    assert list(tmp_path.iterdir()) == []


def test_files_that_are_only_numbered_are_no_chunks(tmp_path):
    put(make_store(tmp_path, 2), "runs/0", "runs/1")
    with pytest.raises(libzarr.ZarrError, match='holds "runs/0" and "runs/1"'):
        libzarr.open(tmp_path, "w")


STRAYS = [(".zattrs", "{}"), (".zmetadata", "{}"), ("zarr.json", ""), ("zarr.json", '{"my": 1}')]
STRAYS += [("zarr.json", '{"zarr_format": 3, "node_type": "group"}')]


@pytest.mark.parametrize(("stray", "text"), STRAYS)
@pytest.mark.parametrize("mine", ["2024", "2020/1/15", "run1.zarr", "old/run2.zarr", "old/run3"])
def test_a_stray_metadata_file_makes_no_store_of_a_working_folder(tmp_path, stray, text, mine):
    if "run" in mine:
        make_store(tmp_path / mine, 3 if mine.endswith(".zarr") else 2)
    else:
        put(tmp_path, mine)
    (tmp_path / stray).write_text(text)
    with pytest.raises(libzarr.ZarrError, match=f'holds "{mine}'):
        libzarr.open(tmp_path, "w")


@in_both_formats
def test_a_true_store_may_have_a_torn_root_or_members_named_like_stores(tmp_path, version):
    torn = make_store(tmp_path / "torn", version)
    (torn / ("zarr.json" if version == 3 else ".zgroup")).write_text("")
    for name in "s.zarr", "listed":
        zarr.create_group(tmp_path / name, zarr_format=version).create_group("member.zarr")
    zarr.consolidate_metadata(tmp_path / "listed")
    for name in "torn", "s.zarr", "listed":
        libzarr.open(tmp_path / name, "w").close()


def test_values_whose_metadata_never_came_are_replaced(tmp_path):
    depth = {"type": "float32", "dimensions": ["x"], "values": [1, 2, 3]}
    schema = {"format": 2, "dimensions": {"x": {"length": 3, "chunk": 1}}, "variables": {"depth": depth}}
    (tmp_path / "depth/2").mkdir(parents=True)  # which stops the run at its last chunk
    with libzarr.open(tmp_path, "a", threads=1) as store, pytest.raises(libzarr.ZarrError):
        store.create_dataset("", schema)
    assert (tmp_path / "depth/1").exists() and not (tmp_path / "depth/.zarray").exists()
    libzarr.open(tmp_path, "w").close()


def test_stores_in_the_folder_of_an_array_are_not_its_own(tmp_path):
    zarr.create_array(tmp_path, shape=1, dtype="f4")
    make_store(tmp_path / "other.zarr")
    with pytest.raises(libzarr.ZarrError, match=r"other\.zarr"):
        libzarr.open(tmp_path, "w")


def test_the_first_few_are_named_and_the_rest_counted(tmp_path):
    put(make_store(tmp_path), *(f"src/{letter}.f90" for letter in "abcdefgh"))
    with pytest.raises(libzarr.ZarrError, match=r'"src/a.f90", .*"src/e.f90" and 3 more, which are'):
        libzarr.open(tmp_path, "w")


@pytest.mark.parametrize("road", ["mode", "delete a group", "copy", "copy of a variable"])
def test_a_zip_keeps_what_was_packed_with_the_store(tmp_path, road):
    path = tmp_path / "s.zip"
    libzarr.copy(make_store(tmp_path / "s.zarr"), path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("g/t/README", "mine")
    before = path.read_bytes()
    with pytest.raises(libzarr.ZarrError, match="README"):
        ROADS[road](path)
    assert path.read_bytes() == before


def test_a_file_that_appears_while_the_new_store_is_written(tmp_path):
    path = make_store(tmp_path / "s.zarr")
    with pytest.raises(libzarr.ZarrError, match="late"):
        libzarr.copy(
            make_store(tmp_path / "n.zarr"), path, if_exists="replace", progress=lambda *_: put(path, "late")
        )
    (path / "late").unlink()
    store = libzarr.open(path, "w", all_or_nothing=True)
    store.create_group()
    put(path, "late")
    with pytest.raises(libzarr.ZarrError, match="late"):
        store.commit()
    assert zarr.open_array(path / "g/t")[1, 3] == 8
    (path / "late").unlink()
    store.commit()


def test_a_link_to_files_of_the_user_is_only_removed(tmp_path):
    path = make_store(tmp_path / "s.zarr")
    put(tmp_path, "papers/thesis.tex")
    (path / "g/papers").symlink_to(tmp_path / "papers")
    libzarr.open(path, "w").close()
    assert (tmp_path / "papers/thesis.tex").exists()


def test_truncating_keeps_a_file_among_the_chunks(tmp_path):
    schema = {
        "dimensions": {"time": {"grows": True, "chunk": 1, "shard": False}, "x": 1},
        "variables": {"t": {"type": "float32", "dimensions": ["time", "x"]}},
    }
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema) as dataset:
        for _ in range(2):
            dataset.begin_step()
            dataset.write("t", [1])
            dataset.commit()
        put(tmp_path, "t/c/1/notes.txt")
        dataset.truncate(1)
    assert [file.name for file in (tmp_path / "t/c/1").iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("name", [".zarr-replacing", ".zarr-writer", ".zarr-later", "zarr.json", ".zattrs"])
def test_no_road_gives_a_reserved_name(tmp_path, name):
    path = make_store(tmp_path / "s.zarr")
    before = files_of(path)
    variable = {"type": "float32", "dimensions": []}
    with libzarr.open(path, "r+") as store:
        for road in (
            lambda: store.create_group(f"{name}/g"),
            lambda: store.create_array(name, shape=1, dtype="f4"),
            lambda: store.create_array("v", shape=1, dtype="f4", dimension_names=[name]),
            lambda: store.move("g/t", name),
            lambda: store.create_dataset("d", {"dimensions": {name: 1}}),
            lambda: store.create_dataset("d", {"variables": {name: variable}}),
            lambda: libzarr.copy(store, store, source_path="g", target_path=name),
            lambda: store.raw.__setitem__(f"{name}/key", b""),
            lambda: store.raw.__setitem__("g/.zarr-steps", b""),
        ):
            with pytest.raises(libzarr.ZarrError, match="reserved"):
                road()
    assert files_of(path) == before


@pytest.mark.parametrize("name", [".zarr-replacing", ".zarr-writer", ".zarr-steps"])
@pytest.mark.parametrize("road", ["mode", "delete the root", "delete a group", "copy"])
def test_an_old_store_with_such_a_node_opens_and_is_replaced(tmp_path, name, road):
    make_store(tmp_path)
    for group in tmp_path, tmp_path / "g":
        zarr.create_array(group / name, data=np.arange(3))
    with libzarr.open(tmp_path) as store:
        assert store[name][...].tolist() == [0, 1, 2]
    ROADS[road](tmp_path)
    assert not (tmp_path / "g" / name).exists()
