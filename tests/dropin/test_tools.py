"""Under `zarrctl run`, netCDF's tools, NCO, cdo and Python do to a store what they do to a file."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from remote.conftest import _strangers_machine, certificate, minio_port, nginx, s3, stage  # noqa: F401

xarray = pytest.importorskip("xarray")
pytest.importorskip("netCDF4")
pytest.importorskip("zarr")


@pytest.fixture
def climate(tmp_path):
    """It is also in the file in.nc."""
    values = np.random.default_rng(1).normal(280, 10, (4, 3, 6)).astype("f4")
    dataset = xarray.Dataset(
        {
            "tas": (("time", "lat", "lon"), values, {"units": "K"}),
            "pr": (("time", "lat", "lon"), values / 99),
        },
        {
            "time": ("time", np.arange(4.0), {"units": "days since 2000-01-01", "calendar": "standard"}),
            "lat": ("lat", [-45.0, 0, 45], {"units": "degrees_north"}),
            "lon": ("lon", np.arange(0.0, 360, 60), {"units": "degrees_east"}),
        },
        {"title": "four days"},
    )
    no_fill = {name: {"_FillValue": None} for name in dataset.variables}
    dataset.to_netcdf(tmp_path / "in.nc", unlimited_dims=["time"], encoding=no_fill)
    return dataset


class Shell:
    """Runs scripts with the tools of one installation."""

    def __init__(self, netcdf, zarrctl):
        self.netcdf, self.zarrctl, self.folder = netcdf, zarrctl, netcdf.folder

    def run(self, script, *options, **settings):
        for tool in {"cdo", "ncks", "ncdump"} & set(script.split()):
            self.netcdf.tool(tool)
        settings["PATH"] = f"{self.netcdf.prefix}/bin:{os.environ['PATH']}"
        settings["LD_PRELOAD"] = os.environ.get("LD_PRELOAD", "")
        return self.netcdf.run(self.zarrctl.program, "run", *options, "sh", "-ec", script, **settings)

    def output(self, script, *options, **settings):
        done = self.run(script, *options, **settings)
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    def assert_same(self, store, file):
        assert (self.folder / store).is_dir()
        assert (self.folder / file).is_file()
        xarray.testing.assert_identical(load(self.folder / store), load(self.folder / file))

    def compare(self, script, *results):
        """Runs it with files and with stores, whose endings replace the @."""
        self.output(script.replace("@", ".nc") + "\n" + script.replace("@", ".zarr"))
        for name in results:
            self.assert_same(f"{name}.zarr", f"{name}.nc")
        assert list(self.folder.rglob("*.tmp*")) == []


def load(path):
    dataset = xarray.load_dataset(path, engine="zarr" if path.is_dir() else "netcdf4", decode_times=False)
    # These have the command line in them.
    dataset.attrs = {name: value for name, value in dataset.attrs.items() if not name.startswith("history")}
    return dataset


@pytest.fixture
def shell(netcdf, zarrctl):
    return Shell(netcdf, zarrctl)


@pytest.fixture(params=["netcdf", "conda_tools"])
def tools(request, zarrctl, climate):
    return Shell(request.getfixturevalue(request.param), zarrctl)


def test_nccopy_and_ncdump(each_netcdf, zarrctl, climate):
    shell = Shell(each_netcdf, zarrctl)
    shell.compare("nccopy in.nc a@; nccopy -d 1 a@ b@; ncdump b@ >dump@.cdl; nccopy b@ back@.nc", "a", "b")
    assert (shell.folder / "dump.zarr.cdl").read_text() == (shell.folder / "dump.nc.cdl").read_text()
    xarray.testing.assert_identical(load(shell.folder / "back.zarr.nc"), climate)


def test_nco_reads_writes_overwrites_and_appends(tools):
    script = """
        ncks in.nc a@
        ncra a@ mean@
        ncks -v pr a@ part@
        ncks -O -v tas a@ part@
        ncks -A -v pr a@ part@
        ncks -O -d time,1,2 part@ part@
        ncrcat --rec_apn a@ part@
        ncatted -a units,pr,o,c,mm part@
        ncrename -v tas,heat part@ 'new (1)@'
    """
    tools.compare(script, "a", "mean", "part", "new (1)")
    result = load(tools.folder / "new (1).zarr")
    assert result.heat.shape == (6, 3, 6)
    assert result.pr.units == "mm"


def test_nco_between_files_stores_and_their_spellings(tools, climate):
    url = f"file://{tools.folder}/url.zarr#mode=nczarr,zarr"
    tools.output(f"""
        ncatted -a title,global,o,c,new in.nc a.zarr
        ncatted -O -a units,pr,o,c,mm a.zarr ./a.zarr/
        ncatted -a units,tas,o,c,C a.zarr file.nc
        ncks -O -v pr a.zarr b.zarr/
        ncks -A -v tas file.nc b.zarr/
        export ZARR_NETCDF_FORMAT=2  # for NCO replaces no other by such a URL
        ncks -O in.nc '{url}'
        ncks -O b.zarr '{url}'
    """)
    expected = climate.assign_attrs(title="new")
    expected.pr.attrs["units"], expected.tas.attrs["units"] = "mm", "C"
    assert (tools.folder / "file.nc").is_file()
    for name in ["file.nc", "b.zarr", "url.zarr"]:
        found = load(tools.folder / name)
        xarray.testing.assert_identical(found, expected.assign_attrs(found.attrs | expected.attrs))
    assert list(tools.folder.rglob("*.tmp*")) == []


def test_nco_under_a_pattern(shell, climate):
    shutil.copy(shell.folder / "in.nc", shell.folder / "old.nc")
    shutil.copy(shell.folder / "in.nc", shell.folder / "kept.nc")
    script = "ncks -h in.nc new.nc; ncks -h -O new.nc old.nc; ncks -h -A -v pr old.nc kept.nc"
    shell.output(script, "--paths", "*.nc")
    for name in ["new.nc", "old.nc"]:
        shell.assert_same(name, "in.nc")
    assert (shell.folder / "kept.nc").is_file()


@pytest.mark.parametrize("target", ["out.zarr", "'file://{}/out.zarr#mode=nczarr,zarr'"])
def test_nco_replaces_nothing_but_a_store(shell, climate, target):
    shell.output("ncks -v pr in.nc out.zarr")
    (shell.folder / "out.zarr/thesis.tex").write_text("years of work")
    done = shell.run(f"ncks -h -O in.nc {target.format(shell.folder)}")
    assert done.returncode == 1
    assert "thesis.tex" in done.stderr
    assert (shell.folder / "out.zarr/thesis.tex").exists()
    assert list(load(shell.folder / "out.zarr")) == ["pr"]
    shell.assert_same(done.stderr.split("the result is in ")[1].strip(), "in.nc")


def test_nco_never_removes_its_result_with_the_store_that_it_replaces(shell, climate):
    shell.output("ncks -h in.nc a.zarr; ncks -h -O a.zarr// a.zarr//")
    shell.assert_same("a.zarr", "in.nc")
    done = shell.run("cd a.zarr; ncks -h -O -v pr . .")
    assert done.returncode == 1
    assert "give the folder's own name" in done.stderr
    shell.assert_same("a.zarr", "in.nc")


def test_nco_leaves_netcdfs_own_zarr_mode_alone(shell, climate):
    old, new = (f"'file://{shell.folder}/{name}#mode=nczarr,file'" for name in ["old", "new"])
    shell.output(f"ncks --fix_rec_dmn time in.nc {old}; ncatted -a title,global,o,c,new {old} {new}")
    assert sorted(os.listdir(shell.folder / "new")) == sorted(os.listdir(shell.folder / "old"))
    assert not (shell.folder / "new/.zmetadata").exists()


def test_a_diskless_file_that_persists_is_a_store(shell, climate):
    shell.output("nccopy -w in.nc a.zarr; nccopy -w in.nc a.zarr")
    shell.assert_same("a.zarr", "in.nc")


def test_the_tools_read_a_zip_archive(shell, zarrctl, climate):
    shell.output(f"nccopy in.nc a.zarr; '{zarrctl.program}' copy a.zarr a.zip; cp in.nc file.zip")
    shell.output("nccopy a.zip 1.nc; ncks a.zip 2.nc; cdo -s copy a.zip 3.nc; nccopy file.zip 4.nc")
    for name in ["1.nc", "2.nc", "3.nc", "4.nc"]:
        xarray.testing.assert_equal(load(shell.folder / name), climate)


def test_cdo_reads_writes_chains_and_appends(tools):
    script = """
        cdo -s copy in.nc a@
        cdo -s copy a@ twice@
        cdo -s cat a@ twice@
        cdo -s -sub -selname,tas a@ -timmean -selname,tas twice@ change@
        cdo -s -f nc4 -topo,r4x2 grid@
        cdo -s -remapnn,grid@ a@ change@
        cdo -s infon twice@ >info@.txt
    """
    tools.compare(script, "a", "twice", "change")
    assert load(tools.folder / "twice.zarr").tas.shape == (8, 3, 6)
    assert (tools.folder / "info.zarr.txt").read_text() == (tools.folder / "info.nc.txt").read_text()


def test_cdo_writes_a_store_where_it_would_write_grib(tools):
    tools.output("cdo -s -topo,r4x2 a.zarr; cdo -s -f nc4 -topo,r4x2 a.nc; cdo -s -const,1,r36x18 a.grb")
    tools.assert_same("a.zarr", "a.nc")
    assert (tools.folder / "a.grb").read_bytes().startswith(b"GRIB")


def test_cdo_does_not_replace_the_store_that_it_reads(shell, climate):
    done = shell.run("nccopy in.nc a.zarr; cdo -s mulc,2 a.zarr ./a.zarr/")
    assert done.returncode == 1
    assert "has the store open" in done.stdout + done.stderr
    shell.assert_same("a.zarr", "in.nc")


@pytest.mark.parametrize("paths", ["a.zarr/tas a.zarr", "a.zarr a.zarr/tas"])
def test_no_part_of_an_open_store_is_replaced(shell, climate, paths):
    done = shell.run(f"nccopy in.nc a.zarr; nccopy {paths}")
    assert done.returncode == 1
    assert "has the store open" in done.stderr
    shell.assert_same("a.zarr", "in.nc")


def test_the_tools_read_what_xarray_wrote(tools, climate):
    sharded = {name: {"chunks": (1, 3, 3), "shards": (2, 3, 6)} for name in climate}
    climate.to_zarr(tools.folder / "two", zarr_format=2)
    climate.to_zarr(tools.folder / "three", zarr_format=3, consolidated=False)
    climate.to_zarr(tools.folder / "sharded", zarr_format=3, encoding=sharded)
    tools.output("nccopy two 1.nc; ncks three 2.nc; cdo -s copy sharded 3.nc")
    for name in ["1.nc", "2.nc", "3.nc"]:
        xarray.testing.assert_equal(load(tools.folder / name), climate)


def test_a_bucket(tools, climate, s3):  # noqa: F811
    url = f"{s3.url}/a.zarr"
    script = f"""
        ncks -v pr in.nc {url}
        ncks -A -v tas in.nc {url}
        ncatted -a units,pr,o,c,mm {url}
        cdo -s copy {url} {s3.url}/plain
        nccopy {s3.url}/plain back.nc
    """
    tools.output(script, *(f"--option={key}={value}" for key, value in s3.options.items()))
    back = load(tools.folder / "back.nc")
    xarray.testing.assert_equal(back, climate)
    assert back.pr.units == "mm"
    pytest.importorskip("s3fs")
    access = {"endpoint_url": s3.endpoint, "key": s3.options["access_key_id"]}
    access["secret"] = s3.options["secret_access_key"]
    stored = xarray.open_zarr(url, storage_options=access, decode_times=False, chunks=None)
    xarray.testing.assert_equal(stored, climate)


def test_a_web_server(tools, climate, nginx, tmp_path):  # noqa: F811
    folder, url = nginx.root / tmp_path.name, f"{nginx.url}/{tmp_path.name}"
    climate.to_zarr(folder / "a.zarr")
    climate.to_zarr(folder / "plain", zarr_format=2)
    tools.output(f"nccopy {url}/plain 1.nc; ncks {url}/a.zarr 2.nc; cdo -s copy {url}/a.zarr 3.nc")
    for name in ["1.nc", "2.nc", "3.nc"]:
        xarray.testing.assert_equal(load(tmp_path / name), climate)


def test_an_opendap_server_is_asked_only_by_libnetcdf(shell, stage):  # noqa: F811
    from remote.stage import Response

    answers = {"dds": b"Dataset {\n  Int32 depth[z = 3];\n} run;\n", "das": b"Attributes {\n}\n"}
    server = stage(lambda request: Response(200, body=answers[request.target.split("?")[0][-3:]]))
    assert "int depth(z)" in shell.output(f"ncdump -h {server.url}/dodsC/run")
    assert {request.target.split("?")[0] for request in server.requests} == {
        "/dodsC/run.dds",
        "/dodsC/run.das",
    }


def test_python_writes_and_reads_a_store_through_netcdf4(shell, climate):
    script = """import netCDF4
