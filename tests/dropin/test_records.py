"""How the records of a plain netCDF program reach a store. programs/records.c explains the scripts."""

import json
import os
import signal
import time

import libzarr
import numpy as np
import pytest
from dropin.datasets import assert_same_dataset
from interop.strict_xarray import in_both_formats, load, xr

zarr = pytest.importorskip("zarr")

VARIABLES = ["time", "time_bnds", "tas", "count", "mean"]
SIDE = 12  # A record of tas is then too large to share a chunk.
TINY_SIDE = 2
NC_EPERM, NC_EINVALCOORDS = -37, -40


class Model:
    """Runs scripts, in which PATH stands for the file or the store."""

    def __init__(self, netcdf):
        self.netcdf = netcdf
        self.program = netcdf.compile("records")
        self.store, self.file = netcdf.folder / "run.zarr", netcdf.folder / "run.nc"

    def run(self, script, path="run.zarr", **settings):
        return self.netcdf.run(self.program, input=script.replace("PATH", path), **settings)

    def output(self, script, path="run.zarr", **settings):
        return self.netcdf.output(self.program, input=script.replace("PATH", path), **settings).split()

    def kill_after(self, script, **settings):
        done = self.run(f"{script} die", **settings)
        assert done.returncode == -signal.SIGKILL, done.stdout + done.stderr

    def failure(self, script, **settings):
        """The call, its status and its message."""
        done = self.run(script, **settings)
        assert done.returncode == 1, done.stdout + done.stderr
        call, status, message = done.stdout.strip().split(": ", 2)
        return call, int(status), message

    def start(self, **settings):
        return self.netcdf.start(self.program, **settings)

    def assert_holds(self, script):
        """The store equals the file that the script writes without the drop-in."""
        self.output(script, "run.nc", preload=False)
        assert_same_dataset(self.store, self.file, decode_times=False)
        dumps = [self.netcdf.output("ncdump", path.name) for path in (self.store, self.file)]
        assert dumps[0].splitlines()[1:] == dumps[1].splitlines()[1:]


@pytest.fixture
def model(netcdf):
    return Model(netcdf)


def tell(process, script):
    """What a running program prints for the script."""
    print(script.replace("PATH", "run.zarr"), "echo done", file=process.stdin, flush=True)
    lines = []
    while (line := process.stdout.readline()) != "done\n":
        assert line, lines
        lines.append(line.strip())
    return lines


def whole_run(count, side=SIDE):
    return f"create PATH {side} put y 0 records 0 {count} close"


def each_variable(record, then=""):
    return " ".join(f"put {name} {record} {then}" for name in VARIABLES)


def files_in(store):
    return {str(path.relative_to(store)): path for path in store.rglob("*") if path.is_file()}


def metadata_of(store, name):
    return json.loads((store / name / "zarr.json").read_text())


def codecs_of(store, name):
    """By name, those within a shard too."""
    codecs = metadata_of(store, name)["codecs"]
    if codecs[0]["name"] == "sharding_indexed":
        codecs = codecs[0]["configuration"]["codecs"]
    return {codec["name"]: codec.get("configuration") for codec in codecs}


@in_both_formats
def test_a_killed_model_keeps_its_finished_records_and_goes_on(model, zarrctl, version):
    model.kill_after(
        f"create PATH {SIDE} put y 0 records 0 7 put time 7 put tas 7", ZARR_NETCDF_FORMAT=version
    )
    model.assert_holds(whole_run(7))
    expected = xr.load_dataset(model.file)
    xr.testing.assert_identical(load(model.store), expected)
    np.testing.assert_array_equal(zarr.open_group(model.store, mode="r")["tas"][...], expected.tas)
    with libzarr.open(model.store) as store, store.dataset() as dataset:
        assert dataset.steps == 7
        np.testing.assert_array_equal(dataset.read("tas"), expected.tas)

    assert model.output("append PATH length records 7 10 close") == ["7"]
    model.assert_holds(whole_run(10))
    zarrctl.output("verify", model.store)


def test_what_a_killed_model_left_of_its_last_record_never_shows(model):
    model.kill_after(f"create PATH {SIDE} put y 0 records 0 3 version 9 put tas 3 put count 3 put tas 4")
    model.output("append PATH put time 4 close")
    model.assert_holds(f"create PATH {SIDE} put y 0 records 0 3 put time 4 close")


