"""cast_value, against its specification and NumPy. zarr-python runs it only with an extra package."""

import itertools
import json
import math
from fractions import Fraction

import libzarr
import numpy as np
import pytest
from interop.values import assert_same

TO_INTEGER = {
    "nearest-even": round,
    "towards-zero": math.trunc,
    "towards-positive": math.ceil,
    "towards-negative": math.floor,
    "nearest-away": lambda x: math.trunc(x + (Fraction(1, 2) if x > 0 else -Fraction(1, 2))),
}
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def create(count, source, target, fill=0, **settings):
    settings = ",".join(f"{k}={json.dumps(v)}" for k, v in {"data_type": target, **settings}.items())
    store = libzarr.open("memory://", "w", store_fill_chunks=True)
    return store.create_array("", shape=count, dtype=source, fill_value=fill, codec=f"cast_value:{settings}")


def encode(values, source, target, **settings):
    array = create(len(values), source, target, **settings)
    array[...] = np.array(values, source)
    return np.frombuffer(array.grid.read_encoded((0,)), target)


def decode(stored, source, target, **settings):
    array = create(len(stored), source, target, **settings)
    array.grid.write_encoded((0,), np.array(stored, target).tobytes())
    return array[...]


def nearest_real(value, target, rounding):
    """Rounds in exact arithmetic, to a multiple of the spacing of `target` at `value`."""
    info = np.finfo(target)
    exact = Fraction(value)
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    spacing = Fraction(2) ** (max(exponent - 1, info.minexp) - info.nmant)
    result = float(TO_INTEGER[rounding](exact / spacing) * spacing)
    return math.copysign(result if abs(result) <= float(info.max) else math.inf, value)


@pytest.mark.parametrize("rounding", TO_INTEGER)
@pytest.mark.parametrize("source", ["float16", "float32", "float64"])
def test_reals_round_to_integers(source, rounding):
    values = np.array([*np.arange(-3, 3.1, 0.25), 0.49999999999999994, -0.4999, 126.5, -127.5], source)
    expected = [TO_INTEGER[rounding](Fraction(value)) for value in values.tolist()]
    assert encode(values, source, "int8", rounding=rounding).tolist() == expected


@pytest.mark.parametrize("rounding", TO_INTEGER)
@pytest.mark.parametrize(
    ("source", "target"),
    [
        *[("float64", "float32"), ("float64", "float16"), ("float32", "float16")],
        *[("int64", "float32"), ("int64", "float64"), ("uint64", "float64"), ("int32", "float16")],
    ],
)
def test_numbers_round_to_narrower_reals(source, target, rounding):
    rng = np.random.default_rng(0)
    digits = np.finfo(target).nmant + 1
    ties = [2**digits + 1, 2**digits + 3, 2 ** (digits + 2) + 4, 2 ** (digits + 2) + 5]
    if np.dtype(source).kind == "f":
        tiny = float(np.finfo(target).smallest_subnormal)
        values = [
            *ties,
            tiny / 2,
            tiny * 1.5,
            tiny / 8,
            0.0,
            *rng.random(200) * 10.0 ** rng.integers(-9, 5, 200),
        ]
    else:
        top = 60000 if target == "float16" else np.iinfo(source).max
        values = [*ties, top, *rng.integers(0, top, 200, source).tolist()]
    values = np.array(values, source)
    if source != "uint64":
        values = np.concatenate([values, -values])
    expected = [nearest_real(value, target, rounding) for value in values.tolist()]
    assert_same(encode(values, source, target, rounding=rounding), np.array(expected, target))


def test_the_default_rounding_is_that_of_numpy():
    values = np.random.default_rng(0).normal(0, 1000, 1000)
    assert_same(encode(values, "float64", "float32"), values.astype("float32"))
    assert_same(encode([0.5, 1.5, 2.5, -0.5], "float64", "int16"), np.array([0, 2, 2, 0], "int16"))


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(INTEGERS, 2)))
def test_integers_clamp_and_wrap(source, target):
    limits, wanted = np.iinfo(source), np.iinfo(target)
    near = [edge + step for edge in (0, wanted.min, wanted.max) for step in (-1, 0, 1)]
    values = [n for n in (limits.min, limits.max, *near) if limits.min <= n <= limits.max]
    clamped = [min(max(n, wanted.min), wanted.max) for n in values]
    assert encode(values, source, target, out_of_range="clamp").tolist() == clamped
    assert_same(encode(values, source, target, out_of_range="wrap"), np.array(values, source).astype(target))


