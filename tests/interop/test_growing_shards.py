"""In a folder, a variable's steps go into shards that grow in place."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import load

SHAPE = (4, 10, 20)
INDEX_BYTES = 1024 * 16


def schema(time=None, version=3, **field):
    return {
        "format": version,
        "dimensions": {"time": {"grows": True} | (time or {}), "z": 4, "y": 10, "x": 20},
        "coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}}},
        "variables": {"t": {"type": "float32", "dimensions": ["time", "z", "y", "x"]} | field},
    }


def field_at(step):
    return np.random.default_rng(step).random(SHAPE, "f4")


def run_to(dataset, steps):
    for step in range(dataset.steps, steps):
        dataset.begin_step(float(step))
        dataset.write("t", field_at(step))
        dataset.commit()


def run(path, steps, declared, **options):
    with libzarr.open(path, "a", **options) as store, store.open_or_create_dataset("", declared) as out:
        run_to(out, steps)


def assert_holds(path, steps):
    np.testing.assert_array_equal(load(path)["t"].values, [field_at(step) for step in range(steps)])


def chunk_files(path):
    return sorted(str(f.relative_to(path)) for f in path.rglob("*") if f.name[0] in "c0123456789")


def bytes_written():
    return int(dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())["wchar"])


@pytest.mark.parametrize(
    ("declared", "files"),
    [
        (schema(), ["c.0.0.0.0"]),
        (schema(chunks=[1, 2, 10, 20]), ["c.0.0.0.0", "c.0.1.0.0"]),
        (schema({"shard": 2}, chunks=[1, 2, 10, 20]), ["c.0.0.0.0", "c.1.0.0.0"]),
        (schema({"chunk": 2, "shard": 4}), ["c.0.0.0.0"]),
        (schema({"shard": False}), ["c.0.0.0.0", "c.1.0.0.0", "c.2.0.0.0"]),
        (schema(chunks=[1, 4, 10, 20], shards=[1, 4, 10, 20]), ["c.0.0.0.0", "c.1.0.0.0", "c.2.0.0.0"]),
        (schema({"chunk": 2}), ["c.0.0.0.0", "c.1.0.0.0"]),
        (schema(version=2), ["0.0.0.0", "1.0.0.0", "2.0.0.0"]),
    ],
)
def test_the_schema_chooses_the_files(tmp_path, declared, files):
    run(tmp_path, 3, declared)
    assert chunk_files(tmp_path / "t") == files
    assert_holds(tmp_path, 3)


@pytest.mark.parametrize(("x", "steps"), [(1, 1024), (1000, 128), (3000, 32)])
def test_a_default_shard_is_chosen_by_its_size(tmp_path, zarr, x, steps):
    declared = schema()
    declared["dimensions"] |= {"z": 1, "y": 250, "x": x}
    run(tmp_path, 0, declared)
    assert zarr.open_array(tmp_path / "t").shards == (steps, 1, 250, x)


def test_a_commit_appends_to_the_shard_and_changes_one_digit(tmp_path):
    shard, metadata = tmp_path / "t/c.0.0.0.0", tmp_path / "t/zarr.json"
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema(codec="none")) as out:
        run_to(out, 2)
        for step in range(2, 13):
            with shard.open("rb") as old_shard, metadata.open("rb") as old_metadata:
                before = old_shard.read()
                run_to(out, step + 1)
                assert os.fstat(old_shard.fileno()).st_nlink == 1
                assert os.fstat(old_metadata.fileno()).st_nlink == (step + 1 != 10)
            after = shard.read_bytes()
            entry = np.array([len(before), 3204], "<u8").tobytes()
            assert after[: len(before)] == before[: 16 * step] + entry + before[16 * step + 16 :]
            assert after[len(before) : -4] == field_at(step).tobytes()
            assert json.loads(metadata.read_text())["shape"] == [step + 1, *SHAPE]


@pytest.mark.parametrize(
    "options", [{}, {"threads": 1}, {"background_bytes": "1M"}, {"write_buffer_bytes": "1M"}], ids=str
)
def test_a_field_that_comes_in_pieces_is_written_once(tmp_path, options):
    with (
        libzarr.open(tmp_path, "w", **options) as store,
        store.create_dataset("", schema(codec="none")) as out,
    ):
        for step in range(3):
            out.begin_step(float(step))
            store.flush()
            before = bytes_written()
            kept = out["t"]
            for z, y in np.ndindex(4, 10):
                # Closing a handle empties a write buffer that was asked for.
                (kept if "write_buffer_bytes" in options else out["t"])[step, z, y] = field_at(step)[z, y]
            store.flush()
            assert bytes_written() - before < 4000 + INDEX_BYTES * (step == 0)
            out.commit()
    assert_holds(tmp_path, 3)


def test_pieces_that_are_read_back_or_flushed_leave_no_dead_bytes(tmp_path):
    run(tmp_path / "whole", 3, schema())
    with libzarr.open(tmp_path / "pieces", "w") as store, store.create_dataset("", schema()) as out:
        for step in range(3):
            out.begin_step(float(step))
            for z in 2, 0, 3, 1:
                out["t"][step, z] = field_at(step)[z]
                np.testing.assert_array_equal(out["t"][step, z], field_at(step)[z])
            out.commit()
        out.begin_step(3.0)
        out.write("t", field_at(3))
        store.flush()
        out.truncate(3)
    assert (tmp_path / "pieces/t/c.0.0.0.0").read_bytes() == (tmp_path / "whole/t/c.0.0.0.0").read_bytes()


def test_a_value_that_does_not_fit_is_refused_by_its_own_write(tmp_path):
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema(type="int8")) as out:
        out.begin_step(0.0)
        out.write("t", np.ones(SHAPE))
        with pytest.raises(libzarr.ZarrError, match="300"):
            out.write("t", np.full(SHAPE, 300.0))
        out.commit()
    assert (load(tmp_path)["t"] == 1).all()


def test_a_snapshot_of_hard_links_stays_as_it_was(tmp_path):
    with libzarr.open(tmp_path / "run", "w") as store, store.create_dataset("", schema()) as out:
        run_to(out, 3)
        shutil.copytree(tmp_path / "run", tmp_path / "snapshot", copy_function=os.link)
        files = {file: file.read_bytes() for file in (tmp_path / "snapshot").rglob("*") if file.is_file()}
        run_to(out, 5)
    assert {file: file.read_bytes() for file in files} == files
    assert_holds(tmp_path / "run", 5)


def test_attributes_that_another_library_sets_between_commits_stay(tmp_path, zarr):
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema()) as out:
        run_to(out, 3)
        zarr.open_array(tmp_path / "t", mode="r+").attrs["note"] = "checked"
        run_to(out, 5)
        zarr.open_group(tmp_path, mode="r+").attrs["title"] = "a run"
        run_to(out, 7)
    found = load(tmp_path)
    assert (found.attrs["title"], found["t"].attrs["note"]) == ("a run", "checked")
    assert_holds(tmp_path, 7)


def test_datasets_of_one_store_publish_their_own_lengths(tmp_path, zarr):
    with libzarr.open(tmp_path, "w") as store:
        often, seldom = (store.create_dataset(name, schema()) for name in ("often", "seldom"))
        for step in range(1, 104):
            run_to(often, step)
            run_to(seldom, step // 9)
            if step in (9, 10, 99, 100, 103):
                root = zarr.open_group(tmp_path, mode="r", use_consolidated=True)
                assert (root["often/t"].shape, root["seldom/time"].shape) == ((step, *SHAPE), (step // 9,))


def test_xarray_and_libzarr_append_in_turn(tmp_path):
    run(tmp_path / "all", 5, schema())
    run(tmp_path / "part", 2, schema())
    more = load(tmp_path / "all").isel(time=slice(2, 4)).chunk(time=1)
    more.to_zarr(tmp_path / "part", append_dim="time", align_chunks=True)
    run(tmp_path / "part", 5, schema())
    assert_holds(tmp_path / "part", 5)


@pytest.mark.parametrize("length", [1, 6])
def test_a_reader_with_a_cache_sees_the_shard_grow(tmp_path, length):
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema()) as out:
        reader = libzarr.open(tmp_path, cache_bytes="1M").dataset()
        for step in range(length, 4 * length, length):
            run_to(out, step)
            reader.refresh()
            np.testing.assert_array_equal(reader["t"][step - 1], field_at(step - 1))


def test_an_array_that_is_made_empty_appends_in_place(tmp_path, zarr):
    with libzarr.open(tmp_path, "w") as store:
        array = store.create_array(
            "", shape=(0, *SHAPE), dtype="f4", chunks=(1, *SHAPE), shards=(100, *SHAPE)
        )
        before = bytes_written()
        for step in range(100):
            array.append(field_at(step)[None])
        assert bytes_written() - before < 1.3 * (tmp_path / "c/0/0/0/0").stat().st_size
    np.testing.assert_array_equal(zarr.open_array(tmp_path)[...], [field_at(step) for step in range(100)])


def test_workers_without_locks_fill_different_steps_of_one_shard(tmp_path, programs):
    worker = f"""
