"""The environment for programs that the tests start."""

import os


def plain_environment() -> dict[str, str]:
    """Without the preloaded sanitizer, which is meant for the library."""
    return {name: value for name, value in os.environ.items() if name not in ("LD_PRELOAD", "ASAN_OPTIONS")}
