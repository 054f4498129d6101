"""Every data type in every output format."""

import csv
import io
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cli.stores import put, v2_array, v2_group, v3_metadata, v3_strings
from cli.tool import Tool

NESTED = np.dtype([("id", ">i2"), ("at", [("t", "<M8[D]"), ("é'𝄞", "<U2")]), ("v", "<f4", (2, 1))])
RECORD = (7, ("2020-02-29", "hi"), [[0.5], [1]])

# The type, the values, and how they look as text, as JSON and as CSV cells.
CASES: list[tuple[Any, Any, str, Any, list[str]]] = [
    ("?", [True, False], "[ true false]", [True, False], ["true", "false"]),
    ("i1", [-128, 5], "[-128    5]", [-128, 5], ["-128", "5"]),
    (">u8", [2**64 - 1], "[18446744073709551615]", [2**64 - 1], ["18446744073709551615"]),
    ("<f2", [0.1, 65504], "[    0.1 65500.0]", [0.1, 65500.0], ["0.1", "65500.0"]),
    (">f4", [0.1, 1e20], "[  0.1 1e+20]", [0.1, 1e20], ["0.1", "1e+20"]),
    ("<f8", [np.nan, -np.inf, -0.0], "[ nan -inf -0.0]", ["NaN", "-Infinity", 0], ["nan", "-inf", "-0.0"]),
    ("<c8", [0.1 - 2j], "[(0.1-2.0j)]", [[0.1, -2]], ["(0.1-2.0j)"]),
    (">c16", [complex(-1, np.inf)], "[(-1.0+infj)]", [[-1, "Infinity"]], ["(-1.0+infj)"]),
    (
        "<M8[D]",
        ["1969-12-31", "NaT"],
        "[1969-12-31        NaT]",
        ["1969-12-31", "NaT"],
        ["1969-12-31", "NaT"],
    ),
    ("<m8[10s]", [-9, "NaT"], "[-90 s   NaT]", [-9, "NaT"], ["-9", "NaT"]),
    ("S4", [b'a"\xff', b""], r'[b"a\"\xff" b""]', ["YSL/", ""], [r'a"\xff', ""]),
    (">U3", ["海 ø", "a"], '["海 ø" "a"]', ["海 ø", "a"], ["海 ø", "a"]),
    ("V2", [b"\x01\x00"], r'[b"\x01\x00"]', ["AQA="], [r"\x01\x00"]),
]


def read_csv(text: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), strict=True))


@pytest.mark.parametrize(("dtype", "items", "text", "as_json", "cells"), CASES, ids=[c[0] for c in CASES])
def test_text_formats(
    zarrctl: Tool, store: Path, dtype: Any, items: Any, text: str, as_json: Any, cells: list[str]
) -> None:
    v2_array(store, np.array(items, dtype))
    assert zarrctl.text("cat", store) == text + "\n"
    assert zarrctl.strict_json("cat", store, "--format", "json") == as_json
    assert read_csv(zarrctl.text("cat", store, "--format", "csv")) == [[cell] for cell in cells]


@pytest.mark.parametrize(
    "values",
    [np.array(case[1], case[0]) for case in CASES]
    + [np.arange(6, dtype=dtype).reshape(2, 3) for dtype in ["<i2", ">i4", "<i8", "u1", ">u2", "<u4"]]
    + [np.array([RECORD], NESTED), np.array(2.5), np.zeros((2, 0, 3))]
    + [np.ones(1, [(f"a_long_field_name_{i}", "u1") for i in range(2500)])],
    ids=lambda values: f"{values.dtype.str}{values.shape}",
)
def test_binary_formats_are_little_endian(zarrctl: Tool, store: Path, values: Any) -> None:
    v2_array(store, values)
    little = values.astype(values.dtype.newbyteorder("<"))
    assert zarrctl.output("cat", store, "--format", "raw") == little.tobytes()
    loaded = zarrctl.npy("cat", store)
    assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (little.dtype, little.shape, little.tobytes())


def test_structs_show_their_fields(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.array([RECORD], NESTED))
    assert zarrctl.text("cat", store) == '[{id: 7, at: {t: 2020-02-29, é\'𝄞: "hi"}, v: [[0.5], [1.0]]}]\n'
    assert zarrctl.strict_json("cat", store, "--format", "json") == [
        {"id": 7, "at": {"t": "2020-02-29", "é'𝄞": "hi"}, "v": [[0.5], [1]]}
    ]
    assert read_csv(zarrctl.text("cat", store, "--format", "csv")) == [
        ["id", "at.t", "at.é'𝄞", "v[0][0]", "v[1][0]"],
        ["7", "2020-02-29", "hi", "0.5", "1.0"],
    ]


@pytest.mark.parametrize("dtype", ["<f2", "<f4", "<f8"])
def test_reals_read_back_exactly_from_the_fewest_digits(zarrctl: Tool, store: Path, dtype: str) -> None:
    bits = (
        np.arange(2**16, dtype="<u2").tobytes() if dtype == "<f2" else np.random.default_rng(1).bytes(80_000)
    )
    values = np.frombuffer(bits, dtype)
    values = values[np.isfinite(values)]
    v2_array(store, values)
    printed = zarrctl.strict_json("cat", store, "--format", "json")
    assert np.array(printed, dtype).tobytes() == values.tobytes()
    assert printed == [float(np.format_float_scientific(value)) for value in values]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("float4_e2m1fn", np.array([0.5, 6, -1.5], "f4")), ("int4", np.array([1, 7, -5], "i1"))],
)
def test_a_small_type_serves_as_an_ordinary_one(
    zarrctl: Tool, store: Path, name: str, wanted: np.ndarray
) -> None:
    v3_metadata(store, name, (3,), (3,))
    put(store / "c/0", bytes([1, 7, 11]))
    np.testing.assert_array_equal(zarrctl.npy("cat", store), wanted, strict=True)
    assert [float(word) for word in zarrctl.text("cat", store, "--format", "csv").split()] == wanted.tolist()
    (row,) = zarrctl.strict_json("stats", store, "--json")
    assert (row["type"], row["minimum"], row["maximum"]) == (name, wanted.min(), wanted.max())
    zarrctl.text("copy", store, "wide", "--chunks", 2)
    assert zarrctl.text("diff", store, "wide") == ""


