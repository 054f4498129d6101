"""libzarr and zarr-python take turns at changing one random array, and both must match NumPy.

ZARR_SEEDS=first:last runs other seeds.
"""

import os
from random import Random

import libzarr
import numpy as np
import pytest
from interop import ours
from interop.random_arrays import random_selection, random_shape, random_spec
from interop.values import assert_same, random_values

SEEDS = range(*map(int, os.environ.get("ZARR_SEEDS", "0:120").split(":")))
STEPS = 6


class Trial:
    def __init__(self, path, zarr, zarr3, seed):
        self.path, self.zarr = path, zarr
        self.random, self.rng = Random(seed), np.random.default_rng(seed)
        self.spec = random_spec(self.random, self.rng)
        self.model = self.filled(self.spec.shape)
        self.has_stale_data = False
        self.options = {"threads": self.random.choice([1, 3]), "cache_bytes": self.random.choice([0, "1M"])}
        print(self.spec, self.options)
        if self.random.random() < 0.5:
            ours.create(libzarr.open(path, "w"), self.spec)
        else:
            zarr3.create(path, self.spec)
        self.ours = libzarr.open(path, "r+", **self.options).array()

    def filled(self, shape):
        values = np.empty(shape, self.spec.dtype)
        values[...] = self.spec.fill_element
        return values

    def values(self, shape):
        if self.random.random() < 0.15:
            return self.filled(shape)
        return random_values(self.rng, self.spec.dtype, shape, text=self.spec.type == "string")

    def array(self, is_ours):
        return self.ours if is_ours else self.zarr.open_array(self.path, mode="r+")

    def select(self, is_ours, verb):
        kind, key, numpy_key = random_selection(self.random, self.model.shape, rich=is_ours)
        print("libzarr" if is_ours else "zarr-python", verb, kind, key)
        array = self.array(is_ours)
        return array if kind == "basic" else getattr(array, kind), key, numpy_key

    def write(self, is_ours):
        indexed, key, numpy_key = self.select(is_ours, "writes")
        values = self.values(self.model[numpy_key].shape)
        if is_ours and values.ndim > 1 and self.random.random() < 0.3:
            values = np.asfortranarray(values)
        if self.spec.type == "bytes" and values.ndim == 0:  # zarr-python cannot write one such element
            indexed = self.ours
        if is_ours or values.size:
            indexed[key] = values
        self.model[numpy_key] = values

    def resize(self, is_ours):
        old, shape = self.model, random_shape(self.random, self.model.ndim)
        print("libzarr" if is_ours else "zarr-python", "resizes to", shape)
        self.array(is_ours).resize(shape)
        kept = tuple(slice(min(a, b)) for a, b in zip(old.shape, shape, strict=True))
        # zarr-python's shrink leaves old data in edge chunks. Both must then see the same when it returns.
        self.has_stale_data |= not is_ours and old[kept].shape != old.shape
        self.model = self.filled(shape)
        if self.has_stale_data:
            self.model[...] = self.array(False)[...]
        self.model[kept] = old[kept]

    def append(self, is_ours):
        axis = self.random.randrange(self.model.ndim)
        shape = list(self.model.shape)
        shape[axis] = self.random.randint(1, 4)
        print("libzarr" if is_ours else "zarr-python", "appends", shape, "along", axis)
        values = self.values(tuple(shape))
        self.array(is_ours).append(values, axis=axis)
        self.model = np.concatenate([self.model, values], axis=axis)

    def step(self):
        is_ours = self.random.random() < 0.6
        changes = [self.write] * 4 + [self.resize, self.append] * (self.model.ndim > 0)
        self.random.choice(changes)(is_ours)
        if not is_ours:
            self.ours.refresh()
        for reader_is_ours in (True, True, False):
            indexed, key, numpy_key = self.select(reader_is_ours, "reads")
            self.check(reader_is_ours, indexed[key], self.model[numpy_key])

    def check(self, is_ours, values, expected):
        if not is_ours and np.ndim(values) == 0:  # zarr-python gives a scalar, which has lost its width
            values = np.asarray(values, self.spec.dtype)
        assert_same(values, expected, "libzarr" if is_ours else "zarr-python")


@pytest.mark.parametrize("seed", SEEDS)
def test_both_libraries_match_the_model(tmp_path, zarr, zarr3, seed):
    trial = Trial(tmp_path, zarr, zarr3, seed)
    for _ in range(STEPS):
        trial.step()
    for is_ours in (True, False):
        trial.check(is_ours, trial.array(is_ours)[...], trial.model)
