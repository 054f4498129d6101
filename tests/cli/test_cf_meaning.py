"""Parts, joins, appends and updates that would change what the values mean."""

import numpy as np
import pytest
from cli.netcdf_files import load, ncgen

pytestmark = pytest.mark.usefixtures("with_netcdf")

LINKS = {
    "counts": ('int link(station); link:sample_dimension = "obs";', "2, 1"),
    "indices": ('int link(obs); link:instance_dimension = "station";', "0, 0, 1"),
}


def stations(path, kind, times="0, 1, 2"):
    link, positions = LINKS[kind]
    cdl = f"""dimensions: station = 2; obs = UNLIMITED;
              variables: int station(station); {link} float t(obs); t:coordinates = "time";
                         double time(obs); time:units = "days since 2000-01-01";
              data: station = 7, 8; link = {positions}; t = 10, 11, 20; time = {times};"""
    return ncgen(path, cdl)


def steps(path, times, more="float t(time);", data=""):
    cdl = f"""dimensions: time = UNLIMITED; nv = 2;
              variables: double time(time); time:units = "days since 2001-01-01"; {more}
              data: time = {times}; {data}"""
    return ncgen(path, cdl)


@pytest.mark.parametrize("kind", LINKS)
def test_a_ragged_variable_keeps_its_stations(zarrctl, store, tmp_path, kind):
    source = stations(tmp_path / "a.nc", kind)
    zarrctl.text("copy", source, store, "--variables", "t")
    assert load(store).identical(load(source))
    for command in ["stats", source], ["copy", source, "part.zarr"]:
        assert '"link" ties "obs" to "station"' in zarrctl.error(2, *command, "--select", "station=8")
    assert 'part of "station"' in zarrctl.error(2, "copy", source, "part.zarr", "--region", "station=1:")


def test_observations_come_and_go_only_with_their_indices(zarrctl, store, tmp_path):
    a, b = stations(tmp_path / "a.nc", "counts"), stations(tmp_path / "b.nc", "counts", "3, 4, 5")
    assert 'part of "obs"' in zarrctl.error(2, "copy", a, store, "--select", "time=2000-01-03")
    assert "joined along obs" in zarrctl.error(1, "copy", a, b, store)
    zarrctl.text("copy", a, store)
    assert "untrue of the new steps" in zarrctl.error(1, "copy", b, store, "--append")

    a, b = stations(a, "indices"), stations(b, "indices", "3, 4, 5")
    zarrctl.text("copy", a, "part.zarr", "--select", "time=2000-01-03")
    zarrctl.text("copy", b, "part.zarr", "--append")
    assert load(tmp_path / "part.zarr").link.values.tolist() == [1, 0, 0, 1]


def test_gathered_values_keep_their_grid(zarrctl, store, tmp_path):
    cdl = """dimensions: lat = 2; lon = 3; land = 2;
             variables: float lat(lat), lon(lon), t(land); int land(land); land:compress = "lat lon";
             data: lat = 1, 2; lon = 1, 2, 3; land = 1, 4; t = 5, 6;"""
    source = ncgen(tmp_path / "a.nc", cdl)
    zarrctl.text("copy", source, store, "--variables", "t")
    assert load(store).identical(load(source))
    assert '"compress"' in zarrctl.error(2, "copy", source, "part.zarr", "--select", "lon=2..3")


def test_later_files_must_agree_where_the_first_says_nothing(zarrctl, store, tmp_path):
    steps(tmp_path / "0.nc", 0)
    for day, method in (1, "mean"), (2, "maximum"):
        steps(tmp_path / f"{day}.nc", day, f'float t(time); t:cell_methods = "time: {method}";')
    assert '1.nc and 2.nc: t has different values of "cell_methods"' in zarrctl.error(
        1, "copy", "0.nc", "1.nc", "2.nc", store
    )


def test_values_at_two_heights_do_not_join(zarrctl, store, tmp_path):
    for day, height in enumerate(["low", "high"]):
        more = f'float low, high, t(time); t:coordinates = "{height}";'
        steps(tmp_path / f"{day}.nc", day, more, "low = 2; high = 10;")
    assert 'the coordinates "low" and "high"' in zarrctl.error(1, "copy", "0.nc", "1.nc", store)


def test_an_append_does_not_round_to_a_packing_of_doubles(zarrctl, store, tmp_path):
    for day, offset in enumerate([280.1, 281.1, 280.223]):
        more = f"short t(time); t:scale_factor = 0.00123; t:add_offset = {offset};"
        steps(tmp_path / f"{day}.nc", day, more, "t = 100;")
    zarrctl.text("copy", "0.nc", store)
    assert b"cannot be stored exactly" in zarrctl.run("copy", "1.nc", store, "--append").stderr
    zarrctl.text("copy", "2.nc", store, "--append")
    np.testing.assert_allclose(load(store).t, [280.223, 280.346], rtol=1e-14)


def test_a_corrected_month_does_not_replace_the_archive(zarrctl, store, tmp_path):
    zarrctl.text("copy", steps(tmp_path / "all.nc", "0, 1, 2", data="t = 1, 2, 3;"), store)
    zarrctl.text("copy", store, "last.zarr", "--region", "time=2:")
    for source in [steps(tmp_path / "first.nc", 0)], ["last.zarr"], ["all.nc", "--select", "time=2001-01-01"]:
        assert "it has 3 steps" in zarrctl.error(1, "copy", *source, store, "--if-exists", "update")
    assert load(store).t.values.tolist() == [1, 2, 3]


def test_a_day_finds_the_month_whose_bounds_hold_it(zarrctl, tmp_path):
    more = 'time:bounds = "edges"; double edges(time, nv); int month(time);'
    source = steps(
        tmp_path / "a.nc", "15.5, 45, 74.5", more, "edges = 0, 31, 31, 59, 59, 90; month = 1, 2, 3;"
    )
    for day, month in ("01-01", 1), ("01-31T23", 1), ("02-01", 2), ("03-01", 3), ("03-31", 3):
        assert zarrctl.text("cat", source, "month", "--select", f"time=2001-{day}") == f"{month}\n"