with netCDF4.Dataset("in.nc") as file, netCDF4.Dataset("a.zarr", "w") as store:
    store.createDimension("time", None)
    store.createVariable("first", "f4", ["time"])[:] = file["tas"][:, 0, 0]
with netCDF4.Dataset("a.zarr") as store:
    print(store.filepath(), len(store["first"]))
import xarray
xarray.load_dataset("in.nc").to_netcdf("b.zarr")
xarray.load_dataset("b.zarr", engine="netcdf4").to_netcdf("b.nc")
"""
    (shell.folder / "script.py").write_text(script)
    assert shell.output(f"'{sys.executable}' script.py") == "a.zarr 4\n"
    assert (load(shell.folder / "a.zarr")["first"].values == climate.tas.values[:, 0, 0]).all()
    shell.assert_same("b.zarr", "b.nc")
    xarray.testing.assert_equal(load(shell.folder / "b.zarr"), climate)


def test_the_options_reach_the_store(shell, climate):
    options = ["--paths", "x*", "--paths=o*", "--codec", "zstd:3", "--keep-bits", 4, "--zarr-format", 2]
    shell.output("nccopy in.nc out.nc", *options)
    assert json.loads((shell.folder / "out.nc/tas/.zarray").read_text())["compressor"]["id"] == "zstd"
    rounded = load(shell.folder / "out.nc").tas.values
    assert not (rounded.view("u4") & (2**19 - 1)).any()
    np.testing.assert_allclose(rounded, climate.tas, rtol=2**-5)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "needs PROGRAM"),
        (["--codec", "zsdt", "true"], 1, "zsdt"),
        (["--codec", "zstd:99", "true"], 2, "99"),
        (["--keep-bits", "many", "true"], 2, "many"),
        (["--zarr-format", "4", "true"], 2, "4"),
        (["--option", "header=A: b,c", "true"], 2, "comma"),
        (["./absent"], 1, 'cannot run "./absent": No such file'),
        (["sh", "-c", "echo $0 $1 >&2; exit 7", "--help", "threads=1"], 7, "--help threads=1"),
    ],
)
def test_the_arguments_of_run(zarrctl, words, status, message):
    done = zarrctl.run("run", *words)
    assert done.returncode == status
    assert message in done.stderr.decode()


def test_run_keeps_what_is_preloaded_and_works_in_a_moved_folder(netcdf, zarrctl, preload_library, climate):
    before = f"{os.environ.get('LD_PRELOAD', '')}:libm.so.6"
    found = netcdf.output(zarrctl.program, "run", "/usr/bin/printenv", "LD_PRELOAD", LD_PRELOAD=before)
    assert found == f"{before}:{preload_library.resolve().parent}/libzarr_netcdf.so.1\n"

    prefix = netcdf.folder / "my tools"
    (prefix / "bin").mkdir(parents=True)
    command = [shutil.copy(zarrctl.program, prefix / "bin"), "run", netcdf.tool("nccopy"), "in.nc", "a.zarr"]
    assert "cannot find libzarr_netcdf" in netcdf.run(*command, LD_PRELOAD=before).stderr
    (prefix / "lib").symlink_to(preload_library.parent)
    netcdf.output(*command, LD_PRELOAD=before)
    xarray.testing.assert_identical(load(netcdf.folder / "a.zarr"), climate)


def test_the_examples_of_the_help_run(shell, climate):
    climate.rename(tas="temperature").to_zarr(shell.folder / "climate.zarr")
    shell.netcdf.tool("ncks")
    examples = shell.zarrctl.text("run", "--help").split("Examples:\n")[1]
    assert "float temperature(time, lat, lon)" in shell.output(
        examples.replace("zarrctl", f"'{Path(shell.zarrctl.program)}'")
    )
    assert load(shell.folder / "first.zarr").temperature.shape == (1, 3, 6)