@in_both_formats
def test_a_kill_after_a_record_became_missing_costs_no_records(model, zarrctl, version):
    first = "create PATH 100 put y 0 records 0 8 sync missing 1"
    model.kill_after(f"{first} get tas 1", ZARR_NETCDF_FORMAT=version)
    assert model.output("append PATH length missing 1 records 8 9 close") == ["8"]
    model.assert_holds(f"{first} records 8 9 close")
    zarrctl.output("verify", model.store)


@in_both_formats
def test_a_kill_after_a_second_dimension_grew_costs_no_records(model, version):
    steps = " ".join(f"{each_variable(n)} rain {n} {100 * (n + 1)} sync" for n in range(3))
    model.kill_after(f"create PATH {SIDE} stations 0 {steps}", ZARR_NETCDF_FORMAT=version)
    assert model.output("open PATH length get rain 0") == ["3", "0.00"]


def test_a_finished_record_shows_along_its_other_unlimited_dimension(model):
    steps = " ".join(f"{each_variable(n)} rain {n} 100" for n in range(3))
    model.kill_after(f"create PATH {SIDE} stations 1 {steps}")
    assert load(model.store).rain.shape == (2, 100)


def test_a_restart_that_writes_over_records_keeps_those_that_it_has_finished(model):
    model.output(whole_run(6))
    model.kill_after("append PATH version 1 records 2 4 put mean 4")
    model.assert_holds(f"{whole_run(6)} append PATH version 1 records 2 4 close")


def test_output_goes_where_a_link_leads(model):
    elsewhere = model.store.with_name("scratch")
    elsewhere.mkdir()
    model.store.symlink_to("scratch/real")
    model.output(whole_run(2))
    assert model.store.is_symlink()
    assert load(elsewhere / "real").sizes["time"] == 2


def test_a_model_goes_on_after_a_crash_has_taken_a_record(model, zarrctl):
    model.kill_after(f"create PATH {SIDE} put y 0 records 0 8 sync", ZARR_NETCDF_FORMAT=2)
    (model.store / "tas" / "5.0.0").unlink()
    assert model.output("append PATH length records 5 7 close") == ["5"]
    model.assert_holds(whole_run(7))
    zarrctl.output("verify", model.store)


@in_both_formats
def test_a_program_that_could_write_leaves_the_records_of_another_alone(model, version):
    model.output(whole_run(2), ZARR_NETCDF_FORMAT=version)
    with model.start() as idle:
        tell(idle, "append PATH")
        model.output("append PATH records 2 5 close")
        assert tell(idle, "sync length get mean 4 close") == ["5", "4.33"]
    model.assert_holds(whole_run(5))


def test_a_sync_in_mid_record_shows_what_was_written(model):
    first = f"create PATH {SIDE} put y 0 records 0 2 put time 2 put tas 2"
    with model.start() as writer:
        tell(writer, f"{first} sync")
        model.assert_holds(f"{first} close")
        tell(writer, "put time_bnds 2 put count 2 put mean 2 close")
    model.assert_holds(whole_run(3))


@pytest.mark.parametrize("side", [SIDE, TINY_SIDE])
def test_a_program_that_ends_without_closing_keeps_all(model, side):
    script = f"create PATH {side} put y 0 records 0 4 put tas 4 attribute / history unclosed"
    model.output(script)
    model.assert_holds(f"{script} close")


def variable_by_variable(count):
    return " ".join(f"put {name} {record}" for name in VARIABLES for record in range(count))


def in_order(records):
    return " ".join(each_variable(record) for record in records)


