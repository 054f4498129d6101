"""Making values of any type, and comparing them exactly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORDS = ["", "a", "né", "雪", "🌍x", "two w", "tab\t"]


def random_values(rng: np.random.Generator, dtype: Any, shape: tuple[int, ...], text: bool = True) -> Any:
    """Values over the type's whole range. With the type object, `text` chooses between str and bytes."""
    dtype = np.dtype(dtype)
    if dtype.names:
        values = np.empty(shape, dtype)
        for name in dtype.names:
            values[name] = random_values(rng, dtype[name].base, shape + dtype[name].shape)
        return values
    if dtype.kind in "OSU":
        as_text = dtype.kind == "U" or (dtype.kind == "O" and text)
        words = np.array([word if as_text else word.encode() for word in _WORDS], dtype)
        return words[rng.integers(len(words), size=shape), ...]
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "fc" or dtype.name == "bfloat16":
        special = np.array([np.nan, np.inf, -np.inf, -0.0, 0.0])
        real = np.where(rng.random(shape) < 0.1, rng.choice(special, shape), rng.normal(0, 100, shape))
        values = real.astype(dtype)
        if dtype.kind == "c":
            values.imag = rng.normal(size=shape)
        return values
    size = int(np.prod(shape))
    return np.frombuffer(rng.bytes(size * dtype.itemsize), dtype, size).reshape(shape).copy()


def smooth_values(dtype: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """A wave with noise between 0 and 100: it compresses, and it suits the lossy filters."""
    size = int(np.prod(shape))
    wave = 50 + 45 * np.sin(np.arange(size) / 37) + np.random.default_rng(0).normal(0, 0.5, size)
    return (wave > 50 if np.dtype(dtype).kind == "b" else wave.astype(dtype)).reshape(shape)


def assert_same(actual: Any, expected: Any, about: str = "") -> None:
    """The same type, shape and bits, so NaN equals NaN and -0.0 differs from 0.0. Byte order aside."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape, f"{about}: shape {actual.shape}, expected {expected.shape}"
    if actual.dtype.kind in "OT" or expected.dtype.kind in "OT":
        assert actual.tolist() == expected.tolist(), f"{about}:\n{actual!r}\nexpected\n{expected!r}"
        return
    if actual.dtype != expected.dtype:
        actual = actual.astype(actual.dtype.newbyteorder("="))
    assert actual.dtype == expected.dtype, f"{about}: type {actual.dtype}, expected {expected.dtype}"
    assert actual.tobytes() == expected.tobytes(), f"{about}:\n{actual!r}\nexpected\n{expected!r}"
