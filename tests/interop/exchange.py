"""The check that most interop tests share: each side writes, and both read what both wrote."""

from pathlib import Path
from typing import Any

import libzarr
import numpy as np
from interop import ours
from interop.specs import Spec
from interop.values import assert_same


def exchange(folder: Path, peer: Any, spec: Spec, values: Any, key: Any = ..., lossy: bool = False) -> Any:
    """Writes `values` at `key` into the arrays "ours" and "theirs" in `folder`, and returns their content.

    With a lossy codec, the peer's reading of its own array is the reference.
    """
    our_path, their_path = str(folder / "ours"), str(folder / "theirs")
    with libzarr.open(our_path, "w") as store:
        ours.create(store, spec)[key] = values
    peer.write(their_path, spec, key, values)

    expected = np.empty(spec.shape, spec.dtype)
    expected[...] = spec.fill_element
    expected[key] = values
    if lossy:
        decoded = peer.read(their_path, spec)
        np.testing.assert_allclose(decoded, expected, atol=1)
        expected = decoded
    assert_same(libzarr.open(their_path).array()[...], expected, "libzarr reads the peer's")
    assert_same(libzarr.open(our_path).array()[...], expected, "libzarr reads its own")
    assert_same(peer.read(our_path, spec), expected, "the peer reads libzarr's")
    return expected


def stored_chunks(path: Path) -> dict[str, bytes]:
    files = (file for file in path.rglob("*") if file.is_file())
    return {
        str(file.relative_to(path)): file.read_bytes()
        for file in files
        if file.name != "zarr.json" and not file.name.startswith(".")
    }
