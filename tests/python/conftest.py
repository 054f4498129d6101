from collections.abc import Iterator

import libzarr
import pytest


@pytest.fixture
def store() -> Iterator[libzarr.Store]:
    with libzarr.open("memory://", "w") as opened:
        yield opened