# Each gives a script for so many records.
HABITS = {
    "plain": lambda count: f"records 0 {count}",
    "revisits": lambda count: " ".join(
        f"version 0 {each_variable(n)} version 1 put tas {n // 2} put mean {max(n - 1, 0)}"
        for n in range(count)
    ),
    "skips": lambda count: " ".join(
        f"put {name} {n}" for n in range(count) for at, name in enumerate(VARIABLES) if n % (at + 1) == 0
    ),
    "never writes one": lambda count: " ".join(f"put time {n} put tas {n}" for n in range(count)),
    "variable by variable": variable_by_variable,
    "backwards": lambda count: in_order(reversed(range(count))),
    "scattered": lambda count: in_order(n * (count // 2 - 1) % count for n in range(count)),
    "times that fall and repeat": lambda count: " ".join(
        f"version {n * 5 % 3} {each_variable(n)}" for n in range(count)
    ),
    "syncs after every call": lambda count: " ".join(each_variable(n, "sync") for n in range(count)),
    "reopens": lambda count: " ".join(f"close append PATH {each_variable(n)}" for n in range(count)),
    "redefines": lambda count: " ".join(
        f"redef attribute / step {n} attribute tas last {n} {'define late' * (n == 2)} enddef "
        f"{each_variable(n)} {f'put late {n}' * (n > 2)}"
        for n in range(count)
    ),
}


@pytest.mark.parametrize("side", [SIDE, TINY_SIDE])
@pytest.mark.parametrize("habit", HABITS)
def test_any_order_of_writes_gives_what_the_file_has(model, zarrctl, habit, side):
    script = f"create PATH {side} put y 0 {HABITS[habit](9)} close"
    model.output(script, ZARR_NETCDF_FORMAT=2 + (list(HABITS).index(habit) + (side == SIDE)) % 2)
    model.assert_holds(script)
    zarrctl.output("verify", model.store)


@pytest.mark.parametrize("habit", HABITS)
def test_the_bytes_written_grow_as_the_records_do(model, habit):
    def written(count):
        return int(
            model.output(f"create PATH {SIDE} {HABITS[habit](count)} close written", f"{count}.zarr")[0]
        )

    # Work that grew with the square would take 16 times as much.
    assert written(64) < 6 * written(16)


@pytest.mark.parametrize("side", [SIDE, TINY_SIDE])
def test_records_share_files(model, side):
    model.output(whole_run(300, side))
    assert len(files_in(model.store)) < 30
    assert load(model.store).sizes["time"] == 300


def test_tiny_records_arrive_while_the_program_does_nothing(model):
    with model.start() as writer:
        tell(writer, f"create PATH {TINY_SIDE} put y 0 records 0 3000 put time 3000")
        deadline = time.monotonic() + 120
        while model.output("open PATH length") != ["3000"]:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        writer.kill()
    model.assert_holds(whole_run(3000, TINY_SIDE))


@pytest.mark.parametrize("second", ["append PATH records 3 9 close", f"create PATH {SIDE} records 0 1 close"])
def test_a_second_writer_is_refused_without_harm(model, second):
    with model.start() as writer:
        tell(writer, f"create PATH {SIDE} put y 0 records 0 3 sync")
        *_, message = model.failure(f"version 5 {second}")
        assert "run.zarr" in message
        tell(writer, "records 3 5 close")
    model.assert_holds(whole_run(5))


@in_both_formats
@pytest.mark.parametrize("side", [SIDE, TINY_SIDE])
def test_a_sync_shows_a_reader_the_new_records(model, version, side):
    with model.start(ZARR_NETCDF_FORMAT=version) as writer, model.start() as reader:
        tell(writer, f"create PATH {side} records 0 2 sync")
        assert tell(reader, "open PATH length get tas 1 get tas 1 get mean 1") == ["2", *["1.33"] * 3]
        tell(writer, "records 2 5 version 1 put tas 1 sync")
        assert tell(reader, "sync length get tas 4 get mean 4 get tas 1") == ["5", "4.33", "4.33", "1001.33"]


def test_a_full_disk_is_an_error_that_spares_the_earlier_records(model):
    first = "create PATH 64 put y 0 records 0 3"
    _, status, message = model.failure(f"{first} sync limit 8000 records 3 6 close", ZARR_NETCDF_CODEC="none")
    assert status != 0
    assert "run.zarr" in message
    assert "File too large" in message
    kept = load(model.store).isel(time=slice(3))
    model.output(f"{first} close", "run.nc", preload=False)
    xr.testing.assert_identical(kept, xr.load_dataset(model.file))
    assert model.output("open PATH length") == ["3"]


def test_a_folder_that_cannot_be_written_is_an_error(model):
    folder = model.netcdf.folder / "locked"
    folder.mkdir(mode=0o555)
    # Root may write anywhere, unless it gives that up.
    as_user = ["/usr/bin/setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    done = model.netcdf.run(*as_user, model.program, input=f"create locked/run.zarr {SIDE} records 0 2 close")
    assert done.returncode == 1, done.stderr
    assert done.stdout.startswith("create: ")
    assert "locked/run.zarr" in done.stdout
    assert "Permission denied" in done.stdout
    assert list(folder.iterdir()) == []


def test_a_store_that_is_open_for_reading_takes_no_values(model):
    model.output(whole_run(2))
    assert model.failure("open PATH version 1 put tas 0")[:2] == ("put", NC_EPERM)
    model.assert_holds(whole_run(2))


def test_the_environment_overrides_the_codec(model):
    script = f"create PATH {SIDE} deflate 4 put y 0 records 0 2 close"
    model.output(script, ZARR_NETCDF_CODEC="zstd:7")
    for name in ("tas", "count"):
        assert codecs_of(model.store, name).keys() - {"bytes", "crc32c"} == {"zstd"}
        assert codecs_of(model.store, name)["zstd"]["level"] == 7
    model.assert_holds(script)


@pytest.mark.parametrize(
    "setting", [{"ZARR_NETCDF_KEEP_BITS": 5}, {"ZARR_NETCDF_RELATIVE_ERROR": 0.02}], ids=str
)
def test_the_environment_rounds_data_but_never_coordinates(model, setting):
    model.output(whole_run(3), **setting)
    model.output(whole_run(3), "run.nc", preload=False)
    found, exact = load(model.store, decode_times=False), xr.load_dataset(model.file, decode_times=False)
    for name in ("time", "time_bnds", "y", "count"):
        np.testing.assert_array_equal(found[name], exact[name])
    for name in ("tas", "mean"):
        fraction, exponent = np.frexp(exact[name].values)
        np.testing.assert_array_equal(found[name], np.ldexp(np.round(fraction * 2**6), exponent - 6))


@in_both_formats
def test_the_environment_chooses_the_format_of_a_new_store_only(model, version):
    model.output(whole_run(2), ZARR_NETCDF_FORMAT=version)
    model.output("append PATH define late put late 1 close", ZARR_NETCDF_FORMAT=5 - version)
    group = zarr.open_group(model.store, mode="r")
    assert (group.metadata.zarr_format, group["late"].metadata.zarr_format) == (version, version)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CODEC", "zip"),
        ("CODEC", "zstd:high"),
        ("KEEP_BITS", "many"),
        ("KEEP_BITS", "-1"),
        ("ABSOLUTE_ERROR", "0"),
        ("FORMAT", "4"),
    ],
)
def test_a_bad_setting_is_refused_before_the_old_store_is_replaced(model, name, value):
    model.output(whole_run(2))
    call, _, message = model.failure(whole_run(1), **{f"ZARR_NETCDF_{name}": value})
    assert call == "create"
    assert f"ZARR_NETCDF_{name}" in message
    assert value.split(":")[-1] in message
    assert load(model.store).sizes["time"] == 2


@pytest.mark.parametrize(
    ("setting", "name", "wanted"),
    [
        ("deflate 4", "blosc", {"cname": "zlib", "clevel": 4, "shuffle": "shuffle"}),
        ("zstd 4", "zstd", {"level": 4}),
    ],
)
def test_the_compression_that_a_program_asks_for_shows_in_the_store(model, setting, name, wanted):
    model.output(f"create PATH {SIDE} {setting} chunks 2 4 6 put y 0 records 0 3 close")
    assert wanted.items() <= codecs_of(model.store, "tas")[name].items()
    assert zarr.open_group(model.store, mode="r")["tas"].chunks == (2, 4, 6)
    model.assert_holds(whole_run(3))


@pytest.mark.parametrize("settings", [{}, {"ZARR_NETCDF_KEEP_BITS": 5}], ids=str)
def test_a_program_with_floating_point_traps_writes_nan(model, settings):
    script = f"traps create PATH {SIDE} records 0 1 nan mean 0 nan tas 0 records 1 2 sync get mean 0 close"
    assert model.output(script, **settings) == ["nan"]
    found = load(model.store)
    assert np.isnan(found.tas[0]).all()
    assert np.isfinite(found.tas[1]).all()


def write_with_xarray(store, version):
    awkward = {"nested": {"a": [1, None]}, "flag": True, "ratio": 2.0, "mixed": [1, "two"], "one": [5]}
    dataset = xr.Dataset(
        {"tas": (("time", "y", "x"), np.ones((2, 3, 3), "f4"), {"units": "K", **awkward})},
        {"time": ("time", [0.0, 1.0], {"units": "days since 2001-01-01"}), "y": [1.0, 2, 3]},
        awkward,
    )
    dataset["mask"] = ("y", [True, False, True])
    dataset.to_zarr(store, zarr_format=version, consolidated=True)


def write_with_libzarr(store, version):
    schema = libzarr.Schema(format=version, attrs={"nested": {"a": [1, None]}, "ratio": 2.0})
    schema.add_dimension("time", None)
    schema.add_dimension("y", 3)
    schema.add_dimension("x", 3)
    schema.add_time("time", "days since 2001-01-01", "noleap")
    schema.add_coordinate("y", "float64", values=[1, 2, 3])
    schema.add_variable("tas", "float32", ("time", "y", "x"), attrs={"units": "K", "flag": True})
    with libzarr.open(store, "w") as opened, opened.create_dataset("", schema) as dataset:
        for day in range(2):
            dataset.begin_step(day)
            dataset.write("tas", np.ones((3, 3)))
            dataset.commit()


def documents_in(store):
    """What zarr-python has of each node, which must be the same in the consolidated metadata."""

    def documents(use_consolidated):
        root = zarr.open_group(store, mode="r", use_consolidated=use_consolidated)
        found = {name: array.metadata.to_dict() for name, array in root.arrays()}
        return json.loads(json.dumps({"": {"attributes": dict(root.attrs)}, **found}, default=str))

    np.testing.assert_equal(documents(True), documents(False))
    return documents(False)


@in_both_formats
@pytest.mark.parametrize("write", [write_with_xarray, write_with_libzarr])
def test_an_edit_leaves_all_other_metadata_as_it_was(model, write, version):
    write(model.store, version)
    expected = documents_in(model.store)
    model.output("append PATH attribute tas units degC attribute / history edited close")
    expected["tas"]["attributes"]["units"] = "degC"
    expected[""]["attributes"]["history"] = "edited"
    assert json.dumps(documents_in(model.store), sort_keys=True) == json.dumps(expected, sort_keys=True)


@in_both_formats
def test_appending_to_a_dataset_changes_only_its_lengths(model, version):
    write_with_libzarr(model.store, version)
    expected = documents_in(model.store)
    model.output("append PATH put time 2 put tas 2 close")
    expected["tas"]["shape"][0] = expected["time"]["shape"][0] = 3
    assert json.dumps(documents_in(model.store), sort_keys=True) == json.dumps(expected, sort_keys=True)
    np.testing.assert_allclose(load(model.store).tas[:, 0, 0], [1, 1, 2 + 1 / 3])


@in_both_formats
def test_a_store_from_xarray_takes_values_but_has_no_unlimited_dimension(model, version):
    write_with_xarray(model.store, version)
    expected = documents_in(model.store)
    assert model.failure("append PATH put tas 1 put tas 2")[:2] == ("put", NC_EINVALCOORDS)
    assert json.dumps(documents_in(model.store), sort_keys=True) == json.dumps(expected, sort_keys=True)
    np.testing.assert_allclose(load(model.store).tas[:, 0, 0], [1, 1 + 1 / 3])


def test_chunks_that_nobody_chose_stay_small_enough_to_store_at_each_sync(netcdf):
    cdl = """dimensions: time = 5000; x = 1000; t = UNLIMITED; n = UNLIMITED;
             variables: float fixed(time, x); float both(t, n);"""
    netcdf.output("ncgen", "-k", "nc4", "-o", "run.zarr", input=f"netcdf run {{{cdl}}}")
    group = zarr.open_group(netcdf.folder / "run.zarr", mode="r")
    assert group["fixed"].chunks == (65, 1000)
    assert 4 * np.prod(group["both"].chunks) <= 256 << 10


def test_an_empty_dimension_is_unlimited_and_an_array_that_is_left_out_is_named(netcdf):
    group = zarr.open_group(netcdf.folder / "in.zarr", mode="w", zarr_format=2)
    group.create_array("empty", shape=(0,), chunks=(1,), dtype="i4", attributes={"_ARRAY_DIMENSIONS": ["x"]})
    group.create_array("pairs", shape=(2,), dtype=[("a", "i4"), ("b", "f4")], fill_value=None)
    done = netcdf.run("nccopy", "in.zarr", "out.nc")
    assert done.returncode == 0
    assert "pairs: this array is not shown" in done.stderr
    assert "x = UNLIMITED" in netcdf.output("ncdump", "-h", "out.nc")
