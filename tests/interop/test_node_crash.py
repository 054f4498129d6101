"""A node crashes, and the disk holds a random part of what was written since the last sync."""

import json
import random
import shutil

import libzarr
import numpy as np
import pytest
from interop.strict_xarray import load

SECTOR = 512
METADATA = ("zarr.json", ".zarray", ".zattrs", ".zgroup", ".zmetadata")
LOG = "time/.zarr-steps"


def schema(version=3):
    field = {"type": "float32", "dimensions": ["time", "x"]}
    return {
        "format": version,
        "dimensions": {"time": {"grows": True}, "x": 300},
        "coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}}},
        "variables": {
            "field": field,
            "raw": field | {"codec": "none", "chunks": [1, 100]},
            "rare": field,
            "series": {"type": "float64", "dimensions": ["time"]},
        },
    }


def values(name, step):
    """Some steps of `rare` are never written, and some hold only the fill value."""
    if name == "series":
        return np.float64(np.nan if step % 5 == 4 else step + 0.25)
    if name == "rare" and step % 3 != 0:
        return np.full(300, np.nan, "f4")
    return np.random.default_rng([step, len(name)]).random(300, "f4")


def run_to(dataset, steps, after_commit=lambda: None):
    for step in range(dataset.steps, steps):
        dataset.begin_step(float(step))
        for name in "field", "raw", "rare", "series":
            if name != "rare" or step % 3 != 1:
                dataset.write(name, values(name, step))
        dataset.commit()
        after_commit()


def run(path, steps, version=3, **options):
    with (
        libzarr.open(path, "a", **options) as store,
        store.open_or_create_dataset("", schema(version)) as out,
    ):
        run_to(out, steps)


def assert_steps(read, steps):
    assert list(read("time")) == list(range(steps))
    for name in "field", "raw", "rare", "series":
        for step, found in enumerate(read(name)):
            np.testing.assert_array_equal(found, values(name, step), f"{name} at step {step}")


def files_of(path):
    files = (file for file in path.rglob("*") if file.is_file() and ".zarr-writer" not in file.parts)
    return {str(file.relative_to(path)): file.read_bytes() for file in files}


def log_head(path):
    return json.loads((path / LOG).read_text().splitlines()[0])


def age_log(path):
    """As if the last sync were long ago."""
    lines = (path / LOG).read_text().splitlines()
    (path / LOG).write_text("\n".join([json.dumps(log_head(path) | {"at": 0}), *lines[1:]]))


def sync_at(path, steps, version=3):
    run(path, steps - 1, version)
    age_log(path)
    run(path, steps, version)
    assert log_head(path)["synced"] == steps


def after_crash(name, versions, rng):
    """One file, from its versions since the sync. The first is on the disk; None is no file."""
    pick = lambda: rng.choice(versions)  # noqa: E731
    is_shard = name.split("/")[0] in ("field", "raw", "rare") and name.split("/")[-1].startswith("c.")
    if name.endswith(METADATA) or name == LOG:
        return pick()
    if not is_shard:
        return b"" if versions[0] is None and rng.random() < 0.3 else pick()
    size = len(pick() or b"")
    sector = lambda at: (pick() or b"")[at : at + SECTOR].ljust(SECTOR, b"\0")  # noqa: E731
    return b"".join(map(sector, range(0, size, SECTOR)))[:size]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("synced", [0, 4])
def test_a_resumed_run_goes_on_from_the_last_whole_step(tmp_path, version, synced):
    path = tmp_path / "run.zarr"
    if synced:
        sync_at(path, synced, version)
    history = []
    with libzarr.open(path, "a") as store, store.open_or_create_dataset("", schema(version)) as out:
        out.truncate(synced)
        history.append(files_of(path))
        run_to(out, 12, lambda: history.append(files_of(path)))

    resumed_at = set()
    for seed in range(25):
        rng = random.Random(seed)
        crashed = tmp_path / f"crashed-{seed}.zarr"
        recent = history[rng.randrange(len(history) - 1) :]
        for name in history[-1]:
            versions = [files.get(name) for files in (recent if rng.random() < 0.4 else history[-1:])]
            if len(set(versions)) > 1 or rng.random() < 0.2:
                data = after_crash(name, versions if len(versions) > 1 else versions * 2, rng)
            else:
                data = versions[0]
            if data is not None:
                (crashed / name).parent.mkdir(parents=True, exist_ok=True)
                (crashed / name).write_bytes(data)

        before = files_of(crashed)
        lost = [row for row in libzarr.verify(crashed) if row["kind"] == "lost"]
        with libzarr.open(crashed, "a") as store, store.open_or_create_dataset("", schema(version)) as out:
            steps = out.steps
            resumed_at.add(steps)
            assert steps >= max(synced, 12 - len(recent) + 1), seed
            assert [(row["first"], row["steps"]) for row in lost] == [(steps, out.lost_steps)] * (
                out.lost_steps > 0
            )
            assert_steps(out.read, steps)
            now = files_of(crashed)
            assert all(now[name] == data for name, data in before.items() if not name.endswith(METADATA))
            run_to(out, 14)
        assert [row for row in libzarr.verify(crashed) if row["severity"] == "error"] == [], seed
        found = load(crashed, decode_times=False)
        assert_steps(lambda name, found=found: found[name].values, 14)
        shutil.rmtree(crashed)
    assert len(resumed_at) > 3


def steps_and_lost(path):
    with libzarr.open(path, "r+") as store, store.dataset() as dataset:
        return dataset.steps, dataset.lost_steps


def cut(file):
    file.write_bytes(file.read_bytes()[:-10])


