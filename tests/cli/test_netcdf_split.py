"""zarrctl copy STORE 'out/{variable}_{year}.nc'."""

import numpy as np
import pytest
from cli.netcdf_files import load
from interop.strict_xarray import xr

pytest.importorskip("zarr")
pytestmark = [
    pytest.mark.usefixtures("with_netcdf"),
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning"),
]


def run(store, days=(0, 359, 360, 362, 720)):
    """In the standard calendar, the first four days would be in one year."""
    time = np.array(days, "f8")
    values = np.arange(2.0 * time.size).reshape(-1, 2)
    data = {
        "tas": (("time", "lat"), values),
        "count": ("time", np.arange(time.size)),
        "land": ("lat", [0, 1]),
        "time_bnds": (("time", "nv"), np.stack([time, time + 1], axis=1)),
        "lat_bnds": (("lat", "nv"), [[-1.0, 1], [1, 3]]),
    }
    about = {"units": "days since 0850-01-01", "calendar": "360_day", "bounds": "time_bnds"}
    labels = {"time": ("time", time, about), "lat": ("lat", [0.0, 2], {"bounds": "lat_bnds"}), "depth": [5]}
    xr.Dataset(data, labels, {"title": "A run"}).to_zarr(store, mode="w")
    return load(store).dataset


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_each_file_has_its_year_and_its_coordinates(zarrctl, store, tmp_path):
    source = run(store)
    zarrctl.text("copy", store, "out/{variable}_{year}.nc", "--chunks", "time=2,lat=1", "--keep-bits", "20")
    years = ["0850", "0851", "0852"]
    assert files_in(tmp_path / "out") == sorted(
        ["depth_fx.nc", "land_fx.nc", *(f"{name}_{year}.nc" for name in ["tas", "count"] for year in years)]
    )
    for year in years:
        expected = source[["tas", "time_bnds", "lat_bnds"]].sel(time=year)
        found = load(tmp_path / f"out/tas_{year}.nc").to_dataset()
        assert found.tas.attrs.pop("quantization_nsb") == 20
        xr.testing.assert_identical(found.drop_vars(found.tas.attrs.pop("quantization")), expected)
    xr.testing.assert_identical(load(tmp_path / "out/land_fx.nc").to_dataset(), source[["land", "lat_bnds"]])


def test_a_split_goes_with_other_choices(zarrctl, store, tmp_path):
    source = run(store)
    part = ["--variables", "tas,land", "--region", "time=1:3,lat=1:"]
    zarrctl.text("copy", store, "a/run.nc", "--split", "Variable,year", *part)
    assert files_in(tmp_path / "a") == ["run_land_fx.nc", "run_tas_0850.nc", "run_tas_0851.nc"]
    xr.testing.assert_identical(load(tmp_path / "a/run_tas_0851.nc").tas, source.tas[2:3, 1:])
    xr.testing.assert_identical(load(tmp_path / "a/run_land_fx.nc").land, source.land[1:])
    zarrctl.text("copy", "a/run_tas_*.nc", "b/", "--split", "year")
    assert files_in(tmp_path / "b") == ["0850.nc", "0851.nc"]
    zarrctl.text("diff", "a/run_tas_0851.nc", "b/0851.nc")


def test_nothing_is_written_if_any_file_would_fail(zarrctl, store, tmp_path):
    run(store)
    out = tmp_path / "out"
    out.mkdir()
    (out / "0852.nc").write_text("notes")
    line = ["copy", store, "out/{year}.nc"]
    assert "0852.nc: the file exists" in zarrctl.error(1, *line)
    assert "not a netCDF file" in zarrctl.error(1, *line, "--if-exists", "replace")
    assert "0851.nc" in zarrctl.text(*line, "--if-exists", "skip", "--dry-run")
    assert "no years" in zarrctl.error(1, *line, "--variables", "land")
    assert "no field {month}" in zarrctl.error(2, "copy", store, "out/{month}.nc")
    assert "ends in .nc" in zarrctl.error(2, "copy", store, "out/a.zarr", "--split", "year")
    assert files_in(out) == ["0852.nc"]
    zarrctl.text(*line, "--if-exists", "skip")
    assert (files_in(out), (out / "0852.nc").read_text()) == (["0850.nc", "0851.nc", "0852.nc"], "notes")
    run(store, [0, 360, 1])
    assert "returns to 850" in zarrctl.error(1, "copy", store, "new/{year}.nc")


def test_names_stay_in_the_folder_and_apart(zarrctl, store, tmp_path):
    names = {"T": "T", "t": "t-2", "a_b": "a_b", "a b": "a_b-2", "x$(y)*": "x__y__", "x{year}": "x_year_"}
    xr.Dataset({name: ("x", [number]) for number, name in enumerate(names)}).to_zarr(store)
    xr.Dataset({"b": ("x", [9])}).to_zarr(store, group="a", mode="a")
    zarrctl.text("copy", store, "out/{variable}.nc")
    assert files_in(tmp_path / "out") == sorted(f"{word}.nc" for word in [*names.values(), "a_b-3"])
    for number, (name, word) in enumerate(names.items()):
        assert load(tmp_path / f"out/{word}.nc")[name].item() == number
    zarrctl.text("copy", store, "one/{variable}.nc", "--variables", "t")
    assert files_in(tmp_path / "one") == ["t-2.nc"]
