"""zarrctl copy FILE.nc STORE, and back."""

import json
import os
import subprocess

import numpy as np
import pytest
from cli.netcdf_files import assert_same, load, ncgen, netcdf4, weather
from interop.strict_xarray import in_both_formats, xr

pytestmark = pytest.mark.usefixtures("with_netcdf")

CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]

EVERYTHING = r"""
types:
  ubyte enum cloud_t {clear = 0, stratus = 1, unknown = 255};
dimensions:
  time = UNLIMITED; obs = UNLIMITED; none = UNLIMITED; x = 3; letters = 4; unused = 7;
variables:
  double time(time); time:units = "days since 1850-01-01"; time:calendar = "360_day";
  byte i1(x); short i2(x); int i4(x); int64 i8(x); ubyte u1(x); ushort u2(x); uint u4(x); uint64 u8(x);
  float f4(time, x); f4:_FillValue = 1e20f; f4:valid_range = 0.f, 0.1f; f4:least_significant_digit = 2;
  double f8(x); f8:_Endianness = "big"; f8:odd = NaN, -Infinity; f8:big = 18446744073709551615ULL;
  float old(x); old:missing_value = -9.9f;
  float unwritten(x);
  int holes(x); holes:_FillValue = -1;
  short packed(x); packed:scale_factor = 2.; packed:add_offset = 0.1; packed:_FillValue = -32767s;
  byte wide(x); wide:_Unsigned = "true"; wide:_FillValue = -1b;
  string names(x); string names:aliases = "a", "b"; names:empty = "";
  string names:one = "a"; i2:valid_min = -32768; unwritten:missing_value = -999.9;
  string label;
  char codes(x, letters);
  char words(x, letters); words:_Encoding = "utf-8";
  cloud_t cloud(x); cloud_t cloud:_FillValue = unknown;
  int scalar; float nothing(none, x); int seen(obs);
  :version = 3s; :note = "tab\t\"quote\" \\ é";
data:
  time = 0.5, 59.5;
  i1 = -128, 0, 127; i2 = -32768, 0, 1; i4 = 0, 0, 0; i8 = -9223372036854775807, 0, 9007199254740993;
  u1 = 0, 1, 254; u2 = 0, 1, 65534; u4 = 0, 1, 4294967294; u8 = 0, 1, 18446744073709551613;
  f4 = 0.1, _, 0, _, _, _; f8 = NaN, 1e300, -0.; old = 1, -9.9, 0; holes = 0, _, 2;
  packed = 1, _, 3; wide = -2, _, 1; names = "Ω", "", "long name"; label = "one";
  codes = "ab", "", "abcd"; words = "é", "b", ""; cloud = clear, _, stratus; scalar = 7; seen = 1, 2, 3, 4;
group: ocean {
  dimensions: depth = 2;
  variables: float depth(depth); float salt(time, depth); :realm = "sea";
  data: depth = 5, 10; salt = 1, 2, 3, 4;
  group: empty {}
}
"""

PLACES = r"""
types:
  short enum unused_t {no = -1}; ubyte enum sky_t {clear = 0, grey = 7};
dimensions:
  z = 3; below = 5; a = 2;
variables:
  float tas(a, z); tas:least_significant_digit = 2; tas:missing_value = 1e20; tas:_FillValue = 1e20f;
  byte flag(a); flag:dtype = "bool"; flag:note = "a\000b"; unused_t flag:other = no;
  ubyte wide(a); wide:_Unsigned = "false"; wide:_FillValue = 255UB; wide:missing_value = 255UB;
  :_nc_dimensions = 1s; sky_t :sky = grey; :odd = -0.f;
group: second {
  dimensions: z = 3; a = 7;
  variables: int own(z, below); int outer(/z, /a, z); float below(below); sky_t sky; data: sky = grey;
}
group: first { variables: int v(a); }
"""


def dump(path, *options):
    """ncdump's lines, without the file's name."""
    text = subprocess.run(
        ["ncdump", *options, path], check=True, capture_output=True, encoding="latin-1"
    ).stdout
    return [line.strip() for line in text.splitlines()[1:] if line.strip()]