@pytest.mark.parametrize(
    ("value", "target", "rule", "expected"),
    [
        (128.0, "int8", "clamp", 127),
        (128.0, "int8", "wrap", -128),
        (32768, "int16", "wrap", -32768),
        (32769, "int16", "wrap", -32767),
        (-32769, "int16", "wrap", 32767),
        (127.5, "int8", "wrap", -128),  # rounded first
        (-1, "uint64", "wrap", 2**64 - 1),
        (2.0**64 + 4096, "uint64", "wrap", 4096),
        (1e300, "int32", "wrap", 0),
        (2.0**63, "int64", "clamp", 2**63 - 1),
        (-1e300, "uint8", "clamp", 0),
        (1e300, "float32", "clamp", math.inf),
        (-70000, "float16", "clamp", -math.inf),
    ],
)
def test_a_real_out_of_range(value, target, rule, expected):
    assert encode([value], "float64", target, out_of_range=rule).tolist() == [expected]


@pytest.mark.parametrize(
    ("value", "target", "settings"),
    [
        (128.0, "int8", {}),
        (127.5, "int8", {}),
        (-0.1, "uint8", {"rounding": "towards-negative"}),
        (1e300, "float32", {}),
        (math.nan, "int8", {"out_of_range": "clamp"}),
        (math.inf, "int8", {"out_of_range": "clamp"}),
        (-math.inf, "int8", {"out_of_range": "wrap"}),
    ],
)
def test_a_value_that_no_rule_covers_is_an_error(value, target, settings):
    with pytest.raises(libzarr.ZarrError, match="cast_value") as caught:
        encode([value], "float64", target, **settings)
    assert caught.value.status == "ZARR_OUT_OF_RANGE"


def test_special_reals_pass_between_real_types():
    values = [math.nan, math.inf, -math.inf, -0.0]
    assert_same(encode(values, "float64", "float16"), np.array(values, "float16"))
    assert_same(decode(values, "float64", "float16"), np.array(values))


def test_decoding_follows_the_same_rules():
    assert decode([1.5, 300, -2.5], "uint8", "float32", out_of_range="clamp").tolist() == [2, 255, 0]
    with pytest.raises(libzarr.ZarrError, match="300"):
        decode([300], "uint8", "int16")


def test_the_map_comes_first_and_its_first_entry_wins():
    settings = {
        "fill": math.nan,
        "scalar_map": {
            "encode": [["NaN", 255], [1, 7], [1, 8], [1000, 9]],
            "decode": [[255, "NaN"], [7, 0.5]],
        },
    }
    assert encode([math.nan, 1, 1000, 2], "float32", "uint8", **settings).tolist() == [255, 7, 9, 2]
    assert_same(decode([255, 7, 9], "float32", "uint8", **settings), np.array([math.nan, 0.5, 9], "float32"))


def test_the_example_that_mimics_numpy():
    specials = {"encode": [["NaN", 0], ["+Infinity", 0], ["-Infinity", 0]]}
    settings = {"rounding": "towards-zero", "out_of_range": "wrap", "scalar_map": specials}
    stored = encode([math.nan, math.inf, -math.inf, 1.9, -1.9, 256.5, 300], "float64", "uint8", **settings)
    assert stored.tolist() == [0, 0, 0, 1, 255, 0, 44]


@pytest.mark.parametrize(
    ("source", "target", "settings", "cause"),
    [
        ("float32", "uint8", {"fill": math.nan}, "fill value"),
        ("float32", "uint8", {"fill": 0.5}, "fill value"),
        ("float64", "float32", {"out_of_range": "wrap"}, "wrap"),
        ("float64", "int8", {"rounding": "up"}, "rounding"),
        ("float64", "int8", {"extra": 1}, "extra"),
        ("complex64", "int8", {}, "complex64"),
    ],
)
def test_settings_that_the_specification_forbids_are_refused(source, target, settings, cause):
    with pytest.raises(libzarr.ZarrError, match=cause):
        create(1, source, target, **settings)
