"""Deflated variables, whose chunks a copy codes itself if they are of the usual kind."""

import ctypes
import itertools
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from cli.netcdf_files import netcdf4

zarr = pytest.importorskip("zarr")
pytestmark = [pytest.mark.usefixtures("with_netcdf"), pytest.mark.filterwarnings("ignore::UserWarning")]

AXES = ("time", "y", "x")
SHAPE = (7, 50, 70)
CHUNKS = (3, 32, 40)  # which overhang each edge


def field(dtype="f4", shape=SHAPE, seed=0):
    wave = 60 + 50 * np.sin(np.arange(np.prod(shape)) / 40).reshape(shape)
    return (wave + np.random.default_rng(seed).random(shape)).astype(dtype)


def create(path):
    file = netcdf4.Dataset(path, "w")
    for name, length in zip(AXES, (None, *SHAPE[1:]), strict=True):
        file.createDimension(name, length)
    return file


def add(group, name, dtype="f4", axes=AXES, **options):
    return group.createVariable(name, dtype, axes, **({"zlib": True, "chunksizes": CHUNKS} | options))


def assert_holds(path, expected):
    if path.is_dir():
        found = {name: zarr.open_array(path / name, mode="r")[...] for name in expected}
    else:
        with netcdf4.Dataset(path) as file:
            file.set_auto_mask(False)
            found = {name: file[name][...] for name in expected}
    for name, values in expected.items():
        np.testing.assert_array_equal(found[name], values, err_msg=name)


def test_usual_and_unusual_variables_are_imported_and_exported(zarrctl, tmp_path):
    expected = {}
    with create(tmp_path / "in.nc") as file:
        kinds = {
            f"{dtype}_{shuffle}": (dtype, {"shuffle": shuffle})
            for dtype, shuffle in itertools.product(["u1", "i2", "f4", "f8"], [True, False])
        }
        kinds |= {"big": (">f4", {"endian": "big"}), "summed": ("f4", {"fletcher32": True})}
        kinds |= {"sea/deep": ("i4", {}), "small_chunks": ("f4", {"chunksizes": (1, 17, 19)})}
        for seed, (name, (dtype, options)) in enumerate(kinds.items()):
            add(file, name, dtype, **options)[:] = expected[name] = field(dtype, seed=seed)
        # HDF5 has another dataset of this name, for the dimension.
        other = file.createGroup("other")
        other.createDimension("x", SHAPE[2])
        add(other, "x")[:] = expected["other/x"] = field(seed=20)
        file.createDimension("site", None)
        add(file, "site", "f8", ["site"], chunksizes=[300])[:] = expected["site"] = np.arange(1000.0)
        expected["rain"] = field(shape=(7, 1000))
        add(file, "rain", axes=["time", "site"], chunksizes=(3, 300))[:] = expected["rain"]
        for name, written in {"short": np.s_[:4], "holes": np.s_[3:, :32]}.items():
            expected[name] = np.full(SHAPE, -1, "f4")
            add(file, name, fill_value=-1)[written] = expected[name][written] = field()[written]

    zarrctl.text("copy", "in.nc", "run.zarr")
    assert_holds(tmp_path / "run.zarr", expected)
    zarrctl.text("copy", "run.zarr", "out.nc")
    assert_holds(tmp_path / "out.nc", expected)


def test_files_whose_chunks_do_not_line_up_are_joined(zarrctl, tmp_path):
    values = field(shape=(5 * 7, *SHAPE[1:]))
    for number, part in enumerate(np.split(values, 5)):
        with create(tmp_path / f"{number}.nc") as file:
            time = file.createVariable("time", "f8", "time")
            time.units = "days since 2000-01-01"
            time[:] = np.arange(7) + 7 * number
            add(file, "tas", chunksizes=(3 + number, 32, 40), shuffle=number % 2 == 0)[:] = part
    zarrctl.text("copy", *(f"{number}.nc" for number in range(5)), "run.zarr")
    assert_holds(tmp_path / "run.zarr", {"tas": values})


def test_a_chunk_that_skipped_the_shuffle_is_not_unshuffled(zarrctl, tmp_path):
    library = Path(sys.prefix, "lib/libhdf5.so")
    if not library.exists():
        pytest.skip("Python has no HDF5 of its own")
    values = field()
    with create(tmp_path / "in.nc") as file:
        add(file, "tas")[:] = values
    values[:3, :32, :40] += 1
    stored = zlib.compress(values[:3, :32, :40].tobytes())

    hdf5, number = ctypes.CDLL(str(library)), ctypes.c_int64
    hdf5.H5Fopen.restype = hdf5.H5Dopen2.restype = number
    file = number(hdf5.H5Fopen(bytes(tmp_path / "in.nc"), 1, number(0)))
    dataset = number(hdf5.H5Dopen2(file, b"tas", number(0)))
    assert hdf5.H5Dwrite_chunk(dataset, number(0), 1, (number * 3)(), number(len(stored)), stored) == 0
    assert (hdf5.H5Dclose(dataset), hdf5.H5Fclose(file)) == (0, 0)

    zarrctl.text("copy", "in.nc", "run.zarr")
    assert_holds(tmp_path / "run.zarr", {"tas": values})


def test_a_damaged_chunk_is_an_error(zarrctl, tmp_path):
    with create(tmp_path / "in.nc") as file:
        add(file, "tas", shuffle=False, complevel=1)[:] = field()
    content = bytearray((tmp_path / "in.nc").read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "in.nc").write_bytes(content)
    assert "cannot read tas in in.nc" in zarrctl.error(1, "copy", "in.nc", "run.zarr")


@pytest.mark.parametrize("level", [1, 4])
def test_an_export_is_as_small_as_netcdfs_own_file_and_can_grow(zarrctl, tmp_path, level):
    values = field(shape=(20, *SHAPE[1:]))
    with create(tmp_path / "in.nc") as file:
        add(file, "tas", complevel=level, fill_value=-1, chunksizes=(8, 50, 70))[:] = values
    zarrctl.text("copy", "in.nc", "run.zarr")
    zarrctl.text("copy", "run.zarr", "out.nc", "--codec", f"zlib:{level}")
    assert (tmp_path / "out.nc").stat().st_size <= 1.02 * (tmp_path / "in.nc").stat().st_size
    # The skipped step lies in the last chunk, past the old end.
    with netcdf4.Dataset(tmp_path / "out.nc", "a") as file:
        assert file["tas"].filters()["complevel"] == level
        file["tas"][21] = values[0]
    assert_holds(
        tmp_path / "out.nc", {"tas": np.concatenate([values, np.full_like(values[:1], -1), values[:1]])}
    )
