"""Random arrays and selections for the differential test. Every codec here is lossless."""

from random import Random
from typing import Any

import numpy as np
from interop.specs import BIG_ENDIAN, Codec, Spec, blosc, sharding, transpose
from interop.values import random_values

_TYPES = [
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
    *("datetime64[s]", "string", "bytes", "S3", "U2", [("a", "<i2"), ("b", "<u4")]),
]


def _bytes_codecs(random: Random) -> list[Codec]:
    cname = random.choice(["lz4", "zstd", "blosclz", "zlib", "lz4hc"])
    choices = [
        *[blosc(cname, random.randrange(3), random.choice([0, 128, 256]), random.randrange(6))] * 5,
        ("zstd", {"level": 1, "checksum": random.random() < 0.5}),
        *[("gzip", {"level": 1}), ("zlib", {"level": 1}), ("lz4", {}), ("bz2", {"level": 1})],
        *[(name, {}) for name in ("crc32c", "crc32", "adler32", "fletcher32")],
    ]
    return random.choices(choices, k=random.choice([0, 1, 1, 1, 2]))


def _chain(random: Random, version: int, dtype: np.dtype[Any], rank: int) -> list[Codec]:
    codecs = []
    if rank > 1 and random.random() < 0.3:
        codecs.append(transpose(*(random.sample(range(rank), rank) if version == 3 else range(rank)[::-1])))
    may_filter = rank > 0 and random.random() < 0.3
    if may_filter and dtype.kind in "iu":
        codecs.append(("delta", {"dtype": dtype.str}))
    elif may_filter and dtype.kind == "b":
        return [*codecs, ("packbits", {}), *_bytes_codecs(random)]
    elif dtype.kind in "iufcMU" and dtype.itemsize > 1 and random.random() < 0.25:
        codecs.append(BIG_ENDIAN)
    if dtype.kind != "O" and random.random() < 0.15:
        codecs.append(("shuffle", {"elementsize": dtype.itemsize}))
    return codecs + _bytes_codecs(random)


def _lengths_summing_to(random: Random, total: int) -> list[int]:
    cuts = sorted(random.sample(range(1, total), min(total - 1, random.randint(1, 3))))
    return np.diff([0, *cuts, total]).tolist()


def random_shape(random: Random, rank: int) -> tuple[int, ...]:
    longest = (0, 300, 24, 9, 5)[rank]
    return tuple(0 if random.random() < 0.03 else random.randint(1, longest) for _ in range(rank))


def random_spec(random: Random, rng: np.random.Generator) -> Spec:
    version, type = random.choice([2, 3, 3]), random.choice(_TYPES)
    dtype = Spec(version, type).dtype
    rank = random.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4])
    shape = random_shape(random, rank)
    chunks: list[Any] = [random.randint(1 + n // (2, 8, 5, 3, 2)[rank], n + 2) for n in shape]
    codecs = _chain(random, version, dtype, rank)
    if version == 3 and rank and random.random() < 0.4:
        chunks = [1 + n // 3 for n in chunks]
        # Other kinds of shards need Spec.document(), which has no types with settings.
        any_kind = dtype.kind in "biufc"
        for _ in range(random.choice([1, 1, 1, 2]) if any_kind else 1):
            index = random.choice(["start", "end"]) if any_kind else "end"
            codecs = [sharding(tuple(chunks), *codecs, index=index)]
            chunks = [n * random.randint(1, 3) for n in chunks]
    elif version == 3 and rank and min(shape) > 1 and random.random() < 0.2:
        axis = random.randrange(rank)
        chunks[axis] = _lengths_summing_to(random, shape[axis])
    fill = random_values(rng, dtype, (), text=type == "string")[()] if random.random() < 0.7 else None
    styles = ["0.0", "0/0", "c/0/0", "c.0.0"][: 2 if version == 2 else 4]
    return Spec(version, type, tuple(codecs), shape, tuple(chunks), fill, random.choice(styles))


def _random_slice(random: Random, length: int, steps: list[int]) -> slice:
    if random.random() < 0.3:
        return slice(None)
    ends = sorted(random.randint(0, length) for _ in range(2))
    step = random.choice(steps)
    return slice(*ends, step) if step > 0 else slice(ends[1], ends[0] - 1 if ends[0] else None, step)


def random_selection(random: Random, shape: tuple[int, ...], rich: bool) -> tuple[str, Any, Any]:
    """The indexer's name, its key, and the key for NumPy. Only a `rich` one has negative steps or repeats."""
    kind = random.choice(["basic", "basic", "oindex", "vindex"]) if shape and min(shape) else "basic"
    pick = random.choices if rich else lambda items, k: random.sample(items, min(k, len(items)))
    if kind == "vindex":
        key = np.unravel_index(pick(range(int(np.prod(shape))), k=random.randint(1, 12)), shape)
        return kind, key, key
    steps = [1, 1, 1, 2, 3, 7, *([-1, -2, -5] if rich else [])]
    items: list[Any] = []
    for length in shape:
        if kind == "oindex" and random.random() < 0.6:
            items.append(np.array(pick(range(length), k=random.randint(1, 6))))
        elif kind == "basic" and length and random.random() < 0.2:
            items.append(random.randrange(-length, length))
        else:
            items.append(_random_slice(random, length, steps))
    if kind == "basic":
        return kind, (*items, ...), (*items, ...)
    return kind, tuple(items), np.ix_(*(np.arange(n)[item] for n, item in zip(shape, items, strict=True)))