def chunks_of(array):
    return json.loads((array / "zarr.json").read_text())["chunk_grid"]["configuration"]["chunk_shape"]


@pytest.mark.parametrize("kind", [*CLASSIC, "NETCDF4_CLASSIC", "NETCDF4"])
def test_each_file_format_is_known_by_its_content(zarrctl, store, tmp_path, kind):
    data = weather()
    data["count"] = data["count"].T
    with xr.backends.NetCDF4DataStore.open(tmp_path / "run.dat", "w", format=kind) as file:
        data.dump_to_store(file, unlimited_dims=["time"])
    assert zarrctl.text("copy", "run.dat", store) == ""
    assert_same(tmp_path / "run.dat", store)
    assert "blosc" in (store / "tas/zarr.json").read_text()


@in_both_formats
def test_every_type_and_convention_reads_the_same_there_and_back(zarrctl, store, tmp_path, version):
    file = ncgen(tmp_path / "all.nc", EVERYTHING)
    zarrctl.text("copy", file, store, "--zarr-format", version)
    assert_same(file, store)
    zarrctl.text("copy", store, "back.nc")
    assert_same(file, tmp_path / "back.nc")
    assert dump(tmp_path / "back.nc") == dump(file)


@in_both_formats
def test_an_export_puts_everything_in_its_old_place(zarrctl, store, tmp_path, version):
    file = ncgen(tmp_path / "places.nc", PLACES)
    zarrctl.text("copy", file, store, "--zarr-format", version)
    zarrctl.text("copy", store, "back.nc")
    assert dump(tmp_path / "back.nc", "-h") == dump(file, "-h")


def test_the_order_outlasts_edits_and_partial_copies(zarrctl, store, tmp_path):
    cdl = "dimensions: y = 1; x = 2; z = 3; variables: int x(x); int c(z); int b(x, y); int a(x);"
    zarrctl.text("copy", ncgen(tmp_path / "order.nc", cdl), store)
    zarrctl.text("move", store, "x", "w")
    zarrctl.text("copy", store, "part.nc", "--variables", "a,b")
    with netcdf4.Dataset(tmp_path / "part.nc") as part:
        assert (list(part.dimensions), list(part.variables)) == (["y", "w"], ["w", "b", "a"])


def test_order_and_encoding_make_no_difference(zarrctl, store, tmp_path):
    def write(name, variables, day, kind):
        cdl = f"""dimensions: x = 1; time = UNLIMITED; variables: {variables}
                  time:units = "days since 2000-01-01"; data: time = {day}; a = 5;"""
        return ncgen(tmp_path / name, cdl, kind)

    zarrctl.text("copy", write("1.nc", "int time(time); int a(time, x);", 1, "classic"), store)
    other = "int a(time, x); a:_DeflateLevel = 2; int time(time);"
    zarrctl.text("copy", write("same.nc", other, 1, "nc4"), "same.zarr")
    zarrctl.text("diff", store, "same.zarr")
    zarrctl.text("copy", write("2.nc", other, 2, "nc4"), store, "--append")
    zarrctl.text("copy", "1.nc", "2.nc", "joined.zarr")
    zarrctl.text("diff", store, "joined.zarr")


def test_enumerations_need_only_the_entries_of_their_variables(zarrctl, store, tmp_path):
    cdl = """types: byte enum e {a = 0}; variables: e u; e v; data: u = a; v = a;
             group: g { types: byte enum e {a = 0, b = 1}; variables: e w; data: w = b; }"""
    file = ncgen(tmp_path / "e.nc", cdl)
    zarrctl.text("copy", file, store)
    attributes = json.loads((store / "zarr.json").read_text())["attributes"]
    assert attributes.keys() == {"_nc_enumerations", "_nc_default_fills"}
    assert attributes["_nc_enumerations"]["v"] == {"name": "e", "labels": ["a"], "values": [0]}
    zarrctl.text("copy", store, "back.nc")
    assert dump(tmp_path / "back.nc") == dump(file)


