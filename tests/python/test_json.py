"""The library's JSON parser beside Python's, on sound and damaged text."""

import json
import random

import libzarr
import pytest

PIECES = [
    *'{}[]",:\\ \t\r\n-+.eE019/ubfn\x00\x1f\x7fé🌡',
    *["true", "false", "null", "NaN", "Infinity", "\\u00b0", "\\ud83c", "\\udf21", "\\u0000", '"k1":0,'],
]


def value(chance, depth=0):
    kind = chance.randrange(6 if depth < 3 else 4)
    if kind == 0:
        return chance.choice([None, True, False, float("inf"), float("-inf"), float("nan")])
    if kind == 1:
        return chance.choice([chance.randrange(-9, 9), chance.getrandbits(80), chance.gauss(0, 1) ** 51])
    if kind < 4:
        return "".join(chance.choices(PIECES, k=chance.randrange(5)))
    items = [value(chance, depth + 1) for _ in range(chance.choice([0, 1, 3] if depth else [2, 20]))]
    return items if kind == 4 else {f"k{i}": item for i, item in enumerate(items)}


def damaged(chance):
    text = json.dumps(value(chance), indent=chance.choice([None, 1]), ensure_ascii=chance.random() < 0.5)
    for _ in range(chance.randrange(3)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.randrange(2) :]
    return text


def test_it_accepts_what_python_accepts_and_finds_the_same_values():
    chance = random.Random(1)
    store = libzarr.open("memory://", "w")
    store.raw[".zgroup"] = b'{"zarr_format": 2}'
    refused = 0
    for _ in range(5000):
        text = f'{{"a": {damaged(chance)}}}'
        store.raw[".zattrs"] = text.encode()
        try:
            wanted = json.loads(text)
        except ValueError:
            refused += 1
            with pytest.raises(libzarr.ZarrError, match="not valid JSON"):
                dict(store.group().attrs)
        else:
            assert ascii(dict(store.group().attrs)) == ascii(wanted), text
    assert 1000 < refused < 4000


def test_documents_that_share_members_keep_their_own_values():
    store = libzarr.open("memory://", "w")
    store.raw[".zgroup"] = b'{"zarr_format": 2}'
    shared = '[1, {"b": [2, "]"]}]'
    for text in [
        f'{{"a": {shared}, "c": {{"d": 1}}}}',
        f'{{"c": {{"d": 1.5}}, "x": null, "e": {shared} , "a": [1]}}',
        f'{{"a": {shared}, "a": 3, "c": {{"d": 1}}}}',
        f'{{"a": 3, "c": [{shared}], "a": {shared}}}',
        f'{{"a": [1], "c": {shared[:-1]}, 4]}}',
    ]:
        store.raw[".zattrs"] = text.encode()
        assert dict(store.group().attrs) == json.loads(text)
    store.raw[".zattrs"] = f'{{"a": {shared}\n 5}}'.encode()
    with pytest.raises(libzarr.ZarrError, match="line 2: expected ',' or '}' near \"5\""):
        dict(store.group().attrs)
