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