def test_format_2_has_the_attributes_that_cdo_masks_by(zarrctl, store, tmp_path):
    cdl = "dimensions: x = 2; variables: short t(x); t:_FillValue = -9s; data: t = 1, _;"
    zarrctl.text("copy", ncgen(tmp_path / "a.nc", cdl), store, "--zarr-format", 2)
    stored = json.loads((store / "t/.zattrs").read_text())
    assert (stored["_FillValue"], stored["missing_value"]) == (-9, -9)


def test_float32_packing_is_kept_exactly_or_unpacked_as_xarray_would(zarrctl, store, tmp_path):
    cdl = """dimensions: x = 4; variables: short t(x); t:scale_factor = 0.01f; t:add_offset = 273.15f;
             t:_FillValue = -999s; short u(x); u:scale_factor = 0.5f; u:valid_range = -2s, 8s;
             data: t = -1234, _, 7, 3333; u = 1, 2, 3, 4;"""
    file = ncgen(tmp_path / "packed.nc", cdl, "classic")
    zarrctl.text("copy", file, store)
    assert_same(file, store, mask_and_scale=False)
    np.testing.assert_allclose(load(store).t, load(file).t, rtol=2**-23)
    zarrctl.text("copy", store, "back.nc")
    assert_same(file, tmp_path / "back.nc")

    zarrctl.text("copy", file, "reals.zarr", "--unpack")
    reals = load(tmp_path / "reals.zarr")
    xr.testing.assert_identical(reals.t, load(file).t)
    assert (reals.t.dtype, reals.u.valid_range) == ("f4", [-1, 4])


def test_strings_keep_their_missing_value(zarrctl, store, tmp_path):
    cdl = 'dimensions: x = 2; variables: string s(x); string s:_FillValue = "?"; data: s = "a", _;'
    zarrctl.text("copy", ncgen(tmp_path / "s.nc", cdl), store)
    assert_same(tmp_path / "s.nc", store)
    assert load(store).s.isnull().values.tolist() == [False, True]
    zarrctl.text("copy", store, "back.nc")
    assert dump(tmp_path / "back.nc") == dump(tmp_path / "s.nc")


def test_an_unused_dimension_may_be_named_like_a_variable(zarrctl, store, tmp_path):
    cdl = "dimensions: lon = 3; cell = 2; variables: float lon(cell); data: lon = 5, 15;"
    file = ncgen(tmp_path / "cells.nc", cdl)
    zarrctl.text("copy", file, store)
    zarrctl.text("copy", store, "back.nc")
    assert dump(tmp_path / "back.nc") == dump(file)


def test_latin_1_and_terminators_in_attributes_are_read_as_meant(zarrctl, store, tmp_path):
    file = ncgen(tmp_path / "old.nc", r'variables: int t; t:units = "\260C"; :title = "run\000";', "classic")
    done = zarrctl.run("copy", file, store)
    assert (done.returncode, b'"units" is not UTF-8' in done.stderr) == (0, True)
    assert (load(store).t.units, load(store).title) == ("°C", "run")
    zarrctl.text("copy", store, "back.nc")
    assert dump(tmp_path / "back.nc") == dump(file)


def test_a_type_without_a_form_is_refused_unless_it_is_left_out(zarrctl, store, tmp_path):
    cdl = (
        "types: int(*) list_t; variables: list_t ragged; int plain; list_t plain:more = {1}; data: plain = 4;"
    )
    ncgen(tmp_path / "odd.nc", cdl)
    assert "odd.nc: ragged: its type" in zarrctl.error(1, "copy", "odd.nc", store)
    assert not store.exists()
    done = zarrctl.run("copy", "odd.nc", store, "--variables", "plain")
    assert (done.returncode, b'"more" is left out' in done.stderr, load(store).plain) == (0, True, 4)


