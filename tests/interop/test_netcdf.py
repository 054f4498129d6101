"""What netCDF's Zarr modes write reopens as a dataset."""

import shutil
import subprocess

import libzarr
import numpy as np
import pytest
from environment import plain_environment
from interop.values import assert_same

CDL = """netcdf run {
dimensions:
  time = 4; lat = 3; lon = 2;
variables:
  double time(time); time:units = "days since 2000-02-27"; time:calendar = "noleap";
  float lat(lat);
  float lon(lon);
  float height;
  float t(time, lat, lon); t:_ChunkSizes = 2, 3, 1; t:_FillValue = 1e20f; t:coordinates = "height";
  short p(time, lat); p:_ChunkSizes = 2, 3; p:_FillValue = -99s; p:scale_factor = 0.5; p:add_offset = 10.;
  :title = "from netCDF";
data:
  time = 0, 1, 2, 3;
  lat = 10, 0, -10;
  lon = 0, 180;
  height = 2;
  t = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, _, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23;
  p = 0, 1, _, 3, 4, 5, 6, 7, 8, 9, 10, 11;
%s
}
"""
OCEAN = """group: ocean {
  dimensions: depth = 2;
  variables: float depth(depth); float salinity(time, depth);
  data: depth = 5, 50; salinity = 1, 2, 3, 4, 5, 6, 7, 8;
}"""


def generate(folder, mode, groups=""):
    if not shutil.which("ncgen"):
        pytest.skip("netCDF's ncgen is not installed")
    (folder / "run.cdl").write_text(CDL % groups)
    command = ["ncgen", "-4", "-lb", "-o", f"file://{folder}/run.zarr#mode={mode},file", "run.cdl"]
    subprocess.run(command, cwd=folder, env=plain_environment(), check=True)
    return folder / "run.zarr"


@pytest.mark.parametrize("mode", ["nczarr", "zarr"])
def test_dimensions_coordinates_chunks_and_values_are_recovered(tmp_path, mode):
    with libzarr.open(generate(tmp_path, mode)) as store, store.dataset() as dataset:
        assert dataset.dimensions == {
            "time": libzarr.Dimension(4, 2, True),
            "lat": libzarr.Dimension(3, 3, False),
            "lon": libzarr.Dimension(2, 1, False),
        }
        assert (dataset.coordinates, dataset.variables) == (["height", "lat", "lon", "time"], ["p", "t"])
        assert dataset.attrs["title"] == "from netCDF"
        assert_same(dataset.read("height"), np.float32(2))
        assert_same(dataset.read("t", time="2000-03-01", lat=[0, 10]), np.float32([[14, 15], [12, np.nan]]))
        np.testing.assert_array_equal(dataset.read("p", time=0), [10, 10.5, np.nan])


def test_a_subgroup_has_its_own_dimensions_and_those_of_its_parent(tmp_path):
    with libzarr.open(generate(tmp_path, "nczarr", OCEAN)) as store:
        assert store.dataset().read("ocean/salinity", time=[3, 0], depth=50).tolist() == [8, 2]
        assert store.dataset("ocean").coordinates == ["depth"]