import sys, libzarr, numpy as np
array = libzarr.open({os.fspath(tmp_path)!r}, "r+")["t"]
array.assume_length(0, 201)
print(flush=True); input()
for step in range(int(sys.argv[1]), 201, 2):
    array[step] = np.random.default_rng(step).random({SHAPE}, "f4")
"""
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", schema()) as out:
        run_to(out, 1)
        out.begin_steps(np.arange(1.0, 201))
        run_together(programs.preloading("no_locks"), worker, ["1", "2"])
        out.commit()
    assert_holds(tmp_path, 201)


def run_together(environment, code, arguments):
    environment |= {"PYTHONPATH": str(Path(libzarr.__file__).parents[1])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    jobs = [
        subprocess.Popen([sys.executable, "-c", code, one], env=environment, **pipes) for one in arguments
    ]
    for job in jobs:
        job.stdout.readline()
    for job in jobs:
        job.stdin.write(b"\n")
        job.stdin.flush()
    for job in jobs:
        job.communicate(timeout=100)
        assert job.returncode == 0


def test_a_commit_into_a_zip_keeps_its_steps(tmp_path):
    with libzarr.open(tmp_path / "run.zip", "w") as store, store.create_dataset("", schema()) as out:
        run_to(out, 3)
        shutil.unpack_archive(tmp_path / "run.zip", tmp_path / "unpacked")
    assert_holds(tmp_path / "unpacked", 3)


def test_a_copy_in_format_2_has_the_compressor_that_all_readers_know(tmp_path):
    run(tmp_path / "run", 3, schema())
    libzarr.copy(tmp_path / "run", tmp_path / "copy", format=2)
    metadata = json.loads((tmp_path / "copy/t/.zarray").read_text())
    assert (metadata["compressor"]["id"], metadata["filters"]) == ("blosc", None)
    assert_holds(tmp_path / "copy", 3)


def test_a_copy_grows_like_its_source_unless_it_has_other_chunks(tmp_path, zarr):
    run(tmp_path / "run", 3, schema())
    libzarr.copy(tmp_path / "run", tmp_path / "series", chunks={"time": -1, "x": 5})
    series = zarr.open_array(tmp_path / "series/t")
    assert (series.chunks, series.shards, len(series.compressors)) == ((3, 4, 10, 5), None, 1)
    assert_holds(tmp_path / "series", 3)

    libzarr.copy(tmp_path / "run", tmp_path / "zstd", codec="zstd")
    with (tmp_path / "zstd/t/c.0.0.0.0").open("rb") as shard:
        run(tmp_path / "zstd", 5, schema())
        assert os.fstat(shard.fileno()).st_nlink == 1
    assert_holds(tmp_path / "zstd", 5)
