"""The command line as people type it."""

import json

from cli.stores import v3_group, v3_metadata


def test_lengths_and_choices_have_many_spellings(zarrctl, store):
    v3_group(store)
    v3_metadata(store / "t", "int8", [24, 12, 12], [1, 12, 12], dimension_names=["time", "y", "x"])
    plan = ["copy", store, "new.zarr", "--dry-run"]
    for typed in [
        "(12,6,6)",
        "[12, 6, 6,]",
        "12x6X6",
        "12 6 6",
        "time:12, y = 6,x:6",
        """{"time": 12, 'y': 6, x=6}""",
    ]:
        assert "chunks (12, 6, 6)" in zarrctl.text(*plan, "--chunks", typed), typed
    for doubtful in ["(12,6,6", "12x6,6", "12xx6", "12.0,6,6", "time:12,6,6", "time=1:12", "()"]:
        assert "--chunks" in zarrctl.error(2, *plan, "--chunks", doubtful), doubtful
    assert "--region" in zarrctl.error(2, *plan, "--region", "time:12")
    options = ["--zarr-format", "v2", "--if-exists", "Skip", "--shards", "None", "--max-memory", "1.5 GB"]
    options += ["--codec", "Blosc:LZ4:3", "--region", "[0:2, :, :]", "--variables", "['t']"]
    zarrctl.text("copy", store, "new.zarr", *options)
    array = json.loads((zarrctl.folder / "new.zarr/t/.zarray").read_text())
    assert (array["shape"], array["compressor"]["cname"], array["compressor"]["clevel"]) == (
        [2, 12, 12],
        "lz4",
        3,
    )
    assert zarrctl.strict_json("cat", store, "t", "--slice", "0,0,0:2", "--format", "JSON") == [0, 0]


def test_o_is_output_where_there_is_one(zarrctl, store):
    v3_metadata(store, "int8", [2, 2], [2, 2])
    assert 'unknown option "-o"' in zarrctl.error(2, "info", store, "-o", "threads=1")
    assert "--output needs a value" in zarrctl.error(2, "plot", store, "-o")
    zarrctl.skip_without_cairo()
    zarrctl.text("plot", store, "-o", "map.png")
    assert (zarrctl.folder / "map.png").read_bytes().startswith(b"\x89PNG")