def reboot(path, closed_later=0):
    """As if the run had been closed on another node, or before this one started."""
    *lines, last = (path / LOG).read_text().splitlines()
    seconds, nanoseconds = json.loads(last)["closed"]
    closed = {"closed": [seconds + closed_later, nanoseconds], "boot": "another"}
    (path / LOG).write_text("\n".join([*lines, json.dumps(closed)]))


def killed_run(path, steps):
    with libzarr.open(path / "live", "a") as store, store.create_dataset("", schema()) as out:
        run_to(out, steps)
        return shutil.copytree(path / "live", path / "killed")


def test_one_absent_chunk_among_the_many_of_a_step_is_found(tmp_path):
    field = {"type": "float32", "dimensions": ["time", "x"], "chunks": [1, 1]}
    declared = schema(2) | {"variables": {"field": field}}
    with libzarr.open(tmp_path, "w") as store, store.create_dataset("", declared) as out:
        for step in range(3):
            out.begin_step(step)
            out.write("field", np.where(np.arange(300) < 20, np.nan, 1))
            out.commit()
    (tmp_path / "field/2.150").unlink()
    reboot(tmp_path, closed_later=1)
    assert steps_and_lost(tmp_path) == (2, 1)


def test_a_crash_just_after_the_close_is_found(tmp_path):
    run(tmp_path, 6)
    cut(tmp_path / "field/c.0.0")
    reboot(tmp_path, closed_later=100)
    assert steps_and_lost(tmp_path) == (5, 1)


@pytest.mark.parametrize("case", ["synced", "no log", "fsync", "closed", "closed elsewhere"])
def test_damage_that_no_crash_explains_is_an_error_and_cuts_nothing(tmp_path, case):
    if case == "synced":
        sync_at(tmp_path, 6)
    else:
        run(tmp_path, 6, fsync=case == "fsync")
    if case == "no log":
        (tmp_path / LOG).unlink()
    if case in ("synced", "closed elsewhere"):
        reboot(tmp_path, closed_later=100 * (case == "synced"))
    cut(tmp_path / "field/c.0.0")
    run(tmp_path, 8)
    assert steps_and_lost(tmp_path) == (8, 0)
    dataset = libzarr.open(tmp_path).dataset()
    np.testing.assert_array_equal(dataset["field"][7], values("field", 7))
    with pytest.raises(libzarr.ZarrError, match=r"field/c\.0\.0"):
        dataset["field"][5]


def test_a_step_that_was_blanked_on_purpose_is_not_lost(tmp_path, zarr):
    with libzarr.open(tmp_path, "a") as store, store.create_dataset("", schema()) as out:
        run_to(out, 6)
        out["field"][1] = np.nan
        assert steps_and_lost(tmp_path) == (6, 0)
    reboot(tmp_path)
    assert steps_and_lost(tmp_path) == (6, 0)
    zarr.open_array(tmp_path / "raw", mode="r+")[2] = np.nan
    zarr.open_array(tmp_path / "series", mode="r+")[2] = np.nan
    assert steps_and_lost(tmp_path) == (6, 0)
    run(tmp_path, 7)
    assert steps_and_lost(tmp_path) == (7, 0)


def test_blank_steps_that_xarray_appends_to_a_killed_run_are_not_lost(tmp_path):
    killed_run(tmp_path, 3)
    more = load(tmp_path / "killed", decode_times=False) * np.nan
    more.assign_coords(time=more.time + 3).to_zarr(tmp_path / "killed", append_dim="time", align_chunks=True)
    assert steps_and_lost(tmp_path / "killed") == (6, 0)


def test_a_variable_that_joins_later_has_lost_nothing(tmp_path):
    late = {"variables": {"late": {"type": "float32", "dimensions": ["time", "x"]}}}
    with libzarr.open(tmp_path / "live", "a") as store, store.create_dataset("", schema()) as out:
        run_to(out, 3)
        out.add(late)
        shutil.copytree(tmp_path / "live", tmp_path / "added")
        run_to(out, 5)
        shutil.copytree(tmp_path / "live", tmp_path / "stepped")
    assert steps_and_lost(tmp_path / "added") == (3, 0)
    assert steps_and_lost(tmp_path / "stepped") == (5, 0)
    (tmp_path / "stepped/field/c.0.0").unlink()
    assert steps_and_lost(tmp_path / "stepped") == (0, 5)


@pytest.mark.parametrize("change", ["rename", "create", "replace"])
def test_an_array_that_is_new_since_the_kill_has_lost_nothing(tmp_path, change):
    killed = killed_run(tmp_path, 5)
    with libzarr.open(killed, "r+") as store:
        if change == "rename":
            store.move("rare", "seldom")
        if change == "create":
            store.create_array("derived", shape=(5, 300), dtype="f4", dimension_names=["time", "x"])
        if change == "replace":
            store.dataset().add({"variables": {"field": schema()["variables"]["field"]}}, replace=True)
    assert steps_and_lost(killed) == (5, 0)
    cut(killed / "raw/c.0.0")
    assert steps_and_lost(killed) == (4, 1)


def test_neither_a_new_variable_nor_a_copy_hides_lost_steps(tmp_path):
    killed = killed_run(tmp_path, 5)
    cut(killed / "field/c.0.0")
    libzarr.copy(killed, tmp_path / "copy")
    copied = load(tmp_path / "copy", decode_times=False)
    assert_steps(lambda name: copied[name].values, 4)
    (killed / "field/c.0.0").unlink()
    more = schema()
    more["variables"]["late"] = more["variables"]["field"]
    with libzarr.open(killed, "a") as store, store.open_or_create_dataset("", more) as out:
        assert (out.steps, out.lost_steps) == (0, 5)
