"""Copies to, from and within buckets."""

import libzarr
import numpy as np
import pytest


def test_a_bucket_is_filled_replaced_and_read_back(bucket, tmp_path):
    values = np.arange(40 * 30, dtype="i4").reshape(40, 30)
    with libzarr.open(tmp_path / "maps.zarr", "w") as source, bucket.open("a") as remote:
        source.create_array("v", shape=values.shape, dtype="i4", chunks=(1, 30))[...] = values
        libzarr.copy(source, remote)
        libzarr.copy(source, remote, chunks=(-1, 3), if_exists="replace", max_memory="2K", temporary=tmp_path)
        assert len(remote.raw) == 12
        with pytest.raises(libzarr.ZarrError, match="overlaps"):
            libzarr.copy(remote, bucket.url + "/inside", target_options=bucket.options)
        libzarr.copy(remote, tmp_path / "back.zarr", chunks=(7, 7))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["back.zarr", "maps.zarr"]
    np.testing.assert_array_equal(libzarr.open(tmp_path / "back.zarr")["v"][...], values)