def test_bfloat16_reads_back_exactly_and_widens_in_npy(zarrctl: Tool, store: Path) -> None:
    bits = np.arange(0x7F80, dtype="<u2")
    v3_metadata(store, "bfloat16", bits.shape, bits.shape)
    put(store / "c/0", bits.tobytes())
    assert zarrctl.output("cat", store, "--format", "raw") == bits.tobytes()
    widened = (bits.astype("<u4") << 16).view("<f4")
    np.testing.assert_array_equal(zarrctl.npy("cat", store), widened, strict=True)
    printed = np.array(zarrctl.strict_json("cat", store, "--format", "json"), "<f4").view("<u4")
    np.testing.assert_array_equal((printed + 0x7FFF + (printed >> 16 & 1)) >> 16, bits)
    assert zarrctl.text("cat", store, "--slice", 0x3DCD) == "0.1\n"


@pytest.mark.parametrize(
    "unit", ["Y", "M", "W", "D", "h", "m", "s", "ms", "10ms", "us", "ns", "ps", "fs", "as"]
)
def test_dates_match_numpy(zarrctl: Tool, store: Path, unit: str) -> None:
    random = np.random.default_rng(2)
    ticks = np.concatenate([random.integers(-(10**power), 10**power, 40) for power in (1, 4, 6, 9, 15)])
    dates = ticks.view(f"<M8[{unit}]")
    v2_array(store, dates)
    assert zarrctl.strict_json("cat", store, "--format", "json") == [str(date) for date in dates]


def test_a_date_past_the_calendar_is_shown_as_its_count(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.array(2**63 - 1), dtype="<M8[W]")
    assert zarrctl.text("cat", store) == "9223372036854775807 W since 1970\n"


@pytest.mark.parametrize("line", ["cat", "cat --format json", "chunk --key 0"])
def test_a_number_that_is_no_character_is_an_error(zarrctl: Tool, store: Path, line: str) -> None:
    v2_group(store)
    v2_array(store / "names", np.array([0x110000], "<u4"), dtype="<U1")
    assert f"{store.name}: names: the stored number 1114112" in zarrctl.error(
        1, *line.split(), store, "names"
    )


def test_strings_of_any_length(zarrctl: Tool, store: Path) -> None:
    items = ["fjørd", "", "𝄞", 'a,"b"\r\nc\\']
    v3_strings(store, items, chunk=3)
    assert zarrctl.text("cat", store) == r'["fjørd" "" "𝄞" "a,\"b\"\r\nc\\"]' + "\n"
    assert zarrctl.strict_json("cat", store, "--format", "json") == items
    assert read_csv(zarrctl.text("cat", store, "--format", "csv")) == [[item] for item in items]
    np.testing.assert_array_equal(zarrctl.npy("cat", store), np.array(items), strict=True)
    assert "use json" in zarrctl.error(2, "cat", store, "--format", "raw")


def test_byte_strings_of_any_length(zarrctl: Tool, store: Path) -> None:
    v3_strings(store, [b"\x00\xff", b"", b"abc", b"a\x00"])
    assert zarrctl.strict_json("cat", store, "--format", "json") == ["AP8=", "", "YWJj", "YQA="]
    assert zarrctl.npy("cat", store, "--slice", ":3").tolist() == [b"\x00\xff", b"", b"abc"]
    assert "zero byte" in zarrctl.error(1, "cat", store, "--format", "npy")


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (2, 0), (2, 3, 0, 4), (1, 1, 1), (2, 3, 2)])
def test_json_nests_as_the_shape_does(zarrctl: Tool, store: Path, shape: tuple[int, ...]) -> None:
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    v2_array(store, values)
    assert zarrctl.strict_json("cat", store, "--format", "json") == values.tolist()


def test_csv_puts_the_last_axis_across(zarrctl: Tool, store: Path) -> None:
    v2_array(store, np.arange(-2, 6).reshape(2, 2, 2))
    assert zarrctl.text("cat", store, "--format", "csv") == "-2,-1\n0,1\n2,3\n4,5\n"


@pytest.mark.parametrize("shape", [(), (2, 3), (2, 2, 3), (2000,), (50, 60), (20, 3, 30)])
def test_text_is_laid_out_and_abbreviated_like_numpy(
    zarrctl: Tool, store: Path, shape: tuple[int, ...]
) -> None:
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    v2_array(store, values)
    assert zarrctl.text("cat", store) == f"{values}\n"


@pytest.mark.parametrize("shape", [[10**9, 10**9], [2] * 32, [7] * 12, [1000]])
def test_text_stays_short_whatever_the_shape(zarrctl: Tool, store: Path, shape: list[int]) -> None:
    v3_metadata(store, "int8", shape, [1] * len(shape), fill_value=7)
    text = zarrctl.text("cat", store)
    assert 0 < text.count("7") <= 1000
    assert max(map(len, text.splitlines())) <= 101
