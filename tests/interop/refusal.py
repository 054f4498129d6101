"""Expecting one kind of failure from libzarr."""

from collections.abc import Iterator
from contextlib import contextmanager

import libzarr
import pytest


@contextmanager
def refusal(status: str, match: str | None = None) -> Iterator[None]:
    with pytest.raises(libzarr.ZarrError, match=match) as raised:
        yield
    assert raised.value.status == f"ZARR_{status}"
