"""The README's program is the example that the tests build and run."""

from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_readme_shows_the_quickstart_example_as_it_is():
    assert (ROOT / "docs/examples/quickstart.c").read_text() in (ROOT / "README.md").read_text()
