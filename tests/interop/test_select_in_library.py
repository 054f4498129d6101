"""The setting `select` of copies and inspections."""

import libzarr
import numpy as np
import pytest

xr = pytest.importorskip("xarray")
zarr = pytest.importorskip("zarr", minversion="3")

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def source(tmp_path):
    data = xr.Dataset({"v": ("lon", np.arange(1.0, 13))}, {"lon": np.arange(0, 360, 30.0)})
    data.to_zarr(tmp_path / "a.zarr", encoding={"v": {"chunks": (2,)}})
    return tmp_path / "a.zarr"


def test_copy_stats_and_diff(source, tmp_path):
    libzarr.copy(source, tmp_path / "b.zip", select="lon=60W..30E")
    libzarr.copy(tmp_path / "b.zip", tmp_path / "c.zarr", select="lon=330..")
    assert xr.open_zarr(tmp_path / "c.zarr").v.to_series().to_dict() == {-30: 12, 0: 1, 30: 2}
    assert libzarr.stats(source, "v", select="lon=-60..30")[0]["mean"] == 6.5
    assert {row["kind"] for row in libzarr.diff(source, tmp_path / "b.zip", select="lon=-60..30")} <= {
        "equal"
    }


@pytest.mark.parametrize("position", [0, 11])
def test_a_change_of_either_piece_fails_the_copy(source, tmp_path, position):
    def interfere(done, total):
        if done == total:
            zarr.open_array(source / "v")[position] = -1

    with pytest.raises(libzarr.ZarrError, match="changed while it was being copied"):
        libzarr.copy(source, tmp_path / "b.zarr", select="lon=-60..30", progress=interfere)


def test_a_part_of_a_running_dataset_has_its_committed_steps_and_can_grow(tmp_path):
    schema = libzarr.Schema()
    schema.add_dimension("time", None)
    schema.add_dimension("lon", 4)
    schema.add_time("time", "days since 2000-01-01", "noleap")
    schema.add_coordinate("lon", "float32", values=[0, 90, 180, 270])
    schema.add_variable("t", "float32", ("time", "lon"))
    with libzarr.open(tmp_path / "a.zarr", "a") as store, store.create_dataset("", schema) as run:
        for day in range(4):
            run.begin_step(day)
            run.write("t", np.arange(4) + 10 * day)
            if day < 3:
                run.commit()
        libzarr.copy(tmp_path / "a.zarr", tmp_path / "b.zarr", select="time=2000-01-02..,lon=90W..0")
        with pytest.raises(libzarr.ZarrError, match="to 2000-01-03"):
            libzarr.stats(tmp_path / "a.zarr", select="time=2000-01-04")
        run.commit()
    with libzarr.open(tmp_path / "b.zarr", "r+") as store, store.dataset() as part:
        part.begin_step(9)
        part.write("t", np.array([1, 2]))
        part.commit()
    assert xr.open_zarr(tmp_path / "b.zarr").t.values.tolist() == [[13, 10], [23, 20], [1, 2]]