def test_variables_shorter_than_their_unlimited_dimensions_end_in_fill_values(zarrctl, store, tmp_path):
    with netcdf4.Dataset(tmp_path / "short.nc", "w") as file:
        for name, length in [("x", 3), ("t", None), ("u", None)]:
            file.createDimension(name, length)
        file.createVariable("long", "i4", ("t", "u"))[:4, :5] = 1
        file.createVariable("inner", "i4", ("x", "t"), fill_value=-1)[:, :2] = [[1, 2], [3, 4], [5, 6]]
        file.createVariable("both", "i4", ("t", "u"), fill_value=-1)[:2, :2] = [[1, 2], [3, 4]]
        file.createVariable("outer", "i4", ("t", "x"), fill_value=-1)[:1] = [[1, 2, 3]]
        file.createVariable("words", str, ("x", "t"))[:, :1] = np.array([["a"], ["b"], ["c"]], object)
    zarrctl.text("copy", "short.nc", store)
    found = load(store, mask_and_scale=False)
    assert found.inner.values.tolist() == [[1, 2, -1, -1], [3, 4, -1, -1], [5, 6, -1, -1]]
    assert found.both.values.tolist() == [[1, 2, -1, -1, -1], [3, 4, -1, -1, -1], [-1] * 5, [-1] * 5]
    assert found.words.values.tolist() == [[word, "", "", ""] for word in "abc"]
    assert found.outer.values.tolist() == [[1, 2, 3], [-1] * 3, [-1] * 3, [-1] * 3]


@pytest.mark.parametrize(("kind", "unwritten"), [("i4", -2147483647), ("u1", 0)])
def test_unwritten_chunks_without_filling_hold_no_leftovers(zarrctl, store, tmp_path, kind, unwritten):
    with netcdf4.Dataset(tmp_path / "run.nc", "w") as file:
        file.createDimension("x", 800_000)
        file.createVariable("v", kind, ("x",), fill_value=False, chunksizes=(100_000,))[:200_000] = 7
    zarrctl.text("copy", "run.nc", store)
    np.testing.assert_array_equal(load(store).v, np.repeat([7, unwritten], [200_000, 600_000]))


def test_the_chunks_are_the_files_own_unless_those_are_tiny(zarrctl, store, tmp_path):
    with netcdf4.Dataset(tmp_path / "run.nc", "w") as file:
        for name, length in [("time", None), ("y", 150), ("x", 130), ("long", 1_100_000)]:
            file.createDimension(name, length)
        values = np.arange(5 * 150 * 130).reshape(5, 150, 130)
        file.createVariable("maps", "f4", ("time", "y", "x"), zlib=True, chunksizes=(1, 150, 130))[:] = values
        file.createVariable("tiles", "f4", ("time", "y", "x"), chunksizes=(2, 40, 50))[:] = values
        file.createVariable("mean", "f8", ("time",), chunksizes=(1,))[:] = np.arange(5)
        file.createVariable("flat", "i4", ("long",), contiguous=True)[:] = np.arange(1_100_000)
    zarrctl.text("copy", "run.nc", store, "--option", "threads=4")
    assert_same(tmp_path / "run.nc", store)
    found = [chunks_of(store / name) for name in ("maps", "tiles", "mean", "flat")]
    assert found == [[1, 150, 130], [2, 40, 50], [5], [550_000]]


def test_the_options_of_a_copy_apply(zarrctl, store, tmp_path):
    weather().to_netcdf(tmp_path / "run.nc")
    options = [
        "--variables",
        "tas",
        "--region",
        "time=1:5,lon=1:",
        "--chunks",
        "time=3,lat=2",
        "--codec",
        "gzip",
    ]
    assert "tas" in zarrctl.text("copy", "run.nc", store, *options, "--dry-run")
    assert not store.exists()
    zarrctl.text("copy", "run.nc", store, *options)
    expected = weather()[["tas", "time_bnds"]].isel(time=slice(1, 5), lon=slice(1, None))
    xr.testing.assert_identical(load(store).to_dataset(), expected)
    assert (chunks_of(store / "tas"), "gzip" in (store / "tas/zarr.json").read_text()) == ([3, 2, 5], True)
    assert "exists" in zarrctl.error(1, "copy", "run.nc", store)
    zarrctl.text("copy", "run.nc", store, "--if-exists", "replace")
    assert_same(tmp_path / "run.nc", store)


