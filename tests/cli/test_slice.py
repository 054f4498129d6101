"""--slice means what it means in Python, and large reads stream."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cli.stores import put, v2_array, v3_metadata, v3_strings
from cli.tool import Tool

CUBE = np.arange(7 * 5 * 6, dtype="<i2").reshape(7, 5, 6)


def check_slice(zarrctl: Tool, store: Path, text: str) -> None:
    expected = eval(f"CUBE[{text}]")
    np.testing.assert_array_equal(zarrctl.npy("cat", store, "--slice", text), expected, text, strict=True)
    assert zarrctl.strict_json("cat", store, "--slice", text, "--format", "json") == expected.tolist(), text
    shown = zarrctl.text("cat", store, "--slice", text).replace("[", " ").replace("]", " ").split()
    assert shown == [str(value) for value in expected.flat], text


@pytest.mark.parametrize(
    "text",
    [
        *["0:10,:,5", "-1", "1,2,3", "...", "...,-1", "1,...,::2", "1,2,3,...", "::-1,::-2,4:0:-3", "3:3"],
        *[
            ":,4:1",
            "-99:99",
            "99:-99:-1",
            " 1 : 4 , +2 ,",
            "::99999999999999999999",
            "::-9223372036854775808",
        ],
    ],
)
def test_slices_match_numpy(zarrctl: Tool, store: Path, text: str) -> None:
    v2_array(store, CUBE, [3, 2, 4])
    check_slice(zarrctl, store, text)


def test_random_slices_match_numpy(zarrctl: Tool, store: Path) -> None:
    v2_array(store, CUBE, [3, 2, 4])
    choose = random.Random(1).choice
    bounds = [""] * 10 + [str(bound) for bound in range(-8, 9)]

    def entry() -> str:
        span = f"{choose(bounds)}:{choose(bounds)}:{choose(['', '1', '2', '5', '-1', '-3'])}"
        return choose([span, span, str(choose(range(-5, 5)))])

    for _ in range(60):
        check_slice(zarrctl, store, ",".join(entry() for _ in range(choose([1, 2, 3]))))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("7", 'index 7 is outside axis "time" (length 7)'),
        (":,-6", 'index -6 is outside axis "y"'),
        ("0,0,0,0", "too many entries"),
        ("::0", "step"),
        ("1.5", '"1.5" is not an integer'),
        ("1:2:3:4", "start:stop:step"),
        ("1,,2", "empty"),
        ("...,...", "only once"),
    ],
)
def test_a_wrong_slice_says_why(zarrctl: Tool, store: Path, text: str, message: str) -> None:
    v2_array(store, CUBE)
    put(store / ".zattrs", {"_ARRAY_DIMENSIONS": ["time", "y", "x"]})
    assert message in zarrctl.error(2, "cat", store, "--slice", text)


@pytest.mark.parametrize(
    ("shape", "chunks"),
    [((9_000_000,), (700_001,)), ((2, 4_500_000), (1, 999_999)), ((90, 2, 50_000), (7, 2, 30_000))],
)
def test_slabs_join_up(zarrctl: Tool, store: Path, shape: tuple[int, ...], chunks: tuple[int, ...]) -> None:
    values = np.arange(9_000_000, dtype="<i4").reshape(shape)
    v2_array(store, values, chunks)
    for text in ["...", "::-1", "...,5::2", "...,-4::-2"]:
        same = (
            zarrctl.output("cat", store, "--slice", text, "--format", "raw")
            == eval(f"values[{text}]").tobytes()
        )
        assert same, text


def test_slabs_join_up_where_chunks_differ_in_length(zarrctl: Tool, store: Path) -> None:
    lengths = [1_000_000, 2_500_000, 3, 1_500_000, 700_000]
    values = np.arange(sum(lengths), dtype="<i4")
    grid = {"name": "rectilinear", "configuration": {"kind": "inline", "chunk_shapes": [lengths]}}
    v3_metadata(store, "int32", values.shape, [], chunk_grid=grid)
    for index, part in enumerate(np.split(values, np.cumsum(lengths)[:-1])):
        put(store / "c" / str(index), part.tobytes())
    assert np.array_equal(zarrctl.npy("cat", store), values)
    assert np.array_equal(zarrctl.npy("cat", store, "--slice", "::-1"), values[::-1])


def test_slabs_of_strings_join_up(zarrctl: Tool, store: Path) -> None:
    items = [str(number) * (number % 4) for number in range(200)]
    v3_strings(store, items, chunk=7)
    assert zarrctl.strict_json("cat", store, "--format", "json") == items
    assert zarrctl.strict_json("cat", store, "--format", "json", "--slice", "-2::-3") == items[-2::-3]


# In a process of its own, since a child's peak starts at its parent's size.
PEAK_KIB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.parametrize(
    ("shape", "chunks", "most_mib"),
    [([2**30], [2**20], 150), ([1, 2, 2**29], [1, 1, 2**20], 150), ([2**10, 2**20], [2**10, 2**10], 450)],
)
def test_a_gibibyte_streams_in_bounded_memory(
    zarrctl: Tool, store: Path, shape: list[int], chunks: list[int], most_mib: int
) -> None:
    v3_metadata(store, "uint8", shape, chunks)
    command = [sys.executable, "-c", PEAK_KIB, zarrctl.program, "cat", str(store), "--format", "raw"]
    assert int(subprocess.check_output(command)) < most_mib * 1024
