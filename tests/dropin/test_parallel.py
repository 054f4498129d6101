"""MPI programs that know only netCDF, checked with xarray and against what a parallel libnetcdf writes.

The system's MPI runs with the system's libnetcdf, which may be serial. ZARR_OPEN_MPI is the prefix of a conda
environment with Open MPI and a parallel libnetcdf; the build then has a second libzarr_mpi for it.
"""

import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from dropin.installation import PROGRAMS, Netcdf
from environment import plain_environment
from remote.conftest import _strangers_machine, minio_port, s3, s3fs, stage  # noqa: F401

xr = pytest.importorskip("xarray")

OPEN_MPI = os.environ.get("ZARR_OPEN_MPI")
OPEN_MPI_SETTINGS = {
    "OMPI_CC": "cc",
    "OMPI_FC": "gfortran",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,sm",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
INT_FILL = -2147483647
FLOAT_FILL = np.float32(9.9692099683868690e36)


@dataclass
class Mpi:
    tools: Path
    netcdf: Netcdf
    settings: dict[str, str]

    def compile(self, compiler, source, *flags):
        program = self.netcdf.binaries / f"{source}-{abs(hash((self.tools, self.netcdf.prefix)))}"
        if not program.exists():
            command = [self.tools / compiler, PROGRAMS / source, "-o", program, *flags]
            subprocess.run(command, check=True, env=plain_environment() | self.settings)
        return program

    def start(self, ranks, program, *arguments, preload=True, **settings):
        wanted = self.netcdf.environment(preload, **settings).items()
        own = [f"{name}={value}" for name, value in wanted if plain_environment().get(name) != value]
        return subprocess.run(
            [self.tools / "mpiexec", "-n", str(ranks), "env", *own, program, *arguments],
            cwd=self.netcdf.folder,
            env=plain_environment() | self.settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def c_program(self):
        libraries = self.netcdf.config("--libdir")
        flags = ["-Wall", "-Werror", f"-I{self.netcdf.prefix}/include", f"-L{libraries}"]
        flags += [f"-Wl,-rpath,{libraries},--allow-shlib-undefined", "-lnetcdf"]
        return self.compile("mpicc", "parallel.c", *flags)

    def play(self, ranks, scenes, succeeds=True, **settings):
        """`scenes` are the arguments of parallel.c."""
        done = self.start(ranks, self.c_program(), *scenes.split(), **settings)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done

    def load(self, name, **options):
        opener = xr.open_zarr if name.endswith(".zarr") else xr.open_dataset
        with opener(self.netcdf.folder / name, **options) as dataset:
            return dataset.load()

    def with_mpi_library(self, library):
        """As if libzarr had been installed with that libzarr_mpi, or with none."""
        built = self.netcdf.preload_library
        folder = self.netcdf.folder / "lib"
        folder.mkdir()
        (folder / "libzarr.so.1").symlink_to(built.with_name("libzarr.so.1"))
        if library is not None:
            (folder / "libzarr_mpi.so.1").symlink_to(built.parent / library)
        return replace(self, netcdf=replace(self.netcdf, preload_library=Path(shutil.copy(built, folder))))


@pytest.fixture
def system_mpi(netcdf):
    launcher = shutil.which("mpiexec")
    if launcher is None or not netcdf.preload_library.with_name("libzarr_mpi.so").exists():
        pytest.skip("libzarr_mpi was not built")
    return Mpi(Path(launcher).parent, netcdf, {})


@pytest.fixture
def open_mpi(netcdf):
    mpi = Mpi(Path(OPEN_MPI) / "bin", replace(netcdf, prefix=Path(OPEN_MPI)), OPEN_MPI_SETTINGS)
    return mpi.with_mpi_library("open_mpi/libzarr_mpi.so.1")


@pytest.fixture(params=["system_mpi", "open_mpi"] if OPEN_MPI else ["system_mpi"])
def mpi(request):
    return request.getfixturevalue(request.param)


def model_values(records):
    record, y, x = np.ogrid[:records, :11, :7]
    return 1000 * record + 10 * y + x


def assert_model(dataset):
    assert dataset.attrs["title"] == "parallel" and dataset.field.attrs["units"] == "K"
    np.testing.assert_array_equal(dataset.time, np.arange(5) + 0.5)
    np.testing.assert_array_equal(dataset.field, model_values(5))
    np.testing.assert_array_equal(dataset.later, model_values(5))
    np.testing.assert_array_equal(dataset.height, model_values(1)[0])
    assert dataset.total == 42


def assert_scattered(dataset):
    """Of three ranks."""
    np.testing.assert_array_equal(dataset.own, [0, INT_FILL, 1, INT_FILL, 2])
    np.testing.assert_array_equal(dataset.packed[:4], FLOAT_FILL)
    np.testing.assert_array_equal(dataset.packed[4], model_values(5)[4])


def assert_independent(dataset, ranks):
    np.testing.assert_array_equal(dataset.field[:ranks], model_values(ranks))
    np.testing.assert_array_equal(dataset.height, model_values(1)[0])
    np.testing.assert_array_equal(dataset.own[:ranks], range(ranks))


def test_ranks_write_append_and_read_as_in_a_file(mpi):
    first = "write model{0} write classic{0}"
    then = "append model{0} read model{0} append classic{0} read classic{0} scatter scattered{0}"
    then += " independent alone{0}"
    has_files = mpi.netcdf.config("--has-parallel") == "yes"
    for ranks, scenes in ((2, first), (3, then)):
        # The files pass through to libnetcdf.
        mpi.play(ranks, " ".join(scenes.format(kind) for kind in [".zarr", ".nc"][: 1 + has_files]))
    assert_model(mpi.load("model.zarr"))
    assert_model(mpi.load("classic.zarr"))
    assert_scattered(mpi.load("scattered.zarr"))
    assert_independent(mpi.load("alone.zarr"), 3)
    for name in ("model", "classic", "scattered", "alone") if has_files else ():
        xr.testing.assert_equal(mpi.load(f"{name}.zarr"), mpi.load(f"{name}.nc"))


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_growth_fill_strings_and_maps_in_either_format(system_mpi, zarr_format):
    scenes = "scatter scattered.zarr independent classic.zarr extras extras.zarr abort aborted.zarr"
    system_mpi.play(3, scenes, ZARR_NETCDF_FORMAT=zarr_format)
    assert_scattered(system_mpi.load("scattered.zarr"))
    classic = system_mpi.load("classic.zarr")
    assert_independent(classic, 3)
    np.testing.assert_array_equal(classic.field[3:, 1:], model_values(4)[3:, 1:])
    np.testing.assert_array_equal(system_mpi.load("extras.zarr").turned, model_values(1)[0])
    members = system_mpi.load("extras.zarr", group="members")
    assert list(members.names.values) == ["rank 0", "rank 1", "rank 2"]
    np.testing.assert_array_equal(members.grid, np.where(np.eye(3), range(3), INT_FILL))
    assert not (system_mpi.netcdf.folder / "aborted.zarr").exists()


def test_a_failure_of_one_rank_is_that_of_all(mpi):
    words = mpi.play(3, "fail failed.zarr fail classic.zarr unclosed unclosed.zarr").stdout
    assert "failed.zarr: wide: in a collective call (on rank 2)" in words
    assert "the ranks make different collective calls on failed.zarr" in words
    assert "failed.zarr: the ranks name different variables" in words
    assert "failed.zarr: the ranks have defined different dimensions or variables" in words
    for name in ("failed.zarr", "classic.zarr"):
        dataset = mpi.load(name)
        assert dataset.small.size == 3 and list(dataset.small[:2]) == [0, 1]
        np.testing.assert_array_equal(dataset.wide, [INT_FILL] * 8 + [1000, 1, 0])
    np.testing.assert_array_equal(mpi.load("unclosed.zarr").field, model_values(2))


def test_a_job_that_dies_keeps_what_it_has_synced(system_mpi):
    system_mpi.play(2, "crash crashed.zarr", succeeds=False)
    np.testing.assert_array_equal(system_mpi.load("crashed.zarr").field, model_values(1))


def test_a_damaged_chunk_fails_a_read_on_all_ranks(system_mpi):
    system_mpi.play(2, "write model.zarr", ZARR_NETCDF_FORMAT=2)
    (system_mpi.netcdf.folder / "model.zarr/field/0.2.2").write_bytes(b"damaged")
    words = system_mpi.play(2, "damaged model.zarr").stdout
    assert "field/0.2.2" in words and "(on rank 1)" in words


def test_in_a_bucket_only_rank_0_touches_metadata(system_mpi, s3, s3fs, stage):  # noqa: F811
    proxy = stage(s3.port)
    place = s3.behind(proxy)
    options = ",".join(f"{key}={value}" for key, value in place.options.items())
    scenes = f"write {place.url}/m.zarr append {place.url}/m.zarr independent {place.url}/i.zarr"
    script = f'ZARR_OPTIONS="{options},header=x-rank:${{PMI_RANK:-$OMPI_COMM_WORLD_RANK}}" exec "$0" "$@"'
    done = system_mpi.start(2, "sh", "-c", script, system_mpi.c_program(), *scenes.split())
    assert done.returncode == 0, done.stderr
    asked = {(request.headers["x-rank"], request.path.endswith("zarr.json")) for request in proxy.requests}
    assert asked == {("0", True), ("0", False), ("1", False)}
    keys = {"key": s3.credentials["access_key_id"], "secret": s3.credentials["secret_access_key"]}
    access = keys | {"endpoint_url": s3.endpoint}
    assert_model(xr.open_zarr(f"{s3.url}/m.zarr", storage_options=access))
    assert_independent(xr.open_zarr(f"{s3.url}/i.zarr", storage_options=access), 2)


def test_a_fortran_program_gives_its_communicator(mpi, netcdf):
    flags = subprocess.check_output([netcdf.tool("nf-config"), "--fflags", "--flibs"], text=True).split()
    # The system's folder has the system's MPI too, which must not come first.
    flags = [flag for flag in flags if not flag.startswith(("-L/usr/lib", "-L/lib"))]
    done = mpi.start(3, mpi.compile("mpif90", "parallel.f90", *flags), "fortran.zarr")
    assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(mpi.load("fortran.zarr").field, model_values(2))


def test_without_libzarr_mpi_the_call_says_so(system_mpi):
    done = system_mpi.with_mpi_library(None).play(2, "refused out.zarr")
    assert "parallel access needs libzarr_mpi" in done.stdout
    assert not (system_mpi.netcdf.folder / "out.zarr").exists()


if OPEN_MPI:

    def test_libzarr_mpi_for_open_mpi_refuses_a_program_with_another(system_mpi):
        done = system_mpi.with_mpi_library("open_mpi/libzarr_mpi.so.1").play(2, "refused out.zarr")
        assert "the program's MPI" in done.stdout

    def test_libzarr_mpi_for_another_refuses_a_program_with_open_mpi(open_mpi, netcdf):
        done = replace(open_mpi, netcdf=replace(netcdf, prefix=Path(OPEN_MPI))).play(2, "refused out.zarr")
        assert "but the program uses" in done.stdout