def test_a_budget_must_also_hold_the_chunks_that_hdf5_decodes(zarrctl, store, tmp_path):
    with netcdf4.Dataset(tmp_path / "run.nc", "w") as file:
        file.createDimension("x", 2**21)
        file.createVariable("v", "f4", ("x",), chunksizes=(2**21,), fill_value=0)
    message = zarrctl.error(1, "copy", "run.nc", store, "--max-memory", "32M")
    least = int(message.split("the least that would do is ")[1].removesuffix("M\n"))
    assert least >= 32 + 8
    zarrctl.error(1, "copy", "run.nc", store, "--max-memory", f"{least - 2}M")
    zarrctl.text("copy", "run.nc", store, "--max-memory", f"{least}M")


@pytest.mark.parametrize("kind", [*CLASSIC, "NETCDF4"])
@pytest.mark.parametrize("records", [[], ["i2"], ["i2", "i4"]])
def test_a_truncated_file_is_refused(zarrctl, store, tmp_path, kind, records):
    path = tmp_path / "cut.nc"
    with netcdf4.Dataset(path, "w", format=kind) as file:
        file.createDimension("time", None)
        file.createDimension("x", 3)
        file.createVariable("fixed", "f8", ("x",))[:] = 1
        for code in records:
            file.createVariable(code, code, ("time", "x"))[:4] = 1
    zarrctl.text("copy", path, "whole.zarr")
    for length in (path.stat().st_size - 1, 30):
        os.truncate(path, length)
        assert "truncated" in zarrctl.error(1, "copy", path, store)
    assert not store.exists()


def test_a_damaged_chunk_names_its_file_and_the_copy_can_be_resumed(zarrctl, store, tmp_path):
    path = tmp_path / "run.nc"
    values = np.arange(4000, dtype="<i4")
    with netcdf4.Dataset(path, "w") as file:
        file.createDimension("x", 4000)
        file.createVariable("v", "i4", ("x",), fletcher32=True, chunksizes=(500,))[:] = values
    whole = path.read_bytes()
    path.write_bytes(whole.replace(values[3600:3604].tobytes(), bytes(16)))
    (message,) = zarrctl.error(1, "copy", "run.nc", store, "--option", "threads=4").splitlines()
    assert "cannot read v in run.nc" in message
    assert not (store / "zarr.json").exists()
    path.write_bytes(whole)
    zarrctl.text("copy", "run.nc", store, "--resume")
    assert_same(path, store)


@pytest.mark.parametrize("name", ["file:run.nc", "[log]a#mode=zarr.nc", "back\\slash.nc", " é *?.nc"])
def test_a_file_name_is_never_taken_for_anything_else(zarrctl, store, tmp_path, name):
    weather().to_netcdf(tmp_path / "plain.nc")
    (tmp_path / name).write_bytes((tmp_path / "plain.nc").read_bytes())
    zarrctl.text("copy", name, store)
    zarrctl.text("copy", (tmp_path / name).as_uri(), "by_url.zarr")
    zarrctl.text("copy", store, f"{name}.d/{name}")
    (tmp_path / f"{name}.d" / name).rename(tmp_path / "back.nc")
    assert_same(tmp_path / "plain.nc", tmp_path / "back.nc")


def test_what_is_no_local_netcdf_file_is_refused(zarrctl, store, tmp_path):
    (tmp_path / "page.nc").write_text("<html>Not found</html>")
    assert "page.nc: this is not a netCDF file" in zarrctl.error(1, "copy", "page.nc", store)
    assert "gone.nc: there is no such file" in zarrctl.error(1, "copy", "gone.nc", store)
    assert "only on a local disk" in zarrctl.error(2, "copy", "memory://run.nc", store)
    assert "only netCDF files can be joined" in zarrctl.error(2, "copy", ".", ".", store)
