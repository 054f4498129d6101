"""The environment for programs that the tests start."""

import os
from pathlib import Path

# AddressSanitizer holds freed memory back, and a fork can leave its allocator locked by another thread.
IS_SANITIZED = "ASAN_OPTIONS" in os.environ


def plain_environment() -> dict[str, str]:
    """Without the preloaded sanitizer, which is meant for the library."""
    return {name: value for name, value in os.environ.items() if name not in ("LD_PRELOAD", "ASAN_OPTIONS")}


def with_binding() -> dict[str, str]:
    """For a Python that imports libzarr."""
    return os.environ | {"PYTHONPATH": str(Path(__file__).parents[1] / "bindings/python")}
