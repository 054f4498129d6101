"""verify, diff, stats and tune."""

import os

import libzarr
import numpy as np
import pytest

VALUES = np.array([[1.5, np.nan], [-2.25, 8.0]])


@pytest.fixture
def path(tmp_path):
    with libzarr.open(tmp_path / "a.zarr", "w") as store:
        store.create_array("t", shape=(2, 2), dtype="float64", chunks=(1, 2), dimension_names=("y", "x"))[
            ...
        ] = VALUES
    return tmp_path / "a.zarr"


def test_verify_names_a_damaged_key(path):
    assert [(row["kind"], row["chunks"]) for row in libzarr.verify(path, "t")] == [("checked", 2)]
    (path / "t/c/1/0").write_bytes(b"torn")
    errors = [row for row in libzarr.verify(path) if row["severity"] == "error"]
    assert [(row["kind"], row["key"]) for row in errors] == [("damaged", "t/c/1/0")]


def test_diff_takes_a_tolerance(path, store):
    libzarr.copy(path, store, target_path="g")
    store["g/t"][1, 1] = 8.5
    (row,) = libzarr.diff(path, store["g"], "t")
    assert (row["kind"], row["count"], row["largest"]) == ("values", 1, 0.5)
    (row,) = libzarr.diff(
        path, store, "t", second_path="g/t", atol=0.5, ignore_attribute=["history", "source"]
    )
    assert (row["kind"], row["tolerated"]) == ("equal", 1)


def test_stats_are_numpys_and_integers_stay_exact(path, store):
    (row,) = libzarr.stats(path)
    assert (row["path"], row["missing"], row["minimum"], row["maximum"]) == ("t", 1, -2.25, 8)
    assert row["mean"] == pytest.approx(np.nanmean(VALUES))
    store.create_array("12", shape=1, dtype="uint64")[...] = 2**64 - 3
    (row,) = libzarr.stats(store)
    assert (row["path"], row["maximum"]) == ("12", 2**64 - 3)


def test_tune_tries_the_given_codecs(path):
    assert {"none", "zlib"} <= {
        row["codec"].partition(":")[0] for row in libzarr.tune(path, codec=["none", "zlib:1"])
    }


def test_raising_cancels_and_a_wrong_setting_is_refused(path):
    with pytest.raises(ZeroDivisionError):
        libzarr.verify(path, progress=lambda done, total: 1 / 0)
    with pytest.raises(libzarr.ZarrError, match="atol"):
        libzarr.diff(path, path, atoll=1)


def test_verify_opens_a_url_for_writing_to_clean_it(path):
    leftover = path / "t/c/0/.zarr-tmp-1"
    leftover.touch()
    os.utime(leftover, (0, 0))  # so that no live writer can own it
    assert "leftover" in [row["kind"] for row in libzarr.verify(path)] and leftover.exists()
    assert "removed" in [row["kind"] for row in libzarr.verify(path, clean=True)] and not leftover.exists()
